// What the panels share: the server's last view, and what the user has chosen but not yet sent.

/** @import {Chart, ChartDocument, Row, Selection, Value, View} from "./types.js" */

/** @typedef {"document" | "view" | "selection" | "pending" | "plots"} Topic */

export const store = {
  /** @type {ChartDocument | null} */
  document: null,
  /** @type {Chart | null} */
  chart: null,
  /** @type {View | null} */
  view: null,
  /** The timeline: `rows[0]` is the frame with the number `first`. */
  history: { epoch: 0, first: 0, rows: /** @type {Row[]} */ ([]) },
  /** @type {Selection | null} */
  selection: null,
  /** What the next tick gets. */
  pending: {
    /** @type {Map<string, Value>} */
    set: new Map(),
    /** @type {(string | {name: string, data: Value | Record<string, Value>})[]} */
    send: [],
    /** @type {Map<string, Value>} */
    returns: new Map(),
  },
  /** Values that are on their way, until the view has them. @type {Set<Map<string, Value>>} */
  sent: new Set(),
  /** The identities of the plotted variables. @type {Set<number>} */
  plotted: new Set(),
};

const topics = new EventTarget();

/**
 * @param {Topic[]} wanted
 * @param {() => void} listener
 */
export function on(wanted, listener) {
  for (const topic of wanted) topics.addEventListener(topic, listener);
}

/** @param {Topic} topic */
export function announce(topic) {
  topics.dispatchEvent(new Event(topic));
}

/** @param {Selection | null} selection */
export function select(selection) {
  store.selection = selection;
  announce("selection");
}

/** Whether the text has errors, so that the chart on show is an earlier version. */
export function isStale() {
  return store.document?.problems.some((problem) => problem.isError) ?? false;
}

/** Whether the view is of a game's crowd, and of no one instance. */
export function isCrowd() {
  return store.view?.game?.choice.instance === null;
}

/** @param {Selection["kind"]} kind */
export function tableOf(kind) {
  return (kind === "state" ? store.chart?.states : store.chart?.transitions) ?? [];
}

/**
 * A state itself, or a transition's source.
 * @param {Selection} selection
 */
export function stateOf({ kind, id }) {
  return kind === "state" ? id : (store.chart?.transitions[id].source ?? 0);
}

/** @param {Selection | null} selection */
export function identityOf(selection) {
  return selection ? tableOf(selection.kind)[selection.id].identity : undefined;
}

/**
 * @param {number | null | undefined} identity
 * @returns {Selection | null}
 */
export function thingWith(identity) {
  for (const kind of /** @type {const} */ (["state", "transition"])) {
    const id = tableOf(kind).findIndex((thing) => thing.identity === identity);
    if (id >= 0) return { kind, id };
  }
  return null;
}

/**
 * The same thing in each use of its chart.
 * @param {Selection} selection
 * @returns {Selection[]}
 */
export function usesOf({ kind, id: own }) {
  const { location, isImplied } = tableOf(kind)[own];
  const isThere = (/** @type {typeof location} */ { file, line, column }) =>
    file === location.file && line === location.line && column === location.column;
  // A transition with several targets has an entry for each.
  const isUse = (/** @type {number} */ id) => id === own || stateOf({ kind, id }) !== stateOf({ kind, id: own });
  const all = tableOf(kind).flatMap((it, id) => (!it.isImplied && isThere(it.location) ? [id] : []));
  return (isImplied || !location.line ? [own] : all.filter(isUse)).map((id) => ({ kind, id }));
}

/** @param {ChartDocument} document */
function takeDocument(document) {
  const [old, chart, selected] = [store.chart, document.chart, identityOf(store.selection)];
  [store.document, store.chart] = [document, chart];
  store.selection = thingWith(selected);
  if (!chart) return;
  const inputs = chart.variables.filter(({ role }) => role === "input");
  store.pending.set = new Map(
    [...store.pending.set].flatMap(([name, value]) => {
      const identity = old?.variables.find((variable) => variable.name === name)?.identity;
      return inputs.flatMap((input) => (input.identity === identity ? [[input.name, value]] : []));
    }),
  );
  if (chart.states[0].name !== old?.states[0].name) {
    const numbers = chart.variables.filter(({ type }) => ["int", "float"].includes(type.name) && !type.shape.length);
    const outputs = numbers.filter((variable) => variable.isOutput && variable.role !== "hidden");
    store.plotted = new Set(outputs.slice(0, 3).map((variable) => variable.identity));
  }
}

/** @param {View} view */
export function takeView(view) {
  store.view = view;
  if (view.history) {
    const { epoch, first, from, rows } = view.history;
    const known = store.history;
    const continues = known.epoch === epoch && known.first + known.rows.length === from;
    if (continues) known.rows.splice(0, first - known.first);
    store.history = { epoch, first: continues ? first : from, rows: continues ? known.rows : [] };
    store.history.rows.push(...rows);
  }
  if (view.document) {
    takeDocument(view.document);
    announce("document");
  }
  announce("view");
}
