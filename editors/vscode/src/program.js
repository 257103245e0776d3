// Finds and runs the `tickchart` command.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";

const PROBE_MILLISECONDS = 30000;

/** @typedef {{isOk: boolean, output: string, errors: string}} Outcome */

export class Program {
  /** @param {vscode.ExtensionContext} context */
  constructor({ extensionPath }) {
    const bundled = join(extensionPath, "bin", process.platform === "win32" ? "tickchart.exe" : "tickchart");
    const chosen = vscode.workspace.getConfiguration("tickchart").get("path", "").trim();
    this.path = chosen.replace(/^~(?=[/\\])/, homedir) || (existsSync(bundled) ? bundled : "tickchart");
    // Never the project's folder, where Windows would look for the program first.
    this.folder = extensionPath;
  }

  /**
   * It throws only if the program cannot be started.
   * @param {string[]} words
   * @param {AbortSignal} [signal]
   * @returns {Promise<Outcome>}
   */
  run(words, signal) {
    return new Promise((resolve, reject) => {
      execFile(this.path, words, { cwd: this.folder, signal, maxBuffer: 64 << 20 }, (error, output, errors) => {
        if (typeof error?.code === "string") reject(error);
        else resolve({ isOk: !error, output, errors: errors.trim() || (error?.message ?? "") });
      });
    });
  }

  /**
   * Why it cannot serve an extension of this version, or null.
   * @param {string} version
   */
  async findFault(version) {
    const series = version.split(".").slice(0, 2).join(".");
    try {
      const { output } = await this.run(["--version"], AbortSignal.timeout(PROBE_MILLISECONDS));
      const found = output.match(/^tickchart (\S+)/)?.[1];
      if (!found) return `"${this.path}" is not the tickchart command.`;
      if (found.startsWith(`${series}.`)) return null;
      return `"${this.path}" has version ${found}, and this extension needs ${series}.`;
    } catch (error) {
      const isMissing = /** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT";
      const cause = isMissing ? "was not found" : `cannot be run (${reason(error)})`;
      return `"${this.path}" ${cause}. Install the tickchart command, or say where it is.`;
    }
  }
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * The host constants of the settings.
 * @returns {Record<string, string>}
 */
export function defines() {
  const entries = Object.entries(vscode.workspace.getConfiguration("tickchart").get("defines", {}));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
