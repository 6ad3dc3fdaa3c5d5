-- Has wrk post each line of bodies.jsonl in turn.
-- luacheck: globals init request, read globals wrk
local requests, sent = {}, 0

function init()
  for body in io.lines("bodies.jsonl") do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
