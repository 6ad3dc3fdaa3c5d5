// The least that `size` could be: the capacity at five rates, in doubles, over clean, sorted rows.
import { createInterface } from "node:readline";

const gauges = [0.25, 0.5, 1, 2, 4].map((multiple) => ({ rate: (multiple * 1600) / 60, owed: 0, most: 0 }));
let updated = 0;
createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [time = NaN, cost = NaN] = line.split(",").map(Number);
    if (Number.isNaN(time)) return;
    for (const gauge of gauges) {
      gauge.owed = Math.max(0, gauge.owed - (time - updated) * gauge.rate) + cost;
      gauge.most = Math.max(gauge.most, gauge.owed);
    }
    updated = time;
  })
  .on("close", () => console.log(gauges.map((gauge) => gauge.most)));
