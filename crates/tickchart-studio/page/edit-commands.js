// Every command with its key. The bar, the menu, the keys and the help all read this one list.

/** @import {Thing} from "./edit-chart.js" */
/** @import {Point} from "./edit-popup.js" */
import { Marks, make } from "./dom.js";
import * as model from "./edit-chart.js";
import { facts, placeUnder, spotOf, stateThing } from "./edit-chart.js";
import * as dialogs from "./edit-dialogs.js";
import { attempt } from "./edit-form.js";
import { openMenu } from "./edit-lists.js";
import { closePopup, openPopup } from "./edit-popup.js";
import { guarded } from "./edit-requests.js";
import { host } from "./host.js";
import { on, select, store } from "./store.js";

/**
 * @typedef {"chart" | Thing["kind"]} Scope
 *
 * @typedef {object} Command
 * @property {string} key
 * @property {string} label
 * @property {string} [short] Its name in the bar, if it is there.
 * @property {Scope[]} scopes What it is for. With none it works anywhere, and is in no menu.
 * @property {(thing: Thing, at: Point) => unknown} run
 * @property {(thing: Thing) => boolean} [applies]
 * @property {(thing: Thing) => boolean} [isChecked]
 */

/** The siblings that are to be wrapped together. @type {Set<number>} */
const marked = new Set();
const marks = new Marks("is-marked");

function showMarks() {
  marks.set([...marked].map((id) => model.shapeOf(stateThing(id)) ?? undefined));
}

/** @param {number} state */
export function toggleMark(state) {
  if ([...marked].some((other) => !model.areSiblings(other, state))) marked.clear();
  if (!marked.delete(state)) marked.add(state);
  showMarks();
}

/** @param {number} state */
export function isMarked(state) {
  return marked.has(state);
}

export function clearMarks() {
  marked.clear();
  showMarks();
}

on(["document"], clearMarks);
on(["selection"], () => store.selection || clearMarks());

/**
 * @param {Thing} thing
 * @param {Point} at
 */
function wrap({ id }, at) {
  const ids = [...new Set([...marked, id])].filter((other) => model.areSiblings(other, id)).sort((a, b) => a - b);
  const states = ids.map((state) => spotOf(stateThing(state)));
  dialogs.askName("Name of the state around", "Group", at, { do: "wrap", states });
}

/** @param {number} step */
function selectNext(step) {
  const all = model.things().filter((thing) => model.shapeOf(thing));
  const at = all.findIndex(({ kind, id }) => kind === store.selection?.kind && id === store.selection.id);
  select(all.at((Math.max(at, step < 0 ? 0 : -1) + step) % all.length) ?? null);
}

/**
 * @param {string} key
 * @param {string} label
 * @param {number} step
 * @returns {Command}
 */
function reordering(key, label, step) {
  const position = (/** @type {Thing} */ thing) => model.rivalsOf(thing).indexOf(thing.id) + step;
  return {
    key,
    label,
    short: step < 0 ? "Earlier" : "Later",
    scopes: ["state", "transition"],
    applies: (thing) => position(thing) in model.rivalsOf(thing),
    run: (thing, at) => attempt({ do: "reorder", transition: spotOf(thing), position: position(thing) }, at),
  };
}

const isInitial = (/** @type {Thing} */ { id }) => facts().states[id].isInitial;
const isFinal = (/** @type {Thing} */ { id }) => facts().states[id].isFinal;

// prettier-ignore
/** @type {Command[]} */
export const COMMANDS = [
  { key: "Enter", label: "Rename", short: "Rename", scopes: ["state", "region"], run: dialogs.rename },
  { key: "Enter", label: "Edit guard and effects", short: "Label", scopes: ["transition"],
    run: (it) => dialogs.editLabel(it) },
  { key: "N", label: "New state", short: "New state", scopes: ["chart", "region"], run: dialogs.addState },
  { key: "T", label: "Transition to…", short: "Transition", scopes: ["state"], run: dialogs.pickTarget },
  { key: "T", label: "Lead it to…", short: "Target", scopes: ["transition"], run: dialogs.pickNewTarget },
  { key: "A", label: "Actions and declarations", short: "Actions", scopes: ["state", "region"],
    run: (it) => dialogs.editItems(it) },
  { key: "D", label: "The chart's declarations", short: "Declarations", scopes: ["chart"],
    run: () => dialogs.editItems(model.ROOT) },
  { key: "N", label: "New state beside", scopes: ["state", "transition"],
    run: (it, at) => dialogs.addState(model.regionAround(model.ownerOf(it)), at) },
  { key: "Shift+N", label: "New state inside", scopes: ["state"], run: dialogs.addState },
  { key: "P", label: "New parallel region", scopes: ["chart", "state"],
    run: (it, at) => dialogs.askName("Name of the new region", "Region", at, { do: "addRegion", parent: spotOf(it) }) },
  { key: "I", label: "Initial", short: "Initial", scopes: ["state"], isChecked: isInitial,
    applies: ({ id }) => !facts().states[id].isBranch,
    run: (it, at) => attempt({ do: "setInitial", state: spotOf(it) }, at) },
  { key: "E", label: "Final", short: "Final", scopes: ["state"], isChecked: isFinal,
    run: (it, at) => attempt({ do: "setFinal", state: spotOf(it), isFinal: !isFinal(it) }, at) },
  { key: "C", label: "Clauses", scopes: ["state"], run: dialogs.editClauses },
  { key: "M", label: "Move into…", scopes: ["state"], run: dialogs.pickDestination },
  { key: "X", label: "Mark for wrapping", scopes: ["state"], isChecked: ({ id }) => isMarked(id),
    run: ({ id }) => toggleMark(id) },
  { key: "W", label: "Wrap in a new state", short: "Wrap", scopes: ["state"], run: wrap },
  { key: "O", label: "Extract into its own chart", scopes: ["state"],
    run: (it, at) => dialogs.askName("Name of the new chart", "Chart", at, { do: "extract", state: spotOf(it) }) },
  { key: "Shift+D", label: "Rename a declaration…", scopes: ["chart", "state", "region"],
    run: dialogs.renameDeclaration },
  { key: "Shift+P", label: "The region around…", scopes: ["state"],
    applies: ({ id }) => scopeOf(model.regionAround(id)) === "region" && isWritten(model.regionAround(id)),
    run: ({ id }, at) => showMenu(model.regionAround(id), at) },
  { key: "Y", label: "Kind…", short: "Kind", scopes: ["transition"], run: dialogs.pickKind },
  reordering("U", "Try it earlier", -1),
  reordering("Shift+U", "Try it later", 1),
  { key: "Delete", label: "Delete", short: "Delete", scopes: ["state", "region", "transition"],
    run: (it, at) => attempt({ do: "delete", at: spotOf(it) }, at) },
  { key: "J", label: "Select the next", scopes: [], run: () => selectNext(1) },
  { key: "K", label: "Select the one before", scopes: [], run: () => selectNext(-1) },
  { key: "G", label: "Go to…", scopes: [], run: dialogs.pickSelection },
  { key: "D", label: "The chart's declarations", scopes: [], run: () => dialogs.editItems(model.ROOT) },
  { key: ".", label: "The menu", scopes: [], run: showMenu },
  { key: "Ctrl+Z", label: "Undo", scopes: [], run: () => host.undo() },
  { key: "Ctrl+Shift+Z", label: "Redo", scopes: [], run: () => host.redo() },
  { key: "?", label: "This help", scopes: [], run: showHelp },
];

/** @param {Thing} region */
function isWritten({ id }) {
  return !facts().regions[id].isImplied;
}

/**
 * @param {Thing} thing
 * @returns {Scope}
 */
function scopeOf({ kind, id }) {
  return kind === "state" && id === 0 ? "chart" : kind;
}

/** What the keys and the bar act on. An implied transition is not written, so its state stands for it. */
export function subject() {
  const thing = store.selection ?? model.ROOT;
  const isImplied = thing.kind === "transition" && model.chart().transitions[thing.id].isImplied;
  return isImplied ? stateThing(model.ownerOf(thing)) : thing;
}

/** @param {Thing} thing */
export function commandsFor(thing) {
  return COMMANDS.filter(({ scopes, applies }) => scopes.includes(scopeOf(thing)) && (applies?.(thing) ?? true));
}

/**
 * @param {string} key
 * @returns {Command | undefined}
 */
export function commandOf(key) {
  return [...commandsFor(subject()), ...COMMANDS.filter(({ scopes }) => !scopes.length)].find((it) => it.key === key);
}

/** @param {Command} command */
export function run(command, thing = subject(), at = placeUnder(thing)) {
  return guarded(() => command.run(thing, at));
}

/**
 * @param {Thing} thing
 * @param {Point} at
 */
export function showMenu(thing, at) {
  const about = thing.kind === "region" && !isWritten(thing) ? stateThing(model.ownerOf(thing)) : thing;
  const choices = commandsFor(about).map((command) => ({
    label: command.label,
    key: command.key,
    isChecked: command.isChecked?.(about),
    choose: () => run(command, about, at),
  }));
  openMenu(model.titleOf(about), at, choices);
}

const MOUSE = [
  ["Double-click", "Add a state, or edit a text"],
  ["Drag the dot", "Draw a transition"],
  ["Drag a head", "Lead an arrow elsewhere"],
  ["Drag a state", "Move it into another"],
  ["Shift-click", "Mark for wrapping"],
  ["Right-click", "The menu"],
];

function showHelp() {
  const section = (/** @type {string} */ title, /** @type {string[][]} */ rows) => {
    const entries = rows.flatMap(([key, label]) => [make("dt", {}, make("kbd", {}, key)), make("dd", {}, label)]);
    return make("section", {}, make("h2", {}, title), make("dl", {}, ...entries));
  };
  const keys = (/** @type {Scope | null} */ scope) =>
    COMMANDS.filter(({ scopes }) => (scope ? scopes.includes(scope) : !scopes.length)).map((it) => [it.key, it.label]);
  const sections = make(
    "div",
    {},
    section("Mouse", MOUSE),
    section("Anywhere", keys(null)),
    section("A state", keys("state")),
    section("A transition", keys("transition")),
    section("In a field", [
      ["Enter", "Keep it, or take the first fix"],
      ["Ctrl+Space", "Complete"],
      ["Shift+Enter", "A new line"],
      ["Escape", "Leave it as it was"],
    ]),
  );
  const close = make("button", { className: "close", ariaLabel: "Close", onclick: () => closePopup() }, "×");
  const help = make("div", { className: "edit-help", role: "dialog", ariaLabel: "Editing help" }, close, sections);
  openPopup(help, { x: (innerWidth - 820) / 2, y: 70 });
}
