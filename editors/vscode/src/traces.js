// The traces beside each chart, in the test explorer.

/** @import {Diagrams} from "./diagrams.js" */
/** @import {Server} from "./server.js" */
import * as vscode from "vscode";
import { CHART_EXTENSIONS, TRACE_EXTENSIONS, globOf, nameOf, positionOf } from "./files.js";
import { defines, reason } from "./program.js";

/** Files come and go in bursts, as when a branch is checked out. */
const SETTLE_MILLISECONDS = 300;

export class Traces {
  #controller = vscode.tests.createTestController("tickchart", "Tickchart");
  #server;
  #diagrams;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /**
   * @param {vscode.ExtensionContext} context
   * @param {Server} server
   * @param {Diagrams} diagrams
   */
  constructor(context, server, diagrams) {
    this.#server = server;
    this.#diagrams = diagrams;
    const controller = this.#controller;
    controller.refreshHandler = () => server.start().then(() => this.#list());
    controller.createRunProfile("Replay", vscode.TestRunProfileKind.Run, (...given) => this.#run(...given), true);
    const files = vscode.workspace.createFileSystemWatcher(globOf([...CHART_EXTENSIONS, ...TRACE_EXTENSIONS]));
    // A folder that is moved or deleted is reported by its own name alone.
    const anything = vscode.workspace.createFileSystemWatcher("**", false, true, false);
    const listSoon = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#list(), SETTLE_MILLISECONDS);
    };
    const listIfFolder = (/** @type {vscode.Uri} */ uri) => nameOf(uri).includes(".") || listSoon();
    context.subscriptions.push(
      controller,
      files,
      anything,
      ...[files.onDidCreate, files.onDidDelete].map((event) => event(listSoon)),
      ...[anything.onDidCreate, anything.onDidDelete].map((event) => event(listIfFolder)),
      server.onDidStart(listSoon),
      vscode.workspace.onDidChangeWorkspaceFolders(listSoon),
    );
  }

  /**
   * Shows a trace's run in its chart's diagram, at the first difference.
   * @param {vscode.TestItem} item
   */
  async open({ uri, parent }) {
    if (uri && parent?.uri) await this.#diagrams.show(parent.uri).loadTrace(uri);
  }

  async #list() {
    /** @type {{chart: string, traces: string[]}[] | undefined} */
    const found = await this.#server.client?.sendRequest("tickchart/traces", {});
    if (!found) return;
    const charts = found.map(({ chart, traces }) => {
      const item = this.#item(this.#controller.items, chart);
      item.description = vscode.workspace.asRelativePath(vscode.Uri.parse(chart)).split("/").slice(0, -1).join("/");
      item.children.replace(traces.map((trace) => this.#item(item.children, trace)));
      return item;
    });
    this.#controller.items.replace(charts);
  }

  /**
   * An item that is kept keeps its result.
   * @param {vscode.TestItemCollection} known
   * @param {string} address
   */
  #item(known, address) {
    const uri = vscode.Uri.parse(address);
    return known.get(address) ?? this.#controller.createTestItem(address, nameOf(uri), uri);
  }

  /**
   * @param {vscode.TestRunRequest} request
   * @param {vscode.CancellationToken} token
   */
  async #run(request, token) {
    /** @type {(item: vscode.TestItem) => vscode.TestItem[]} */
    const tracesOf = (item) => {
      if (request.exclude?.includes(item)) return [];
      return item.parent ? [item] : [...item.children].flatMap(([, child]) => tracesOf(child));
    };
    const traces = (request.include ?? [...this.#controller.items].map(([, item]) => item)).flatMap(tracesOf);
    const run = this.#controller.createTestRun(request);
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    traces.forEach((trace) => run.enqueued(trace));
    for (const trace of traces) {
      await this.#replay(run, trace, stop.signal).catch((error) =>
        stop.signal.aborted ? run.skipped(trace) : run.errored(trace, new vscode.TestMessage(reason(error))),
      );
    }
    run.end();
  }

  /**
   * @param {vscode.TestRun} run
   * @param {vscode.TestItem} item
   * @param {AbortSignal} signal
   */
  async #replay(run, item, signal) {
    signal.throwIfAborted();
    const [chart, trace] = [item.parent?.uri?.fsPath ?? "", item.uri?.fsPath ?? ""];
    const options = Object.entries(defines()).map(([name, value]) => `--define=${name}=${value}`);
    const start = performance.now();
    run.started(item);
    const { isOk, output, errors } = await this.#server.program.run(["test", ...options, "--", chart, trace], signal);
    const duration = performance.now() - start;
    run.appendOutput(`${output}${errors && `${errors}\n`}`.replace(/\r?\n/g, "\r\n"), undefined, item);
    if (isOk) return run.passed(item, duration);

    // The cause lies in the trace, or in a chart that does not compile.
    const found = /^(.+?):(\d+):(\d+): error: ([^]*)/m.exec(errors);
    const message = new vscode.TestMessage(found?.[4] ?? errors);
    if (found) {
      const uri = vscode.Uri.file(found[1]);
      const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
      const [line, column] = [Number(found[2]), Number(found[3])];
      const position = document ? positionOf(document, line, column) : new vscode.Position(line - 1, 0);
      message.location = new vscode.Location(uri, position);
    }
    if (found?.[1] !== trace) return run.errored(item, message, duration);
    message.contextValue = "tickchart.difference";
    run.failed(item, message, duration);
  }
}
