// The fake clock, which Date, performance, hrtime and timers follow. You need not edit this file.

import { appendFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { promisify } from "node:util";

export const REDIS_EVENTS = process.env.BUCKETPROOF_REDIS_EVENTS;
const TIMERS_PER_STEP = 1000;
const TIMERS_PER_WAIT = 100_000;
const UPTIME_NS = 100_000_000_000_000n; // Real monotonic clocks count from a recent time, too.
// The timers of Node itself and of Redis clients are about the network, and stay real.
const NETWORK_CODE = /\bnode:|node_modules[\\/](ioredis|iovalkey|redis|@redis|undici)[\\/]/;
const real = { ...timers, sleep: timerPromises.setTimeout };

/**
 * Under --with-redis, tells the private server what the case is doing.
 * @param {string} event
 */
export function tellRedis(event) {
  if (REDIS_EVENTS) appendFileSync(REDIS_EVENTS, `${event}\n`);
}

/** A wait went on for more timers than can be played. */
export class TooManyTimers extends Error {}

/** @type {Clock | undefined} */
let current;

/** The fake time since 1970. The newest clock is the time that the process sees. */
export class Clock {
  step = 0;
  /** @type {Set<Timer>} */
  timers = new Set();
  /** @type {NodeJS.Timeout[] | undefined} */
  realTimers;
  #epochS;
  #epochNs;
  #latestNs = 0n;
  /** The time since the case began. */
  atNs = 0n;

  /** @param {number} epochS */
  constructor(epochS) {
    this.#epochS = epochS;
    this.#epochNs = BigInt(epochS) * 1_000_000_000n;
    current = this;
  }

  /** Steps back in the rewind suite. */
  nowNs = () => this.#epochNs + this.atNs;
  /** Steps back in the rewind suite. */
  nowMs = () => this.#epochS * 1000 + Number(this.atNs) / 1e6;
  /** Stands in for process.hrtime.bigint. */
  monotonicNs = () => UPTIME_NS + this.#latestNs;
  /** Stands in for performance.now. */
  monotonicMs = () => Number(this.monotonicNs()) / 1e6;

  /**
   * Sleeps for exactly this long, where setTimeout takes at least a millisecond.
   * @param {number} ms
   * @param {AbortSignal} [signal]
   * @returns {Promise<void>}
   */
  sleep = (ms, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const timer = new Timer(this, ms, resolve, false);
      signal?.addEventListener("abort", () => (timer.close(), reject(signal.reason)), { once: true });
    });

  /** @param {number} ms */
  dueNs(ms) {
    return this.#latestNs + BigInt(Math.max(1, Math.ceil(ms * 1e6)));
  }

  /**
   * Sets the time, running timers on the way. After many, each runs just once more.
   * @param {bigint} toNs
   */
  async advance(toNs, everyTimer = false) {
    let left = everyTimer ? TIMERS_PER_WAIT : TIMERS_PER_STEP;
    for (let timer; (timer = this.#nextTimer()) && timer.dueNs <= toNs; ) {
      if (--left < 0 && everyTimer) throw new TooManyTimers();
      await this.#run(timer, left < 0 ? toNs : timer.dueNs);
    }
    this.set(toNs);
  }

  /**
   * Jumps from timer to timer.
   * @param {() => boolean} done
   */
  async advanceUntil(done) {
    await settle();
    for (let left = TIMERS_PER_WAIT, idleMs = 0; !done(); ) {
      const timer = this.#nextTimer();
      if (timer && --left < 0) throw new TooManyTimers();
      if (idleMs > (REDIS_EVENTS ? 60_000 : 1000)) throw new Error("acquire is waiting, and has set no timer to wake it");
      idleMs = timer ? 0 : idleMs + 1;
      await (timer ? this.#run(timer, timer.dueNs) : real.sleep(1));
    }
  }

  /**
   * Makes a call while the time stands still: its own sleeps pass in real time.
   * @template T
   * @param {() => T | Promise<T>} call
   */
  async finish(call) {
    this.realTimers = [];
    try {
      return await call();
    } finally {
      this.realTimers.forEach(real.clearTimeout);
      this.realTimers = undefined;
    }
  }

  /** @param {bigint} atNs */
  set(atNs) {
    this.atNs = atNs;
    if (atNs > this.#latestNs) this.#latestNs = atNs;
    if (REDIS_EVENTS) tellRedis(`step ${this.step} ${this.nowNs()}`);
  }

  #nextTimer() {
    let next;
    for (const timer of this.timers) if (!next || timer.dueNs < next.dueNs) next = timer;
    return next;
  }

  /**
   * @param {Timer} timer
   * @param {bigint} atNs
   */
  async #run(timer, atNs) {
    this.set(atNs);
    timer.fire();
    await settle();
  }
}

/** Lets promises run until they all wait. */
export async function settle() {
  for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => real.setImmediate(resolve));
}

/** Stands in for Node's Timeout. */
class Timer {
  dueNs = 0n;

  /**
   * @param {Clock} clock
   * @param {number} ms
   * @param {() => void} callback
   * @param {boolean} repeats
   */
  constructor(clock, ms, callback, repeats) {
    this.close = () => clock.timers.delete(this);
    this.refresh = () => {
      this.dueNs = clock.dueNs(ms);
      clock.timers.add(this);
      return this;
    };
    this.fire = () => {
      if (!this.close()) return;
      if (repeats) this.refresh();
      callback();
    };
    this.ref = this.unref = () => this;
    this.refresh();
    if (!repeats) clock.realTimers?.push(real.setTimeout(this.fire, Math.min(ms, 2 ** 31 - 1)));
  }
}

/** @param {unknown} ms As in Node, a delay that is too short or too long is one millisecond. */
const delay = (ms) => (Number(ms) >= 1 && Number(ms) < 2 ** 31 ? Number(ms) : 1);

/**
 * @param {Function} start
 * @param {boolean} repeats
 * @returns {(callback: Function, ms: unknown, ...rest: unknown[]) => unknown}
 */
const fakeTimer =
  (start, repeats) =>
  (callback, ms, ...rest) =>
    !current || NETWORK_CODE.test(new Error().stack?.split("\n")[2] ?? "")
      ? start(callback, ms, ...rest)
      : new Timer(current, delay(ms), () => callback(...rest), repeats);

/** @param {NodeJS.Timeout} timer */
const clear = (timer) => (timer instanceof Timer ? timer.close() : real.clearTimeout(timer));

/** @type {(ms?: number, value?: unknown, options?: { signal?: AbortSignal }) => Promise<unknown>} */
const sleep = (ms, value, options) =>
  current ? current.sleep(delay(ms), options?.signal).then(() => value) : real.sleep(ms, value, options);

const fakes = {
  setTimeout: Object.assign(fakeTimer(real.setTimeout, false), { [promisify.custom]: sleep }),
  setInterval: fakeTimer(real.setInterval, true),
  clearTimeout: clear,
  clearInterval: clear,
};
Object.assign(globalThis, fakes);
Object.assign(timers, fakes);
Object.assign(timerPromises, { setTimeout: sleep });

const [realDateNow, realMs, realNs] = [Date.now, performance.now.bind(performance), process.hrtime.bigint];
Date.now = () => (current ? Number(current.nowNs() / 1_000_000n) : realDateNow());
globalThis.Date = new Proxy(Date, {
  construct: (date, given, target) => Reflect.construct(date, given.length ? given : [Date.now()], target),
});
performance.now = () => current?.monotonicMs() ?? realMs();
const bigint = () => current?.monotonicNs() ?? realNs();
/** @type {(since?: [number, number]) => [number, number]} */
const hrtime = ([seconds, nanos] = [0, 0]) => {
  const ns = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
  return [Number(ns / 1_000_000_000n), Number(ns % 1_000_000_000n)];
};
process.hrtime = Object.assign(hrtime, { bigint });
syncBuiltinESMExports();
