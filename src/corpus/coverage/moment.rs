//! One request with the bucket that it meets, whether it is a step case or a step of a trace.

use crate::core::{Exact, Input};
use crate::corpus::{Case, Content, Played};

/// Nothing in it is rounded.
pub(super) struct Moment {
    pub capacity: Exact,
    pub rate: Exact,
    /// The balance before the refill.
    pub tokens: Exact,
    pub elapsed: Exact,
    pub cost: Exact,
    /// The balance after it.
    pub available: Exact,
    /// Zero if the request passes, or never can.
    pub wait: Exact,
}

impl Moment {
    pub fn all_of(case: &Case) -> Vec<Self> {
        match &case.content {
            Content::Step(input, _) => vec![Self::from(*input)],
            Content::Validation(..) => Vec::new(),
            Content::Trace(trace) => trace.play().filter_map(|played| Self::of_step(&played)).collect(),
        }
    }

    pub fn of_step(Played { quota, before, elapsed, step, .. }: &Played<'_>) -> Option<Self> {
        let (elapsed, cost) = (Exact::from_nanos(elapsed.0), step.action.cost()?.into());
        Some(Self::new([quota.capacity.into(), quota.refill_rate.exact(), before.clone(), elapsed, cost]))
    }

    fn new([capacity, rate, tokens, elapsed, cost]: [Exact; 5]) -> Self {
        let available = (&tokens + &(&elapsed * &rate)).min(capacity.clone());
        let wait =
            if rate.is_zero() || cost > capacity { Exact::ZERO } else { &cost.saturating_sub(&available) / &rate };
        Self { capacity, rate, tokens, elapsed, cost, available, wait }
    }
}

impl From<Input> for Moment {
    fn from(Input { capacity, refill_rate, tokens, elapsed, request_count }: Input) -> Self {
        Self::new([capacity.into(), refill_rate, tokens, elapsed, request_count.into()].map(Exact::from))
    }
}
