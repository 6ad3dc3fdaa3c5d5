// Runs the exported bucketproof cases on a token bucket: `node --test bucketproof.test.mjs`.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

/** @typedef {Record<string, any>} Json */

// ---- PLUG IN YOUR LIMITER: change this section alone. Its calls may be async. ----

import { RateLimiter } from "../../node/bucket.mjs";

// The suites that your limiter can serve. Only "step" and "validation" call decide().
const SUITES = ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire"];

/**
 * A coarse limiter can ask for tags: "whole-tokens", "whole-seconds" or "unit-cost".
 * @param {Json} testCase
 */
function supports(testCase) {
  return SUITES.includes(testCase.suite) && !testCase.exact_only && !("body" in testCase);
}

/**
 * A new, full bucket that reads the time from `nowNs`, and waits with `sleep`.
 * In what take() returns only `allowed` is required; other outputs are compared when given.
 * @param {Json} quota
 * @param {() => bigint} nowNs
 * @param {(ms: number) => Promise<void>} sleep
 * @returns {Promise<{
 *   take(key: string, requestCount: number): Json,
 *   acquire(requestCount: number): Promise<unknown>,
 *   retune(quota: Json): unknown,
 * }>}
 */
async function newSubject(quota, nowNs, sleep) {
  const limiter = new RateLimiter(quota.capacity, quota.refill_rate, nowNs, sleep);
  return {
    take: (key, requestCount) => limiter.take(key, requestCount),
    acquire: (requestCount) => limiter.acquire("", requestCount),
    retune: (next) => limiter.retune(next.capacity, next.refill_rate),
  };
}

/**
 * The outputs for five inputs, or `{ field }` for a bad one.
 * @param {Json} input
 * @returns {Json}
 */
function decide({ capacity, refill_rate, tokens, elapsed, request_count }) {
  try {
    return new RateLimiter(capacity, refill_rate).decide(tokens, elapsed, request_count);
  } catch (error) {
    if (error instanceof RangeError) return { field: error.message.split(" ")[0] };
    throw error;
  }
}

// ---- End of your section. ----

const generated = new URL("generated.jsonl", import.meta.url);
/** @type {Json[]} */
const cases = [new URL("cases.jsonl", import.meta.url), ...[generated].filter(existsSync)]
  .flatMap((file) => readFileSync(file, "utf8").trim().split("\n"))
  .map((line) => JSON.parse(line));

test("the main groups run", () => {
  const groups = new Set(cases.filter(supports).map((testCase) => testCase.id.split("/")[0]));
  const main = [["full-bucket", "partial-refill"], ["burst", "refill"], ["acquire"]];
  const runs = main.some((each) => each.every((group) => groups.has(group)));
  assert.ok(runs, "a run that skips the main groups proves nothing");
});

for (const testCase of cases) {
  test(testCase.id, { skip: !supports(testCase) }, async () => {
    if (testCase.steps) await runTrace(testCase);
    else compare(testCase, testCase, await decide(testCase.input), JSON.stringify(testCase.input));
  });
}

/** @param {Json} testCase */
async function runTrace(testCase) {
  const epochNs = BigInt(testCase.epoch_s) * 1_000_000_000n;
  let nowNs = epochNs;
  const sleep = async (/** @type {number} */ ms) => void (nowNs += BigInt(Math.ceil(ms * 1e6)));
  const subject = await newSubject(testCase, () => nowNs, sleep);
  for (const [index, step] of testCase.steps.entries()) {
    const atNs = epochNs + BigInt(step.at_ns);
    if (testCase.suite === "acquire") {
      if (atNs > nowNs) nowNs = atNs;
      await subject.acquire(step.request_count);
      const [served, due] = [Number(nowNs - epochNs) / 1e9, step.expect.granted_ns / 1e9];
      const problem = `step ${index + 1}: served at ${served} s, not ${due} s\n${testCase.why}`;
      assert.ok(Math.abs(served - due) <= testCase.tolerance.seconds, problem);
      continue;
    }
    nowNs = atNs;
    if (step.retune) {
      await subject.retune(step.retune);
      continue;
    }
    const take = () => subject.take(step.key ?? "", step.request_count);
    const answers = await Promise.all(Array.from({ length: step.callers ?? 1 }, take));
    const admitted = answers.filter((answer) => answer.allowed).length;
    const place = `step ${index + 1}, taking ${step.request_count} at ${step.at_ns / 1e9} s`;
    if (!compare(testCase, step, step.callers ? { admitted } : answers[0], place)) return;
  }
}

/**
 * Throws on a wrong answer. False: a tie went the other way, so the rest no longer applies.
 * @param {Json} testCase
 * @param {Json} step
 * @param {Json} got
 * @param {string} place
 */
function compare({ why, tolerance }, { expect, tie }, got, place) {
  const verdict = ["allowed", "admitted"].find((name) => name in expect) ?? "field";
  if (tie && typeof got[verdict] === typeof expect[verdict] && got[verdict] !== expect[verdict]) {
    return false;
  }
  for (const [name, expected] of Object.entries(expect)) {
    const value = got[name];
    if (name !== verdict && value == null) continue;
    const right =
      name === verdict || name === "can_satisfy"
        ? value === expected
        : Math.abs(value - expected) <= tolerance[name === "wait_seconds" ? "seconds" : "tokens"];
    if (!right) assert.fail(`${place}: ${name} is ${value}, and must be ${expected}\n${why}`);
  }
  return true;
}
