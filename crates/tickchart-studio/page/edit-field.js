// A field for a piece of the chart's text, with completion.

/** @import {Gesture} from "./edit-requests.js" */
import { make } from "./dom.js";
import { Options } from "./edit-lists.js";
import { keepInWindow } from "./edit-popup.js";
import { proposals } from "./edit-requests.js";

/**
 * @typedef {object} FieldPlan
 * @property {string} name
 * @property {string} text
 * @property {string} [lead] The word that stands before it in the chart.
 * @property {string} [example]
 * @property {(text: string) => Gesture} gesture What its text stands for.
 * @property {boolean} [isName] A name is one line, and nothing completes it.
 * @property {boolean} [isRemovable] It has a button that empties it.
 */

export class Field {
  input = make("textarea", { spellcheck: false, wrap: "off", autocapitalize: "off" });
  #options;
  /** Counts the questions, so that a late answer is dropped. */
  #asked = 0;
  #word = "";

  /** @param {FieldPlan} plan */
  constructor(plan) {
    const { input } = this;
    this.plan = plan;
    this.#options = new Options(input, "Completions");
    Object.assign(input, { ariaLabel: plan.name, value: plan.text, placeholder: plan.example ?? "" });
    const lead = plan.lead && make("code", { className: "edit-lead", ariaHidden: "true" }, plan.lead);
    this.row = make("div", { className: "edit-row" }, lead, input, this.#options.element);
    input.classList.toggle("is-name", plan.isName ?? false);
    input.addEventListener("input", () => (this.#resize(), this.#propose(false)));
    input.addEventListener("keydown", (event) => event.isComposing || this.#handle(event));
    for (const name of ["blur", "pointerdown"]) input.addEventListener(name, () => this.closeList());
    this.#resize();
  }

  get text() {
    return this.input.value.trim();
  }

  get isChanged() {
    return this.text !== this.plan.text.trim();
  }

  closeList() {
    this.#asked++;
    this.#options.show([]);
  }

  #resize() {
    const lines = this.input.value.split("\n");
    this.input.rows = Math.min(lines.length, 12);
    this.input.style.minWidth = `min(${Math.max(...lines.map((line) => line.length)) + 4}ch, 60vw)`;
  }

  /** @param {KeyboardEvent} event */
  #handle(event) {
    const current = this.#options.current;
    if (event.key === " " && event.ctrlKey) {
      event.preventDefault();
      this.#propose(true);
    } else if (current && event.key === "Escape") {
      event.preventDefault();
      this.closeList();
    } else if (current?.label === this.#word && ["Enter", "Tab"].includes(event.key)) {
      // The word is whole, so the key is for the form.
      this.closeList();
    } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
      this.closeList();
    } else {
      this.#options.handle(event);
    }
  }

  /** @param {boolean} isAskedFor Otherwise only a word that has been begun is completed. */
  async #propose(isAskedFor) {
    this.closeList();
    const [{ input, plan }, asked] = [this, this.#asked];
    const [before, after] = [input.value.slice(0, input.selectionStart), input.value.slice(input.selectionStart)];
    if (plan.isName || !(isAskedFor || /[\p{L}_][\p{L}\p{N}_]*\.?$/u.test(before))) return;
    const { word, items } = await proposals(plan.gesture, before, after);
    if (asked !== this.#asked) return;
    this.#word = word;
    items.sort((a, b) => Number(b.label === word) - Number(a.label === word));
    const start = before.length - word.length;
    const accept = (/** @type {string} */ text) => {
      input.setRangeText(text, start, before.length, "end");
      input.dispatchEvent(new Event("input", { bubbles: true }));
      this.closeList();
    };
    this.#options.show(items.map(({ label, detail, text }) => ({ label, detail, choose: () => accept(text) })));
    // The font has one width, so the caret's place follows from its column.
    const column = start - before.lastIndexOf("\n") - 1;
    const { left, bottom } = input.getBoundingClientRect();
    keepInWindow(this.#options.element, { x: left - input.scrollLeft + column * this.#letterWidth(), y: bottom + 2 });
  }

  #letterWidth() {
    const pen = make("canvas").getContext("2d");
    const { fontSize, fontFamily } = getComputedStyle(this.input);
    if (pen) pen.font = `${fontSize} ${fontFamily}`;
    return pen?.measureText("0").width ?? 0;
  }
}
