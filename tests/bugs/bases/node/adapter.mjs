import { RateLimiter } from "./bucket.mjs";
import { serve } from "./protocol.mjs";

const hello = {
  name: "node-sample",
  suites: ["step", "validation", "trace", "rewind", "keys", "retune", "race"],
  traits: {},
};

const newLimiter = (quota, clock) => {
  const limiter = new RateLimiter(quota.capacity, quota.refill_rate, clock.nowNs);
  return {
    take: (key, cost) => limiter.take(key, cost),
    retune: (next) => limiter.retune(next.capacity, next.refill_rate),
    step: (tokens, elapsed, cost) => limiter.decide(tokens, elapsed, cost),
  };
};

await serve(hello, newLimiter);
