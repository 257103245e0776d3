// The files of the project, each with its editor's state, and the one view that shows them in turn.

/** @import {Extension, Text, Transaction, TransactionSpec} from "@codemirror/state" */
/** @import {Change, Position, Project, Range} from "./requests.js" */
import { isolateHistory } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { find } from "#page/dom.js";
import { keep, start } from "./drafts.js";
import { outdateNotice } from "./notice.js";

export const { project: first, isExample } = await start();
export const { main } = first;

/** @type {Map<string, EditorState>} */
export const states = new Map();
/** The path of the file in the view. */
export let shown = main;
export const view = new EditorView({
  parent: find("editor", HTMLElement),
  dispatchTransactions: (transactions) => commit(shown, transactions),
});

/** @type {(path: string) => Extension} */
let extensionsFor = () => [];

/** Those who want to know. `texts` is also for a file that comes or goes, and `tabs` for another being shown. */
export const listeners = {
  /** @type {(() => void)[]} */
  texts: [],
  /** @type {(() => void)[]} */
  tabs: [],
  /** @type {((path: string, transaction: Transaction) => void)[]} */
  transactions: [],
};

export function texts() {
  return new Map([...states].map(([path, state]) => [path, state.doc]));
}

/** @returns {Project} */
export function project() {
  return { main, files: [...states].map(([path, state]) => ({ path, text: state.doc.toString() })) };
}

function textsChanged() {
  outdateNotice();
  keep(project());
  listeners.texts.forEach((listener) => listener());
}

/**
 * @param {string} path
 * @param {readonly Transaction[]} transactions
 */
export function commit(path, transactions) {
  transactions.forEach(({ state }) => states.set(path, state));
  if (path === shown) view.update(transactions);
  if (transactions.some(({ docChanged }) => docChanged)) textsChanged();
  transactions.forEach((transaction) => listeners.transactions.forEach((listener) => listener(path, transaction)));
}

/** @type {Map<string, TransactionSpec["effects"]>} */
const scrolls = new Map();

/** @param {string} path */
export function show(path) {
  const state = states.get(path);
  if (state && state !== view.state) {
    if (states.get(shown) === view.state) scrolls.set(shown, view.scrollSnapshot());
    shown = path;
    view.setState(state);
    view.dispatch({ effects: scrolls.get(path) });
  }
  listeners.tabs.forEach((listener) => listener());
}

/**
 * @param {string} path
 * @param {string} text
 */
function create(path, text) {
  states.set(path, EditorState.create({ doc: text.replace(/^\ufeff+/, ""), extensions: extensionsFor(path) }));
}

/** @param {(path: string) => Extension} extensions */
export function openFiles(extensions) {
  extensionsFor = extensions;
  first.files.forEach(({ path, text }) => create(path, text));
  show(main);
}

/**
 * @param {string} path
 * @param {string} text
 */
export function add(path, text) {
  create(path, text);
  textsChanged();
  show(path);
}

/** @param {string} path */
export function remove(path) {
  show(main);
  states.delete(path);
  scrolls.delete(path);
  textsChanged();
  show(main);
}

/**
 * @param {Text} text
 * @param {Position} position
 */
export function offsetOf(text, [line, column]) {
  const { from, to } = text.line(Math.min(line + 1, text.lines));
  return Math.min(from + column, to);
}

/**
 * @param {Text} text
 * @param {Range} range
 */
export function spanOf(text, [start, end]) {
  return { from: offsetOf(text, start), to: offsetOf(text, end) };
}

/**
 * @param {Text} text
 * @param {number} offset
 * @returns {Position}
 */
export function positionOf(text, offset) {
  const { number, from } = text.lineAt(offset);
  return [number - 1, offset - from];
}

/**
 * Makes one transaction in each file, which one undo takes back.
 * @param {Change} change
 * @param {Map<string, Text>} basis The texts for which the change was made.
 */
export function apply(change, basis) {
  if (change.some(({ path }) => states.get(path)?.doc !== basis.get(path))) {
    throw new Error("The text has changed meanwhile. Try again.");
  }
  const group = Symbol();
  for (const { path, edits } of change.filter(({ edits }) => edits.length)) {
    if (!states.has(path)) create(path, "");
    const state = /** @type {EditorState} */ (states.get(path));
    const changes = edits.map(({ range, text }) => ({ ...spanOf(state.doc, range), insert: text }));
    const transaction = state.update({ changes, annotations: isolateHistory.of("full") });
    groups.set(transaction, group);
    commit(path, [transaction]);
  }
}

/** The transactions of one change have the same symbol. @type {WeakMap<Transaction, symbol>} */
export const groups = new WeakMap();
