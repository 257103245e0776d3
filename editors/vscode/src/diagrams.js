// Keeps one diagram for each chart.

/** @import {Server} from "./server.js" */
import * as vscode from "vscode";
import { Diagram } from "./diagram.js";

const VIEW_TYPE = "tickchart.diagram";

export class Diagrams {
  /** By the chart's URI. @type {Map<string, Diagram>} */
  #open = new Map();
  #server;
  #extension;

  /**
   * @param {vscode.ExtensionContext} context
   * @param {Server} server
   */
  constructor(context, server) {
    this.#server = server;
    this.#extension = context.extensionUri;
    context.subscriptions.push(
      server.onDidWantStudio((chart) => this.show(chart).showRun()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel, /** @type {{chart?: string} | undefined} */ state) => {
          // A hidden panel is restored only when it is shown, and the chart may have a new one by then.
          if (state?.chart && !this.#open.has(state.chart)) this.#add(panel, vscode.Uri.parse(state.chart));
          else panel.dispose();
        },
      }),
    );
  }

  /** @param {vscode.Uri} chart */
  show(chart) {
    const known = this.#open.get(chart.toString());
    known?.panel.reveal(undefined, true);
    if (known) return known;
    const viewColumn = [...this.#open.values()].find(({ panel }) => panel.visible)?.panel.viewColumn;
    const place = { viewColumn: viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true };
    return this.#add(vscode.window.createWebviewPanel(VIEW_TYPE, "", place, { retainContextWhenHidden: true }), chart);
  }

  /**
   * @param {vscode.WebviewPanel} panel
   * @param {vscode.Uri} chart
   */
  #add(panel, chart) {
    const diagram = new Diagram(panel, chart, this.#server, this.#extension);
    this.#open.set(chart.toString(), diagram);
    panel.onDidDispose(() => this.#open.delete(chart.toString()));
    return diagram;
  }
}
