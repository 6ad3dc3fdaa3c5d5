//! Experiments that measure a limiter with no model of it: its burst, its rate, and how long it remembers.

use super::evidence::Exhibit;
use super::harm::Harm;
use super::lab::Lab;
use super::numbers::{amount, duration, round_between, to_digits, tokens};
use crate::core::{Action, Nanos, Positive, Quota, Starts};
use crate::corpus::{Case, Content, StepRun, Suite, Trace};

/// A larger bucket is drained by requests of several tokens.
const MOST_REQUESTS: f64 = 100.0;
const MOST_SINGLY: f64 = 1000.0;
/// A rate is measured over this many requests' worth, asked for four times as fast.
const SUSTAINED: f64 = 100.0;
/// In seconds. It keeps every time exact as a double of nanoseconds.
const LONGEST: f64 = 8e6;

/// What one experiment showed. Each is of a case that the grader failed, so no trait excuses it.
pub(super) struct Measurement {
    pub harm: Harm,
    pub text: String,
}

/// Measures it at the quota that most of its wrong verdicts have, or at the user's own if one fails.
pub(super) fn measure(seen: &[Exhibit<'_>], lab: &mut Lab<'_>) -> Vec<Measurement> {
    let unit_cost = lab.traits().unit_cost;
    let is_verdict = |exhibit: &&Exhibit<'_>| {
        exhibit.case.suite == Suite::Trace
            && exhibit
                .failure
                .as_ref()
                .is_some_and(|it| matches!(Harm::of(it), Harm::AllowsTooMuch | Harm::DeniesTooMuch))
    };
    let failing = seen.iter().filter(is_verdict).filter_map(|it| Some((it.case.is_scenario(), it.case.trace()?.quota)));
    let is_handy = |quota: &Quota| quota.capacity.get() >= 1.0 && (!unit_cost || quota.capacity.get() <= MOST_SINGLY);
    let is_allowed = |quota: &Quota| lab.only_quotas.is_empty() || lab.only_quotas.contains(quota);
    let failing: Vec<_> = failing.filter(|(_, quota)| is_handy(quota) && is_allowed(quota)).take(500).collect();
    let rank = |&&(is_own, quota): &&(bool, Quota)| {
        let is_plain =
            quota.refill_rate.tokens() > 0 && quota.capacity.get() >= 2.0 && quota.capacity.get().fract() == 0.0;
        (is_own, is_plain, failing.iter().filter(|(_, other)| *other == quota).count())
    };
    let Some(&(_, quota)) = failing.iter().rev().max_by_key(rank) else { return Vec::new() };
    let cost = if unit_cost { 1.0 } else { (quota.capacity.get() / MOST_REQUESTS).ceil() };
    let mut bench = Bench { lab, quota, cost };
    [bench.burst(), bench.memory(), bench.rate()].into_iter().flatten().collect()
}

struct Bench<'a, 'b> {
    lab: &'a mut Lab<'b>,
    quota: Quota,
    cost: f64,
}

/// The tokens that got through in an experiment's last run of steps, and the harm of its failure.
type Reading = (f64, Option<Harm>);

impl Bench<'_, '_> {
    fn capacity(&self) -> f64 {
        self.quota.capacity.get()
    }

    fn fill_time(&self) -> f64 {
        self.capacity() / self.quota.refill_rate.per_second()
    }

    fn in_whole_periods(&self, seconds: f64) -> f64 {
        let period = self.quota.refill_rate.period_s() as f64;
        (seconds / period).ceil() * period
    }

    fn requests(&self, at: f64, tokens: f64) -> Option<StepRun> {
        let once = StepRun::once((at * 1e9).round() as u64, Action::Take(Positive::new(self.cost)?));
        Some(StepRun { repeat: (tokens / self.cost).floor().max(1.0) as u32, ..once })
    }

    fn play(&mut self, runs: Vec<StepRun>) -> Option<Reading> {
        let last = runs.last()?.repeat as usize;
        let trace = Trace { quota: self.quota, epoch_s: Trace::EPOCHS[0], runs };
        trace.check(Suite::Trace).ok()?;
        let case = Case::new("experiment/measure", Suite::Trace, "It measures the limiter.", Content::Trace(trace));
        let exhibit = self.lab.ask(vec![case]).first()?;
        let allowed =
            exhibit.reply.answers().iter().rev().take(last).filter(|answer| answer.allowed == Some(true)).count();
        Some((allowed as f64 * self.cost, exhibit.failure.as_ref().map(Harm::of)))
    }

    /// The harm, if `got` is off from `due` in the way that the grader found.
    fn confirmed((got, harm): Reading, due: f64) -> Option<Harm> {
        harm.filter(|&harm| (harm == Harm::AllowsTooMuch && got > due) || (harm == Harm::DeniesTooMuch && got < due))
    }

    fn burst(&mut self) -> Option<Measurement> {
        let (capacity, rest) = (self.capacity(), self.in_whole_periods(3.0 * self.fill_time()));
        let (asked, due) =
            ((4.0 * capacity / self.cost + 4.0).floor() * self.cost, (capacity / self.cost).floor() * self.cost);
        let starts_full = self.lab.traits().starts == Starts::Full;
        let rested = format!("After {} idle", duration(rest));
        let trials = [
            starts_full.then(|| ("From a new bucket".to_owned(), vec![self.requests(0.0, asked)])),
            (rest <= LONGEST).then(|| (rested.clone(), vec![self.requests(0.0, capacity), self.requests(rest, asked)])),
            (rest <= LONGEST && starts_full).then(|| (rested, vec![self.requests(rest, asked)])),
        ];
        trials.into_iter().flatten().find_map(|(when, runs)| {
            let reading = self.play(runs.into_iter().collect::<Option<_>>()?)?;
            let got = if reading.0 == asked { format!("all {} asked for", tokens(asked)) } else { tokens(reading.0) };
            let text = format!("{when}, it lets {got} through at one instant ({}).", self.quota);
            Some(Measurement { harm: Self::confirmed(reading, due)?, text })
        })
    }

    fn rate(&mut self) -> Option<Measurement> {
        let rate = self.quota.refill_rate.per_second();
        let span = self.in_whole_periods(SUSTAINED * self.cost / rate);
        let (due, polls) = (span * rate, (4.0 * span * rate / self.cost).ceil());
        if span > LONGEST || polls > 4.0 * MOST_SINGLY {
            return None;
        }
        let every = Nanos((span / polls * 1e9).ceil() as u64);
        let polling = StepRun { at: every, every, repeat: polls as u32, ..self.requests(0.0, 0.0)? };
        let reading = self.play(vec![self.requests(0.0, self.capacity())?, polling])?;
        let text = format!(
            "Drained, then asked every {} for {}, it lets {} through where the rate gives {} ({}).",
            duration(span / polls),
            duration(span),
            tokens(reading.0),
            amount(due),
            self.quota
        );
        // One request more or less is only where the last poll fell.
        let harm = Self::confirmed(reading, due).filter(|_| (reading.0 - due).abs() > self.cost)?;
        Some(Measurement { harm, text })
    }

    /// The shortest rest after which a drained bucket is full, if that is too soon.
    fn memory(&mut self) -> Option<Measurement> {
        let (whole, cost) = (self.capacity().floor(), self.cost);
        let idle_limit = self.lab.traits().max_idle_s.map_or(LONGEST, Positive::get);
        let (mut kept, mut lost) = (1e-3, (self.fill_time() * 0.95).min(idle_limit).min(LONGEST));
        self.cost = if self.lab.traits().unit_cost { 1.0 } else { whole };
        let mut is_full_after = |rest: f64| {
            let runs = [self.requests(0.0, whole), self.requests(rest, whole)];
            runs.into_iter().collect::<Option<_>>().and_then(|runs| self.play(runs))
                == Some((whole, Some(Harm::AllowsTooMuch)))
        };
        let forgets = kept < lost && is_full_after(lost) && !is_full_after(kept);
        while let Some(rest) = round_between(kept, lost).filter(|_| forgets && lost > kept * 1.002) {
            *(if is_full_after(rest) { &mut lost } else { &mut kept }) = rest;
        }
        self.cost = cost;
        let due = if self.fill_time().is_finite() {
            format!("take {}", duration(self.fill_time()))
        } else {
            "never happen".to_owned()
        };
        let rest = duration(to_digits(kept, 3));
        let text = format!(
            "Its whole capacity can be taken again after about {rest} idle, which should {due} ({}).",
            self.quota
        );
        forgets.then_some(Measurement { harm: Harm::AllowsTooMuch, text })
    }
}
