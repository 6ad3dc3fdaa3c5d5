"""The token bucket rule in Python fractions, written from the spec and not from the Rust core."""

from __future__ import annotations

import json
import math
import re
import sys
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

FIELDS = ("capacity", "refill_rate", "tokens", "elapsed", "request_count")
MUST_BE_POSITIVE = ("capacity", "request_count")
JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
LARGEST = sys.float_info.max
SIMPLE = 10**12

Answer = dict[str, Any]


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction in [low, high] with the least numerator and denominator."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


@lru_cache(maxsize=1024)
def meaning(number: float) -> Fraction:
    """The simple fraction whose nearest double this is, or else its shortest decimal."""
    if 1 / SIMPLE <= number <= SIMPLE:
        below, above = (
            (Fraction(number) + Fraction(math.nextafter(number, side))) / 2
            for side in (0, math.inf)
        )
        simplest = simplest_between(below, above)
        if simplest.numerator * simplest.denominator <= SIMPLE:
            return simplest
    return Fraction(repr(float(number)))


def nearest(value: Fraction) -> float:
    """The nearest finite double."""
    return float(min(value, Fraction(LARGEST)))


def down(value: Fraction) -> float:
    """The largest double that means at most `value`."""
    number = nearest(value)
    return number if meaning(number) <= value else math.nextafter(number, 0)


def up(value: Fraction) -> float:
    """The smallest double that means at least `value`, or the largest double."""
    number = nearest(value)
    return number if meaning(number) >= value else math.nextafter(number, LARGEST)


def decide(inputs: dict[str, float]) -> Answer:
    """The seven outputs for five valid inputs. Each uses the rounded ones before it."""
    capacity, rate, tokens, elapsed, cost = (meaning(inputs[field]) for field in FIELDS)
    available = down(min(capacity, tokens + elapsed * rate))
    spare = meaning(available) - cost
    allowed = spare >= 0
    deficit = 0.0 if allowed else up(-spare)
    worth_waiting = not allowed and rate > 0 and cost <= capacity
    return {
        "tokens_available": available,
        "allowed": allowed,
        "tokens_remaining": down(spare) if allowed else available,
        "tokens_consumed": float(inputs["request_count"]) if allowed else 0.0,
        "deficit": deficit,
        "wait_seconds": up(meaning(deficit) / rate) if worth_waiting else 0.0,
        "can_satisfy": allowed or worth_waiting,
    }


def answer(body: str) -> Answer:
    """The decision for a JSON text, or `{"field": ...}` naming what is wrong with it."""
    try:
        pairs = json.loads(body, object_pairs_hook=tuple, parse_int=float)
    except json.JSONDecodeError:
        return {"field": None}
    if not isinstance(pairs, tuple):
        return {"field": None}
    inputs = {}
    for field in FIELDS:
        given = [value for key, value in pairs if key == field]
        value = given[0] if len(given) == 1 else None
        if isinstance(value, str) and JSON_NUMBER.fullmatch(value.strip()):
            value = float(value)
        if not isinstance(value, float) or not 0 <= value <= LARGEST:
            return {"field": field}
        if value == 0 and field in MUST_BE_POSITIVE:
            return {"field": field}
        inputs[field] = value
    return decide(inputs)


@dataclass
class Bucket:
    """A bucket that keeps its balance exactly, and the latest time it has seen."""

    capacity: Fraction
    rate: Fraction
    balance: Fraction
    seen: Fraction

    def advance(self, now: Fraction) -> None:
        """Credit the time since the latest one seen."""
        if now > self.seen:
            self.balance = min(self.capacity, self.balance + (now - self.seen) * self.rate)
            self.seen = now

    def take(self, now: Fraction, cost: Fraction) -> Answer:
        """Spend `cost` if the balance covers it."""
        self.advance(now)
        allowed = self.balance >= cost
        worth_waiting = not allowed and self.rate > 0 and cost <= self.capacity
        if allowed:
            self.balance -= cost
        return {
            "allowed": allowed,
            "tokens_remaining": down(self.balance),
            "wait_seconds": up((cost - self.balance) / self.rate) if worth_waiting else 0.0,
            "can_satisfy": allowed or worth_waiting,
        }


def settings(given: dict[str, Any]) -> tuple[Fraction, Fraction]:
    """The capacity and the rate of a trace or a retune. The rate may be "TOKENS/SECONDS"."""
    rate = given["refill_rate"]
    return meaning(given["capacity"]), Fraction(rate) if isinstance(rate, str) else meaning(rate)


def run_waiters(case: dict[str, Any]) -> list[Answer | None]:
    """When the last caller of each written step is served, in the order of arrival."""
    capacity, rate = settings(case)
    bucket = Bucket(capacity, rate, capacity, Fraction(0))
    expected: list[Answer | None] = []
    for step in case["steps"]:
        start, every = (Fraction(repr(step.get(key, 0))) for key in ("at_s", "every_s"))
        cost, served = meaning(step["request_count"]), {}
        for turn in range(step.get("repeat", 1)):
            bucket.advance(start + turn * every)
            due_ns = -(-(bucket.seen + max(cost - bucket.balance, 0) / rate) * 10**9 // 1)
            if "cancel_s" in step and Fraction(repr(step["cancel_s"])) * 10**9 < due_ns:
                bucket.advance(Fraction(repr(step["cancel_s"])))
            else:
                bucket.take(Fraction(due_ns, 10**9), cost)
                served = {"granted_ns": due_ns}
        expected.append(served)
    return expected


def run_trace(case: dict[str, Any]) -> list[Answer | None]:
    """What each written step of a golden trace should expect."""
    capacity, rate = settings(case)
    buckets: dict[str | None, Bucket] = {}
    expected: list[Answer | None] = []
    for step in case["steps"]:
        start, every = (Fraction(repr(step.get(key, 0))) for key in ("at_s", "every_s"))
        keys = [step.get("key")] * step.get("repeat", 1)
        if step.get("numbered"):
            keys = [f"{key}{number}" for number, key in enumerate(keys, 1)]
        for key in keys:
            bucket = buckets.setdefault(key, Bucket(capacity, rate, capacity, start))
        if "retune" in step:
            bucket.advance(start)
            bucket.capacity, bucket.rate = settings(step["retune"])
            bucket.balance = min(bucket.balance, bucket.capacity)
            expected.append(None)
            continue
        answers = [
            buckets[key].take(start + turn * every, meaning(step["request_count"]))
            for turn, key in enumerate(keys)
            for _ in range(step.get("callers", 1))
        ]
        if "repeat" in step or "callers" in step:
            admitted = sum(each["allowed"] for each in answers)
            expected.append({"admitted": admitted, "tokens_remaining": down(bucket.balance)})
        elif "reset_seconds" in step.get("expect", {}):
            expected.append({**answers[0], "reset_seconds": up((capacity - bucket.balance) / rate)})
        else:
            expected.append(answers[0])
    return expected
