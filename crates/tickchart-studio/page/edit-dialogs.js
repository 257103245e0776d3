// The gestures that ask for a text or a choice.

/** @import {Thing} from "./edit-chart.js" */
/** @import {FieldPlan} from "./edit-field.js" */
/** @import {FormPlan} from "./edit-form.js" */
/** @import {Point} from "./edit-popup.js" */
/** @import {Gesture} from "./edit-requests.js" */
import { show } from "./diagram.js";
import * as model from "./edit-chart.js";
import { chart, placeOf, placeUnder, spotOf, stateThing, titleOf } from "./edit-chart.js";
import { Form, attempt } from "./edit-form.js";
import { openMenu, openPicker } from "./edit-lists.js";
import { partsOf } from "./edit-requests.js";
import { identityOf, select, store, thingWith } from "./store.js";

/** @typedef {Pick<FormPlan, "isDrawn" | "onDone" | "onClose">} Hooks */

const GUARD = { name: "Guard", lead: "if", example: "always" };
const EFFECTS = { name: "Effects", lead: "do", example: "nothing" };
const KINDS = {
  go: "go: after its inside has acted",
  abort: "abort: before its inside acts",
  join: "join: once its inside has finished",
  fail: "fail: once its inside has failed",
};

/**
 * Asks for the name of something new. Nothing is written until it has one.
 * @param {string} title
 * @param {string} stem
 * @param {Point} at
 * @param {Gesture} gesture
 * @param {Hooks} hooks
 */
export function askName(title, stem, at, gesture, hooks = {}) {
  const named = (/** @type {string} */ name) => ({ ...gesture, name });
  const fields = [{ name: title, text: model.freeName(stem), isName: true, gesture: named }];
  /** @type {Form} */
  const form = new Form({ title, at, fields, whole: () => named(form.fields[0].text), ...hooks });
}

/**
 * Asks which region is meant, if a state has several.
 * @param {Thing} place
 * @param {Point} at
 * @param {(place: Thing) => unknown} next
 */
function inOneRegion(place, at, next) {
  const regions = place.kind === "state" ? model.regionsOf(place.id) : [];
  if (regions.length < 2) return next(regions[0] ?? place);
  const choices = regions.map((region) => ({ label: titleOf(region), choose: () => next(region) }));
  return openPicker("In which region?", at, choices);
}

/**
 * @param {Thing} parent
 * @param {Point} at
 */
export function addState(parent, at) {
  const ask = (/** @type {Thing} */ place) =>
    askName("Name of the new state", "State", at, { do: "addState", parent: spotOf(place) }, { isDrawn: true });
  inOneRegion(parent, at, ask);
}

/**
 * Adds a state, and goes on to a transition to it.
 * @param {number} source
 * @param {Thing} region
 * @param {Point} at
 * @param {() => void} [onClose]
 */
export function addSuccessor(source, region, at, onClose) {
  const identity = identityOf({ kind: "state", id: source });
  const onDone = () => {
    const [from, made] = [thingWith(identity), store.selection];
    const next = identityOf(made);
    // The new state stays selected, so that a chain of them is quickly made.
    if (from && made) addTransition(from.id, made.id, placeUnder(made), { onDone: () => select(thingWith(next)) });
  };
  const gesture = { do: "addState", parent: spotOf(region) };
  askName("Name of the new state", "State", at, gesture, { isDrawn: true, onDone, onClose });
}

/**
 * Nothing is written until the label is, since a transition without its guard would fire at once.
 * @param {number} from
 * @param {number} to
 * @param {Point} at
 * @param {Hooks} hooks
 */
export function addTransition(from, to, at, hooks = {}) {
  const ends = { do: "addTransition", source: spotOf(stateThing(from)), target: spotOf(stateThing(to)) };
  /** @returns {Gesture} */
  const whole = () => ({ ...ends, guard: form.fields[0].text, effects: form.fields[1].text });
  const fields = [
    { ...GUARD, text: "", gesture: (/** @type {string} */ guard) => ({ ...whole(), guard }) },
    { ...EFFECTS, text: "", gesture: (/** @type {string} */ effects) => ({ ...whole(), effects }) },
  ];
  const title = `${chart().states[from].name} → ${chart().states[to].name}`;
  const form = new Form({ title, at, fields, whole, hint: "Enter adds it.", isDrawn: true, ...hooks });
}

/**
 * @param {Thing} thing
 * @param {number} focus
 */
export async function editLabel(thing, focus = 0) {
  let transition = spotOf(thing);
  const { guard, effects } = await partsOf(transition);
  /** @type {FieldPlan[]} */
  const fields = [
    { ...GUARD, text: guard, gesture: (text) => ({ do: "setGuard", transition, text }) },
    { ...EFFECTS, text: effects, gesture: (text) => ({ do: "setEffects", transition, text }) },
  ];
  new Form({ title: "Label", at: placeOf(thing), fields, focus, onChange: () => (transition = spotOf(thing)) });
}

/** @param {Thing} thing */
export async function rename(thing) {
  const at = spotOf(thing);
  const gesture = (/** @type {string} */ name) => ({ do: "rename", at, name });
  const fields = [{ name: "Name", text: (await partsOf(at)).name, isName: true, gesture }];
  new Form({ title: "Rename", at: placeOf(thing), fields });
}

/** @param {Thing} thing */
export async function editClauses(thing) {
  const state = spotOf(thing);
  const { name, clauses } = await partsOf(state);
  const gesture = (/** @type {string} */ text) => ({ do: "setClauses", state, text });
  const fields = [{ name: "Clauses", lead: `state ${name}`, text: clauses, gesture }];
  const hint = "Such as `sequence timeout(3)`, `runs walkTo(post)` or `is Door`.";
  new Form({ title: "Clauses", at: placeUnder(thing), fields, hint });
}

/**
 * The actions and declarations of a state or a region, and a field for one more. It stays open for the next.
 * @param {Thing} thing
 */
export async function editItems(thing, at = placeUnder(thing)) {
  let parent = spotOf(thing);
  let { items } = await partsOf(parent);
  const onChange = async () => ({ items } = await partsOf((parent = spotOf(thing))));
  const alike = (/** @type {string} */ text) =>
    items.filter((it) => it.text.replace(/\s/g, "") === text.replace(/\s/g, ""));
  const fields = items.map((old) => {
    const number = alike(old.text).indexOf(old);
    /** @type {FieldPlan} */
    const field = {
      name: old.isAction ? "Action" : "Declaration",
      text: old.text,
      isRemovable: true,
      // An empty text deletes it.
      gesture: (text) => ({ do: "setItem", item: alike(field.text).at(number)?.spot, text }),
    };
    return field;
  });
  fields.push({
    name: "New action or declaration",
    text: "",
    example: parent.kind === "state" && thing.id ? "entry do speed = 0" : "input bool seen",
    gesture: (text) => ({ do: "addItem", parent, text }),
  });
  // An item changes neither the states nor their order, so the id holds.
  const onDone = () => editItems(thing, at);
  new Form({
    title: titleOf(thing),
    at,
    fields,
    focus: -1,
    hint: "Enter keeps a line. Escape closes.",
    onChange,
    onDone,
  });
}

/**
 * Renames a declaration wherever it is used.
 * @param {Thing} thing
 */
export async function renameDeclaration(thing) {
  const items = (await partsOf(spotOf(thing))).items.filter(({ isAction }) => !isAction);
  if (!items.length) throw new Error(`\`${titleOf(thing)}\` declares nothing`);
  const choices = items.map(({ spot, text }) => {
    const gesture = (/** @type {string} */ name) => ({ do: "rename", at: spot, name });
    const fields = [{ name: "New name", lead: `${text} →`, text: "", isName: true, gesture }];
    return { label: text, choose: () => new Form({ title: "Rename", at: placeUnder(thing), fields }) };
  });
  openPicker("Rename which?", placeUnder(thing), choices);
}

/**
 * The siblings come first.
 * @param {number} source
 * @param {(target: number) => void} choose
 */
function targets(source, choose) {
  const states = model.things().filter(({ kind }) => kind === "state");
  states.sort((a, b) => Number(model.areSiblings(b.id, source)) - Number(model.areSiblings(a.id, source)));
  return states.map((state) => ({ label: titleOf(state), choose: () => choose(state.id) }));
}

/** @param {Thing} source */
export function pickTarget(source) {
  const at = placeUnder(source);
  const fresh = { label: "A new state…", choose: () => addSuccessor(source.id, model.regionAround(source.id), at) };
  openPicker("Transition to", at, [fresh, ...targets(source.id, (to) => addTransition(source.id, to, at))]);
}

/**
 * @param {Thing} transition
 * @param {number} target
 */
export function retarget(transition, target) {
  const gesture = { do: "retarget", transition: spotOf(transition), target: spotOf(stateThing(target)) };
  return attempt(gesture, placeUnder(transition));
}

/** @param {Thing} transition */
export function pickNewTarget(transition) {
  const choices = targets(model.ownerOf(transition), (target) => retarget(transition, target));
  openPicker("Lead it to", placeUnder(transition), choices);
}

/**
 * Whether a state would be somewhere else, and not inside itself.
 * @param {number} state
 * @param {Thing} place
 */
export function canMove(state, place) {
  const [home, owner] = [model.regionAround(state), model.ownerOf(place)];
  const isHome =
    place.kind === "region" ? place.id === home.id : owner === model.ownerOf(home) && model.regionsOf(owner).length < 2;
  return !isHome && !model.lineage(owner).includes(state);
}

/**
 * @param {Thing} state
 * @param {Thing} place
 * @param {Point} at
 */
export function move(state, place, at) {
  inOneRegion(place, at, (into) => attempt({ do: "move", state: spotOf(state), into: spotOf(into) }, at));
}

/** @param {Thing} state */
export function pickDestination(state) {
  const states = [model.ROOT, ...model.things().filter(({ kind }) => kind === "state")];
  const places = states.flatMap((it) => (model.regionsOf(it.id).length < 2 ? [it] : model.regionsOf(it.id)));
  const at = placeUnder(state);
  const choices = places
    .filter((place) => canMove(state.id, place))
    .map((place) => ({ label: titleOf(place), choose: () => move(state, place, at) }));
  openPicker("Move into", at, choices);
}

/** @param {Thing} thing */
export function pickKind(thing) {
  const at = placeUnder(thing);
  const choices = Object.entries(KINDS).map(([kind, label]) => ({
    label,
    key: kind[0].toUpperCase(),
    isChecked: model.facts().transitions[thing.id].kind === kind,
    choose: () => attempt({ do: "setKind", transition: spotOf(thing), kind }, at),
  }));
  openMenu("Kind", at, choices);
}

export function pickSelection() {
  const choices = model.things().map((thing) => ({ label: titleOf(thing), choose: () => show(thing) }));
  openPicker("Go to", placeUnder(model.ROOT), choices);
}
