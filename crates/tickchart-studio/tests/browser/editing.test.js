// Editing the picture in the served studio, down to the bytes that it leaves.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { EMPTY_CHART, GUARD_TEXT, buildGuard, editorOf } from "./editing-guard.js";
import { TICKCHART, copyExamples, eventually, launchBrowser, openStudio } from "./harness.js";

const LAMP = `scchart Lamp {
  input bool power, broken

  initial state Off
    if power go to On

  state On

  state Spare
}
`;

const browser = await launchBrowser();
after(() => browser.close());

async function open(t, text, ...options) {
  const folder = copyExamples(t);
  const path = join(folder, "chart.sctx");
  writeFileSync(path, text);
  const studio = await openStudio(t, browser, folder, ["chart.sctx", ...options]);
  await studio.page.locator("#edit-choices button, #edit-obstacle:not(:empty)").first().waitFor();
  const read = () => readFileSync(path, "utf8");
  return { studio, page: studio.page, editor: editorOf(studio.page), path, read };
}

test("a guard is built from an empty chart with the mouse, and works", async (t) => {
  const { studio, page, path, read } = await open(t, EMPTY_CHART);
  await buildGuard(page);
  assert.equal(read(), GUARD_TEXT);
  execFileSync(TICKCHART, ["fmt", "--check", path]);

  const stepTo = (...states) => studio.press("Step").then(() => studio.showsStates(".is-on", states));
  await stepTo("OnDuty", "Patrolling");
  await page.getByLabel("seen", { exact: true }).check();
  await stepTo("OnDuty", "Fighting");
  await studio.shows(".variable:has-text('shots') output", /^1$/);
  await studio.type("health", "0");
  await stepTo("Down");
  await studio.shows(".variable:has-text('shots') output", /^0$/);
  await studio.shows("#status", /finished/);
});

test("the keyboard alone builds the same guard", async (t) => {
  const { editor, page, read } = await open(t, EMPTY_CHART);
  const { enter, press } = editor;
  const then = async (key, label, text) => press(key).then(() => enter(label, text));
  await then("d", "New action or declaration", "input bool seen");
  await enter("New action or declaration", "input int health = 100");
  await enter("New action or declaration", "output int shots");
  await press("Escape");
  await then("n", "Name of the new state", "Walking");
  await then("t", "Transition to", "");
  await enter("Name of the new state", "Fighting");
  await editor.type("Guard", "see");
  await editor.popup.getByRole("option", { name: "seen", selected: true }).waitFor();
  await press("Tab");
  await press("Enter");
  await then("a", "New action or declaration", "entry do shots++");
  await press("Escape");
  await then("t", "Transition to", "walk");
  await enter("Guard", "!seen");
  await then("g", "Go to", "Walking");
  await then("Enter", "Name", "Patrolling");
  for (const key of ["x", "j", "j"]) await press(key);
  await then("w", "Name of the state around", "OnDuty");
  await then("n", "Name of the new state", "Down");
  await press("e");
  await then("g", "Go to", "OnDuty");
  await then("t", "Transition to", "Down");
  await editor.type("Guard", "health <= 0");
  await then("Tab", "Effects", "shots = 0");
  for (const key of ["y", "a"]) await press(key);
  await eventually(() => assert.equal(read(), GUARD_TEXT));

  await editor.label("health").locator("../*[@class='tc-abort']").waitFor();
  await editor.settle();
  await press("Delete");
  assert.doesNotMatch(read(), /to Down/);
  for (const key of ["Control+z", "Control+y"]) await press(key);
  assert.doesNotMatch(read(), /to Down/);
  await press("Control+z");
  assert.equal(read(), GUARD_TEXT);
  await press("?");
  await page.getByRole("dialog", { name: "Editing help" }).getByText("Extract into its own chart").waitFor();
});

test("dragging retargets, loops and moves, and undo works during Play", async (t) => {
  const { studio, page, editor, read } = await open(t, LAMP);
  const { name, point, drag, settle } = editor;
  await studio.press("Play");
  await drag(await point(page.locator("#sheet .tc-head")), await point(name("Spare")));
  await settle();
  assert.equal(read(), LAMP.replace("to On", "to Spare"));
  await studio.shows(".transition.is-chosen", /power/);

  await editor.drawFrom("Off", await point(name("Off")));
  await editor.enter("Guard", "broken");
  await editor.choose(editor.label("broken"), "Try it earlier");
  assert.match(read(), /if broken go to Off\n {4}if power go to Spare\n/);

  await editor.glide(await point(name("On")));
  await page.mouse.down();
  await editor.glide(await point(name("Spare")));
  await studio.showsStates(".is-drop-target", ["Spare"]);
  await page.mouse.up();
  await settle();
  assert.match(read(), /state Spare \{\n {4}initial state On\n {2}\}/);

  for (let step = 0; step < 4; step++) await editor.tool("Undo");
  assert.equal(read(), LAMP);
  const moment = await studio.text("#moment");
  await eventually(async () => assert.notEqual(await studio.text("#moment"), moment));
  await studio.shows("#play", /Pause/);
});

test("the menu adds regions and clauses, and extracts a chart", async (t) => {
  const { page, editor, read } = await open(t, LAMP);
  const { name, choose, enter, popup } = editor;
  await choose(name("On"), "New parallel region");
  await enter("Name of the new region", "Bulb");
  await choose(page.locator(".tc-region-name"), "Rename");
  await enter("Name", "Glow");
  assert.match(read(), /region Glow/);
  await choose(name("On"), "Extract into its own chart");
  await enter("Name of the new chart", "Light");
  assert.match(read(), /state On is Light/);
  await choose(name("Spare"), "Clauses");
  await enter("Clauses", "is Light");
  await choose(name("Spare"), "Initial");
  assert.match(read(), /initial state Spare is Light/);

  await editor.doubleClick(await editor.point(page.locator(".tc-title")));
  await editor.enter("New action or declaration", "int spare");
  await editor.click(popup.getByRole("button", { name: "Delete int spare" }));
  await editor.press("Escape");
  assert.doesNotMatch(read(), /int spare/);
});

test("a behaviour tree gets a branch, which is moved up, and a declaration is renamed", async (t) => {
  const tree =
    "scchart Day {\n  input bool fed\n\n  initial state Routine sequence {\n    state Eat until(fed)\n  }\n}\n";
  const { editor, read } = await open(t, tree);
  await editor.choose(editor.name("Eat"), "New state beside");
  await editor.enter("Name of the new state", "Wake");
  await editor.choose(editor.name("2. Wake"), "Try it earlier");
  for (const key of ["Escape", "Shift+D", "Enter"]) await editor.press(key);
  await editor.enter("New name", "full");
  assert.match(read(), /sequence \{\s+state Wake\s+state Eat until\(full\)/);
});

test("what is drawn is kept by a click elsewhere, and dropped by Escape", async (t) => {
  const { page, editor, read } = await open(t, LAMP);
  const { name, point } = editor;
  await editor.drawFrom("On", await point(name("Spare")));
  await editor.press("Escape");
  assert.equal(read(), LAMP);
  await editor.drawFrom("On", await point(name("Spare")));
  await editor.click(page.locator(".tc-title"));
  assert.equal(read(), LAMP.replace("state On\n", "state On\n    go to Spare\n"));
});

test("several fields are kept at once, even if a fix moves their lines", async (t) => {
  const { page, editor, read } = await open(t, LAMP);
  await editor.doubleClick(await editor.point(editor.label("power")));
  await editor.field("Guard").fill("!broken");
  await editor.field("Effects").fill("uses = 1");
  await editor.press("Enter");
  await editor.click(editor.popup.getByRole("button", { name: "Declare output int uses" }));
  assert.match(read(), /if !broken do uses = 1 go to On/);

  await editor.doubleClick(await editor.point(page.locator(".tc-title")));
  await editor.field("Declaration").last().fill("output int uses = 5");
  await editor.field("New action or declaration").fill("input int level = 1");
  await editor.press("Enter");
  assert.match(read(), /input bool power, broken\n {2}input int level = 1\n {2}output int uses = 5\n/);
});

test("a refused text stays in its field, and a change made elsewhere stays in the file", async (t) => {
  const { studio, editor, path, read } = await open(t, LAMP);
  const edit = async (text) => {
    await editor.doubleClick(await editor.point(editor.label("power")));
    await editor.enter("Guard", text);
  };
  await edit(" && (");
  await studio.shows("#edit-problem", /Expected/);
  assert.equal(await editor.field("Guard").inputValue(), "power && (");
  assert.equal(read(), LAMP);
  await editor.press("Backspace");
  await editor.enter("Guard", "dark");
  await studio.shows("#edit-problem button", /Declare input bool dark/);
  await editor.press("Enter");
  assert.match(read(), /input bool dark\n[^]*if power && dark go/);

  await editor.doubleClick(await editor.point(editor.label("power")));
  await editor.type("Guard", " && !broken");
  const elsewhere = LAMP.replace("Spare", "Other");
  writeFileSync(path, elsewhere);
  await editor.name("Other").waitFor();
  await editor.press("Enter");
  await studio.shows("#edit-problem", /changed elsewhere/);
  assert.equal(await editor.field("Guard").inputValue(), "power && dark && !broken");
  await editor.press("Escape");
  await editor.press("Control+z");
  await studio.shows("#toast", /changed elsewhere/);
  assert.equal(read(), elsewhere);

  writeFileSync(path, "scchart Lamp {");
  await studio.shows("#edit-obstacle", /errors/);
});

test("a read-only studio says so, and offers no gestures", async (t) => {
  const { studio, page, editor, read } = await open(t, LAMP, "--read-only");
  await studio.shows("#edit-obstacle", /Read-only/);
  await editor.doubleClick(await editor.point(editor.name("On")));
  await studio.showsStates(".is-chosen", ["On"]);
  await editor.press("Delete");
  assert.equal(await page.locator(".edit-popup, #edit-handle:visible, #edit-bar button:visible").count(), 0);
  assert.equal(read(), LAMP);
});
