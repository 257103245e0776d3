// Lists to choose from: under a field, with a filter, or as a menu.

/** @import {Point} from "./edit-popup.js" */
import { make } from "./dom.js";
import { on } from "./store.js";
import { closePopup, keyCap, moveFocus, openPopup } from "./edit-popup.js";

/** @typedef {{label: string, detail?: string, key?: string, isChecked?: boolean, choose: () => void}} Choice */

const MOST_OPTIONS = 200;
let lists = 0;

/** Options that are chosen while the focus stays in a field. */
export class Options {
  element = make("div", { id: `edit-options-${lists++}`, className: "edit-options", role: "listbox", hidden: true });
  /** @type {Choice[]} */
  #choices = [];
  #current = 0;
  #field;

  /**
   * @param {HTMLElement} field
   * @param {string} name
   */
  constructor(field, name) {
    this.#field = field;
    this.element.ariaLabel = name;
    this.element.onpointerdown = (event) => event.preventDefault();
    field.ariaAutoComplete = "list";
    field.setAttribute("aria-controls", this.element.id);
  }

  /** @param {Choice[]} choices */
  show(choices) {
    this.#choices = choices.slice(0, MOST_OPTIONS);
    const option = (/** @type {Choice} */ { label, detail, choose }, /** @type {number} */ at) =>
      make(
        "div",
        { id: `${this.element.id}-${at}`, role: "option", onclick: choose },
        make("span", {}, label),
        detail && make("small", {}, detail),
      );
    this.element.replaceChildren(...this.#choices.map(option));
    this.element.hidden = !choices.length;
    this.#point(0);
  }

  /** @returns {Choice | undefined} */
  get current() {
    return this.#choices[this.#current];
  }

  /** @param {number} current */
  #point(current) {
    this.#current = current;
    const options = [...this.element.children];
    options.forEach((option, at) => (option.ariaSelected = String(at === current)));
    this.#field.setAttribute("aria-activedescendant", options[current]?.id ?? "");
    options[current]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  handle(event) {
    const [count, step] = [this.#choices.length, { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!count || event.shiftKey || !(step || ["Enter", "Tab"].includes(event.key))) return;
    event.preventDefault();
    if (step) this.#point((this.#current + step + count) % count);
    else this.current?.choose();
  }
}

// The choices are about the picture that they were listed for.
on(["document"], () => document.querySelector(".edit-menu, .edit-picker") && closePopup());

/**
 * @param {Choice} choice
 * @returns {Choice}
 */
function closing(choice) {
  return { ...choice, choose: () => (closePopup(), choice.choose()) };
}

/**
 * @param {string} title
 * @param {Point} at
 * @param {Choice[]} choices
 */
export function openPicker(title, at, choices) {
  const filter = make("input", { role: "combobox", ariaExpanded: "true", ariaLabel: title, placeholder: "Filter" });
  const options = new Options(filter, "Choices");
  const none = make("p", { className: "note", role: "status" });
  const refresh = () => {
    const wanted = filter.value.trim().toLowerCase();
    const found = choices.filter(({ label }) => label.toLowerCase().includes(wanted));
    // A name that is typed in full comes before the longer paths that hold it.
    const isWhole = (/** @type {Choice} */ { label }) => Number(label.toLowerCase().split(".").at(-1) === wanted);
    options.show(found.sort((a, b) => isWhole(b) - isWhole(a)).map(closing));
    none.textContent = found.length ? "" : "Nothing has that name.";
  };
  filter.oninput = refresh;
  filter.onkeydown = (event) => options.handle(event);
  const properties = { className: "edit-picker", role: "dialog", ariaLabel: title };
  openPopup(make("div", properties, make("h2", {}, title), filter, options.element, none), at);
  refresh();
  filter.focus();
}

/**
 * A key as the commands spell it, such as `Shift+N` or `Ctrl+Z`.
 * @param {KeyboardEvent} event
 */
export function keyOf({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  // A sign may need Shift or AltGr on some keyboards.
  if (/^[?/.]$/.test(key) && ctrlKey === altKey && !metaKey) return key;
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
  return [...held, key.length === 1 ? key.toUpperCase() : key].join("+");
}

/**
 * @param {string} title
 * @param {Point} at
 * @param {Choice[]} choices
 */
export function openMenu(title, at, choices) {
  const entries = choices.map(closing);
  const buttons = entries.map(({ label, key, isChecked, choose }) => {
    const role = isChecked === undefined ? "menuitem" : "menuitemcheckbox";
    const properties = { role, ariaChecked: isChecked, ariaKeyShortcuts: key, onclick: choose };
    const button = make("button", properties, label, key && keyCap(key));
    button.onpointermove = () => button.focus();
    return button;
  });
  const heading = make("h2", { ariaHidden: "true" }, title);
  const menu = make("div", { className: "edit-menu", role: "menu", ariaLabel: title }, heading, ...buttons);
  menu.oncontextmenu = (event) => event.preventDefault();
  menu.onkeydown = (event) => {
    const [step, entry] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], entries.find(({ key }) => key === keyOf(event))];
    if (step) moveFocus(menu, event, step);
    if (!entry || event.key === "Enter") return;
    event.preventDefault();
    entry.choose();
  };
  openPopup(menu, at);
  buttons[0]?.focus();
}
