"""A correct token bucket in doubles, for bugs to be put into."""

import math

from protocol import Limiter, serve

SUITES = ["trace", "keys"]
TRAITS = {}


class Bucket:
    def __init__(self, quota, now):
        self.capacity, self.rate = quota.capacity, quota.refill_rate
        self.tokens, self.last = self.capacity, now

    def refill(self, now):
        now = max(now, self.last)
        elapsed = (now - self.last) / 1e9
        self.tokens = min(self.capacity, self.tokens + elapsed * self.rate)
        self.last = now

    def take(self, now, cost):
        self.refill(now)
        allowed = self.tokens >= cost
        if allowed:
            self.tokens -= cost
        wait = 0
        if not allowed and self.rate > 0 and cost <= self.capacity:
            wait = math.ceil((cost - self.tokens) / self.rate * 1e9) / 1e9
        return {"allowed": allowed, "tokens_remaining": self.tokens, "wait_seconds": wait}


def new_limiter(quota, clock):
    buckets = {}

    def take(key, cost):
        now = clock.now_ns()
        if key not in buckets:
            buckets[key] = Bucket(quota, now)
        return buckets[key].take(now, cost)

    return Limiter(take)


serve("plain", SUITES, TRAITS, new_limiter)
