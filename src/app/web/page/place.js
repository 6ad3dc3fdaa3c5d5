// Back and Forward return to where the reader was: the scroll, and the focus.

import { settled } from "./core.js";
import { find } from "./dom.js";

/** For each URL that has been left, what goes back to the place there. @type {Map<string, () => void>} */
const places = new Map();

// The browser would scroll before the view has its content again.
history.scrollRestoration = "manual";

/** @param {string} url */
export function leavePlace(url) {
  const [top, listTop] = [scrollY, find("#cases").scrollTop];
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const holder = focused.parentElement?.closest("[id]");
  places.set(url, () => {
    // A link may have been replaced by its like.
    const like = [...(holder?.querySelectorAll("a") ?? [])].find(({ hash }) => "hash" in focused && hash === focused.hash);
    (focused.isConnected ? focused : like)?.focus({ preventScroll: true });
    find("#cases").scrollTop = listTop;
    scrollTo(0, top);
  });
}

export async function returnToPlace() {
  // A link makes an entry in the history that has no state, so one with a state is being returned to.
  const [url, isReturn] = [location.href, history.state !== null];
  history.replaceState("visited", "");
  await settled();
  if (isReturn && location.href === url) places.get(url)?.();
}
