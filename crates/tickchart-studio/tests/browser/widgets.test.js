// The widgets, the keys, and what the page says of a run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { TICKCHART, copyExamples, eventually, launchBrowser, openStudio } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const FAN = `scchart Fan {
  enum Mode { Calm, Gale }
  @Param @Range 0, 10 input int stride = 1
  input bool isOn
  input float heat
  input Mode wish
  input signal order(Mode mode)
  output int turns
  output Mode mode
  during do turns += stride; mode = wish
  initial state Still
    if heat > 100 go to Spinning
    if isOn go to Spinning
  state Spinning
}`;

async function open(t, name, text, ...args) {
  const folder = copyExamples(t);
  const save = (text) => writeFileSync(join(folder, name), text);
  save(text);
  return { save, ...(await openStudio(t, browser, folder, [name, ...args])) };
}

test("the fan's widgets", async (t) => {
  const { page, press, shows, type, save, clickArrow } = await open(t, "fan.sctx", FAN, "--dt", "1");
  const field = (label) => page.getByLabel(label, { exact: true });
  let ticks = 0;
  const stepByKey = async () => {
    await page.keyboard.press("ArrowRight");
    await shows("#moment", RegExp(`^tick ${ticks++} `));
  };

  await t.test("each lets go of the keys", async () => {
    await field("stride slider").click();
    await stepByKey();
    await field("heat").fill("3");
    await page.keyboard.press("Enter");
    await stepByKey();
    await field("wish").click();
    await field("wish").selectOption("Gale");
    await page.keyboard.press("Escape");
    await stepByKey();
    await field("heat").fill("4");
    await page.keyboard.press("Space");
    await shows("#play", /Pause/);
    await page.keyboard.press("Space");
    await shows("#play", /Play/);
    assert.deepEqual([await field("heat").inputValue(), await field("stride").inputValue()], ["4", "5"]);
  });

  await t.test("an enum shows by name", async () => {
    await press("Plot mode");
    await field("order mode").selectOption("Gale");
    await press("order");
    await shows(".happening", /^got order\(Gale\)$/);
    await shows("#legend", /mode Gale/);
  });

  await t.test("a switch stays as it was put while the view is on its way", async () => {
    let release;
    const isReleased = new Promise((resolve) => (release = resolve));
    await page.route("**/view", (route) => isReleased.then(() => route.continue()));
    // This answers the request that is waiting, so that the next one is held.
    await Promise.all([page.waitForRequest("**/view"), press("Step")]);
    await field("isOn").check();
    for (let count = 0; count < 2; count++) await Promise.all([page.waitForResponse("**/command"), press("Step")]);
    assert(await field("isOn").isChecked());
    release();
    await shows(".state.is-on", /Spinning/);
    await page.unrouteAll({ behavior: "wait" });
    assert(await field("isOn").isChecked());
  });

  await t.test("the selection stays on its transition, and a shortened test says so", async () => {
    await clickArrow("isOn");
    save(FAN.replace("if heat", "if heat < -9 go to Spinning\n    if heat").replace("+= stride", "+= 2 * stride"));
    await shows("#sheet", /heat < -9/);
    await shows("#subject > code", /^isOn$/);
    await press("Step");
    await press("Save as test");
    await shows("#toast", /^This test has only the last 1 of the run's \d+ ticks: .* Press Replay first/);
  });

  await t.test("a tuned parameter and dt outlast the page", async () => {
    await type("stride", "7");
    await page.locator("#dt").fill("1e308");
    await page.keyboard.press("Enter");
    await shows("#toast", /from 0 to a million/);
    await page.locator("#dt").fill("2");
    await Promise.all([page.waitForResponse("**/command"), page.keyboard.press("Enter")]);
    await shows(".untune:visible", /this tick has 5$/);
    await page.reload();
    await press("Reset");
    await press("Step");
    await press("Step");
    await shows("#moment", /^tick 1 · 4\.00 s$/);
    await shows("[data-variable=turns] output", /^14$/);
    assert.equal(await field("stride").inputValue(), "7");
  });
});

test("send an event that only a wildcard takes, in ticks that last for ever", async (t) => {
  const chart = `<scxml xmlns="http://www.w3.org/2005/07/scxml">
    <state id="Calm"><transition event="*" cond="_event.name == 'thunder'" target="Startled"/></state>
    <state id="Startled"/>
  </scxml>`;
  const { page, press, shows, showsStates } = await open(t, "cat.scxml", chart, "--dt", "1e308");
  await press("Step");
  await page.getByPlaceholder("any other event").fill("thunder");
  await press("Send");
  await showsStates(".is-on", ["Startled"]);
  await shows(".happening", /^got thunder$/);
  await shows("#moment", /^tick 1 · 1\.80e\+308 s$/);
  assert.equal(await page.getByRole("button", { name: "*", exact: true }).count(), 0);
});

test("a counterexample from `verify` names its property and its loop", async (t) => {
  const folder = copyExamples(t);
  const chart = "scchart Gate { input bool push initial state Shut if push go to Open state Open }";
  writeFileSync(join(folder, "gate.sctx"), chart);
  spawnSync(TICKCHART, ["verify", "gate.sctx", "--ltl", "F in(Open)", "--trace", "bug.jsonl"], { cwd: folder });
  const { page, press, shows } = await openStudio(t, browser, folder, ["gate.sctx", "--trace", "bug.jsonl"]);
  const sentence = /^Counterexample to F in\(Open\)\. Its loop.* tick \d+, .*repeats for ever\.$/;
  await shows("#counterexample:visible", sentence);
  await press("Reset");
  await eventually(async () => assert(await page.locator("#counterexample").isHidden()));
  await page.locator("#trace").setInputFiles(join(folder, "bug.jsonl"));
  await shows("#counterexample:visible", sentence);
});
