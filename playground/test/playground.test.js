import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { EMPTY_CHART, GUARD_TEXT, buildGuard } from "../../crates/tickchart-studio/tests/browser/editing-guard.js";
import { eventually, launchBrowser } from "../../crates/tickchart-studio/tests/browser/harness.js";
import { openProfile, serveSite } from "./harness.js";

const [site, browser] = await Promise.all([serveSite(), launchBrowser()]);
after(() => (site.stop(), browser.close()));

const LAMP = `@Invariant "in(Lit) -> on", "it is lit only while on"
@Invariant "count >= 0", "it never counts down"
scchart Lamp {
  input bool on
  output int count

  initial state Dark
  if on do count = 1 go to Lit

  state Lit
}
`;

const link = (value) => `#v1.${deflateSync(JSON.stringify(value)).toString("base64url")}`;
const linkTo = (text) => link({ main: "lamp.sctx", files: [{ path: "lamp.sctx", text }] });
const open = async (t, fragment, options) => (await openProfile(t, browser, site.address, options))(fragment);

test("opens on the guard with its trace, steps, and follows the browser's colours", async (t) => {
  const tab = await open(t, "", { colorScheme: "light" });
  await tab.shows("#moment", /^tick [1-9]/);
  await tab.press("Reset");
  await tab.shows("#moment", /not started/);
  await tab.press("Step");
  await tab.shows("#moment", /^tick 0/);
  await tab.shows("#sheet .is-on > .tc-name", /Patrolling/);
  await tab.shows(".cm-line.is-on", /state Patrolling/);

  const red = () =>
    tab.page
      .locator(".tc-panel")
      .first()
      .evaluate((it) => getComputedStyle(it).fill.match(/\d+/)[0]);
  assert((await red()) > 200);
  await tab.page.emulateMedia({ colorScheme: "dark" });
  assert((await red()) < 60);
});

test("helps with the text", async (t) => {
  const tab = await open(t, linkTo(LAMP));
  const { page, editor } = tab;
  await tab.shows(".colour-Keyword", /initial/);
  await tab.shows(".colour-State", /Dark/);

  await t.test("an error appears while typing, and a quick fix cures it", async () => {
    await tab.line("go to Lit").click();
    await editor.press("End");
    await editor.press("t");
    await tab.shows(".cm-lintRange-error", /^Litt$/);
    await tab.shows("#banner", /Litt/);
    await page.locator(".cm-lintRange-error").hover();
    await page.locator(".fix", { hasText: /\bLit\b/ }).click();
    await tab.showsText(LAMP);
    await page.locator("#banner").waitFor({ state: "hidden" });
    await tab.shows(".cm-lintRange-error", /^$/);

    await editor.press("Control+z");
    await tab.shows(".cm-lintRange-error", /^Litt$/);
    await editor.press("Control+.");
    await page.locator(".cm-panel .fix:focus").press("Enter");
    await tab.showsText(LAMP);
  });

  await t.test("completion has snippets, and the page's keys stay out of the text", async () => {
    await tab.line("state Lit").click();
    await editor.press("End");
    await editor.pressSequentially("\nfinal");
    await page.locator(".cm-tooltip-autocomplete li", { hasText: "final state" }).first().click();
    await editor.pressSequentially("Worn // for r ");
    await tab.showsStates(".state", ["Dark", "Lit", "Worn"]);
    await tab.shows("#moment", /^(not started|edited)/);
    await tab.write(LAMP);
  });

  await t.test("hover, rename and Format count characters as the editor does", async () => {
    await tab.write(LAMP.replace("  if on do count = 1", "/* 🕯é */ if on do count=1"));
    await tab.line("🕯").locator(".colour-Variable", { hasText: "count" }).hover();
    await tab.shows(".hover", /output int count/);
    await tab.line("🕯").locator(".colour-Variable", { hasText: "count" }).click();
    await editor.press("F2");
    await page.getByLabel("New name").fill("uses");
    await page.keyboard.press("Enter");
    await tab.shows(".cm-line", /"uses >= 0"[^]*\n\/\* 🕯é \*\/ if on do uses=1 go/);
    await tab.press("Format");
    await tab.shows(".cm-line", /\n {4}\/\* 🕯é \*\/ if on do uses = 1 go/);
    await editor.press("Control+z");
    await editor.press("Control+z");
    await tab.shows(".cm-line", /"count >= 0"[^]*count=1 go/);
    await tab.write(LAMP);
  });

  await t.test("the cursor and the picture follow each other, and a line number sets a breakpoint", async () => {
    await tab.line("state Lit").click();
    await tab.showsStates(".state.is-chosen", ["Lit"]);
    await page.locator(".tc-name").getByText("Dark", { exact: true }).click();
    await tab.shows(".cm-line .is-chosen", /Dark/);
    await page.locator(".cm-gutterElement").getByText("10", { exact: true }).click();
    await tab.shows(".cm-gutterElement.has-breakpoint", /^10$/);
    await page.getByLabel("on", { exact: true }).check();
    await tab.press("Play");
    await tab.shows("#status", /breakpoint: Lit/);
  });
});

test("gestures alone build a guard, and share the text's undo", async (t) => {
  const tab = await open(t, linkTo(EMPTY_CHART));
  await buildGuard(tab.page);
  await tab.showsText(GUARD_TEXT);
  await tab.press("Step");
  await tab.showsStates(".state.is-on", ["OnDuty", "Patrolling"]);

  await tab.editor.press("Control+z");
  await tab.showsText(GUARD_TEXT.replace("final ", ""));
  await tab.press("Redo");
  await tab.showsText(GUARD_TEXT);
});

test("proves, opens a counterexample, and can stop a long proof", async (t) => {
  const tab = await open(t, linkTo(LAMP));
  await tab.press("Prove all");
  await tab.shows(".property .verdict", /^fails\nholds$/);
  await tab.press("Open the counterexample");
  await tab.shows("#moment", /^tick 2/);
  await tab.showsStates(".state.is-on", ["Lit"]);

  await tab.write(`@Invariant "n != 2000000000"\nscchart Count {\n  output int n\n  during do n += 1\n}\n`);
  await tab.shows(".property", /^[^\n]*2000000000[^\n]*Prove$/);
  await tab.press("Prove all");
  await tab.shows("#proof-progress", /\d states/);
  await tab.press("Reset");
  await tab.press("Step");
  await tab.shows("#moment", /^tick 0/);
  await tab.press("Stop");
  await tab.shows(".property", /Prove$/);
});

test("opens files with their imports, in any encoding, and undoes a rename in all of them", async (t) => {
  const tab = await open(t, linkTo(LAMP));
  const room = 'import "bulb"\n\nscchart Room {\n  initial state Light is Bulb\n}\n';
  const bulb = "// Glühbirne\nscchart Bulb {\n  initial state Cold\n}\n";
  const files = [
    { name: "bulb.sctx", buffer: Buffer.from(`\ufeff${bulb.replaceAll("\n", "\r\n")}`, "utf16le") },
    { name: "room.sctx", buffer: Buffer.from(room) },
  ].map((file) => ({ ...file, mimeType: "text/plain" }));
  await tab.switchBy(() => tab.page.locator("#chosen").setInputFiles(files));
  await tab.shows("#title", /Room/);
  await tab.page.locator(".colour-Chart", { hasText: "Bulb" }).click();
  await tab.editor.press("F2");
  await tab.page.getByLabel("New name").fill("Tube");
  await tab.page.keyboard.press("Enter");
  await tab.shows(".cm-line", /is Tube/);
  await tab.press("bulb.sctx");
  await tab.shows(".cm-line", /scchart Tube/);
  await tab.editor.press("Control+z");
  assert.equal(await tab.source(), bulb);
  await tab.press("room.sctx");
  await tab.showsText(room);
});

test("a link holds the files, and nothing typed is lost", async (t) => {
  const newTab = await openProfile(t, browser, site.address);
  const tab = await newTab(linkTo(LAMP));
  const typed = 'scchart Mine {\n  initial state A "<img src=x onerror=alert(1)> é🕯"\n}\n';
  await tab.write(typed);
  const fragment = await tab.share();
  await tab.switchBy(() => tab.page.reload());
  await tab.showsText(typed);

  await tab.choose("stair_light.fsm");
  await tab.shows("#moment", /^tick [1-9]/);
  await tab.switchBy(() => tab.page.evaluate((it) => void (location.hash = it), linkTo(LAMP)));
  await tab.showsText(LAMP);
  await tab.choose("lamp.sctx");
  await tab.showsText(typed);

  // Two tabs that change one draft each keep their own.
  const second = await newTab();
  await second.write(`${typed}// second`);
  await eventually(async () => assert.match(await tab.page.evaluate(() => JSON.stringify(localStorage)), /second/));
  await tab.write(`${typed}// first`);
  await second.switchBy(() => second.page.reload());
  await second.showsText(`${typed}// second`);

  const stranger = await open(t, fragment);
  await stranger.showsText(typed);
  await stranger.shows("#sheet", /<img src=x onerror=alert\(1\)> é🕯/);
  assert.equal(await stranger.page.locator("img[src=x]").count(), 0);
});

test("a link of version 1 keeps opening", async (t) => {
  const tab = await open(t, readFileSync(new URL("link-v1.txt", import.meta.url), "utf8").trim());
  await tab.shows("#title", /^Porch$/);
  await tab.shows("#tabs button", /^porch.sctx\nparts\/bulb.sctx$/);
  await tab.shows(".cm-line", /Glühbirne 💡/);
});

test("a chart that overflows the stack restarts the worker, and the text stays", async (t) => {
  const tab = await open(t, linkTo(LAMP));
  const deep = `scchart Deep { output int n  entry do n = ${"(".repeat(2000)}1${")".repeat(2000)} }`;
  await tab.write(deep);
  await tab.shows("#notice", /nested too deeply.*restarted, and your text is intact/);
  assert.equal(await tab.source(), deep);
  await tab.write(LAMP);
  await tab.showsStates(".state", ["Dark", "Lit"]);
  await tab.page.locator("#notice").waitFor({ state: "hidden" });
  await tab.press("Step");
  await tab.shows("#moment", /^tick 0/);
});

test("the menu has an empty chart, and a file can be added and run", async (t) => {
  const tab = await open(t, linkTo(LAMP));
  await tab.choose("An empty chart");
  await tab.page.locator("#edit-hint").waitFor();
  await tab.press("Add a file");
  await tab.page.getByLabel("The file's name").fill("chart");
  await tab.press("Create");
  await tab.shows("#file-refusal", /there is a file chart.sctx already/);
  await tab.page.getByLabel("The file's name").fill("lamp");
  await tab.page.keyboard.press("Enter");
  await tab.shows("#tabs [aria-pressed=true]", /^lamp.sctx$/);
  await tab.write(LAMP);
  await tab.switchBy(() => tab.press("Run this chart"));
  await tab.shows("#title", /^Lamp$/);
});

test("a bad link says what is wrong with it", async (t) => {
  const tab = await open(t, linkTo(LAMP).slice(0, -9));
  await tab.shows("#notice", /The link cannot be opened: it is damaged/);
  await tab.shows("#title", /Guard/);
});
