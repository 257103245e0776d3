// The one box that lies over the picture at a time: a form, a menu or a list.

import { find, make } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

const MARGIN = 8;

/** @type {{box: HTMLElement, onLeave: () => void, onClose: () => void} | null} */
let open = null;

export function hasPopup() {
  return open !== null;
}

/** @param {HTMLElement} [box] Closes only this one. */
export function closePopup(box) {
  if (!open || (box && box !== open.box)) return;
  const closed = open;
  open = null;
  closed.box.remove();
  closed.onClose();
  find("canvas", HTMLElement).focus({ preventScroll: true });
}

/**
 * Puts a fixed element at a point, or as near to it as the window allows.
 * @param {HTMLElement} element
 * @param {Point} at
 */
export function keepInWindow(element, { x, y }) {
  element.style.left = `${Math.max(MARGIN, Math.min(x, innerWidth - element.offsetWidth - MARGIN))}px`;
  element.style.top = `${Math.max(MARGIN, Math.min(y, innerHeight - element.offsetHeight - MARGIN))}px`;
}

/**
 * @param {HTMLElement} box
 * @param {Point} at
 * @param {{onLeave?: () => void, onClose?: () => void}} hooks `onLeave` is for a press elsewhere, which else closes it.
 */
export function openPopup(box, at, { onLeave = closePopup, onClose = () => {} } = {}) {
  closePopup();
  const sizes = new ResizeObserver(() => keepInWindow(box, at));
  open = { box, onLeave, onClose: () => (sizes.disconnect(), onClose()) };
  box.classList.add("edit-popup");
  box.tabIndex = -1;
  box.addEventListener("keydown", (event) => {
    // The simulator's keys are plain letters here.
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.defaultPrevented) return;
    if (event.key === "Escape") closePopup();
    if (event.key === "Tab") moveFocus(box, event, event.shiftKey ? -1 : 1);
  });
  document.body.append(box);
  keepInWindow(box, at);
  sizes.observe(box);
  box.focus();
}

/**
 * Goes round within the box.
 * @param {HTMLElement} box
 * @param {KeyboardEvent} event
 * @param {number} step
 */
export function moveFocus(box, event, step) {
  const stops = /** @type {HTMLElement[]} */ ([...box.querySelectorAll("textarea, input, button")]);
  const at = stops.findIndex((stop) => stop === document.activeElement);
  event.preventDefault();
  stops.at((Math.max(at, step < 0 ? 0 : -1) + step) % stops.length)?.focus();
}

/** @param {string} key */
export function keyCap(key) {
  return make("kbd", { ariaHidden: "true" }, key);
}

addEventListener(
  "pointerdown",
  ({ target }) => open && !(target instanceof Node && open.box.contains(target)) && open.onLeave(),
  true,
);
