// What every flow does. A flow is what a person does on the page, and each export of flows/ is one test.

/** Waits until the page has answered all that it has been asked. */
export async function settled(page) {
  await page.evaluate(async () => {
    do await new Promise((resolve) => setTimeout(resolve, 20));
    while (document.querySelector("[aria-busy=true]"));
  });
}

export async function visit(page, address) {
  await page.goto(address);
  await settled(page);
}

export async function text(page, selector) {
  await settled(page);
  return page.locator(selector).textContent();
}

export async function texts(page, selector) {
  await settled(page);
  return page.locator(selector).allTextContents();
}

export const field = (page, name) => page.locator(`main > section:not([hidden]) [name=${name}]`);
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const focused = (page) => page.evaluate(() => document.activeElement.name || document.activeElement.textContent);

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled(page);
}

/** Goes back, or forward. Playwright's own `goBack` never ends in Firefox when only the fragment changes. */
export async function travel(page, steps) {
  await page.evaluate(
    (steps) =>
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(), { once: true });
        history.go(steps);
      }),
    steps,
  );
  await settled(page);
}
