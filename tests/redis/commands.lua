-- Runs the JSON list of commands in ARGV[1], if that is one.
-- Returns the time by which keys expire, before and after, and the replies.

local function expiry_clock()
  redis.call("SET", "clock", 1, "PX", 1000)
  return redis.call("PEXPIRETIME", "clock") - 1000
end

local step = string.sub(ARGV[1], 1, 1) == "[" and cjson.decode(ARGV[1]) or {}
local before, replies = expiry_clock(), {}
for index, command in ipairs(step) do
  for place, word in ipairs(command) do
    -- {"ms": N} and {"s": N} are times, N from now.
    if type(word) == "table" then
      command[place] = word.ms and before + word.ms or math.floor(before / 1000) + word.s
    end
  end
  local reply = redis.pcall(unpack(command))
  -- An error may name the command that stands in for this one.
  replies[index] = type(reply) == "table" and reply.err and string.gsub(reply.err, " '.*", "") or reply
end
return { before, expiry_clock(), replies }
