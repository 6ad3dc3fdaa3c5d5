//! A scenario as a trace at one quota.

use super::written::{Amount, Grid, Move, RelativeTime, Scenario};
use crate::core::{Action, Bucket, Exact, Nanos, Positive, Quota};
use crate::corpus::case::SINGLY_SUFFIX;
use crate::corpus::{Case, Content, MAX_STEPS, StepRun, Suite, Trace};

const SECOND: u64 = 1_000_000_000;
/// Past this, a double holds whole seconds as nanoseconds, but not every nanosecond.
const FINE_TIMES_END: u64 = 1 << 53;
/// More tokens than this are drained in halves, so that a scenario stays short at any capacity.
const MOST_SINGLY: f64 = 1024.0;
/// How far from a token's moment `close_in` asks. The least is just outside the grader's noise.
const DISTANCES_NS: [u64; 9] =
    [2000, 6000, 30_000, 300_000, 1_100_000, 11_000_000, 110_000_000, 1_100_000_000, 11 * SECOND];

impl Scenario {
    /// Its case at this quota, and for a large capacity also the long form that takes one token at a time. A form that
    /// does not fit the quota, such as one that would run for centuries, is left out.
    pub fn at(&self, quota: Quota) -> impl Iterator<Item = Case> {
        let short = self.case(quota, MOST_SINGLY, "");
        let takes_singly = self.written.steps.iter().all(|step| step.take.is_none());
        let is_halved =
            short.as_ref().and_then(Case::trace).is_some_and(|trace| trace.costs().any(|cost| cost.get() > 1.0));
        let long = (takes_singly && is_halved).then(|| self.case(quota, f64::INFINITY, SINGLY_SUFFIX)).flatten();
        short.into_iter().chain(long)
    }

    fn case(&self, quota: Quota, most_singly: f64, suffix: &str) -> Option<Case> {
        let (written, rate) = (&self.written, quota.refill_rate);
        let grid_ns = match written.grid {
            None => 1,
            Some(Grid::Second) => SECOND,
            Some(Grid::Period) => rate.period_s().checked_mul(SECOND)?,
        };
        let mut player = Player { quota, suite: self.suite, grid_ns, most_singly, now: 0, runs: Vec::new() };
        if !written.new {
            player.fill(written.steps[0].key.clone())?;
        }
        written.steps.iter().try_for_each(|step| player.play(step))?;
        let epoch_s = written.epoch_s.unwrap_or_else(|| Trace::default_epoch(&written.id));
        let trace = Trace { quota, epoch_s, runs: player.runs };
        trace.check(self.suite).ok()?;
        let id = format!("{}@{}:{}/{}{suffix}", written.id, quota.capacity, rate.tokens(), rate.period_s());
        let tags = written.tags.iter().cloned().chain(tags_for_export(&trace)).collect();
        Some(Case { tags, ..Case::new(id, self.suite, &written.why, Content::Trace(trace)) })
    }
}

/// Users of an export choose cases by these.
fn tags_for_export(trace: &Trace) -> impl Iterator<Item = String> + use<> {
    let tags = [
        ("whole-tokens", trace.costs().chain([trace.quota.capacity]).all(|tokens| tokens.get().fract() == 0.0)),
        (
            "whole-seconds",
            trace.runs.iter().all(|run| {
                !matches!(run.action, Action::Acquire { .. }) && run.at.0 % SECOND == 0 && run.every.0 % SECOND == 0
            }),
        ),
        ("unit-cost", trace.costs().all(|cost| cost.get() == 1.0)),
    ];
    tags.into_iter().filter(|(_, holds)| *holds).map(|(tag, _)| tag.to_owned())
}

/// Each method gives `None` if the scenario does not fit the quota.
struct Player {
    quota: Quota,
    suite: Suite,
    grid_ns: u64,
    most_singly: f64,
    now: u64,
    runs: Vec<StepRun>,
}

impl Player {
    /// Uses the bucket once, and rests for whole periods until it is full whatever its design.
    fn fill(&mut self, key: Option<String>) -> Option<()> {
        if self.quota.refill_rate.tokens() > 0 {
            self.runs.push(StepRun { key, ..StepRun::once(0, self.request(1.0, None)?) });
            self.now = Trace::rest_to_fill(self.quota)?.0;
        }
        Some(())
    }

    fn play(&mut self, step: &Move) -> Option<()> {
        self.now = self.now.checked_add(self.nanos(step.after)?)?;
        let cost = step.take.map_or(1.0, |amount| self.tokens(amount));
        if let Some(amount) = step.drain {
            return self.drain(self.tokens(amount).ceil(), step);
        }
        if step.close_in {
            return self.close_in(cost, step);
        }
        let cancel_at = step.cancel_after.map(|after| self.now.checked_add(self.nanos(after)?.max(1)));
        let action = match step.callers {
            Some(callers) => Action::Race { cost: Positive::new(cost)?, callers: callers.get() },
            None => self.request(cost, cancel_at.map_or(Some(None), |at| at.map(|at| Some(Nanos(at))))?)?,
        };
        let repeat = step.repeat.map_or(1.0, |amount| self.tokens(amount).ceil());
        self.add(action, repeat, self.nanos(step.every)?, step)
    }

    fn drain(&mut self, tokens: f64, step: &Move) -> Option<()> {
        if tokens <= self.most_singly {
            return self.add(self.request(1.0, None)?, tokens, 0, step);
        }
        // A caller that waits gets all that it asks for, so it asks once. Halves find any balance below `tokens`.
        if self.suite.waits() {
            self.add(self.request(tokens.min(self.quota.capacity.get().floor()), None)?, 1.0, 0, step)?;
        } else {
            let mut halves = (1..=tokens.log2() as i32).rev().map(|power| 2f64.powi(power));
            halves.try_for_each(|half| self.add(self.request(half, None)?, 1.0, 0, step))?;
        }
        self.add(self.request(1.0, None)?, 3.0, 0, step)
    }

    fn close_in(&mut self, cost: f64, step: &Move) -> Option<()> {
        let (action, mut bucket) = (self.request(cost, None)?, Bucket::full(self.quota));
        for earlier in self.runs.iter().filter(|run| run.key == step.key).flat_map(StepRun::steps) {
            bucket.advance_to(earlier.at_ns);
            earlier.action.cost().map(|cost| bucket.try_take(&cost.into()));
        }
        bucket.advance_to(self.now);
        let Some(Nanos(due)) = bucket.due(&Exact::from(Positive::new(cost)?)) else {
            return self.add(action, 1.0, 0, step);
        };
        let (began, token) = (self.now, self.nanos(RelativeTime { token: 1.0, ..RelativeTime::default() })?);
        let before =
            DISTANCES_NS.iter().rev().filter_map(|distance| due.checked_sub(*distance)).filter(|&at| at >= began);
        let after = DISTANCES_NS
            .iter()
            .filter(|&&distance| distance <= token.max(DISTANCES_NS[0]))
            .map(|distance| due.saturating_add(*distance));
        for at in before.chain(after) {
            self.now = self.now.max(at.checked_next_multiple_of(self.grid_ns)?);
            self.add(action, 1.0, 0, step)?;
        }
        Some(())
    }

    fn add(&mut self, action: Action, repeat: f64, every: u64, step: &Move) -> Option<()> {
        let repeat = (repeat <= MAX_STEPS as f64).then_some(repeat as u64)?;
        let is_late = self.now.checked_add(every.checked_mul(repeat)?)? > FINE_TIMES_END;
        let [at, every] = [self.now, every].map(|time| time.checked_next_multiple_of(if is_late { SECOND } else { 1 }));
        let (at, every) = (at?, if repeat > 1 { every? } else { 0 });
        if repeat > 0 {
            let key = step.key.clone();
            self.runs.push(StepRun { repeat: repeat as u32, every: Nanos(every), key, ..StepRun::once(at, action) });
            self.now = at.checked_add(every.checked_mul(repeat - 1)?)?;
        }
        Some(())
    }

    fn request(&self, cost: f64, cancel_at: Option<Nanos>) -> Option<Action> {
        let cost = Positive::new(cost)?;
        Some(if self.suite.waits() { Action::Acquire { cost, cancel_at } } else { Action::Take(cost) })
    }

    /// A share of the capacity is cut to whole tokens, and is at least one.
    fn tokens(&self, amount: Amount) -> f64 {
        match amount {
            Amount::Fixed(tokens) => tokens,
            Amount::Relative { capacity, plus } => ((capacity * self.quota.capacity.get()).floor() + plus).max(1.0),
        }
    }

    fn nanos(&self, RelativeTime { fill, token, period, s }: RelativeTime) -> Option<u64> {
        let rate = self.quota.refill_rate;
        // A frozen bucket has no time per token, and any will do.
        let per_token = if rate.tokens() == 0 { 60.0 } else { rate.period_s() as f64 / rate.tokens() as f64 };
        let seconds = (fill * self.quota.capacity.get() + token) * per_token + period * rate.period_s() as f64 + s;
        ((seconds * 1e9).round() as u64).checked_next_multiple_of(self.grid_ns).filter(|&nanos| nanos < i64::MAX as u64)
    }
}
