//! The conditions that take more than one request.

use super::Table;
use super::moment::Moment;
use crate::core::{Action, Exact, Quota};
use crate::corpus::{Case, Played};

/// What a key's bucket has been through.
#[derive(Clone, Default)]
struct Past {
    /// The index of its last step.
    last: Option<usize>,
    latest_ns: u64,
    was_behind: bool,
    had_hopeless_request: bool,
}

/// A step, with the core's answer to it and what came before it.
struct Turn<'a> {
    played: &'a Played<'a>,
    past: Past,
    /// The last step of the same key, and the last of any key.
    last: Option<&'a Played<'a>>,
    preceding: Option<&'a Played<'a>>,
}

fn is_denied(played: &Played<'_>) -> bool {
    played.answer.allowed == Some(false)
}

impl Turn<'_> {
    fn allowed(&self) -> bool {
        self.played.answer.allowed == Some(true)
    }

    fn at_ns(&self) -> u64 {
        self.played.step.at_ns
    }

    fn is_behind(&self) -> bool {
        self.at_ns() < self.past.latest_ns
    }

    /// Whether it repeats a request that was told to wait, and `how` holds of the time since and that wait.
    fn retries(&self, how: impl Fn(&Exact, &Exact) -> bool) -> bool {
        let denial = self.last.filter(|last| is_denied(last) && last.step.action == self.played.step.action);
        let since = denial.and_then(|denial| self.at_ns().checked_sub(denial.step.at_ns));
        // Time on a clock that is behind does not count towards a wait.
        let since = since.filter(|&since| since == self.played.elapsed.0).map(Exact::from_nanos);
        let wait = denial.and_then(Moment::of_step).map(|moment| moment.wait).filter(|wait| !wait.is_zero());
        since.zip(wait).is_some_and(|(since, wait)| how(&since, &wait))
    }

    /// A retune counts only at the step after it, which shows its effect.
    fn follows_retune(&self, how: impl Fn(Quota, Quota) -> bool) -> bool {
        self.last.is_some_and(|last| matches!(last.step.action, Action::Retune(new) if how(last.quota, new)))
    }

    fn races(&self, how: impl Fn(u32, u32) -> bool) -> bool {
        let Played { step, answer, .. } = self.played;
        matches!((step.action, answer.admitted), (Action::Race { callers, .. }, Some(admitted)) if how(admitted, callers))
    }
}

type Condition = (&'static str, fn(&Turn<'_>) -> bool);

const SEQUENCES: [Condition; 19] = [
    ("A retry after exactly the wait", |turn| turn.retries(|since, wait| since == wait)),
    ("A retry before the wait is over", |turn| turn.retries(|since, wait| !since.is_zero() && since < wait)),
    ("A retry at the same instant", |turn| turn.retries(|since, _| since.is_zero())),
    ("A smaller request passes right after a denial", |turn| {
        turn.allowed() && turn.last.is_some_and(|last| is_denied(last) && last.step.at_ns == turn.at_ns())
    }),
    ("A request passes after one that never can", |turn| turn.allowed() && turn.past.had_hopeless_request),
    ("Allowed while the clock is behind", |turn| turn.is_behind() && turn.allowed()),
    ("Denied while the clock is behind", |turn| turn.is_behind() && is_denied(turn.played)),
    ("The clock moves on but is still behind", |turn| {
        turn.is_behind() && turn.last.is_some_and(|last| last.step.at_ns < turn.at_ns())
    }),
    ("The clock catches up and passes", |turn| turn.past.was_behind && turn.at_ns() > turn.past.latest_ns),
    ("One key passes right after another is denied", |turn| {
        turn.allowed() && turn.preceding.is_some_and(|other| is_denied(other) && other.step.key != turn.played.step.key)
    }),
    ("Capacity is raised", |turn| turn.follows_retune(|old, new| new.capacity > old.capacity)),
    ("Capacity is cut below the balance", |turn| {
        turn.follows_retune(|_, new| turn.last.is_some_and(|retune| retune.balance > new.capacity.into()))
    }),
    ("The rate is raised", |turn| turn.follows_retune(|old, new| new.refill_rate.exact() > old.refill_rate.exact())),
    ("The rate is lowered", |turn| turn.follows_retune(|old, new| new.refill_rate.exact() < old.refill_rate.exact())),
    ("The bucket is frozen", |turn| {
        turn.follows_retune(|old, new| old.refill_rate.tokens() > 0 && new.refill_rate.tokens() == 0)
    }),
    ("The bucket is thawed", |turn| {
        turn.follows_retune(|old, new| old.refill_rate.tokens() == 0 && new.refill_rate.tokens() > 0)
    }),
    ("A race that no caller wins", |turn| turn.races(|admitted, _| admitted == 0)),
    ("A race that some callers win", |turn| turn.races(|admitted, callers| (1..callers).contains(&admitted))),
    ("A race that every caller wins", |turn| turn.races(|admitted, callers| admitted == callers)),
];

pub(super) fn table() -> Table {
    let note = "What only shows over several requests, clocks, keys or callers. \
                A clock is behind while it reads less than the latest time that it has read.";
    Table::new(("Sequences", note), &SEQUENCES.map(|(label, _)| label), &["Traces"], |_, _| true)
}

pub(super) fn rows_met(case: &Case) -> Vec<usize> {
    let Some(trace) = case.trace() else { return Vec::new() };
    let steps: Vec<_> = trace.play().collect();
    let turns = trace.replay(Past::default(), |past, index, step| {
        let (last, preceding) = (past.last.map(|last| &steps[last]), steps[..index].last());
        let turn = Turn { played: &steps[index], past: past.clone(), last, preceding };
        *past = Past {
            last: Some(index),
            latest_ns: past.latest_ns.max(step.at_ns),
            was_behind: past.was_behind || turn.is_behind(),
            had_hopeless_request: past.had_hopeless_request || turn.played.answer.can_satisfy == Some(false),
        };
        turn
    });
    let turns: Vec<_> = turns.collect();
    (0..SEQUENCES.len()).filter(|&row| turns.iter().any(SEQUENCES[row].1)).collect()
}
