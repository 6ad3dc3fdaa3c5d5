"""Connects a limiter that uses Redis to bucketproof. This is the only file to edit."""

import os

from protocol import Clock, Limiter, Quota, serve
from redis import Redis
from redis_bucket import RateLimiter

NAME = "python"
# Those that your limiter has no function for are left out. So is "keys", if `key` is not used.
SUITES = ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"]
# Its deliberate limits. Redis tells the time in microseconds.
TRAITS: dict[str, object] = {"clock_resolution_ns": 1000}

# The private server that `bucketproof check` starts. Every case finds it empty.
client = Redis.from_url(os.environ["BUCKETPROOF_REDIS_URL"])


def new_limiter(quota: Quota, clock: Clock) -> Limiter:
    """Makes a new limiter. The server and the `time` module already follow `clock`."""
    # PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
    #
    #     limiter = MyLimiter(client, quota.capacity, quota.refill_rate)
    #     return Limiter(take=lambda key, cost: {"allowed": limiter.allow(key, cost)})
    limiter = RateLimiter(client, quota.capacity, quota.refill_rate)
    return Limiter(take=lambda key, cost: limiter.take(key, cost)._asdict())


if __name__ == "__main__":
    serve(NAME, SUITES, TRAITS, new_limiter)
