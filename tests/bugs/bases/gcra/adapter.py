"""A correct GCRA, in exact fractions of a second."""

from fractions import Fraction

from protocol import Limiter, serve

TRAITS = {"whole_tokens": True, "zero_rate": False}


def new_limiter(quota, clock):
    interval = Fraction(quota.refill_period_s, quota.refill_tokens)
    burst = quota.capacity * interval
    tat = Fraction(clock.now_ns(), 10**9)

    def take(_key, cost):
        nonlocal tat
        now = Fraction(clock.now_ns(), 10**9)
        new_tat = max(tat, now) + cost * interval
        wait = new_tat - burst - now
        if wait <= 0:
            tat = new_tat
            return {"allowed": True}
        if cost > quota.capacity:
            return {"allowed": False, "can_satisfy": False}
        return {"allowed": False, "can_satisfy": True, "wait_seconds": float(wait)}

    return Limiter(take)


serve("gcra", ["trace"], TRAITS, new_limiter)
