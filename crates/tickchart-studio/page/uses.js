// What is written once stands in the picture once for each use of its chart. This finds them, and offers the choice.

/** @import {Chart, Location, Selection} from "./types.js" */
import { show } from "./diagram.js";
import { find, make, paint } from "./dom.js";
import { on, stateOf, store, usesOf } from "./store.js";

/**
 * @param {Location} location
 * @param {number} line
 * @param {number} column
 */
export function covers(location, line, column) {
  const isAfterStart = line > location.line || (line === location.line && column >= location.column);
  return isAfterStart && (line < location.end_line || (line === location.end_line && column < location.end_column));
}

/**
 * The use in which the selection is already, or else one that is active.
 * @param {Chart} chart
 * @param {Selection[]} uses
 */
function likeliest({ states }, uses) {
  const pathOf = (/** @type {Selection | null} */ it) => (it ? states[stateOf(it)].path.split(".") : []);
  const near = pathOf(store.selection);
  const nearness = uses.map((use) => [...pathOf(use), "."].findIndex((name, at) => name !== near[at]));
  const nearest = uses.filter((_, at) => nearness[at] === Math.max(...nearness));
  return nearest.find((use) => store.view?.frame?.active.includes(stateOf(use))) ?? nearest[0];
}

/**
 * What is written at a place, or else on its line, or else the state above it.
 * @param {number} file
 * @param {number} line
 * @param {number} column
 * @returns {Selection | undefined}
 */
export function thingAt(file, line, column) {
  const { states = [], transitions = [] } = store.chart ?? {};
  const things = [
    ...states.map((state, id) => ({ ...state, kind: /** @type {const} */ ("state"), id })).slice(1),
    ...transitions.map((transition, id) => ({ ...transition, kind: /** @type {const} */ ("transition"), id })),
  ].filter(({ location, isImplied }) => !isImplied && location.file === file && location.line <= line);
  things.sort((a, b) => b.location.line - a.location.line);
  const found =
    things.find(({ location }) => covers(location, line, column)) ??
    things.find(({ location }) => location.end_line >= line) ??
    things.find(({ kind }) => kind === "state");
  return found && store.chart ? likeliest(store.chart, usesOf(found)) : undefined;
}

/**
 * The paths of the uses, without the end that they share.
 * @param {Selection[]} uses
 */
function namesOf(uses) {
  const paths = uses.map((use) => store.chart?.states[stateOf(use)].path.split(".") ?? []);
  while (paths.every((path) => path.length > 1 && path.at(-1) === paths[0].at(-1))) paths.forEach((path) => path.pop());
  return paths.map((path) => path.join("."));
}

on(["document", "selection"], () => {
  const { selection, view } = store;
  const [box, uses] = [find("uses", HTMLElement), selection ? usesOf(selection) : []];
  box.hidden = uses.length < 2;
  if (box.hidden) return;
  paint(box, [view?.chartRevision, selection], () => [
    make("span", { className: "note" }, "Used in"),
    ...namesOf(uses).map((name, at) =>
      make("button", { ariaPressed: String(uses[at].id === selection?.id), onclick: () => show(uses[at]) }, name),
    ),
  ]);
});
