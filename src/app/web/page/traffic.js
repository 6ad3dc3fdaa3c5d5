// Traffic through a quota.

import { addressOf } from "./address.js";
import { call, latest } from "./core.js";
import { figures, find, html, showVerdict, table } from "./dom.js";
import { enter, liveForm, markPresets, showErrors } from "./form.js";
import { missingLog, showReading } from "./log.js";
import { showPlot } from "./plot.js";

/** @import { Typed } from "./core.js" */
/** @import { Reading } from "./log.js" */
/** @import { Plot } from "./plot.js" */
/** @typedef {{figures: [string, string][], plot: Plot}} Bucket */
/**
 * @typedef {object} Results
 * @property {{capacity: string | null, headline: string, detail: string}} needed
 * @property {string} played
 * @property {Bucket} token
 * @property {Bucket} leaky
 * @property {Plot} balance
 * @property {Plot | null} sizing
 * @property {string[][]} curve
 * @property {string[][] | null} keys
 */
/**
 * @typedef {object} Reply
 * @property {Typed} [errors]
 * @property {{tone: string, verdict: string, summary: string}} [banner]
 * @property {Reading} [reading]
 * @property {Results} [results]
 */

/** @type {Record<string, Typed>} */
const PRESETS = {
  "Page loads": { capacity: "15", refill_rate: "2/s", shape: "bursts", burst: "20", every: "10s", duration: "1min" },
  "A flood": { capacity: "50", refill_rate: "100/min", shape: "flood", arrivals: "5/s", duration: "1min" },
  "Just over the rate": { capacity: "10", refill_rate: "2/s", shape: "steady", arrivals: "2.5/s", duration: "1min" },
  "A polite client": { capacity: "10", refill_rate: "1/s", shape: "obedient", duration: "20s" },
};

/** @type {HTMLFormElement} */
const form = find("#quota");

/**
 * @param {Typed} typed
 * @returns {Promise<Reply>}
 */
async function ask(typed) {
  if (typed.shape !== "log") return call("traffic", { ...typed, log: "" });
  return missingLog(typed.log) ?? call("traffic", typed);
}

/**
 * @param {Reply} reply
 * @param {Typed} typed
 */
function show({ errors, banner, reading, results }, typed) {
  showErrors(form, errors);
  showVerdict(find("#outcome"), banner);
  showReading(typed.shape === "log" ? reading : undefined);
  find("#needed").hidden = !results;
  // After a slip in one field the last plots stay, greyed. Those of another log must go.
  Object.assign(find("#buckets"), { inert: !results, hidden: !results && typed.shape === "log" });
  if (!results) return;

  const { played, needed, token, leaky, balance, sizing, curve, keys } = results;
  find("#needed span").replaceChildren(html("strong", {}, needed.headline), " ", needed.detail);
  Object.assign(find("#needed button"), {
    hidden: !needed.capacity,
    onclick: () => enter(find("#quota [name=capacity]"), needed.capacity ?? ""),
  });
  for (const [name, bucket] of Object.entries({ token, leaky })) {
    find(`#${name} dl`).replaceChildren(...figures(bucket.figures));
    showPlot(find(`#${name} figure`), bucket.plot);
  }
  find("#tokens p").textContent = `Played: ${played}.`;
  showPlot(find("#tokens figure"), balance);
  find("#sizing").hidden = find("#curve").hidden = !sizing;
  if (sizing) showPlot(find("#sizing figure"), sizing);
  find("#curve div").replaceChildren(table("Least capacity by rate", [["refill rate", "least capacity"], ...curve]));
  find("#keys").hidden = !keys;
  find("#keys div").replaceChildren(table("Keys", [["key", "requests", "denied", "least capacity"], ...(keys ?? [])]));
}

const update = latest(find("#simulation"), ask, show);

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
