"""A limiter that gives verdicts alone, and is too slow at one quota."""

from bucket import RateLimiter
from protocol import Limiter, serve


def new_limiter(quota, clock):
    rate = quota.refill_rate / (2 if quota.capacity == 7717 else 1)
    limiter = RateLimiter(quota.capacity, rate, clock.now_ns)
    return Limiter(take=lambda key, cost: {"allowed": limiter.take(key, cost).allowed})


serve("shop", ["trace"], {"whole_tokens": True, "unit_cost": False}, new_limiter)
