//! The one refill-and-spend rule, for single steps and for traces.

use super::exact::Exact;
use super::input::Positive;
use super::outcome::Outcome;

/// What each row of the answer hands to the rows after it.
#[derive(Clone, Copy)]
pub(super) enum Carry {
    /// The meaning of the double that it reports, since a caller will pass that double back in.
    Rounded,
    /// Its exact value.
    Exact,
}

#[inline(always)]
pub(super) fn refill(tokens: &Exact, elapsed: &Exact, rate: &Exact, capacity: &Exact) -> Exact {
    let earned = tokens + &(elapsed * rate);
    if earned < *capacity { earned } else { capacity.clone() }
}

/// The balance after paying `cost`, if it covers that.
#[inline(always)]
pub(super) fn pay(balance: &Exact, cost: &Exact) -> Option<Exact> {
    (balance >= cost).then(|| balance.saturating_sub(cost))
}

/// The answer to a request, and the balance after it.
#[inline(always)]
pub(super) fn spend(
    balance: &Exact,
    request: Positive,
    rate: &Exact,
    capacity: &Exact,
    carry: Carry,
) -> (Outcome, Exact) {
    let row = |value: &Exact, (reported, meaning): (f64, Exact)| match carry {
        Carry::Rounded => (reported, meaning),
        Carry::Exact => (reported, value.clone()),
    };
    let cost = Exact::from(request);
    let (tokens_available, available) = row(balance, balance.round_down());
    if let Some(left) = pay(&available, &cost) {
        let (tokens_remaining, left) = row(&left, left.round_down());
        let outcome = Outcome {
            tokens_available,
            allowed: true,
            tokens_remaining,
            tokens_consumed: request.get(),
            deficit: 0.0,
            wait_seconds: 0.0,
            can_satisfy: true,
        };
        return (outcome, left);
    }
    let short = cost.saturating_sub(&available);
    let (deficit, short) = row(&short, short.round_up());
    let can_satisfy = !rate.is_zero() && cost <= *capacity;
    let outcome = Outcome {
        tokens_available,
        allowed: false,
        tokens_remaining: tokens_available,
        tokens_consumed: 0.0,
        deficit,
        wait_seconds: if can_satisfy { (&short / rate).up() } else { 0.0 },
        can_satisfy,
    };
    (outcome, available)
}
