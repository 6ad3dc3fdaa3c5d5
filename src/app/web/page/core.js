// Calls to the Rust core, which works out everything that the page shows.

import { find } from "./dom.js";
import { send } from "./transport.js";

/** @typedef {Record<string, string>} Typed What a form holds. */

/**
 * @param {string} name
 * @param {Typed} typed
 * @returns {Promise<any>}
 */
export async function call(name, typed = {}) {
  const { status, text } = await send(name, JSON.stringify(typed));
  const reply = JSON.parse(text);
  if (status !== 200) throw new Error(reply.message);
  find("#trouble").hidden = true;
  return reply;
}

/**
 * A call whose reply never changes. It is made when first needed, and again only if it failed.
 * @param {string} name
 * @returns {() => Promise<any>}
 */
export function constant(name) {
  /** @type {Promise<any> | undefined} */
  let reply;
  return () =>
    (reply ??= call(name).catch((error) => {
      reply = undefined;
      throw error;
    }));
}

/**
 * Keeps `region` showing the answer to the latest question. One call is under way at a time, and a reply that a newer
 * question has overtaken is dropped.
 * @template Question, Reply
 * @param {HTMLElement} region
 * @param {(question: Question) => Promise<Reply>} ask
 * @param {(reply: Reply, question: Question) => void} show
 * @returns {(question: Question) => Promise<void>}
 */
export function latest(region, ask, show) {
  /** @type {Question} */
  let wanted;
  return async (question) => {
    wanted = question;
    if (region.ariaBusy === "true") return;
    region.ariaBusy = "true";
    try {
      let reply;
      do {
        question = wanted;
        reply = await ask(question);
      } while (question !== wanted);
      region.classList.remove("stale");
      show(reply, question);
    } catch (error) {
      region.classList.add("stale");
      Object.assign(find("#trouble"), { hidden: false, textContent: /** @type {Error} */ (error).message });
    } finally {
      region.ariaBusy = "false";
    }
  };
}
