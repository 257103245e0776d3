// The picture: what is active, what just happened, what is selected, and how many of a crowd are where.

/** @import {Layout} from "./motion.js" */
/** @import {Selection} from "./types.js" */
import { Marks, find } from "./dom.js";
import { changePicture } from "./motion.js";
import { command } from "./server.js";
import { identityOf, isCrowd, on, select, stateOf, store, usesOf } from "./store.js";
import { reveal, wasPan } from "./viewport.js";

const SVG = "http://www.w3.org/2000/svg";

const sheet = find("sheet", HTMLElement);
const marks = {
  active: new Marks("is-on"),
  previous: new Marks("was-on"),
  taken: new Marks("went"),
  selected: new Marks("is-chosen"),
  otherUses: new Marks("is-other-use"),
  aroundSelected: new Marks("hides-chosen"),
  aroundBreakpoints: new Marks("hides-breakpoint"),
  rival: new Marks("is-rival"),
  breakpoints: new Marks("has-breakpoint"),
};
/** By id. What lies in a collapsed state has none. @type {Record<"state" | "transition", SVGGElement[]>} */
let groups = { state: [], transition: [] };
/** By state. @type {SVGGElement[]} */
let badges = [];
let shownSvg = "";
/** @type {Layout} */
let layout = new Map();
/** The identity of what was last brought into sight. @type {number | undefined} */
let revealed;
/** Set while the states around the selection are being expanded. @type {{mayZoom: boolean} | null} */
let awaited = null;

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 */
function addShape(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return shape;
}

/** @param {SVGGElement} group */
function boxOf(group) {
  const shape = group.querySelector("rect");
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(shape?.getAttribute(name)));
  return { x, y, width, height };
}

/**
 * Gives a state the sign of a breakpoint and a badge for its count, both hidden until they are needed.
 * @param {SVGGElement} group
 * @param {Element} top
 */
function decorate(group, top) {
  const { x, y, width } = boxOf(group);
  addShape(group, "circle", { class: "breakpoint", cx: x + 2, cy: y + 2, r: 6 });
  const badge = addShape(top, "g", { class: "count", transform: `translate(${x + width - 4} ${y})` });
  badge.dataset.count = group.dataset.state;
  addShape(badge, "rect", { y: -10, height: 20, rx: 10 });
  addShape(badge, "text", { y: 4.5 });
  return badge;
}

/**
 * A transition gets its sign only when it needs one, since that takes measuring.
 * @param {SVGGElement | undefined} group
 */
function withBreakpointSign(group) {
  const label = group?.querySelector(".tc-label, text") ?? group?.querySelector(".tc-head");
  if (group && label instanceof SVGGraphicsElement && !group.querySelector(".breakpoint")) {
    const { x, y } = label.getBBox();
    addShape(group, "circle", { class: "breakpoint", cx: x - 2, cy: y, r: 6 });
  }
  return group;
}

/**
 * A state and those around it, from the inside out, without the root.
 * @param {number} id
 * @returns {number[]}
 */
function lineage(id) {
  const region = store.chart?.states[id].region;
  return typeof region === "number" ? [id, ...lineage(store.chart?.regions[region].parent ?? 0)] : [];
}

/**
 * The state, or the collapsed one that it lies in, or else the root.
 * @param {number} id
 */
function drawnAs(id) {
  return lineage(id).find((outer) => groups.state[outer]) ?? 0;
}

/** @returns {Layout} */
function draw() {
  const [svg, states] = [store.document?.svg ?? "", store.chart?.states ?? []];
  if (svg !== shownSvg) {
    [shownSvg, groups, badges] = [svg, { state: [], transition: [] }, []];
    const root = svg ? new DOMParser().parseFromString(svg, "image/svg+xml").documentElement : null;
    sheet.replaceChildren(root ?? "");
    root?.querySelector("title")?.remove();
    for (const group of sheet.querySelectorAll("g")) {
      const { state, transition } = group.dataset;
      if (transition) groups.transition[Number(transition)] = group;
      if (state && state !== "0") groups.state[Number(state)] = group;
    }
    if (root) groups.state.forEach((group, id) => (badges[id] = decorate(group, root)));
  }
  return new Map(
    states.flatMap(({ identity }, id) => {
      const group = groups.state[drawnAs(id)];
      return group ? [[identity, { group, drawnAs: states[drawnAs(id)].identity, box: boxOf(group) }]] : [];
    }),
  );
}

function rebuild() {
  const selected = store.selection ? store.chart?.states[stateOf(store.selection)].identity : undefined;
  layout = (store.document?.svg ?? "") === shownSvg ? draw() : changePicture(layout, selected, draw);
}

/** @param {number[]} counts */
function showCounts(counts) {
  badges.forEach((badge, id) => {
    const text = counts[id] ? counts[id].toLocaleString("en") : "";
    const [pill, label] = badge.children;
    if (label.textContent === text) return;
    const width = 12 + 8 * text.length;
    label.textContent = text;
    badge.classList.toggle("is-on", text !== "");
    pill.setAttribute("x", String(-width / 2));
    pill.setAttribute("width", String(width));
  });
}

/**
 * An implied transition has no arrow, so its state stands for it.
 * @param {Selection} thing
 * @returns {SVGGElement | undefined}
 */
function groupOf(thing) {
  const isImplied = thing.kind === "transition" && store.chart?.transitions[thing.id].isImplied;
  return isImplied ? groups.state[stateOf(thing)] : groups[thing.kind][thing.id];
}

/**
 * The collapsed states that hide any of these.
 * @param {Selection[]} things
 */
function hiding(things) {
  return things.flatMap((thing) => (groupOf(thing) ? [] : [groups.state[drawnAs(stateOf(thing))]]));
}

/** @returns {Selection[]} */
function breakpoints() {
  const { breakpoints: keys = [], transitionBreakpoints = [] } = store.view ?? {};
  const states = store.chart?.states.flatMap(({ key }, id) => (keys.includes(key) ? [id] : [])) ?? [];
  return [
    ...states.map((id) => ({ kind: /** @type {const} */ ("state"), id })),
    ...transitionBreakpoints.map((id) => ({ kind: /** @type {const} */ ("transition"), id })),
  ];
}

function highlight() {
  const { view, selection } = store;
  const frame = isCrowd() ? null : view?.frame;
  const counts = (isCrowd() && view?.game?.crowd?.counts) || [];
  const active = frame?.active ?? counts.flatMap((count, id) => (count > 0 ? [id] : []));
  const asked = selection?.kind === "transition" ? selection.id : null;
  const rival = frame?.explanations.find(({ transition }) => transition === asked)?.rival;
  marks.active.set(active.map((id) => groups.state[id]));
  marks.previous.set(frame?.exited.filter((id) => !active.includes(id)).map((id) => groups.state[id]) ?? []);
  marks.taken.set(frame?.taken.map((id) => groups.transition[id]) ?? []);
  const [uses, stops] = [selection ? usesOf(selection) : [], breakpoints()];
  marks.selected.set(selection ? [groupOf(selection)] : []);
  marks.otherUses.set(uses.filter(({ id }) => id !== selection?.id).map(groupOf));
  marks.aroundSelected.set(hiding(uses));
  marks.rival.set(typeof rival === "number" ? [groups.transition[rival]] : []);
  marks.breakpoints.set(stops.map(groupOf).map(withBreakpointSign));
  marks.aroundBreakpoints.set(hiding(stops));
  showCounts(counts);
}

/**
 * Brings the selection into sight. If it is hidden, that waits for the states around it to be expanded.
 * @param {boolean} mayZoom
 * @param {boolean} mayExpand A chart that is too large stays collapsed, however often one asks.
 */
function revealSelection(mayZoom, mayExpand = true) {
  const { selection, chart } = store;
  [revealed, awaited] = [identityOf(selection), null];
  if (!selection || !chart) return;
  const group = groupOf(selection);
  if (group) return reveal(group, mayZoom);
  const around = lineage(stateOf(selection)).map((id) => chart.states[id]);
  const states = around.slice(selection.kind === "state" ? 1 : 0).filter((state) => state.isCollapsed);
  // A transition is drawn beside its source, unless it stays inside.
  const outer = states.filter((state) => state !== around[0] || states.length === 1).map((state) => state.key);
  if (!outer.length || !mayExpand) return;
  awaited = { mayZoom };
  command("fold", { states: outer, isCollapsed: false });
}

/**
 * Selects what the user has picked outside the picture, and shows it there so that it can be read.
 * @param {Selection | null} selection
 */
export function show(selection) {
  revealed = identityOf(selection);
  select(selection);
  revealSelection(true);
}

/**
 * A region's panel counts as the state around it.
 * @param {EventTarget | null} target
 */
function stateAt(target) {
  const group = target instanceof Element ? target.closest("[data-state], [data-region]") : null;
  if (!(group instanceof SVGElement)) return 0;
  return Number(group.dataset.state ?? store.chart?.regions[Number(group.dataset.region)].parent);
}

/** @param {number} id */
function toggleFold(id) {
  const state = store.chart?.states[id];
  if (state?.canFold) command("fold", { states: [state.key], isCollapsed: !state.isCollapsed });
}

/** @param {boolean} isCollapsed */
function foldAll(isCollapsed) {
  const states = store.chart?.states.filter((state) => state.canFold).map((state) => state.key) ?? [];
  command("fold", { states, isCollapsed });
}

/** @param {EventTarget | null} target */
function isFoldSign(target) {
  return target instanceof Element && target.closest(".fold") !== null;
}

const canvas = find("canvas", HTMLElement);
canvas.onclick = ({ target }) => {
  if (wasPan()) return;
  const arrow = target instanceof Element ? target.closest("[data-transition]") : null;
  const state = stateAt(target);
  if (isFoldSign(target)) toggleFold(state);
  else if (arrow instanceof SVGElement) select({ kind: "transition", id: Number(arrow.dataset.transition) });
  else select(state ? { kind: "state", id: state } : null);
};
find("collapse-all", HTMLElement).onclick = () => foldAll(true);
find("expand-all", HTMLElement).onclick = () => foldAll(false);

on(["document"], () => {
  rebuild();
  if (awaited) revealSelection(awaited.mayZoom, false);
  const canFold = store.chart?.states.some((state) => state.canFold);
  find("collapse-all", HTMLElement).hidden = find("expand-all", HTMLElement).hidden = !canFold;
});
on(["view", "selection"], highlight);
// An editor selects the same thing again with each new picture, which must not undo a collapse.
on(["selection"], () => identityOf(store.selection) === revealed || revealSelection(false));
