// The keys that run the chart, and when a widget lets go of them.

import { find } from "./dom.js";
import { select, store } from "./store.js";

/** The button that each key presses. @type {Record<string, string | undefined>} */
const BUTTONS = { " ": "play", ArrowRight: "step", ArrowLeft: "back", r: "reset", f: "fit" };
const WIDGETS = ":is(#bar, #controls, #timeline) :is(input, select):not(form *)";

let isByPointer = true;

/**
 * Whether the key means something to the element that has the focus.
 * @param {HTMLElement} target
 * @param {string} key
 */
function isOwnKey(target, key) {
  if (target.matches("button, [type=checkbox]")) return key === " ";
  if (target.matches("[type=range]")) return key.startsWith("Arrow") && target.id !== "scrub";
  if (target.matches("[type=number], #dt")) return key !== " ";
  return target.isContentEditable || target.matches("input, select, textarea");
}

document.onkeydown = (event) => {
  const { key, target } = event;
  if (!(target instanceof HTMLElement) || event.defaultPrevented || event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(WIDGETS) && (key === "Escape" || (key === "Enter" && !target.matches("select")))) {
    return target.blur();
  }
  if (isOwnKey(target, key)) return;
  if (key === "Escape") return select(null);
  const button = BUTTONS[key];
  if (!button || (button === "reset" && store.view?.game)) return;
  event.preventDefault();
  // That confirms what was typed.
  if (target.matches("[type=number], #dt")) target.blur();
  find(button, HTMLElement).click();
};

/** @param {string} selector */
function release(selector) {
  if (document.activeElement instanceof HTMLElement && document.activeElement.matches(selector)) {
    document.activeElement.blur();
  }
}

// Whoever has used the mouse wants Space to play, and not to press or open the same thing again.
addEventListener("pointerdown", () => (isByPointer = true), true);
addEventListener("keydown", () => (isByPointer = false), true);
document.addEventListener("click", ({ detail }) => detail > 0 && release("button, [type=checkbox], [type=range]"));
document.addEventListener("change", ({ target }) => {
  if (isByPointer && target === document.activeElement) release(WIDGETS);
});
