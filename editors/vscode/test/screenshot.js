// Renews the manual's picture. Give a theme's name and a path to look at another.

import { join } from "node:path";
import { ROOT, example, openProject, shows } from "./harness.js";

const [theme = "Dark Modern", path = join(ROOT, "docs/images/vscode.png")] = process.argv.slice(2);
const files = { "door.sctx": example("door.sctx"), "door.jsonl": example("door.jsonl") };
let close;
try {
  const code = await openProject((given) => (close = given), files, {
    "workbench.colorTheme": theme,
    "editor.inlayHints.enabled": "on",
  });
  await code.open("door.sctx");
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.command("Tickchart: Show Diagram");
  await code.page.locator(".codelens-decoration a").first().click();
  await shows(code.page.locator(".codelens-decoration"), /Holds/);
  await code.diagram.locator("#step").click();
  await code.diagram.locator(".state.is-on").first().waitFor();
  const lines = files["door.sctx"].split("\n");
  const line = lines.findIndex((text) => text.includes("go to Closing"));
  await code.focusText();
  await code.goTo(line + 1, lines[line].indexOf("Closing") + 1);
  await code.diagram.locator(".transition.is-chosen").waitFor();
  await code.keys.press("Control+Space");
  await shows(code.page.locator(".suggest-widget"), /Opening/);
  await code.page.screenshot({ path });
} finally {
  await close?.();
}
