-- Redis commands on a virtual clock.
--
-- A virtual deadline is stored as the key's real one, moved centuries ahead. So the server itself decides which writes
-- keep, clear or carry a TTL, and what NX, XX, GT and LT do. Only setting, reading and reaching a deadline happen here.

local AHEAD_MS = 1e13
-- Beyond this a deadline is inexact as a double, and never comes. The server takes or refuses it as it is.
local FARTHEST_MS = 8e15

local TIMELESS = [[
 APPEND BITCOUNT BITFIELD BITFIELD_RO BITOP BITPOS DBSIZE DECR DECRBY DEL DELEX DELIFEQ DIGEST DUMP ECHO EXISTS FLUSHALL
 FLUSHDB GET GETBIT GETDEL GETRANGE GETSET HDEL HEXISTS HGET HGETALL HGETDEL HINCRBY HINCRBYFLOAT HKEYS HLEN HMGET HMSET
 HRANDFIELD HSCAN HSET HSETNX HSTRLEN HVALS INCR INCRBY INCRBYFLOAT KEYS LCS LINDEX LINSERT LLEN LMOVE LMPOP LPOP LPOS
 LPUSH LPUSHX LRANGE LREM LSET LTRIM MGET MSET MSETNX PERSIST PFADD PFCOUNT PFMERGE PING PUBLISH RANDOMKEY RPOP
 RPOPLPUSH RPUSH RPUSHX SADD SCAN SCARD SDIFF SDIFFSTORE SETBIT SETNX SETRANGE SINTER SINTERCARD SINTERSTORE SISMEMBER
 SMEMBERS SMISMEMBER SMOVE SORT SORT_RO SPOP SPUBLISH SRANDMEMBER SREM SSCAN STRLEN SUBSTR SUNION SUNIONSTORE TOUCH TYPE
 UNLINK XACK XDEL XLEN XRANGE XREVRANGE XTRIM ZADD ZCARD ZCOUNT ZDIFF ZDIFFSTORE ZINCRBY ZINTER ZINTERCARD ZINTERSTORE
 ZLEXCOUNT ZMPOP ZMSCORE ZPOPMAX ZPOPMIN ZRANDMEMBER ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZRANGESTORE ZRANK ZREM
 ZREMRANGEBYLEX ZREMRANGEBYRANK ZREMRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE ZREVRANK ZSCAN ZSCORE ZUNION
 ZUNIONSTORE
]]
-- Refused even where this server is too old to know them, as is any name with a dot, which a module adds.
local TIMED = [[
 GCRA HEXPIRE HEXPIREAT HEXPIRETIME HGETEX HPERSIST HPEXPIRE HPEXPIREAT HPEXPIRETIME HPTTL HSETEX HTTL INCREX MSETEX
]]
-- Each way to give a deadline: the ms in its unit, and whether it counts from now.
local FORMS = { EX = { 1000, true }, PX = { 1, true }, EXAT = { 1000, false }, PXAT = { 1, false } }
local TAKES_VALUE = { IFEQ = true, IFNE = true, IFDEQ = true, IFDNE = true }

local real_call, real_pcall = redis.call, redis.pcall
local type, select, find, format, upper = type, select, string.find, string.format, string.upper

local clock = {}
local now_ms, seconds, micros
-- By database, the keys that may have a deadline, each with a time that is not after it; and the least such time.
local due, soonest = { [0] = {} }, math.huge
local database = 0

local function select_database(index)
  if index ~= database then
    real_call("SELECT", index)
    database = index
  end
end

local function watch(key, deadline)
  local known = due[database][key]
  if not known or deadline < known then
    due[database][key] = deadline
    soonest = math.min(soonest, deadline)
  end
end

local function expire(key, deadline, at_once)
  real_call("DEL", key)
  if clock.on_expiry then
    clock.on_expiry(key, deadline, at_once)
  end
end

local function sweep()
  soonest = math.huge
  for index, keys in pairs(due) do
    select_database(index)
    for key, deadline in pairs(keys) do
      if deadline < now_ms then
        local stored = real_call("PEXPIRETIME", key)
        deadline = stored >= 0 and stored - AHEAD_MS or nil
        if deadline and deadline < now_ms then
          expire(key, deadline, false)
          deadline = nil
        end
        keys[key] = deadline
      end
      soonest = math.min(soonest, deadline or soonest)
    end
  end
  select_database(0)
end

-- The virtual deadline and the given number, or nothing if the server should judge the argument as it is.
local function deadline_of(value, form)
  local kind = type(value)
  if kind == "string" and (find(value, "^%-?[1-9]%d*$") or value == "0") then
    kind, value = "number", value + 0
  end
  -- Some servers refuse -0.
  if kind == "number" and value % 1 == 0 and (value ~= 0 or 1 / value > 0) then
    local deadline = value * form[1] + (form[2] and now_ms or 0)
    if -FARTHEST_MS < deadline and deadline < FARTHEST_MS then
      return deadline, value
    end
  end
end

-- Follows a command that may have given `key` this deadline.
local function gave(key, deadline, reply)
  if reply == 1 or type(reply) ~= "table" or not reply.err then
    if deadline > now_ms then
      watch(key, deadline)
    elseif real_call("PEXPIRETIME", key) == deadline + AHEAD_MS then
      expire(key, deadline, true)
    end
  end
  return reply
end

local function refuse(name)
  clock.refused = clock.refused or name
  error(name .. " cannot follow the virtual clock", 0)
end

-- Each takes the real redis.call or redis.pcall, then the command.
local commands = {}

function commands.TIME(run, name, ...)
  return select("#", ...) == 0 and { seconds, micros } or run(name, ...)
end

for command, form in pairs({ EXPIRE = FORMS.EX, PEXPIRE = FORMS.PX, EXPIREAT = FORMS.EXAT, PEXPIREAT = FORMS.PXAT }) do
  commands[command] = function(run, name, key, value, ...)
    local deadline = deadline_of(value, form)
    if not deadline then
      local reply = run(name, key, value, ...)
      if reply == 1 and tonumber(value) <= 0 then
        expire(key, now_ms, true)
      end
      return reply
    end
    return gave(key, deadline, run("PEXPIREAT", key, format("%d", deadline + AHEAD_MS), ...))
  end
end

for command, form in pairs({ SETEX = FORMS.EX, PSETEX = FORMS.PX }) do
  commands[command] = function(run, name, ...)
    local key, ttl, value = ...
    local deadline, given = deadline_of(ttl, form)
    if not deadline or given <= 0 or select("#", ...) ~= 3 then
      return run(name, ...)
    end
    return gave(key, deadline, run("SET", key, value, "PXAT", format("%d", deadline + AHEAD_MS)))
  end
end

for command, first_option in pairs({ SET = 3, GETEX = 2 }) do
  commands[command] = function(run, name, ...)
    local words, count, index = { ... }, select("#", ...), first_option
    local form, place
    while index < count do
      local option = type(words[index]) == "string" and upper(words[index])
      if FORMS[option] then
        if form and form ~= FORMS[option] then
          return run(name, ...)
        end
        form, place, words[index] = FORMS[option], index + 1, "PXAT"
      end
      index = index + ((FORMS[option] or TAKES_VALUE[option]) and 2 or 1)
    end
    local deadline, given = deadline_of(place and words[place], form)
    if not deadline or given <= 0 then
      return run(name, ...)
    end
    words[place] = format("%d", deadline + AHEAD_MS)
    return gave(words[1], deadline, run(name, unpack(words, 1, count)))
  end
end

for command, form in pairs({ TTL = FORMS.EX, PTTL = FORMS.PX, EXPIRETIME = FORMS.EXAT, PEXPIRETIME = FORMS.PXAT }) do
  commands[command] = function(run, _, ...)
    local stored = run("PEXPIRETIME", ...)
    if type(stored) ~= "number" or stored < 0 then
      return stored
    end
    local ms = stored - AHEAD_MS - (form[2] and now_ms or 0)
    return form[1] == 1 and ms or math.floor((ms + 500) / 1000)
  end
end

function commands.RENAME(run, name, ...)
  local _, target = ...
  if target then
    watch(target, -math.huge)
  end
  return run(name, ...)
end
commands.RENAMENX = commands.RENAME

function commands.SELECT(run, name, ...)
  local reply = run(name, ...)
  if reply.ok then
    database = tonumber((...))
    due[database] = due[database] or {}
  end
  return reply
end

-- A command that is safe unless one of `words` comes among its arguments, from the one at `first` on.
local function unless(first, words, route)
  return function(run, name, ...)
    for index = first, select("#", ...) do
      local word = upper(tostring((select(index, ...))))
      if words[word] then
        refuse(upper(name) .. " " .. word)
      end
    end
    if route then
      return route(run, name, ...)
    end
    return run(name, ...)
  end
end
commands.COPY = unless(3, { DB = true }, commands.RENAME)
commands.OBJECT = unless(1, { IDLETIME = true, FREQ = true })
commands.XADD = unless(2, { ["*"] = true })

local function lists(names, name)
  return string.find(names, " " .. name .. " ", 1, true) or string.find(names, " " .. name .. "\n", 1, true)
end

local function other(run, name, ...)
  local command = type(name) == "string" and upper(name)
  if command and (lists(TIMED, command) or string.find(command, "%.") or pcall(redis.acl_check_cmd, name, ...)) then
    refuse(command)
  end
  -- The server does not know it either, and will say so.
  return run(name, ...)
end

-- By a command's name as the script spells it: its function, or false if it goes straight to the server.
local routes = setmetatable({}, {
  __index = function(routes, name)
    if type(name) ~= "string" then
      return other
    end
    routes[name] = commands[upper(name)] or (not lists(TIMELESS, upper(name)) and other)
    return routes[name]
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

-- Starts a call of the script. Time stands still during one, as it does for expiry on a real server.
function clock.set(expiry_ms, time_seconds, time_micros)
  now_ms, seconds, micros = expiry_ms, time_seconds, time_micros
  if database ~= 0 then
    select_database(0)
  end
  if soonest < now_ms then
    sweep()
  end
end

-- Deletes every key. FLUSHALL would take longer than most traces do.
function clock.clear()
  for index in pairs(due) do
    select_database(index)
    for _, key in ipairs(real_call("KEYS", "*")) do
      real_call("DEL", key)
    end
  end
  select_database(0)
  due, soonest, clock.refused = { [0] = {} }, math.huge, nil
end

return clock
