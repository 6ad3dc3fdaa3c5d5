//! Faults at the ends of a number's range, and at a rate of 0.

use super::parts::NO_DEBT;
use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{MICROSECOND, MILLISECOND, SECOND};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "elapsed-wraps-32-bits",
        description: "elapsed time is held in 32 bits, and wraps after a long rest",
        fix: "hold times in 64 bits",
        reports: &[],
        forms: &[
            &[
                (Elapse, |b| b.elapsed = f64::from((b.elapsed / MILLISECOND) as i64 as i32).max(0.0) * MILLISECOND + b.elapsed % MILLISECOND),
            ],
            &[
                (Elapse, |b| b.elapsed = f64::from((b.elapsed / MILLISECOND) as i64 as i32) * MILLISECOND + b.elapsed % MILLISECOND),
            ],
            &[(Elapse, |b| b.elapsed %= 2f64.powi(32) * MILLISECOND)],
            &[(Elapse, |b| b.elapsed %= 2f64.powi(32) * MICROSECOND)],
        ],
    },
    Fault {
        id: "refill-overflows-64-bits",
        description: "tokens times idle nanoseconds overflows 64 bits",
        fix: "cap elapsed time at the time to fill before multiplying, or multiply in 128 bits",
        reports: &["https://github.com/bucket4j/bucket4j/issues/51"],
        forms: &[
            &[
                (Earn, |b| if b.batch * b.elapsed > i64::MAX as f64 { b.earned = (b.batch as i64).wrapping_mul(b.elapsed as i64) as f64 / SECOND / b.period }),
            ],
            &[
                (Earn, |b| if b.batch * b.elapsed > u64::MAX as f64 { b.earned = (b.batch as u64).wrapping_mul(b.elapsed as u64) as f64 / SECOND / b.period }),
            ],
        ],
    },
    Fault {
        id: "tokens-wrap-32-bits",
        description: "a count of tokens is held in 32 bits, and wraps",
        fix: "hold counts in 64 bits",
        reports: &[],
        forms: &[
            &[(Cap, |b| b.available = f64::from(b.available as i64 as i32) + b.available.fract())],
            &[(Cap, |b| b.available %= 2f64.powi(32))],
            &[(Earn, |b| b.earned = f64::from(b.earned as i64 as i32) + b.earned.fract())],
        ],
    },
    Fault {
        id: "wait-overflows-64-bits",
        description: "a time past 292 years overflows 64-bit nanoseconds, so a wait reads as none or a new bucket starts short",
        fix: "saturate when converting the wait, and start a new bucket at its capacity",
        reports: &["https://github.com/golang/go/issues/71154"],
        forms: &[
            &[
                (Decide, |b| b.allowed |= b.rate > 0.0 && b.cost <= b.capacity && (b.cost - b.available) / b.rate * SECOND > i64::MAX as f64),
            ],
            &[(Setup, |b| if b.rate > 0.0 { b.tokens = b.capacity.min(i64::MAX as f64 / SECOND * b.rate) })],
        ],
    },
    Fault {
        id: "clock-wraps-in-2038",
        description: "seconds since 1970 are held in 32 bits, and wrap in 2038",
        fix: "hold times in 64 bits",
        reports: &[],
        forms: &[
            &[
                (Request, |b| if b.epoch + b.now >= 2f64.powi(31) * SECOND && b.epoch + b.stamp < 2f64.powi(31) * SECOND { b.stamp = b.now }),
            ],
        ],
    },
    Fault {
        id: "balance-in-f32",
        description: "the balance is a 32-bit float, which loses small refills and small costs",
        fix: "hold the balance in a double",
        reports: &[],
        forms: &[
            &[
                (Cap, |b| b.available = f64::from(b.available as f32)),
                (Charge, |b| b.left = f64::from(b.left as f32)),
                (Report, |b| b.remaining = b.left),
            ],
        ],
    },
    Fault {
        id: "clock-in-f32",
        description: "the time is a 32-bit float, which moves in steps of two minutes at today's date",
        fix: "hold times in a double or in 64-bit integers",
        reports: &[],
        forms: &[
            &[
                (Request, |b| b.now = f64::from(((b.epoch + b.now) / SECOND) as f32 - (b.epoch / SECOND) as f32) * SECOND),
            ],
        ],
    },
    Fault {
        id: "debt-in-float-timestamp",
        description: "the balance is kept as a float timestamp, whose rounding at today's date eats the last token of a burst",
        fix: "keep the GCRA timestamp in integer nanoseconds, or store tokens and time apart",
        reports: &[],
        forms: &[
            &[
                (Charge, |b| if b.allowed && b.rate > 0.0 { let date = (b.epoch + b.now) / SECOND; b.left = b.available - ((date + b.cost / b.rate) - date) * b.rate; }),
            ],
        ],
    },
    Fault {
        id: "zero-rate-admits-all",
        description: "dividing by a rate of 0 gives a wait that counts as none, so a frozen bucket admits everything",
        fix: "handle a rate of 0 before dividing",
        reports: &["https://github.com/golang/go/issues/39984"],
        forms: &[
            &[(Decide, |b| b.allowed |= b.rate == 0.0), NO_DEBT],
            &[(Decide, |b| b.allowed |= b.rate == 0.0 && b.cost <= b.capacity), NO_DEBT],
        ],
    },
    Fault {
        id: "zero-rate-denies-all",
        description: "a frozen bucket refuses to spend the tokens that it has",
        fix: "let a rate of 0 stop the refill alone",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed &= b.rate > 0.0)]],
    },
    Fault {
        id: "zero-rate-replaced",
        description: "a rate of 0 is taken for a missing one, and replaced by a default",
        fix: "test for a missing rate, not a false one",
        reports: &[],
        forms: &[&[(Setup, |b| if b.rate == 0.0 { (b.rate, b.batch) = (1.0, 1.0) })]],
    },
    Fault {
        id: "zero-rate-spends-capacity",
        description: "at a rate of 0, spending lowers the capacity and not the balance",
        fix: "subtract the cost from the balance at every rate",
        reports: &["https://github.com/golang/go/issues/68541"],
        forms: &[
            &[
                (Report, |b| if b.rate == 0.0 { b.remaining = 0.0 }),
                (Retune, |b| if b.old_rate == 0.0 { b.capacity = b.capacity.min(b.available) }),
            ],
            &[
                (Setup, |b| if b.rate == 0.0 { b.tokens = 0.0 }),
                (Decide, |b| if b.rate == 0.0 { b.allowed = b.capacity >= b.cost }),
                (Charge, |b| if b.rate == 0.0 && b.allowed { (b.capacity, b.left) = (b.capacity - b.cost, b.tokens) }),
                (Report, |b| if b.rate == 0.0 { b.remaining = b.left.min(b.capacity) }),
            ],
        ],
    },
    Fault {
        id: "zero-rate-throws",
        description: "capacity over rate is infinite at a rate of 0, and using it as a lifetime or a wait is an error",
        fix: "handle a rate of 0 before dividing",
        reports: &["https://github.com/YasserShkeir/django-smart-ratelimit/pull/75"],
        forms: &[&[(Setup, |b| b.throws = b.rate == 0.0), (Retune, |b| b.throws |= b.rate == 0.0)]],
    },
];
