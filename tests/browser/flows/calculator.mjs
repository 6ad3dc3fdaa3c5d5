// The calculator.

import assert from "node:assert/strict";

import { field, link, settled, text, texts, travel, visit } from "../person.mjs";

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
  await link(page, "Oversize request").click();
  assert.deepEqual(await texts(page, "#outputs dd"), ["8", "8", "3", "for ever"]);
  await link(page, "Beyond 2^53").click();
  assert.match(await text(page, "#working"), /- 1, rounded down to 9999999999999998$/);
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
  await travel(page, -1);
  assert.match(await text(page, "#verdict"), /never refills/);
  assert.equal(await field(page, "tokens").inputValue(), "5");
  await travel(page, 1);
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
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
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

/** The core stops answering, as when the server is stopped. */
export async function unanswered(page) {
  await visit(page, "./");
  await page.evaluate(() => {
    window.fetch = () => Promise.reject(new TypeError("stopped"));
    Worker.prototype.postMessage = () => {
      throw new Error("stopped");
    };
  });
  await field(page, "request_count").fill("3");
  assert.match(await text(page, "#trouble"), /does not answer|stopped/);
  await page.locator("#copy [value=link]").click();
  assert.match(await text(page, "#copied"), /request_count=3$/);
  await page.locator("#copy-status:not(:empty)").waitFor();
  for (const kind of ["curl", "golden"]) {
    await page.locator(`#copy [value=${kind}]`).click();
    assert.match(await text(page, "#copy-status"), /^Nothing was copied/);
    assert.equal(await page.locator("#copied").isVisible(), false);
  }
}
