"""throttled-py's token bucket on its Redis store, through its own API."""

import os
from datetime import timedelta
from typing import Any

from protocol import Clock, Limiter, Quota, serve
from throttled import RedisStore, Throttled, per_duration

STORE = RedisStore(server=os.environ["BUCKETPROOF_REDIS_URL"])
TRAITS = {
    "whole_tokens": True,
    "zero_rate": False,
    "clock_resolution_ns": 10**9,
    "remaining": "floor",
}


def new_limiter(quota: Quota, _clock: Clock) -> Limiter:
    period = timedelta(seconds=quota.refill_period_s)
    limit = per_duration(period, quota.refill_tokens, int(quota.capacity))
    throttled = Throttled(using="token_bucket", quota=limit, store=STORE)

    def take(key: str, cost: float) -> dict[str, Any]:
        result = throttled.limit(key, int(cost))
        return {"allowed": not result.limited, "tokens_remaining": result.state.remaining}

    return Limiter(take=take)


serve("throttled-py", ["trace", "keys", "race"], TRAITS, new_limiter)
