"""Connects a limiter to bucketproof. This is the only file to edit."""

from bucket import RateLimiter
from protocol import Clock, Limiter, Quota, serve

NAME = "python"
# Those that your limiter has no function for are left out. So is "keys", if `key` is not used.
SUITES = ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"]
# Its deliberate limits, such as {"whole_tokens": True, "clock_resolution_ns": 1_000_000}.
TRAITS: dict[str, object] = {}


def new_limiter(quota: Quota, clock: Clock) -> Limiter:
    """Makes a new limiter. The `time` module already follows `clock`."""
    # PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
    #
    #     limiter = MyLimiter(quota.capacity, quota.refill_rate)
    #     return Limiter(take=lambda key, cost: {"allowed": limiter.allow(cost)})
    limiter = RateLimiter(quota.capacity, quota.refill_rate, clock.now_ns)
    return Limiter(
        # Each of these may be left out, and each may be async.
        take=lambda key, cost: limiter.take(key, cost)._asdict(),
        acquire=lambda key, cost: limiter.acquire_async(key, cost),
        retune=lambda new: limiter.retune(new.capacity, new.refill_rate),
        step=lambda tokens, elapsed, cost: limiter.decide(tokens, elapsed, cost)._asdict(),
    )


if __name__ == "__main__":
    serve(NAME, SUITES, TRAITS, new_limiter)
