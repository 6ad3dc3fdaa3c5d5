// The list of cases, with its search and filters.

import { addressOf, currentAddress } from "./address.js";
import { openCase } from "./case.js";
import { constant, latest } from "./core.js";
import { conditionAt } from "./coverage.js";
import { find, html } from "./dom.js";
import { liveForm } from "./form.js";

/** @import { Typed } from "./core.js" */
/** @import { Fault, Summary } from "./case.js" */

/** @type {() => Promise<{cases: Summary[], suites: string[], faults: Fault[]}>} */
const corpus = constant("cases");
/** @type {() => Promise<Record<string, number[]>>} */
const catchers = constant("catchers");
const list = find("#cases");

/** @param {Summary} summary */
function groupOf({ id }) {
  return id.split("/")[0];
}

/**
 * The cases that pass every filter in the URL.
 * @param {Typed} state
 */
async function search({ q = "", suite, group, fault, meets }) {
  const { cases, faults } = await corpus();
  const condition = meets ? await conditionAt(meets) : undefined;
  const catching = fault ? ((await catchers())[fault] ?? []) : undefined;
  const words = q.toLowerCase().split(/\s+/);
  const found = cases.filter((summary, place) => {
    const text = [summary.id, summary.why, summary.source, ...summary.tags].join(" ").toLowerCase();
    return (
      words.every((word) => text.includes(word)) &&
      (!suite || summary.suite === suite) &&
      (!group || groupOf(summary) === group) &&
      (catching?.includes(place) ?? true) &&
      (condition?.places.includes(place) ?? true)
    );
  });
  const caught = faults.find(({ id }) => id === fault);
  const notes = [condition && ` meet \u201c${condition.label}\u201d`, caught && ` catch this: ${caught.description}`];
  return { found, count: `${found.length} of ${cases.length} cases${notes.filter(Boolean).join(" and")}` };
}

/**
 * @param {Awaited<ReturnType<typeof search>>} result
 * @param {Typed} state
 */
function showList({ found, count }, state) {
  const { case: chosen, ...filters } = state;
  const shown = chosen ?? found[0]?.id;
  // The link that led here is about to be replaced, so the focus moves on to what it led to.
  const cameByLink = find("#corpus .columns").contains(document.activeElement);
  find("#corpus").classList.toggle("has-case", chosen !== undefined);
  const links = found.map(({ id, suite, why }) => {
    const href = addressOf("corpus", { ...filters, case: id });
    const parts = [html("code", {}, id), html("span", { className: "mark" }, suite), html("small", {}, why)];
    return html("a", { href, ariaCurrent: String(id === shown), tabIndex: -1 }, ...parts);
  });
  list.replaceChildren(...links.map((link) => html("li", {}, link)));
  // The list is one stop for the Tab key, and the arrows move within it.
  const stop = links.find((link) => link.ariaCurrent === "true") ?? links[0];
  if (stop) {
    stop.tabIndex = 0;
    const above = stop.offsetTop - list.scrollTop;
    if (above < 0 || above > list.clientHeight) list.scrollTop = stop.offsetTop;
  }

  find("#count").textContent = count;
  find("#clear").hidden = Object.keys(filters).length === 0;
  find("#back").setAttribute("href", addressOf("corpus", filters));
  find("#case").hidden = shown === undefined;
  if (shown !== undefined) openCase({ id: shown });
  if (cameByLink) find(chosen === undefined ? "#count" : "#case-id").focus();
}

list.addEventListener("keydown", (event) => {
  const links = [...list.querySelectorAll("a")];
  const here = links.findIndex((link) => link === event.target);
  const next = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: links.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  links[next]?.focus();
});

const update = latest(find("#results"), search, showList);
const fillFilters = liveForm(find("#filters"), (typed) => {
  const state = Object.entries({ ...currentAddress().state, ...typed });
  update(Object.fromEntries(state.filter(([, value]) => value)));
});

export const openCorpus = latest(find("#filters"), corpus, ({ cases, suites, faults }, /** @type {Typed} */ state) => {
  const choices = { suite: suites, group: [...new Set(cases.map(groupOf))].sort(), fault: faults.map(({ id }) => id) };
  for (const [name, values] of Object.entries(choices)) {
    /** @type {HTMLSelectElement} */
    const select = find(`#filters [name=${name}]`);
    if (select.length === 1) select.append(...values.map((value) => new Option(value)));
  }
  fillFilters(state);
});
