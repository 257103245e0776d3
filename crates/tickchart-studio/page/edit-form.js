// Fields over the picture. What the studio refuses stays in them, with the reason and the fixes that it offers.

/** @import {FieldPlan} from "./edit-field.js" */
/** @import {Point} from "./edit-popup.js" */
/** @import {Gesture, Refusal} from "./edit-requests.js" */
import { make, prose, toast } from "./dom.js";
import { Field } from "./edit-field.js";
import { closePopup, keyCap, openPopup } from "./edit-popup.js";
import { guarded, perform, textVersion } from "./edit-requests.js";

/**
 * @typedef {object} FormPlan
 * @property {string} title
 * @property {Point} at
 * @property {FieldPlan[]} fields
 * @property {number} [focus] The index of the field that gets it.
 * @property {() => Gesture} [whole] One gesture for all fields. Without it, each changed field makes its own.
 * @property {boolean} [isDrawn] A press elsewhere keeps it even if nothing was typed.
 * @property {string} [hint] With it, the form shows its title too.
 * @property {() => unknown} [onChange] Follows each field's change, which moves the spots of the others.
 * @property {() => unknown} [onDone] Follows a change, unless the user has turned elsewhere. The form closes after it.
 * @property {() => void} [onClose]
 */

export class Form {
  #plan;
  #basis = textVersion();
  #problem = make("div", { id: "edit-problem", role: "alert" });
  /** The fixes that were taken for the present texts. @type {string[]} */
  #taken = [];
  /** The one that Enter takes. @type {string | undefined} */
  #offered;
  #isBusy = false;

  /** @param {FormPlan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.fields = plan.fields.map((field) => new Field(field));
    const { title, hint } = plan;
    const rows = make("div", { className: "edit-rows" }, ...this.fields.map((field) => this.#row(field)));
    const note = hint && make("p", { className: "note" }, ...prose(hint));
    const properties = { className: "edit-form", role: "dialog", ariaLabel: title };
    this.box = make("div", properties, hint && make("h2", {}, title), rows, this.#problem, note);
    this.box.oninput = () => this.#clear();
    this.box.onkeydown = (event) => this.#handle(event);
    openPopup(this.box, plan.at, { onLeave: () => this.#leave(), onClose: plan.onClose });
    const first = this.fields.at(plan.focus ?? 0);
    first?.input.focus();
    first?.input.setSelectionRange(first.plan.isName ? 0 : first.input.value.length, first.input.value.length);
  }

  /** @param {Field} field */
  #row(field) {
    const remove = () => {
      field.input.value = "";
      this.#clear();
      this.#submit();
    };
    const name = `Delete ${field.plan.text}`;
    if (field.plan.isRemovable)
      field.row.append(make("button", { ariaLabel: name, title: name, onclick: remove }, "×"));
    field.input.setAttribute("aria-describedby", this.#problem.id);
    return field.row;
  }

  #clear() {
    [this.#taken, this.#offered] = [[], undefined];
    this.#problem.replaceChildren();
    for (const { input } of this.fields) input.ariaInvalid = null;
  }

  /** @param {KeyboardEvent} event */
  #handle(event) {
    const field = this.fields.find(({ input }) => input === event.target);
    if (event.key !== "Enter" || event.defaultPrevented || event.isComposing || !field) return;
    if (event.shiftKey && !field.plan.isName) return;
    event.preventDefault();
    if (!event.repeat) this.#submit(this.#offered);
  }

  /** A press elsewhere keeps what was typed. */
  #leave() {
    const { isDrawn = false } = this.#plan;
    if (!isDrawn && !this.fields.some((field) => field.isChanged)) closePopup(this.box);
    else if (!this.#problem.hasChildNodes()) this.#submit(undefined, isDrawn);
  }

  /** @param {string} [fix] */
  async #submit(fix, goesOn = true) {
    if (this.#isBusy) return;
    if (fix) this.#taken.push(fix);
    const { whole, onChange, onDone } = this.#plan;
    // From the last to the first, so that equal lines keep their numbers.
    const changed = this.fields.filter((field) => field.isChanged).reverse();
    let isDone = true;
    this.#setBusy(true);
    for (const field of whole ? [undefined] : changed) {
      const gesture = field ? field.plan.gesture(field.text) : whole?.();
      const refusal = gesture && (await perform(gesture, this.#taken, this.#basis));
      isDone = !refusal;
      if (refusal) {
        this.refuse(refusal, field);
        break;
      }
      if (field) field.plan.text = field.text;
      this.#basis = textVersion();
      this.#clear();
      await guarded(() => onChange?.());
    }
    if (isDone && goesOn && this.box.isConnected && (whole || changed.length)) await guarded(() => onDone?.());
    this.#setBusy(false);
    if (isDone) closePopup(this.box);
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    this.box.ariaBusy = String(isBusy);
    for (const field of this.fields) {
      field.input.readOnly = isBusy;
      field.closeList();
    }
  }

  /**
   * @param {Refusal} refusal
   * @param {Field} [field]
   */
  refuse({ message, fixes }, field) {
    if (!this.box.isConnected) return toast(message, true);
    const blamed = field ?? this.fields.find(({ input }) => input === document.activeElement) ?? this.fields.at(0);
    const buttons = fixes.map((fix, at) =>
      make("button", { onclick: () => this.#submit(fix) }, make("span", {}, ...prose(fix)), !at && keyCap("Enter")),
    );
    this.#offered = fixes[0];
    this.#problem.replaceChildren(make("p", {}, ...prose(message)), ...buttons);
    if (field) {
      field.input.ariaInvalid = "true";
      field.row.after(this.#problem);
    }
    (blamed?.input ?? buttons[0])?.focus();
  }
}

/**
 * For a gesture that needs no typing.
 * @param {Gesture} gesture
 * @param {Point} at
 */
export function attempt(gesture, at) {
  return guarded(async () => {
    const refusal = await perform(gesture, [], textVersion());
    if (refusal?.fixes.length) new Form({ title: "Not yet", at, fields: [], whole: () => gesture }).refuse(refusal);
    else if (refusal) toast(refusal.message, true);
  });
}
