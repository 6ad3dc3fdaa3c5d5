// Limiters on one shared connection. OPTIONS names the client, and DESIGN the limiter.

import { readFileSync } from "node:fs";
import { serve } from "./protocol.mjs";

const { DESIGN, OPTIONS, BUCKETPROOF_REDIS_URL: url } = process.env;
const SCRIPT = readFileSync("limiter.lua", "utf8");

const connect = async () => {
  if (OPTIONS === "ioredis") {
    const client = new (await import("ioredis")).Redis(url);
    client.defineCommand("take", { numberOfKeys: 1, lua: SCRIPT });
    return { client, take: (key, args) => client.take(key, ...args) };
  }
  const client = await (await import("redis")).createClient({ url }).connect();
  const sha = await client.scriptLoad(SCRIPT);
  return { client, take: (key, args) => client.evalSha(sha, { keys: [key], arguments: args }) };
};
const { client, take } = await connect();

const spend = async (quota, clock, key, cost) => {
  const nowMs = clock.nowMs();
  const [stored, atMs] = JSON.parse(await client.get(key)) ?? [quota.capacity, nowMs];
  const tokens = Math.min(quota.capacity, stored + ((nowMs - atMs) / 1000) * quota.refill_rate);
  return tokens >= cost && JSON.stringify([tokens - cost, nowMs]);
};

const designs = {
  script: async (quota, _clock, key, cost) => {
    const [allowed] = await take(key, [quota.capacity, quota.refill_rate, cost].map(String));
    return allowed === 1;
  },
  plain: async (quota, clock, key, cost) => {
    const spent = await spend(quota, clock, key, cost);
    return Boolean(spent && (await client.set(key, spent)));
  },
  // Wrong here: one caller's EXEC ends every other caller's WATCH.
  watch: async (quota, clock, key, cost) => {
    for (;;) {
      await client.watch(key);
      const spent = await spend(quota, clock, key, cost);
      if (!spent || (await client.multi().set(key, spent).exec())) return Boolean(spent);
    }
  },
};

await serve({ name: DESIGN, suites: ["trace", "keys", "race"], traits: {} }, (quota, clock) => ({
  take: async (key, cost) => ({ allowed: await designs[DESIGN](quota, clock, key, cost) }),
}));
process.exit();
