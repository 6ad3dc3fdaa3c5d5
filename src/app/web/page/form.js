// A form that answers as you type, and keeps itself in the URL.

import { addressOf, currentAddress } from "./address.js";
import { html } from "./dom.js";

/** @import { Typed } from "./core.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * @param {HTMLFormElement} form
 * @returns {Control[]}
 */
function controls(form) {
  return /** @type {Control[]} */ ([...form.elements]).filter(({ name }) => name);
}

/**
 * What belongs in a URL. A text area holds a pasted log, which is large and may be private.
 * @param {HTMLFormElement} form
 */
function shared(form) {
  return controls(form).filter((control) => !(control instanceof HTMLTextAreaElement));
}

/**
 * @param {Control[]} some
 * @returns {Typed}
 */
function valuesOf(some) {
  return Object.fromEntries(some.map(({ name, value }) => [name, value]));
}

/**
 * A value that is not on offer is added, so that it gets its own answer and not that of another.
 * @param {Control} control
 * @param {string} value
 */
function fill(control, value) {
  if (control instanceof HTMLSelectElement) {
    control.querySelector(".stray")?.remove();
    const isOffered = [...control.options].some((option) => option.value === value);
    if (!isOffered) control.append(html("option", { className: "stray", value }, value));
  }
  control.value = value;
}

/**
 * Changes the options of a select, and keeps its value.
 * @param {HTMLSelectElement} select
 * @param {(HTMLOptionElement | HTMLOptGroupElement)[]} options
 */
export function offer(select, options) {
  const { value } = select;
  select.replaceChildren(...options);
  fill(select, value);
}

/**
 * Sets a field as if it had been typed.
 * @param {Control} control
 * @param {string} value
 */
export function enter(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Calls `update` on every edit. Gives the function that fills the form from a URL's state.
 * @param {HTMLFormElement} form
 * @param {(typed: Typed) => void} update
 * @param {string[]} outdated The parts of the URL's state that an edit removes.
 * @returns {(state: Typed) => void}
 */
export function liveForm(form, update, outdated = []) {
  const defaults = valuesOf(shared(form));
  /** Each field's edit is one step of the history, however many keys it takes. @type {EventTarget | null} */
  let editing = null;
  form.addEventListener("submit", (event) => event.preventDefault());
  // Some fields stand beside the answer, outside the form's own element.
  document.addEventListener("input", ({ target }) => {
    if (!controls(form).some((control) => control === target)) return;
    const { view, state } = currentAddress();
    const worthKeeping = Object.entries({ ...state, ...valuesOf(shared(form)) }).filter(
      ([name, value]) => (value || defaults[name]) && !outdated.includes(name),
    );
    const address = addressOf(view ?? "calculator", Object.fromEntries(worthKeeping));
    if (address !== location.hash) history[target === editing ? "replaceState" : "pushState"](history.state, "", address);
    editing = target;
    update(valuesOf(controls(form)));
  });
  return (state) => {
    editing = null;
    for (const control of shared(form)) fill(control, state[control.name] ?? defaults[control.name]);
    update(valuesOf(controls(form)));
  };
}

/**
 * Puts each message under its field, and clears the others.
 * @param {HTMLFormElement} form
 * @param {Typed} errors
 */
export function showErrors(form, errors = {}) {
  for (const control of controls(form)) {
    const id = `${form.id}-${control.name}-error`;
    const note = document.getElementById(id) ?? html("p", { id, className: "error", ariaLive: "polite" });
    if (!note.isConnected) control.closest("label")?.after(note);
    note.textContent = errors[control.name] ?? "";
    control.ariaInvalid = String(control.name in errors);
    control.setAttribute("aria-describedby", id);
  }
}

/**
 * Marks the presets that set the form to what it holds.
 * @param {HTMLElement} presets
 * @param {Typed} typed
 */
export function markPresets(presets, typed) {
  for (const link of presets.querySelectorAll("a")) {
    const state = [...new URLSearchParams(link.hash.split("?")[1])];
    link.ariaCurrent = String(state.every(([name, value]) => typed[name] === value));
  }
}
