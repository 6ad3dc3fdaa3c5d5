//! Faults in how much the bucket holds.

use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::Tweak;

const ONE_MORE_FITS: Tweak = (Cap, |b| b.available = (b.capacity + 1.0).min(b.tokens + b.earned));

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "no-cap",
        description: "the balance is not capped, so idle time is banked without limit",
        fix: "take min(capacity, tokens + refill)",
        reports: &[],
        forms: &[&[(Cap, |b| b.available = b.tokens + b.earned)]],
    },
    Fault {
        id: "cap-takes-larger",
        description: "the cap takes the larger value, so any refill gives at least a full bucket",
        fix: "use min, not max",
        reports: &["https://github.com/squidowl/halloy/pull/2106"],
        forms: &[
            &[(Cap, |b| if b.earned > 0.0 { b.available = b.capacity.max(b.tokens + b.earned) })],
            &[(Cap, |b| b.available = b.capacity.max(b.tokens + b.earned))],
        ],
    },
    Fault {
        id: "cap-after-spend",
        description: "the cap is applied after spending, so one request can use all that a long rest earned",
        fix: "cap first, then spend",
        reports: &["https://github.com/udoprog/leaky-bucket/pull/30"],
        forms: &[
            &[
                (Cap, |b| b.available = b.tokens + b.earned),
                (Charge, |b| b.left = b.left.min(b.capacity)),
                (Report, |b| b.remaining = b.left),
            ],
        ],
    },
    Fault {
        id: "cap-on-refill-alone",
        description: "the refill is capped and then added, so the balance can pass the capacity",
        fix: "cap the sum",
        reports: &[],
        forms: &[&[(Cap, |b| b.available = b.tokens + b.earned.min(b.capacity))]],
    },
    Fault {
        id: "cap-one-too-high",
        description: "the bucket holds one token more than its capacity, at least after a rest",
        fix: "cap at the capacity itself; in GCRA the tolerance is capacity - 1 intervals",
        reports: &["https://github.com/boinkor-net/governor/issues/249"],
        forms: &[&[ONE_MORE_FITS], &[ONE_MORE_FITS, (Setup, |b| b.tokens += 1.0)]],
    },
    Fault {
        id: "cap-too-high",
        description: "after a rest the bucket holds more than its capacity",
        fix: "cap at the capacity itself",
        reports: &[],
        forms: &[
            &[(Cap, |b| b.available = (b.capacity + 2.0).min(b.tokens + b.earned))],
            &[(Cap, |b| b.available = (b.capacity * 1.1).min(b.tokens + b.earned))],
            &[(Cap, |b| b.available = (b.capacity * 2.0).min(b.tokens + b.earned))],
            &[(Cap, |b| b.available = (b.capacity + 0.5).min(b.tokens + b.earned))],
        ],
    },
    Fault {
        id: "cap-one-too-low",
        description: "the bucket holds one token fewer than its capacity, at least after a rest",
        fix: "cap at the capacity itself",
        reports: &[],
        forms: &[
            &[(Cap, |b| b.available = b.available.min(b.capacity - 1.0).max(0.0))],
            &[(Cap, |b| b.available = b.available.min(b.tokens.max(b.capacity - 1.0)))],
        ],
    },
    Fault {
        id: "cap-is-the-rate",
        description: "the bucket is capped at no less than one second's tokens, whatever its capacity",
        fix: "keep capacity and rate apart",
        reports: &[],
        forms: &[&[(Cap, |b| b.available = b.capacity.max(b.rate).min(b.tokens + b.earned))]],
    },
    Fault {
        id: "starts-empty",
        description: "a new bucket starts empty",
        fix: "start it at its capacity",
        reports: &[],
        forms: &[&[(Setup, |b| b.tokens = 0.0)]],
    },
    Fault {
        id: "starts-from-uptime",
        description: "a new bucket starts with what the clock's age has earned, which is less than full at slow rates",
        fix: "start it at its capacity",
        reports: &["https://github.com/facebook/folly/issues/2430"],
        forms: &[&[(Setup, |b| b.tokens = b.capacity.min(3600.0 * b.rate))]],
    },
    Fault {
        id: "first-request-free",
        description: "the request that creates the bucket is not charged",
        fix: "create the bucket full, then treat the request like any other",
        reports: &[],
        forms: &[
            &[(Charge, |b| if b.written.is_none() { b.left = b.available })],
            &[
                (Decide, |b| b.allowed |= b.written.is_none()),
                (Charge, |b| if b.written.is_none() { (b.left, b.remaining) = (b.available, b.available) }),
            ],
        ],
    },
];
