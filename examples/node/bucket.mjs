// A token bucket rate limiter, with a bucket per key. Copy it freely.

import { setTimeout } from "node:timers/promises";

const JSON_NUMBER = /^[ \t\r\n]*-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?[ \t\r\n]*$/;
const FIRST_SWEEP = 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * The answer to one request.
 * @typedef {object} Decision
 * @property {boolean} allowed
 * @property {number} tokens_available
 * @property {number} tokens_remaining
 * @property {number} tokens_consumed
 * @property {number} deficit
 * @property {number} wait_seconds
 * @property {boolean} can_satisfy false: no wait is long enough
 * @property {number | null} reset_seconds until the bucket is full; null: never
 */

/** @typedef {{ tokens: number, sinceNs: bigint }} Balance */

/**
 * Buckets start full and gain `refillRate` tokens a second.
 * A bad number throws a RangeError whose message starts with its name.
 */
export class RateLimiter {
  /** Tells bucketproof that the sample is what runs. Leave it out of a copy. */
  static made = 0;
  #quota;
  #nowNs;
  #sleep;
  #latestNs;
  /** @type {Map<string, Balance>} */
  #balances = new Map();
  /** @type {Balance} */
  #untouched;
  #sweepAt = FIRST_SWEEP;

  /**
   * @param {number} capacity
   * @param {number} refillRate
   * @param {() => bigint} nowNs
   * @param {(ms: number, signal?: AbortSignal) => Promise<void>} sleep
   */
  constructor(
    capacity,
    refillRate,
    nowNs = process.hrtime.bigint,
    sleep = (ms, signal) => setTimeout(ms, undefined, { signal }),
  ) {
    RateLimiter.made++;
    this.#sleep = sleep;
    this.#quota = checkedQuota(capacity, refillRate);
    this.#nowNs = nowNs;
    this.#latestNs = nowNs();
    this.#untouched = { tokens: this.#quota.capacity, sinceNs: this.#latestNs };
  }

  /**
   * Takes tokens from the bucket of `key`: all of them, or none.
   * @param {string} key
   * @param {number} requestCount
   * @returns {Decision}
   */
  take(key = "", requestCount = 1) {
    this.#readClock();
    const tokens = this.#tokens(this.#balances.get(key) ?? this.#untouched);
    const decision = this.#spend(tokens, requestCount);
    // A denial stores nothing, so polling cannot pile up rounding errors.
    if (decision.allowed) this.#store(key, decision.tokens_remaining);
    return decision;
  }

  /**
   * Sleeps until it has the tokens. Callers are served in order.
   * @param {string} key
   * @param {number} requestCount
   * @param {AbortSignal} [signal]
   */
  async acquire(key = "", requestCount = 1, signal) {
    this.#readClock();
    const before = this.#balances.get(key) ?? this.#untouched;
    const decision = this.#spend(this.#tokens(before), requestCount);
    if (!decision.can_satisfy) throw new RangeError(`request_count of ${requestCount} can never be served`);
    // It spends ahead, and sleeps until the debt is earned back.
    const reserved = this.#store(key, decision.allowed ? decision.tokens_remaining : -decision.deficit);
    const dueNs = this.#nowNs() + BigInt(Math.ceil(decision.wait_seconds * 1e9));
    try {
      while (this.#nowNs() < dueNs) {
        await this.#sleep(Math.min(Number(dueNs - this.#nowNs()) / 1e6, LONGEST_TIMER_MS), signal);
      }
    } catch (error) {
      // With others behind, a refund would give two callers the same slot.
      if (this.#balances.get(key) === reserved) this.#balances.set(key, before);
      throw error;
    }
  }

  /**
   * Changes the quota from now on. Balances are kept, up to the new capacity.
   * @param {number} capacity
   * @param {number} refillRate
   */
  retune(capacity, refillRate) {
    const quota = checkedQuota(capacity, refillRate);
    this.#readClock();
    for (const [key, balance] of this.#balances) {
      this.#balances.set(key, { tokens: this.#tokens(balance), sinceNs: this.#latestNs });
    }
    this.#untouched = { tokens: this.#tokens(this.#untouched), sinceNs: this.#latestNs };
    this.#quota = quota;
  }

  /**
   * Decides on a balance that you store yourself, `elapsed` seconds old.
   * @param {number} tokens
   * @param {number} elapsed
   * @param {number} requestCount
   * @returns {Decision}
   */
  decide(tokens, elapsed, requestCount) {
    const available = this.#refilled(
      checked("tokens", tokens, "0 or more"),
      checked("elapsed", elapsed, "0 or more"),
    );
    return this.#spend(available, requestCount);
  }

  /**
   * @param {string} key
   * @param {number} tokens
   */
  #store(key, tokens) {
    const balance = { tokens, sinceNs: this.#latestNs };
    this.#balances.set(key, balance);
    if (this.#balances.size >= this.#sweepAt) this.#forgetFullBuckets();
    return balance;
  }

  #readClock() {
    // A clock that steps back must not earn the same seconds twice.
    const nowNs = this.#nowNs();
    if (nowNs > this.#latestNs) this.#latestNs = nowNs;
  }

  /** @param {Balance} balance */
  #tokens({ tokens, sinceNs }) {
    return this.#refilled(tokens, Number(this.#latestNs - sinceNs) / 1e9);
  }

  /**
   * @param {number} tokens
   * @param {number} elapsed
   */
  #refilled(tokens, elapsed) {
    return Math.min(this.#quota.capacity, tokens + elapsed * this.#quota.refillRate);
  }

  /**
   * @param {number} available
   * @param {number} requestCount
   * @returns {Decision}
   */
  #spend(available, requestCount) {
    const cost = checked("request_count", requestCount, "above 0");
    const { capacity } = this.#quota;
    const allowed = available >= cost;
    const deficit = allowed ? 0 : cost - available;
    const left = allowed ? available - cost : available;
    const wait = cost <= capacity ? this.#timeToEarn(deficit) : null;
    return {
      allowed,
      tokens_available: available,
      tokens_remaining: left,
      tokens_consumed: allowed ? cost : 0,
      deficit,
      wait_seconds: wait ?? 0,
      can_satisfy: wait !== null,
      reset_seconds: this.#timeToEarn(capacity - left),
    };
  }

  /** @param {number} tokens */
  #timeToEarn(tokens) {
    if (this.#quota.refillRate === 0) return tokens ? null : 0;
    return Math.min(tokens / this.#quota.refillRate, Number.MAX_VALUE);
  }

  #forgetFullBuckets() {
    for (const [key, balance] of this.#balances) {
      if (this.#tokens(balance) >= this.#quota.capacity) this.#balances.delete(key);
    }
    this.#sweepAt = Math.max(FIRST_SWEEP, 2 * this.#balances.size);
  }
}

/**
 * @param {number} capacity
 * @param {number} refillRate
 */
function checkedQuota(capacity, refillRate) {
  return {
    capacity: checked("capacity", capacity, "above 0"),
    refillRate: checked("refill_rate", refillRate, "0 or more"),
  };
}

/**
 * Accepts a number, or text that holds one, such as an environment variable.
 * @param {string} name
 * @param {unknown} value
 * @param {"above 0" | "0 or more"} least
 * @returns {number}
 */
function checked(name, value, least) {
  const number = typeof value === "string" && JSON_NUMBER.test(value) ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) {
    if (least === "above 0" ? number > 0 : number >= 0) return number;
  }
  throw new RangeError(`${name} must be a finite number, ${least}`);
}
