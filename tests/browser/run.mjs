// node run.mjs CHROMIUM SITE FLOW: runs one export of flows.mjs on stdin's JSON, and prints what it returns.
// SITE is the URL of a server, or the folder of a static site. A console error or a request to elsewhere fails it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";

import * as flows from "./flows.mjs";

const { chromium } = createRequire(new URL("../../.tools/", import.meta.url))("playwright-core");
const [executablePath, site, flow] = process.argv.slice(2);

/** Serves the folder under a sub-path, as project pages are, and with no content type for WebAssembly. */
async function host(folder) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const server = createServer(async ({ url }, response) => {
    const name = url.match(/^\/some\/project\/([\w.]*)$/)?.[1];
    const file = join(folder, name || "index.html");
    const body = name === undefined ? null : await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/some/project/`;
}

const base = site.startsWith("http://") ? site : await host(site);
const browser = await chromium.launch({ executablePath });
try {
  const context = await browser.newContext({ baseURL: base, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(120_000);
  const problems = [];
  context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  context.on("weberror", (event) => problems.push(event.error().stack));
  context.on("request", (request) => request.url().startsWith(base) || problems.push(`asked for ${request.url()}`));
  const result = await flows[flow](await context.newPage(), await json(process.stdin));
  assert.deepEqual(problems, []);
  console.log(JSON.stringify(result ?? null));
} finally {
  await browser.close();
}
