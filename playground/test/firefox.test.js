// Playwright drives only a Firefox of its own making, so this uses Puppeteer, which speaks WebDriver BiDi.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "puppeteer-core";
import { ROOT, TICKCHART, eventually, startServer } from "../../crates/tickchart-studio/tests/browser/harness.js";
import { serveSite } from "./harness.js";

assert(process.env.FIREFOX, "set FIREFOX to the browser's executable, as scripts/suites/playground does");
const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, timeout: 120000 });
after(() => browser.close());

async function loadAndStep(t, address) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  const text = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent).join("\n"));
  const shows = (selector, pattern) => eventually(async () => assert.match(await text(selector), pattern));
  await page.setViewport({ width: 1440, height: 860 });
  await page.goto(address, { timeout: 120000 });
  await shows("#title", /Guard/);
  await page.click("#reset");
  await shows("#moment", /not started/);
  await page.click("#step");
  await shows("#moment", /^tick 0/);
  await shows("#sheet .is-on > .tc-name", /Patrolling/);
  return { page, shows };
}

test("the playground loads, steps and finds an error in Firefox", async (t) => {
  const site = await serveSite();
  t.after(site.stop);
  const { page, shows } = await loadAndStep(t, site.address);
  await page.type(".cm-content", "oops ");
  await shows(".cm-lintRange-error", /oops/);
});

test("the served studio loads and steps in Firefox", async (t) => {
  const { address } = await startServer(t, TICKCHART, ["studio", "examples/guard.sctx"], { cwd: ROOT });
  await loadAndStep(t, address);
});
