// The packaged extension in real VS Code. One window serves all tests, since it is slow to start.

import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { eventually, example, lacks, openProject, shows, textOf } from "./harness.js";

const LAMP = `@Invariant "in(Off) -> !lit", "dark while off"
@Invariant "!lit", "never lit"
scchart Lamp {
  /** The switch on the wall. */
  input signal press
  output bool lit

  initial state Off
    if press do lit = true go to On

  state On
    if press do lit = false go to Off
}
`;
const TRACE = `{"expect": {"active": ["Off"]}}\n{"send": ["press"], "expect": {"active": ["On"]}}\n`;
const FILES = {
  "lamp.sctx": LAMP,
  "lamp.jsonl": TRACE,
  "room.sctx": `import "parts/fan.sctx"\n\nscchart Room {\n  initial state Air is Fan\n}\n`,
  "parts/fan.sctx": `scchart Fan {\n  initial state Still\n    go to Turning\n\n  state Turning\n}\n`,
  "messy.sctx": "scchart Messy{initial state A\ngo to B\nstate B}",
  "empty.sctx": "",
  "bulb.scxml": example("light_bulb.scxml"),
};

const code = await openProject(after, FILES);
const { page, keys, diagram } = code;
const states = (selector = "") => diagram.locator(`#sheet .state${selector} > .tc-name`);
const lenses = page.locator(".codelens-decoration a");
const notices = page.locator(".notification-list-item");
const testRow = (name) => page.locator(".test-explorer .monaco-list-row", { hasText: name });

// A lens shows that the server is there.
before(async () => {
  await code.open("lamp.sctx");
  await lenses.first().waitFor();
});
afterEach(() => code.tidy());

async function showDiagram(name, state) {
  await code.open(name);
  await page.getByRole("button", { name: "Show Diagram" }).click();
  await shows(states(), state);
}

test("errors come as you type, and a quick fix cures one", async () => {
  await code.open("lamp.sctx");
  await code.goTo(12, 99);
  await keys.type("f");
  await code.hasErrors(1);
  await keys.press("Escape");
  await keys.press("Control+.");
  await shows(page.locator(".action-widget .monaco-list-row.focused"), /\bOff\b/);
  await keys.press("Enter");
  await code.hasErrors(0);
  await shows(code.lines, /false go to Off$/m);
});

test("completion knows its place, and hover shows the doc comment", async () => {
  await code.open("lamp.sctx");
  await code.goTo(9, 9);
  await code.command("Show or Focus Hover");
  await shows(page.locator(".monaco-hover"), /The switch on the wall/);
  await keys.press("Escape");
  await code.goTo(9, 34);
  await keys.press("Control+Space");
  const labels = page.locator(".suggest-widget .label-name");
  await eventually(async () => assert.deepEqual((await labels.allTextContents()).sort(), ["Off", "On"]));
});

test("a rename reaches another file", async () => {
  await code.open("room.sctx");
  await code.goTo(4, 25);
  await keys.press("F2");
  await page.locator(".rename-input").fill("Blower");
  await keys.press("Enter");
  await shows(code.lines, /is Blower/);
  await eventually(() => assert.match(code.read("parts/fan.sctx"), /scchart Blower/));
  for (const name of ["room.sctx", "parts/fan.sctx"]) code.write(name, FILES[name]);
});

test("formatting tidies a chart, and typing indents in the same way", async () => {
  const tidy = "scchart Messy {\n  initial state A\n    go to B\n  state B\n}\n";
  await code.open("messy.sctx");
  await code.command("Format Document");
  await eventually(async () => assert.equal(await code.text(), tidy));

  await code.open("empty.sctx");
  // VS Code skips its rules for a line that it has not yet coloured.
  await eventually(async () => {
    await keys.press("Control+a");
    await keys.press("Delete");
    await keys.type("scchart Typed {\ninitial state A\ngo to B\n\nstate B", { delay: 60 });
    assert.equal(await code.text(), "scchart Typed {\n  initial state A\n    go to B\n\n  state B\n}");
  });
});

test("the diagram follows the cursor and each keystroke, and a click reveals the text", async () => {
  await showDiagram("lamp.sctx", /^Off\nOn$/);
  await code.goTo(11, 4);
  await shows(states(".is-chosen"), /^On$/);
  await code.goTo(9, 9);
  await shows(diagram.locator(".transition.is-chosen"), /lit = true/);
  await states().getByText("Off").click();
  await diagram.locator("#zoom-out").click();
  const zoom = async () => (await diagram.locator("#sheet").getAttribute("style")).match(/scale\(.*\)/)[0];
  const chosenZoom = await zoom();

  await code.focusText();
  await code.isAt(8);
  await code.goTo(10);
  await keys.type("stat");
  await shows(diagram.locator("#banner"), /Error/);
  assert.equal(await textOf(states()), "Off\nOn");
  await keys.type('e Broken "<img src=x>"');
  await shows(states(".is-chosen"), /^<img src=x>$/);
  assert.equal(await zoom(), chosenZoom);
  assert.equal(await diagram.locator("#sheet img").count(), 0);
});

test("a gesture edits the unsaved text, and the editor's own undo takes it back", async () => {
  await showDiagram("lamp.sctx", /^Off\nOn$/);
  await code.goTo(4, 99);
  await keys.type(" // unsaved");
  await shows(code.lines, /unsaved/);
  await keys.press("Escape");
  await code.goTo(11, 4);
  await shows(states(".is-chosen"), /^On$/);
  await states().getByText("On").click({ button: "right" });
  await diagram.getByRole("menuitem", { name: "New state beside" }).click();
  await diagram.getByRole("textbox", { name: "Name of the new state" }).fill("Broken");
  await keys.press("Enter");
  await shows(states(".is-chosen"), /^Broken$/);
  await shows(code.lines, /state Broken/);
  assert.equal(code.read("lamp.sctx"), LAMP);

  await diagram.locator(".edit-popup").waitFor({ state: "detached" });
  await keys.press("Control+z");
  await shows(states(), /^Off\nOn$/);
  await lacks(code.lines, /Broken/);
  await shows(code.lines, /unsaved/);
  await diagram.getByRole("button", { name: "Redo" }).click();
  await shows(code.lines, /state Broken/);
  await code.focusText();
  await keys.press("Control+z");
  await shows(states(), /^Off\nOn$/);
});

test("the diagram reaches into imports, and outlasts hiding, a new server and a new window", async () => {
  await showDiagram("room.sctx", /Turning/);
  await states().getByText("Turning").click();
  await shows(code.lines, /scchart Fan/);
  await code.focusText();
  await code.isAt(5);
  await code.goTo(2, 18);
  await shows(states(".is-chosen"), /^Still$/);

  await diagram.locator("#step").click();
  await shows(diagram.locator("#moment"), /tick 0/);
  await page.locator(".tab", { hasText: "Diagram of" }).click();
  await code.open("messy.sctx");
  await page.locator(".tab", { hasText: "Diagram of" }).click();
  await shows(diagram.locator("#moment"), /tick 0/);

  await code.command("Tickchart: Restart Language Server");
  await shows(diagram.locator("#moment"), /not started/);
  await diagram.locator("#step").click();
  await shows(states(".is-on"), /Still/);

  await Promise.all([page.waitForEvent("load"), code.command("Developer: Reload Window")]);
  await shows(states(), /Turning/);
});

test("an SCXML file is XML, with a diagram and errors", async () => {
  await showDiagram("bulb.scxml", /Bright/);
  await shows(page.locator("#status\\.editor\\.mode"), /XML/);
  await code.goTo(FILES["bulb.scxml"].split("\n").findIndex((line) => line.includes("</scxml>")) + 1);
  await keys.insertText("<nonsense/>");
  await code.hasErrors(1);
});

test("a lens proves its property, or opens the counterexample", async () => {
  await code.open("lamp.sctx");
  await lenses.nth(0).click();
  await shows(lenses.nth(0), /Holds/);
  await lenses.nth(1).click();
  await lenses.filter({ hasText: "Fails" }).click();
  await shows(states(".is-on"), /^On$/);

  await diagram.locator("#save").click();
  await code.chooseFile("lamp-lit.jsonl");
  await eventually(() => assert.match(code.read("lamp-lit.jsonl"), /"press"/));
  await diagram.locator("#reset").click();
  await shows(diagram.locator("#moment"), /not started/);
  await diagram.locator("#load").click();
  await code.chooseFile("lamp-lit.jsonl");
  await shows(states(".is-on"), /^On$/);
});

test("the test explorer lists traces as they come and go, and shows the first difference", async () => {
  await code.command("Testing: Focus on Test Explorer View");
  await testRow("lamp.sctx").locator(".monaco-tl-twistie.collapsed").click();
  code.write("room.jsonl", '{}\n{}\n{"expect": {"active": ["Air"]}}\n{}\n');
  await testRow("room.sctx").locator(".monaco-tl-twistie.collapsed").click();
  await code.command("Test: Run All Tests");
  await testRow("lamp.jsonl").locator(".codicon-testing-passed-icon").waitFor();
  await testRow("room.jsonl").locator(".codicon-testing-failed-icon").waitFor();

  await testRow("room.jsonl").getByText("room.jsonl").click();
  await code.isAt(3);
  await shows(page.locator(".test-output-peek"), /Air\.Turning/);
  await testRow("room.jsonl").hover();
  await testRow("room.jsonl").getByRole("button", { name: "Open Run in Diagram" }).click();
  await shows(diagram.locator("#remark"), /room\.jsonl:3:/);

  rmSync(join(code.folder, "room.jsonl"));
  await lacks(testRow(".sctx"), /room/);
});

test("New Chart writes a chart and opens it", async () => {
  await code.command("Tickchart: New Chart");
  await page.getByPlaceholder("The chart to start from").waitFor();
  await keys.press("Enter");
  await code.chooseFile("gate.sctx");
  await shows(code.lines, /scchart Gate/);
  await testRow("gate.sctx").waitFor();
});

test("the settings give host constants", async () => {
  code.write("hosted.sctx", "scchart Hosted {\n  output int n = `LIMIT`\n  initial state A\n}\n");
  await code.open("hosted.sctx");
  await code.hasErrors(1);
  code.configure({ "tickchart.defines": { LIMIT: "3" } });
  await code.hasErrors(0);
});

test("a missing or unfit command is named, and only the machine's settings choose one", async () => {
  const script = (version) => `#!/bin/sh\necho tickchart ${version}\n`;
  code.write("old", script("0.0.3"), 0o755);
  code.write("planted", script("0.0.4"), 0o755);
  code.write(".vscode/settings.json", JSON.stringify({ "tickchart.path": join(code.folder, "planted") }));
  code.configure({ "tickchart.path": join(code.folder, "old") });
  await shows(notices, /has version 0\.0\.3, and this extension needs/);
  code.configure({ "tickchart.path": join(code.folder, "absent") });
  await shows(notices, /absent" was not found[^]*Set Path/);
});

test("the diagram goes on after the server has died", async () => {
  const installed = readdirSync(join(code.home, "extensions")).find((name) => name.startsWith("tickchart."));
  const command = join(code.home, "extensions", installed, "bin/tickchart");
  code.write("wrapper", `#!/bin/sh\n[ "$1" = lsp ] && echo $$ >"$0.pid"\nexec "${command}" "$@"\n`, 0o755);
  code.configure({ "tickchart.path": join(code.folder, "wrapper") });
  const server = await eventually(() => Number(code.read("wrapper.pid").match(/\d+/)[0]));
  await showDiagram("lamp.sctx", /^Off\nOn$/);
  process.kill(server, "SIGKILL");
  await code.goTo(10);
  await keys.insertText("state Later");
  await shows(states(), /Later/);
});
