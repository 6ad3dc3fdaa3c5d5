// Traffic through a quota.

import { addressOf } from "./address.js";
import { call, latest } from "./core.js";
import { figures, find, html, showVerdict, table } from "./dom.js";
import { liveForm, markPresets, showErrors } from "./form.js";
import { showPlot } from "./plot.js";

/** @import { Typed } from "./core.js" */
/** @import { Plot } from "./plot.js" */
/** @typedef {{figures: [string, string][], plot: Plot}} Bucket */
/**
 * @typedef {object} Simulation
 * @property {Typed} [errors] If it is there, nothing else is.
 * @property {string} tone
 * @property {string} verdict
 * @property {string} summary
 * @property {string} traffic
 * @property {Bucket} token
 * @property {Bucket} leaky
 * @property {Plot} balance
 * @property {{note: string, plot: Plot | null, curve: [string, string][]}} sizing
 */

/** Even with every other character escaped in JSON, this fits the body of a call. */
const MAX_LOG = 2_000_000;
const TOO_LARGE = { log: "The page takes a log of up to 2 MB. bucketproof simulate and size take any." };

/** @type {Record<string, Typed>} */
const PRESETS = {
  "Page loads": { capacity: "15", refill_rate: "2/s", shape: "bursts", burst: "20", every: "10s", duration: "1min" },
  "A flood": { capacity: "50", refill_rate: "100/min", shape: "flood", arrivals: "5/s", duration: "1min" },
  "Just over the rate": { capacity: "10", refill_rate: "2/s", shape: "steady", arrivals: "2.5/s", duration: "1min" },
  "A polite client": { capacity: "10", refill_rate: "1/s", shape: "obedient", duration: "20s" },
};

/** @type {HTMLFormElement} */
const form = find("#quota");
/** @type {HTMLTextAreaElement} */
const log = find("#quota [name=log]");
/** @type {HTMLInputElement} */
const picker = find("#quota [type=file]");

/**
 * @param {Typed} typed
 * @returns {Promise<Simulation | {errors: Typed}>}
 */
async function ask(typed) {
  const sent = typed.shape === "log" ? typed : { ...typed, log: "" };
  return sent.log.length > MAX_LOG ? { errors: TOO_LARGE } : call("traffic", sent);
}

/** @param {Simulation | {errors: Typed}} reply */
function show(reply) {
  showErrors(form, reply.errors);
  find("#buckets").inert = Boolean(reply.errors);
  showVerdict(find("#outcome"), "tone" in reply ? reply : undefined);
  if (!("tone" in reply)) return;

  find("#played").textContent = reply.traffic;
  for (const [name, bucket] of Object.entries({ token: reply.token, leaky: reply.leaky })) {
    find(`#${name} dl`).replaceChildren(...figures(bucket.figures));
    showPlot(find(`#${name} figure`), bucket.plot);
  }
  showPlot(find("#tokens figure"), reply.balance);
  const { note, plot, curve } = reply.sizing;
  find("#sizing p").textContent = note;
  find("#sizing figure").hidden = find("#curve").hidden = !plot;
  if (plot) showPlot(find("#sizing figure"), plot);
  find("#curve div").replaceChildren(table("Least capacity by rate", [["refill rate", "least capacity"], ...curve]));
}

const update = latest(find("#simulation"), ask, show);

picker.addEventListener("change", async () => {
  const [file] = picker.files ?? [];
  if (!file) return;
  if (file.size > MAX_LOG) return show({ errors: TOO_LARGE });
  log.value = await file.text();
  log.dispatchEvent(new Event("input", { bubbles: true }));
});
// The picker's own input event would answer for the old log.
picker.addEventListener("input", (event) => event.stopPropagation());

for (const [name, state] of Object.entries(PRESETS)) {
  find("#scenes").append(html("a", { className: "chip", href: addressOf("traffic", state) }, name));
}

export const openTraffic = liveForm(form, (typed) => {
  for (const part of form.querySelectorAll("[data-shapes]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-shapes")?.split(" ").includes(typed.shape));
  }
  markPresets(find("#scenes"), typed);
  update(typed);
});
