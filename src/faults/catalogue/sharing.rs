//! Faults with several keys, several callers, or changing settings.

use crate::faults::Fault;
use crate::faults::state::Stage::*;

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "keys-share-state",
        description: "separate keys drain one bucket",
        fix: "put every part of the key into the name that the state is stored under",
        reports: &["https://github.com/spring-cloud/spring-cloud-gateway/pull/2517"],
        forms: &[&[(Setup, |b| b.shares_keys = true)]],
    },
    Fault {
        id: "lost-update",
        description: "the balance is read and written in separate steps, so simultaneous callers spend the same tokens",
        fix: "hold a lock from read to write, or use one atomic script or compare-and-swap",
        reports: &["https://github.com/ExHammer/hammer/issues/166"],
        forms: &[&[(Setup, |b| b.loses_updates = true)]],
    },
    Fault {
        id: "retune-refills",
        description: "changing the settings refills the bucket",
        fix: "keep the balance, capped at the new capacity",
        reports: &["https://github.com/milvus-io/milvus/pull/35699"],
        forms: &[&[(Retune, |b| b.left = b.capacity)]],
    },
    Fault {
        id: "retune-rewrites-the-past",
        description: "a new rate is applied to the time before it was set",
        fix: "refill at the old rate first, then change it",
        reports: &[],
        forms: &[&[(Retune, |b| b.discard())]],
    },
    Fault {
        id: "retune-forgets-refill",
        description: "changing the settings moves the timestamp on without crediting the time before",
        fix: "refill at the old rate first, then change it",
        reports: &[],
        forms: &[&[(Retune, |b| b.left = b.tokens.min(b.capacity))]],
    },
    Fault {
        id: "key-table-wiped",
        description: "the table of keys is emptied when it grows too large, so drained keys come back full",
        fix: "drop only buckets that are full again",
        reports: &["https://github.com/falabellamichael/SignalR.E.A.C.H/pull/76"],
        forms: &[&[(Setup, |b| b.most_keys = 100)], &[(Setup, |b| b.most_keys = 1024)], &[(Setup, |b| b.most_keys = 10_000)]],
    },
];
