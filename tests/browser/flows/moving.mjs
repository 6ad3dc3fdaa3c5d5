// Getting about: by keyboard, with Back, and on a phone.

import assert from "node:assert/strict";

import { focused, link, press, settled, text, texts, travel, visit } from "../person.mjs";

const tabs = (count) => Array(count).fill("Tab");

export async function keyboard(page) {
  await visit(page, "./");
  await link(page, "Coverage").focus();
  await press(page, "Tab");
  assert.equal(await focused(page), "capacity");
  await press(page, "4", "Enter");
  assert.match(await text(page, "#verdict"), /more than the bucket can hold/);
  await press(page, ...tabs(6), "Enter");
  assert.equal(await text(page, "#verdict"), "Allowed 8 covers 3 and leaves 5.");

  await link(page, "Corpus").focus();
  await press(page, "Enter");
  await press(page, ...tabs(8), "ArrowDown", "ArrowDown", "Enter");
  const third = (await texts(page, "#cases code"))[2];
  assert.equal(await focused(page), third);
  await press(page, "Shift+Tab", "ArrowUp", "Enter");
  assert.equal(await text(page, "#case-id"), (await texts(page, "#cases code"))[1]);

  await link(page, "Coverage").focus();
  await press(page, "Enter");
  await press(page, ...tabs(await page.locator("#tables table").count()), "ArrowDown", "ArrowRight");
  assert.match(await page.evaluate(() => document.activeElement.hash), /invalid-input\/given-twice\/refill_rate$/);
}

export async function back(page) {
  const place = () =>
    page.evaluate(() => [...[scrollY, document.querySelector("#cases").scrollTop].map(Math.round), document.activeElement.hash]);
  const leaveAndReturn = async (target) => {
    await target.focus();
    const before = await place();
    assert.ok(before[0] + before[1] > 0);
    await press(page, "Enter");
    await travel(page, -1);
    assert.deepEqual(await place(), before);
  };
  await visit(page, "#/coverage");
  await leaveAndReturn(page.locator("#tables a").last());
  await visit(page, "#/faults");
  await page.locator("#families summary").last().click();
  await leaveAndReturn(page.locator("#families a").last());
  await visit(page, "#/corpus");
  await leaveAndReturn(page.locator("#cases a").nth(60));
  await page.setViewportSize({ width: 360, height: 640 });
  await leaveAndReturn(page.locator("#cases a").nth(90));
}

/** What sticks out of the page, or out of the working's box. */
function overflowing(page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("#case-working, #case-working *, #case-commands pre, .scroll")]
      .filter((element) => element.clientWidth && element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.textContent.slice(0, 80)),
  );
}

export async function phone(page, { widest }) {
  const views = ["calculator?tokens=0.30000000000000004&elapsed=1e-7", "traffic", "corpus", "faults?q=e", "coverage"];
  const cases = widest.map((id) => `corpus?case=${id}`);
  for (const view of [...views, ...cases]) {
    await visit(page, `#/${view}`);
    for (const width of [1280, 860, 320]) {
      await page.setViewportSize({ width, height: 640 });
      // Plots are fitted to a new width in the next frame.
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
      assert.deepEqual(await overflowing(page), [], `${view} at ${width}`);
    }
  }
  await visit(page, "#/corpus?case=partial-refill/fast-polling");
  assert.ok(await page.locator("#case-plots svg").first().isVisible());
  await link(page, "\u2190 The list").focus();
  await press(page, "Enter");
  await settled(page);
  assert.ok(await page.locator("#cases").isVisible());
  assert.match(await focused(page), /^partial-refill\/fast-polling/);
}
