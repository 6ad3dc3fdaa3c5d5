local LONGEST_MS = 2 ^ 52
local GRACE_MS = 1000

local capacity, rate, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local now_us
if ARGV[4] then
  now_us = (tonumber(ARGV[4]) or -1) * 1000
else
  local time = redis.call("TIME")
  now_us = time[1] * 1000000 + time[2]
end

local function is_amount(number)
  return number and number >= 0 and number < math.huge
end

if not (is_amount(capacity) and capacity > 0 and is_amount(rate) and is_amount(cost) and is_amount(now_us)) then
  return redis.error_reply("ERR capacity must be above 0, and rate, cost and time must be 0 or more")
end

local tokens, latest_us = capacity, now_us
local stored = redis.call("HMGET", KEYS[1], "tokens", "at_us", "capacity", "rate")
if stored[1] then
  local at_us = tonumber(stored[2])
  latest_us = math.max(now_us, at_us)
  local earned = (latest_us - at_us) / 1000000 * stored[4]
  tokens = math.min(stored[1] + earned, tonumber(stored[3]), capacity)
end

local function ms_until(balance)
  return math.ceil((balance - tokens) * 1000 / rate + (latest_us - now_us) / 1000)
end

local allowed, wait_ms = 0, -1
if tokens >= cost then
  allowed, wait_ms, tokens = 1, 0, tokens - cost
elseif rate > 0 and cost <= capacity then
  wait_ms = ms_until(cost)
end

local balance = string.format("%.17g", tokens)
redis.call("HSET", KEYS[1], "tokens", balance, "at_us", string.format("%d", latest_us),
  "capacity", ARGV[1], "rate", ARGV[2])

local ttl_ms = rate > 0 and ms_until(capacity) + GRACE_MS or math.huge
if ttl_ms < LONGEST_MS then
  redis.call("PEXPIRE", KEYS[1], string.format("%d", ttl_ms))
else
  redis.call("PERSIST", KEYS[1])
end

return { allowed, balance, wait_ms < LONGEST_MS and wait_ms or string.format("%.0f", wait_ms) }
