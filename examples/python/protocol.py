"""Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file."""

from __future__ import annotations

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from typing import Any, NamedTuple

Json = dict[str, Any]
FIELDS = ("capacity", "refill_rate", "tokens", "elapsed", "request_count")
_EVENTS = os.environ.get("BUCKETPROOF_REDIS_EVENTS")


def tell_redis(*words: object) -> None:
    """Under --with-redis, tells the private server what the case is doing."""
    if _EVENTS:
        with open(_EVENTS, "ab", buffering=0) as events:
            events.write(f"{' '.join(map(str, words))}\n".encode())


class Quota(NamedTuple):
    """The rate comes twice: a second, and (in traces) as whole tokens per whole seconds."""

    capacity: float
    refill_rate: float
    refill_tokens: int
    refill_period_s: int


class Limiter(NamedTuple):
    """The calls into a limiter. An answer is a dict, of which only "allowed" is required."""

    take: Callable[[str, float], Json]
    retune: Callable[[Quota], None] | None = None
    step: Callable[[float, float, float], Json] | None = None


class Unsupported(Exception):
    """Raise this, with the reason, to skip a case that no trait rules out."""


class Clock:
    """The fake time since 1970."""

    def __init__(self, ns: int) -> None:
        self.ns = ns

    def now_ns(self) -> int:
        """Stands in for time.time_ns and time.monotonic_ns."""
        return self.ns

    def now(self) -> float:
        """Stands in for time.time and time.monotonic."""
        return self.ns / 10**9


NewLimiter = Callable[[Quota, Clock], Limiter]


def serve(
    name: str, suites: list[str], traits: Mapping[str, object], new_limiter: NewLimiter
) -> None:
    """Answers requests until the input ends."""
    replies, sys.stdout = sys.stdout, sys.stderr  # A print() must not land among the replies.
    hello = {"protocol": 1, "name": name, "suites": suites, "traits": traits}
    hello["redis_events"] = bool(_EVENTS)
    print(json.dumps(hello), file=replies, flush=True)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        tell_redis("case", request["id"], request.get("epoch_s", 0) * 10**9)
        run = _step if request["kind"] == "step" else _trace
        try:
            reply = json.dumps({"id": request["id"], **run(request, new_limiter)}, allow_nan=False)
        except Unsupported as why:
            reply = json.dumps({"id": request["id"], "unsupported": str(why)})
        except Exception as error:
            traceback.print_exc()
            reply = json.dumps({"id": request["id"], "error": repr(error)})
        print(reply, file=replies, flush=True)


def _step(request: Json, new_limiter: NewLimiter) -> Json:
    capacity, refill_rate, *rest = (request["input"].get(field) for field in FIELDS)
    try:
        step = new_limiter(Quota(capacity, refill_rate, 0, 0), Clock(0)).step
        if step is None:
            return {"error": 'no step function: take "step" and "validation" out of SUITES'}
        return step(*rest)
    except (TypeError, ValueError) as error:
        field = str(error).partition(" ")[0]
        if field not in FIELDS:
            raise
        return {"error": "invalid_input", "field": field}


def _trace(request: Json, new_limiter: NewLimiter) -> Json:
    epoch_ns = request["epoch_s"] * 10**9
    clock = Clock(epoch_ns)
    limiter = new_limiter(_quota(request), clock)
    answers: list[Json] = []
    for index, step in enumerate(request["steps"]):
        clock.ns = epoch_ns + step["at_ns"]
        tell_redis("step", index, clock.ns)
        if "retune" in step:
            if limiter.retune is None:
                return {"error": 'no retune function: take "retune" out of SUITES'}
            limiter.retune(_quota(step["retune"]))
            answers.append({})
        elif "callers" in step:
            answers.append({"admitted": _race(limiter, step)})
        else:
            answers.append(_take(limiter, step))
    return {"steps": answers}


def _take(limiter: Limiter, step: Json) -> Json:
    return limiter.take(step.get("key", "default"), step["request_count"])


def _race(limiter: Limiter, step: Json) -> int:
    start = threading.Barrier(step["callers"])

    def call(_caller: int) -> bool:
        start.wait()
        if not _EVENTS:
            sys.settrace(_give_way)
        try:
            return bool(_take(limiter, step)["allowed"])
        finally:
            tell_redis("done")

    tell_redis("race", step["callers"])
    with ThreadPoolExecutor(step["callers"]) as threads:
        return sum(threads.map(call, range(step["callers"])))


def _give_way(*_event: object) -> Any:
    """Lets another thread in before each line. Left alone, the interpreter would seldom switch."""
    sleep(0)
    return _give_way


def _quota(source: Json) -> Quota:
    return Quota(*(source[field] for field in Quota._fields))
