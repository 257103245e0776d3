// Puts the studio's page into a panel.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { nameOf } from "./files.js";

/**
 * @param {vscode.WebviewPanel} panel
 * @param {vscode.Uri} chart
 * @param {vscode.Uri} extension
 */
export function fillPanel(panel, chart, extension) {
  const { webview } = panel;
  const folder = vscode.Uri.joinPath(extension, "dist/page");
  const nonce = randomUUID();
  // Only the page's own script can run, and nothing can leave. The diagram has a style sheet inside it.
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource} 'unsafe-inline'`,
    `img-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const head = [
    `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
    `<meta name="chart" content="${encodeURIComponent(chart.toString())}">`,
  ];
  panel.title = `Diagram of ${nameOf(chart)}`;
  panel.iconPath = vscode.Uri.joinPath(folder, "icon.svg");
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = readFileSync(vscode.Uri.joinPath(folder, "index.html").fsPath, "utf8")
    .replace(/(?<= (?:href|src)=")[\w.-]+/g, (name) => String(webview.asWebviewUri(vscode.Uri.joinPath(folder, name))))
    .replace("<script ", `<script nonce="${nonce}" `)
    .replace("<head>", () => `<head>${head.join("")}`);
}
