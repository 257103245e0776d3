// A widget for a value of each type.

/** @import {Type, Value} from "./types.js" */
import { cure, make, toast } from "./dom.js";

/** An array with more elements than this is written as JSON. */
const MOST_WIDGETS = 16;

/**
 * @typedef {object} Editor
 * @property {HTMLElement} element
 * @property {() => Value} get
 * @property {(value: Value) => void} show Leaves a field alone while the user types in it.
 */

/**
 * @param {Type} type
 * @returns {Value}
 */
export function zeroOf(type) {
  const [length, ...shape] = type.shape;
  if (type.isList) return [];
  if (length !== undefined) return Array.from({ length }, () => zeroOf({ ...type, shape }));
  return { bool: false, string: "", vec2: [0, 0], vec3: [0, 0, 0] }[type.name] ?? 0;
}

/**
 * @param {string} label
 * @param {Type} type
 * @param {[number, number] | null} range
 * @param {() => void} onChange
 * @returns {Editor}
 */
export function editorFor(label, type, range, onChange) {
  const [length, ...shape] = type.shape;
  if (type.shape.reduce((all, size) => all * size, 1) > MOST_WIDGETS) return jsonEditor(label, type.values, onChange);
  if (type.isList) return listEditor(label, type, range, onChange);
  if (length !== undefined) {
    return group(Array.from({ length }, (_, at) => editorFor(`${label}[${at}]`, { ...type, shape }, range, onChange)));
  }
  switch (type.name) {
    case "bool":
      return switchEditor(label, onChange);
    case "enum":
      return choiceEditor(label, type.values, onChange);
    case "string":
      return textEditor(label, onChange);
    case "vec2":
    case "vec3":
      return group(
        [..."xyz".slice(0, Number(type.name[3]))].map((axis) =>
          numberEditor(`${label}.${axis}`, false, range, onChange),
        ),
      );
    default:
      return numberEditor(label, type.name !== "float", range, onChange);
  }
}

/**
 * @param {string} label
 * @param {Type} type
 * @param {[number, number] | null} range
 * @param {() => void} onChange
 * @returns {Editor}
 */
function listEditor(label, type, range, onChange) {
  const [[capacity], itemType] = [type.shape, { ...type, shape: [], isList: false }];
  const items = Array.from({ length: capacity }, (_, at) => editorFor(`${label}[${at}]`, itemType, range, onChange));
  let length = 0;
  const get = () => items.slice(0, length).map((item) => item.get());
  const button = (/** @type {string} */ sign, /** @type {string} */ title, /** @type {() => Value[]} */ next) => {
    const onclick = () => {
      show(next());
      onChange();
    };
    return make("button", { title, ariaLabel: title, onclick }, sign);
  };
  const rows = items.map((item, at) => {
    const remove = button("−", `Remove ${label}[${at}]`, () => get().filter((_, other) => other !== at));
    return make("span", { className: "editor-range" }, item.element, remove);
  });
  const add = button("+", `Add to ${label}`, () => [...get(), zeroOf(itemType)]);
  const show = (/** @type {Value} */ value) => {
    const values = Array.isArray(value) ? value : [];
    length = values.length;
    values.forEach((element, at) => items[at]?.show(element));
    rows.forEach((row, at) => (row.hidden = at >= length));
    add.disabled = length >= capacity;
  };
  return { element: make("span", { className: "editor-list" }, ...rows, add), get, show };
}

/**
 * @param {Editor[]} editors
 * @returns {Editor}
 */
function group(editors) {
  return {
    element: make("span", { className: "editor-group" }, ...editors.map((editor) => editor.element)),
    get: () => editors.map((editor) => editor.get()),
    show: (value) => editors.forEach((editor, index) => Array.isArray(value) && editor.show(value[index])),
  };
}

/**
 * @param {string} ariaLabel
 * @param {() => void} onchange
 * @returns {Editor}
 */
function switchEditor(ariaLabel, onchange) {
  const element = make("input", { type: "checkbox", className: "switch", ariaLabel, onchange });
  return { element, get: () => element.checked, show: (value) => (element.checked = Boolean(value)) };
}

/**
 * @param {string} ariaLabel
 * @param {string[]} names
 * @param {() => void} onchange
 * @returns {Editor}
 */
function choiceEditor(ariaLabel, names, onchange) {
  const element = make("select", { ariaLabel, onchange }, ...names.map((name) => make("option", {}, name)));
  const show = (/** @type {Value} */ value) => {
    const index = typeof value === "string" ? names.indexOf(value) : Number(value);
    if (element.selectedIndex !== index) element.selectedIndex = index;
  };
  return { element, get: () => names[element.selectedIndex] ?? 0, show };
}

/**
 * A field whose text counts once it is confirmed, and only if `parse` takes it.
 * @param {HTMLInputElement} element
 * @param {(text: string) => Value} parse
 * @param {(value: Value) => string} format
 * @param {() => void} onChange
 * @returns {Editor}
 */
function field(element, parse, format, onChange) {
  /** @type {Value} */
  let current = "";
  let isTyping = false;
  const show = (/** @type {Value} */ value) => {
    current = value;
    if (!isTyping && element.value !== format(value)) element.value = format(value);
  };
  element.oninput = () => (isTyping = true);
  element.onkeydown = ({ key }) => void (key === "Escape" && (element.value = format(current)));
  element.onblur = () => (isTyping = false);
  element.onchange = () => {
    isTyping = false;
    try {
      current = parse(element.value);
      cure(`field ${element.ariaLabel}`);
      onChange();
    } catch (error) {
      toast(
        `\`${element.ariaLabel}\`: ${error instanceof Error ? error.message : error}`,
        true,
        `field ${element.ariaLabel}`,
      );
      show(current);
    }
  };
  return { element, get: () => current, show };
}

/**
 * @param {string} ariaLabel
 * @param {() => void} onChange
 */
function textEditor(ariaLabel, onChange) {
  return field(make("input", { ariaLabel }), String, String, onChange);
}

/**
 * @param {string} ariaLabel
 * @param {string[]} names Those of an enum's values.
 * @param {() => void} onChange
 */
function jsonEditor(ariaLabel, names, onChange) {
  const format = (/** @type {Value} */ value) =>
    JSON.stringify(value, (_, item) => (typeof item === "number" ? (names[item] ?? item) : item));
  return field(make("input", { ariaLabel }), JSON.parse, format, onChange);
}

/**
 * @param {string} ariaLabel
 * @param {boolean} isWhole
 * @param {[number, number] | null} range
 * @param {() => void} onChange
 * @returns {Editor}
 */
function numberEditor(ariaLabel, isWhole, range, onChange) {
  const [least, greatest] = range ?? [-Infinity, Infinity];
  const parse = (/** @type {string} */ text) => {
    const number = text === "" ? NaN : Number(text);
    if (isWhole ? !Number.isSafeInteger(number) : !Number.isFinite(number)) {
      throw new Error(`give a ${isWhole ? "whole " : ""}number`);
    }
    if (number < least || number > greatest) throw new Error(`give a number from ${least} to ${greatest}`);
    return number;
  };
  const format = (/** @type {Value} */ value) =>
    typeof value !== "number" ? "" : String(isWhole ? value : Number(value.toPrecision(7)));
  const box = field(make("input", { type: "number", step: isWhole ? "1" : "any", ariaLabel }), parse, format, onChange);
  if (!Number.isFinite(greatest - least)) return box;

  const step = isWhole ? 1 : 10 ** Math.floor(Math.log10((greatest - least) / 100 || 1));
  const slider = make("input", { type: "range", min: String(least), max: String(greatest), step: String(step) });
  slider.ariaLabel = `${ariaLabel} slider`;
  slider.oninput = () => {
    box.show(slider.valueAsNumber);
    cure(`field ${ariaLabel}`);
    onChange();
  };
  return {
    element: make("span", { className: "editor-range" }, slider, box.element),
    get: box.get,
    show(value) {
      box.show(value);
      if (!slider.matches(":active")) slider.value = String(value);
    },
  };
}
