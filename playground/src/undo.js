// One order of undo for all files. Each has CodeMirror's history; a change to several is undone in all of them.

/** @import {Command} from "@codemirror/view" */
import * as commands from "@codemirror/commands";
import { Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { commit, groups, listeners, show, states } from "./files.js";

/** An entry of a file's history. @typedef {{path: string, group: symbol}} Step */

/** @type {Step[]} */
const done = [];
/** @type {Step[]} */
const undone = [];

listeners.transactions.push((path, transaction) => {
  if (!transaction.docChanged || transaction.isUserEvent("undo") || transaction.isUserEvent("redo")) return;
  undone.length = 0;
  if (commands.undoDepth(transaction.state) > commands.undoDepth(transaction.startState)) {
    done.push({ path, group: groups.get(transaction) ?? Symbol() });
  }
});

/**
 * @param {Step[]} from
 * @param {Step[]} to
 * @param {typeof commands.undo} command
 */
function move(from, to, command) {
  const group = from.at(-1)?.group;
  const steps = group ? from.splice(from.findIndex((step) => step.group === group)) : [];
  for (const { path } of steps) {
    const state = states.get(path);
    if (state) command({ state, dispatch: (transaction) => commit(path, [transaction]) });
  }
  to.push(...steps);
  return steps.map(({ path }) => path);
}

export const undo = () => move(done, undone, commands.undo);
export const redo = () => move(undone, done, commands.redo);

/**
 * Someone who presses the key in the text should see what changes.
 * @param {() => string[]} action
 * @returns {Command}
 */
function visibly(action) {
  return (view) => {
    const paths = action();
    if (paths.length && !paths.some((path) => states.get(path) === view.state)) show(paths[0]);
    return true;
  };
}

/** @type {Record<string, Command | undefined>} */
const MENU = { historyUndo: visibly(undo), historyRedo: visibly(redo) };

export const undoing = [
  commands.history({ minDepth: Infinity }),
  keymap.of([
    { key: "Mod-z", run: visibly(undo) },
    { key: "Mod-Shift-z", run: visibly(redo) },
    { key: "Mod-y", run: visibly(redo) },
  ]),
  Prec.high(EditorView.domEventHandlers({ beforeinput: (event, view) => MENU[event.inputType]?.(view) ?? false })),
];
