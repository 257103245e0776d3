// Builds elements. Text only ever becomes a text node, so nothing from a chart can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...Child} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @type {WeakMap<Element, string>} */
const painted = new WeakMap();

/**
 * Rebuilds `container` only if `data` has changed, so that a running chart does not pull buttons from under the mouse.
 * @param {Element} container
 * @param {unknown} data
 * @param {() => Child[]} build
 */
export function paint(container, data, build) {
  const signature = JSON.stringify(data);
  if (painted.get(container) !== signature) {
    painted.set(container, signature);
    container.replaceChildren(...present(build()));
  }
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A sentence in which backticks mark code.
 * @param {string} sentence
 */
export function prose(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

/** Keeps a class on one set of elements at a time. */
export class Marks {
  /** @type {Set<Element>} */
  #marked = new Set();
  #name;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @param {(Element | undefined)[]} elements */
  set(elements) {
    const next = new Set(elements.flatMap((element) => element ?? []));
    for (const element of this.#marked) element.classList.toggle(this.#name, next.has(element));
    for (const element of next) element.classList.toggle(this.#name, true);
    this.#marked = next;
  }
}

let [toastTimer, toastTopic] = [0, ""];

/**
 * @param {string} message
 * @param {boolean} isError
 * @param {string} topic What an error is about, for `cure`.
 */
export function toast(message, isError, topic = "chart") {
  toastTopic = isError ? topic : "";
  const box = find("toast", HTMLElement);
  box.replaceChildren(...prose(message));
  box.classList.toggle("is-error", isError);
  box.hidden = false;
  box.onclick = () => (box.hidden = true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 15000);
}

/**
 * Takes away the toast of an error that is over.
 * @param {string} topic
 */
export function cure(topic = "chart") {
  if (topic === toastTopic) find("toast", HTMLElement).hidden = true;
}

/**
 * Calls `move` as the pointer that went down on `element` moves, until it comes up.
 * @param {HTMLElement} element
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} move
 */
export function drag(element, down, move) {
  element.setPointerCapture(down.pointerId);
  element.onpointermove = move;
  element.onlostpointercapture = () => (element.onpointermove = null);
}
