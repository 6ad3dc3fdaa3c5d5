-- What a script gets in place of the globals that lead to the real clock. Each refuses what the real one does.
--
-- `names` are the globals that this server has, with commas. `tell` takes commands, if they are wanted.
-- `roams` is whether the script may look for globals in other ways than by name.

local clock, tell, names, roams = ...

local real = redis

local function read_only()
  error("Attempt to modify a readonly table", 2)
end

local function record(...)
  local words = {}
  for index = 1, select("#", ...) do
    local word = select(index, ...)
    words[index] = type(word) == "number" and string.format("%.17g", word) or tostring(word)
  end
  tell("command", words)
end

local function watched(run)
  return function(...)
    record(...)
    local reply = run(...)
    tell("reply", reply or false)
    return reply
  end
end

local own = setmetatable({ call = clock.call, pcall = clock.pcall }, { __index = real })
if tell then
  own.call, own.pcall = watched(clock.call), watched(clock.pcall)
end

function own.log(level, ...)
  -- Only warnings reach the server's log, which nobody reads.
  real.log(level == real.LOG_WARNING and real.LOG_DEBUG or level, ...)
  if tell then
    record("redis.log", ...)
  end
end

local api = setmetatable({}, { __index = own, __newindex = read_only })
local stand_ins = { redis = api, server = api }
stand_ins.os = {
  clock = function()
    clock.refuse("os.clock")
  end,
}

if roams then
  local globals, values = {}, string.gsub(names, "[%w_]+", "(...).%0")
  stand_ins._G = globals

  function stand_ins.loadstring(code, ...)
    local plain, problem = loadstring(code, ...)
    if not plain then
      return nil, problem
    end
    local wrapped = "local " .. names .. " = " .. values .. " return function(...) " .. code .. "\nend"
    return loadstring(wrapped, ...)(stand_ins)
  end

  function stand_ins.load(read, ...)
    local pieces = {}
    repeat
      local piece = read() or ""
      pieces[#pieces + 1] = piece
    until piece == ""
    return stand_ins.loadstring(table.concat(pieces), ...)
  end

  function stand_ins.getfenv()
    return globals
  end

  for name, value in pairs(_G) do
    globals[name] = stand_ins[name] or value
  end
  setmetatable(globals, {
    __index = function(_, name)
      return _G[name] and stand_ins[name] or _G[name]
    end,
    __newindex = read_only,
  })
end

return stand_ins, own
