// What a person does on the page. Each export is one test, on both the server and the static site.

import assert from "node:assert/strict";

/** Waits until the page has answered all that it has been asked. */
async function settled(page) {
  await page.evaluate(async () => {
    do await new Promise((resolve) => setTimeout(resolve, 20));
    while (document.querySelector("[aria-busy=true]"));
  });
}

async function visit(page, address) {
  await page.goto(address);
  await settled(page);
}

async function text(page, selector) {
  await settled(page);
  return page.locator(selector).textContent();
}

async function texts(page, selector) {
  await settled(page);
  return page.locator(selector).allTextContents();
}

const field = (page, name) => page.locator(`section:not([hidden]) [name=${name}]`);
const link = (page, name) => page.getByRole("link", { name, exact: true });
const focused = (page) => page.evaluate(() => document.activeElement.name || document.activeElement.textContent);

export async function answers(page, inputs) {
  const shown = [];
  for (const input of inputs) {
    await visit(page, `#/calculator?${new URLSearchParams(input)}`);
    shown.push(await page.locator("#answer").textContent());
  }
  return shown;
}

export async function typing(page) {
  await visit(page, "./");
  assert.equal(await text(page, "#verdict"), "Denied 6 does not cover 9, so retry in 1.5 s.");
  assert.equal(await text(page, "#balance .wait"), "wait 1.5 s");
  await field(page, "request_count").fill(".5");
  assert.deepEqual(await texts(page, "#working li"), [
    "tokens_available = min(10, 2 + 2 * 2) = 6",
    "allowed, since 6 >= 0.5",
    "tokens_remaining = 6 - 0.5 = 5.5",
  ]);
  assert.deepEqual(await texts(page, "#balance .band"), []);

  await field(page, "capacity").fill("0");
  await field(page, "elapsed").fill("<img src=x>");
  assert.deepEqual(await texts(page, "#inputs .error:not(:empty)"), [
    "capacity must be above 0, not 0",
    'elapsed must be a finite number, not "<img src=x>"',
  ]);
  assert.equal(await page.locator("#inputs [aria-invalid=true]").count(), 2);
  assert.match(await text(page, "#verdict"), /^Invalid input/);

  await link(page, "One a minute").click();
  assert.equal(await text(page, "#verdict"), "Denied 0.75 does not cover 1, so retry in 15 s.");
  assert.deepEqual(await texts(page, "#inputs .error:not(:empty)"), []);
}

export async function history(page) {
  await visit(page, "./");
  await link(page, "Frozen bucket").click();
  assert.match(await text(page, "#verdict"), /never refills/);
  await field(page, "tokens").fill("");
  await field(page, "tokens").pressSequentially("7.25");
  const edited = "Allowed 7.25 covers 6 and leaves 1.25.";
  assert.equal(await text(page, "#verdict"), edited);
  await page.reload();
  assert.equal(await text(page, "#verdict"), edited);
  await page.goBack();
  assert.match(await text(page, "#verdict"), /never refills/);
  assert.equal(await field(page, "tokens").inputValue(), "5");
  await page.goForward();
  assert.equal(await text(page, "#verdict"), edited);
  await link(page, "Corpus").click();
  await settled(page);
  await link(page, "Calculator").click();
  assert.equal(await text(page, "#verdict"), edited);
}

/** All the edits are made before the first reply can arrive. */
export async function overtaken(page) {
  await visit(page, "./");
  await page.evaluate(() => {
    const [verdict, input] = ["#verdict", "[name=request_count]"].map((selector) => document.querySelector(selector));
    window.seen = [];
    new MutationObserver(() => window.seen.push(verdict.textContent)).observe(verdict, { childList: true });
    for (const value of ["11", "x", "7", "4"]) {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
  await settled(page);
  assert.deepEqual(await page.evaluate(() => window.seen), ["Allowed 6 covers 4 and leaves 2."]);
}

export async function copies(page) {
  await visit(page, "#/calculator?refill_rate=10/min&tokens=0&elapsed=1&request_count=1");
  const copied = { answer: await text(page, "#answer") };
  for (const kind of ["link", "curl", "golden"]) {
    await page.locator(`#copy [value=${kind}]`).click();
    await page.getByText("Copied.").waitFor();
    copied[kind] = await page.evaluate(() => navigator.clipboard.readText());
  }
  const other = await page.context().newPage();
  await visit(other, copied.link);
  assert.equal(await text(other, "#answer"), copied.answer);
  return copied;
}

export async function traffic(page) {
  // Each burst of 20 finds 15 tokens; a leaky bucket lets one through.
  await visit(page, "#/traffic");
  assert.deepEqual(await texts(page, "#token dd"), ["90", "30", "0.5 s", "0.5 s"]);
  assert.deepEqual(await texts(page, "#leaky dd"), ["6", "114", "0.5 s", "0.5 s"]);
  assert.match(await text(page, "#sizing p"), /a capacity of 20 is the least/);
  await field(page, "capacity").fill("20");
  await page.reload();
  assert.match(await text(page, "#outcome"), /^All admitted/);
  assert.equal(await page.locator("#sizing circle.allowed").count(), 1);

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

export async function log(page) {
  await visit(page, "#/traffic?shape=log&capacity=7&refill_rate=120/min");
  await field(page, "log").fill("time,cost\n0,5\n1,5\n");
  assert.match(await text(page, "#outcome"), /admits 1 of 2/);
  assert.match(await text(page, "#sizing p"), /At 120\/min, a capacity of 8 is/);
  assert.doesNotMatch(page.url(), /log=/);
  await field(page, "log").fill("time,cost\n0,5\n<i>soon</i>,5\n");
  assert.match(await text(page, "#quota-log-error"), /^line 3: .*<i>soon<\/i>/);

  const open = (content) =>
    page.getByLabel("Open a log file").setInputFiles({ name: "log", mimeType: "", buffer: Buffer.from(content) });
  await open('\ufeff{"time": 0}\r\n{"time": 0.1}\r\n{"time": 3}\r\n');
  await page.getByText("The token bucket admits 3 of 3.").waitFor();
  await open("0\n".repeat(1_000_001));
  assert.match(await text(page, "#quota-log-error"), /up to 2 MB/);
}

export async function corpus(page, { total, sourced }) {
  const id = "empty-bucket/part-token-is-not-enough";
  await visit(page, "#/corpus");
  assert.equal(await text(page, "#count"), `${total} of ${total} cases`);
  await field(page, "q").fill("NOT-ENOUGH nothing");
  await field(page, "suite").selectOption("step");
  assert.ok((await texts(page, "#cases code")).includes(id));
  assert.deepEqual(new Set(await texts(page, "#cases .mark")), new Set(["step"]));
  await page.locator("#cases a").getByText(id, { exact: true }).click();
  await page.reload();
  assert.equal(await text(page, "#case-id"), id);
  assert.match(await text(page, "#case-working"), /^tokens_available = min/);
  assert.equal(await text(page, "#case-plot .wait"), "wait 0.25 s");

  await page.locator("#case-faults a").first().click();
  const catching = await texts(page, "#cases code");
  assert.ok(catching.includes(id) && catching.length < total);

  await visit(page, `#/corpus?case=${sourced.id}`);
  assert.equal(await page.locator("#case-origin p a").getAttribute("href"), sourced.source);
  await visit(page, "#/corpus?case=<b>none</b>");
  assert.equal(await text(page, "#case-why"), 'No case has the id "<b>none</b>".');
}

export async function coverage(page) {
  await visit(page, "#/coverage");
  const row = page.getByRole("table", { name: "Single steps" }).getByRole("row", { name: "Frozen and part full" });
  const cell = row.getByRole("cell").nth(1).getByRole("link");
  const count = await cell.textContent();
  await cell.click();
  assert.match(await text(page, "#count"), new RegExp(`^${count} of \\d+ cases meet .Frozen and part full: Exactly`));
  assert.match(await text(page, "#case-working"), /\* 0\) = [^]*tokens_remaining = .* = 0\n/);
}

export async function keyboard(page) {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  };
  await visit(page, "./");
  await press("Tab", "Tab", "Tab", "Tab", "Tab");
  assert.equal(await focused(page), "capacity");
  await press("4", "Enter");
  assert.match(await text(page, "#verdict"), /more than the bucket can hold/);
  await press("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter");
  assert.equal(await text(page, "#verdict"), "Allowed 8 covers 3 and leaves 5.");

  await link(page, "Corpus").focus();
  await press("Enter");
  await press("Tab", "Tab", "Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "Enter");
  const third = (await texts(page, "#cases code"))[2];
  assert.equal(await focused(page), third);
  await press("Shift+Tab", "ArrowUp", "Enter");
  assert.equal(await text(page, "#case-id"), (await texts(page, "#cases code"))[1]);
}

export async function phone(page) {
  await page.setViewportSize({ width: 320, height: 640 });
  const views = ["calculator?tokens=0.30000000000000004&elapsed=1e-7", "traffic", "corpus", "coverage"];
  for (const view of [...views, "corpus?case=partial-refill/fast-polling"]) {
    await visit(page, `#/${view}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth > innerWidth), false, view);
  }
  assert.ok(await page.locator("#case-plot svg").isVisible());
  await link(page, "\u2190 The list").click();
  await page.locator("#cases").waitFor();
}
