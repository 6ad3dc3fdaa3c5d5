//! The quantities that a bug can distort. Of two distortions that fit alike, the earlier is named.

use super::distortion::Operation::{self, *};
use super::distortion::Unit::*;
use super::distortion::{Bend, Distortion, Quantity, Unit};
use super::state::Stage::*;
use super::state::{SECOND, State, floor_to};
use crate::core::Output;

const LINEAR: &[Operation] = &[Times, Plus, Is];
const CLAMPS: &[Operation] = &[AtMost, AtLeast];
const ROUNDINGS: &[Operation] = &[RoundedDown, RoundedUp, Rounded];
const SCALINGS: &[Operation] = &[Times, TimesRoundedUp, TimesRoundedDown];
const CAPACITY: Operation = Becomes("the capacity", |b| b.capacity);
const RATE: Operation = Becomes("the rate a second", |b| b.rate);
const BATCH: Operation = Becomes("the tokens of one period", |b| b.batch);
const COST: Operation = Becomes("the cost", |b| b.cost);
const PERIOD: Operation = Becomes("the period", |b| b.period);
const FILL_TIME: Operation = Becomes("the time to fill an empty bucket", State::fill_time);
const TOKEN_TIME: Operation = Becomes("the time per token", |b| 1.0 / b.rate);
const BEFORE: Operation = Becomes("the balance before the request", |b| b.available);
const AFTER: Operation = Becomes("the balance after the request", |b| b.left);
const USED: Operation = Becomes("the tokens used", |b| b.capacity - b.left);
const OTHER_COUNTS: &[Operation] = &[Negated, CAPACITY, COST, BEFORE, AFTER, USED];

pub(super) fn distortions() -> impl Iterator<Item = Distortion> {
    QUANTITIES.iter().flat_map(|quantity| {
        quantity.operations.iter().copied().flatten().flat_map(move |&operation| {
            quantity.uses.iter().map(move |&places| Distortion {
                quantity,
                places,
                bend: Bend { operation, number: 0.0 },
                leeway: None,
            })
        })
    })
}

const fn named(id: &'static str, name: &'static str, unit: Unit, fix: &'static str) -> Quantity {
    Quantity { id, name, unit, fix, shows_in: None, operations: &[], uses: &[] }
}

const fn reported(output: Output, id: &'static str, name: &'static str, unit: Unit, fix: &'static str) -> Quantity {
    Quantity { shows_in: Some(output), ..named(id, name, unit, fix) }
}

/// The state's times are in nanoseconds, and a distortion's in seconds.
fn nanos(time: f64, bend: &dyn Fn(f64) -> f64) -> f64 {
    (bend(time / SECOND) * SECOND).round()
}

const REFILL: &str = "earn elapsed * rate on each call, and nothing else";
const STORE_NOW: &str = "store the time up to which the refill was credited";
const LIFETIME: &str = "let it live for at least capacity / rate seconds after each write";
const WAIT: &str = "divide the exact deficit by the rate, and round up";

#[rustfmt::skip]
static QUANTITIES: &[Quantity] = &[
    Quantity {
        operations: &[&[Is, Plus, AtMost, CAPACITY]],
        uses: &[&[(Earn, |b, f| b.earned = b.elapsed / SECOND / b.period * f(b.batch))]],
        ..named("batch", "what one period earns", Tokens, "add refill_tokens for each period")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[CAPACITY, Negated]],
        uses: &[
            &[(Earn, |b, f| b.earned = b.elapsed / SECOND * f(b.rate))],
            &[(Setup, |b, f| b.rate = f(b.rate)), (Retune, |b, f| b.rate = f(b.rate))],
        ],
        ..named("rate", "the refill rate", PerSecond, "use the rate as it is given")
    },
    Quantity {
        operations: &[&[Plus, Is], CLAMPS, ROUNDINGS],
        uses: &[&[(Setup, |b, f| if b.rate > 0.0 { b.rate = 1.0 / f(1.0 / b.rate).max(1e-12) })]],
        ..named("token-time", "the time per token", Seconds, "keep the time per token in nanoseconds or as a fraction")
    },
    Quantity {
        operations: &[&[Times, Plus, Is, AtMost, AtLeast]],
        uses: &[&[(Setup, |b, f| { b.period = f(b.period).max(1e-9); b.rate = b.batch / b.period })]],
        ..named("period", "the period", Seconds, "use the period as it is given")
    },
    Quantity {
        operations: &[ROUNDINGS],
        uses: &[
            &[(Decide, |b, f| b.allowed = f(b.available) + 1e-11 >= b.cost)],
            &[(Decide, |b, f| b.allowed = f(b.available) + 1e-11 >= b.cost), (Report, |b, f| b.remaining = f(b.remaining).max(0.0))],
            &[(Cap, |b, f| b.available = f(b.available))],
        ],
        ..named("balance", "the balance that is compared with the cost", Tokens, "compare the balance as it is")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, &[RATE, BATCH]],
        uses: &[
            &[(Cap, |b, f| b.cap_at(f(b.capacity)))],
            &[(Cap, |b, f| if b.earned > 0.0 { b.cap_at(f(b.capacity)) } else { b.available = b.tokens })],
        ],
        ..named("cap", "the cap on the balance", Tokens, "cap at the capacity itself")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[TimesRoundedDown, TimesRoundedUp, Modulo, RATE, BATCH]],
        uses: &[
            &[(Setup, |b, f| b.tokens = f(b.tokens)), (Cap, |b, f| b.cap_at(f(b.capacity)))],
            &[(Setup, |b, f| (b.tokens, b.capacity) = (f(b.tokens), f(b.capacity))), (Retune, |b, f| b.capacity = f(b.capacity))],
        ],
        ..named("capacity", "the burst that the bucket holds", Tokens, "start at the capacity as it is given, and cap at it")
    },
    Quantity {
        operations: &[LINEAR, &[AtMost, TimesRoundedDown, TimesRoundedUp, RATE, BATCH]],
        uses: &[
            &[(Setup, |b, f| b.tokens = f(b.tokens))],
            &[(Setup, |b, f| b.tokens = f(b.tokens)), (Cap, |b, _| if b.earned == 0.0 { b.available = b.tokens })],
        ],
        ..named("start", "the balance of a new bucket", Tokens, "start it at its capacity")
    },
    Quantity {
        operations: &[&[Plus, NoneBelow, Modulo], CLAMPS, ROUNDINGS],
        uses: &[&[(Elapse, |b, f| b.elapsed = nanos(b.elapsed, f))]],
        ..named("elapsed", "the time since the last call", Seconds, "credit all of the time that has passed, and no more")
    },
    Quantity {
        operations: &[&[Plus, NoneBelow, Is, CAPACITY, BATCH], CLAMPS, ROUNDINGS],
        uses: &[&[(Earn, |b, f| b.earned = f(b.earned))], &[(Earn, |b, f| if b.earned > 0.0 { b.earned = f(b.earned) })]],
        ..named("refill", "the refill of each call", Tokens, REFILL)
    },
    Quantity {
        operations: &[ROUNDINGS],
        uses: &[&[(Request, |b, f| b.now = nanos(b.now, f))]],
        ..named("clock", "the clock's reading", Seconds, "read a finer clock")
    },
    Quantity {
        operations: &[&[Times]],
        uses: &[&[(Request, |b, f| b.now += nanos(b.now % SECOND, f) - b.now % SECOND)]],
        ..named("subsecond", "the clock's fraction of a second", Seconds, "bring both parts of the time to one unit before adding them")
    },
    Quantity {
        operations: &[&[Plus], ROUNDINGS],
        uses: &[&[(Elapse, |b, f| b.next_stamp = nanos(b.next_stamp, f))]],
        ..named("timestamp", "the stored timestamp", Seconds, STORE_NOW)
    },
    Quantity {
        operations: &[&[Times, AtMost, PERIOD]],
        uses: &[
            &[(Earn, |b, f| if b.elapsed > 0.0 { b.next_stamp = b.stamp + nanos(b.elapsed, f) })],
            &[(Earn, |b, f| { b.earned = floor_to(b.earned, 1.0); b.next_stamp = b.stamp + if b.earned > 0.0 { nanos(b.earned / b.rate * SECOND, f) } else { 0.0 } })],
        ],
        ..named("timestamp-step", "the step by which the timestamp moves on", Seconds, STORE_NOW)
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS],
        uses: &[&[(Request, |b, f| b.cost = f(b.cost))]],
        ..named("cost", "the cost of a request", Tokens, "use the cost as it is given")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[Negated, BEFORE]],
        uses: &[
            &[(Charge, |b, f| if b.allowed { b.leave(b.available - f(b.cost)) })],
            &[(Charge, |b, f| if b.allowed { b.leave((b.available - f(b.cost)).max(0.0)) })],
            &[(Charge, |b, f| if b.allowed { b.left = b.available - f(b.cost) })],
        ],
        ..named("charge", "what an allowed request is charged", Tokens, "subtract the cost, once")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[CAPACITY]],
        uses: &[
            &[(Decide, |b, f| b.allowed = b.available + 1e-11 >= f(b.cost))],
            &[(Decide, |b, f| b.allowed = b.available + 1e-11 >= f(b.cost)), (Charge, |b, _| b.leave(b.left.max(0.0)))],
            &[(Decide, |b, f| b.allowed = b.available + 1e-11 >= f(b.cost) && b.cost <= b.capacity)],
        ],
        ..named("needed", "the balance that a request needs to pass", Tokens, "allow a request exactly when the balance is at least its cost")
    },
    Quantity {
        operations: &[&[Times, Plus], CLAMPS, ROUNDINGS],
        uses: &[
            &[(Charge, |b, f| b.leave(f(b.left)))],
            &[(Charge, |b, f| b.left = f(b.left))],
            &[(Charge, |b, f| if b.allowed { b.leave(f(b.left)) })],
        ],
        ..named("stored-balance", "the balance that is stored", Tokens, "store the balance as it is")
    },
    Quantity {
        operations: &[LINEAR, &[RoundedDown, RoundedUp, CAPACITY]],
        uses: &[
            &[(Charge, |b, f| if !b.allowed { b.leave(f(b.left)) })],
            &[(Charge, |b, f| if !b.allowed { b.left = f(b.left) })],
            &[(Charge, |b, f| if !b.allowed { b.leave(f(b.left).max(0.0)) })],
        ],
        ..named("denial-balance", "the balance that a denial stores", Tokens, "leave the balance alone when a request is denied")
    },
    Quantity {
        operations: &[&[Times]],
        uses: &[&[(Charge, |b, f| if !b.allowed { b.leave(b.left - f(b.cost)) })], &[(Charge, |b, f| if !b.allowed { b.leave((b.left - f(b.cost)).max(0.0)) })]],
        ..named("denial-charge", "a denied request is charged too: its cost", Tokens, "leave the balance alone when a request is denied")
    },
    Quantity {
        operations: &[&[Is]],
        uses: &[&[(Report, |b, f| b.live_for(f(0.0)))], &[(Report, |b, f| if b.rate > 0.0 { b.live_for(f(0.0)) })]],
        ..named("lifetime", "the lifetime", Seconds, LIFETIME)
    },
    Quantity {
        operations: &[SCALINGS, &[AtMost, Plus]],
        uses: &[&[(Report, |b, f| if b.rate > 0.0 { b.live_for(f(b.fill_time())) })], &[(Report, |b, f| if b.rate > 0.0 { b.live_for(f(b.time_to_full())) })]],
        ..named("lifetime", "the lifetime, which should be the time to refill,", Seconds, LIFETIME)
    },
    Quantity {
        operations: &[&[Times]],
        uses: &[&[(Report, |b, f| b.live_for(f(b.period)))]],
        ..named("lifetime", "for the lifetime, one period", Seconds, LIFETIME)
    },
    Quantity {
        operations: &[SCALINGS, &[Plus, Is, PERIOD]],
        uses: &[&[(Report, |b, f| if b.rate > 0.0 { b.live_once_for(f(b.fill_time())) })], &[(Report, |b, f| if b.rate > 0.0 { b.live_once_for(f(b.time_to_full())) })]],
        ..named("first-lifetime", "the lifetime", Seconds, LIFETIME)
    },
    Quantity {
        operations: &[&[Is]],
        uses: &[&[(Report, |b, f| if b.rate == 0.0 { b.live_for(f(0.0)) })]],
        ..named("frozen-lifetime", "the lifetime", Seconds, LIFETIME)
    },
    Quantity {
        operations: &[&[Is, CAPACITY]],
        uses: &[&[(Setup, |b, f| if b.rate == 0.0 { b.rate = f(0.0) })]],
        ..named("zero-rate", "a rate of 0 is taken for a missing one, and", PerSecond, "test for a missing rate, not a false one")
    },
    Quantity {
        operations: &[LINEAR, &[RoundedDown, RoundedUp]],
        uses: &[&[(Retune, |b, f| b.left = f(b.left))]],
        ..named("retune-balance", "the balance after a change of settings", Tokens, "keep the balance, capped at the new capacity")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[NoneBelow, Modulo, Negated, PERIOD, FILL_TIME, TOKEN_TIME]],
        uses: &[&[(Report, |b, f| if b.wait > 0.0 { b.wait = f(b.wait) })], &[(Round, |b, f| if b.wait > 0.0 { b.wait = f(b.wait) })]],
        ..reported(Output::WaitSeconds, "wait", "the wait", Seconds, WAIT)
    },
    Quantity {
        operations: &[&[Plus, Is], CLAMPS, ROUNDINGS],
        uses: &[&[(Report, |b, f| if b.wait > 0.0 { b.wait = f(b.cost - b.available) / b.rate })]],
        ..reported(Output::WaitSeconds, "awaited", "the deficit that the wait is worked out from", Tokens, WAIT)
    },
    Quantity {
        operations: &[&[Is, TOKEN_TIME, PERIOD, Becomes("the time until the bucket is full", |b| b.reset)]],
        uses: &[&[(Report, |b, f| if b.allowed { b.wait = f(0.0) })]],
        ..reported(Output::WaitSeconds, "allowed-wait", "the wait of an allowed request, which should be 0,", Seconds, "report a wait of 0 when the request is allowed")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[PERIOD]],
        uses: &[&[(Report, |b, f| b.reset = f(b.reset))]],
        ..reported(Output::ResetSeconds, "reset", "the reset time", Seconds, "divide the tokens missing after the request by the rate")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, OTHER_COUNTS],
        uses: &[
            &[(Round, |b, f| b.remaining = f(b.remaining))],
            &[(Round, |b, f| b.remaining = f(b.remaining).max(0.0))],
            &[(Round, |b, f| if b.allowed { b.remaining = f(b.remaining) })],
        ],
        ..reported(Output::TokensRemaining, "remaining", "the balance that is reported", Tokens, "report the balance after the request, as it is")
    },
    Quantity {
        operations: &[LINEAR, OTHER_COUNTS],
        uses: &[&[(Round, |b, f| if !b.allowed { b.remaining = f(b.remaining) })]],
        ..reported(Output::TokensRemaining, "denial-remaining", "the balance that a denial reports", Tokens, "report the real balance, or leave it out of a denial")
    },
    Quantity {
        operations: &[LINEAR, ROUNDINGS, OTHER_COUNTS, &[Becomes("the balance before the refill", |b| b.available - b.earned)]],
        uses: &[&[(Round, |b, f| b.available = f(b.available))], &[(Round, |b, f| if b.allowed { b.available = f(b.available) })]],
        ..reported(Output::TokensAvailable, "available", "tokens_available", Tokens, "report the balance after the refill and before the request")
    },
    Quantity {
        operations: &[LINEAR, ROUNDINGS, OTHER_COUNTS],
        uses: &[&[(Round, |b, f| if b.allowed { b.consumed = f(b.consumed) })]],
        ..reported(Output::TokensConsumed, "consumed", "tokens_consumed", Tokens, "report the cost of an allowed request")
    },
    Quantity {
        operations: &[&[Is], OTHER_COUNTS],
        uses: &[&[(Round, |b, f| if !b.allowed { b.consumed = f(0.0) })]],
        ..reported(Output::TokensConsumed, "denial-consumed", "tokens_consumed of a denial, which should be 0,", Tokens, "report 0 when the request is denied")
    },
    Quantity {
        operations: &[LINEAR, ROUNDINGS, OTHER_COUNTS],
        uses: &[&[(Round, |b, f| if !b.allowed { b.deficit = f(b.deficit) })]],
        ..reported(Output::Deficit, "deficit", "the deficit", Tokens, "report the cost less the balance")
    },
    Quantity {
        operations: &[LINEAR, CLAMPS, ROUNDINGS, &[PERIOD, TOKEN_TIME]],
        uses: &[&[(Sleep, |b, f| b.wait = f(b.wait))], &[(Sleep, |b, f| b.wait = f(b.wait)), (Wake, |b, _| b.left = b.left.max(0.0))]],
        ..reported(Output::GrantedNs, "sleep", "the sleep", Seconds, "sleep for the deficit over the rate")
    },
];
