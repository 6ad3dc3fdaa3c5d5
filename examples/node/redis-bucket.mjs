// A token bucket rate limiter on Redis, with node-redis. Copy it freely.

// A script is atomic even on a shared connection, where WATCH is not.
const TAKE = `
local capacity, rate, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call("TIME")
local now = time[1] * 1e6 + time[2]
local stored = redis.call("HMGET", KEYS[1], "tokens", "since", "latest")
local tokens, since = tonumber(stored[1]) or capacity, tonumber(stored[2]) or now
-- A clock that steps back must not earn the same seconds twice.
local latest = math.max(now, tonumber(stored[3]) or now)
local available = math.min(capacity, tokens + (latest - since) / 1e6 * rate)
local allowed = available >= cost
-- A denial keeps the stored balance, so polling cannot pile up rounding errors.
if allowed then
  available = available - cost
  tokens, since = available, latest
end
local function exact(number) return string.format("%.17g", number) end
redis.call("HSET", KEYS[1], "tokens", exact(tokens), "since", exact(since), "latest", exact(latest))
local ttl = (capacity - available) / rate * 1000 + (latest - now) / 1000 + 1000
if ttl < 1e15 then
  redis.call("PEXPIRE", KEYS[1], string.format("%.0f", ttl))
else
  redis.call("PERSIST", KEYS[1])
end
return {allowed and 1 or 0, exact(available)}`;

/** Buckets start full and gain `refillRate` tokens a second, on the server's clock. */
export class RateLimiter {
  /** Tells bucketproof that the sample is what runs. Leave it out of a copy. */
  static made = 0;

  /**
   * @param {{ eval(script: string, options: { keys: string[], arguments: string[] }): Promise<unknown> }} client
   * @param {number} capacity
   * @param {number} refillRate
   */
  constructor(client, capacity, refillRate) {
    RateLimiter.made++;
    this.client = client;
    this.capacity = capacity;
    this.refillRate = refillRate;
  }

  /**
   * Takes tokens from the bucket of `key`: all of them, or none.
   * @param {string} key
   */
  async take(key, cost = 1) {
    if (!(cost > 0)) throw new RangeError("cost must be above 0");
    const { client, capacity, refillRate } = this;
    const options = { keys: [`bucket:${key}`], arguments: [capacity, refillRate, cost].map(String) };
    const [taken, tokens] = /** @type {unknown[]} */ (await client.eval(TAKE, options)).map(Number);
    const worthWaiting = !taken && refillRate > 0 && cost <= capacity;
    return {
      allowed: taken === 1,
      tokens_remaining: tokens,
      wait_seconds: worthWaiting ? (cost - tokens) / refillRate : 0,
      can_satisfy: taken === 1 || worthWaiting,
    };
  }
}
