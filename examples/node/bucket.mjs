// A token bucket rate limiter, with a bucket per key. Copy it freely.

const JSON_NUMBER = /^[ \t\r\n]*-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?[ \t\r\n]*$/;
const FIRST_SWEEP = 1024;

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
 */

/** @typedef {{ tokens: number, sinceNs: bigint }} Balance */

/**
 * Buckets start full and gain `refillRate` tokens a second.
 * A bad number throws a RangeError whose message starts with its name.
 */
export class RateLimiter {
  #quota;
  #nowNs;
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
   */
  constructor(capacity, refillRate, nowNs = process.hrtime.bigint) {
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
    if (decision.allowed) {
      this.#balances.set(key, { tokens: decision.tokens_remaining, sinceNs: this.#latestNs });
      if (this.#balances.size >= this.#sweepAt) this.#forgetFullBuckets();
    }
    return decision;
  }

  /**
   * Changes the quota from now on. Balances are kept, up to the new capacity.
   * @param {number} capacity
   * @param {number} refillRate
   */
  retune(capacity, refillRate) {
    const quota = checkedQuota(capacity, refillRate);
    this.#readClock();
    for (const balance of [this.#untouched, ...this.#balances.values()]) {
      balance.tokens = this.#tokens(balance);
      balance.sinceNs = this.#latestNs;
    }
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
    const { capacity, refillRate } = this.#quota;
    const allowed = available >= cost;
    const deficit = allowed ? 0 : cost - available;
    const worthWaiting = !allowed && refillRate > 0 && cost <= capacity;
    return {
      allowed,
      tokens_available: available,
      tokens_remaining: allowed ? available - cost : available,
      tokens_consumed: allowed ? cost : 0,
      deficit,
      wait_seconds: worthWaiting ? Math.min(deficit / refillRate, Number.MAX_VALUE) : 0,
      can_satisfy: allowed || worthWaiting,
    };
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
