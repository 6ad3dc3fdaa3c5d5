-- What a library gets in place of `redis` while it loads. A server allows no other global then, not even `type`.

local register = ...

local api = {
  log = redis.log,
  LOG_DEBUG = redis.LOG_DEBUG,
  LOG_VERBOSE = redis.LOG_VERBOSE,
  LOG_NOTICE = redis.LOG_NOTICE,
  LOG_WARNING = redis.LOG_WARNING,
  REDIS_VERSION = redis.REDIS_VERSION,
  REDIS_VERSION_NUM = redis.REDIS_VERSION_NUM,
}

function api.register_function(name, callback)
  register(callback and { function_name = name, callback = callback } or name)
end

return { redis = api, server = api }
