-- The kit's own commands, named by ARGV[1]. It follows enter.lua.
-- luacheck: read globals OWN_DATABASE TIMELESS cmsgpack enter new_clock

local chore = ARGV[1]

if chore == "relay" then
  -- A client's plain command that may need the clock.
  return enter(ARGV).pcall(unpack(ARGV, 2))
elseif chore == "sweep" then
  redis.call("SELECT", OWN_DATABASE)
  if redis.call("ZCOUNT", "deadlines", "-inf", "(" .. ARGV[2]) > 0 then
    redis.call("SELECT", 0)
    enter(ARGV).sweep()
  end
  return 0
end

-- "events" hands them over; so does "clear", which also deletes every key.
local events = {}
if chore == "clear" then
  local function tell(...)
    events[#events + 1] = { ... }
  end
  new_clock(TIMELESS, nil, tell, 0).clear(true)
end
redis.call("SELECT", OWN_DATABASE)
for _, packed in ipairs(redis.call("LRANGE", "events", 0, -1)) do
  events[#events + 1] = cmsgpack.unpack(packed)
end
redis.call("DEL", "events", chore == "clear" and "deadlines" or "events")
return events
