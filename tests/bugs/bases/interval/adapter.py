"""A correct bucket that gains a batch of whole tokens every period."""

from protocol import Limiter, serve

TRAITS = {"whole_tokens": True, "zero_rate": False, "refill": "interval"}


def new_limiter(quota, clock):
    period = quota.refill_period_s * 10**9
    tokens, last = quota.capacity, clock.now_ns()

    def take(_key, cost):
        nonlocal tokens, last
        now = clock.now_ns()
        periods = (now - last) // period
        tokens = min(quota.capacity, tokens + periods * quota.refill_tokens)
        last += periods * period
        allowed = tokens >= cost
        if allowed:
            tokens -= cost
        return {"allowed": allowed, "tokens_remaining": tokens}

    return Limiter(take)


serve("interval", ["trace"], TRAITS, new_limiter)
