// Building the page. Text only ever goes in as text nodes, never as markup.

/** @typedef {Node | string} Child */

/**
 * @template {Element} [Found=HTMLElement]
 * @param {string} selector
 * @returns {Found}
 */
export function find(selector) {
  return /** @type {Found} */ (document.querySelector(selector));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * The items of a `dl.figures`.
 * @param {[string, string][]} pairs
 */
export function figures(pairs) {
  return pairs.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}

/**
 * @param {HTMLElement} banner
 * @param {{tone: string, verdict: string, summary: string}} [reply] None if the input is invalid.
 */
export function showVerdict(banner, reply = { tone: "", verdict: "Invalid input", summary: "See the marked fields." }) {
  banner.className = `verdict ${reply.tone}`;
  banner.replaceChildren(html("strong", {}, reply.verdict), " ", reply.summary);
}

/**
 * The items of an `ol.working`.
 * @param {string[]} lines
 */
export function workingLines(lines) {
  return lines.map((line) => html("li", {}, html("code", {}, line)));
}

/**
 * A table whose first row and first column are headings. A row of one cell is a remark, across all the columns.
 * @param {string} label
 * @param {Child[][]} rows
 */
export function table(label, [head, ...body]) {
  const columns = head.map((cell) => (cell ? html("th", { scope: "col" }, cell) : html("td", {})));
  const rows = body.map(([first, ...cells]) =>
    cells.length
      ? html("tr", {}, html("th", { scope: "row" }, first), ...cells.map((cell) => html("td", {}, cell)))
      : html("tr", {}, html("td", { colSpan: head.length, className: "muted" }, first)),
  );
  const parts = [html("thead", {}, html("tr", {}, ...columns)), html("tbody", {}, ...rows)];
  return html("div", { className: "scroll" }, html("table", { ariaLabel: label }, ...parts));
}

/**
 * A link out of the page, to a public report.
 * @param {string} url
 */
export function reportLink(url) {
  const [, shown] = url.match(/^https?:\/\/(.*)/) ?? [];
  return shown ? html("a", { href: url, rel: "noreferrer" }, shown) : url;
}

/**
 * Whether every word of `query` is somewhere in `texts`.
 * @param {string} query
 * @param {(string | null)[]} texts
 */
export function matches(query, texts) {
  const text = texts.join(" ").toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
