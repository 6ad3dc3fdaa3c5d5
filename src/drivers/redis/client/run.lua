-- Runs a client's script, or registers its library's functions. It follows enter.lua.
-- luacheck: read globals IS_LIBRARY NAMES ROAMS enter new_stand_ins provide script while_loading

local function start(args)
  local clock, tell = enter(args)
  provide((new_stand_ins(clock, tell, NAMES, ROAMS)))
end

if not IS_LIBRARY then
  start(ARGV)
  return script()
end

provide(while_loading(function(spec)
  local callback = spec.callback
  spec.callback = callback and function(keys, args)
    start(args)
    return callback(keys, args)
  end
  redis.register_function(spec)
end))
script()
