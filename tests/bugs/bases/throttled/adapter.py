import time
from datetime import timedelta

from protocol import Limiter, serve
from throttled import MemoryStore, Throttled, per_duration

TRAITS = {
    "whole_tokens": True,
    "zero_rate": False,
    "clock_resolution_ns": 10**9,
    "wait_resolution_ns": 10**9,
    "remaining": "floor",
    "max_keys": 1024,
}


def new_limiter(quota, clock):
    time.monotonic = time.time = clock.now
    period = timedelta(seconds=quota.refill_period_s)
    throttle = Throttled(
        using="token_bucket",
        quota=per_duration(period, quota.refill_tokens, burst=quota.capacity),
        store=MemoryStore(),
    )

    def take(key, cost):
        result = throttle.limit(key, cost)
        return {
            "allowed": not result.limited,
            "tokens_remaining": int(result.state.remaining),
            # It has no way to say "never".
            "wait_seconds": result.state.retry_after if cost <= quota.capacity else None,
        }

    return Limiter(take)


serve("throttled-py", ["trace", "keys", "race"], TRAITS, new_limiter)
