// Carries the page's requests to the extension, and keeps its selection and the editor's cursor together.

/** @import {FromPage, Place, Question, ToPage} from "../src/messages.js" */
import { find, make, toast } from "../../../crates/tickchart-studio/page/dom.js";
import { host } from "../../../crates/tickchart-studio/page/host.js";
import { selectedLocation, thingAt } from "../../../crates/tickchart-studio/page/source.js";
import { isStale, on, select } from "../../../crates/tickchart-studio/page/store.js";
import { loadTrace } from "../../../crates/tickchart-studio/page/toolbar.js";

const editor = acquireVsCodeApi();

/** @param {FromPage} message */
function tell(message) {
  editor.postMessage(message);
}

/** @type {Map<string, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const questions = new Map();

/**
 * @param {Question} question
 * @returns {Promise<any>}
 */
function ask(question) {
  // A page that is loaded again may still get the answers to the last one's questions.
  const id = crypto.randomUUID();
  tell({ kind: "ask", id, question });
  return new Promise((resolve, reject) => questions.set(id, { resolve, reject }));
}

/**
 * The protocol carries text, and a dropped file may be in UTF-16.
 * @param {Blob} file
 */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]]).decode(bytes);
}

host.post = async (path, body) => ask({ kind: "post", path, body: body instanceof Blob ? await textOf(body) : body });
host.saveTrace = (name, text) =>
  ask({ kind: "saveTrace", name, text }).catch((/** @type {Error} */ error) => (toast(error.message, true), null));
host.canEdit = async () => true;
host.undo = () => ask({ kind: "undo", command: "undo" });
host.redo = () => ask({ kind: "undo", command: "redo" });
find("load", HTMLElement).onclick = () => tell({ kind: "chooseTrace" });

const panels = make(
  "button",
  { id: "panels", title: "Show or hide the inputs, the reasons and the timeline" },
  "Panels",
);
find("bar", HTMLElement).append(panels);

/** @param {boolean} [isShown] */
function togglePanels(isShown) {
  panels.ariaPressed = String(document.body.classList.toggle("has-panels", isShown));
}

panels.onclick = () => togglePanels();

/** The editor's cursor, while it is what chose the selection. @type {Place | null} */
let cursor = null;
let isFollowing = false;

function followCursor() {
  if (!cursor || isStale()) return;
  isFollowing = true;
  select(thingAt(cursor.file, cursor.line, cursor.column) ?? null);
  isFollowing = false;
}

// The cursor moves before the chart of the new text arrives. The other panels must have taken that chart first.
on(["document"], () => queueMicrotask(followCursor));
on(["selection"], () => {
  if (isFollowing) return;
  cursor = null;
  const place = selectedLocation();
  if (place) tell({ kind: "reveal", place });
});

let hasOutage = false;

on(["view"], () => {
  if (hasOutage) find("toast", HTMLElement).hidden = true;
  hasOutage = false;
});

addEventListener("message", (/** @type {MessageEvent<ToPage>} */ { data: message }) => {
  if (message.kind === "answer") {
    const question = questions.get(message.id);
    questions.delete(message.id);
    if (message.refusal === undefined) question?.resolve(message.result);
    else question?.reject(new Error(message.refusal));
  } else if (message.kind === "cursor") {
    cursor = message.place;
    followCursor();
  } else if (message.kind === "trace") {
    loadTrace(new File([message.text], message.name));
  } else if (message.kind === "showRun") {
    // With nothing selected, the panel tells what happened in the tick.
    select(null);
    togglePanels(true);
  } else if (message.kind === "outage") {
    hasOutage = true;
    toast(`The diagram waits for the language server: ${message.reason}`, true);
  }
});

// With this, VS Code can open the panel again in the next window.
editor.setState({
  chart: decodeURIComponent(document.querySelector("meta[name=chart]")?.getAttribute("content") ?? ""),
});
togglePanels(false);
tell({ kind: "ready" });
