// The alternative that the benchmark times: the same answer in plain doubles, with no checks on the input.

/**
 * @param {string} json
 * @returns {string}
 */
export function answer(json) {
  const { capacity, refill_rate, tokens, elapsed, request_count } = JSON.parse(json);
  const available = Math.min(capacity, tokens + elapsed * refill_rate);
  const allowed = available >= request_count;
  const can_satisfy = allowed || (refill_rate > 0 && request_count <= capacity);
  const deficit = allowed ? 0 : request_count - available;
  return JSON.stringify({
    capacity,
    refill_rate,
    tokens,
    elapsed,
    request_count,
    tokens_available: available,
    allowed,
    tokens_remaining: allowed ? available - request_count : available,
    tokens_consumed: allowed ? request_count : 0,
    deficit,
    wait_seconds: allowed || !can_satisfy ? 0 : deficit / refill_rate,
    can_satisfy,
    formula: "tokens_available = min(capacity, tokens + elapsed * refill_rate)",
  });
}
