// Finding one's way in a large chart, and keeping it when the picture changes.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { copyExamples, copyTanks, eventually, launchBrowser, openStudio } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Where something is on the screen once it has stopped moving. */
async function restingBox(page, locator) {
  await page.waitForFunction(() => document.getAnimations().length === 0);
  return Object.fromEntries(Object.entries(await locator.boundingBox()).map(([key, it]) => [key, Math.round(it)]));
}

test("the tank's mind in a small window", async (t) => {
  const size = { width: 1024, height: 700 };
  const { page, press, shows, showsStates, type } = await openStudio(t, browser, copyTanks(t), ["npc.sctx"], size);
  const line = page.locator(".line", { hasText: "state Low" });
  const isInSight = async (selector) =>
    overlap(await restingBox(page, page.locator(selector)), await page.locator("#canvas").boundingBox());

  await t.test("a line stands for every use of its chart", async () => {
    await press("sensors.sctx");
    await line.locator(".gutter").click();
    await showsStates(".has-breakpoint", ["Low", "Low"]);
    await type("fuel", "10");
    await press("Play");
    await shows("#status", /^breakpoint: Sensors\.Fuel\.Low$/);
    await line.getByText("Low").click();
    await shows("#subject h3", /^Sensors\.Fuel\.Low$/);
    await showsStates(".is-other-use", ["Low"]);
    await press("Sensors.Armour");
    await page.locator(".line", { hasText: "state Enough" }).getByText("Enough").click();
    await shows("#subject h3", /^Sensors\.Armour\.Enough$/);
  });

  await t.test("what a collapsed state hides can be seen and found", async () => {
    await press("Collapse all");
    await showsStates(".hides-breakpoint.hides-chosen", ["Sensors"]);
    assert(await isInSight(".hides-chosen"));
    await line.getByText("Low").click();
    await showsStates(".is-chosen.has-breakpoint", ["Low"]);
    await showsStates(".hides-breakpoint", ["Fuel"]);
    assert(await isInSight(".state.is-chosen"));
  });

  await t.test("the timeline scrolls to every region", async () => {
    const [lanes, last] = [page.locator("#lanes"), page.locator("#lanes button").last()];
    const isShown = async () => overlap(await last.boundingBox(), await lanes.boundingBox());
    assert.equal(await page.locator("#lanes button").count(), 21);
    assert(!(await isShown()));
    await page.locator("#tracks").hover({ position: { x: 200, y: 30 } });
    await page.mouse.wheel(0, 2000);
    await eventually(async () => assert(await isShown()));
    await press("Lane Sensors.Fuel");
    await shows("#subject h3", /^Sensors\.Fuel\.Low$/);
    const [lane, tracks] = [page.getByLabel("Lane Sensors.Fuel"), page.locator("#tracks")];
    const y = (await lane.boundingBox()).y - (await tracks.boundingBox()).y + 8;
    await tracks.hover({ position: { x: 240, y } });
    assert.equal(await tracks.getAttribute("title"), "Sensors.Fuel.Low");
  });

  await t.test("the key covers no button", async () => {
    assert(!overlap(await page.locator("#key").boundingBox(), await page.locator("#tools").boundingBox()));
  });
});

test("the picture holds still by the selection, or by its middle, and a fitted one stays fitted", async (t) => {
  const folder = copyExamples(t);
  const { page, press, state, clickState, showsStates } = await openStudio(t, browser, folder, ["elevator.sctx"]);
  const path = join(folder, "elevator.sctx");
  const source = readFileSync(path, "utf8");
  const longer = source.replace("state Moving", "state ParkedInTheCellarForRepairs go to Idle\n  state Moving");
  const save = async (text, name) => {
    writeFileSync(path, text);
    await state(name).waitFor({ state: "attached" });
  };
  const cornerOf = async (name) => {
    const { x, y, height } = await restingBox(page, state(name).locator(".tc-box"));
    return { x, y, height };
  };
  await page.evaluate(() => {
    const animate = Element.prototype.animate;
    globalThis.glides = 0;
    Element.prototype.animate = function (...args) {
      globalThis.glides += 1;
      return animate.apply(this, args);
    };
  });
  const glides = () => page.evaluate(() => globalThis.glides);

  await state("Idle").waitFor();
  await save(longer, "ParkedInTheCellarForRepairs");
  const fitted = await cornerOf("Idle");
  await press("Fit");
  assert.deepEqual(await cornerOf("Idle"), fitted);
  assert((await glides()) > 0);

  await page.emulateMedia({ reducedMotion: "reduce" });
  await clickState("Closing");
  await press("Zoom out");
  const [before, glided] = [await cornerOf("Closing"), await glides()];
  await save(source.replaceAll("Closing", "Sliding"), "Sliding");
  await showsStates(".is-chosen", ["Sliding"]);
  assert.deepEqual([await cornerOf("Sliding"), await glides()], [before, glided]);

  await page.keyboard.press("Escape");
  const { x, y, width, height } = await state("Closed").boundingBox();
  const canvas = await page.locator("#canvas").boundingBox();
  const [right, down] = [canvas.x + (canvas.width - width) / 2 - x, canvas.y + (canvas.height - height) / 2 - y];
  await page.mouse.move(canvas.x + 5, canvas.y + 5);
  await page.mouse.down();
  await page.mouse.move(canvas.x + 15, canvas.y + 15);
  await page.mouse.move(canvas.x + 5 + right, canvas.y + 5 + down);
  await page.mouse.up();
  const middle = await cornerOf("Closed");
  await save(longer, "ParkedInTheCellarForRepairs");
  assert.deepEqual(await cornerOf("Closed"), middle);

  for (let count = 0; count < 9; count++) await press("Zoom in");
  await press("Collapse all");
  await state("Closed").waitFor({ state: "detached" });
  assert(overlap(await restingBox(page, state("Stopped")), canvas));
});
