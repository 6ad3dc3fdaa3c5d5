-- Redis commands on a virtual clock.
--
-- A virtual deadline is stored as the key's real one, moved centuries ahead. So the server itself decides which writes
-- keep, clear or carry a TTL, and what NX, XX, GT and LT do. Only setting, reading and reaching a deadline happen here.
--
-- `timeless` names the commands that need no clock, with a space on each side of each. `deadlines` keeps the keys that
-- may expire. `tell` takes the events of journal.rs. `home` is the database in which each call starts.

local timeless, deadlines, tell, home = ...

local AHEAD_MS = 1e13
-- Beyond this a deadline is inexact as a double, and never comes. The server takes or refuses it as it is.
local FARTHEST_MS = 8e15
local DATABASES = 16

-- Refused even where this server is too old to know them, as is any name with a dot, which a module adds.
local TIMED = " GCRA HEXPIRE HEXPIREAT HEXPIRETIME HGETEX HPERSIST HPEXPIRE HPEXPIREAT HPEXPIRETIME HPTTL HSETEX"
  .. " HTTL INCREX MSETEX "

local real_call, real_pcall = redis.call, redis.pcall
local type, select, find, format, sub, upper = type, select, string.find, string.format, string.sub, string.upper

local clock = {}
local now_ms, seconds, micros, asked_ms
local database, databases_used = home, 1

local function select_database(index)
  if index ~= database then
    real_call("SELECT", index)
    database = index
  end
end

local function expire(key, deadline, at_once)
  real_call("DEL", key)
  tell("expiry", key, deadline, at_once)
end

-- The ms in the unit of a command or option such as PEXPIREAT or EX, and whether it counts from now.
local function scale_of(form)
  local ending = sub(form, -2)
  return sub(form, 1, 1) == "P" and 1 or 1000, ending ~= "AT" and ending ~= "ME"
end

-- The virtual deadline and the given number, or nothing if the server should judge the argument as it is.
local function deadline_of(value, unit_ms, is_relative)
  if type(value) == "number" then
    -- Servers differ in how they spell a number: some send 1e+8, and then refuse it.
    value = real_call("ECHO", value)
  end
  if type(value) == "string" and (find(value, "^%-?[1-9]%d*$") or value == "0") then
    value = value + 0
    local deadline = value * unit_ms + (is_relative and now_ms or 0)
    if -FARTHEST_MS < deadline and deadline < FARTHEST_MS then
      return deadline, value
    end
  end
end

-- Follows a command that may have given `key` this deadline.
local function gave(key, deadline, reply)
  if reply == 1 or type(reply) ~= "table" or not reply.err then
    if deadline > now_ms then
      deadlines.add(database, key, deadline, now_ms)
    elseif real_call("PEXPIRETIME", key) == deadline + AHEAD_MS then
      expire(key, deadline, true)
    end
  end
  return reply
end

local function refuse(name)
  tell("refusal", name)
  error(name .. " cannot follow the virtual clock", 0)
end

local function lists(names, name)
  return find(names, " " .. name .. " ", 1, true)
end

-- A command that is safe unless one of `words` comes among its arguments, from the one at `first` on.
local function unless(first, words, route)
  return function(run, name, ...)
    for index = first, select("#", ...) do
      local word = upper(tostring((select(index, ...))))
      if lists(words, word) then
        refuse(upper(name) .. " " .. word)
      end
    end
    if route then
      return route(run, name, ...)
    end
    return run(name, ...)
  end
end

-- A function that takes the real redis.call or redis.pcall and then the command; or false if that goes straight to the
-- server. A client's every call builds the clock anew, so each is made only when it is needed.
local function route_for(command)
  if command == "TIME" then
    return function(run, name, ...)
      now_ms = asked_ms or now_ms
      return select("#", ...) == 0 and { seconds, micros } or run(name, ...)
    end
  elseif lists(" EXPIRE PEXPIRE EXPIREAT PEXPIREAT ", command) then
    local unit_ms, is_relative = scale_of(command)
    return function(run, name, key, value, ...)
      local deadline = deadline_of(value, unit_ms, is_relative)
      if not deadline then
        local reply = run(name, key, value, ...)
        if reply == 1 and tonumber(value) <= 0 then
          expire(key, now_ms, true)
        end
        return reply
      end
      return gave(key, deadline, run("PEXPIREAT", key, format("%d", deadline + AHEAD_MS), ...))
    end
  elseif lists(timeless, command) then
    return false
  elseif command == "SETEX" or command == "PSETEX" then
    return function(run, name, ...)
      local key, ttl, value = ...
      local deadline, given = deadline_of(ttl, scale_of(command))
      if not deadline or given <= 0 or select("#", ...) ~= 3 then
        return run(name, ...)
      end
      return gave(key, deadline, run("SET", key, value, "PXAT", format("%d", deadline + AHEAD_MS)))
    end
  elseif command == "SET" or command == "GETEX" then
    return function(run, name, ...)
      local words, count, index = { ... }, select("#", ...), command == "SET" and 3 or 2
      local form, place
      while index < count do
        local option = type(words[index]) == "string" and upper(words[index]) or ""
        local is_form = lists(" EX PX EXAT PXAT ", option)
        if is_form then
          if form and form ~= option then
            return run(name, ...)
          end
          form, place, words[index] = option, index + 1, "PXAT"
        end
        index = index + ((is_form or lists(" IFEQ IFNE IFDEQ IFDNE ", option)) and 2 or 1)
      end
      local deadline, given = deadline_of(place and words[place], scale_of(form or ""))
      if not deadline or given <= 0 then
        return run(name, ...)
      end
      words[place] = format("%d", deadline + AHEAD_MS)
      return gave(words[1], deadline, run(name, unpack(words, 1, count)))
    end
  elseif lists(" TTL PTTL EXPIRETIME PEXPIRETIME ", command) then
    return function(run, _, ...)
      local stored = run("PEXPIRETIME", ...)
      if type(stored) ~= "number" or stored < 0 then
        return stored
      end
      local unit_ms, is_relative = scale_of(command)
      return math.floor((stored - AHEAD_MS - (is_relative and now_ms or 0) + math.floor(unit_ms / 2)) / unit_ms)
    end
  elseif command == "RENAME" or command == "RENAMENX" then
    return function(run, name, ...)
      local _, target = ...
      if target then
        deadlines.add(database, target, 0)
      end
      return run(name, ...)
    end
  elseif command == "SELECT" then
    return function(run, name, ...)
      -- A database beyond the usual ones is the kit's.
      if tonumber((...)) == DATABASES then
        return run(name, -1)
      end
      local reply = run(name, ...)
      if reply.ok then
        database, databases_used = tonumber((...)), DATABASES
      end
      return reply
    end
  elseif command == "COPY" then
    return unless(3, " DB ", route_for("RENAME"))
  elseif command == "OBJECT" then
    return unless(1, " IDLETIME FREQ ")
  elseif command == "XADD" then
    return unless(2, " * ")
  end
  return function(run, name, ...)
    if lists(TIMED, command) or find(command, "%.") or pcall(redis.acl_check_cmd, name, ...) then
      refuse(command)
    end
    -- The server does not know it either, and will say so.
    return run(name, ...)
  end
end

-- By a command's name as the script spells it.
local routes = setmetatable({}, {
  __index = function(routes, name)
    if type(name) == "string" then
      routes[name] = route_for(upper(name))
      return routes[name]
    end
  end,
})

local function virtual(run)
  return function(name, ...)
    local route = routes[name]
    if route then
      return route(run, name, ...)
    end
    return run(name, ...)
  end
end

clock.call, clock.pcall, clock.refuse = virtual(real_call), virtual(real_pcall), refuse

function clock.database()
  return database
end

-- Starts a call. Time stands still during one, as it does for expiry on a real server. With `ms_once_asked`, keys
-- expire by that time once the script has asked for TIME, since it is then the server's own clock that stepped back.
function clock.set(expiry_ms, time_seconds, time_micros, ms_once_asked)
  now_ms, seconds, micros, asked_ms = expiry_ms, time_seconds, time_micros, ms_once_asked
  if database ~= home then
    select_database(home)
  end
end

-- Deletes the keys whose time has passed.
function clock.sweep()
  local due = deadlines.take_before(now_ms)
  for index = 1, #due, 2 do
    select_database(due[index])
    local key = due[index + 1]
    local stored = real_call("PEXPIRETIME", key)
    if stored - AHEAD_MS >= now_ms then
      deadlines.add(database, key, stored - AHEAD_MS)
    elseif stored >= 0 then
      expire(key, stored - AHEAD_MS, false)
    end
  end
  select_database(home)
end

-- Deletes every key; FLUSHALL would take longer than most traces do. With `survey`, looks in every database, and tells
-- of each key and whether it would ever have expired.
function clock.clear(survey)
  for index = 0, (survey and DATABASES or databases_used) - 1 do
    select_database(index)
    for _, key in ipairs(real_call("KEYS", "*")) do
      if survey then
        tell("leftover", key, real_call("PEXPIRETIME", key) >= 0)
      end
      real_call("DEL", key)
    end
  end
  select_database(home)
end

return clock
