const JSON_NUMBER = /^[ \t\r\n]*-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?[ \t\r\n]*$/;
const FIRST_SWEEP = 1024;

export class RateLimiter {
  #quota;
  #nowNs;
  #latestNs;
  #balances = new Map();
  #untouched;
  #sweepAt = FIRST_SWEEP;

  constructor(capacity, refillRate, nowNs = process.hrtime.bigint) {
    this.#quota = checkedQuota(capacity, refillRate);
    this.#nowNs = nowNs;
    this.#latestNs = nowNs();
    this.#untouched = { tokens: this.#quota.capacity, sinceNs: this.#latestNs };
  }

  take(key = "", requestCount = 1) {
    this.#readClock();
    const tokens = this.#tokens(this.#balances.get(key) ?? this.#untouched);
    const decision = this.#spend(tokens, requestCount);
    if (decision.allowed) {
      this.#balances.set(key, { tokens: decision.tokens_remaining, sinceNs: this.#latestNs });
      if (this.#balances.size >= this.#sweepAt) this.#forgetFullBuckets();
    }
    return decision;
  }

  retune(capacity, refillRate) {
    const quota = checkedQuota(capacity, refillRate);
    this.#readClock();
    for (const balance of [this.#untouched, ...this.#balances.values()]) {
      balance.tokens = this.#tokens(balance);
      balance.sinceNs = this.#latestNs;
    }
    this.#quota = quota;
  }

  decide(tokens, elapsed, requestCount) {
    const available = this.#refilled(
      checked("tokens", tokens, "0 or more"),
      checked("elapsed", elapsed, "0 or more"),
    );
    return this.#spend(available, requestCount);
  }

  #readClock() {
    const nowNs = this.#nowNs();
    if (nowNs > this.#latestNs) this.#latestNs = nowNs;
  }

  #tokens({ tokens, sinceNs }) {
    return this.#refilled(tokens, Number(this.#latestNs - sinceNs) / 1e9);
  }

  #refilled(tokens, elapsed) {
    return Math.min(this.#quota.capacity, tokens + elapsed * this.#quota.refillRate);
  }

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

function checkedQuota(capacity, refillRate) {
  return {
    capacity: checked("capacity", capacity, "above 0"),
    refillRate: checked("refill_rate", refillRate, "0 or more"),
  };
}

function checked(name, value, least) {
  const number = typeof value === "string" && JSON_NUMBER.test(value) ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) {
    if (least === "above 0" ? number > 0 : number >= 0) return number;
  }
  throw new RangeError(`${name} must be a finite number, ${least}`);
}
