//! Faults in the wait and the balance that are reported. Verdicts are right.

use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{ceil_to, floor_to};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "wait-rounded-down",
        description: "the wait is rounded down or to the nearest unit, so a client that obeys it is refused again",
        fix: "round the wait up",
        reports: &["https://github.com/brandur/redis-cell/issues/56"],
        forms: &[
            &[(Report, |b| b.cut_wait_to(1.0))],
            &[(Report, |b| b.cut_wait_to(1e-3))],
            &[(Report, |b| b.wait = floor_to(b.wait + 0.5, 1.0))],
            &[(Report, |b| b.wait = floor_to(b.wait + 5e-4, 1e-3))],
        ],
    },
    Fault {
        id: "wait-one-unit-long",
        description: "the wait is rounded up by cutting it and adding one, so an exact wait comes out a unit too long",
        fix: "use ceil, not floor + 1",
        reports: &["https://github.com/dragonflydb/dragonfly/issues/8288"],
        forms: &[
            &[(Report, |b| if b.wait > 0.0 { b.wait = floor_to(b.wait, 1.0) + 1.0 })],
            &[(Report, |b| if b.wait > 0.0 { b.wait = floor_to(b.wait, 1e-3) + 1e-3 })],
        ],
    },
    Fault {
        id: "wait-ignores-part-token",
        description: "the wait ignores the part-token already earned",
        fix: "divide the exact deficit by the rate",
        reports: &["https://github.com/bucket4j/bucket4j/issues/88"],
        forms: &[&[(Report, |b| if b.wait > 0.0 { b.wait = (b.cost - floor_to(b.available, 1.0)) / b.rate })]],
    },
    Fault {
        id: "wait-ignores-balance",
        description: "the wait is for the whole cost, as if the bucket were empty",
        fix: "divide the deficit by the rate",
        reports: &[],
        forms: &[&[(Report, |b| if b.wait > 0.0 { b.wait = b.cost / b.rate })]],
    },
    Fault {
        id: "wait-for-one-token",
        description: "the wait is for one token, whatever the cost",
        fix: "divide the deficit by the rate",
        reports: &[],
        forms: &[
            &[(Report, |b| if b.wait > 0.0 { b.wait = 1.0 / b.rate })],
            &[(Report, |b| if b.wait > 0.0 { b.wait = (1.0 - b.available).max(0.0) / b.rate })],
            &[(Report, |b| if b.wait > 0.0 { b.wait = (1.0 - b.available.fract()) / b.rate })],
        ],
    },
    Fault {
        id: "wait-until-full",
        description: "the wait is the time until the bucket is full",
        fix: "divide the deficit by the rate",
        reports: &[],
        forms: &[&[(Report, |b| if b.wait > 0.0 { b.wait = (b.capacity - b.available) / b.rate })]],
    },
    Fault {
        id: "wait-in-wrong-unit",
        description: "the wait is not in seconds",
        fix: "convert it to seconds, in the adapter or the binding",
        reports: &[],
        forms: &[&[(Round, |b| b.wait *= 1e3)], &[(Round, |b| b.wait /= 1e3)]],
    },
    Fault {
        id: "wait-times-rate",
        description: "the deficit is multiplied by the rate, or not divided by it",
        fix: "divide the deficit by the rate",
        reports: &[],
        forms: &[&[(Report, |b| b.wait *= b.rate * b.rate)], &[(Report, |b| b.wait *= b.rate)]],
    },
    Fault {
        id: "oversize-told-to-wait",
        description: "a request above the capacity is given a wait, though it can never pass",
        fix: "answer can_satisfy false, with no wait",
        reports: &["https://github.com/bucket4j/bucket4j/issues/220"],
        forms: &[
            &[
                (Report, |b| if !b.can_satisfy && b.rate > 0.0 { (b.can_satisfy, b.wait) = (true, (b.cost - b.available) / b.rate) }),
            ],
            &[(Report, |b| if !b.can_satisfy && b.rate > 0.0 { b.wait = (b.cost - b.available) / b.rate })],
        ],
    },
    Fault {
        id: "frozen-told-to-wait",
        description: "a frozen bucket says that a denied request can be satisfied",
        fix: "answer can_satisfy false at a rate of 0",
        reports: &[],
        forms: &[&[(Report, |b| b.can_satisfy |= b.cost <= b.capacity)]],
    },
    Fault {
        id: "frozen-never-satisfiable",
        description: "a frozen bucket says that even a request it has just allowed cannot be satisfied",
        fix: "answer can_satisfy true whenever the request is allowed",
        reports: &[],
        forms: &[&[(Report, |b| b.can_satisfy &= b.rate > 0.0)]],
    },
    Fault {
        id: "remaining-before-spend",
        description: "the balance is reported from before the request was charged",
        fix: "report it after subtracting the cost",
        reports: &[],
        forms: &[&[(Report, |b| b.remaining = b.available)]],
    },
    Fault {
        id: "remaining-rounded-up",
        description: "the reported balance is rounded up or to the nearest token, which promises tokens that are not there",
        fix: "report it as it is, or round it down",
        reports: &[],
        forms: &[
            &[(Report, |b| b.remaining = ceil_to(b.remaining, 1.0))],
            &[(Report, |b| b.remaining = floor_to(b.remaining + 0.5, 1.0))],
        ],
    },
    Fault {
        id: "remaining-wrong-on-denial",
        description: "a denial reports a balance of 0, or less, though tokens are left",
        fix: "report the real balance, or leave it out of a denial",
        reports: &[],
        forms: &[
            &[(Report, |b| if !b.allowed { b.remaining = 0.0 })],
            &[(Report, |b| b.remaining = b.available - b.cost)],
        ],
    },
    Fault {
        id: "reset-is-not-the-time-to-fill",
        description: "the reset time is not the time until the bucket is full after this request",
        fix: "divide the tokens missing after the request by the rate",
        reports: &["https://github.com/limitd/limitd/issues/18"],
        forms: &[
            &[(Report, |b| b.reset = (b.capacity - b.available) / b.rate)],
            &[(Report, |b| b.reset = b.reset.min(1.0 / b.rate))],
            &[(Report, |b| b.reset = b.fill_time())],
            &[(Report, |b| b.reset = b.wait)],
        ],
    },
];
