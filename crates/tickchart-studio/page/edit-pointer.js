// The gestures of the mouse. Its listeners capture, so that what they leave alone still pans, selects and folds.

/** @import {Thing} from "./edit-chart.js" */
/** @import {Point} from "./edit-popup.js" */
import { Marks, find, make } from "./dom.js";
import * as model from "./edit-chart.js";
import { boxOf, ownerOf, shapeOf, stateThing, thingOf } from "./edit-chart.js";
import { clearMarks, isMarked, showMenu, toggleMark } from "./edit-commands.js";
import * as dialogs from "./edit-dialogs.js";
import { hasPopup } from "./edit-popup.js";
import { guarded, textVersion } from "./edit-requests.js";
import { on, select, store } from "./store.js";

/**
 * @typedef {object} Drag
 * @property {(under: Thing) => Thing | null} aim What would take the drop.
 * @property {(at: Point) => void} show
 * @property {(target: Thing | null, at: Point, under: Thing) => unknown} drop
 */

/** How far the pointer moves before a press is a drag. */
const SLACK = 5;

const canvas = find("canvas", HTMLElement);
const handle = make("div", { id: "edit-handle", hidden: true });
const band = make("div", { id: "edit-band", hidden: true });
const ghost = make("div", { id: "edit-ghost", hidden: true });
const layer = make("div", { id: "edit-layer", ariaHidden: "true" }, band, ghost, handle);
const lit = new Marks("is-drop-target");

/** @type {Thing | null} */
let hovered = null;
let hasDragged = false;

function isEditing() {
  return document.body.classList.contains("is-editing");
}

/**
 * @param {HTMLElement} element
 * @param {Point} at
 */
function put(element, { x, y }) {
  const { left, top } = layer.getBoundingClientRect();
  Object.assign(element.style, { left: `${x - left}px`, top: `${y - top}px` });
  element.hidden = false;
}

/** @param {DOMRect} box */
function centreOf({ left, right, top, bottom }) {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

/** The handle is on a state's corner, or on the head of an arrow. */
function placeHandle() {
  const thing = hovered ?? store.selection;
  const isArrow = thing?.kind === "transition";
  const shape = thing && isEditing() && shapeOf(thing, isArrow ? "> .tc-head" : "> .tc-box");
  handle.hidden = true;
  if (!shape) return;
  const box = boxOf(shape);
  handle.classList.toggle("is-head", isArrow);
  handle.title = isArrow ? "Drag to another state" : "Drag to draw a transition";
  put(handle, isArrow ? centreOf(box) : { x: box.right - 4, y: box.bottom - 4 });
}

/**
 * @param {Point} from
 * @param {Point} to
 */
function stretchBand(from, to) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  Object.assign(band.style, { width: `${Math.hypot(across, down)}px`, rotate: `${Math.atan2(down, across)}rad` });
  put(band, from);
}

function hideBand() {
  band.hidden = true;
}

/**
 * The state that an arrow would lead to. The regions around its source are empty space, and so is the chart.
 * @param {number} source
 * @param {Thing} under
 */
function targetAt(source, under) {
  const id = ownerOf(under);
  return id && !(under.kind === "region" && model.lineage(source).includes(id, 1)) ? stateThing(id) : null;
}

/**
 * @param {Thing} source
 * @param {Point} start
 * @returns {Drag}
 */
function drawing({ id: source }, start) {
  const regionFor = (/** @type {Thing} */ under) =>
    under.kind === "region" ? under : model.regionAround(model.lineage(source).at(-2) ?? source);
  return {
    aim: (under) => targetAt(source, under),
    show: (at) => stretchBand(start, at),
    drop(target, at, under) {
      if (target) dialogs.addTransition(source, target.id, { x: at.x - 60, y: at.y + 28 }, { onClose: hideBand });
      else dialogs.addSuccessor(source, regionFor(under), { x: at.x, y: at.y - 22 }, hideBand);
      stretchBand(start, at);
    },
  };
}

/**
 * @param {Thing} transition
 * @returns {Drag}
 */
function leading(transition) {
  const start = centreOf(boxOf(shapeOf(stateThing(ownerOf(transition)), "> .tc-box")));
  return {
    aim: (under) => targetAt(ownerOf(transition), under),
    show: (at) => stretchBand(start, at),
    drop: (target) => target && dialogs.retarget(transition, target.id),
  };
}

/**
 * @param {Thing} state
 * @returns {Drag}
 */
function moving(state) {
  ghost.textContent = model.chart().states[state.id].name;
  return {
    aim: (under) => (dialogs.canMove(state.id, under) ? under : null),
    show: (at) => put(ghost, at),
    drop: (place, at) => place && dialogs.move(state, place, at),
  };
}

/**
 * The state or region at a point, through any arrows, or null outside the canvas.
 * @param {Point} at
 */
function placeAt({ x, y }) {
  const stack = document.elementsFromPoint(x, y);
  const under = stack.filter((element) => canvas.contains(element)).map(thingOf);
  return under.find(({ kind }) => kind !== "transition") ?? null;
}

/**
 * Follows the pointer until it comes up, or Escape is pressed.
 * @param {PointerEvent} down
 * @param {Drag} drag
 */
function follow(down, drag) {
  const [following, basis] = [new AbortController(), textVersion()];
  const options = { capture: true, signal: following.signal };
  const end = () => {
    following.abort();
    band.hidden = ghost.hidden = true;
    lit.set([]);
    document.body.classList.remove("is-dragging");
  };
  const onMove = (/** @type {PointerEvent} */ event) => {
    // The viewport would pan.
    event.stopPropagation();
    if (basis !== textVersion() || !event.buttons) return end();
    hasDragged ||= Math.hypot(event.x - down.x, event.y - down.y) > SLACK;
    if (!hasDragged) return;
    const under = placeAt(event);
    const target = under && drag.aim(under);
    document.body.classList.add("is-dragging");
    lit.set([(target && shapeOf(target)) ?? undefined]);
    drag.show(event);
  };
  const onUp = (/** @type {PointerEvent} */ event) => {
    end();
    const under = hasDragged && basis === textVersion() && placeAt(event);
    if (under) guarded(() => drag.drop(drag.aim(under), { x: event.x, y: event.y }, under));
  };
  addEventListener("pointermove", onMove, options);
  addEventListener("pointerup", onUp, options);
  addEventListener("pointercancel", end, options);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), options);
}

/** @param {MouseEvent} event */
function isOnFoldSign({ target }) {
  return target instanceof Element && target.closest(".fold") !== null;
}

/** @param {MouseEvent} event */
function editAt({ target, x, y }) {
  const thing = thingOf(target);
  const isOn = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector) !== null;
  if (thing.kind === "transition") return dialogs.editLabel(thing, isOn(".tc-effect") ? 1 : 0);
  if (isOn(".tc-name, .tc-region-name")) return dialogs.rename(thing);
  if (isOn(".tc-remark") && thing.kind === "state" && thing.id) return dialogs.editClauses(thing);
  if (isOn("text")) return dialogs.editItems(thing);
  if (thing.kind === "state" && thing.id && !isOn("[data-fold=expanded]")) return dialogs.rename(thing);
  return dialogs.addState(thing, { x: x - 60, y: y - 22 });
}

/** @param {number} state */
function markToo(state) {
  const { selection } = store;
  if (selection?.kind === "state" && selection.id !== state && !isMarked(selection.id)) toggleMark(selection.id);
  toggleMark(state);
  if (isMarked(state)) select({ kind: "state", id: state });
}

/**
 * @template {keyof HTMLElementEventMap} Name
 * @param {Name} name
 * @param {(event: HTMLElementEventMap[Name]) => void} listener
 */
function capture(name, listener) {
  canvas.addEventListener(name, (event) => isEditing() && listener(event), true);
}

export function startPointer() {
  canvas.after(layer);
  addEventListener("pointerdown", () => (hasDragged = false), true);
  capture("pointerdown", (down) => {
    const thing = thingOf(down.target);
    if (!down.button && thing.kind === "state" && thing.id && !hasPopup()) follow(down, moving(thing));
  });
  capture("pointermove", ({ target }) => {
    const thing = thingOf(target);
    hovered = thing.kind === "transition" ? thing : ownerOf(thing) ? stateThing(ownerOf(thing)) : null;
    placeHandle();
  });
  capture("click", (event) => {
    const state = event.shiftKey && thingOf(event.target).kind !== "transition" && ownerOf(thingOf(event.target));
    if (hasDragged || state) event.stopImmediatePropagation();
    if (state) markToo(state);
    else if (!hasDragged) clearMarks();
  });
  capture("dblclick", (event) => {
    event.stopImmediatePropagation();
    if (!isOnFoldSign(event) && !event.shiftKey && !hasPopup()) guarded(() => editAt(event));
  });
  capture("contextmenu", (event) => {
    event.preventDefault();
    const thing = thingOf(event.target);
    if (thing.kind !== "region")
      select(thing.kind === "state" && !thing.id ? null : { kind: thing.kind, id: thing.id });
    if (!hasPopup()) showMenu(thing, { x: event.x, y: event.y });
  });
  handle.onpointerdown = (down) => {
    const thing = hovered ?? store.selection;
    if (!thing || down.button || hasPopup()) return;
    down.preventDefault();
    follow(down, thing.kind === "state" ? drawing(thing, centreOf(handle.getBoundingClientRect())) : leading(thing));
  };
  handle.onclick = () => {
    const thing = hovered ?? store.selection;
    if (thing?.kind === "state" && !hasDragged) dialogs.pickTarget(thing);
    else if (thing?.kind === "transition" && !hasDragged) select({ kind: "transition", id: thing.id });
  };
  const forget = () => ((hovered = null), placeHandle());
  find("stage", HTMLElement).addEventListener("pointerleave", forget);
  on(["document"], forget);
  on(["selection"], placeHandle);
  // The viewport pans and zooms by the sheet's style.
  new MutationObserver(placeHandle).observe(find("sheet", HTMLElement), { attributeFilter: ["style"] });
}
