// The buttons that send events and answer tasks.

/** @import {Signal, Value} from "./types.js" */
import { make, toast } from "./dom.js";
import { editorFor, zeroOf } from "./editors.js";
import { announce, store } from "./store.js";
import { isPlaying, step } from "./toolbar.js";

/** More events than this get a search box. */
const MANY_EVENTS = 12;
/** In SCXML, the parameter that takes the event's own name. */
const NAME_PARAMETER = "_event.name";

/**
 * In SCXML, `*` stands for all the events that the chart does not name, and `hit.*` for those that begin so.
 * @param {Signal} signal
 */
function isWildcard({ name }) {
  return name.endsWith("*");
}

/**
 * A typed name may lead to another signal, so its values go by name. A value without one is the whole of the data.
 * @param {Signal} signal
 * @param {Value[]} values
 */
function dataOf(signal, values) {
  const { parameters } = signal;
  if (!isWildcard(signal)) return parameters.length === 1 && parameters[0].type.shape.length > 0 ? values[0] : values;
  const named = parameters.map(({ name }, at) => [name, values[at]]).filter(([name]) => name !== NAME_PARAMETER);
  return named[0][0] ? Object.fromEntries(named) : named.length === 1 ? values[0] : values;
}

/**
 * @param {Signal} signal
 * @param {string} text What its button says.
 */
export function eventRow(signal, text) {
  const { name, doc, parameters } = signal;
  const prefix = name.slice(0, -1);
  const placeholder = prefix ? `${prefix}…` : "any other event";
  const field = isWildcard(signal)
    ? make("input", { className: "event-name", placeholder, ariaLabel: placeholder })
    : null;
  const editors = parameters.map((parameter) => {
    if (parameter.name === NAME_PARAMETER) return null;
    const editor = editorFor(`${name} ${parameter.name || "value"}`, parameter.type, null, () => {});
    editor.show(zeroOf(parameter.type));
    editor.element.title = parameter.name;
    return editor;
  });
  const send = (/** @type {MouseEvent | KeyboardEvent} */ event) => {
    const typed = field?.value.trim() ?? name;
    if (!typed) return toast("Type the name of the event to send.", true);
    const sent = field && !typed.startsWith(prefix) ? prefix + typed : typed;
    const values = editors.map((editor) => editor?.get() ?? sent);
    store.pending.send.push(editors.some(Boolean) ? { name: sent, data: dataOf(signal, values) } : sent);
    announce("pending");
    if (!event.shiftKey && !isPlaying()) step(1);
  };
  if (field) field.onkeydown = (event) => void (event.key === "Enter" && send(event));
  const title = `${doc}\nSends it and ticks. With Shift it waits for the next step.`.trim();
  const button = make("button", { className: "event", title, onclick: send }, field ? "Send" : text);
  const className = field || editors.some(Boolean) ? "event-row is-wide" : "event-row";
  return make("span", { className }, button, field, ...editors.map((editor) => editor?.element));
}

/** @param {Signal[]} signals */
export function eventsSection(signals) {
  // The field of `*` takes any name, so another wildcard needs a row only for its values.
  const isNeeded = (/** @type {Signal} */ { name, parameters }) =>
    name === "*" || parameters.some((parameter) => parameter.name !== NAME_PARAMETER);
  const sorted = [...signals.filter((it) => !isWildcard(it)), ...signals.filter(isWildcard).filter(isNeeded)];
  const rows = sorted.map((signal) => eventRow(signal, signal.name));
  const list = make("div", { className: "events" }, ...rows);
  const search = make("input", { type: "search", placeholder: "Find an event", ariaLabel: "Find an event" });
  search.oninput = () =>
    rows.forEach((row, at) => (row.hidden = !sorted[at].name.toLowerCase().includes(search.value.toLowerCase())));
  return signals.length ? [signals.length > MANY_EVENTS && search, list] : [];
}
