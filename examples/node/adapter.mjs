// Connects a limiter to bucketproof. This is the only file to edit.

// Keep this import first, so that your modules load on the fake clock.
import { serve } from "./protocol.mjs";
import { RateLimiter } from "./bucket.mjs";

const hello = {
  name: "node",
  // Those that your limiter has no function for are left out. So is "keys", if `key` is not used.
  suites: ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"],
  // Its deliberate limits. One that reads Date has { clock_resolution_ns: 1_000_000 }.
  traits: {},
};

/**
 * Makes a new limiter. Date, performance.now, process.hrtime and timers already follow `clock`.
 * @type {import("./protocol.mjs").NewLimiter}
 */
const newLimiter = (quota, clock) => {
  // PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
  //
  //     const limiter = new MyLimiter(quota.capacity, quota.refill_rate);
  //     return { take: (key, cost) => ({ allowed: limiter.allow(cost) }) };
  const limiter = new RateLimiter(quota.capacity, quota.refill_rate, clock.nowNs, clock.sleep);
  return {
    // Each of these may be left out, and each may be async.
    take: (key, cost) => limiter.take(key, cost),
    acquire: (key, cost, signal) => limiter.acquire(key, cost, signal),
    retune: (next) => limiter.retune(next.capacity, next.refill_rate),
    step: (tokens, elapsed, cost) => limiter.decide(tokens, elapsed, cost),
  };
};

await serve(hello, newLimiter);
