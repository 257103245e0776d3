// Renews docs/images/editing.gif. It needs ffmpeg, and CHROMIUM as the tests do.
// Each frame is a screenshot with a length of its own, so the pace is the same on any machine.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EMPTY_CHART, editorOf } from "./editing-guard.js";
import { ROOT, copyExamples, launchBrowser, openStudio } from "./harness.js";

const STYLE = `
  body { grid-template-columns: 330px 4px minmax(0, 1fr) 220px; grid-template-rows: auto minmax(0, 1fr) 0 0; }
  #bar > :is(label, #replay, #load, #save), .problem, #key { display: none; }
  #stage { background: var(--deep); }
  .has-warning { text-decoration: none; }
  #pointer { position: fixed; z-index: 99; width: 22px; filter: drop-shadow(0 1px 2px #000); pointer-events: none; }`;

/** A screenshot has no pointer, so the page draws one. */
function showPointer() {
  const arrow = `<path d="M2 1v17l4.5-4 3 7 3-1.4-3-6.6H16z" fill="#fff" stroke="#000"/>`;
  document.body.insertAdjacentHTML("beforeend", `<svg id="pointer" viewBox="0 0 20 22">${arrow}</svg>`);
  const { style } = document.getElementById("pointer");
  addEventListener(
    "pointermove",
    ({ x, y }) => Object.assign(style, { left: `${x - 2}px`, top: `${y - 1}px`, opacity: 1 }),
    true,
  );
  addEventListener("input", ({ target }) => target.matches("textarea") && (style.opacity = 0));
}

/** The page, with a mouse and keys that take frames as they go. */
function filmed(page, folder) {
  const frames = [];
  const shoot = async (seconds) => {
    const path = join(folder, `${frames.length}.png`);
    await page.screenshot({ path, animations: "disabled", caret: "initial" });
    frames.push(`file '${path}'\nduration ${seconds}\n`);
  };
  let here = { x: 600, y: 400 };
  const glide = async (to) => {
    const count = Math.min(Math.ceil(Math.hypot(to.x - here.x, to.y - here.y) / 30), 8);
    for (let step = 1; step <= count; step++) {
      const share = (1 - Math.cos((Math.PI * step) / count)) / 2;
      await page.mouse.move(here.x + (to.x - here.x) * share, here.y + (to.y - here.y) * share);
      await shoot(0.04);
    }
    here = to;
  };
  const type = async (text) => {
    for (const letter of text) await page.keyboard.type(letter).then(() => shoot(0.04));
    await shoot(0.32);
  };
  return { frames, shoot, pace: { glide, type, rest: () => shoot(0.64) } };
}

test("a guard is drawn and run", async (t) => {
  const [browser, folder] = [await launchBrowser(), copyExamples(t)];
  writeFileSync(join(folder, "sentry.sctx"), EMPTY_CHART);
  const { page, showsStates } = await openStudio(t, browser, folder, ["sentry.sctx"], { width: 1100, height: 560 });
  t.after(() => browser.close());
  await page.locator("#edit-hint").waitFor();
  await page.addStyleTag({ content: STYLE });
  await page.evaluate(showPointer);
  const { frames, shoot, pace } = filmed(page, folder);
  const editor = editorOf(page, pace);
  const { name, point, enter, press, click } = editor;
  const space = (across, down) => point(page.locator("#canvas"), across, down);

  await editor.doubleClick(await space(0.5, 0.25));
  await enter("Name of the new state", "Patrolling");
  await editor.drawFrom("Patrolling", await space(0.6, 0.75));
  await enter("Name of the new state", "Fighting");
  await enter("Guard", "seen");
  await shoot(0.6);
  await press("Enter");
  await editor.drawFrom("Fighting", await point(name("Patrolling")));
  await editor.type("Guard", "!se");
  await editor.popup.getByRole("option").first().waitFor();
  await shoot(0.5);
  await page.keyboard.press("Tab");
  await press("Enter");
  await click(name("Fighting"));
  await editor.tool("Actions");
  await enter("New action or declaration", "entry do shots++");
  await shoot(0.4);
  await click(editor.popup.getByRole("button", { name: "Declare output int shots" }));
  await press("Escape");

  await click(page.locator("#play"));
  for (const state of ["Fighting", "Patrolling", "Fighting"]) {
    await editor.glide(await point(page.getByLabel("seen", { exact: true })));
    await page.getByLabel("seen", { exact: true }).click();
    await showsStates(".is-on", [state]);
    await shoot(0.9);
  }
  await shoot(1);
  await shoot(0.04);

  writeFileSync(join(folder, "frames.txt"), frames.join(""));
  const palette = "split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none:diff_mode=rectangle";
  const input = ["-v", "error", "-f", "concat", "-safe", "0", "-i", join(folder, "frames.txt")];
  execFileSync("ffmpeg", [...input, "-vf", palette, "-fps_mode", "vfr", "-y", join(ROOT, "docs/images/editing.gif")]);
});
