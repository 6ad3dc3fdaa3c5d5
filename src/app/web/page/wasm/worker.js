// Turns `NAME BODY` into `STATUS REPLY` with the exports of xtask/wasm.

/** @typedef {{memory: WebAssembly.Memory, buffer(length: number): number, call(): number}} Core */

/** @type {Promise<Core> | undefined} */
let loading;

/** @returns {Promise<Core>} */
async function load() {
  const response = await fetch("core.wasm");
  if (!response.ok) throw new Error(`core.wasm gave status ${response.status}`);
  // Unlike instantiateStreaming, this works on a host that sends the wrong content type.
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer());
  return /** @type {Core} */ (/** @type {unknown} */ (instance.exports));
}

/** @param {string} request */
async function answer(request) {
  const core = await (loading ??= load());
  /** @param {number} length */
  const buffer = (length) => {
    const address = core.buffer(length);
    return new Uint8Array(core.memory.buffer, address, length);
  };
  const bytes = new TextEncoder().encode(request);
  buffer(bytes.length).set(bytes);
  return new TextDecoder().decode(buffer(core.call()));
}

self.onmessage = async ({ data, ports: [port] }) => {
  const reply = await answer(data).catch((error) => {
    // An instance that has trapped is of no more use.
    loading = undefined;
    return `500 ${JSON.stringify({ message: `The core could not run: ${error.message}` })}`;
  });
  port.postMessage(reply);
};
