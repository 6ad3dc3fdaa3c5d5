// The least that `size --key-column` could be: each key's capacity at five rates, in doubles, over clean, sorted rows.
import { createInterface } from "node:readline";

const rates = [0.25, 0.5, 1, 2, 4].map((multiple) => (multiple * 100) / 60);
/** @type {Map<string, {updated: number, gauges: {rate: number, owed: number, most: number}[]}>} */
const keys = new Map();
createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [text = "", name = ""] = line.split(",");
    const time = Number(text);
    if (Number.isNaN(time)) return;
    let key = keys.get(name);
    if (!key) keys.set(name, (key = { updated: time, gauges: rates.map((rate) => ({ rate, owed: 0, most: 0 })) }));
    for (const gauge of key.gauges) {
      gauge.owed = Math.max(0, gauge.owed - (time - key.updated) * gauge.rate) + 1;
      gauge.most = Math.max(gauge.most, gauge.owed);
    }
    key.updated = time;
  })
  .on("close", () => console.log(Math.max(...[...keys.values()].map((key) => key.gauges[2]?.most ?? 0))));
