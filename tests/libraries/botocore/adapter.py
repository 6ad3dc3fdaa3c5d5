from botocore.exceptions import CapacityNotAvailableError
from botocore.retries.bucket import Clock, TokenBucket
from protocol import Limiter, serve

TRAITS = {"starts": "empty", "zero_rate": False}


def new_limiter(quota, _clock):
    bucket = TokenBucket(quota.refill_rate, Clock(), min_rate=0)
    # It ties its capacity to its rate. Setting it apart lets every quota be tried.
    bucket._max_capacity = quota.capacity

    def take(_key, cost):
        try:
            return {"allowed": bucket.acquire(cost, block=False)}
        except CapacityNotAvailableError:
            return {"allowed": False}

    return Limiter(take=take, acquire=lambda _key, cost: bucket.acquire(cost))


serve("botocore", ["trace", "race", "acquire"], TRAITS, new_limiter)
