//! Faults in the verdict and the charge.

use super::parts::NO_DEBT;
use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{ceil_to, floor_to};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "allows-everything",
        description: "every request is allowed",
        fix: "check how the adapter or binding reads the verdict, and that the limiter does not fail open",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = true)]],
    },
    Fault {
        id: "denies-everything",
        description: "every request is denied",
        fix: "check how the adapter or binding reads the verdict, and that the limiter gets its capacity",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = false)]],
    },
    Fault {
        id: "tie-denied",
        description: "a request for exactly the balance is denied",
        fix: "compare with >=, not >",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = b.available > b.cost + 1e-11)]],
    },
    Fault {
        id: "only-one-token-checked",
        description: "admission asks only whether one token is left, then takes the full cost",
        fix: "compare the balance with the cost",
        reports: &["https://github.com/ExHammer/hammer/pull/119"],
        forms: &[
            &[(Decide, |b| b.allowed = b.available + 1e-11 >= 1.0)],
            &[(Decide, |b| b.allowed = b.available + 1e-11 >= 1.0), NO_DEBT],
        ],
    },
    Fault {
        id: "lends-tokens",
        description: "a request passes while the balance is not in debt, and later callers pay for it",
        fix: "compare the balance with the cost",
        reports: &[],
        forms: &[
            &[(Decide, |b| b.allowed = b.available > 1e-11)],
            &[(Decide, |b| b.allowed = b.available > 1e-11), NO_DEBT],
            &[(Decide, |b| b.allowed = b.available >= -1e-11)],
        ],
    },
    Fault {
        id: "one-token-overdraft",
        description: "a request passes when it is up to one token short",
        fix: "compare the balance with the cost, with no allowance",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = b.available + 1.0 + 1e-11 >= b.cost)]],
    },
    Fault {
        id: "balance-rounded-up",
        description: "the balance is rounded up or to the nearest token before it is compared",
        fix: "compare the balance as it is",
        reports: &[],
        forms: &[
            &[(Decide, |b| b.allowed = ceil_to(b.available, 1.0) >= b.cost)],
            &[(Decide, |b| b.allowed = floor_to(b.available + 0.5, 1.0) >= b.cost)],
        ],
    },
    Fault {
        id: "balance-rounded-down",
        description: "the balance is rounded down before it is compared, so a fractional cost that it covers is denied",
        fix: "compare the balance as it is",
        reports: &[],
        forms: &[&[(Decide, |b| b.allowed = floor_to(b.available, 1.0) >= b.cost)]],
    },
    Fault {
        id: "epsilon-too-wide",
        description: "the comparison forgives a shortfall far above rounding noise",
        fix: "forgive at most about 1e-9 tokens",
        reports: &[],
        forms: &[
            &[(Decide, |b| b.allowed = b.available + 1e-2 >= b.cost), NO_DEBT],
            &[(Decide, |b| b.allowed = b.available + 1e-3 >= b.cost), NO_DEBT],
            &[(Decide, |b| b.allowed = b.available + 1e-6 >= b.cost), NO_DEBT],
        ],
    },
    Fault {
        id: "oversize-passes-when-full",
        description: "a request larger than the bucket passes whenever the bucket is full",
        fix: "deny any cost above the capacity",
        reports: &["https://github.com/firecracker-microvm/firecracker/pull/2048"],
        forms: &[
            &[(Request, |b| b.cost = b.cost.min(b.capacity))],
            &[(Decide, |b| b.allowed |= b.available >= b.capacity), NO_DEBT],
            &[(Decide, |b| b.allowed |= b.available >= b.capacity)],
        ],
    },
    Fault {
        id: "whole-capacity-refused",
        description: "a request for exactly the capacity is refused as too large",
        fix: "refuse only a cost above the capacity",
        reports: &[],
        forms: &[
            &[
                (Decide, |b| b.allowed &= b.cost < b.capacity),
                (Report, |b| if b.cost >= b.capacity { (b.can_satisfy, b.wait) = (false, 0.0) }),
            ],
        ],
    },
    Fault {
        id: "cost-ignored",
        description: "every request is charged one token, whatever its cost",
        fix: "subtract the cost",
        reports: &[],
        forms: &[
            &[(Request, |b| b.cost = 1.0)],
            &[(Charge, |b| if b.allowed { (b.left, b.remaining) = (b.available - 1.0, b.available - 1.0) })],
        ],
    },
    Fault {
        id: "cost-rounded",
        description: "a fractional cost is rounded to whole tokens",
        fix: "keep the cost as a fraction",
        reports: &[],
        forms: &[
            &[(Request, |b| b.cost = b.cost.floor())], &[(Request, |b| b.cost = b.cost.ceil())],
            &[(Request, |b| b.cost = b.cost.max(1.0))],
        ],
    },
    Fault {
        id: "denial-charged",
        description: "a denied request is still charged, which drives the balance below zero",
        fix: "subtract the cost only when the request is allowed",
        reports: &["https://github.com/upstash/ratelimit-js/pull/156"],
        forms: &[
            &[(Charge, |b| b.left = b.available - b.cost)],
            &[(Charge, |b| b.left = b.available - b.cost), (Report, |b| b.remaining = b.left)],
            &[
                (Charge, |b| if b.available.abs() < 1e-9 { b.discard() } else { b.left = b.available - b.cost }),
                (Report, |b| b.remaining = b.available - b.cost),
            ],
        ],
    },
    Fault {
        id: "denial-drains",
        description: "a denied request empties the bucket",
        fix: "leave the balance alone when a request is denied",
        reports: &[],
        forms: &[
            &[(Charge, |b| b.left = b.available - b.cost), NO_DEBT],
            &[(Charge, |b| if !b.allowed { b.left = 0.0 })],
        ],
    },
    Fault {
        id: "denial-costs-one",
        description: "a denied request costs one token",
        fix: "leave the balance alone when a request is denied",
        reports: &[],
        forms: &[&[(Charge, |b| if !b.allowed { b.left -= 1.0 }), NO_DEBT]],
    },
    Fault {
        id: "invalid-input-accepted",
        description: "a bad number is accepted, to corrupt the state or fail later",
        fix: "check that each input is a finite number in range before using any",
        reports: &["https://github.com/Arize-ai/phoenix/issues/16225"],
        forms: &[&[(Setup, |b| b.accepts_invalid = true)]],
    },
];
