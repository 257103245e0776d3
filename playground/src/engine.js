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

export class Engine {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<string, object | string>} */
  #sent = new Map();
  /** @type {{request: Request, resolve: (answer: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #texts;
  /** A proof has searched this many states. @type {(states: number) => void} */
  onProgress = () => {};
  /** @type {(request: Request | undefined) => void} */
  onTrap = () => {};

  /** @param {() => Map<string, object | string>} texts By path. A text is sent again when it is another object. */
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
    const [before, now] = [this.#sent, this.#texts()];
    const changed = [...new Set([...before.keys(), ...now.keys()])].filter((it) => before.get(it) !== now.get(it));
    /** @type {Job} */
    const job = { request, body, texts: changed.map((path) => [path, now.get(path)?.toString()]) };
    this.#sent = now;
    (this.#worker ??= this.#start()).postMessage(job);
    return new Promise((resolve, reject) => this.#waiting.push({ request, resolve, reject }));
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
        const request = this.#waiting.at(0)?.request;
        notice(`${explain(data.trap)}. The compiler was restarted, and your text is intact.`, true);
        this.stop(`${explain(data.trap)}.`);
        this.onTrap(request);
      }
    };
    return worker;
  }
}
