-- Plays whole traces on the user's script. It follows the program of clock/source.rs.
--
-- Its arguments are the mode, a function's name, the text of an error that is a denial, then the traces. A trace is a
-- JSON array with, for each call: its kind, the ms for expiry, the two parts of TIME, the number of keys, the number of
-- arguments, the keys and the arguments.
--
-- The reply has four items for each trace: the script's replies, what stopped it, the events of the last call, and
-- the other events with their calls. The last two need the mode "watch". The mode "pause" leaves the keys.
-- luacheck: read globals IS_LIBRARY LAST_LINE NAMES ROAMS TIMELESS
-- luacheck: read globals new_clock new_stand_ins provide script while_loading

local function main(_, given)
  local CALL, CALL_IF_NEW = 0, 1
  local MOST_ENTRIES = 80

  local watching, pausing, function_name, denial_error = given[1] == "watch", given[1] == "pause", given[2], given[3]
  local traces = {}
  for index = 4, #given do
    traces[index - 3] = given[index]
  end
  local real, type = redis, type
  local protocol = 2
  local at, library_function, replies, commands, events, refused
  -- A script reads the server's own KEYS and ARGV, so that it can no more replace them than on a plain server.
  local keys, args = {}, {}
  if not IS_LIBRARY then
    keys, args = KEYS, ARGV
  end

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

  local function tell(kind, ...)
    if kind == "refusal" then
      refused = refused or ...
    elseif kind == "command" or kind == "reply" then
      commands[#commands + 1] = #commands < MOST_ENTRIES and { kind, frozen(..., 0) } or nil
    elseif watching then
      events[#events + 1] = { #replies, { kind, ... } }
    end
  end

  -- By database, the keys that may have a deadline, each with a time that is not after it; and the least such time.
  local due, soonest
  local deadlines = {}

  function deadlines.add(database, key, deadline, set_at_ms)
    local known = due[database] or {}
    if not known[key] or deadline < known[key] then
      due[database], known[key], soonest = known, deadline, deadline < soonest and deadline or soonest
    end
    if watching and set_at_ms then
      tell("deadline", key, deadline, set_at_ms)
    end
  end

  function deadlines.take_before(ms)
    local taken = {}
    soonest = math.huge
    for database, known in pairs(due) do
      for key, deadline in pairs(known) do
        if deadline < ms then
          taken[#taken + 1], taken[#taken + 2], known[key] = database, key, nil
        elseif deadline < soonest then
          soonest = deadline
        end
      end
    end
    return taken
  end

  local clock = new_clock(TIMELESS, deadlines, tell, 0)
  local stand_ins, api = new_stand_ins(clock, watching and tell, NAMES, ROAMS)
  provide(stand_ins)

  function api.setresp(...)
    real.setresp(...)
    protocol = tonumber((...))
  end

  local function reset_protocol()
    real.setresp(2)
    protocol = 2
  end

  -- Loads the library anew, so that what it keeps in locals does not reach the next case.
  local function load_function()
    local found
    provide(while_loading(function(spec)
      found = string.lower(spec.function_name) == string.lower(function_name) and spec.callback or found
    end))
    script()
    provide(stand_ins)
    return found
  end

  local function is_new()
    return (keys[1] and real.call("EXISTS", unpack(keys)) or real.call("DBSIZE")) == 0
  end

  -- Whether a later call could change the reply, as it could if that held KEYS or ARGV.
  local function may_change(reply)
    for index = 1, #reply do
      if type(reply[index]) == "table" then
        return true
      end
    end
    return reply == keys or reply == args
  end

  -- Makes the calls that have no reply yet.
  local function play_on(trace)
    library_function = library_function or IS_LIBRARY and load_function()
    local set_clock, count = clock.set, #replies
    while trace[at] do
      local from = at
      local kind, now_ms, key_count, arg_count = trace[from], trace[from + 1], trace[from + 4], trace[from + 5]
      at = from + 6 + key_count + arg_count
      set_clock(now_ms, trace[from + 2], trace[from + 3])
      if soonest < now_ms then
        clock.sweep()
      end
      if library_function then
        keys, args = {}, {}
      end
      for index = 1, #keys > key_count and #keys or key_count do
        keys[index] = index <= key_count and trace[from + 5 + index] or nil
      end
      from = from + 5 + key_count
      for index = 1, #args > arg_count and #args or arg_count do
        args[index] = index <= arg_count and trace[from + index] or nil
      end
      commands = watching and {}
      local reply
      if kind == CALL or (kind == CALL_IF_NEW and is_new()) then
        if library_function then
          reply = frozen(library_function(keys, args), 0)
        else
          reply = script()
          if protocol == 3 or type(reply) == "table" and may_change(reply) then
            reply = frozen(reply, 0)
          end
        end
        if protocol == 3 then
          reset_protocol()
        end
      elseif kind ~= CALL_IF_NEW then
        api.call(unpack(args))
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
      if line and line <= LAST_LINE then
        return { message, line }
      end
    end
    return { message, false }
  end

  -- What stopped the trace, if anything: a message, a line, and whether the message names a refused command.
  local function play(trace)
    local _, stop = xpcall(function()
      play_on(trace)
    end, locate)
    if protocol == 3 then
      reset_protocol()
    end
    if refused then
      -- Even if the script caught the error.
      return { refused, stop and stop[2] or false, true }
    elseif stop and denial_error ~= "" and string.find(stop[1], denial_error, 1, true) then
      replies[#replies + 1] = { err = stop[1] }
      return play(trace)
    end
    return stop or false
  end

  local results = {}
  for index, json in ipairs(traces) do
    at, library_function, refused = 1, nil, nil
    replies, commands, events, due, soonest = {}, {}, {}, {}, math.huge
    for _, key in ipairs(pausing and real.call("KEYS", "*") or {}) do
      deadlines.add(0, key, 0)
    end
    local stop = play(cjson.decode(json))
    if not pausing then
      clock.clear(watching)
    end
    results[index] = { replies, stop, commands or {}, events }
  end
  return results
end

if IS_LIBRARY then
  redis.register_function("bucketproof_play", main)
else
  return main(KEYS, ARGV)
end
