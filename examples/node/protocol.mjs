// Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const FIELDS = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];
const EVENTS = process.env.BUCKETPROOF_REDIS_EVENTS;

/**
 * Under --with-redis, tells the private server what the case is doing.
 * @param {string} event
 */
function tellRedis(event) {
  if (EVENTS) appendFileSync(EVENTS, `${event}\n`);
}

/**
 * The rate comes twice: a second, and (in traces) as whole tokens per whole seconds.
 * @typedef {object} Quota
 * @property {number} capacity
 * @property {number} refill_rate
 * @property {number} refill_tokens
 * @property {number} refill_period_s
 */

/**
 * The fake time since 1970.
 * @typedef {object} Clock
 * @property {() => bigint} nowNs stands in for process.hrtime.bigint
 * @property {() => number} nowMs stands in for performance.now; round it down for Date.now
 */

/**
 * The calls into a limiter. Each may be async.
 * @typedef {object} Limiter
 * @property {(key: string, cost: number) => Answer | Promise<Answer>} take
 * @property {(quota: Quota) => unknown} [retune]
 * @property {(tokens: number, elapsed: number, cost: number) => Answer | Promise<Answer>} [step]
 */

/** @typedef {{ allowed: boolean, [output: string]: boolean | number | null | undefined }} Answer */
/** @typedef {(quota: Quota, clock: Clock) => Limiter | Promise<Limiter>} NewLimiter */
/** @typedef {Quota & { tokens: number, elapsed: number, request_count: number }} Input */
/** @typedef {{ at_ns: number, request_count: number, key?: string, retune?: Quota, callers?: number }} Step */

/** Throw this, with the reason, to skip a case that no trait rules out. */
export class Unsupported extends Error {}

/**
 * Answers requests until the input ends.
 * @param {{ name: string, suites: string[], traits: object }} hello
 * @param {NewLimiter} newLimiter
 */
export async function serve(hello, newLimiter) {
  console.log = console.info = console.debug = console.error; // Logs must not land among the replies.
  await send({ protocol: 1, redis_events: Boolean(EVENTS), ...hello });
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const request = JSON.parse(line);
    tellRedis(`case ${request.id} ${BigInt(request.epoch_s ?? 0) * 1_000_000_000n}`);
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

/** @param {object} message */
function send(message) {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(message)}\n`, written));
}

/**
 * @param {Input} input
 * @param {NewLimiter} newLimiter
 */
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

/**
 * @param {Quota & { epoch_s: number, steps: Step[] }} request
 * @param {NewLimiter} newLimiter
 */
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
    tellRedis(`step ${steps.length} ${epochNs + BigInt(atNs)}`);
    if (retune) {
      if (!limiter.retune) return { error: 'no retune function: take "retune" out of suites' };
      await limiter.retune(retune);
      steps.push({});
    } else if (callers) {
      tellRedis(`race ${callers}`);
      const call = async () => limiter.take(key, request_count);
      const calls = Array.from({ length: callers }, () => call().finally(() => tellRedis("done")));
      await Promise.allSettled(calls);
      steps.push({ admitted: (await Promise.all(calls)).filter((answer) => answer.allowed).length });
    } else {
      steps.push(finite(await limiter.take(key, request_count)));
    }
  }
  return { steps };
}

/**
 * JSON would turn NaN and Infinity into null, which means "not reported" and is not graded.
 * @param {Answer} answer
 */
function finite(answer) {
  for (const output in answer) {
    const value = answer[output];
    if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`the limiter gave ${output} ${value}`);
  }
  return answer;
}
