//! Faults in how time is read and stored.

use super::parts::DENIALS_STORE_NOTHING;
use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{MILLISECOND, SECOND, ceil_to, floor_to};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    Fault {
        id: "timestamp-stalls-when-full",
        description: "the timestamp stands still while the bucket is full, so the idle time is credited again after the first spend",
        fix: "move the timestamp on at every call, also when the bucket is full",
        reports: &["https://github.com/juju/ratelimit/issues/30", "https://github.com/celery/kombu/pull/2652"],
        forms: &[
            &[(Elapse, |b| if b.tokens >= b.capacity { b.next_stamp = b.stamp })],
            &[
                (Cap, |b| if b.available >= b.capacity && b.rate > 0.0 { b.next_stamp = b.stamp + (b.capacity - b.tokens).max(0.0) / b.rate * SECOND }),
            ],
        ],
    },
    Fault {
        id: "timestamp-never-moves",
        description: "the timestamp is never updated, so all time since the start is credited on every call",
        fix: "store the timestamp with the balance",
        reports: &[],
        forms: &[&[(Elapse, |b| b.next_stamp = b.stamp)]],
    },
    Fault {
        id: "denial-credits-twice",
        description: "a denial stores the refilled balance but not the timestamp, so polling earns the same time again",
        fix: "store both or neither",
        reports: &[],
        forms: &[&[(Charge, |b| if !b.allowed { b.next_stamp = b.stamp })]],
    },
    Fault {
        id: "denial-forgets-refill",
        description: "a denial moves the timestamp on but does not store the refill, so a polling client starves",
        fix: "store both or neither",
        reports: &[],
        forms: &[&[(Charge, |b| if !b.allowed { b.left = b.tokens })]],
    },
    Fault {
        id: "clock-in-whole-seconds",
        description: "the clock is read in whole seconds, so a fast bucket passes only one bucketful a second",
        fix: "read a finer clock",
        reports: &["https://github.com/ExHammer/hammer/issues/192"],
        forms: &[&[(Request, |b| b.now = floor_to(b.now, SECOND))]],
    },
    Fault {
        id: "elapsed-cut-to-seconds",
        description: "elapsed time is cut to whole seconds while the timestamp moves on",
        fix: "keep the fraction, or move the timestamp on only by the seconds that were credited",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, SECOND))],
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, SECOND)), DENIALS_STORE_NOTHING],
        ],
    },
    Fault {
        id: "elapsed-cut-to-milliseconds",
        description: "elapsed time is cut to whole milliseconds while the timestamp moves on",
        fix: "cut the clock reading, not the difference, or keep the fraction",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, MILLISECOND))],
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, MILLISECOND)), DENIALS_STORE_NOTHING],
        ],
    },
    Fault {
        id: "short-gaps-ignored",
        description: "a very short gap between calls earns nothing, yet the timestamp moves on",
        fix: "credit every gap, or leave the timestamp alone when nothing is credited",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed *= f64::from(b.elapsed >= MILLISECOND))],
            &[(Elapse, |b| b.elapsed *= f64::from(b.elapsed >= 10.0 * MILLISECOND))],
        ],
    },
    Fault {
        id: "elapsed-rounded-up",
        description: "elapsed time is rounded up, so each poll earns time that has not passed",
        fix: "keep the fraction",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed = ceil_to(b.elapsed, SECOND))],
            &[(Elapse, |b| b.elapsed = ceil_to(b.elapsed, MILLISECOND))],
        ],
    },
    Fault {
        id: "elapsed-is-one-field",
        description: "elapsed time is one field of a duration, such as timedelta.seconds, so whole days or minutes are lost",
        fix: "use the total, such as total_seconds() or TotalSeconds",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, SECOND) % (86400.0 * SECOND))],
            &[(Elapse, |b| b.elapsed = floor_to(b.elapsed, SECOND) % (60.0 * SECOND))],
            &[(Elapse, |b| b.elapsed %= 86400.0 * SECOND)],
        ],
    },
    Fault {
        id: "elapsed-capped",
        description: "elapsed time is capped, so a slow bucket never catches up",
        fix: "cap the balance, not the time",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.elapsed = b.elapsed.min(60.0 * SECOND))],
            &[(Elapse, |b| b.elapsed = b.elapsed.min(3600.0 * SECOND))],
            &[(Elapse, |b| b.elapsed = b.elapsed.min(86400.0 * SECOND))],
        ],
    },
    Fault {
        id: "timestamp-stored-coarsely",
        description: "the stored timestamp is coarser than the clock, so the part cut off is credited again on each call",
        fix: "store the timestamp at the clock's own precision",
        reports: &[],
        forms: &[
            &[(Elapse, |b| b.next_stamp = floor_to(b.next_stamp, SECOND))],
            &[(Elapse, |b| b.next_stamp = floor_to(b.next_stamp, MILLISECOND))],
            &[
                (Earn, |b| if b.rate > 0.0 && b.tokens + b.earned < b.capacity { b.earned = floor_to(b.earned, 1.0); b.next_stamp = b.stamp + floor_to(b.earned / b.rate * SECOND, MILLISECOND); }),
            ],
        ],
    },
    Fault {
        id: "short-wait-counts-as-none",
        description: "a shortfall worth under a second is cut to none, so early requests pass and run up a debt",
        fix: "compare the wait at full precision",
        reports: &["https://github.com/brandur/redis-cell/pull/13"],
        forms: &[&[(Decide, |b| b.allowed |= b.cost <= b.capacity && b.cost - b.available < b.rate - 1e-9)]],
    },
    Fault {
        id: "rewind-drags-timestamp",
        description: "an earlier time drags the timestamp back, so the same interval is credited twice",
        fix: "keep the later of the stored time and now",
        reports: &["https://github.com/golang/go/issues/56287"],
        forms: &[
            &[(Elapse, |b| b.next_stamp = b.next_stamp.min(b.now))],
            &[(Elapse, |b| b.next_stamp = b.next_stamp.min(b.now)), DENIALS_STORE_NOTHING],
        ],
    },
    Fault {
        id: "rewind-drains",
        description: "a clock that steps back gives negative elapsed time, which takes tokens away",
        fix: "clamp elapsed time at 0, and keep the later timestamp",
        reports: &[],
        forms: &[&[(Elapse, |b| if b.now < b.stamp { (b.elapsed, b.next_stamp) = (b.now - b.stamp, b.now) })]],
    },
    Fault {
        id: "rewind-refills",
        description: "a clock that steps back wraps an unsigned difference, which fills the bucket",
        fix: "subtract with saturation, and keep the later timestamp",
        reports: &[],
        forms: &[&[(Elapse, |b| if b.now < b.stamp { (b.elapsed, b.next_stamp) = (u64::MAX as f64, b.now) })]],
    },
    Fault {
        id: "elapsed-from-local-time",
        description: "elapsed time comes from local date-times, which jump by an hour when summer time begins or ends",
        fix: "read a monotonic clock, or UTC",
        reports: &[],
        forms: &[
            &[(Elapse, |b| if b.crosses(1_741_503_600.0) { b.elapsed += 3600.0 * SECOND })],
            &[(Elapse, |b| if b.crosses(1_762_063_200.0) { b.elapsed = (b.elapsed - 3600.0 * SECOND).max(0.0) })],
            &[(Elapse, |b| if b.crosses(1_743_296_400.0) { b.elapsed += 3600.0 * SECOND })],
        ],
    },
];
