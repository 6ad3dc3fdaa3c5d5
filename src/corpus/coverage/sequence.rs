//! The conditions that take more than one request.

use super::Table;
use crate::core::{Action, Exact, NonNegative, Quota};
use crate::corpus::{Case, Played};

/// A step, and the core's answer to it.
struct Turn<'a>(Played<'a>);

impl Turn<'_> {
    fn allowed(&self) -> bool {
        self.0.answer.allowed == Some(true)
    }

    fn denied(&self) -> bool {
        self.0.answer.allowed == Some(false)
    }

    fn at_ns(&self) -> u64 {
        self.0.step.at_ns
    }

    /// The time since `denial` and the wait that it gave, if this is the same request again.
    fn retries(&self, denial: &Self) -> Option<(Exact, Exact)> {
        let wait = denial.0.answer.wait_seconds.filter(|&wait| wait > 0.0).and_then(NonNegative::new)?;
        let same = (self.0.step.action, self.0.step.key) == (denial.0.step.action, denial.0.step.key);
        same.then(|| (Exact::from_nanos(self.0.elapsed.0), wait.into()))
    }

    fn retunes(&self, how: impl Fn(Quota, Quota) -> bool) -> bool {
        matches!(self.0.step.action, Action::Retune(new) if how(self.0.quota, new))
    }

    fn races(&self, how: impl Fn(u32, u32) -> bool) -> bool {
        matches!((self.0.step.action, self.0.answer.admitted), (Action::Race { callers, .. }, Some(admitted)) if how(admitted, callers))
    }
}

/// A test of one step and the next. A retune counts only with a step after it, which shows its effect.
type Condition = (&'static str, fn(&Turn<'_>, &Turn<'_>) -> bool);

const SEQUENCES: [Condition; 19] = [
    ("A retry after exactly the wait", |first, next| next.retries(first).is_some_and(|(since, wait)| since == wait)),
    ("A retry before the wait is over", |first, next| {
        next.retries(first).is_some_and(|(since, wait)| !since.is_zero() && since < wait)
    }),
    ("A retry at the same instant", |first, next| next.retries(first).is_some_and(|(since, _)| since.is_zero())),
    ("A smaller request passes right after a denial", |first, next| {
        first.denied() && next.allowed() && next.at_ns() == first.at_ns() && next.0.step.key == first.0.step.key
    }),
    ("A request passes after one that never can", |first, next| {
        first.0.answer.can_satisfy == Some(false) && next.allowed()
    }),
    ("Allowed while the clock is behind", |first, next| next.at_ns() < first.at_ns() && next.allowed()),
    ("Denied while the clock is behind", |first, next| next.at_ns() < first.at_ns() && next.denied()),
    ("The clock moves on but is still behind", |first, next| {
        next.at_ns() > first.at_ns() && next.0.elapsed.0 == 0 && next.0.step.key.is_none()
    }),
    ("The clock catches up and passes", |first, next| {
        next.0.step.key.is_none() && (1..next.at_ns().saturating_sub(first.at_ns())).contains(&next.0.elapsed.0)
    }),
    ("One key passes right after another is denied", |first, next| {
        first.denied() && next.allowed() && next.0.step.key != first.0.step.key
    }),
    ("Capacity is raised", |first, _| first.retunes(|old, new| new.capacity > old.capacity)),
    ("Capacity is cut below the balance", |first, _| first.retunes(|_, new| first.0.balance > new.capacity.into())),
    ("The rate is raised", |first, _| first.retunes(|old, new| new.refill_rate.exact() > old.refill_rate.exact())),
    ("The rate is lowered", |first, _| first.retunes(|old, new| new.refill_rate.exact() < old.refill_rate.exact())),
    ("The bucket is frozen", |first, _| {
        first.retunes(|old, new| old.refill_rate.tokens() > 0 && new.refill_rate.tokens() == 0)
    }),
    ("The bucket is thawed", |first, _| {
        first.retunes(|old, new| old.refill_rate.tokens() == 0 && new.refill_rate.tokens() > 0)
    }),
    ("A race that no caller wins", |first, _| first.races(|admitted, _| admitted == 0)),
    ("A race that some callers win", |first, _| first.races(|admitted, callers| (1..callers).contains(&admitted))),
    ("A race that every caller wins", |first, _| first.races(|admitted, callers| admitted == callers)),
];

pub(super) fn table() -> Table {
    let about = ("Sequences", "What only shows over several requests, clocks, keys or callers.");
    Table::new(about, &SEQUENCES.map(|(label, _)| label), &["Traces"], |_, _| true)
}

pub(super) fn rows_met(case: &Case) -> Vec<usize> {
    let Some(trace) = case.trace() else { return Vec::new() };
    let turns: Vec<_> = trace.play().map(Turn).collect();
    // A race shows its own effect, so one at the very end is paired with itself.
    let last_race = turns.last().filter(|turn| turn.races(|_, _| true)).map(|turn| (turn, turn));
    let pairs = turns.iter().zip(&turns[1..]).chain(last_race);
    (0..SEQUENCES.len()).filter(|&row| pairs.clone().any(|(first, next)| SEQUENCES[row].1(first, next))).collect()
}
