// node run.mjs BROWSER SITE FLOW: runs one flow on stdin's JSON, and prints what it returns. BROWSER is a path.
// SITE is the URL of a server, or the folder of a static site. A console error or a request to elsewhere fails it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";

import { launch } from "./browsers.mjs";
import * as calculator from "./flows/calculator.mjs";
import * as corpus from "./flows/corpus.mjs";
import * as moving from "./flows/moving.mjs";
import * as traffic from "./flows/traffic.mjs";

const flows = { ...calculator, ...traffic, ...corpus, ...moving };
const [executable, site, flow] = process.argv.slice(2);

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
const browser = await launch(executable);
try {
  const context = await browser.newContext({ baseURL: base });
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
