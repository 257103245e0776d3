// Undo for the diagram's gestures. It is the editor's own, which works on the text that has the focus.

import * as vscode from "vscode";

export class Undo {
  #chart;
  /** The files that gestures have changed, the latest last. @type {Record<"undo" | "redo", vscode.TextDocument[]>} */
  #changed = { undo: [], redo: [] };
  #gestures = 0;
  #listener = vscode.workspace.onDidChangeTextDocument((event) => this.#note(event));

  /** @param {vscode.Uri} chart */
  constructor(chart) {
    this.#chart = chart;
  }

  /**
   * Notes which files a gesture changes.
   * @param {Promise<unknown>} gesture
   */
  during(gesture) {
    this.#gestures++;
    return gesture.finally(() => this.#gestures--);
  }

  /** @param {vscode.TextDocumentChangeEvent} event */
  #note({ document, reason, contentChanges }) {
    const { undo, redo } = this.#changed;
    if (!contentChanges.length) return;
    if (reason !== undefined) {
      const [from, to] = reason === vscode.TextDocumentChangeReason.Undo ? [undo, redo] : [redo, undo];
      if (from.includes(document)) to.push(...from.splice(from.lastIndexOf(document), 1));
    } else if (this.#gestures && document.languageId === "sctx") {
      undo.push(document);
      redo.length = 0;
    }
  }

  /**
   * @param {"undo" | "redo"} command
   * @param {(document: vscode.TextDocument) => Thenable<unknown>} focus
   */
  async run(command, focus) {
    const latest = this.#changed[command].findLast((document) => !document.isClosed);
    await focus(latest ?? (await vscode.workspace.openTextDocument(this.#chart)));
    await vscode.commands.executeCommand(command);
  }

  dispose() {
    this.#listener.dispose();
  }
}
