// Starts and restarts `tickchart lsp`.

import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { CHART_EXTENSIONS, globOf } from "./files.js";
import { Program, defines, reason } from "./program.js";

export class Server {
  #context;
  #log = vscode.window.createOutputChannel("Tickchart");
  /** @type {vscode.EventEmitter<void>} */
  #started = new vscode.EventEmitter();
  /** @type {vscode.EventEmitter<vscode.Uri>} */
  #studioWanted = new vscode.EventEmitter();
  /** @type {LanguageClient | undefined} */
  #client;
  /** The last start that was asked for. @type {Promise<void> | undefined} */
  #starting;
  /** The program of that start. */
  #path = "";

  /** Fires for each new process, also for one that follows a crash. */
  onDidStart = this.#started.event;
  onDidWantStudio = this.#studioWanted.event;
  /** How many processes have started. A new one knows nothing of the last one's studios. */
  starts = 0;

  /** @param {vscode.ExtensionContext} context */
  constructor(context) {
    this.#context = context;
    context.subscriptions.push(this.#log, this.#started, this.#studioWanted);
  }

  get program() {
    return new Program(this.#context);
  }

  /** The client, if its server runs. */
  get client() {
    return this.#client?.isRunning() ? this.#client : undefined;
  }

  /** Does nothing after the first time, so that a fault is told once. */
  start() {
    return this.#starting ?? this.restart();
  }

  restart() {
    this.#path = this.program.path;
    this.#starting = Promise.resolve(this.#starting).then(() => this.#replace());
    return this.#starting;
  }

  async stop() {
    const client = this.#client;
    this.#client = undefined;
    // It throws for a server that is dead or does not answer. The client ends that process anyway.
    await client?.dispose().catch((error) => this.#log.appendLine(reason(error)));
  }

  async #replace() {
    await this.stop();
    const program = this.program;
    const fault = await program.findFault(this.#context.extension.packageJSON.version);
    if (fault) return void this.#complain(fault);
    const client = new LanguageClient(
      "tickchart",
      "Tickchart",
      { command: program.path, args: ["lsp"], options: { cwd: program.folder } },
      {
        documentSelector: [
          { scheme: "file", language: "sctx" },
          { scheme: "file", language: "tickchart-behavior" },
          { scheme: "file", pattern: globOf(CHART_EXTENSIONS) },
        ],
        initializationOptions: () => ({ studio: true, defines: defines() }),
        outputChannel: this.#log,
      },
    );
    this.#client = client;
    client.onNotification("tickchart/showStudio", ({ uri }) => this.#studioWanted.fire(vscode.Uri.parse(uri)));
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Running) return;
      this.starts += 1;
      this.#started.fire();
    });
    await client.start().catch((error) => void this.#complain(`"${program.path} lsp" did not start: ${reason(error)}`));
  }

  /** @param {string} fault */
  async #complain(fault) {
    this.#log.appendLine(fault);
    const choice = await vscode.window.showErrorMessage(`Tickchart: ${fault}`, "Set Path", "Try Again");
    if (choice === "Set Path") await vscode.commands.executeCommand("workbench.action.openSettings", "tickchart.path");
    if (choice === "Try Again") await this.restart();
  }

  /** @param {vscode.ConfigurationChangeEvent} change */
  async configure(change) {
    if (this.#starting && this.#path !== this.program.path) {
      await this.restart();
    } else if (change.affectsConfiguration("tickchart.defines")) {
      const settings = { tickchart: { defines: defines() } };
      await this.client?.sendNotification("workspace/didChangeConfiguration", { settings });
    }
  }
}
