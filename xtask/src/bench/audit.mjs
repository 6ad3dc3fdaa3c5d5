// The least that `audit` could be: a bucket per key in doubles, which trusts each time and the order of the rows.
import { createInterface } from "node:readline";

const [capacity, rate] = [20, 100 / 60];
/** @type {Map<string, {tokens: number, updated: number}>} */
const buckets = new Map();
let violations = 0;
createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [text = "", key = "", status = ""] = line.split(",");
    const time = Number(text);
    if (Number.isNaN(time)) return;
    let bucket = buckets.get(key);
    if (!bucket) buckets.set(key, (bucket = { tokens: capacity, updated: time }));
    bucket.tokens = Math.min(capacity, bucket.tokens + (time - bucket.updated) * rate);
    bucket.updated = time;
    const allowed = status !== "429";
    if (allowed ? bucket.tokens < 0.999 : bucket.tokens > 1.001) violations += 1;
    if (allowed) bucket.tokens -= 1;
  })
  .on("close", () => console.log(violations));
