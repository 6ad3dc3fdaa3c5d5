from aiolimiter import AsyncLimiter
from protocol import Limiter, serve

TRAITS = {"zero_rate": False, "fair": False}


def new_limiter(quota, _clock):
    limiter = AsyncLimiter(quota.capacity, quota.capacity / quota.refill_rate)

    async def take(_key, cost):
        return {"allowed": limiter.has_capacity(cost) and not await limiter.acquire(cost)}

    return Limiter(take=take, acquire=lambda _key, cost: limiter.acquire(cost))


serve("aiolimiter", ["trace", "rewind", "race", "acquire", "queue"], TRAITS, new_limiter)
