// Runs the module, and answers jobs in the order in which they came.

/** @import {FromWorker, Job, ToWorker} from "./requests.js" */
import start, { Engine } from "../generated/tickchart.js";

/** @param {FromWorker} message */
function tell(message) {
  postMessage(message);
}

let panic = "";
Object.assign(globalThis, {
  tickchartWorker: {
    panicked: (/** @type {string} */ message) => (panic = message),
    progressed: (/** @type {number} */ states) => tell({ states }),
  },
});

/** @type {(module: WebAssembly.Module) => void} */
let takeModule;
const engine = new Promise((resolve) => (takeModule = resolve))
  .then((module) => start({ module_or_path: module }))
  .then(() => Engine.create());

/** @param {Job} job */
async function work({ request, body, texts }) {
  try {
    const ready = await engine;
    texts.forEach(([path, text]) => ready.setText(path, text));
    const bytes = typeof body === "string" ? new TextEncoder().encode(body) : new Uint8Array(await body.arrayBuffer());
    tell({ answer: JSON.parse(ready.answer(JSON.stringify(request), bytes)) });
  } catch (error) {
    // The module refuses with a string, and a file that cannot be read gives a DOMException.
    if (typeof error === "string" || error instanceof DOMException) tell({ refusal: String(error) });
    else tell({ trap: panic || String(error) });
  }
}

let queue = Promise.resolve();
onmessage = (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  if ("module" in data) takeModule(data.module);
  else queue = queue.then(() => work(data));
};
