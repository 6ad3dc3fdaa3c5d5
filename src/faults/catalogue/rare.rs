//! Slips in a limiter's logic that diagnosis can name. They are not in the list that measures the corpus's power.

use crate::faults::Fault;
use crate::faults::state::Stage::*;
use crate::faults::state::{SECOND, Tweak, ceil_to, floor_to};

const fn slip(
    id: &'static str,
    description: &'static str,
    fix: &'static str,
    forms: &'static [&'static [Tweak]],
) -> Fault {
    Fault { id, description, fix, reports: &[], forms }
}

const RETUNE: &str = "take both new settings, and keep the balance in tokens, capped at the new capacity";
const WAIT: &str = "divide the deficit by the rate";

#[rustfmt::skip]
pub static FAULTS: &[Fault] = &[
    slip("cap-before-refill", "the cap is applied before the refill is added, so a rest leaves more than the capacity", "refill first, then cap",
        &[&[(Cap, |b| b.available = b.tokens.min(b.capacity) + b.earned)]]),
    slip("settings-swapped", "the rate and the capacity are in each other's place", "check the order of the arguments", &[
        &[(Setup, |b| (b.rate, b.capacity, b.tokens) = (b.capacity, b.rate, b.rate))],
        &[(Setup, |b| (b.rate, b.capacity, b.tokens) = (b.capacity / b.period, b.batch, b.batch))],
    ]),
    slip("no-burst", "requests are spaced evenly at the rate, with no burst: it is a leaky bucket, not a token bucket", "let idle time earn tokens, up to the capacity",
        &[&[(Setup, |b| b.tokens = 0.0), (Cap, |b| b.cap_at(0.0)), (Decide, |b| b.allowed = b.available >= -1e-9)]]),
    // As the trait has it, so that a balance within noise of 0 may go either way.
    slip("lends-tokens", "a request passes while the balance is not in debt, and later callers pay for it", "compare the balance with the cost",
        &[&[(Setup, |b| b.lends = true)]]),
    slip("verdict-reversed", "the verdict is the wrong way round", "check the comparison, and how the adapter or binding reads the verdict",
        &[&[(Decide, |b| b.allowed = !b.allowed)], &[(Round, |b| b.allowed = !b.allowed)]]),
    slip("periods-rounded-up", "the number of periods gone by is rounded up or to the nearest, so a batch arrives early", "round it down", &[
        &[(Elapse, |b| { b.elapsed = ceil_to((b.now - b.stamp).max(0.0), b.period * SECOND); b.next_stamp = b.stamp + b.elapsed })],
        &[(Elapse, |b| if b.elapsed > 0.0 { b.elapsed = ceil_to(b.now - b.stamp, b.period * SECOND); b.next_stamp = b.stamp + b.elapsed })],
        &[(Elapse, |b| { b.elapsed = floor_to((b.now - b.stamp).max(0.0) + b.period * SECOND / 2.0, b.period * SECOND); b.next_stamp = b.stamp + b.elapsed })],
        &[(Elapse, |b| if b.elapsed > 0.0 { b.elapsed = floor_to(b.now - b.stamp + b.period * SECOND / 2.0, b.period * SECOND); b.next_stamp = b.stamp + b.elapsed })],
    ]),
    slip("period-must-be-passed", "a batch that is due at this very instant is not credited yet", "compare with >=, not >",
        &[&[(Elapse, |b| if b.now - b.stamp == b.period * SECOND { (b.elapsed, b.next_stamp) = (0.0, b.stamp) })]]),
    slip("refill-replaces-balance", "the refill takes the place of the balance, so what was left is lost", "add the refill to the balance",
        &[&[(Cap, |b| if b.earned > 0.0 { b.available = b.earned.min(b.capacity) })]]),
    slip("refills-only-when-empty", "refill is added only once the bucket is empty", "refill on every call", &[
        &[(Earn, |b| b.earned *= f64::from(b.tokens <= 0.0))], &[(Earn, |b| b.earned *= f64::from(b.tokens < 1.0))],
        &[(Earn, |b| if b.tokens >= 1.0 { (b.earned, b.next_stamp) = (0.0, b.stamp) })],
    ]),
    slip("refill-put-off", "refill is put off until the balance runs short, so time spent full is credited later", "refill on every call",
        &[&[(Earn, |b| if b.tokens >= b.cost { (b.earned, b.next_stamp) = (0.0, b.stamp) })]]),
    slip("overflow-dropped-whole", "a refill that would pass the capacity is dropped whole", "take min(capacity, tokens + refill)",
        &[&[(Cap, |b| if b.tokens + b.earned > b.capacity { b.available = b.tokens })]]),
    slip("spend-forgets-refill", "the cost is taken from the balance as it was before the refill", "store the refilled balance less the cost",
        &[&[(Charge, |b| if b.allowed { b.leave(b.tokens - b.cost) })], &[(Charge, |b| if b.allowed { b.left = b.tokens - b.cost })]]),
    slip("spend-credits-twice", "an allowed request stores the balance but not the timestamp, so the same time is earned again", "store both",
        &[&[(Charge, |b| if b.allowed { b.next_stamp = b.stamp })]]),
    slip("denial-restarts-period", "a denial starts the period afresh, so a polling client never gets the next batch", "move the timestamp on only by whole periods",
        &[&[(Charge, |b| if !b.allowed { b.next_stamp = b.now })]]),
    slip("lifetime-not-renewed", "the key's lifetime is set only when it is created, so a busy bucket expires and comes back full", "set the lifetime on every write; if a sweep clears the table, let it drop only buckets that are full again", &[
        &[(Report, |b| if b.rate > 0.0 { b.live_once_for(b.time_to_full()) })],
        &[(Report, |b| if b.rate > 0.0 { b.live_once_for(b.time_to_full() + 1.0) })],
        &[(Report, |b| if b.rate > 0.0 { b.live_once_for(ceil_to(b.time_to_full(), b.period)) })],
    ]),
    slip("rewind-earns", "a clock that steps back counts as time gone by", "clamp elapsed time at 0, and keep the later timestamp", &[
        &[(Elapse, |b| if b.now < b.stamp { (b.elapsed, b.next_stamp) = (b.stamp - b.now, b.now) })],
        &[(Elapse, |b| if b.now < b.stamp { b.elapsed = b.stamp - b.now })],
    ]),
    slip("rewind-denies", "every request is denied while the clock is behind", "clamp elapsed time at 0, and decide as usual",
        &[&[(Decide, |b| b.allowed &= b.now >= b.stamp)]]),
    slip("retune-keeps-debt-in-time", "a change of settings keeps the time until the bucket is full, so the balance jumps", RETUNE,
        &[&[(Retune, |b| if b.old_rate > 0.0 { b.left = b.capacity - (b.old_capacity - b.available) / b.old_rate * b.rate })]]),
    slip("retune-keeps-tokens-used", "a change of capacity is added to the balance", RETUNE,
        &[&[(Retune, |b| b.left = (b.available + b.capacity - b.old_capacity).max(0.0))], &[(Retune, |b| b.left += (b.capacity - b.old_capacity).max(0.0))]]),
    slip("retune-scales-balance", "a change of capacity scales the balance with it", RETUNE,
        &[&[(Retune, |b| b.left = b.available * b.capacity / b.old_capacity)]]),
    slip("retune-ignores-rate", "a change of settings keeps the old rate", RETUNE, &[&[(Retune, |b| b.rate = b.old_rate)]]),
    slip("retune-ignores-capacity", "a change of settings keeps the old capacity", RETUNE,
        &[&[(Retune, |b| (b.capacity, b.left) = (b.old_capacity, b.available))]]),
    slip("retune-ignored", "a change of settings has no effect", RETUNE,
        &[&[(Retune, |b| (b.rate, b.capacity, b.left) = (b.old_rate, b.old_capacity, b.available))]]),
    slip("retune-does-not-cap", "a lower capacity does not cut the balance", RETUNE,
        &[&[(Retune, |b| b.left = b.available), (Cap, |b| b.available = b.available.max(b.tokens))]]),
    slip("wait-from-old-balance", "the wait is worked out from the balance before the refill", WAIT,
        &[&[(Report, |b| if b.wait > 0.0 { b.wait += b.earned / b.rate })]]),
    slip("wait-from-balance", "the wait is the time that the balance took to earn, not the deficit", WAIT,
        &[&[(Report, |b| if b.wait > 0.0 { b.wait = b.available / b.rate })]]),
    slip("wait-over-capacity", "the deficit is divided by the capacity", WAIT, &[&[(Report, |b| b.wait *= b.rate / b.capacity)]]),
    slip("wait-ignores-period", "the wait takes the period to be one second", WAIT, &[&[(Report, |b| b.wait /= b.period)]]),
    slip("wait-is-a-date", "the wait is a time since 1970, not a length of time", "subtract the present time",
        &[&[(Round, |b| if b.wait > 0.0 { b.wait += (b.epoch + b.now) / SECOND })]]),
    slip("denial-never-satisfiable", "every denial says that no wait will do", "answer can_satisfy true when the cost fits the capacity and the rate is above 0",
        &[&[(Report, |b| b.can_satisfy = b.allowed)]]),
    slip("always-satisfiable", "can_satisfy is true even where no wait will do", "answer false for a cost above the capacity, and for a denial at a rate of 0",
        &[&[(Report, |b| b.can_satisfy = true)]]),
    slip("whole-capacity-unsatisfiable", "a request for exactly the capacity is told that no wait will do", "compare with <=, not <",
        &[&[(Report, |b| if !b.allowed && b.cost >= b.capacity { (b.can_satisfy, b.wait) = (false, 0.0) })]]),
];
