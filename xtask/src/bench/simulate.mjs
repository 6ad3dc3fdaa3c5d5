// The least that `simulate` could be: one bucket in doubles over clean, sorted rows.
import { createInterface } from "node:readline";

const [capacity, rate] = [50, 1400 / 60];
let [tokens, updated, admitted] = [capacity, 0, 0];
createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [time = NaN, cost = NaN] = line.split(",").map(Number);
    if (Number.isNaN(time)) return;
    [tokens, updated] = [Math.min(capacity, tokens + (time - updated) * rate), time];
    if (tokens >= cost) [tokens, admitted] = [tokens - cost, admitted + 1];
  })
  .on("close", () => console.log(admitted));
