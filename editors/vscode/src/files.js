// Which files are charts and traces, and how the command's places become the editor's.

import * as vscode from "vscode";

export const CHART_EXTENSIONS = ["sctx", "behavior", "scxml", "scmx", "fsm"];
export const TRACE_EXTENSIONS = ["jsonl", "ktrace", "eso"];

/** @param {string[]} extensions */
export function globOf(extensions) {
  return `**/*.{${extensions.join(",")}}`;
}

/** @param {vscode.Uri} uri */
export function isChart({ scheme, path }) {
  return scheme === "file" && CHART_EXTENSIONS.some((extension) => path.toLowerCase().endsWith(`.${extension}`));
}

/** @param {vscode.Uri} uri */
export function nameOf({ path }) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * The command counts from 1 and in characters. The editor counts from 0 and in UTF-16.
 * @param {vscode.TextDocument} document
 * @param {number} line
 * @param {number} column
 */
export function positionOf(document, line, column) {
  const { lineNumber, text } = document.lineAt(Math.min(Math.max(line, 1), document.lineCount) - 1);
  return new vscode.Position(lineNumber, [...text].slice(0, Math.max(column, 1) - 1).join("").length);
}

/**
 * The reverse of `positionOf`.
 * @param {vscode.TextDocument} document
 * @param {vscode.Position} position
 */
export function placeOf(document, { line, character }) {
  return { line: line + 1, column: [...document.lineAt(line).text.slice(0, character)].length + 1 };
}
