// The visitor's own log: getting it into the form, and the choices in how it is read.

import { find } from "./dom.js";
import { enter, offer } from "./form.js";

/** @typedef {{note: string, columns: string[], chosen: Record<string, string | null>}} Reading */

/** Even with every other character escaped in JSON, this fits the body of a call. */
const MAX_LOG = 2_000_000;
const TOO_LARGE = "The page takes a log of up to 2 MB. bucketproof simulate and size take any.";
const SAMPLE = `time,cost
2026-03-02T09:00:00Z,6
2026-03-02T09:00:00.5Z,8
2026-03-02T09:00:01Z,5
2026-03-02T09:00:04Z,2
2026-03-02T09:00:12Z,12
2026-03-02T09:00:13Z,4
`;
/** What `none` means for each kind of column that can be none. */
const COLUMNS = { time_column: "", cost_column: "none: each costs 1", key_column: "none: one bucket" };

/** @type {HTMLTextAreaElement} */
const log = find("#quota [name=log]");
/** @type {HTMLInputElement} */
const picker = find("#quota [type=file]");

/** Where the log came from, until it is typed over, and why it could not be opened. @type {{name?: string, problem?: string}} */
let origin = {};

/**
 * @param {string} text
 * @param {typeof origin} from
 */
function load(text, from) {
  // Every edit clears the origin, so this must be set by a later listener.
  log.addEventListener("input", () => (origin = from), { once: true });
  enter(log, text);
}

/**
 * The reply in place of the core's, if there is no log to send.
 * @param {string} text
 */
export function missingLog(text) {
  const problem = origin.problem ?? (text.length > MAX_LOG ? TOO_LARGE : undefined);
  if (problem) return { errors: { log: problem }, banner: { tone: "", verdict: "Not read", summary: problem } };
  const summary = "Paste one, or open a file. A log is never kept in a link, or over a reload.";
  return text.trim() ? undefined : { banner: { tone: "", verdict: "No log yet", summary } };
}

/** @param {Reading} [reading] */
export function showReading(reading) {
  find("#reading").hidden = !reading;
  if (!reading) return;
  find("#reading p").textContent = [origin.name, reading.note].filter(Boolean).join(": ");
  for (const [name, none] of Object.entries(COLUMNS)) {
    const chosen = reading.chosen[name];
    /** @type {HTMLSelectElement} */
    const select = find(`#reading [name=${name}]`);
    const automatic = new Option(select.value || chosen === undefined ? "automatic" : `auto: ${chosen ?? "none"}`, "");
    const columns = reading.columns.map((column) => new Option(column, column));
    offer(select, [automatic, ...columns, ...(none ? [new Option(none, "none")] : [])]);
  }
}

log.addEventListener("input", () => (origin = {}));
find("#sample-log").onclick = () => load(SAMPLE, { name: "The sample" });
find("#open-log").onclick = () => picker.click();
picker.onchange = async () => {
  const [file] = picker.files ?? [];
  if (!file) return;
  try {
    if (file.size > MAX_LOG) throw new Error(TOO_LARGE);
    const text = await file.text();
    if (!text.trim()) throw new Error("It is empty.");
    load(text, { name: file.name });
  } catch (error) {
    load("", { problem: `${file.name}: ${/** @type {Error} */ (error).message}` });
  }
  // Otherwise the same file, once mended, could not be chosen again.
  picker.value = "";
};
