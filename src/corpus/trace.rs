//! A bucket that starts full, and timed requests.

use serde::{Deserialize, Serialize};

use super::suite::Suite;
use crate::core::{Action, Nanos, NonNegative, Positive, Quota};

/// The most steps in one case, with repeats and callers counted.
pub const MAX_STEPS: usize = 100_000;
const MAX_WAITERS: usize = 2000;
const LONGEST_WAITING: u64 = 950_000_000_000_000_000;

/// One line of a golden trace: a step, perhaps repeated.
#[derive(Clone, Debug, PartialEq)]
pub struct StepRun {
    pub at: Nanos,
    pub action: Action,
    /// How many times in all.
    pub repeat: u32,
    pub every: Nanos,
    /// Whose bucket, in the `keys` suite.
    pub key: Option<String>,
    /// If each repeat has a key of its own: `key` with 1, 2, 3 and so on after it.
    pub numbered_keys: Vec<String>,
    pub expect: Option<Expected>,
}

impl StepRun {
    pub fn once(at_ns: u64, action: Action) -> Self {
        Self {
            at: Nanos(at_ns),
            action,
            repeat: 1,
            every: Nanos::default(),
            key: None,
            numbered_keys: Vec::new(),
            expect: None,
        }
    }

    /// How many requests it makes, with a retune as one.
    pub(super) fn requests(&self) -> u64 {
        let callers = if let Action::Race { callers, .. } = self.action { callers } else { 1 };
        u64::from(self.repeat) * u64::from(callers)
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> + Clone {
        (0..u64::from(self.repeat)).map(|index| Step {
            at_ns: self.at.0 + index * self.every.0,
            action: self.action,
            key: self.numbered_keys.get(index as usize).or(self.key.as_ref()).map(String::as_str),
        })
    }
}

/// One step, as an implementation gets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<'a> {
    /// Nanoseconds since the start.
    pub at_ns: u64,
    pub action: Action,
    /// Whose bucket, in the `keys` suite.
    pub key: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub quota: Quota,
    /// The clock at the start, in seconds since 1970.
    pub epoch_s: u64,
    /// The steps, with repeats folded.
    pub runs: Vec<StepRun>,
}

impl Trace {
    /// A clock that starts at 0 flatters float clocks, so cases start at real dates.
    pub const EPOCHS: [u64; 4] = [1_700_000_000, 1_767_225_600, 1_800_000_017, 1_999_999_999];

    /// The epoch of a case that names none.
    pub(super) fn default_epoch(id: &str) -> u64 {
        Self::EPOCHS[id.bytes().map(usize::from).sum::<usize>() % Self::EPOCHS.len()]
    }

    /// The rest, in whole periods, after which a bucket that has been used once is full whatever its design.
    pub(super) fn rest_to_fill(Quota { capacity, refill_rate: rate }: Quota) -> Option<Nanos> {
        let seconds = (capacity.get() + 2.0) * (rate.period_s() as f64 / rate.tokens() as f64);
        let nanos = Some((seconds * 1e9).round() as u64).filter(|&nanos| nanos < i64::MAX as u64)?;
        nanos.checked_next_multiple_of(rate.period_s().checked_mul(1_000_000_000)?).map(Nanos)
    }

    /// Without the one request and the rest that a scenario may open with, which a full bucket does not need.
    pub fn without_filling(&self) -> Self {
        let runs = match (&self.runs[..], Self::rest_to_fill(self.quota)) {
            ([first, later @ ..], Some(rest)) if first.at.0 == 0 && first.requests() == 1 => {
                let earlier = |run: &StepRun| Some(StepRun { at: Nanos(run.at.0.checked_sub(rest.0)?), ..run.clone() });
                later.iter().map(earlier).collect::<Option<Vec<_>>>().filter(|runs| !runs.is_empty())
            }
            _ => None,
        };
        Self { runs: runs.unwrap_or_else(|| self.runs.clone()), ..*self }
    }

    /// The steps, with repeats unfolded.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> + Clone {
        self.runs.iter().flat_map(StepRun::steps)
    }

    pub fn step_count(&self) -> usize {
        self.runs.iter().map(|run| run.repeat as usize).sum()
    }

    /// The first quota, and each that a retune brings.
    pub fn quotas(&self) -> impl Iterator<Item = Quota> + Clone {
        let retuned = |run: &StepRun| if let Action::Retune(quota) = run.action { Some(quota) } else { None };
        [self.quota].into_iter().chain(self.runs.iter().filter_map(retuned))
    }

    pub fn costs(&self) -> impl Iterator<Item = Positive> + Clone {
        self.runs.iter().filter_map(|run| run.action.cost())
    }

    /// Checks that it keeps to what the protocol promises to adapters of this suite.
    pub(crate) fn check(&self, suite: Suite) -> Result<(), String> {
        self.check_limits()?;
        let needs = [
            (Suite::Rewind, "steps back in time", !self.steps().map(|step| step.at_ns).is_sorted()),
            (Suite::Keys, "has a key", self.runs.iter().any(|run| run.key.is_some())),
            (Suite::Retune, "retunes", self.quotas().count() > 1),
            (Suite::Race, "has callers", self.runs.iter().any(|run| matches!(run.action, Action::Race { .. }))),
        ];
        if let Some((needed, what, _)) = needs.into_iter().find(|&(needed, _, used)| used && needed != suite) {
            return Err(format!("{what}, which only the {needed} suite may do"));
        }
        if suite == Suite::Keys && self.runs.iter().any(|run| run.key.is_none()) {
            return Err("needs a \"key\" on every step".to_owned());
        }
        self.check_waiting(suite)
    }

    /// A time by which every caller that waits must long have been served.
    pub fn horizon(&self) -> Nanos {
        let tokens: f64 =
            self.runs.iter().filter_map(|run| Some(run.action.cost()?.get() * f64::from(run.repeat))).sum();
        let rate = self.quota.refill_rate;
        // A caller may be late by a period, a tick of its clock and a rounded sleep.
        let waited = 2.0 * tokens / rate.per_second() + self.step_count() as f64 * 2.0 + 2.0 * rate.period_s() as f64;
        let last = self.steps().map(|step| step.at_ns).max().unwrap_or(0);
        Nanos(((last as f64 / 1e9 + waited).ceil() as u64).saturating_mul(1_000_000_000))
    }

    fn check_waiting(&self, suite: Suite) -> Result<(), String> {
        if !suite.waits() {
            return Ok(());
        }
        let cancels = || {
            self.runs.iter().filter_map(|run| match run.action {
                Action::Acquire { cancel_at, .. } => Some((run, cancel_at?)),
                _ => None,
            })
        };
        let problems = [
            (self.quota.refill_rate.tokens() == 0, "waits at a rate of 0, which never ends"),
            (self.costs().any(|cost| cost > self.quota.capacity), "waits for more than the capacity, which never ends"),
            (suite != Suite::Queue && cancels().next().is_some(), "cancels, which only the queue suite may do"),
            (
                cancels().any(|(run, at)| at <= run.at || run.repeat > 1),
                "must cancel after the step's time, and with no repeat",
            ),
            (suite == Suite::Queue && self.step_count() > MAX_WAITERS, "has over 2000 waiters"),
            (
                cancels().map(|(_, at)| at).chain([self.horizon()]).any(|at| at.0 > LONGEST_WAITING),
                "may go on waiting for over 30 years",
            ),
        ];
        problems.into_iter().find(|(wrong, _)| *wrong).map_or(Ok(()), |(_, problem)| Err(problem.to_owned()))
    }

    fn check_limits(&self) -> Result<(), String> {
        let requests: u128 = self.runs.iter().map(|run| u128::from(run.requests())).sum();
        if !(1..=MAX_STEPS as u128).contains(&requests) {
            return Err(format!("has {requests} steps, and must have 1 to {MAX_STEPS}"));
        }
        let end_ns = |run: &StepRun| u128::from(run.at.0) + u128::from(run.repeat - 1) * u128::from(run.every.0);
        if self.runs.iter().any(|run| u128::from(self.epoch_s) * 1_000_000_000 + end_ns(run) > i64::MAX as u128) {
            return Err("runs past the year 2262, where 64-bit nanoseconds end".to_owned());
        }
        match self.steps().find(|step| step.at_ns as f64 as u64 != step.at_ns) {
            Some(step) => Err(format!(
                "has a step at {}, which a double cannot hold in nanoseconds; use whole seconds past 104 days",
                Nanos(step.at_ns)
            )),
            None => Ok(()),
        }
    }
}

/// What a golden stores about one line of a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) allowed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) admitted: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tokens_remaining: Option<NonNegative>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) wait_seconds: Option<NonNegative>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) can_satisfy: Option<bool>,
    /// Kept up to date only where it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reset_seconds: Option<NonNegative>,
    /// When the last of its callers is served.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) granted_ns: Option<NonNegative>,
}
