// One chart's studio in the language server, for a page that should outlast the server's restarts.

/** @import * as vscode from "vscode" */
/** @import {Server} from "./server.js" */

/** How long a failed request for the view rests before the next try. */
const REST_MILLISECONDS = 1000;

export class Studio {
  #server;
  #uri;
  #isClosed = false;
  /** The server's `starts` at the last view. */
  #seenStarts = 0;

  /**
   * @param {Server} server
   * @param {vscode.Uri} chart
   */
  constructor(server, chart) {
    this.#server = server;
    this.#uri = chart.toString();
  }

  /**
   * @param {string} path
   * @param {string} body
   * @returns {Promise<any>}
   */
  async post(path, body) {
    await this.#server.start();
    const client = this.#server.client;
    if (!client) throw new Error("The language server is not running.");
    if (this.#isClosed) throw new Error("The diagram is closed.");
    return client.sendRequest("tickchart/studio", { uri: this.#uri, path, body });
  }

  /**
   * The next view, however long the server is away. The page would take a failure for the studio's end.
   * @param {string} known
   * @param {(error: unknown) => void} onFailure
   */
  async view(known, onFailure) {
    while (!this.#isClosed) {
      try {
        await this.#server.start();
        const starts = this.#server.starts;
        // A new server counts its revisions anew, so what the page knows means nothing to it.
        const view = await this.post("view", starts === this.#seenStarts ? known : "{}");
        this.#seenStarts = starts;
        return view;
      } catch (error) {
        onFailure(error);
        await new Promise((resolve) => setTimeout(resolve, REST_MILLISECONDS));
      }
    }
    return null;
  }

  dispose() {
    this.#isClosed = true;
    this.#server.client?.sendNotification("tickchart/closeStudio", { uri: this.#uri });
  }
}
