// One decision, as you type.

import { addressOf } from "./address.js";
import { call, latest } from "./core.js";
import { figures, find, html, showVerdict, workingLines } from "./dom.js";
import { liveForm, markPresets, showErrors } from "./form.js";
import { showPlot } from "./plot.js";
import { endpoint } from "./transport.js";

/** @import { Typed } from "./core.js" */
/**
 * @typedef {object} Calculation
 * @property {Typed} [errors] If it is there, nothing else is.
 * @property {string} tone
 * @property {string} verdict
 * @property {string} summary
 * @property {[string, string][]} figures
 * @property {string[]} working
 * @property {import("./plot.js").Plot} plot
 * @property {string} request
 * @property {string} answer
 * @property {string} golden
 */

const FIELDS = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];
const PRESETS = {
  "Has to wait": "10 2 2 2 9",
  "Partial refill": "10 2 5 1.5 3",
  "Full bucket": "10 2 5 60 4",
  "Oversize request": "10 2 5 1.5 11",
  "Frozen bucket": "10 0 5 9 6",
  "Above capacity": "10 2 25 0 10",
  "One a minute": "1 1/min 0 45 1",
  "Beyond 2^53": "1e16 0 1e16 0 1",
  "A tie that doubles miss": "10 0.3 0.1 3 1",
  Overflow: "10 1e308 0 1e308 10",
};

/** @type {HTMLFormElement} */
const form = find("#inputs");
const copied = find("#copied");
/** What each copy button gives, for the numbers that the form holds now. @type {Typed} */
let copies = {};

/** @param {string} word */
function shellQuoted(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {Calculation} reply
 * @param {Typed} typed
 */
function show(reply, typed) {
  showErrors(form, reply.errors);
  markPresets(find("#presets"), typed);
  find("#decision").inert = Boolean(reply.errors);
  showVerdict(find("#verdict"), reply.errors ? undefined : reply);
  if (reply.errors) return;

  find("#outputs").replaceChildren(...figures(reply.figures));
  find("#working").replaceChildren(...workingLines(reply.working));
  find("#answer").textContent = reply.answer;
  showPlot(find("#balance"), reply.plot);
  copies.curl = `curl ${shellQuoted(endpoint)} -H 'content-type: application/json' -d ${shellQuoted(reply.request)}`;
  copies.golden = reply.golden;
}

/** @param {string | undefined} text */
async function copy(text) {
  if (text === undefined) {
    copied.hidden = true;
    find("#copy-status").textContent = "Nothing was copied, since these numbers have no answer yet.";
    return;
  }
  Object.assign(copied, { hidden: false, textContent: text });
  try {
    await navigator.clipboard.writeText(text);
    find("#copy-status").textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from a page that comes over plain HTTP from another machine.
    getSelection()?.selectAllChildren(copied);
    find("#copy-status").textContent = "Selected. Press Ctrl+C or \u2318C to copy.";
  }
}

for (const button of find("#copy").querySelectorAll("button")) button.onclick = () => copy(copies[button.value]);
for (const [name, values] of Object.entries(PRESETS)) {
  const state = Object.fromEntries(values.split(" ").map((value, index) => [FIELDS[index], value]));
  find("#presets").append(html("a", { className: "chip", href: addressOf("calculator", state) }, name));
}

const update = latest(find("#calculation"), (typed) => call("decide", typed), show);

export const openCalculator = liveForm(form, (typed) => {
  copies = { link: new URL(addressOf("calculator", typed), location.href).href };
  find("#copy-status").textContent = "";
  copied.hidden = true;
  update(typed);
});
