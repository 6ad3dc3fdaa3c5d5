// The way to the core on the static site: WebAssembly in a worker, so that a long call does not hold up typing.

/** Where `curl` finds the same answer, once `bucketproof serve` runs. */
export const endpoint = "http://127.0.0.1:8080/v1/token-bucket";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/** @type {Promise<never>} */
const broken = new Promise((_, reject) => {
  worker.onerror = () => reject(new Error("worker.js did not load."));
});

/**
 * @param {string} name
 * @param {string} body
 * @returns {Promise<{status: number, text: string}>}
 */
export async function send(name, body) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(`${name} ${body}`, [port2]);
  /** @type {MessageEvent<string>} */
  const { data } = await Promise.race([broken, new Promise((resolve) => (port1.onmessage = resolve))]);
  port1.close();
  return { status: Number(data.slice(0, 3)), text: data.slice(4) };
}
