//! A bucket that starts full, and timed requests.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::case::Suite;
use super::expect::Expected;
use super::quota::Quota;
use crate::core::{Bucket, Exact, NonNegative, Number, Outcome, Positive};

/// The most steps in one case, with repeats and callers counted.
pub const MAX_STEPS: usize = 100_000;

/// A time or a span in whole nanoseconds, written in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "NonNegative", into = "Number")]
pub struct Seconds {
    /// The nanoseconds.
    pub nanos: u64,
}

impl TryFrom<NonNegative> for Seconds {
    type Error = String;

    fn try_from(seconds: NonNegative) -> Result<Self, String> {
        let nanos = Exact::decimal(seconds).to_nanos();
        nanos
            .map(|nanos| Self { nanos })
            .ok_or_else(|| format!("{seconds} s is not a whole number of nanoseconds under 2^64"))
    }
}

impl From<Seconds> for Number {
    fn from(seconds: Seconds) -> Self {
        Self(format!("{}e-9", seconds.nanos).parse().expect("digits and an exponent are a number"))
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:09}", self.nanos / 1_000_000_000, self.nanos % 1_000_000_000);
        f.pad(&format!("{} s", text.trim_end_matches('0').trim_end_matches('.')))
    }
}

/// What happens at a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// One request of this cost.
    Take(Positive),
    /// Simultaneous requests.
    Race {
        /// The cost of each.
        cost: Positive,
        /// How many there are.
        callers: u32,
    },
    /// A new capacity and rate.
    Retune(Quota),
}

impl Action {
    /// The cost of one request, unless this is a retune.
    pub fn cost(self) -> Option<Positive> {
        match self {
            Self::Take(cost) | Self::Race { cost, .. } => Some(cost),
            Self::Retune(_) => None,
        }
    }
}

/// One line of a golden trace: a step, perhaps repeated.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// When it first happens.
    pub at: Seconds,
    /// What happens.
    pub action: Action,
    /// How many times in all.
    pub repeat: u32,
    /// The time between repeats.
    pub every: Seconds,
    /// Whose bucket, in the `keys` suite.
    pub key: Option<String>,
    /// The stored expectation.
    pub expect: Option<Expected>,
}

impl Run {
    /// A single step with no key.
    pub fn once(at_ns: u64, action: Action) -> Self {
        Self { at: Seconds { nanos: at_ns }, action, repeat: 1, every: Seconds::default(), key: None, expect: None }
    }

    /// How many requests it makes, with a retune as one.
    pub(super) fn requests(&self) -> u64 {
        let callers = if let Action::Race { callers, .. } = self.action { callers } else { 1 };
        u64::from(self.repeat) * u64::from(callers)
    }

    /// Its steps.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> + Clone {
        (0..u64::from(self.repeat)).map(|index| Step {
            at_ns: self.at.nanos + index * self.every.nanos,
            action: self.action,
            key: self.key.as_deref(),
        })
    }
}

/// One step, as an implementation gets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<'a> {
    /// Nanoseconds since the start.
    pub at_ns: u64,
    /// What happens.
    pub action: Action,
    /// Whose bucket, in the `keys` suite.
    pub key: Option<&'a str>,
}

/// A step with the core's answer to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Played<'a> {
    /// The step.
    pub step: Step<'a>,
    /// The answer to its request, or in a race to the last caller. `None` for a retune.
    pub outcome: Option<Outcome>,
    /// How many requests got through.
    pub admitted: u32,
}

/// A bucket that starts full, and timed requests.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The bucket at the start.
    pub quota: Quota,
    /// The clock at the start, in seconds since 1970.
    pub epoch_s: u64,
    /// The steps, with repeats folded.
    pub runs: Vec<Run>,
}

impl Trace {
    /// A clock that starts at 0 flatters float clocks, so cases start at real dates.
    pub const EPOCHS: [u64; 4] = [1_700_000_000, 1_767_225_600, 1_800_000_017, 1_999_999_999];

    /// The epoch of a case that names none.
    pub(super) fn default_epoch(id: &str) -> u64 {
        Self::EPOCHS[id.bytes().map(usize::from).sum::<usize>() % Self::EPOCHS.len()]
    }

    /// The steps, with repeats unfolded.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> + Clone {
        self.runs.iter().flat_map(Run::steps)
    }

    /// The number of steps.
    pub fn step_count(&self) -> usize {
        self.runs.iter().map(|run| run.repeat as usize).sum()
    }

    /// The first quota, and each that a retune brings.
    pub fn quotas(&self) -> impl Iterator<Item = Quota> + Clone {
        let retuned = |run: &Run| if let Action::Retune(quota) = run.action { Some(quota) } else { None };
        [self.quota].into_iter().chain(self.runs.iter().filter_map(retuned))
    }

    /// The cost of each run of requests.
    pub fn costs(&self) -> impl Iterator<Item = Positive> + Clone {
        self.runs.iter().filter_map(|run| run.action.cost())
    }

    /// Plays every step on the core.
    pub fn play(&self) -> impl Iterator<Item = Played<'_>> {
        let mut buckets: BTreeMap<Option<&str>, Bucket> = BTreeMap::new();
        self.steps().map(move |step| {
            let bucket = buckets.entry(step.key).or_insert_with(|| self.quota.bucket());
            bucket.advance_to(step.at_ns);
            let (cost, callers) = match step.action {
                Action::Take(cost) => (cost, 1),
                Action::Race { cost, callers } => (cost, callers),
                Action::Retune(quota) => {
                    bucket.retune(quota.capacity.into(), quota.refill_rate.exact());
                    return Played { step, outcome: None, admitted: 0 };
                }
            };
            let none = Played { step, outcome: None, admitted: 0 };
            (0..callers).map(|_| bucket.take(cost)).fold(none, |played, outcome| Played {
                outcome: Some(outcome),
                admitted: played.admitted + u32::from(outcome.allowed),
                ..played
            })
        })
    }

    /// Whether the clock ever steps back.
    pub fn rewinds(&self) -> bool {
        !self.steps().map(|step| step.at_ns).is_sorted()
    }

    /// Checks that it keeps to what the protocol promises to adapters of this suite.
    pub(crate) fn check(&self, suite: Suite) -> Result<(), String> {
        self.check_limits()?;
        let needs = [
            (Suite::Rewind, "steps back in time", self.rewinds()),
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
        Ok(())
    }

    fn check_limits(&self) -> Result<(), String> {
        let requests: u128 = self.runs.iter().map(|run| u128::from(run.requests())).sum();
        if !(1..=MAX_STEPS as u128).contains(&requests) {
            return Err(format!("has {requests} steps, and must have 1 to {MAX_STEPS}"));
        }
        let end_ns = |run: &Run| u128::from(run.at.nanos) + u128::from(run.repeat - 1) * u128::from(run.every.nanos);
        if self.runs.iter().any(|run| u128::from(self.epoch_s) * 1_000_000_000 + end_ns(run) > i64::MAX as u128) {
            return Err("runs past the year 2262, where 64-bit nanoseconds end".to_owned());
        }
        match self.steps().find(|step| step.at_ns as f64 as u64 != step.at_ns) {
            Some(step) => Err(format!(
                "has a step at {}, which a double cannot hold in nanoseconds; use whole seconds past 104 days",
                Seconds { nanos: step.at_ns }
            )),
            None => Ok(()),
        }
    }
}
