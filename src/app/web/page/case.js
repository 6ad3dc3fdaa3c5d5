// One case of the corpus.

import { addressOf } from "./address.js";
import { call, latest } from "./core.js";
import { figures, find, html, reportLink } from "./dom.js";
import { showPlot } from "./plot.js";

/** @import { Typed } from "./core.js" */
/** @typedef {{id: string, suite: string, why: string, tags: string[], source: string | null}} Summary */
/** @typedef {{id: string, description: string}} Fault */
/**
 * @typedef {object} Detail
 * @property {Typed} [errors] If it is there, nothing else is.
 * @property {Summary} case
 * @property {string} file
 * @property {boolean} anchor
 * @property {boolean} exact_only
 * @property {[string, string][]} given
 * @property {string} working
 * @property {import("./plot.js").Plot | null} plot
 * @property {Fault[]} faults
 */

/** @param {Detail} detail */
function marks({ case: { suite, tags }, anchor, exact_only }) {
  const notes = [
    { is: anchor, text: "anchor", title: "Its expected values are literal, and are never regenerated" },
    { is: exact_only, text: "exact only", title: "It binds the core, and other limiters only under --exact" },
  ];
  return [
    html("a", { className: "mark pass", href: addressOf("corpus", { suite }) }, suite),
    ...notes.filter(({ is }) => is).map(({ text, title }) => html("span", { className: "mark skip", title }, text)),
    ...tags.map((q) => html("a", { className: "mark", href: addressOf("corpus", { q }) }, q)),
  ];
}

/** @param {Detail} detail */
function origin({ case: { id, suite, source }, file, given }) {
  /** @type {HTMLElement[]} */
  const lines = [
    html("p", {}, "Stored in ", html("code", {}, file), "."),
    html("p", {}, "Run it with ", html("code", {}, `bucketproof check --only ${id}`), "."),
  ];
  if (source) {
    const caveat = ". That is a report, not a verdict on the project, and the scenario is model-labelled.";
    lines.unshift(html("p", {}, "Drawn from ", reportLink(source), caveat));
  }
  if (suite === "step") {
    const href = addressOf("calculator", Object.fromEntries(given));
    lines.push(html("a", { className: "chip", href }, "Open in the calculator"));
  }
  return lines;
}

/**
 * @param {Detail} detail
 * @param {Typed} asked
 */
function show(detail, { id }) {
  const href = addressOf("corpus", { case: id });
  find("#case-id").replaceChildren(html("a", { href, title: "A link to this case" }, id));
  find("#case-why").textContent = detail.errors?.id ?? detail.case.why;
  find("#case-body").hidden = Boolean(detail.errors);
  if (detail.errors) return;

  find("#case-marks").replaceChildren(...marks(detail));
  find("#case-given").replaceChildren(...figures(detail.given));
  find("#case-working").textContent = detail.working.replace(/^ {2}/gm, "");
  find("#case-plot").hidden = !detail.plot;
  if (detail.plot) showPlot(find("#case-plot"), detail.plot);
  const faults = detail.faults.map(({ id: fault, description: title }) =>
    html("a", { className: "chip", href: addressOf("corpus", { fault }), title }, fault),
  );
  find("#case-faults").replaceChildren(...(faults.length ? faults : ["None in the catalogue."]));
  find("#case-origin").replaceChildren(...origin(detail));
}

export const openCase = latest(find("#case"), (asked) => call("case", asked), show);
