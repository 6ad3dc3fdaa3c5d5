// Draws a plot from src/app/web/plot.rs as SVG. Every position arrives as a share of its axis.

import { html } from "./dom.js";

/** @typedef {{at: number, label: string}} Tick */
/** @typedef {{role: string, label: string, points: [number, number][]}} Series */
/**
 * @typedef {object} Plot
 * @property {string} description
 * @property {string} x_label
 * @property {string} y_label
 * @property {Tick[]} x_ticks
 * @property {Tick[]} y_ticks
 * @property {Series[]} lines
 * @property {Series[]} dots
 * @property {{from: number, to: number, label: string} | null} band
 */

const LETTER_WIDTH = 7.7;

/** @type {WeakMap<Element, Plot>} */
const plots = new WeakMap();
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => draw(target)));

/**
 * Shows `plot` in `figure`, and keeps it fitted to the figure's width.
 * @param {HTMLElement} figure
 * @param {Plot} plot
 */
export function showPlot(figure, plot) {
  const keys = new Map([
    ...plot.lines.map((line) => /** @type {const} */ ([line.label, `key ${line.role}`])),
    ...plot.dots.map((dots) => /** @type {const} */ ([dots.label, `key dot ${dots.role}`])),
  ]);
  const legend = [...keys].map(([label, className]) => html("span", { className }, label));
  if (!figure.firstChild) figure.append(html("div", { className: "canvas" }), html("figcaption", {}));
  const [canvas, caption] = figure.children;
  caption.replaceChildren(...legend);
  plots.set(canvas, plot);
  resizes.observe(canvas);
  draw(canvas);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Element} canvas */
function draw(canvas) {
  const plot = plots.get(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!plot || !width) return;
  const left = 12 + LETTER_WIDTH * Math.max(3, ...plot.y_ticks.map(({ label }) => label.length));
  const [right, top, bottom] = [width - 10, 30, height - 40];
  /** @param {number} share */
  const x = (share) => left + share * (right - left);
  /** @param {number} share */
  const y = (share) => bottom - share * (bottom - top);
  /** The middle of a label that is kept inside the canvas. @param {Tick} tick */
  const middle = ({ at, label }) => {
    const half = (label.length * LETTER_WIDTH) / 2;
    return Math.max(half, Math.min(x(at), width - half));
  };

  const parts = [
    svg("text", { x: 0, y: 12 }, plot.y_label),
    svg("text", { x: x(0.5), y: height - 4, class: "centred" }, plot.x_label),
  ];
  for (const { at, label } of plot.y_ticks) {
    parts.push(svg("path", { d: `M${left},${y(at)}H${right}`, class: "grid" }));
    parts.push(svg("text", { x: left - 8, y: y(at) + 4, class: "end" }, label));
  }
  for (const tick of spaced(plot.x_ticks, middle)) {
    parts.push(svg("path", { d: `M${x(tick.at)},${top}V${bottom + 4}`, class: "grid" }));
    parts.push(svg("text", { x: middle(tick), y: bottom + 18, class: "centred" }, tick.label));
  }
  if (plot.band) {
    const { from, to, label } = plot.band;
    parts.push(svg("rect", { x: x(from), y: top, width: x(to) - x(from), height: bottom - top, class: "band" }));
    parts.push(svg("text", { x: middle({ at: (from + to) / 2, label }), y: top - 8, class: "centred wait" }, label));
  }
  for (const { role, points } of plot.lines.filter(({ points }) => points.length)) {
    const d = `M${points.map(([across, up]) => `${x(across)},${y(up)}`).join("L")}`;
    parts.push(svg("path", { d: `${d}V${bottom}H${x(points[0][0])}Z`, class: `area ${role}` }));
    parts.push(svg("path", { d, class: `line ${role}` }));
  }
  const r = plot.dots.flatMap(({ points }) => points).length > 30 ? 2.5 : 5;
  for (const { role, points } of plot.dots) {
    parts.push(...points.map(([across, up]) => svg("circle", { cx: x(across), cy: y(up), r, class: `dot ${role}` })));
  }
  canvas.replaceChildren(svg("svg", { width, height, role: "img", "aria-label": plot.description }, ...parts));
}

/**
 * The ticks that have room, the earlier first.
 * @param {Tick[]} ticks
 * @param {(tick: Tick) => number} middle
 */
function spaced(ticks, middle) {
  /** @type {Tick[]} */
  const kept = [];
  for (const tick of ticks) {
    /** @param {Tick} other */
    const isClear = (other) =>
      Math.abs(middle(other) - middle(tick)) > ((other.label.length + tick.label.length + 2) * LETTER_WIDTH) / 2;
    if (kept.every(isClear)) kept.push(tick);
  }
  return kept;
}
