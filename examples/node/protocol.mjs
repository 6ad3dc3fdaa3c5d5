// Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.

import { createInterface } from "node:readline";

import { Clock, REDIS_EVENTS, TooManyTimers, settle, tellRedis } from "./clock.mjs";

const FIELDS = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];

/**
 * The rate comes twice: a second, and (in traces) as whole tokens per whole seconds.
 * @typedef {object} Quota
 * @property {number} capacity
 * @property {number} refill_rate
 * @property {number} refill_tokens
 * @property {number} refill_period_s
 */

/**
 * The calls into a limiter. Each may be async.
 * @typedef {object} Limiter
 * @property {(key: string, cost: number) => Answer | Promise<Answer>} [take]
 * @property {(key: string, cost: number, signal: AbortSignal) => unknown} [acquire] ends when it has the tokens
 * @property {(quota: Quota) => unknown} [retune]
 * @property {(tokens: number, elapsed: number, cost: number) => Answer | Promise<Answer>} [step]
 */

/** @typedef {{ allowed: boolean, [output: string]: boolean | number | null | undefined }} Answer */
/** @typedef {(quota: Quota, clock: Clock) => Limiter | Promise<Limiter>} NewLimiter */
/** @typedef {Quota & { tokens: number, elapsed: number, request_count: number }} Input */
/** @typedef {{ key?: string, retune?: Quota, callers?: number, cancel_ns?: number }} Extras */
/** @typedef {{ at_ns: number, request_count: number } & Extras} Step */
/** @typedef {Quota & { input: Input, steps: Step[], until_ns: number }} Request */
/** @typedef {(request: Request, newLimiter: NewLimiter, clock: Clock) => Promise<object>} Play */

/** Throw this, with the reason, to skip a case that no trait rules out. */
export class Unsupported extends Error {}

/**
 * Answers requests until the input ends.
 * @param {{ name: string, suites: string[], traits: object }} hello
 * @param {NewLimiter} newLimiter
 */
export async function serve(hello, newLimiter) {
  console.log = console.info = console.debug = console.error; // Logs must not land among the replies.
  await send({ protocol: 1, ...hello, ...(await probe(hello.suites, newLimiter)), redis_events: Boolean(REDIS_EVENTS) });
  /** @type {Record<string, Play>} */
  const kinds = { step, trace, acquire, queue };
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const request = JSON.parse(line);
    const clock = new Clock(request.epoch_s ?? 0);
    tellRedis(`case ${request.id} ${clock.nowNs()}`);
    const reply = await kinds[request.kind](request, newLimiter, clock).catch((error) => {
      if (error instanceof Unsupported) return { unsupported: error.message };
      if (error instanceof TooManyTimers) return { unsupported: "it polls too often to play" };
      console.error(error);
      return { error: String(error) };
    });
    await send({ id: request.id, ...reply });
  }
  process.exit(); // A limiter's connections would keep the process alive.
}

/** @param {object} message */
function send(message) {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(message)}\n`, written));
}

/**
 * Makes one limiter, to see which suites it can serve and whether it is the sample.
 * @param {string[]} suites
 * @param {NewLimiter} newLimiter
 */
async function probe(suites, newLimiter) {
  /** @type {Record<string, unknown>} */
  const serves = { queue: !REDIS_EVENTS };
  const clock = new Clock(1_700_000_000);
  try {
    const quota = { capacity: 10, refill_rate: 10, refill_tokens: 10, refill_period_s: 1 };
    const { take, acquire, retune, step } = await clock.finish(() => newLimiter(quota, clock));
    Object.assign(serves, { trace: take, rewind: take, race: take, keys: take && uses(take, 0), step, acquire });
    Object.assign(serves, { validation: step, retune: take && retune, queue: serves.queue && acquire });
  } catch {
    // Each case will say what is wrong, or missing.
  }
  const sample = await import("./bucket.mjs").catch(() => undefined);
  return { suites: suites.filter((it) => !(it in serves) || serves[it]), sample: Boolean(sample?.RateLimiter?.made) };
}

/**
 * False only if the function's text shows that it ignores this parameter.
 * @param {Function} call
 * @param {number} index
 */
function uses(call, index) {
  const code = String(call);
  const parameters = /^[\w\s]*\(([\w\s,]*)\)/.exec(code)?.[1];
  if (parameters === undefined || /\barguments\b|\[native code\]/.test(code)) return true;
  const name = parameters.split(",")[index]?.trim();
  return Boolean(name) && code.split(new RegExp(`\\b${name}\\b`)).length > 2;
}

/**
 * @template {keyof Limiter} Name
 * @param {Limiter} limiter
 * @param {Name} name
 */
function needs(limiter, name) {
  if (!limiter[name]) throw new Unsupported(`the adapter has no ${name} function`);
  return /** @type {Required<Limiter>} */ (limiter);
}

/** @type {Play} */
async function step({ input }, newLimiter, clock) {
  try {
    const limiter = needs(await clock.finish(() => newLimiter(input, clock)), "step");
    return finite(await clock.finish(() => limiter.step(input.tokens, input.elapsed, input.request_count)));
  } catch (error) {
    const field = FIELDS.find((name) => error instanceof Error && error.message.startsWith(`${name} `));
    if (!field) throw error;
    return { error: "invalid_input", field };
  }
}

/** @type {Play} */
async function trace(request, newLimiter, clock) {
  const limiter = needs(await clock.finish(() => newLimiter(request, clock)), "take");
  if (request.steps.some((it) => it.key) && !uses(limiter.take, 0)) throw new Unsupported("take does not use its key");
  const steps = [];
  for (const { at_ns, request_count, key = "default", retune, callers } of request.steps) {
    clock.step = steps.length;
    if (clock.timers.size) await clock.advance(BigInt(at_ns));
    else clock.set(BigInt(at_ns));
    const take = () => limiter.take(key, request_count);
    if (retune) {
      await clock.finish(() => needs(limiter, "retune").retune(retune));
      steps.push({});
    } else {
      steps.push(callers ? await clock.finish(() => race(callers, take)) : finite(await clock.finish(take)));
    }
  }
  return { steps };
}

/**
 * @param {number} callers
 * @param {() => Answer | Promise<Answer>} take
 */
async function race(callers, take) {
  tellRedis(`race ${callers}`);
  const calls = Array.from({ length: callers }, () => (async () => take())().finally(() => tellRedis("done")));
  await Promise.allSettled(calls);
  return { admitted: (await Promise.all(calls)).filter((answer) => answer.allowed).length };
}

/** One call of acquire. */
class Waiter {
  /** @type {{ granted_ns?: number }} */
  answer = {};
  /** @type {unknown[]} */
  errors = [];
  done = false;
  abort = new AbortController();

  /**
   * @param {Required<Limiter>} limiter
   * @param {Step} step
   * @param {Clock} clock
   */
  async start(limiter, { key = "default", request_count }, clock) {
    try {
      await limiter.acquire(key, request_count, this.abort.signal);
      this.answer = { granted_ns: Number(clock.atNs) };
    } catch (error) {
      if (!this.abort.signal.aborted) this.errors.push(error);
    }
    this.done = true;
  }

  result() {
    if (this.errors.length) throw this.errors[0];
    return this.answer;
  }
}

/** @type {Play} */
async function acquire(request, newLimiter, clock) {
  const limiter = needs(await clock.finish(() => newLimiter(request, clock)), "acquire");
  const overdueNs = ((2 * request.capacity) / request.refill_rate + 1) * 1e9;
  const steps = [];
  for (const step of request.steps) {
    clock.step = steps.length;
    const beganNs = step.at_ns > clock.atNs ? BigInt(step.at_ns) : clock.atNs;
    await clock.advance(beganNs);
    const waiter = new Waiter();
    waiter.start(limiter, step, clock);
    await clock.advanceUntil(() => waiter.done).catch((error) => {
      const overdue = error instanceof TooManyTimers && clock.atNs - beganNs > overdueNs;
      throw overdue ? new Error("acquire is still waiting, long after it was due") : error;
    });
    steps.push(waiter.result());
  }
  return { steps };
}

/** @type {Play} */
async function queue(request, newLimiter, clock) {
  const limiter = needs(await clock.finish(() => newLimiter(request, clock)), "acquire");
  const waiters = request.steps.map(() => new Waiter());
  const events = request.steps.flatMap((step, index) => {
    const start = { atNs: step.at_ns, run: () => void waiters[index].start(limiter, step, clock) };
    if (step.cancel_ns === undefined) return [start];
    if (!uses(limiter.acquire, 2)) throw new Unsupported("acquire takes no signal, so it cannot be cancelled");
    return [start, { atNs: step.cancel_ns, run: () => waiters[index].abort.abort() }];
  });
  for (const { atNs, run } of events.sort((one, other) => one.atNs - other.atNs)) {
    await clock.advance(BigInt(atNs), true);
    run();
    await settle();
  }
  await clock.advance(BigInt(request.until_ns), true);
  return { steps: waiters.map((waiter) => waiter.result()) };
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
