// The Corpus, Faults and Coverage views.

import assert from "node:assert/strict";

import { field, settled, text, texts, visit } from "../person.mjs";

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
  assert.equal(await text(page, "#case-plots .wait"), "wait 0.25 s");

  await page.locator("#case-faults summary").click();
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
  assert.match(await text(page, "#case-working"), /\* 0\) = [^]*tokens_remaining = .* = 0$/);
}

export async function filters(page, { tagged }) {
  await visit(page, "#/corpus?case=keys/long-common-prefix");
  await field(page, "suite").selectOption("rewind");
  assert.match(await text(page, "#case-id"), /^rewind\//);
  assert.doesNotMatch(page.url(), /case=/);
  await visit(page, "#/corpus?suite=rewind&case=keys/long-common-prefix");
  assert.match(await text(page, "#case-id"), /^rewind\//);

  for (const name of ["suite", "group", "tag", "fault"]) {
    await visit(page, `#/corpus?${name}=nonesuch`);
    assert.match(await text(page, "#count"), /^0 of/);
    assert.match(await text(page, `#filters-${name}-error`), /^No (case|fault) has/);
    assert.equal(await page.locator("#case").isVisible(), false);
  }

  // Many other cases have this word in their id, their reason or a longer tag.
  await visit(page, `#/corpus?case=${tagged.ids[0]}`);
  await page.locator("#case-tags").getByText(tagged.tag, { exact: true }).click();
  assert.deepEqual(await texts(page, "#cases code"), tagged.ids);
}

export async function cases(page) {
  await visit(page, "#/corpus?case=clock-rollover/year-2038");
  assert.match(await text(page, "#case-working"), /epoch_s 21474836\d\d, which is 2038-01-19 03:1/);
  await visit(page, "#/corpus?case=keys/long-common-prefix");
  assert.match(await text(page, "#case-working"), /tenant\/a".*tenant\/b".*tenant\/a"/);
  await visit(page, "#/corpus?case=extreme-number/refill-overflows");
  assert.match(await text(page, "#case-marks"), /^anchor Its expected values .*exact only Only exact arithmetic/);
  assert.equal(await page.locator("#corpus [title]").count(), 0, "nothing is explained on hover alone");

  await visit(page, "#/corpus?case=queue/cancel-returns-the-token");
  assert.deepEqual(await texts(page, "#case-working tbody td:nth-child(4)"), ["0 s", "no", "1 s"]);
  assert.deepEqual(await texts(page, "#case-plots figure:first-child .key"), ["waiting", "served", "cancelled"]);
}

export async function scenarios(page) {
  await visit(page, "#/corpus");
  await field(page, "capacity").fill("20");
  assert.equal(await text(page, "#filters-rate-error"), "rate is missing");
  assert.deepEqual(await texts(page, "#cases code"), []);
  await field(page, "rate").fill("100/min");
  const ids = await texts(page, "#cases code");
  assert.ok(ids.length > 10 && ids.every((id) => id.endsWith("@20:100/60")), ids.join());
  await page.locator("#cases a").getByText("burst/after-idle@20:100/60").click();
  await page.reload();
  assert.deepEqual((await texts(page, "#case-given dd")).slice(0, 2), ["20", "100/60s"]);
  assert.match(await text(page, "#case-commands"), /--only burst\/after-idle@20:100\/60 --capacity 20 --rate 100\/60s/);
}

export async function faults(page, { reported }) {
  await visit(page, `#/corpus?q=${reported.id}`);
  await page.locator("#in-faults").click();
  await field(page, "q").fill(reported.fix.toUpperCase());
  await settled(page);
  const entry = page.locator("#families .fault").filter({ hasText: reported.description });
  assert.ok((await entry.textContent()).includes(`Fix: ${reported.fix}.`));
  assert.equal(await entry.getByRole("link").first().getAttribute("href"), reported.reports[0]);
  await entry.getByRole("link", { name: "The cases that catch" }).click();
  assert.ok((await text(page, "#sought")).includes(reported.fix));
  assert.match(await text(page, "#count"), new RegExp(`^[1-9]\\d* of \\d+ cases catch ${reported.id}$`));
  assert.ok((await texts(page, "#case-faults a")).includes(reported.id));
  await visit(page, "#/faults?q=nonesuch");
  assert.match(await text(page, "#fault-count"), /^0 of/);
}
