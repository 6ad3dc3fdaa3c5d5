"""Runs the exported bucketproof cases on a token bucket: `pytest test_bucketproof.py`."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from examples.python.bucket import RateLimiter

Json = dict[str, Any]

# ---- PLUG IN YOUR LIMITER: import it above, and change this section alone. ----

# The suites that your limiter can serve. Only "step" and "validation" call decide().
SUITES = {"step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire"}


def supports(case: Json) -> bool:
    """A coarse limiter can ask for tags: "whole-tokens", "whole-seconds" or "unit-cost"."""
    return case["suite"] in SUITES and not case["exact_only"] and "body" not in case


class Subject:
    """A new, full bucket that reads the time from `now_ns`."""

    def __init__(self, quota: Json, now_ns: Callable[[], int]) -> None:
        self.limiter = RateLimiter(quota["capacity"], quota["refill_rate"], now_ns)

    def take(self, key: str, request_count: float) -> Json:
        """Only "allowed" is required; other outputs are compared when given."""
        return self.limiter.take(key, request_count)._asdict()

    def acquire(self, request_count: float) -> None:
        """Returns once served. Meanwhile time.sleep moves the clock on."""
        self.limiter.acquire("", request_count)

    def retune(self, quota: Json) -> None:
        self.limiter.retune(quota["capacity"], quota["refill_rate"])


def decide(given: Any) -> Json:
    """The outputs for five inputs, or {"field": name} for a bad one."""
    try:
        limiter = RateLimiter(given.get("capacity"), given.get("refill_rate"))
        rest = (given.get(name) for name in ("tokens", "elapsed", "request_count"))
        return limiter.decide(*rest)._asdict()
    except ValueError as error:
        return {"field": str(error).split()[0]}


# ---- End of your section. ----


def read_cases() -> list[Json]:
    folder = Path(__file__).parent
    files = [folder / "cases.jsonl", *folder.glob("generated.jsonl")]
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


CASES = read_cases()


def test_the_main_groups_run() -> None:
    groups = {case["id"].split("/")[0] for case in CASES if supports(case)}
    main = ({"full-bucket", "partial-refill"}, {"burst", "refill"}, {"acquire"})
    assert any(groups >= each for each in main), "a run that skips the main groups proves nothing"


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case(case: Json) -> None:
    if not supports(case):
        pytest.skip("left out by supports()")
    if "steps" not in case:
        compare(case, case, decide(case["input"]), json.dumps(case["input"]))
        return
    if case["suite"] == "acquire":
        run_acquire(case)
        return
    now_ns = epoch_ns = case["epoch_s"] * 10**9
    subject = Subject(case, lambda: now_ns)
    for number, step in enumerate(case["steps"], 1):
        now_ns = epoch_ns + step["at_ns"]
        if "retune" in step:
            subject.retune(step["retune"])
            continue
        place = f"step {number}, taking {step['request_count']} at {step['at_ns'] / 1e9} s"
        if not compare(case, step, play(subject, step), place):
            return


def run_acquire(case: Json) -> None:
    at_ns = 0

    def sleep(seconds: float) -> None:
        nonlocal at_ns
        at_ns += max(1, round(seconds * 1e9))

    with patch.object(time, "sleep", sleep):
        subject = Subject(case, lambda: case["epoch_s"] * 10**9 + at_ns)
        for number, step in enumerate(case["steps"], 1):
            at_ns = max(at_ns, step["at_ns"])
            subject.acquire(step["request_count"])
            due_ns = step["expect"]["granted_ns"]
            if abs(at_ns - due_ns) > case["tolerance"]["seconds"] * 1e9:
                problem = f"step {number}: served at {at_ns / 1e9} s, not {due_ns / 1e9} s"
                pytest.fail(f"{problem}\n{case['why']}", pytrace=False)


def play(subject: Subject, step: Json) -> Json:
    request = (step.get("key", ""), step["request_count"])
    if "callers" not in step:
        return subject.take(*request)
    with ThreadPoolExecutor(step["callers"]) as pool:
        calls = [pool.submit(subject.take, *request) for _ in range(step["callers"])]
    return {"admitted": sum(call.result()["allowed"] for call in calls)}


def compare(case: Json, step: Json, got: Json, place: str) -> bool:
    """Fails on a wrong answer. False: a tie went the other way, so the rest no longer applies."""
    verdict = next(name for name in ("allowed", "admitted", "field") if name in step["expect"])
    if step.get("tie") and got.get(verdict) not in (None, step["expect"][verdict]):
        return False
    for name, expected in step["expect"].items():
        value = got.get(name)
        if name in (verdict, "can_satisfy"):
            right = value == expected or (value is None and name != verdict)
        else:
            tolerance = case["tolerance"]["seconds" if name == "wait_seconds" else "tokens"]
            right = value is None or abs(value - expected) <= tolerance
        if not right:
            problem = f"{place}: {name} is {value}, and must be {expected}"
            pytest.fail(f"{problem}\n{case['why']}", pytrace=False)
    return True
