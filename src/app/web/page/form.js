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
  return [.../** @type {NodeListOf<Control>} */ (form.querySelectorAll("[name]"))];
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
 * Calls `update` on every edit. Gives the function that fills the form from a URL's state.
 * @param {HTMLFormElement} form
 * @param {(typed: Typed) => void} update
 * @returns {(state: Typed) => void}
 */
export function liveForm(form, update) {
  const defaults = valuesOf(shared(form));
  /** Each field's edit is one step of the history, however many keys it takes. @type {EventTarget | null} */
  let editing = null;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    update(valuesOf(controls(form)));
    const { view, state } = currentAddress();
    const worthKeeping = Object.entries({ ...state, ...valuesOf(shared(form)) }).filter(
      ([name, value]) => value || defaults[name],
    );
    const address = addressOf(view ?? "calculator", Object.fromEntries(worthKeeping));
    if (address !== location.hash) history[target === editing ? "replaceState" : "pushState"](null, "", address);
    editing = target;
  });
  return (state) => {
    editing = null;
    for (const control of shared(form)) {
      control.value = state[control.name] ?? defaults[control.name];
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    }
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
