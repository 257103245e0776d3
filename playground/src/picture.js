// Keeps the text and the picture together: the cursor and the selection, what is active, and breakpoints.

/** @import {Text} from "@codemirror/state" */
/** @import {DecorationSet} from "@codemirror/view" */
/** @import {Location} from "#page/types.js" */
import { Decoration, GutterMarker, lineNumberMarkers, lineNumbers } from "@codemirror/view";
import { RangeSet } from "@codemirror/state";
import { command } from "#page/server.js";
import { selectedLocation, thingAt } from "#page/source.js";
import { isStale, on, select, store } from "#page/store.js";
import { decorations } from "./colours.js";
import { listeners, show, shown, view } from "./files.js";

const marks = decorations();

/** @type {{text?: Text, document?: unknown, file: number}} */
let compared = { file: -1 };

/** The number by which the picture knows the file on show, or -1 while it is of another text. */
function shownFile() {
  const [text, document] = [view.state.doc, store.document];
  if (compared.text !== text || compared.document !== document) {
    const file = document?.files.findIndex((it) => it.path === shown && it.text === text.toString());
    compared = { text, document, file: isStale() ? -1 : (file ?? -1) };
  }
  return compared.file;
}

/**
 * The picture counts from 1, and in characters.
 * @param {number} line
 * @param {number} column
 */
function offsetAt(line, column) {
  const { from, text } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

/**
 * @param {string} name
 * @param {(Location | null | undefined)[]} locations
 */
function lines(name, locations) {
  const mark = Decoration.line({ class: name });
  return locations.flatMap((it) => (it?.file === shownFile() ? mark.range(offsetAt(it.line, 1)) : []));
}

/**
 * @param {string} name
 * @param {(Location | null | undefined)[]} locations
 */
function stretches(name, locations) {
  return locations.flatMap((it) => {
    if (it?.file !== shownFile()) return [];
    const [from, to] = [offsetAt(it.line, it.column), offsetAt(it.end_line, it.end_column)];
    return from < to ? Decoration.mark({ class: name }).range(from, to) : [];
  });
}

function highlight() {
  const { chart, selection } = store;
  // While the picture catches up with typing, the marks move with the text.
  if (!chart || (shownFile() < 0 && !isStale())) return;
  const frame = store.view?.frame;
  const asked = selection?.kind === "transition" ? selection.id : null;
  const parts = frame?.explanations.find(({ transition }) => transition === asked)?.parts ?? [];
  const breakpoints = [
    ...chart.states.filter(({ key }) => store.view?.breakpoints.includes(key)),
    ...chart.transitions.filter((_, id) => store.view?.transitionBreakpoints.includes(id)),
  ];
  const ranges = [
    lines("is-on", frame?.active.filter(Boolean).map((id) => chart.states[id].location) ?? []),
    lines("went", frame?.taken.map((id) => chart.transitions[id].location) ?? []),
    lines(
      "has-breakpoint",
      breakpoints.map(({ location }) => location),
    ),
    stretches("is-chosen", [selectedLocation()]),
    stretches(
      "is-to-blame",
      parts.map((part) => (part.isCulprit ? part.location : null)),
    ),
  ];
  const next = Decoration.set(ranges.flat(), true);
  // Play brings a view for each frame of the screen, and most change nothing here.
  const [before, after] = [view.state.field(marks.field), next].map((set) => JSON.stringify(entries(set)));
  if (before !== after) view.dispatch({ effects: marks.set.of(next) });
}

/** @param {DecorationSet} set */
function entries(set) {
  const all = [];
  for (const it = set.iter(); it.value; it.next()) all.push({ from: it.from, to: it.to, name: it.value.spec.class });
  return all;
}

const BREAKPOINT = new (class extends GutterMarker {
  elementClass = "has-breakpoint";
})();

const breakpointSigns = lineNumberMarkers.compute([marks.field], (state) => {
  const marked = entries(state.field(marks.field)).filter(({ name }) => name === "has-breakpoint");
  return RangeSet.of(marked.map(({ from }) => BREAKPOINT.range(from)));
});

/** @param {number} line */
function toggleBreakpoint(line) {
  if (shownFile() >= 0) command("breakOnLine", { file: shownFile(), line });
  return true;
}

/** Whether the cursor is what chose the selection. */
let isLeading = false;
let isFollowing = false;

function followCursor() {
  if (!isLeading || shownFile() < 0) return;
  const { head } = view.state.selection.main;
  const { number, from } = view.state.doc.lineAt(head);
  isFollowing = true;
  select(thingAt(shownFile(), number, [...view.state.sliceDoc(from, head)].length + 1) ?? null);
  isFollowing = false;
}

function followSelection() {
  isLeading = false;
  const location = selectedLocation();
  if (!location) return;
  show(store.document?.files[location.file]?.path ?? shown);
  if (shownFile() !== location.file) return;
  view.dispatch({ selection: { anchor: offsetAt(location.line, location.column) }, scrollIntoView: true });
}

listeners.transactions.push((_, transaction) => {
  if (["select", "input", "delete"].some((event) => transaction.isUserEvent(event))) {
    isLeading = true;
    queueMicrotask(followCursor);
  }
});
listeners.tabs.push(() => queueMicrotask(highlight));
// The cursor moves before the chart of the new text arrives. The other panels must have taken that chart first.
on(["document"], () => queueMicrotask(() => view.hasFocus && followCursor()));
on(["selection"], () => isFollowing || followSelection());
on(["view", "selection"], highlight);

export const following = [
  marks.field,
  breakpointSigns,
  lineNumbers({
    domEventHandlers: { click: ({ state }, { from }) => toggleBreakpoint(state.doc.lineAt(from).number) },
  }),
];
