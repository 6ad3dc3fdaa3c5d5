//! Which cases a limiter with some traits can express.

use std::collections::HashSet;

use super::case::{Case, Content};
use super::trace::Trace;
use crate::core::{Positive, Rate, Traits};

/// How `case` lies outside what these traits can express, if it does.
pub fn outside_traits(case: &Case, traits: &Traits) -> Option<&'static str> {
    match &case.content {
        Content::Validation(..) => None,
        Content::Step(input, _) => {
            let period_s =
                traits.max_period_s.and_then(|_| Rate::from_per_second(input.refill_rate)).map(Rate::period_s);
            outside_quota(input.capacity.get(), input.refill_rate.get(), period_s.unwrap_or(1), traits)
                .or_else(|| outside_cost(input.request_count.get(), traits))
                .or_else(|| over(traits.max_idle_s, || input.elapsed.get(), TOO_LONG_IDLE))
        }
        Content::Trace(_) if case.is_for_unit_cost_alone() && !traits.unit_cost => {
            Some("a long form, for limiters that take no cost; the short form runs")
        }
        Content::Trace(trace) => {
            let mut quotas = trace.quotas().map(|quota| (quota.capacity.get(), quota.refill_rate));
            quotas
                .find_map(|(capacity, rate)| outside_quota(capacity, rate.per_second(), rate.period_s(), traits))
                .or_else(|| trace.costs().find_map(|cost| outside_cost(cost.get(), traits)))
                .or_else(|| over(traits.max_idle_s, || longest_idle(trace), TOO_LONG_IDLE))
                .or_else(|| over(traits.max_keys, || key_count(trace), "too many keys (max_keys)"))
        }
    }
}

const TOO_LONG_IDLE: &str = "too long between calls (max_idle_s)";

fn over(limit: Option<Positive>, value: impl FnOnce() -> f64, reason: &'static str) -> Option<&'static str> {
    limit.filter(|limit| value() > limit.get()).map(|_| reason)
}

/// The most seconds that one bucket goes without a call.
fn longest_idle(trace: &Trace) -> f64 {
    let gaps =
        trace.replay(0, |last: &mut u64, _, step| step.at_ns.saturating_sub(std::mem::replace(last, step.at_ns)));
    gaps.max().unwrap_or(0) as f64 / 1e9
}

fn key_count(trace: &Trace) -> f64 {
    trace.steps().filter_map(|step| step.key).collect::<HashSet<_>>().len() as f64
}

fn outside_quota(capacity: f64, rate: f64, period_s: u64, traits: &Traits) -> Option<&'static str> {
    outside_amount(capacity, traits)
        .or((rate == 0.0 && !traits.zero_rate).then_some("a frozen bucket (zero_rate)"))
        .or(over(traits.max_rate, || rate, "too fast a rate (max_rate)"))
        .or(over(traits.max_period_s, || period_s as f64, "too long a period (max_period_s)"))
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
    over(traits.max_tokens, || tokens, "too large a capacity or cost (max_tokens)")
}
