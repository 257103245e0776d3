// What the editing tools ask about the chart on show and its picture.

/** @import {Location} from "./types.js" */
import { stateOf, store } from "./store.js";

/**
 * @typedef {{kind: "state" | "region" | "transition", id: number}} Thing The chart itself is the state 0.
 * @typedef {{kind: Thing["kind"] | "item", path: string, line: number, column: number}} Spot
 *
 * @typedef {object} Facts What `src/editing.rs` adds to the document, by id.
 * @property {string | null} obstacle Why the chart cannot be edited.
 * @property {{isInitial: boolean, isFinal: boolean, isBranch: boolean}[]} states
 * @property {{location: Location, isImplied: boolean}[]} regions
 * @property {{kind: string}[]} transitions
 */

/** @type {Thing} */
export const ROOT = { kind: "state", id: 0 };

export function facts() {
  const known = /** @type {{editing?: Facts} | null} */ (store.document)?.editing;
  return known ?? { obstacle: "", states: [], regions: [], transitions: [] };
}

export function chart() {
  return store.chart ?? { states: [], regions: [], transitions: [] };
}

/**
 * @param {number} id
 * @returns {Thing}
 */
export function stateThing(id) {
  return { kind: "state", id };
}

/** @param {Thing} thing */
function locationOf({ kind, id }) {
  return { state: chart().states, region: facts().regions, transition: chart().transitions }[kind][id].location;
}

/**
 * A region that is not written stands for its state.
 * @param {Thing} thing
 * @returns {Spot}
 */
export function spotOf(thing) {
  if (thing.kind === "region" && facts().regions[thing.id].isImplied) return spotOf(stateThing(ownerOf(thing)));
  const { file, line, column } = locationOf(thing);
  return { kind: thing.kind, path: store.document?.files[file].path ?? "", line, column };
}

/**
 * The states and transitions that are written, in the order of the picture's nesting.
 * @returns {(Thing & {kind: "state" | "transition"})[]}
 */
export function things() {
  const { states, transitions } = chart();
  /** @type {ReturnType<typeof things>[]} */
  const byState = states.map((state, id) => (id && !state.isImplied ? [{ kind: "state", id }] : []));
  transitions.forEach((it, id) => it.isImplied || byState[it.source].push({ kind: "transition", id }));
  /** @type {number[][]} */
  const children = states.map(() => []);
  states.forEach((_, id) => id && children[ownerOf(regionAround(id))].push(id));
  /** @type {(id: number) => ReturnType<typeof things>} */
  const within = (id) => [...byState[id], ...children[id].flatMap(within)];
  return states.length ? within(0) : [];
}

/**
 * What is written at a spot. Of the uses of a chart, it takes the one nearest to the state with the key `near`.
 * @param {Spot} spot
 * @param {string} near
 */
export function thingAtSpot(spot, near) {
  const nearness = (/** @type {Thing} */ thing) => {
    const { key } = chart().states[ownerOf(thing)];
    return `${key}\n`.split("").findIndex((character, at) => character !== near[at]);
  };
  const found = things().filter((thing) => {
    const { kind, path, line, column } = spotOf(thing);
    return kind === spot.kind && path === spot.path && line === spot.line && column === spot.column;
  });
  return found.sort((a, b) => nearness(b) - nearness(a)).at(0);
}

/**
 * A state itself, the state of a region, or the source of a transition.
 * @param {Thing} thing
 */
export function ownerOf({ kind, id }) {
  return kind === "region" ? chart().regions[id].parent : stateOf({ kind, id });
}

/**
 * The region that a state lies in, or the chart for the chart.
 * @param {number} state
 * @returns {Thing}
 */
export function regionAround(state) {
  const id = chart().states[state].region;
  return id === null ? ROOT : { kind: "region", id };
}

/**
 * A state, and then those around it up to the chart.
 * @param {number} state
 * @returns {number[]}
 */
export function lineage(state) {
  return state ? [state, ...lineage(ownerOf(regionAround(state)))] : [0];
}

/**
 * @param {number} first
 * @param {number} second
 */
export function areSiblings(first, second) {
  return chart().states[first].region === chart().states[second].region;
}

/**
 * The written regions of a state.
 * @param {number} state
 * @returns {Thing[]}
 */
export function regionsOf(state) {
  const isWanted = (/** @type {number} */ id) => chart().regions[id].parent === state && !facts().regions[id].isImplied;
  return chart().regions.flatMap((_, id) => (isWanted(id) ? [{ kind: "region", id }] : []));
}

/**
 * The ids of a transition and the others of its state, or of the branches of a behaviour tree, in the order of the text.
 * @param {Thing} thing
 */
export function rivalsOf(thing) {
  const [own, isState] = [ownerOf(thing), thing.kind === "state"];
  if (isState && !facts().states[own].isBranch) return [];
  const isRival = (/** @type {Thing} */ it) => (isState ? areSiblings(it.id, own) : ownerOf(it) === own);
  const rivals = things().filter((it) => it.kind === thing.kind && isRival(it));
  rivals.sort((a, b) => locationOf(a).line - locationOf(b).line || locationOf(a).column - locationOf(b).column);
  return rivals.map(({ id }) => id);
}

/**
 * @param {Thing} thing
 * @returns {string}
 */
export function titleOf(thing) {
  const { states, regions, transitions } = chart();
  if (thing.kind === "transition") {
    const { title, trigger } = transitions[thing.id];
    return trigger ? `${title} if ${trigger}` : title;
  }
  if (thing.kind === "state") return thing.id ? states[thing.id].path : states[0].name;
  const [owner, isImplied] = [titleOf(stateThing(ownerOf(thing))), facts().regions[thing.id].isImplied];
  return isImplied ? owner : `${owner}, region ${regions[thing.id].name}`;
}

/**
 * A name that no state or region has.
 * @param {string} stem
 */
export function freeName(stem) {
  const taken = new Set([...chart().states, ...chart().regions].map(({ name }) => name));
  for (let number = 1; ; number++) if (!taken.has(stem + number)) return stem + number;
}

/**
 * Its group in the picture, or a part of that. What lies in a collapsed state has none.
 * @param {Thing} thing
 */
export function shapeOf({ kind, id }, part = "") {
  return document.querySelector(`#sheet g[data-${kind}="${id}"] ${part}`);
}

/**
 * What is drawn as this element. The space around the picture counts as the chart.
 * @param {EventTarget | null} target
 * @returns {Thing}
 */
export function thingOf(target) {
  for (const kind of /** @type {const} */ (["state", "region", "transition"])) {
    const id = target instanceof Element ? target.closest(`#sheet g[data-${kind}]`)?.getAttribute(`data-${kind}`) : "";
    if (id) return { kind, id: Number(id) };
  }
  return ROOT;
}

/**
 * Where a shape is on the screen, or will be once it has stopped gliding.
 * @param {Element | null} shape
 */
export function boxOf(shape) {
  if (!(shape instanceof SVGGraphicsElement) || !shape.ownerSVGElement) return document.body.getBoundingClientRect();
  const [picture, { x, y, width, height }] = [shape.ownerSVGElement.getBoundingClientRect(), shape.getBBox()];
  const scale = picture.width / shape.ownerSVGElement.viewBox.baseVal.width;
  return new DOMRect(picture.x + x * scale, picture.y + y * scale, width * scale, height * scale);
}

/**
 * Where on the screen a field for a thing belongs: on its name or label.
 * @param {Thing} thing
 */
export function placeOf(thing) {
  const shape = shapeOf(thing, "> :is(.tc-label, text)") ?? shapeOf(thing, "> .tc-head") ?? shapeOf(thing);
  const { left, top } = boxOf(shape ?? shapeOf(ROOT));
  return { x: left - 14, y: top - 12 };
}

/**
 * Where a list for a thing belongs: under its name.
 * @param {Thing} thing
 */
export function placeUnder(thing) {
  const { x, y } = placeOf(thing);
  return { x, y: y + 44 };
}
