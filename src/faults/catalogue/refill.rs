//! Faults in how tokens are earned.

use super::parts::{DENIALS_STORE_NOTHING, STAMP_MOVES_TO_NOW};
use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{SECOND, Tweak, ceil_to, floor_to};

const WHOLE_TOKENS_EARNED: Tweak = (Earn, |b| b.earned = floor_to(b.earned, 1.0));

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "part-tokens-dropped",
        description: "refill is truncated to whole tokens while the timestamp moves on",
        fix: "keep the balance as a fraction, or move the timestamp on only by the time that the whole tokens took",
        reports: &["https://github.com/firecracker-microvm/firecracker/pull/3370", "https://github.com/symfony/symfony/issues/42627"],
        forms: &[
            &[STAMP_MOVES_TO_NOW, WHOLE_TOKENS_EARNED],
            &[STAMP_MOVES_TO_NOW, WHOLE_TOKENS_EARNED, DENIALS_STORE_NOTHING],
            &[WHOLE_TOKENS_EARNED, (Earn, |b| b.next_stamp = if b.earned > 0.0 { b.now } else { b.stamp })],
            &[(Charge, |b| b.left = floor_to(b.left, 1.0))],
        ],
    },
    Fault {
        id: "millitokens-dropped",
        description: "refill is cut to two or three decimal places on each call, so fast polling loses tokens",
        fix: "carry what is left over into the next call, or store the balance at full precision",
        reports: &[],
        forms: &[
            &[(Earn, |b| b.earned = floor_to(b.earned, 1e-3))],
            &[(Earn, |b| b.earned = floor_to(b.earned, 1e-3)), DENIALS_STORE_NOTHING],
            &[(Earn, |b| b.earned = floor_to(b.earned, 1e-2))],
        ],
    },
    Fault {
        id: "microtokens-dropped",
        description: "refill is cut to whole microtokens on each call, so fast polling of a slow bucket loses tokens",
        fix: "carry the remainder of the division into the next call",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned = floor_to(b.earned, 1e-6))]],
    },
    Fault {
        id: "balance-stored-rounded",
        description: "the balance is rounded to a few decimal places when it is stored",
        fix: "store it at full precision, with %.17g if it must be text",
        reports: &[],
        forms: &[
            &[(Charge, |b| b.left = (b.left * 1e2).round() / 1e2)],
            &[(Charge, |b| b.left = (b.left * 1e3).round() / 1e3)],
            &[(Charge, |b| b.left = (b.left * 1e4).round() / 1e4)],
        ],
    },
    Fault {
        id: "refill-rounded-up",
        description: "refill is rounded up to whole tokens, so each poll earns one",
        fix: "keep the balance as a fraction",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned = ceil_to(b.earned, 1.0))]],
    },
    Fault {
        id: "refill-rounded-to-nearest",
        description: "refill is rounded to the nearest whole token while the timestamp moves on",
        fix: "keep the balance as a fraction",
        reports: &[],
        forms: &[
            &[(Earn, |b| b.earned = floor_to(b.earned + 0.5, 1.0))],
            &[(Earn, |b| b.earned = floor_to(b.earned + 0.5, 1.0)), DENIALS_STORE_NOTHING],
        ],
    },
    Fault {
        id: "refill-after-decision",
        description: "the request is weighed before the refill is added",
        fix: "refill first, then decide",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = b.tokens.min(b.capacity) >= b.cost)]],
    },
    Fault {
        id: "never-refills",
        description: "tokens never come back, or the adapter does not move the limiter's clock",
        fix: "add elapsed * rate on each call, and check that the limiter reads the clock that the adapter sets",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned = 0.0)]],
    },
    Fault {
        id: "refills-only-when-short",
        description: "refill is added only when the balance does not cover the request, yet the timestamp always moves on",
        fix: "refill on every call",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned *= f64::from(b.tokens < b.cost))]],
    },
    Fault {
        id: "one-refill-per-call",
        description: "one call earns at most one period's tokens, however long the rest was",
        fix: "multiply by the number of periods that have gone by",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned = b.earned.min(b.batch))]],
    },
    Fault {
        id: "fixed-window",
        description: "the bucket is reset to full once per window, and earns nothing between",
        fix: "add elapsed * rate on each call; a fixed window is another algorithm",
        reports: &[],
        forms: &[
            &[
                (Cap, |b| (b.available, b.next_stamp) = if b.now - b.stamp >= b.fill_time() * SECOND { (b.capacity, b.now) } else { (b.tokens, b.stamp) }),
            ],
        ],
    },
    Fault {
        id: "rate-too-fast",
        description: "tokens come back faster than the rate",
        fix: "check how the rate is converted; do not round it or pad it",
        reports: &[],
        forms: &[
            &[(Setup, |b| b.rate *= 1.0001)],
            &[(Setup, |b| b.rate *= 1.0005)],
            &[(Setup, |b| b.rate *= 1.001)],
            &[(Setup, |b| b.rate *= 1.005)],
            &[(Setup, |b| b.rate *= 1.01)],
            &[(Setup, |b| b.rate *= 1.02)],
            &[(Setup, |b| b.rate *= 1.024)],
            &[(Setup, |b| b.rate *= 1.03)],
            &[(Setup, |b| b.rate *= 1.05)],
            &[(Setup, |b| b.rate *= 1.1)],
            &[(Setup, |b| b.rate *= 1.25)],
            &[(Setup, |b| b.rate *= 1.5)],
            &[(Setup, |b| b.rate *= 2.0)],
        ],
    },
    Fault {
        id: "rate-too-slow",
        description: "tokens come back slower than the rate",
        fix: "check how the rate is converted; do not round it or pad it",
        reports: &[],
        forms: &[
            &[(Setup, |b| b.rate *= 0.9999)],
            &[(Setup, |b| b.rate *= 0.9995)],
            &[(Setup, |b| b.rate *= 0.999)],
            &[(Setup, |b| b.rate *= 0.995)],
            &[(Setup, |b| b.rate *= 0.99)],
            &[(Setup, |b| b.rate *= 0.98)],
            &[(Setup, |b| b.rate *= 0.97)],
            &[(Setup, |b| b.rate *= 0.95)],
            &[(Setup, |b| b.rate *= 0.9)],
            &[(Setup, |b| b.rate *= 0.8)],
            &[(Setup, |b| b.rate *= 0.5)],
        ],
    },
    Fault {
        id: "rate-truncated",
        description: "the rate is cut to a whole number, or to a few decimal places",
        fix: "keep the rate as a double, or as whole tokens per whole period",
        reports: &[],
        forms: &[
            &[(Setup, |b| b.rate = floor_to(b.rate, 1.0))],
            &[(Setup, |b| b.rate = floor_to(b.rate, 1e-3))],
            &[(Setup, |b| b.rate = (b.rate * 1e3).round() / 1e3)],
        ],
    },
    Fault {
        id: "token-period-truncated",
        description: "the time per token is rounded to whole milliseconds or microseconds, so the rate is off",
        fix: "keep the time per token in nanoseconds or as a fraction",
        reports: &["https://github.com/google/guava/issues/5290"],
        forms: &[
            &[(Setup, |b| b.rate = 1.0 / floor_to(1.0 / b.rate, 1e-3).max(1e-3))],
            &[(Setup, |b| b.rate = 1.0 / floor_to(1.0 / b.rate, 1e-6).max(1e-6))],
            &[(Setup, |b| b.rate = 1.0 / ceil_to(1.0 / b.rate, 1e-3))],
            &[(Setup, |b| b.rate = 1.0 / ceil_to(1.0 / b.rate, 1e-6))],
        ],
    },
    Fault {
        id: "units-too-fast",
        description: "a mix-up of units makes the refill 60 or 1000 times too fast",
        fix: "use one unit of time for the clock and the rate",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned *= 60.0)], &[(Earn, |b| b.earned *= 1e3)]],
    },
    Fault {
        id: "units-too-slow",
        description: "a mix-up of units makes the refill 60 or 1000 times too slow",
        fix: "use one unit of time for the clock and the rate",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned /= 60.0)], &[(Earn, |b| b.earned /= 1e3)]],
    },
    Fault {
        id: "period-ignored",
        description: "the tokens of a whole period arrive every second",
        fix: "divide by the period",
        reports: &[],
        forms: &[&[(Earn, |b| b.earned *= b.period)]],
    },
    Fault {
        id: "rate-inverted",
        description: "the rate is read as seconds per token",
        fix: "multiply elapsed time by the rate; divide only by the time per token",
        reports: &[],
        forms: &[&[(Setup, |b| b.rate = if b.rate > 0.0 { 1.0 / b.rate } else { 0.0 })]],
    },
];
