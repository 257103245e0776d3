// The module in a worker. It keeps no text of its own, so a new worker can take over at any time.

/** @import {FromWorker, Job, Request} from "./requests.js" */
import { messageOf, notice } from "./notice.js";

/** Unlike streaming, this works whatever media type the server gives. */
const compiled = fetch(new URL("tickchart.wasm", import.meta.url)).then(async (response) => {
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
});
compiled.catch((error) =>
  notice(`The compiler could not be loaded: ${messageOf(error)}. Reload the page to try again.`),
);

/** The worker ended before it answered. */
export class Stopped extends Error {}

/** @param {string} cause */
function explain(cause) {
  if (/call stack|too much recursion/i.test(cause)) return "The chart is nested too deeply for this browser's stack";
  // A panic tells its cause first. An allocation that fails does not.
  if (/^RuntimeError: unreachable|memory(?! access)/i.test(cause)) return "The browser ran out of memory for the chart";
  return `Tickchart failed, which is a bug in it (${cause})`;
}

/** @typedef {Map<string, object | string>} Texts By path. A text has changed when it is another object. */

/**
 * @param {Texts} before
 * @param {Texts} now
 */
function changedPaths(before, now) {
  return [...new Set([...before.keys(), ...now.keys()])].filter((path) => before.get(path) !== now.get(path));
}

export class Engine {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Texts} */
  #sent = new Map();
  /** @type {{request: Request, texts: Texts, resolve: (answer: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #texts;
  /** A proof has searched this many states. @type {(states: number) => void} */
  onProgress = () => {};
  /** `isOutdated`: the texts have changed since. @type {(request: Request | undefined, isOutdated: boolean) => void} */
  onTrap = () => {};

  /** @param {() => Texts} texts */
  constructor(texts) {
    this.#texts = texts;
  }

  /**
   * The answer is for the texts as they are at this call.
   * @param {Request} request
   * @param {string | Blob} body
   * @returns {Promise<any>}
   */
  ask(request, body = "") {
    const now = this.#texts();
    const changed = changedPaths(this.#sent, now);
    /** @type {Job} */
    const job = { request, body, texts: changed.map((path) => [path, now.get(path)?.toString()]) };
    this.#sent = now;
    (this.#worker ??= this.#start()).postMessage(job);
    return new Promise((resolve, reject) => this.#waiting.push({ request, texts: now, resolve, reject }));
  }

  /** Ends the worker and frees its memory. The next request starts another. */
  stop(reason = "It was stopped.") {
    this.#worker?.terminate();
    [this.#worker, this.#sent] = [null, new Map()];
    this.#waiting.splice(0).forEach(({ reject }) => reject(new Stopped(reason)));
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    // A failure to compile has been told already.
    compiled.then((module) => worker.postMessage({ module })).catch(() => {});
    worker.onerror = () => notice("The compiler's worker could not be started. Reload the page to try again.");
    worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
      if (worker !== this.#worker) return;
      if ("states" in data) this.onProgress(data.states);
      else if ("answer" in data) this.#waiting.shift()?.resolve(data.answer);
      else if ("refusal" in data) this.#waiting.shift()?.reject(new Error(data.refusal));
      else {
        const { request, texts } = this.#waiting.at(0) ?? {};
        const isOutdated = texts !== undefined && changedPaths(texts, this.#texts()).length > 0;
        if (!isOutdated) notice(`${explain(data.trap)}. The compiler was restarted, and your text is intact.`, true);
        this.stop(`${explain(data.trap)}.`);
        this.onTrap(request, isOutdated);
      }
    };
    return worker;
  }
}
