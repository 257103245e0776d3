// Joins the parts to VS Code's commands and events.

import * as vscode from "vscode";
import { Diagrams } from "./diagrams.js";
import { CHART_EXTENSIONS, globOf, isChart } from "./files.js";
import { newChart } from "./new-chart.js";
import { Server } from "./server.js";
import { Traces } from "./traces.js";

/** @type {Server | undefined} */
let running;

/** @param {vscode.ExtensionContext} context */
export function activate(context) {
  const server = (running = new Server(context));
  const diagrams = new Diagrams(context, server);
  const traces = new Traces(context, server, diagrams);

  /** @param {vscode.Uri} [chart] */
  function showDiagram(chart = vscode.window.activeTextEditor?.document.uri) {
    if (chart && isChart(chart)) diagrams.show(chart);
    else vscode.window.showInformationMessage("Open a chart that is saved in a file to see its diagram.");
  }

  // Any XML or INI file activates the extension, so the server waits for a chart.
  const startFor = (/** @type {{uri: vscode.Uri}} */ { uri }) => (isChart(uri) ? server.start() : undefined);
  vscode.workspace.textDocuments.forEach(startFor);
  vscode.workspace.findFiles(globOf(CHART_EXTENSIONS), undefined, 1).then(([uri]) => uri && startFor({ uri }));

  const { registerCommand } = vscode.commands;
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => server.configure(change)),
    registerCommand("tickchart.showDiagram", showDiagram),
    registerCommand("tickchart.newChart", () => newChart(server.program)),
    registerCommand("tickchart.restartServer", () => server.restart()),
    // The menu of a test gives the test, and that of a failure gives `{test, message}`.
    registerCommand("tickchart.openRun", (given) => traces.open(given.test ?? given)),
  );
}

export function deactivate() {
  return running?.stop();
}
