// The Traffic view.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { field, settled, text, texts, visit } from "../person.mjs";

export async function traffic(page) {
  // Each burst of 20 finds 15 tokens; a leaky bucket lets one through.
  await visit(page, "#/traffic");
  assert.deepEqual(await texts(page, "#token dd"), ["90", "30", "0.5 s", "0.5 s"]);
  assert.deepEqual(await texts(page, "#leaky dd"), ["6", "114", "0.5 s", "0.5 s"]);
  assert.equal(await text(page, "#needed strong"), "Needs a capacity of 20");
  await page.getByRole("button", { name: "Use this capacity" }).click();
  await page.reload();
  assert.match(await text(page, "#outcome"), /^All admitted/);
  assert.equal(await page.locator("#sizing circle.allowed").count(), 1);

  await field(page, "cost").fill("50");
  assert.match(await text(page, "#outcome"), /^All denied .* 120 can never pass/);
  assert.deepEqual(await texts(page, "#token dd"), ["0", "120", "for ever", "for ever"]);
  await visit(page, "#/traffic?duration=1h");
  const heights = await page.locator("#tokens circle").evaluateAll((dots) => dots.map((dot) => dot.getAttribute("cy")));
  const empty = (await page.locator("#tokens .grid").first().getAttribute("d")).match(/,(.*)H/)[1];
  assert.deepEqual(new Set(heights), new Set([empty]), "every denial is on an empty bucket");
  await visit(page, "#/traffic?shape=drizzle");
  assert.match(await text(page, "#quota-shape-error"), /drizzle/);

  await visit(page, "#/traffic");
  await field(page, "duration").fill("1000d");
  assert.match(await text(page, "#quota-shape-error"), /over the limit of 100000/);
  await field(page, "every").fill("often");
  assert.match(await text(page, "#quota-every-error"), /"often" is no length of time/);
  for (const preset of await page.locator("#scenes a").all()) {
    await preset.click();
    assert.match(await text(page, "#outcome"), /The token bucket admits/);
    assert.deepEqual(await texts(page, "#scenes [aria-current=true]"), [await preset.textContent()]);
  }
}

async function open(page, content) {
  const picker = page.locator("#quota [type=file]");
  const folder = await mkdtemp(join(tmpdir(), "bucketproof-"));
  try {
    await writeFile(join(folder, "mine.log"), content);
    await picker.setInputFiles(join(folder, "mine.log"));
    // An empty picker is what lets the same file be chosen again.
    while (await picker.inputValue()) await settled(page);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function log(page) {
  await visit(page, "#/traffic?shape=log&capacity=7&refill_rate=120/min");
  assert.match(await text(page, "#outcome"), /^No log yet/);
  await page.getByRole("button", { name: "Use a sample" }).click();
  assert.match(await text(page, "#reading > p"), /^The sample: /);
  await field(page, "log").fill("time,cost\n0,5\n1,5\n");
  assert.match(await text(page, "#outcome"), /admits 1 of 2/);
  assert.match(await text(page, "#needed"), /^Needs a capacity of 8 At 120\/min/);
  assert.doesNotMatch(await text(page, "#reading > p"), /sample/);
  assert.doesNotMatch(page.url(), /log=/);
  await field(page, "log").fill("time,cost\n0,5\n<i>soon</i>,5\n");
  assert.match(await text(page, "#quota-log-error"), /^line 3: .*<i>soon<\/i>/);

  const good = '\ufeff{"time": 0}\r\n{"time": 0.1}\r\n{"time": 3}\r\n';
  await open(page, good);
  assert.match(await text(page, "#outcome"), /^All admitted The token bucket admits 3 of 3/);
  assert.match(await text(page, "#reading > p"), /^mine.log: /);
  await open(page, "0\n".repeat(1_000_001));
  await field(page, "refill_rate").fill("5/s");
  assert.match(await text(page, "#outcome"), /^Not read mine.log: .* up to 2 MB/);
  assert.equal(await page.locator("#needed, #buckets").filter({ visible: true }).count(), 0);
  await open(page, good);
  assert.match(await text(page, "#outcome"), /^All admitted/);
  await page.reload();
  assert.match(await text(page, "#outcome"), /^No log yet/);
}

export async function columns(page) {
  await visit(page, "#/traffic?shape=log&capacity=2&refill_rate=1/s");
  await field(page, "log").fill("time,tenant,cost\n0,a,1\n0,b,1\n0,a,2\n0,b,1\n");
  assert.match(await text(page, "#outcome"), /^Choose how to read it .*tenant/);
  assert.equal(await page.locator("#reading [aria-invalid=true]").getAttribute("name"), "key_column");
  await field(page, "key_column").selectOption("tenant");
  assert.match(await text(page, "#needed"), /^Needs a capacity of 3 .* The key "a" needs the most of the 2/);
  assert.deepEqual(await texts(page, "#keys tbody tr:first-child > *"), ["a", "2", "1", "3"]);
  await field(page, "key_column").selectOption("none");
  assert.equal(await text(page, "#needed strong"), "Needs a capacity of 5");
  await field(page, "cost_column").selectOption("none");
  assert.equal(await text(page, "#needed strong"), "Needs a capacity of 4");
  assert.match(page.url(), /key_column=none/);

  const tops = ["#outcome", "#needed", "#reading", "#buckets"].map(async (part) => (await page.locator(part).boundingBox()).y);
  const [outcome, needed, reading, plots] = await Promise.all(tops);
  assert.ok(outcome < needed && needed < reading && reading < plots && plots < outcome + 400);
}
