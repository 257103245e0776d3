// Installs the packaged extension in code-server, and opens a project in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const ROOT = join(import.meta.dirname, "../../..");
const PATIENCE = 90000;

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.acceptSuggestionOnEnter": "off",
  "editor.inlayHints.enabled": "off",
  "editor.minimap.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export function example(name) {
  return readFileSync(join(ROOT, "examples", name), "utf8");
}

/** Tries `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

function write(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

function startCodeServer(home) {
  const { CODE_SERVER_HOME, VSIX, PATH } = process.env;
  assert(CODE_SERVER_HOME && VSIX, "set CODE_SERVER_HOME, VSIX and CHROMIUM, as scripts/suites/vscode does");
  const bin = join(CODE_SERVER_HOME, "bin");
  // With an older Node.js than its own, no extension activates.
  const env = { HOME: home, PATH: bin + delimiter + PATH, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
  execFileSync(join(bin, "code-server"), [...folders, "--install-extension", VSIX], { env });
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
  const words = [...folders, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
  // In a group of its own, so that its children end with it.
  return spawn(join(bin, "code-server"), words, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
}

/** VS Code on a project with these files. `after` is given what has to be done at the end. */
export async function openProject(after, files, settings = {}) {
  const home = mkdtempSync(join(tmpdir(), "tickchart-vscode-"));
  const folder = join(home, "my game");
  Object.entries(files).forEach(([name, text]) => write(join(folder, name), text));
  write(join(home, "data/User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));

  const server = startCodeServer(home);
  const ended = once(server, "close");
  const launching = chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  after(async () => {
    process.kill(-server.pid, "SIGKILL");
    await Promise.allSettled([ended, launching.then((browser) => browser.close())]);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += chunk));
  const address = await eventually(() => output.match(/(http:\/\/127\.0\.0\.1:\d+)\//)?.[1] ?? assert.fail(output));

  const page = await (await launching).newPage({ viewport: { width: 1400, height: 820 } });
  page.setDefaultTimeout(PATIENCE);
  await page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-item").first().waitFor();
  return new Workbench(page, home, folder);
}

/** The texts of what a locator finds. The editor shows spaces as unbreakable ones. */
export async function textOf(locator) {
  return (await locator.allTextContents()).join("\n").replaceAll("\u00a0", " ");
}

export function shows(locator, pattern) {
  return eventually(async () => assert.match(await textOf(locator), pattern));
}

export function lacks(locator, pattern) {
  return eventually(async () => assert.doesNotMatch(await textOf(locator), pattern));
}

/** VS Code as a user handles it. */
class Workbench {
  constructor(page, home, folder) {
    Object.assign(this, { page, home, folder, keys: page.keyboard });
    this.diagram = page.frameLocator("iframe.webview:visible").frameLocator("#active-frame");
    this.lines = page.locator(".editor-instance .view-line");
  }

  /** The lines on show. The editor keeps them in any order. */
  async text() {
    const lines = await this.lines.evaluateAll((all) => all.map((line) => [line.offsetTop, line.textContent]));
    lines.sort(([one], [other]) => one - other);
    return lines.map(([, text]) => text.replaceAll("\u00a0", " ").trimEnd()).join("\n");
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name, text, mode) {
    write(join(this.folder, name), text, mode);
  }

  /** Sets what only the machine's settings may. */
  configure(settings) {
    write(join(this.home, "data/Machine/settings.json"), JSON.stringify(settings));
  }

  /** Types into the box at the top, and takes the first choice once that holds `wanted`. */
  async #pick(text, wanted) {
    const box = this.page.locator(".quick-input-widget");
    // A file that has just opened may take the focus, and an open box does not learn of new commands.
    await eventually(async () => {
      if (await box.isVisible()) await this.keys.press("Escape");
      await this.keys.press("F1");
      await box.locator("input").fill(text, { timeout: 5000 });
      await box.locator(".monaco-list-row.focused", { hasText: wanted }).waitFor({ timeout: 5000 });
    });
    await this.keys.press("Enter");
  }

  command(title) {
    return this.#pick(`>${title}`, title);
  }

  async open(name) {
    await this.#pick(name, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async focusText() {
    await this.command("View: Focus First Editor Group");
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  async goTo(line, column = 1) {
    await this.#pick(`:${line}:${column}`, `line ${line}`);
    await this.isAt(line);
  }

  isAt(line) {
    return shows(this.page.locator("#status\\.editor\\.selection"), RegExp(`Ln ${line},`));
  }

  hasErrors(count) {
    return shows(this.page.locator("#status\\.problems"), RegExp(`^\\s*${count} `));
  }

  /** Answers a dialogue that asks for a file. */
  async chooseFile(name) {
    const field = this.page.locator(".quick-input-widget input");
    await this.page.locator(".quick-input-widget .monaco-list-row", { hasText: ".." }).first().waitFor();
    await field.fill(join(this.folder, name));
    await this.keys.press("Enter");
  }

  /** Forgets all edits that are not saved, and closes everything. */
  async tidy() {
    await this.keys.press("Escape");
    const tabs = this.page.locator(".tabs-container .tab");
    for (let count; (count = await tabs.count());) {
      await tabs.last().click();
      await this.command("View: Revert and Close Editor");
      await eventually(async () => assert((await tabs.count()) < count));
    }
  }
}
