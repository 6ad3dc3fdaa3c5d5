// One case of the corpus.

import { addressOf } from "./address.js";
import { arrowKeys } from "./arrows.js";
import { latest, remembered } from "./core.js";
import { counted, figures, find, html, reportLink, table, workingLines } from "./dom.js";
import { showPlot } from "./plot.js";

/** @import { Typed } from "./core.js" */
/** @import { Fault } from "./faults.js" */
/** @typedef {{id: string, suite: string, group: string, why: string, tags: string[], source: string | null}} Summary */
/** @typedef {{note: string, lines: string[], rows: string[][]}} Working */
/**
 * @typedef {object} Detail
 * @property {Typed} [errors] If it is there, nothing else is.
 * @property {Summary} case
 * @property {string} file
 * @property {[string, string][]} marks Each with its meaning.
 * @property {[string, string][]} commands Each after what it runs the case on.
 * @property {[string, string][]} given
 * @property {Working} working
 * @property {import("./plot.js").Plot[]} plots
 */

/**
 * @param {Summary} summary
 * @param {Typed} quota
 */
function tags({ suite, tags }, quota) {
  return [
    html("a", { className: "mark pass", href: addressOf("corpus", { ...quota, suite }) }, suite),
    ...tags.map((tag) => html("a", { className: "mark", href: addressOf("corpus", { ...quota, tag }) }, tag)),
  ];
}

/** @param {Working} working */
function working({ note, lines, rows }) {
  if (!rows.length) return [html("ol", { className: "working" }, ...workingLines(lines))];
  return [html("p", { className: "muted" }, note), table("Working", rows)];
}

/** @param {Detail} detail */
function origin({ case: { suite, source }, file, given }) {
  /** @type {HTMLElement[]} */
  const lines = [html("p", {}, "Stored in ", html("code", {}, file), ".")];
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
 * @param {{faults?: Fault[]}} reply
 * @param {Typed} asked
 */
function showFaults({ faults = [] }, asked) {
  const { id, ...quota } = asked;
  if (id !== find("#case-id").textContent) return;
  const links = faults.map(({ id: fault, description }) =>
    html("li", {}, html("a", { href: addressOf("corpus", { ...quota, fault }) }, fault), `: ${description}`),
  );
  find("#case-faults summary").textContent = `It catches ${counted(faults.length, "modelled fault")}`;
  find("#case-faults ul").replaceChildren(...links);
  arrowKeys(find("#case-faults ul"));
}

const updateFaults = latest(find("#case-faults"), remembered("caught"), showFaults);

/**
 * @param {Detail} detail
 * @param {Typed} asked
 */
function show(detail, asked) {
  const { id, ...quota } = asked;
  find("#case-id").replaceChildren(html("a", { href: addressOf("corpus", { ...quota, case: id }) }, id));
  find("#case-why").textContent = detail.errors?.id ?? detail.case.why;
  find("#case-body").hidden = Boolean(detail.errors);
  if (detail.errors) return;

  const marks = detail.marks.map(([name, meaning]) => html("li", {}, html("span", { className: "mark skip" }, name), " ", meaning));
  const commands = detail.commands.flatMap(([on, command]) => [html("dt", {}, on), html("dd", {}, html("pre", {}, command))]);
  find("#case-tags").replaceChildren(...tags(detail.case, quota));
  find("#case-marks").replaceChildren(...marks);
  find("#case-given").replaceChildren(...figures(detail.given));
  find("#case-working").replaceChildren(...working(detail.working));
  find("#case-commands").replaceChildren(...commands);
  find("#case-origin").replaceChildren(...origin(detail));
  find("#case-plots").hidden = !detail.plots.length;
  for (const [index, figure] of find("#case-plots").querySelectorAll("figure").entries()) {
    figure.hidden = index >= detail.plots.length;
    if (!figure.hidden) showPlot(figure, detail.plots[index]);
  }
  find("#case-faults summary").textContent = "Running the modelled faults on it\u2026";
  find("#case-faults ul").replaceChildren();
  updateFaults(asked);
}

const update = latest(find("#case"), remembered("case"), show);

/**
 * @param {string} id
 * @param {Typed} quota Empty for a built-in case.
 */
export function openCase(id, quota) {
  update({ ...quota, id });
}
