-- Puts one call on the virtual clock. It follows the program of clock/source.rs.
--
-- Nothing lasts from one call to the next, so deadlines and events are kept in a database beyond the client's sixteen.
-- luacheck: read globals TIMELESS new_clock cmsgpack, ignore 211/enter

local OWN_DATABASE = 16

-- Takes the six arguments that Moment::arguments in moment.rs puts last.
local function enter(args)
  local last = #args
  local expiry_ms, time_ms, seconds, micros, home, detail = unpack(args, last - 5)
  for index = last - 5, last do
    args[index] = nil
  end
  local clock

  -- A script that may not write has set no deadline, and its events are lost.
  local function aside(...)
    redis.call("SELECT", OWN_DATABASE)
    local reply = redis.pcall(...)
    redis.call("SELECT", clock.database())
    return reply
  end

  local function tell(kind, ...)
    if detail ~= "none" or kind == "refusal" then
      aside("RPUSH", "events", cmsgpack.pack({ kind, ... }))
    end
  end

  local deadlines = {}

  function deadlines.add(database, key, deadline, set_at_ms)
    aside("ZADD", "deadlines", "LT", string.format("%d", deadline), database .. ":" .. key)
    if set_at_ms then
      tell("deadline", key, deadline, set_at_ms)
    end
  end

  function deadlines.take_before()
    local taken = {}
    for index, entry in ipairs(aside("ZRANGEBYSCORE", "deadlines", "-inf", "(" .. expiry_ms)) do
      local database, key = string.match(entry, "^(%d+):(.*)$")
      taken[2 * index - 1], taken[2 * index] = tonumber(database), key
    end
    aside("ZREMRANGEBYSCORE", "deadlines", "-inf", "(" .. expiry_ms)
    return taken
  end

  clock = new_clock(TIMELESS, deadlines, tell, tonumber(home))
  clock.set(tonumber(expiry_ms), seconds, micros, tonumber(time_ms))
  return clock, detail == "commands" and tell
end
