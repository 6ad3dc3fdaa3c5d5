"""A token bucket rate limiter, with a bucket per key. Copy it freely."""

from __future__ import annotations

import asyncio
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_JSON_NUMBER = re.compile(r"\s*-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?\s*", re.ASCII)
_FIRST_SWEEP = 1024


class Decision(NamedTuple):
    """The answer to one request. It is true when the request is allowed."""

    allowed: bool
    tokens_available: float
    tokens_remaining: float
    tokens_consumed: float
    deficit: float
    wait_seconds: float
    can_satisfy: bool  # False: no wait is long enough
    reset_seconds: float | None  # Until the bucket is full. None: never

    def __bool__(self) -> bool:
        return self.allowed


class RateLimiter:
    """Buckets start full and gain `refill_rate` tokens a second. Thread-safe.

    A bad number raises a ValueError whose message starts with its name.
    """

    def __init__(
        self, capacity: float, refill_rate: float, now_ns: Callable[[], int] = time.monotonic_ns
    ) -> None:
        self._capacity, self._refill_rate = _quota(capacity, refill_rate)
        self._now_ns = now_ns
        self._lock = threading.Lock()
        self._latest_ns = now_ns()
        # A balance is (tokens, the time at which that was true).
        self._balances: dict[str, tuple[float, int]] = {}
        self._untouched = (self._capacity, self._latest_ns)
        self._sweep_at = _FIRST_SWEEP

    def take(self, key: str = "", request_count: float = 1) -> Decision:
        """Takes tokens from the bucket of `key`: all of them, or none."""
        with self._lock:
            self._read_clock()
            tokens = self._tokens(self._balances.get(key, self._untouched))
            decision = self._spend(tokens, request_count)
            # A denial stores nothing, so polling cannot pile up rounding errors.
            if decision.allowed:
                self._store(key, decision.tokens_remaining)
            return decision

    def acquire(self, key: str = "", request_count: float = 1) -> None:
        """Sleeps until it has the tokens. Callers are served in order."""
        with self._reservation(key, request_count) as wait:
            if wait:
                time.sleep(wait)

    async def acquire_async(self, key: str = "", request_count: float = 1) -> None:
        """The same, for asyncio."""
        with self._reservation(key, request_count) as wait:
            await asyncio.sleep(wait)

    def retune(self, capacity: float, refill_rate: float) -> None:
        """Changes the quota from now on. Balances are kept, up to the new capacity."""
        quota = _quota(capacity, refill_rate)
        with self._lock:
            self._read_clock()
            for key, balance in self._balances.items():
                self._balances[key] = (self._tokens(balance), self._latest_ns)
            self._untouched = (self._tokens(self._untouched), self._latest_ns)
            self._capacity, self._refill_rate = quota

    def decide(self, tokens: float, elapsed: float, request_count: float) -> Decision:
        """Decides on a balance that you store yourself, `elapsed` seconds old."""
        tokens = _number("tokens", tokens, may_be_zero=True)
        elapsed = _number("elapsed", elapsed, may_be_zero=True)
        with self._lock:
            return self._spend(self._refilled(tokens, elapsed), request_count)

    @contextmanager
    def _reservation(self, key: str, request_count: float) -> Iterator[float]:
        """Spends ahead, and gives the time that it takes to earn the debt back."""
        with self._lock:
            self._read_clock()
            before = self._balances.get(key, self._untouched)
            decision = self._spend(self._tokens(before), request_count)
            if not decision.can_satisfy:
                raise ValueError(f"request_count of {request_count} can never be served")
            left = decision.tokens_remaining if decision.allowed else -decision.deficit
            reserved = self._store(key, left)
        try:
            yield decision.wait_seconds
        except BaseException:
            with self._lock:
                # With others behind, a refund would give two callers the same slot.
                if self._balances.get(key) is reserved:
                    self._balances[key] = before
            raise

    def _store(self, key: str, tokens: float) -> tuple[float, int]:
        balance = self._balances[key] = (tokens, self._latest_ns)
        if len(self._balances) >= self._sweep_at:
            self._forget_full_buckets()
        return balance

    def _read_clock(self) -> None:
        # A clock that steps back must not earn the same seconds twice.
        self._latest_ns = max(self._latest_ns, self._now_ns())

    def _tokens(self, balance: tuple[float, int]) -> float:
        tokens, since_ns = balance
        return self._refilled(tokens, (self._latest_ns - since_ns) / 1e9)

    def _refilled(self, tokens: float, elapsed: float) -> float:
        return min(self._capacity, tokens + elapsed * self._refill_rate)

    def _spend(self, available: float, request_count: float) -> Decision:
        cost = _number("request_count", request_count, may_be_zero=False)
        if available >= cost:
            left = available - cost
            reset = self._time_to_earn(self._capacity - left)
            return Decision(True, available, left, cost, 0, 0, True, reset)
        deficit, reset = cost - available, self._time_to_earn(self._capacity - available)
        wait = self._time_to_earn(deficit) if cost <= self._capacity else None
        return Decision(False, available, available, 0, deficit, wait or 0, wait is not None, reset)

    def _time_to_earn(self, tokens: float) -> float | None:
        if self._refill_rate == 0:
            return None if tokens else 0
        return min(tokens / self._refill_rate, sys.float_info.max)

    def _forget_full_buckets(self) -> None:
        self._balances = {
            key: balance
            for key, balance in self._balances.items()
            if self._tokens(balance) < self._capacity
        }
        self._sweep_at = max(_FIRST_SWEEP, 2 * len(self._balances))


def _quota(capacity: float, refill_rate: float) -> tuple[float, float]:
    return (
        _number("capacity", capacity, may_be_zero=False),
        _number("refill_rate", refill_rate, may_be_zero=True),
    )


def _number(name: str, value: object, *, may_be_zero: bool) -> float:
    """Accepts a number, or text that holds one, such as an environment variable."""
    number = float(value) if isinstance(value, str) and _JSON_NUMBER.fullmatch(value) else value
    if (
        isinstance(number, (int, float))
        and not isinstance(number, bool)
        and (number >= 0 if may_be_zero else number > 0)
        and number <= sys.float_info.max
    ):
        return float(number)
    least = "0 or more" if may_be_zero else "above 0"
    raise ValueError(f"{name} must be a finite number, {least}, not {value!r}")
