//! Which cases a limiter with some traits can express.

use super::case::{Case, Scenario};
use crate::core::Traits;

/// How `case` lies outside what these traits can express, if it does.
pub fn outside_traits(case: &Case, traits: &Traits) -> Option<&'static str> {
    match &case.scenario {
        Scenario::Validation(..) => None,
        Scenario::Step(input, _) => outside_quota(input.capacity.get(), input.refill_rate.get(), traits)
            .or_else(|| outside_cost(input.request_count.get(), traits)),
        Scenario::Trace(trace) => trace
            .quotas()
            .find_map(|quota| outside_quota(quota.capacity.get(), quota.refill_rate.per_second(), traits))
            .or_else(|| trace.costs().find_map(|cost| outside_cost(cost.get(), traits))),
    }
}

fn outside_quota(capacity: f64, rate: f64, traits: &Traits) -> Option<&'static str> {
    outside_amount(capacity, traits).or((rate == 0.0 && !traits.zero_rate).then_some("a frozen bucket (zero_rate)"))
}

fn outside_cost(cost: f64, traits: &Traits) -> Option<&'static str> {
    if traits.unit_cost && cost != 1.0 {
        return Some("a cost other than 1 (unit_cost)");
    }
    outside_amount(cost, traits)
        .or(traits.min_cost.filter(|least| cost < least.get()).map(|_| "too small a cost (min_cost)"))
}

fn outside_amount(tokens: f64, traits: &Traits) -> Option<&'static str> {
    if traits.whole_tokens && tokens.fract() != 0.0 {
        return Some("a fractional capacity or cost (whole_tokens)");
    }
    traits.max_tokens.filter(|most| tokens > most.get()).map(|_| "too large a capacity or cost (max_tokens)")
}
