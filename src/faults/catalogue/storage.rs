//! Faults in how long the state is kept.

use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{SECOND, ceil_to, floor_to};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "nothing-stored",
        description: "the bucket is full again on every call: its state is not kept",
        fix: "store the balance, and check that the adapter makes one limiter for the whole trace",
        reports: &[],
        forms: &[&[(Request, |b| b.expire_after(0.0))]],
    },
    Fault {
        id: "lifetime-rounds-to-zero",
        description: "the key's lifetime is rounded down to whole seconds, which is none for a bucket that fills fast, so nothing is limited or the write is refused",
        fix: "round the lifetime up, and make it at least a second",
        reports: &["https://github.com/spring-cloud/spring-cloud-gateway/pull/2453"],
        forms: &[
            &[(Request, |b| b.expire_after(floor_to(2.0 * b.fill_time(), 1.0)))],
            &[(Request, |b| b.expire_after(floor_to(b.fill_time(), 1.0)))],
            &[(Setup, |b| b.throws = floor_to(2.0 * b.fill_time(), 1.0) == 0.0)],
        ],
    },
    Fault {
        id: "lifetime-too-short",
        description: "the key expires before the bucket has refilled, and comes back full",
        fix: "let it live for at least capacity / rate seconds after each write",
        reports: &[],
        forms: &[
            &[(Request, |b| b.expire_after(ceil_to(b.fill_time() / 2.0, 1.0)))],
            &[(Request, |b| b.expire_after(b.fill_time() / 2.0))],
            &[(Request, |b| b.expire_after(b.fill_time() * 0.9))],
            &[(Request, |b| b.expire_after(b.period))],
            &[(Request, |b| b.expire_after(ceil_to(1.0 / b.rate, 1.0)))],
        ],
    },
    Fault {
        id: "lifetime-in-wrong-unit",
        description: "the key's lifetime is worked out in one unit and set in another, so it expires early",
        fix: "convert the lifetime to the unit that the store takes",
        reports: &["https://github.com/cristipufu/aspnetcore-redis-rate-limiting/issues/46"],
        forms: &[
            &[(Request, |b| b.expire_after(ceil_to(b.capacity / b.batch, 1.0)))],
            &[(Request, |b| b.expire_after(ceil_to(b.fill_time(), 1.0) / 1e3))],
        ],
    },
    Fault {
        id: "lifetime-fixed",
        description: "the state is dropped after a fixed idle time, by a lifetime or a sweep, so a slow or frozen bucket comes back full",
        fix: "let it live for at least capacity / rate seconds after each write, and for ever at a rate of 0",
        reports: &["https://github.com/LemmyNet/lemmy/pull/4560"],
        forms: &[
            &[(Request, |b| b.expire_after(60.0))],
            &[(Request, |b| b.expire_after(3600.0))],
            &[(Request, |b| b.expire_after(86400.0))],
            &[(Request, |b| b.expire_after(10.0))],
            &[(Request, |b| b.expire_after(120.0))],
            &[(Request, |b| b.expire_after(300.0))],
            &[(Request, |b| b.expire_after(600.0))],
        ],
    },
    Fault {
        id: "lifetime-not-renewed",
        description: "the key's lifetime is set only when it is created, so a busy bucket expires and comes back full",
        fix: "set the lifetime on every write; if a sweep clears the table, let it drop only buckets that are full again",
        reports: &[],
        forms: &[
            &[
                (Request, |b| if b.written.is_some_and(|(first, _)| b.now - first > ceil_to(b.fill_time(), 1.0) * SECOND) { b.expire_after(0.0) }),
            ],
            &[
                (Request, |b| if b.written.is_some_and(|(first, _)| b.now - first > ceil_to(2.0 * b.fill_time(), 1.0) * SECOND) { b.expire_after(0.0) }),
            ],
        ],
    },
    Fault {
        id: "frozen-bucket-expires",
        description: "a frozen bucket gets a stand-in lifetime, and comes back full after it",
        fix: "set no expiry at a rate of 0",
        reports: &[],
        forms: &[
            &[(Request, |b| if b.rate == 0.0 { b.expire_after(0.0) })],
            &[(Request, |b| if b.rate == 0.0 { b.expire_after(3600.0) })],
            &[(Request, |b| if b.rate == 0.0 { b.expire_after(86400.0) })],
        ],
    },
];
