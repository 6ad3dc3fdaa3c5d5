"""Connects a limiter to bucketproof. This is the only file to edit."""

from bucket import RateLimiter
from protocol import Clock, Limiter, Quota, serve

NAME = "python-sample"
# Keep the suites that your limiter can take. Most take ["trace"] alone.
SUITES = ["step", "validation", "trace", "rewind", "keys", "retune", "race"]
# Its deliberate limits, such as {"whole_tokens": True, "clock_resolution_ns": 1_000_000}.
TRAITS: dict[str, object] = {}


def new_limiter(quota: Quota, clock: Clock) -> Limiter:
    """Makes a new, full limiter that reads the time from `clock`."""
    # PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
    #
    #     limiter = MyLimiter(quota.capacity, quota.refill_rate, now=clock.now)
    #     return Limiter(take=lambda key, cost: {"allowed": limiter.allow(cost)})
    #
    # If it takes no clock, set `time.monotonic = time.time = clock.now` first.
    limiter = RateLimiter(quota.capacity, quota.refill_rate, clock.now_ns)
    return Limiter(
        take=lambda key, cost: limiter.take(key, cost)._asdict(),
        # Only for the retune suite.
        retune=lambda new: limiter.retune(new.capacity, new.refill_rate),
        # Only for the step and validation suites.
        step=lambda tokens, elapsed, cost: limiter.decide(tokens, elapsed, cost)._asdict(),
    )


if __name__ == "__main__":
    serve(NAME, SUITES, TRAITS, new_limiter)
