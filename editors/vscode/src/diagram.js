// The studio's page in a panel beside a chart's text.

/** @import {FromPage, Place, Question, ToPage} from "./messages.js" */
/** @import {Server} from "./server.js" */
import * as vscode from "vscode";
import { TRACE_EXTENSIONS, nameOf, placeOf, positionOf } from "./files.js";
import { reason } from "./program.js";
import { Studio } from "./studio.js";
import { Undo } from "./undo.js";
import { fillPanel } from "./webview.js";

export class Diagram {
  #chart;
  #studio;
  #undo;
  /** The chart and its imports, as the page numbers them. @type {vscode.Uri[]} */
  #files = [];
  /** What waits for the page to start, or null once it has. @type {ToPage[] | null} */
  #unsent = [];
  /** Where a click in the picture put the cursor. @type {vscode.Position | undefined} */
  #revealed;

  /**
   * @param {vscode.WebviewPanel} panel
   * @param {vscode.Uri} chart
   * @param {Server} server
   * @param {vscode.Uri} extension
   */
  constructor(panel, chart, server, extension) {
    this.panel = panel;
    this.#chart = chart;
    this.#studio = new Studio(server, chart);
    this.#undo = new Undo(chart);
    const parts = vscode.Disposable.from(
      this.#studio,
      this.#undo,
      panel.webview.onDidReceiveMessage((message) =>
        this.#hear(message).catch((error) => vscode.window.showErrorMessage(`Tickchart: ${reason(error)}`)),
      ),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.#follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.#follow(editor)),
    );
    panel.onDidDispose(() => {
      this.#unsent = [];
      parts.dispose();
    });
    fillPanel(panel, chart, extension);
  }

  /** Opens the simulator's panels. */
  showRun() {
    this.#tell({ kind: "showRun" });
  }

  /** @param {vscode.Uri} trace */
  async loadTrace(trace) {
    const text = (await vscode.workspace.openTextDocument(trace)).getText();
    this.#tell({ kind: "trace", name: nameOf(trace), text });
    this.showRun();
  }

  /** @param {ToPage} message */
  #tell(message) {
    if (this.#unsent) this.#unsent.push(message);
    else this.panel.webview.postMessage(message);
  }

  /** @param {FromPage} message */
  async #hear(message) {
    if (message.kind === "ready") {
      const unsent = this.#unsent ?? [];
      this.#unsent = null;
      unsent.forEach((each) => this.#tell(each));
    } else if (message.kind === "ask") {
      const outcome = await this.#answer(message.question).then(
        (result) => ({ result }),
        (error) => ({ refusal: reason(error) }),
      );
      this.#tell({ kind: "answer", id: message.id, ...outcome });
    } else if (message.kind === "reveal") {
      await this.#reveal(message.place);
    } else if (message.kind === "chooseTrace") {
      const options = { defaultUri: vscode.Uri.joinPath(this.#chart, ".."), filters: { Traces: TRACE_EXTENSIONS } };
      const [trace] = (await vscode.window.showOpenDialog({ ...options, title: "Load Trace" })) ?? [];
      if (trace) await this.loadTrace(trace);
    }
  }

  /** @param {Question} question */
  async #answer(question) {
    if (question.kind === "saveTrace") return this.#saveTrace(question.name, question.text);
    if (question.kind === "undo") return this.#takeStep(question.command);
    if (question.path === "gesture") return this.#undo.during(this.#studio.post(question.path, question.body));
    if (question.path !== "view") return this.#studio.post(question.path, question.body);
    const view = await this.#studio.view(question.body, (error) =>
      this.#tell({ kind: "outage", reason: reason(error) }),
    );
    /** @type {{path: string}[] | undefined} */
    const files = view?.document?.files;
    const uris = files?.map(({ path }) => vscode.Uri.file(path));
    if (uris && String(uris) !== String(this.#files)) {
      this.#files = uris;
      this.#follow(vscode.window.activeTextEditor);
    }
    return view;
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  async #saveTrace(name, text) {
    const defaultUri = vscode.Uri.joinPath(this.#chart, "..", name);
    const uri = await vscode.window.showSaveDialog({
      defaultUri,
      filters: { Traces: ["jsonl"] },
      title: "Save as Test",
    });
    if (!uri) return null;
    await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
    if (uri.toString() === defaultUri.toString()) return `Saved \`${name}\`, which the Testing view lists.`;
    return `Saved \`${nameOf(uri)}\`. The Testing view lists only \`${name}\`, so name this one to \`tickchart test\`.`;
  }

  /** @param {"undo" | "redo"} command */
  async #takeStep(command) {
    await this.#undo.run(command, (document) => this.#showText(document, {}));
    this.panel.reveal();
  }

  /** @param {vscode.TextEditor | undefined} editor */
  #follow(editor) {
    // A gesture moves the cursor too, while the diagram has the focus and selects what it has made.
    if (editor !== vscode.window.activeTextEditor) return;
    const file = this.#files.findIndex((uri) => uri.toString() === editor?.document.uri.toString());
    if (!editor || file < 0 || this.#revealed?.isEqual(editor.selection.active)) return;
    this.#revealed = undefined;
    this.#tell({ kind: "cursor", place: { file, ...placeOf(editor.document, editor.selection.active) } });
  }

  /** @param {Place} place */
  async #reveal({ file, line, column }) {
    const document = await vscode.workspace.openTextDocument(this.#files[file]);
    this.#revealed = positionOf(document, line, column);
    await this.#showText(document, {
      selection: new vscode.Range(this.#revealed, this.#revealed),
      preserveFocus: true,
    });
  }

  /**
   * @param {vscode.TextDocument} document
   * @param {vscode.TextDocumentShowOptions} options
   */
  #showText(document, options) {
    const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn !== this.panel.viewColumn);
    const editor = editors.find((each) => each.document === document) ?? editors[0];
    // The text must not take the picture's place.
    const elsewhere = this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    return vscode.window.showTextDocument(document, { viewColumn: editor?.viewColumn ?? elsewhere, ...options });
  }
}
