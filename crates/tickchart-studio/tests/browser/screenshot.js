// Renews the manual's picture.

import { join } from "node:path";
import { test } from "node:test";
import { ROOT, copyExamples, launchBrowser, openStudio } from "./harness.js";

test("the guard", async (t) => {
  const browser = await launchBrowser();
  const { page, press, shows, clickArrow } = await openStudio(
    t,
    browser,
    copyExamples(t),
    ["guard.sctx", "--trace", "guard.jsonl"],
    { width: 1500, height: 900 },
  );
  t.after(() => browser.close());
  await press("Plot range");
  await page.locator("#scrub").fill("9");
  await page.locator("#scrub").blur();
  await clickArrow("rounds > 0");
  await shows("#reason", /rounds/);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/images/studio.png"), animations: "disabled" });
});
