import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { TICKCHART, copyExamples, eventually, launchBrowser, openStudio } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

async function open(t, ...args) {
  const folder = copyExamples(t);
  return { folder, ...(await openStudio(t, browser, folder, args)) };
}

/** The elevator, with its doors just opened on floor 2. */
async function arrive(t) {
  const studio = await open(t, "elevator.sctx", "--dt", "1");
  await studio.shows("#moment", /not started/);
  await studio.press("Step");
  await studio.showsStates(".is-on", ["Idle"]);
  await studio.type("call value", "2");
  await studio.press("call");
  await studio.showsStates(".is-on", ["Moving"]);
  await studio.press("Step");
  await studio.page.keyboard.press("ArrowRight");
  await studio.showsStates(".is-on", ["Stopped", "Open"]);
  return studio;
}

test("step the elevator, scrub back, and take another way", async (t) => {
  const { page, press, shows, showsStates, text } = await arrive(t);
  await showsStates(".was-on", ["Moving"]);
  assert.match(await text(".transition.went"), /^.*stops\[served % 4\] == floor.*\nafter\(1\).*$/);
  await shows("[data-variable=floor] output", /^2$/);
  await shows("#legend", /floor 2/);

  await page.locator("#scrub").fill("2");
  await showsStates(".is-on", ["Moving"]);
  await shows("#moment", /tick 1 · 2.00 s/);
  await shows("[data-variable=floor] output", /^0$/);
  await page.locator("#tracks").click({ position: { x: 120, y: 30 } });
  await shows("#moment", /not started/);

  await press("Step");
  await press("Step");
  await shows("#moment", /tick 1/);
  await page.getByLabel("blocked", { exact: true }).check();
  await press("Step");
  await eventually(async () => assert.equal(await page.locator("#scrub").getAttribute("max"), "3"));
  await press("Reset");
  await showsStates(".is-on", []);
});

test("answer an enemy's task, and ask why it does not fight", async (t) => {
  const { page, press, shows, showsStates, clickState, text, type } = await open(t, "enemy.sctx", "--dt", "1");
  await shows("#tasks > :visible", /^No task is running\.$/);
  await press("Remove route[0]");
  await press("Add to route");
  await type("route[1].y", "40");
  await press("Step");
  await shows(".task:visible p", /^walkTo in Alive\.Patrol\.Walk$/);
  await shows(".happening", /started walkTo\(\[100\.0, 0\.0\]\), ticket 1/);
  assert.equal(await page.locator("[data-variable=route] input:visible").count(), 4);
  await press("Succeed");
  await showsStates(".is-on", ["Alive", "3. Patrol", "2. Wait"]);
  assert.doesNotMatch(await text("#inspector"), /#/);
  await press("Step");
  await press("Step");
  await shows(".happening", /started walkTo\(\[0\.0, 40\.0\]\), ticket 2/);

  await clickState("1. Combat");
  await shows("#standing", /^Its turn came in this tick, but seesPlayer is false\.$/);
  await page.locator(".finding", { hasText: "Combat interrupts Patrol" }).click();
  await shows(".is-to-blame", /^seesPlayer$/);
  await press("Fail");
  await clickState("1. Walk");
  await shows("#standing", /left in this tick: Walk fails/);
});

test("read why a transition did not fire", async (t) => {
  const { page, press, shows, clickArrow, text } = await arrive(t);
  await clickArrow("!blocked");
  await shows("#reason", /Open was only just entered/);
  await page.getByLabel("blocked", { exact: true }).check();
  await press("Step");
  await press("Step");
  await shows("#reason", /^guard !blocked is false \(blocked = true\)\.$/);
  assert.match(await text(".part:not(.is-culprit)"), /after\(2\)true/);
  assert.equal((await text(".is-to-blame")).replaceAll("\n", ""), "!blocked");
  await clickArrow("served < accepted");
  await shows("#reason", /Its state Idle is not active/);
});

test("collapse a state, and move about the diagram", async (t) => {
  const { page, press, state, showsStates, names } = await arrive(t);
  await state("Stopped").locator(".fold").click();
  await showsStates(".state", ["Idle", "Moving", "Stopped"]);
  assert.deepEqual(await names(".is-on"), ["Stopped"]);
  await press("Expand all");
  await showsStates(".is-on", ["Stopped", "Open"]);

  await page.waitForFunction(() => document.getAnimations().length === 0);
  const [before, { x, y }] = [await state("Idle").boundingBox(), await page.locator("#canvas").boundingBox()];
  await page.mouse.move(x + 4, y + 4);
  await page.mouse.down();
  await page.mouse.move(x + 64, y + 44, { steps: 4 });
  await page.mouse.up();
  assert.equal(Math.round((await state("Idle").boundingBox()).x - before.x), 60);
  assert.deepEqual(await names(".is-chosen"), []);
  await page.mouse.wheel(0, -200);
  await eventually(async () => assert((await state("Idle").boundingBox()).width > 1.3 * before.width));
  await press("Fit");
  assert.deepEqual(await state("Idle").boundingBox(), before);
});

test("the text and the diagram select each other", async (t) => {
  const { page, shows, showsStates, clickState } = await open(t, "elevator.sctx");
  await clickState("Closing");
  await shows(".line:has(.is-chosen)", /state Closing \{/);
  await page.locator(".line", { hasText: "state Moving" }).getByText("Moving").click();
  await showsStates(".is-chosen", ["Moving"]);
  await page.locator(".line", { hasText: "after(0.5)" }).getByText("after").click();
  await shows(".transition.is-chosen", /after\(0\.5\)/);
});

test("play until a breakpoint, then save the run as a test and load it again", async (t) => {
  const { page, folder, press, shows, showsStates, clickState } = await arrive(t);
  await clickState("Closing");
  await press("Set breakpoint");
  await showsStates(".has-breakpoint", ["Closing"]);
  await page.locator("#dt").fill("1/8");
  await page.locator("#speed").selectOption("16");
  await press("Play");
  await shows("#status", /breakpoint: Closing/);
  await shows("#play", /Play/);
  await shows("#moment", /tick 19 · 6.00 s/);

  const [download] = await Promise.all([page.waitForEvent("download"), press("Save as test")]);
  const saved = join(folder, download.suggestedFilename());
  await download.saveAs(saved);
  assert.match(String(execFileSync(TICKCHART, ["test", "elevator.sctx"], { cwd: folder })), /ok, 20 ticks/);
  await press("Reset");
  await shows("#moment", /not started/);
  await page.locator("#trace").setInputFiles(saved);
  await showsStates(".is-on", ["Stopped", "Closing"]);
  await page.locator("#trace").setInputFiles(join(folder, "door.jsonl"));
  await shows("#toast", /door\.jsonl:\d+:\d+: error/);
  await page.locator("#trace").setInputFiles(saved);
  await page.locator("#toast").waitFor({ state: "hidden", timeout: 10000 });
});

test("edit the file: an error shows in place, and the run keeps its state", async (t) => {
  const { page, folder, press, shows, showsStates, stop } = await arrive(t);
  const path = join(folder, "elevator.sctx");
  const source = readFileSync(path, "utf8");
  writeFileSync(path, source.replace("go to Closed", "go to Clossed"));
  await shows(".line:has(+ .problem.is-error)", /go to Clossed/);
  await shows(".problem.is-error", /Closed/);
  await shows("#banner", /^Error in elevator\.sctx, line \d+: .*last version that compiled/);
  await press("Step");
  await shows("#moment", /tick 4/);

  writeFileSync(path, source.replaceAll("Closing", "Sliding"));
  await showsStates(".state", ["Idle", "Moving", "Stopped", "Open", "Sliding", "Closed"]);
  assert.equal(await page.locator(".problem").count(), 0);
  await showsStates(".is-on", ["Stopped", "Open"]);
  await shows("[data-variable=floor] output", /^2$/);
  await press("Step");
  await showsStates(".is-on", ["Stopped", "Sliding"]);
  await stop();
  await shows("#banner", /The studio has ended/);
});

test("tune a parameter, replay, and see the plot change", async (t) => {
  const { page, press, type, shows } = await open(t, "rolling_ball.sctx", "--trace", "rolling_ball.jsonl");
  await press("Plot error");
  await shows("#legend", /^push 100error 25$/);
  const plot = () => page.locator("#tracks").screenshot();
  const before = await plot();
  await type("proportional", "99");
  await shows("#toast", /from 0 to 50/);
  await page.getByLabel("proportional slider").fill("1");
  assert(await page.locator("#toast").isHidden());
  await type("integral", "0");
  await press("Replay");
  await shows("#legend", /^push 25error 25$/);
  await eventually(async () => assert.notDeepEqual(await plot(), before));
});

test("each format is drawn and stepped", async (t) => {
  const folder = copyExamples(t);
  const gate = '<state id="Shut"><transition event="open" target="Ajar"/></state><state id="Ajar"/>';
  writeFileSync(join(folder, "gate.scxml"), `<scxml xmlns="http://www.w3.org/2005/07/scxml">${gate}</scxml>`);
  const machine = "[STATE_0]\nSTATE = DARK\nCONDITION_0_VAR = LUX\nCONDITION_0_FUNC = >\nCONDITION_0_VAL = 5\n";
  writeFileSync(join(folder, "eye.fsm"), `${machine}OUTPUT_STATE_0 = LIT\n[STATE_1]\nSTATE = LIT\n`);
  const cases = [
    ["gate.scxml", "Shut", ({ press }) => press("open"), "Ajar"],
    ["diver.scmx", "OnDeck", ({ press }) => press("dive"), "Underwater"],
    ["eye.fsm", "DARK", ({ type, press }) => type("LUX", "9").then(() => press("Step")), "LIT"],
    ["miner.behavior", "Work", ({ type, press }) => type("tremor", "1").then(() => press("Step")), "Shelter"],
  ];
  for (const [file, first, act, second] of cases) {
    const studio = await openStudio(t, browser, folder, [file]);
    const showsState = (name) => studio.shows(".state.is-on > .tc-name", RegExp(`^${name}$`, "m"));
    await studio.press("Step");
    await showsState(first);
    await act(studio);
    await showsState(second);
  }
});

test("a chart's labels and strings stay text", async (t) => {
  const folder = copyExamples(t);
  const markup = "<img src=x id=planted>";
  const chart = `scchart Sign {
    /** ${markup} */ input string word = "${markup}"
    output string shown = "${markup}"
    during do print("${markup}")
    initial state A "</text>${markup}"
    if word != "${markup}" go to B
    state B
  }`;
  writeFileSync(join(folder, "sign.sctx"), chart);
  const { page, press, shows } = await openStudio(t, browser, folder, ["sign.sctx"]);
  await press("Step");
  await press("Step");
  for (const place of ["#sheet", "#lines", "#variables", ".happening", ".finding"]) await shows(place, RegExp(markup));
  writeFileSync(join(folder, "sign.sctx"), `import "${markup}"\n${chart}`);
  await shows("#banner", RegExp(markup));
  assert.equal(await page.locator("#planted").count(), 0);
});
