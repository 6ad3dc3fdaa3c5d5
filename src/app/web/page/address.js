// The page's state lives after the # of its URL, as `#/view?name=value`, so that it is never sent anywhere.

/** @import { Typed } from "./core.js" */

/**
 * @param {string} view
 * @param {Typed} state
 */
export function addressOf(view, state) {
  const query = new URLSearchParams(state).toString().replaceAll("%2F", "/").replaceAll("%40", "@");
  return `#/${view}${query && "?"}${query}`;
}

/** @returns {{view: string, state: Typed}} */
export function currentAddress() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)/s) ?? [];
  return { view, state: Object.fromEntries(new URLSearchParams(query)) };
}
