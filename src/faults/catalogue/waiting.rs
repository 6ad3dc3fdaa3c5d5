//! Faults of a call that sleeps until it is served, and of a queue of them.

use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{Queue, floor_to};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "never-sleeps",
        description: "a caller that should wait is served at once",
        fix: "sleep until the tokens are there, and check that the adapter gives the limiter the fake sleep",
        reports: &[],
        forms: &[&[(Sleep, |b| b.wait = 0.0)]],
    },
    Fault {
        id: "sleep-too-short",
        description: "the sleep is too short, and the balance is not checked again after it",
        fix: "round the sleep up, or check again on waking",
        reports: &[],
        forms: &[
            &[(Sleep, |b| b.wait *= 0.5)],
            &[(Sleep, |b| b.wait *= 0.99)],
            &[(Sleep, |b| b.wait = floor_to(b.wait, 1e-3)), (Wake, |b| b.left = b.left.max(0.0))],
        ],
    },
    Fault {
        id: "sleep-too-long",
        description: "the sleep is longer than the missing tokens take",
        fix: "sleep for the deficit over the rate",
        reports: &[],
        forms: &[&[(Sleep, |b| b.wait *= 2.0)], &[(Sleep, |b| b.wait *= 1.01)], &[(Sleep, |b| b.wait += 0.1)]],
    },
    Fault {
        id: "sleep-is-free",
        description: "the tokens earned during a sleep stay in the bucket, so the next caller gets them too",
        fix: "after the sleep, refill and charge as for any request, or move the timestamp to the end of the sleep",
        reports: &[],
        forms: &[&[(Wake, |b| b.left = b.available)], &[(Wake, |b| (b.left, b.next_stamp) = (0.0, b.stamp))]],
    },
    Fault {
        id: "sleep-charged-twice",
        description: "a caller that slept is charged before the sleep and again after it",
        fix: "either reserve before the sleep or take after it",
        reports: &[],
        forms: &[&[(Wake, |b| b.left -= b.cost)]],
    },
    Fault {
        id: "waiters-wake-together",
        description: "each waiter works out its sleep as if it were alone, so they all wake for the same tokens",
        fix: "reserve the tokens before sleeping, or check again on waking",
        reports: &[],
        forms: &[&[(Setup, |b| b.queue = Queue::WakesTogether)]],
    },
    Fault {
        id: "waiter-starved",
        description: "later, smaller requests keep taking the tokens that a larger one waits for",
        fix: "serve waiters in the order of their arrival, and queue a new caller behind them",
        reports: &["https://github.com/jhurliman/node-rate-limiter/pull/56"],
        forms: &[&[(Setup, |b| b.queue = Queue::SmallestFirst)]],
    },
    Fault {
        id: "waiter-never-woken",
        description: "only the first waiter is woken, and those behind it wait for ever",
        fix: "when a waiter is served or cancelled, set the timer for the next",
        reports: &[],
        forms: &[&[(Setup, |b| b.queue = Queue::NeverWakes)]],
    },
    Fault {
        id: "cancel-keeps-tokens",
        description: "a cancelled waiter's tokens are not given back",
        fix: "return the reservation when its waiter is cancelled",
        reports: &["https://github.com/thomhurst/Kevlar/issues/15"],
        forms: &[&[(Cancel, |b| b.left -= b.cost)]],
    },
    Fault {
        id: "cancel-makes-tokens",
        description: "a cancelled waiter is refunded tokens that it was never charged",
        fix: "give back only what was reserved, and only once",
        reports: &[],
        forms: &[&[(Cancel, |b| b.left += b.cost)]],
    },
    Fault {
        id: "cancel-ignored",
        description: "a cancelled waiter stays in the queue, and is served",
        fix: "take it out of the queue; if the limiter cannot cancel, have the adapter say so",
        reports: &[],
        forms: &[&[(Setup, |b| b.queue = Queue::IgnoresCancel)]],
    },
];
