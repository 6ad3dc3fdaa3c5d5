//! One request with the bucket that it meets, whether it is a step case or a step of a trace.

use crate::core::{Exact, Input, decide};
use crate::corpus::{Case, Played, Scenario};

pub(super) struct Moment {
    pub capacity: Exact,
    pub rate: Exact,
    /// The balance before the refill.
    pub tokens: Exact,
    pub elapsed: Exact,
    pub cost: Exact,
    /// The balance after it.
    pub available: Exact,
    pub wait: f64,
}

impl Moment {
    pub fn all_of(case: &Case) -> Vec<Self> {
        match &case.scenario {
            Scenario::Step(input, _) => vec![Self::from(*input)],
            Scenario::Validation(..) => Vec::new(),
            Scenario::Trace(trace) => trace.play().filter_map(Self::of_step).collect(),
        }
    }

    fn of_step(played: Played<'_>) -> Option<Self> {
        Some(Self {
            capacity: played.quota.capacity.into(),
            rate: played.quota.refill_rate.exact(),
            tokens: played.before,
            elapsed: Exact::from_nanos(played.elapsed.0),
            cost: played.step.action.cost()?.into(),
            available: played.balance,
            wait: played.answer.wait_seconds.unwrap_or_default(),
        })
    }
}

impl From<Input> for Moment {
    fn from(input: Input) -> Self {
        let outcome = decide(input).outcome;
        let available = crate::core::NonNegative::new(outcome.tokens_available).map_or(Exact::ZERO, Exact::from);
        Self {
            capacity: input.capacity.into(),
            rate: input.refill_rate.into(),
            tokens: input.tokens.into(),
            elapsed: input.elapsed.into(),
            cost: input.request_count.into(),
            available,
            wait: outcome.wait_seconds,
        }
    }
}
