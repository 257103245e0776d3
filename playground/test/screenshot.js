// Renews docs/images/playground.png.

import { join } from "node:path";
import { test } from "node:test";
import { ROOT, launchBrowser } from "../../crates/tickchart-studio/tests/browser/harness.js";
import { openProfile, serveSite } from "./harness.js";

test("the manual's picture", async (t) => {
  const [site, browser] = await Promise.all([serveSite(), launchBrowser()]);
  const tab = await (await openProfile(t, browser, site.address, { colorScheme: "light" }))();
  t.after(() => (site.stop(), browser.close()));
  await tab.press("Prove all");
  await tab.shows("#proof-tally", /^(\d) of \1 proved/);
  await tab.page.screenshot({ path: join(ROOT, "docs/images/playground.png") });
});
