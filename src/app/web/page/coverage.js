// Boundary conditions by the cases that meet them.

import { addressOf } from "./address.js";
import { arrowKeys } from "./arrows.js";
import { latest, remembered } from "./core.js";
import { figures, find, html, table } from "./dom.js";

/** @import { Typed } from "./core.js" */
/** @typedef {{label: string, cells: (number[] | null)[]}} Row */
/** @typedef {{title: string, note: string, columns: string[], rows: Row[]}} Table */

/** @type {(quota?: Typed) => Promise<Table[]>} */
const coverage = remembered("coverage");

/**
 * A cell's name in a URL. It is made of words, so that a link outlives a change to the tables.
 * @param {string[]} labels
 */
function keyOf(...labels) {
  return labels.map((label) => label.toLowerCase().replace(/\W+/g, "-")).join("/");
}

/**
 * The condition that `key` names, and the places of the cases that meet it.
 * @param {string} key
 * @param {Typed} quota
 */
export async function conditionAt(key, quota) {
  for (const { title, columns, rows } of await coverage(quota)) {
    for (const { label, cells } of rows) {
      const index = columns.findIndex((column) => keyOf(title, label, column) === key);
      if (index >= 0) return { label: `${label}: ${columns[index]}`, places: cells[index] ?? [] };
    }
  }
  return { label: key, places: [] };
}

/**
 * @param {number[] | null} places
 * @param {string} meets
 */
function cell(places, meets) {
  if (!places) return html("span", { className: "muted", role: "img", ariaLabel: "cannot happen" }, "\u00b7");
  if (!places.length) return html("span", { className: "mark fail" }, "hole");
  return html("a", { className: "mark pass", href: addressOf("corpus", { meets }) }, String(places.length));
}

/** @param {Table} table */
function card({ title, note, columns, rows }) {
  const body = rows.filter(({ cells }) => cells.some(Boolean)).map(({ label, cells }) => [
    label,
    ...cells.map((places, index) => cell(places, keyOf(title, label, columns[index]))),
  ]);
  const about = [html("h2", {}, title), html("p", { className: "muted" }, note)];
  const className = columns.length > 2 ? "card wide" : "card";
  const grid = table(title, [["", ...columns], ...body]);
  arrowKeys(grid);
  return html("section", { className }, ...about, grid);
}

/** @param {Table[]} tables */
function show(tables) {
  if (find("#tables").firstChild) return;
  const cells = tables.flatMap(({ rows }) => rows.flatMap(({ cells }) => cells)).filter((places) => places !== null);
  const holes = cells.filter((places) => places.length === 0);
  const totals = figures([
    ["conditions", String(cells.length)],
    ["met by a case", String(cells.length - holes.length)],
    ["holes", String(holes.length)],
  ]);
  find("#coverage-totals").replaceChildren(...totals);
  find("#tables").replaceChildren(...tables.map(card));
}

export const openCoverage = latest(find("#coverage"), () => coverage(), show);
