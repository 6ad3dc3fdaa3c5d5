-- Plays whole traces on the user's script.
--
-- ARGV is the mode, a function's name, the text of an error that is a denial, then the traces. A trace is a JSON array
-- with six items for each call: its kind, the ms for expiry, the two parts of TIME, KEYS and ARGV.
--
-- The reply has four items for each trace: the script's replies, what stopped it, the commands of the last call, and
-- the keys that expired. The last two need the mode "watch".

local script, last_line, is_library, clock = ...

local CALL, CALL_IF_NEW = 0, 1
local MOST_COMMANDS = 40

local watching, function_name, denial_error = ARGV[1] == "watch", ARGV[2], ARGV[3]
local real = redis
local protocol = 2
local trace, library_function, replies, commands, expiries

-- A copy that the server will convert under RESP2 as it would have converted `value` when the script returned it.
local function frozen(value, depth)
  if value == false and protocol == 3 then
    return 0
  elseif type(value) ~= "table" then
    return value
  elseif depth > 50 then
    error("the reply holds itself, or is nested more than 50 deep", 0)
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = frozen(item, depth + 1)
  end
  return copy
end

local function record(...)
  local words = {}
  for index = 1, select("#", ...) do
    local word = select(index, ...)
    words[index] = type(word) == "number" and string.format("%.17g", word) or tostring(word)
  end
  local entry = { words }
  if #commands < MOST_COMMANDS then
    commands[#commands + 1] = entry
  end
  return entry
end

local function watched(run)
  return function(...)
    local entry = record(...)
    local reply = run(...)
    entry[2] = frozen(reply, 0) or false
    return reply
  end
end

local shadow = setmetatable({ call = clock.call, pcall = clock.pcall }, { __index = real })

function shadow.setresp(...)
  real.setresp(...)
  protocol = tonumber((...))
end

function shadow.log(_, ...)
  if watching then
    record("redis.log", ...)
  end
end

if watching then
  shadow.call, shadow.pcall = watched(clock.call), watched(clock.pcall)
  function clock.on_expiry(key, deadline, at_once)
    expiries[#expiries + 1] = { key, #replies, deadline, at_once }
  end
end

local os = setmetatable({}, {
  __index = function(_, name)
    clock.refuse("os." .. tostring(name))
  end,
})
local globals = setmetatable({ redis = shadow, server = shadow, os = os }, { __index = _G, __newindex = _G })
rawset(globals, "_G", globals)
rawset(globals, "KEYS", false)
rawset(globals, "ARGV", false)

-- Loads the library anew, so that what it keeps in locals does not reach the next case.
local function load_function()
  local found
  function shadow.register_function(name, callback)
    if type(name) == "table" then
      name, callback = name.function_name, name.callback
    end
    found = string.lower(name) == string.lower(function_name) and callback or found
  end
  script(nil, nil, shadow, shadow, globals, os)
  return found
end

local function is_new(keys)
  return (keys[1] and real.call("EXISTS", unpack(keys)) or real.call("DBSIZE")) == 0
end

local function reset_protocol()
  real.setresp(2)
  protocol = 2
end

-- Makes the calls that have no reply yet.
local function play_on()
  library_function = library_function or is_library and load_function()
  local set_clock, count = clock.set, #replies
  for at = count * 6 + 1, #trace, 6 do
    local kind, keys, args = trace[at], trace[at + 4], trace[at + 5]
    set_clock(trace[at + 1], trace[at + 2], trace[at + 3])
    commands = watching and {}
    local reply
    if kind == CALL or (kind == CALL_IF_NEW and is_new(keys)) then
      if library_function then
        reply = frozen(library_function(keys, args), 0)
      else
        globals.KEYS, globals.ARGV = keys, args
        reply = script(keys, args, shadow, shadow, globals, os)
      end
      if protocol == 3 then
        reply = frozen(reply, 0)
        reset_protocol()
      end
    elseif kind ~= CALL_IF_NEW then
      shadow.call(unpack(args))
    end
    count = count + 1
    -- Under RESP2 false converts as nil does, and does not end an array.
    replies[count] = reply or false
  end
end

-- The message, and the line of the user's script that is running. Scripts have no debug library, but `error` tells
-- where each level of the stack is.
local function locate(problem)
  local message = tostring(type(problem) == "table" and problem.err or problem)
  for level = 2, 20 do
    local _, place = pcall(error, "", level)
    local line = tonumber(string.match(tostring(place), ":(%d+): $"))
    if line and line <= last_line then
      return { message, line }
    end
  end
  return { message, false }
end

-- What stopped the trace, if anything: a message, a line, and whether the message names a refused command.
local function play()
  local _, stop = xpcall(play_on, locate)
  reset_protocol()
  if clock.refused then
    -- Even if the script caught the error.
    return { clock.refused, stop and stop[2] or false, true }
  elseif stop and denial_error ~= "" and string.find(stop[1], denial_error, 1, true) then
    replies[#replies + 1] = { err = stop[1] }
    return play()
  end
  return stop or false
end

local results = {}
for index = 4, #ARGV do
  trace, library_function, replies, commands, expiries = cjson.decode(ARGV[index]), nil, {}, {}, {}
  local stop = play()
  results[#results + 1] = { replies, stop, commands or {}, expiries }
  clock.clear()
end
return results
