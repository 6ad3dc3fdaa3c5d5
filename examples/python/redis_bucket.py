"""A token bucket rate limiter on Redis, with redis-py and no script. Copy it freely."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any, NamedTuple

from redis import Redis, WatchError

_LONGEST_TTL_MS = 10**15


class Decision(NamedTuple):
    """The answer to one request. It is true when the request is allowed."""

    allowed: bool
    tokens_remaining: float
    wait_seconds: float
    can_satisfy: bool  # False: no wait is long enough

    def __bool__(self) -> bool:
        return self.allowed


class RateLimiter:
    """Buckets start full and gain `refill_rate` tokens a second, on the server's clock."""

    def __init__(self, client: Redis, capacity: float, refill_rate: float) -> None:
        self._client, self._capacity, self._refill_rate = client, capacity, refill_rate

    def take(self, key: str, cost: float = 1) -> Decision:
        """Takes tokens from the bucket of `key`: all of them, or none."""
        if not cost > 0:
            raise ValueError(f"cost must be above 0, not {cost!r}")
        key = f"bucket:{key}"
        with self._client.pipeline() as pipe:
            while True:
                with suppress(WatchError):  # Another caller wrote first: start again.
                    return self._attempt(pipe, key, cost)

    def _attempt(self, pipe: Any, key: str, cost: float) -> Decision:
        pipe.watch(key)
        seconds, micros = pipe.time()
        now_us = seconds * 10**6 + micros
        stored = pipe.get(key)
        tokens, since_us, latest_us = map(float, stored.split()) if stored else (0, 0, 0)
        # A clock that steps back must not earn the same seconds twice.
        latest_us = max(latest_us, now_us)
        if not stored:
            tokens, since_us = self._capacity, latest_us
        available = min(self._capacity, tokens + (latest_us - since_us) / 1e6 * self._refill_rate)
        allowed = available >= cost
        if allowed:  # A denial keeps the stored balance, so polling cannot pile up rounding errors.
            available -= cost
            tokens, since_us = available, latest_us

        pipe.multi()
        ttl_ms = self._ms_until_full(available) + (latest_us - now_us) / 1000 + 1000
        value = f"{tokens!r} {since_us!r} {latest_us!r}"
        pipe.set(key, value, px=math.ceil(ttl_ms) if ttl_ms < _LONGEST_TTL_MS else None)
        pipe.execute()

        worth_waiting = not allowed and self._refill_rate > 0 and cost <= self._capacity
        wait = (cost - available) / self._refill_rate if worth_waiting else 0
        return Decision(allowed, available, wait, allowed or worth_waiting)

    def _ms_until_full(self, tokens: float) -> float:
        rate = self._refill_rate
        return (self._capacity - tokens) / rate * 1000 if rate else math.inf
