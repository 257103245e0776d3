// Changes the chart by gestures on its picture. This file has the bar and the keys; `docs/editing.md` is the manual.

/** @import {Command} from "./edit-commands.js" */
import { find, make, paint, prose, setText } from "./dom.js";
import { chart, facts, titleOf } from "./edit-chart.js";
import { commandOf, commandsFor, run, subject } from "./edit-commands.js";
import { keyOf } from "./edit-lists.js";
import { startPointer } from "./edit-pointer.js";
import { hasPopup } from "./edit-popup.js";
import { isBusy } from "./edit-requests.js";
import { host } from "./host.js";
import { on, store } from "./store.js";

/** @type {Record<string, string | undefined>} */
const OTHER_KEYS = { "Ctrl+Y": "Ctrl+Shift+Z", F2: "Enter", Backspace: "Delete", "Shift+F10": ".", ContextMenu: "." };

const canvas = find("canvas", HTMLElement);
const choices = make("div", { id: "edit-choices" });
const obstacleNote = make("span", { id: "edit-obstacle", className: "note" });
const spoken = make("div", { id: "edit-spoken", role: "status" });
const hint = make("p", { id: "edit-hint", hidden: true }, ...prose("Double-click, or press `N`, to add a state."));
const bar = make(
  "div",
  { id: "edit-bar", role: "group", ariaLabel: "Editing" },
  button("Ctrl+Z", "↶", "Undo"),
  button("Ctrl+Shift+Z", "↷", "Redo"),
  choices,
  button(".", "⋯", "All commands"),
  button("?", "?", "Editing help"),
  obstacleNote,
);

/** What the host says, once it has. @type {boolean | undefined} */
let isAllowed;

/**
 * @param {string} key
 * @param {string} text
 * @param {string} name
 */
function button(key, text, name = text) {
  const ariaKeyShortcuts = key.replace("Ctrl", "Control");
  const element = make("button", { ariaLabel: name, ariaKeyShortcuts, title: `${name} (${key})` }, text);
  element.onclick = () => {
    const [command, { left, bottom }] = [commandOf(key), element.getBoundingClientRect()];
    if (command) run(command, subject(), key === "." ? { x: left, y: bottom + 4 } : undefined);
  };
  return element;
}

/** Those that do not fit are in the menu. */
function hideOverflow() {
  const edge = choices.getBoundingClientRect().right;
  for (const choice of choices.children) choice.classList.toggle("is-cut", choice.getBoundingClientRect().right > edge);
}

function isEditing() {
  return isAllowed === true && facts().obstacle === null;
}

function refresh() {
  document.body.classList.toggle("is-editing", isEditing());
  setText(obstacleNote, facts().obstacle ?? (isAllowed === false ? "Read-only." : ""));
  hint.hidden = !isEditing() || chart().states.some((state, id) => id && !state.isImplied);
  const thing = subject();
  const shown = isEditing() ? commandsFor(thing).filter(({ short }) => short) : [];
  const pressed = (/** @type {Command} */ { isChecked }) => isChecked?.(thing).toString() ?? null;
  paint(choices, [shown, shown.map(pressed)], () =>
    shown.map((it) => Object.assign(button(it.key, it.short ?? ""), { ariaPressed: pressed(it) })),
  );
  hideOverflow();
  setText(spoken, store.selection ? `${thing.kind} ${titleOf(thing)}` : "");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  const isTyping =
    target.isContentEditable || target.matches("textarea, select, input:not([type=checkbox], [type=range])");
  if (!isEditing() || hasPopup() || isTyping || target.closest(".cm-editor")) return;
  if (event.key === "Enter" && target.matches("button, a, summary, input")) return;
  const command = commandOf(OTHER_KEYS[keyOf(event)] ?? keyOf(event));
  // While the studio is at work, a letter would act on the old picture, or is meant for a field that is yet to open.
  const isEarly = isBusy() && !event.ctrlKey && !event.metaKey && (command || event.key.length === 1);
  if (!command && !isEarly) return;
  event.preventDefault();
  event.stopPropagation();
  if (command && !isEarly) run(command);
}

Object.assign(canvas, { tabIndex: 0, role: "application", ariaDescription: "Press ? for the keys." });
canvas.before(bar);
canvas.after(hint, spoken);
startPointer();
addEventListener("keydown", onKey, true);
new ResizeObserver(hideOverflow).observe(choices);
on(["document", "selection"], refresh);
host
  .canEdit()
  .catch(() => false)
  .then((answer) => ((isAllowed = answer), refresh()));
