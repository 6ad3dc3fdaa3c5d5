import time

from protocol import Limiter, serve
from token_bucket import Limiter as Bucket
from token_bucket import MemoryStorage

# It refuses a capacity that is no int, a cost below 1 and a rate of 0.
TRAITS = {"whole_tokens": True, "zero_rate": False}


def new_limiter(quota, clock):
    time.monotonic = clock.now
    storage = MemoryStorage()
    bucket = Bucket(quota.refill_rate, quota.capacity, storage)
    return Limiter(
        take=lambda key, cost: {
            "allowed": bucket.consume(key, cost),
            "tokens_remaining": storage.get_token_count(key),
        }
    )


# Not "race": its documentation says that threads may race.
serve("token-bucket", ["trace", "rewind", "keys"], TRAITS, new_limiter)
