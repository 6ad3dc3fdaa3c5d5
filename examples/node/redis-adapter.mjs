// Connects a limiter that uses Redis to bucketproof. This is the only file to edit.

// Keep this import first, so that your modules load on the fake clock.
import { serve } from "./protocol.mjs";
import { RateLimiter } from "./redis-bucket.mjs";
// @ts-ignore: `npm install redis`
import { createClient } from "redis";

const hello = {
  name: "node",
  // Those that your limiter has no function for are left out. So is "keys", if `key` is not used.
  suites: ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"],
  // Its deliberate limits. Redis tells the time in microseconds.
  traits: { clock_resolution_ns: 1000 },
};

// The private server that `bucketproof check` starts. Every case finds it empty.
const url = process.env.BUCKETPROOF_REDIS_URL;
if (!url) throw new Error("BUCKETPROOF_REDIS_URL is not set: check with --with-redis");
const client = await createClient({ url }).connect();

/**
 * Makes a new limiter. The server, Date and timers already follow the fake clock.
 * @type {import("./protocol.mjs").NewLimiter}
 */
const newLimiter = (quota) => {
  // PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
  //
  //     const limiter = new MyLimiter(client, quota.capacity, quota.refill_rate);
  //     return { take: async (key, cost) => ({ allowed: await limiter.allow(key, cost) }) };
  const limiter = new RateLimiter(client, quota.capacity, quota.refill_rate);
  return { take: (key, cost) => limiter.take(key, cost) };
};

await serve(hello, newLimiter);
