import { createInterface } from "node:readline";

const FIELDS = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];

export class Unsupported extends Error {}

export async function serve(hello, newLimiter) {
  console.log = console.info = console.debug = console.error; // Logs must not land among the replies.
  await send({ protocol: 1, ...hello });
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const request = JSON.parse(line);
    const running = request.kind === "step" ? step(request.input, newLimiter) : trace(request, newLimiter);
    const reply = await running.catch((error) => {
      if (error instanceof Unsupported) return { unsupported: error.message };
      console.error(error);
      return { error: String(error) };
    });
    await send({ id: request.id, ...reply });
  }
  process.exit(); // A limiter's timers would keep the process alive.
}

function send(message) {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(message)}\n`, written));
}

async function step(input, newLimiter) {
  try {
    const limiter = await newLimiter(input, { nowNs: () => 0n, nowMs: () => 0 });
    if (!limiter.step) return { error: 'no step function: take "step" and "validation" out of suites' };
    return finite(await limiter.step(input.tokens, input.elapsed, input.request_count));
  } catch (error) {
    const field = FIELDS.find((name) => error instanceof Error && error.message.startsWith(`${name} `));
    if (!field) throw error;
    return { error: "invalid_input", field };
  }
}

async function trace(request, newLimiter) {
  const epochNs = BigInt(request.epoch_s) * 1_000_000_000n;
  let atNs = 0;
  const limiter = await newLimiter(request, {
    nowNs: () => epochNs + BigInt(atNs),
    nowMs: () => request.epoch_s * 1000 + atNs / 1e6,
  });
  const steps = [];
  for (const { at_ns, request_count, key = "default", retune, callers } of request.steps) {
    atNs = at_ns;
    if (retune) {
      if (!limiter.retune) return { error: 'no retune function: take "retune" out of suites' };
      await limiter.retune(retune);
      steps.push({});
    } else if (callers) {
      const calls = Array.from({ length: callers }, () => limiter.take(key, request_count));
      steps.push({ admitted: (await Promise.all(calls)).filter((answer) => answer.allowed).length });
    } else {
      steps.push(finite(await limiter.take(key, request_count)));
    }
  }
  return { steps };
}

function finite(answer) {
  for (const output in answer) {
    const value = answer[output];
    if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`the limiter gave ${output} ${value}`);
  }
  return answer;
}
