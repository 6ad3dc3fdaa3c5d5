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
 * A call whose reply depends on nothing but its question. It is made again only for another question, or if it failed.
 * @param {string} name
 * @returns {(typed?: Typed) => Promise<any>}
 */
export function remembered(name) {
  /** @type {{question: string, reply: Promise<any>} | undefined} */
  let last;
  return (typed = {}) => {
    const question = JSON.stringify(typed);
    if (last?.question === question) return last.reply;
    last = { question, reply: call(name, typed) };
    last.reply.catch(() => (last = undefined));
    return last.reply;
  };
}

/** @type {Set<Promise<void>>} */
const updates = new Set();

/** Waits until every region shows its answer. */
export async function settled() {
  while (updates.size) await Promise.all(updates);
}

/**
 * Keeps `region` showing the answer to the latest question. One call is under way at a time, and a reply that a newer
 * question has overtaken is dropped.
 * @template Question, Reply
 * @param {HTMLElement} region
 * @param {(question: Question) => Promise<Reply>} ask
 * @param {(reply: Reply, question: Question) => void} show
 * @returns {(question: Question) => void}
 */
export function latest(region, ask, show) {
  /** @type {Question} */
  let wanted;
  async function answer() {
    try {
      let question, reply;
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
  }
  return (question) => {
    wanted = question;
    if (region.ariaBusy === "true") return;
    region.ariaBusy = "true";
    const update = answer().finally(() => updates.delete(update));
    updates.add(update);
  };
}
