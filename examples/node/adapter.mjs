// Connects a limiter to bucketproof. This is the only file to edit.

import { RateLimiter } from "./bucket.mjs";
import { serve } from "./protocol.mjs";

const hello = {
  name: "node-sample",
  // Keep the suites that your limiter can take. Most take ["trace"] alone.
  suites: ["step", "validation", "trace", "rewind", "keys", "retune", "race"],
  // Its deliberate limits, such as { whole_tokens: true, clock_resolution_ns: 1_000_000 }.
  traits: {},
};

/**
 * Makes a new, full limiter that reads the time from `clock`.
 * @type {import("./protocol.mjs").NewLimiter}
 */
const newLimiter = (quota, clock) => {
  // PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
  //
  //     const limiter = new MyLimiter(quota.capacity, quota.refill_rate, clock.nowMs);
  //     return { take: (key, cost) => ({ allowed: limiter.allow(cost) }) };
  //
  // If it takes no clock, first set `performance.now = clock.nowMs`, or
  // `Date.now = () => Math.floor(clock.nowMs())` with the trait clock_resolution_ns: 1_000_000.
  const limiter = new RateLimiter(quota.capacity, quota.refill_rate, clock.nowNs);
  return {
    take: (key, cost) => limiter.take(key, cost),
    // Only for the retune suite.
    retune: (next) => limiter.retune(next.capacity, next.refill_rate),
    // Only for the step and validation suites.
    step: (tokens, elapsed, cost) => limiter.decide(tokens, elapsed, cost),
  };
};

await serve(hello, newLimiter);
