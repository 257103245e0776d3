// Starts `tickchart studio` on a copy of a chart, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));
export const TICKCHART = process.env.TICKCHART ?? join(ROOT, "target/debug/tickchart");
const PATIENCE = 60000;

export function launchBrowser() {
  assert(process.env.CHROMIUM, "set CHROMIUM to the browser's executable, as scripts/suites/studio does");
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

function copyFolder(t, path) {
  const folder = mkdtempSync(join(tmpdir(), "tickchart-studio-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  cpSync(join(ROOT, path), folder, { recursive: true });
  return folder;
}

/** A copy of the examples that the test may edit. */
export function copyExamples(t) {
  return copyFolder(t, "examples");
}

/** A copy of the charts of the Godot demo's tanks. `npc.sctx` is the mind of one. */
export function copyTanks(t) {
  return copyFolder(t, "godot-addon/demo/tanks/charts");
}

/** Starts a program, and waits until it prints an address. */
export async function startServer(t, program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL")) await once(child, "exit");
  };
  t.after(stop);
  let output = "";
  const address = await new Promise((resolve, reject) => {
    const hear = (chunk) => {
      const found = (output += chunk).match(/(http:\/\/127\.0\.0\.1:\S+)\s/);
      if (found) resolve(found[1]);
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("error", reject);
    child.on("close", () => reject(new Error(`${program} ended without an address:\n${output}`)));
    setTimeout(() => reject(new Error(`${program} printed no address:\n${output}`)), PATIENCE).unref();
  });
  return { address, stop };
}

/** Tries `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The page as a user handles it. An error in one of its scripts fails the test. */
export async function openStudio(t, browser, folder, args, viewport = { width: 1440, height: 860 }) {
  const { address, stop } = await startServer(t, TICKCHART, ["studio", ...args], { cwd: folder });
  const page = await browser.newPage({ viewport });
  const errors = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(address);
  const names = (selector) => page.locator(`#sheet ${selector} > .tc-name`).allTextContents();
  const text = async (selector) => (await page.locator(selector).allTextContents()).join("\n");
  return {
    page,
    stop,
    text,
    names,
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    state: (name) => page.locator(".state", { has: page.locator(".tc-name").getByText(name, { exact: true }) }),
    shows: (selector, pattern) => eventually(async () => assert.match(await text(selector), pattern)),
    showsStates: (selector, wanted) => eventually(async () => assert.deepEqual(await names(selector), wanted)),
    clickState: (name) => page.locator(".tc-name").getByText(name, { exact: true }).click(),
    clickArrow: (label) => page.locator(".transition text", { hasText: label }).first().click(),
    async type(label, value) {
      await page.getByLabel(label, { exact: true }).fill(value);
      await page.getByLabel(label, { exact: true }).blur();
    },
  };
}
