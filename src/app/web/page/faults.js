// The modelled faults, by what goes wrong.

import { addressOf } from "./address.js";
import { latest, remembered } from "./core.js";
import { counted, find, html, matches, reportLink } from "./dom.js";
import { liveForm } from "./form.js";

/** @import { Typed } from "./core.js" */
/** @typedef {{id: string, description: string, fix: string, reports: string[]}} Fault */
/** @typedef {{title: string, faults: Fault[]}} Family */

/** @type {() => Promise<Family[]>} */
export const families = remembered("faults");

/**
 * @param {Family} family
 * @param {string} query
 */
export function faultsMatching({ title, faults }, query) {
  return faults.filter(({ id, description, fix, reports }) => matches(query, [title, id, description, fix, ...reports]));
}

/** @param {Fault} fault */
export function aboutFault({ description, fix, reports }) {
  const links = reports.flatMap((url) => [reportLink(url), ", "]).slice(0, -1);
  const caveat = html("span", { className: "muted" }, " (a report, not a verdict on the project; the match is model-labelled)");
  return [
    html("h2", {}, description),
    html("p", {}, `Fix: ${fix}.`),
    ...(reports.length ? [html("p", {}, "Reported at ", ...links, caveat)] : []),
  ];
}

/** @param {Fault} fault */
function entry(fault) {
  const catchers = html("a", { href: addressOf("corpus", { fault: fault.id }) }, "The cases that catch ", html("code", {}, fault.id));
  return html("article", { className: "fault" }, ...aboutFault(fault), html("p", {}, catchers));
}

/** The search that the list shows. @type {string | undefined} */
let shownQuery;

/**
 * @param {Family[]} all
 * @param {Typed} typed
 */
function show(all, { q }) {
  // Families that the reader has opened stay open, on the way back from a case.
  if (q === shownQuery) return;
  shownQuery = q;
  const found = all.map((family) => ({ ...family, faults: faultsMatching(family, q) }));
  const cards = found.filter(({ faults }) => faults.length).map(({ title, faults }) => {
    const summary = html("summary", {}, `${title} `, html("span", { className: "mark" }, String(faults.length)));
    return html("details", { className: "card", open: Boolean(q.trim()) }, summary, ...faults.map(entry));
  });
  find("#families").replaceChildren(...cards);
  const [count, total] = [found, all].map((some) => some.flatMap(({ faults }) => faults).length);
  find("#fault-count").textContent = `${count} of ${counted(total, "fault")}`;
}

export const openFaults = liveForm(
  find("#fault-search"),
  latest(find("#families"), () => families(), show),
);
