// The list of cases, with its search and filters.

import { addressOf, currentAddress } from "./address.js";
import { arrowKeys } from "./arrows.js";
import { openCase } from "./case.js";
import { latest, remembered } from "./core.js";
import { conditionAt } from "./coverage.js";
import { counted, find, html, matches } from "./dom.js";
import { aboutFault, families, faultsMatching } from "./faults.js";
import { liveForm, offer, showErrors } from "./form.js";

/** @import { Typed } from "./core.js" */
/** @import { Summary } from "./case.js" */
/** @import { Fault } from "./faults.js" */

/** @type {(quota: Typed) => Promise<{cases?: Summary[], errors?: Typed}>} */
const corpus = remembered("cases");
/** @type {(asked: Typed) => Promise<{fault?: Fault, places?: number[], errors?: Typed}>} */
const catchers = remembered("catchers");
/** @type {HTMLFormElement} */
const form = find("#filters");
const list = find("#cases");

/** The filters that take one of a case's own values. @type {Record<string, (summary: Summary) => string[]>} */
const FACETS = { suite: ({ suite }) => [suite], group: ({ group }) => [group], tag: ({ tags }) => tags };

/**
 * @param {Typed} state
 * @returns {Typed}
 */
function quotaIn(state) {
  return Object.fromEntries(Object.entries(state).filter(([name]) => name === "capacity" || name === "rate"));
}

/**
 * The cases that pass every filter in the URL.
 * @param {Typed} state
 */
async function search(state) {
  const [{ q = "", fault, meets }, quota] = [state, quotaIn(state)];
  const [{ cases = [], errors }, catalogue] = await Promise.all([corpus(quota), families()]);
  const condition = meets && !errors ? await conditionAt(meets, quota) : undefined;
  const catching = fault ? await catchers({ ...quota, fault }) : undefined;
  const found = cases.filter(
    (summary, place) =>
      matches(q, [summary.id, summary.why, summary.source, ...summary.tags]) &&
      Object.entries(FACETS).every(([name, valuesOf]) => !state[name] || valuesOf(summary).includes(state[name])) &&
      [condition, catching].every((filter) => !filter || filter.places?.includes(place)),
  );
  return { cases, found, catalogue, condition, sought: catching?.fault, errors: { ...errors, ...catching?.errors } };
}

/** @typedef {Awaited<ReturnType<typeof search>>} Result */

/**
 * @param {Result} result
 * @param {Typed} state
 */
function showFilters({ cases, catalogue, sought, errors }, state) {
  for (const [name, valuesOf] of Object.entries(FACETS)) {
    const values = [...new Set(cases.flatMap(valuesOf))];
    if (name !== "suite") values.sort();
    offer(find(`#filters [name=${name}]`), [new Option("all", ""), ...values.map((value) => new Option(value))]);
    if (cases.length && state[name] && !values.includes(state[name])) errors[name] = `No case has this ${name}.`;
  }
  const faults = catalogue.map(({ title, faults }) =>
    html("optgroup", { label: title }, ...faults.map(({ id }) => new Option(id))),
  );
  offer(find("#filters [name=fault]"), [new Option("any", ""), ...faults]);
  showErrors(form, errors);
  find("#sought").hidden = !sought;
  find("#sought").replaceChildren(...(sought ? aboutFault(sought) : []));

  const { q } = state;
  const alike = q ? catalogue.flatMap((family) => faultsMatching(family, q)).length : 0;
  const textContent = `This search also finds ${counted(alike, "fault")}`;
  Object.assign(find("#in-faults"), { hidden: !alike, href: addressOf("faults", { q }), textContent });
}

/**
 * @param {Result} result
 * @param {Typed} state
 */
function showList({ cases, found, condition, sought }, state) {
  const { case: chosen, ...filters } = state;
  const isExcluded = cases.some(({ id }) => id === chosen) && !found.some(({ id }) => id === chosen);
  const opened = isExcluded || !cases.length ? undefined : chosen;
  const shown = opened ?? found[0]?.id;
  // The link that led here is about to be replaced, so the focus moves on to what it led to.
  const cameByLink = find("#corpus .columns").contains(document.activeElement);
  const closed = document.activeElement === find("#back") ? find("#case-id").textContent : undefined;
  find("#corpus").classList.toggle("has-case", opened !== undefined);
  const links = new Map(
    found.map(({ id, suite, why }) => {
      const href = addressOf("corpus", { ...filters, case: id });
      const parts = [html("code", {}, id), html("span", { className: "mark" }, suite), html("small", {}, why)];
      return [id, html("a", { href, ariaCurrent: String(id === shown) }, ...parts)];
    }),
  );
  list.replaceChildren(...[...links.values()].map((link) => html("li", {}, link)));
  const stop = links.get(shown);
  arrowKeys(list, stop);
  if (stop) {
    const above = stop.offsetTop - list.scrollTop;
    if (above < 0 || above > list.clientHeight) list.scrollTop = stop.offsetTop;
  }

  const quota = quotaIn(state);
  const notes = [condition && ` meet \u201c${condition.label}\u201d`, sought && ` catch ${sought.id}`].filter(Boolean);
  const kind = Object.keys(quota).length ? "scenario" : "case";
  find("#count").textContent = `${found.length} of ${counted(cases.length, kind)}${notes.join(" and")}`;
  find("#clear").hidden = Object.keys(filters).length === 0;
  find("#back").setAttribute("href", addressOf("corpus", filters));
  find("#case").hidden = shown === undefined;
  if (shown !== undefined) openCase(shown, quota);
  if (cameByLink) (links.get(closed ?? "") ?? find(opened === undefined ? "#count" : "#case-id")).focus();
}

const update = latest(find("#results"), search, (result, /** @type {Typed} */ state) => {
  showFilters(result, state);
  showList(result, state);
});

/** @param {Typed} typed */
function filter(typed) {
  const state = Object.entries({ ...currentAddress().state, ...typed });
  update(Object.fromEntries(state.filter(([, value]) => value.trim())));
}

export const openCorpus = liveForm(form, filter, ["case"]);
