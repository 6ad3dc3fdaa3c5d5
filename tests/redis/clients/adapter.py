"""Limiters on redis-py, right and wrong. DESIGN names one, and OPTIONS has words that change it."""

import math
import os
import threading
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from typing import Any

import redis
from protocol import Clock, Limiter, Quota, serve

DESIGN = os.environ["DESIGN"]
OPTIONS = dict(word.partition("=")[::2] for word in os.environ["OPTIONS"].split())
URL = os.environ["BUCKETPROOF_REDIS_URL"]
SWAP = """if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) return 1"""
real_sleep = threading.Event().wait


def connect() -> Any:
    if "cluster" in OPTIONS:
        return redis.RedisCluster.from_url(URL)
    size, protocol = int(OPTIONS.get("pool", 100)), int(OPTIONS.get("resp", 2))
    pool = redis.BlockingConnectionPool.from_url(URL, max_connections=size, protocol=protocol)
    return redis.Redis(connection_pool=pool)


SHARED = connect()
MUTEX = threading.Lock() if "mutex" in OPTIONS else nullcontext()


class Bucket:
    def __init__(self, quota: Quota, clock: Clock) -> None:
        self.quota, self.clock = quota, clock

    def spend(self, client: Any, stored: bytes | None, cost: float) -> str | None:
        """What to store, if the request is allowed."""
        now_us = self.clock.now_ns() // 1000
        if "time" in OPTIONS:
            seconds, micros = client.time()
            now_us = seconds * 10**6 + micros
        tokens, at_us = map(float, stored.split()) if stored else (self.quota.capacity, now_us)
        tokens = min(self.quota.capacity, tokens + (now_us - at_us) / 1e6 * self.quota.refill_rate)
        return f"{tokens - cost} {now_us}" if tokens >= cost else None

    def ttl_ms(self) -> int:
        fill_ms = math.ceil(self.quota.capacity / self.quota.refill_rate * 1000)
        return int(OPTIONS.get("ttl", min(fill_ms + 1000, 2**52)))

    def attempts(self) -> Any:
        return range(int(OPTIONS["attempts"])) if "attempts" in OPTIONS else count()

    def plain(self, client: Any, key: str, cost: float) -> bool:
        spent = self.spend(client, client.get(key), cost)
        return bool(spent and client.set(key, spent, px=self.ttl_ms()))

    def watch(self, client: Any, key: str, cost: float) -> bool:
        with client.pipeline() as pipe:
            for attempt in self.attempts():
                pipe.watch(key)
                if not (spent := self.spend(pipe, pipe.get(key), cost)):
                    return False
                pipe.multi()
                try:
                    return bool(pipe.set(key, spent).pexpire(key, self.ttl_ms()).execute())
                except redis.WatchError:
                    real_sleep(0.001 * 2**attempt if "backoff" in OPTIONS else 0)
        if "raises" in OPTIONS:
            raise TimeoutError("too much contention")
        return False

    def swap(self, client: Any, key: str, cost: float) -> bool:
        for _ in self.attempts():
            stored = client.get(key)
            if not (spent := self.spend(client, stored, cost)):
                return False
            if client.register_script(SWAP)([key], [stored or "", spent, self.ttl_ms()]):
                return True
        return False

    def lock(self, client: Any, key: str, cost: float) -> bool:
        if "peek" in OPTIONS and not self.spend(client, client.get(key), cost):
            return False
        for _ in self.attempts():
            if client.set(f"{key}:lock", uuid.uuid4().hex, nx=True, px=5000):
                allowed = self.plain(client, key, cost)
                client.delete(f"{key}:lock")
                return allowed
            real_sleep(float(OPTIONS.get("nap", 0)))
        return False

    def library_lock(self, client: Any, key: str, cost: float) -> bool:
        with client.lock(f"{key}:lock", timeout=5, sleep=0.01):
            return self.plain(client, key, cost)

    def elsewhere(self, _client: Any, _key: str, _cost: float) -> bool:
        return True


def new_limiter(quota: Quota, clock: Clock) -> Limiter:
    if "flushes" in OPTIONS:
        SHARED.flushall()
    design: Callable[[Any, str, float], bool] = getattr(Bucket(quota, clock), DESIGN)

    def take(key: str, cost: float) -> dict[str, Any]:
        client = connect() if "reconnects" in OPTIONS else SHARED
        with MUTEX:
            allowed = design(client, key, cost)
        if client is not SHARED:
            client.connection_pool.disconnect()
        return {"allowed": allowed}

    return Limiter(take=take)


serve(DESIGN, ["trace", "keys", "race"], {"zero_rate": False}, new_limiter)
