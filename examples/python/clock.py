"""The fake clock, which `time`, `threading` and `asyncio` follow. You need not edit this file."""

from __future__ import annotations

import asyncio
import datetime
import heapq
import itertools
import math
import os
import selectors
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from fractions import Fraction
from queue import SimpleQueue
from typing import Any

real_now, real_sleep = time.monotonic, time.sleep
REDIS_EVENTS = os.environ.get("BUCKETPROOF_REDIS_EVENTS")
_TIMERS_PER_STEP = 1000
_TIMERS_PER_WAIT = 100_000
_UPTIME_NS = 100_000 * 10**9  # Real monotonic clocks count from a recent time, too.
_order = itertools.count()


def tell_redis(*words: object) -> None:
    """Under --with-redis, tells the private server what the case is doing."""
    if REDIS_EVENTS:
        with open(REDIS_EVENTS, "ab", buffering=0) as events:
            events.write(f"{' '.join(map(str, words))}\n".encode())


class TooManyTimers(BaseException):
    """A wait went on for more timers than can be played. No limiter should catch this."""


class _Datetime(datetime.datetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)


class Clock:
    """The fake time since 1970. Inside `with`, it is the time that the process sees."""

    current: Clock | None = None
    datetime = _Datetime
    _thread_timeout = 1.0

    def __init__(self, ns: int) -> None:
        self.ns = self._latest_ns = ns
        self._boot_ns = ns - _UPTIME_NS
        self.step = self._fired = 0
        self.caller_may_wait = False
        self._timers: list[tuple[int, int, Callable[[], object]]] = []
        self._threads: dict[threading.Thread, _Pause | None] = {}  # None while it runs.

    def now_ns(self) -> int:
        """Stands in for time.time_ns. It steps back in the rewind suite."""
        return self.ns

    def now(self) -> float:
        """Stands in for time.time. It steps back in the rewind suite."""
        return self.ns / 10**9

    def monotonic_ns(self) -> int:
        """Stands in for time.monotonic_ns."""
        return self._latest_ns - self._boot_ns

    def monotonic(self) -> float:
        """Stands in for time.monotonic."""
        return self.monotonic_ns() / 10**9

    def sleep(self, seconds: float) -> None:
        """Stands in for time.sleep."""
        if seconds < 0 or not self._fakes_waits():
            real_sleep(seconds)
        else:
            _Pause(self).wait(seconds)

    def __enter__(self) -> Clock:
        Clock.current = self
        return self

    def __exit__(self, *_error: object) -> None:
        for task in asyncio.all_tasks(LOOP):
            task.cancel()
        self.settle()
        Clock.current = None
        for pause in list(self._threads.values()):
            if pause and pause.timed:
                pause.end(None)

    def advance(self, to_ns: int, *, every_timer: bool = False) -> None:
        """Sets the time, running timers on the way. After many, each runs just once more."""
        self.settle()
        self._fired = 0
        while self._timers and self._timers[0][0] <= to_ns:
            skip = self._fired >= _TIMERS_PER_STEP and not every_timer
            self._run_timer(to_ns if skip else self._latest_ns)
        self._set(to_ns)

    def advance_until(self, done: Callable[[], bool]) -> None:
        """Jumps from timer to timer."""
        while True:
            give_up = real_now() + (60 if REDIS_EVENTS else 1)
            self.settle()
            while not (done() or self._timers):
                if real_now() > give_up:
                    raise RuntimeError("acquire is waiting, and has set no timer to wake it")
                self._await_input()
            if done():
                return
            self._run_timer(self._latest_ns)

    def finish(self, call: Awaitable[Any]) -> Any:
        """Awaits a call while the time stands still: its own sleeps pass in real time."""
        older, began = next(_order), real_now()
        task = asyncio.ensure_future(call, loop=LOOP)
        self.settle()
        while not task.done():
            slept_ns = self._latest_ns + (real_now() - began) * 1e9
            for timer in [it for it in self._timers if it[1] > older and it[0] <= slept_ns]:
                self._timers.remove(timer)
                heapq.heapify(self._timers)
                timer[2]()
            self._await_input()
        return task.result()

    def settle(self) -> None:
        """Lets tasks and background threads run until they all wait."""
        for _ in range(1000):
            if self._threads:
                self._settle_threads()
            if not LOOP.has_work():
                return
            LOOP.run_once()

    def _settle_threads(self) -> None:
        give_up = real_now() + Clock._thread_timeout
        while running := [thread for thread, pause in self._threads.copy().items() if not pause]:
            if real_now() > give_up:  # They wait in a way that cannot be seen from here.
                Clock._thread_timeout = 0.01
            for thread in running:
                if real_now() > give_up or thread not in threading.enumerate():
                    self._threads.pop(thread, None)
            real_sleep(0)

    def _await_input(self) -> None:
        if not LOOP.has_work():
            LOOP.selector.select(0.001)
        LOOP.run_once()
        self.settle()

    def _set(self, ns: int) -> None:
        self.ns, self._latest_ns = ns, max(ns, self._latest_ns)
        if REDIS_EVENTS:
            tell_redis("step", self.step, ns)

    def _add_timer(self, seconds: float | Fraction, fire: Callable[[], object]) -> None:
        due_ns = self._latest_ns + max(1, math.ceil(min(seconds, 10**9) * 10**9))
        heapq.heappush(self._timers, (due_ns, next(_order), fire))

    def _run_timer(self, earliest_ns: int) -> None:
        self._fired += 1
        if self._fired > _TIMERS_PER_WAIT:
            raise TooManyTimers
        due_ns, _, fire = heapq.heappop(self._timers)
        self._set(max(due_ns, earliest_ns))
        fire()
        self.settle()

    def _fakes_waits(self) -> bool:
        thread = threading.current_thread()
        if thread is threading.main_thread():
            return self.caller_may_wait
        return thread in self._threads


class _Pause:
    """One wait of one thread, which a timer or a Condition ends."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._thread, self.timed = clock, threading.current_thread(), False
        self._notified: SimpleQueue[bool | None] = SimpleQueue()

    def wait(self, seconds: float | None) -> bool:
        if seconds is not None:
            self.timed = True
            self._clock._add_timer(seconds, lambda: self.end(False))
        if self._thread is threading.main_thread():
            self._clock.advance_until(lambda: not self._notified.empty())
        elif self._notified.empty():
            self._clock._threads[self._thread] = self
        notified = self._notified.get()
        if notified is None:
            raise SystemExit  # The case is over.
        return notified

    def release(self) -> None:
        """What Condition.notify calls."""
        self.end(True)

    def end(self, notified: bool | None) -> None:
        if self._clock._threads.get(self._thread) is self:
            self._clock._threads[self._thread] = None
        self._notified.put(notified)


class _Loop(asyncio.SelectorEventLoop):
    """Keeps its timers on the fake clock."""

    _ready: list[asyncio.Handle]

    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        super().__init__(self.selector)

    def time(self) -> float:
        return time.monotonic()

    def call_later(self, delay: float, *call: Any, **context: Any) -> Any:  # type: ignore[override]
        handle: Any = asyncio.TimerHandle(self.time() + delay, call[0], call[1:], self, **context)
        if not Clock.current:
            return super().call_at(handle.when(), *call, **context)
        if not (REDIS_EVENTS and _inside_redis_client()):  # Its timeouts are about the network.
            Clock.current._add_timer(delay, lambda: self._ready.append(handle))
        return handle

    def call_at(self, when: float, *call: Any, **context: Any) -> Any:  # type: ignore[override]
        # The time is a float, and must be seen to have moved.
        when = max(when, math.nextafter(self.time(), math.inf))
        delay: Any = Fraction(min(when, 1e11)) - Fraction(time.monotonic_ns(), 10**9)
        return self.call_later(delay, *call, **context)

    def has_work(self) -> bool:
        return bool(self._ready) and not self.is_running()

    def run_once(self) -> None:
        if not self.is_running():
            self.stop()
            self.run_forever()


def _inside_redis_client() -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return any(module.startswith(("redis.", "valkey.")) for module in modules)


def _follow_clock(name: str, method: Callable[..., object]) -> None:
    real = getattr(time, name)
    setattr(time, name, lambda *it: method(Clock.current, *it) if Clock.current else real(*it))


def _start(thread: threading.Thread, real: Any = threading.Thread.start) -> None:
    # A pool's threads make calls, and are not the limiter's own.
    if Clock.current and not thread.name.startswith(("ThreadPoolExecutor", "asyncio")):
        Clock.current._threads[thread] = None
    real(thread)


def _wait(
    condition: Any, timeout: float | None = None, real: Any = threading.Condition.wait
) -> Any:
    if not (Clock.current and Clock.current._fakes_waits() and condition._is_owned()):
        return real(condition, timeout)
    pause = _Pause(Clock.current)
    condition._waiters.append(pause)
    held = condition._release_save()
    try:
        return pause.wait(timeout)
    finally:
        condition._acquire_restore(held)
        with suppress(ValueError):
            condition._waiters.remove(pause)


def _other_loops_time(_loop: object) -> float:
    """A loop such as asyncio.run's keeps real time, or a sleep in it would never end."""
    return real_now() if time.monotonic is _monotonic else time.monotonic()


_follow_clock("time", Clock.now)
_follow_clock("time_ns", Clock.now_ns)
_follow_clock("sleep", Clock.sleep)
for _name in ("monotonic", "perf_counter"):
    _follow_clock(_name, Clock.monotonic)
    _follow_clock(f"{_name}_ns", Clock.monotonic_ns)
_monotonic = vars(threading)["_time"] = time.monotonic
threading.Thread.start = _start  # type: ignore[method-assign, assignment]
threading.Condition.wait = _wait  # type: ignore[method-assign, assignment]
asyncio.BaseEventLoop.time = _other_loops_time  # type: ignore[method-assign, assignment]
LOOP = _Loop()
asyncio.set_event_loop(LOOP)
