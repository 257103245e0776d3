// Serves the site from a sub-path, as any static server would, and handles its page as a user does.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { eventually } from "../../crates/tickchart-studio/tests/browser/harness.js";

const SUB_PATH = "/some/where/";
// The module's is left out, as some servers do.
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export async function serveSite() {
  assert(process.env.PLAYGROUND, "set PLAYGROUND to the site's folder, as scripts/suites/playground does");
  const server = createServer(async ({ url }, response) => {
    const name = url.startsWith(SUB_PATH) ? url.slice(SUB_PATH.length) || "index.html" : "";
    const body = /^[\w.-]+$/.test(name) && (await readFile(join(process.env.PLAYGROUND, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://127.0.0.1:${server.address().port}${SUB_PATH}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** A browser profile of its own. An error in a script, or a request for anything but the site, fails the test. */
export async function openProfile(t, browser, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1600, height: 900 }, ...options });
  const errors = [];
  context.setDefaultTimeout(Number(process.env.PATIENCE ?? 60000));
  context.on("weberror", (error) => errors.push(error.error().stack));
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || request.url().startsWith(address) || errors.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return async (fragment = "") => {
    const tab = handle(await context.newPage());
    await tab.page.goto(address + fragment);
    await tab.isReady();
    return tab;
  };
}

function handle(page) {
  const text = async (selector) => (await page.locator(selector).allTextContents()).join("\n");
  const names = (selector) => page.locator(`#sheet ${selector} > .tc-name`).allTextContents();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const isReady = () => page.locator("#loading").waitFor({ state: "detached" });
  const editor = page.locator(".cm-content");
  const source = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
    return readFile(await download.path(), "utf8");
  };
  /** For what loads the page anew. */
  const switchBy = async (action) => {
    await Promise.all([page.waitForEvent("load"), action()]);
    await isReady();
  };
  return {
    page,
    editor,
    text,
    names,
    press,
    isReady,
    source,
    switchBy,
    shows: (selector, pattern) => eventually(async () => assert.match(await text(selector), pattern)),
    showsStates: (selector, wanted) => eventually(async () => assert.deepEqual(await names(selector), wanted)),
    /** For a text that fits on the screen. */
    showsText: (wanted) => eventually(async () => assert.equal(await text(".cm-line"), wanted)),
    line: (words) => page.locator(".cm-line", { hasText: words }),
    async choose(name) {
      await press("Charts…");
      await switchBy(() => page.locator(".entry", { hasText: name }).click());
    },
    async write(chart) {
      await editor.press("Control+a");
      await page.keyboard.insertText(chart);
    },
    async share() {
      await press("Share");
      await page.locator("#link").waitFor();
      const link = await page.locator("#link").inputValue();
      await page.keyboard.press("Escape");
      return new URL(link).hash;
    },
  };
}
