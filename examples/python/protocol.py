"""Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file."""

from __future__ import annotations

import asyncio
import dis
import json
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from inspect import isawaitable, isfunction
from pathlib import Path
from typing import Any, NamedTuple, Union

from clock import LOOP, REDIS_EVENTS, Clock, TooManyTimers, real_sleep, tell_redis

__all__ = ["Clock", "Limiter", "Quota", "Unsupported", "serve"]

Json = dict[str, Any]
FIELDS = ("capacity", "refill_rate", "tokens", "elapsed", "request_count")
_SAMPLE = Path(__file__).resolve().with_name("bucket.py")


class Quota(NamedTuple):
    """The rate comes twice: a second, and (in traces) as whole tokens per whole seconds."""

    capacity: float
    refill_rate: float
    refill_tokens: int
    refill_period_s: int


class Limiter(NamedTuple):
    """The calls into a limiter. An answer is a dict, of which only "allowed" is required."""

    take: Callable[[str, float], Json | Awaitable[Json]] | None = None
    retune: Callable[[Quota], object] | None = None
    step: Callable[[float, float, float], Json | Awaitable[Json]] | None = None
    acquire: Callable[[str, float], object] | None = None  # Returns when it has the tokens.


class Unsupported(Exception):
    """Raise this, with the reason, to skip a case that no trait rules out."""


NewLimiter = Callable[[Quota, Clock], Union[Limiter, Awaitable[Limiter]]]


def serve(
    name: str, suites: list[str], traits: Mapping[str, object], new_limiter: NewLimiter
) -> None:
    """Answers requests until the input ends."""
    replies, sys.stdout = sys.stdout, sys.stderr  # A print() must not land among the replies.
    hello = {"protocol": 1, "name": name, "traits": traits, "redis_events": bool(REDIS_EVENTS)}
    print(json.dumps(hello | _probe(suites, new_limiter)), file=replies, flush=True)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        epoch_ns = request.get("epoch_s", 0) * 10**9
        tell_redis("case", request["id"], epoch_ns)
        try:
            with Clock(epoch_ns) as clock:
                answer = _KINDS[request["kind"]](request, new_limiter, clock)
            reply = json.dumps({"id": request["id"], **answer}, allow_nan=False)
        except Unsupported as why:
            reply = json.dumps({"id": request["id"], "unsupported": str(why)})
        except TooManyTimers:
            reply = json.dumps({"id": request["id"], "unsupported": "it polls too often to play"})
        except Exception as error:
            traceback.print_exc()
            reply = json.dumps({"id": request["id"], "error": repr(error)})
        print(reply, file=replies, flush=True)


def _probe(suites: list[str], new_limiter: NewLimiter) -> Json:
    """Makes one limiter, to see which suites it can serve and whether it is the sample."""
    files, serves = set(), {"queue": not REDIS_EVENTS}
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        with Clock(1_700_000_000 * 10**9) as clock:
            limiter = _call(clock, new_limiter, Quota(10, 10, 10, 1), clock)
            sys.setprofile(None)
            serves |= dict.fromkeys(["trace", "rewind", "race"], bool(limiter.take))
            serves |= dict.fromkeys(["step", "validation"], bool(limiter.step))
            serves["keys"] = bool(limiter.take) and _uses_key(limiter.take)
            serves["retune"] = bool(limiter.take and limiter.retune)
            serves["acquire"] = clock.caller_may_wait = bool(limiter.acquire)
            serves["queue"] = False
            waiting = limiter.acquire and limiter.acquire("default", 1)
            serves["queue"] = isawaitable(waiting) and not REDIS_EVENTS
            if isawaitable(waiting):
                clock.advance_until(asyncio.ensure_future(waiting, loop=LOOP).done)
    except (Exception, TooManyTimers):
        sys.setprofile(None)  # Each case will say what is wrong, or missing.
    sample = any(Path(file).resolve() == _SAMPLE for file in files)
    return {"suites": [suite for suite in suites if serves.get(suite, True)], "sample": sample}


def _uses_key(take: object) -> bool:
    if not isfunction(take) or take.__code__.co_argcount != 2:
        return True
    names = (it.argval for it in dis.get_instructions(take))
    key = take.__code__.co_varnames[0]
    return any(name == key or (isinstance(name, tuple) and key in name) for name in names)


def _call(clock: Clock, function: Callable[..., Any], *arguments: object) -> Any:
    result = function(*arguments)
    return result if isinstance(result, dict) or not isawaitable(result) else clock.finish(result)


def _needs(limiter: Limiter, name: str) -> Any:
    if not getattr(limiter, name):
        raise Unsupported(f"the adapter has no {name} function")
    return getattr(limiter, name)


def _step(request: Json, new_limiter: NewLimiter, clock: Clock) -> Any:
    capacity, refill_rate, *rest = (request["input"].get(field) for field in FIELDS)
    try:
        limiter = _call(clock, new_limiter, Quota(capacity, refill_rate, 0, 0), clock)
        return _call(clock, _needs(limiter, "step"), *rest)
    except (TypeError, ValueError) as error:
        field = str(error).partition(" ")[0]
        if field not in FIELDS:
            raise
        return {"error": "invalid_input", "field": field}


def _trace(request: Json, new_limiter: NewLimiter, clock: Clock) -> Json:
    epoch_ns, limiter = clock.ns, _call(clock, new_limiter, _quota(request), clock)
    take = _needs(limiter, "take")
    if any("key" in step for step in request["steps"]) and not _uses_key(take):
        raise Unsupported("take does not use its key")
    answers: list[Json] = []
    for clock.step, step in enumerate(request["steps"]):
        clock.advance(epoch_ns + step["at_ns"])
        if "retune" in step:
            _call(clock, _needs(limiter, "retune"), _quota(step["retune"]))
            answers.append({})
        elif "callers" in step:
            answers.append({"admitted": _race(take, step, clock)})
        else:
            answers.append(_call(clock, take, *_asked(step)))
    return {"steps": answers}


def _race(take: Callable[..., Any], step: Json, clock: Clock) -> int:
    """Threads make the calls. If `take` is async, they only create the tasks that race."""
    start = threading.Barrier(step["callers"])

    def call(_caller: int) -> Any:
        start.wait()
        if not REDIS_EVENTS:
            sys.settrace(_give_way)
        answer = None
        try:
            return (answer := take(*_asked(step)))
        finally:
            if not isawaitable(answer):
                tell_redis("done")

    async def awaited(answer: Awaitable[Json]) -> Json:
        try:
            return await answer
        finally:
            tell_redis("done")

    async def together(answers: list[Any]) -> list[Json]:
        return await asyncio.gather(*map(awaited, answers))

    tell_redis("race", step["callers"])
    with ThreadPoolExecutor(step["callers"]) as threads:
        answers = list(threads.map(call, range(step["callers"])))
    if isawaitable(answers[0]):
        answers = clock.finish(together(answers))
    return sum(bool(answer["allowed"]) for answer in answers)


def _give_way(*_event: object) -> Any:
    """Lets another thread in before each line. Left alone, the interpreter would seldom switch."""
    real_sleep(0)
    return _give_way


def _acquire(request: Json, new_limiter: NewLimiter, clock: Clock) -> Json:
    epoch_ns, limiter = clock.ns, _call(clock, new_limiter, _quota(request), clock)
    acquire, clock.caller_may_wait = _needs(limiter, "acquire"), True
    overdue_ns = (2 * request["capacity"] / request["refill_rate"] + 1) * 1e9
    answers = []
    for clock.step, step in enumerate(request["steps"]):
        clock.advance(began_ns := max(clock.ns, epoch_ns + step["at_ns"]))
        try:
            if isawaitable(waiting := acquire(*_asked(step))):
                task = asyncio.ensure_future(waiting, loop=LOOP)
                clock.advance_until(task.done)
                task.result()
        except TooManyTimers:
            if clock.ns - began_ns > overdue_ns:
                raise RuntimeError("acquire is still waiting, long after it was due") from None
            raise
        answers.append({"granted_ns": clock.ns - epoch_ns})
    return {"steps": answers}


def _queue(request: Json, new_limiter: NewLimiter, clock: Clock) -> Json:
    epoch_ns, limiter = clock.ns, _call(clock, new_limiter, _quota(request), clock)
    acquire, steps = _needs(limiter, "acquire"), request["steps"]
    answers: list[Json] = [{} for _ in steps]
    tasks: dict[int, asyncio.Task[None]] = {}

    async def wait(index: int) -> None:
        if not isawaitable(waiting := acquire(*_asked(steps[index]))):
            raise Unsupported("acquire is not async")
        await waiting
        answers[index] = {"granted_ns": clock.ns - epoch_ns}

    events = [(step["at_ns"], index) for index, step in enumerate(steps)]
    events += [(it["cancel_ns"], index) for index, it in enumerate(steps) if "cancel_ns" in it]
    for at_ns, index in sorted(events):
        clock.advance(epoch_ns + at_ns, every_timer=True)
        if index in tasks:
            tasks[index].cancel()
        else:
            tasks[index] = LOOP.create_task(wait(index))
    clock.advance(epoch_ns + request["until_ns"], every_timer=True)
    for task in tasks.values():
        if task.done() and not task.cancelled():
            task.result()
    return {"steps": answers.copy()}


def _asked(step: Json) -> tuple[str, float]:
    return step.get("key", "default"), step["request_count"]


def _quota(source: Json) -> Quota:
    return Quota(*(source[field] for field in Quota._fields))


_KINDS = {"step": _step, "trace": _trace, "acquire": _acquire, "queue": _queue}
