// The way to the core under `bucketproof serve`. The static site has wasm/transport.js in this file's place.

/** Where `curl` finds the same answer. */
export const endpoint = new URL("v1/token-bucket", location.href).href;

/**
 * @param {string} name
 * @param {string} body
 * @returns {Promise<{status: number, text: string}>}
 */
export async function send(name, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`page/${name}`, { method: "POST", headers, body }).catch(() => {
    throw new Error("The server does not answer. Is bucketproof serve still running?");
  });
  return { status: response.status, text: await response.text() };
}
