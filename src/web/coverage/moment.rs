//! One request with the bucket that it meets, whether it is a step case or a step of a trace.

use crate::core::{Exact, Input, decide};
use crate::corpus::{Case, Scenario};
use crate::drivers::Reference;
use crate::protocol::Answer;
use crate::report::{Worked, work_out};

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
            Scenario::Trace(trace) => {
                let reply = Reference::reply(case);
                work_out(trace, reply.answers()).into_iter().zip(reply.answers()).filter_map(Self::of_step).collect()
            }
        }
    }

    fn of_step((worked, answer): (Worked<'_>, &Answer)) -> Option<Self> {
        Some(Self {
            capacity: worked.quota.capacity.into(),
            rate: worked.quota.refill_rate.exact(),
            tokens: worked.before,
            elapsed: Exact::from_nanos(worked.elapsed.nanos),
            cost: worked.step.action.cost()?.into(),
            available: worked.balance,
            wait: answer.wait_seconds.unwrap_or_default(),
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
