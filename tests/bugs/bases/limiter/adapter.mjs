import { TokenBucket } from "./limiter/index.js";
import { serve } from "./protocol.mjs";

const hello = {
  name: "limiter",
  suites: ["trace", "race"],
  // A rate of 0 means "no limit", and waits are whole milliseconds.
  traits: { zero_rate: false, wait_resolution_ns: 1_000_000, max_tokens: Number.MAX_SAFE_INTEGER },
};

await serve(hello, (quota, clock) => {
  performance.now = clock.nowMs;
  const bucket = new TokenBucket({
    bucketSize: quota.capacity,
    tokensPerInterval: quota.refill_tokens,
    interval: quota.refill_period_s * 1000,
  });
  bucket.content = quota.capacity; // It starts empty.
  return {
    take(_key, cost) {
      const allowed = bucket.tryRemoveTokens(cost);
      // An oversize request is refused before the refill: the balance is stale, and asking for the wait throws.
      if (cost > quota.capacity) return { allowed };
      const wait_seconds = allowed ? 0 : bucket.getWaitTime(cost) / 1000;
      return { allowed, tokens_remaining: bucket.content, wait_seconds };
    },
  };
});
