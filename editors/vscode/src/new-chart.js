// The command "New Chart".

/** @import {Program} from "./program.js" */
import { homedir } from "node:os";
import * as vscode from "vscode";
import { nameOf } from "./files.js";

/**
 * @param {Program} program
 * @param {string[]} words
 */
async function runNew(program, words) {
  const { isOk, output, errors } = await program.run(["new", ...words]);
  if (!isOk) throw new Error(errors.replace(/^error: /, ""));
  return output;
}

/** @param {Program} program */
export async function newChart(program) {
  const list = await runNew(program, ["--list"]);
  const rows = [...list.matchAll(/^(\w+) *\.(\w+) +(.*)/gm)];
  const choices = rows.map(([, label, extension, description]) => ({ label, extension, description }));
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "The chart to start from" });
  if (!choice) return;
  const parent = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const defaultUri = vscode.Uri.joinPath(parent, `${choice.label}.${choice.extension}`);
  const filters = { Charts: [choice.extension] };
  const chosen = await vscode.window.showSaveDialog({ defaultUri, filters, title: "New Chart" });
  if (!chosen) return;
  const uri = nameOf(chosen).includes(".") ? chosen : chosen.with({ path: `${chosen.path}.${choice.extension}` });
  await runNew(program, [`--from=${choice.label}`, "--", uri.fsPath]);
  await vscode.window.showTextDocument(uri);
}
