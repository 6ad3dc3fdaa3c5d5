// `eval` as a readline script. It buffers its output, since a write per line would flatter us.
import { createInterface } from "node:readline";

import { answer } from "./doubles.mjs";

let pending = "";
createInterface({ input: process.stdin })
  .on("line", (line) => {
    pending += `${answer(line)}\n`;
    if (pending.length > 65536) {
      process.stdout.write(pending);
      pending = "";
    }
  })
  .on("close", () => process.stdout.write(pending));
