// Shows the view that the URL names.

import { currentAddress } from "./address.js";
import { openCalculator } from "./calculator.js";
import { openCorpus } from "./corpus.js";
import { openCoverage } from "./coverage.js";
import { find } from "./dom.js";
import { openFaults } from "./faults.js";
import { leavePlace, returnToPlace } from "./place.js";
import { openTraffic } from "./traffic.js";

/** @type {Map<string, (state: import("./core.js").Typed) => void>} */
const VIEWS = new Map([
  ["calculator", openCalculator],
  ["traffic", openTraffic],
  ["corpus", openCorpus],
  ["faults", openFaults],
  ["coverage", openCoverage],
]);

/** @param {HashChangeEvent} [event] */
function route(event) {
  if (event) leavePlace(event.oldURL);
  const { view, state } = currentAddress();
  const shown = VIEWS.has(view) ? view : "calculator";
  const isNew = find(`#${shown}`).hidden;
  for (const name of VIEWS.keys()) {
    const [section, tab] = [find(`#${name}`), find(`nav [href^="#/${name}"]`)];
    // A tab leads back to its view as it was left.
    const left = event && new URL(event.oldURL).hash;
    if (left?.startsWith(`#/${name}`)) tab.setAttribute("href", name === shown ? `#/${name}` : left);
    section.hidden = name !== shown;
    tab.ariaCurrent = name === shown ? "page" : null;
    if (name === shown) document.title = `${state.case ?? tab.textContent} \u00b7 bucketproof`;
  }
  if (event && isNew) {
    find(`#${shown} h1`).focus();
    scrollTo(0, 0);
  }
  VIEWS.get(shown)?.(state);
  returnToPlace();
}

addEventListener("hashchange", route);
route();
