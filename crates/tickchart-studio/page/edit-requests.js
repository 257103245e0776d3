// Sends gestures to the studio, and waits for the picture that they make.

/** @import {Spot} from "./edit-chart.js" */
import { find, toast } from "./dom.js";
import { chart, ownerOf, thingAtSpot } from "./edit-chart.js";
import { host } from "./host.js";
import { isStale, on, select, store } from "./store.js";

/**
 * @typedef {{do: string, [field: string]: unknown}} Gesture
 * @typedef {{message: string, fixes: string[]}} Refusal
 * @typedef {{spot: Spot, isAction: boolean, text: string}} Item
 * @typedef {{name: string, clauses: string, guard: string, effects: string, items: Item[]}} Parts
 * @typedef {{label: string, detail: string, text: string}} Completion
 */

/** An editor that has taken a change may still fail to report it. */
const LONGEST_WAIT_MILLISECONDS = 30000;

const versions = new EventTarget();
let [version, texts] = [0, ""];

on(["document"], () => {
  const next = JSON.stringify(store.document?.files);
  if (next === texts) return;
  [version, texts] = [version + 1, next];
  versions.dispatchEvent(new Event("change"));
});

/** Counts the changes of the text. A spot holds for one version only. */
export function textVersion() {
  return version;
}

/**
 * Waits for a later text that compiles.
 * @param {number} known
 */
export function textAfter(known) {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(LONGEST_WAIT_MILLISECONDS);
    const check = () => version !== known && !isStale() && resolve(null);
    signal.onabort = resolve;
    versions.addEventListener("change", check, { signal });
    check();
  });
}

/** @param {unknown} error */
function reasonOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}

let tasks = 0;

/** Whether the studio is still at work on a gesture, or on the texts for a form. */
export function isBusy() {
  return tasks > 0;
}

/**
 * Shows why some work failed. The bar is marked as busy meanwhile.
 * @param {() => unknown} work
 */
export async function guarded(work) {
  const bar = find("edit-bar", HTMLElement);
  bar.ariaBusy = String(++tasks > 0);
  try {
    await work();
  } catch (error) {
    toast(reasonOf(error), true);
  }
  bar.ariaBusy = String(--tasks > 0);
}

/**
 * Makes a change and selects its subject, or gives the reason why not.
 * @param {Gesture} gesture
 * @param {string[]} fixes
 * @param {number} basis The version of the text that its spots are from.
 * @returns {Promise<Refusal | null>}
 */
export async function perform(gesture, fixes, basis) {
  const near = chart().states[store.selection ? ownerOf(store.selection) : 0].key;
  try {
    if (basis !== version) throw new Error("The chart was changed elsewhere meanwhile. Close this, and begin again");
    const body = JSON.stringify({ chartRevision: store.view?.chartRevision, gesture, fixes });
    /** @type {{refusal?: Refusal, isChanged: boolean, subject: Spot | null, notes: string[]}} */
    const { refusal, isChanged, subject, notes } = await host.post("gesture", body);
    if (refusal) return { ...refusal, message: reasonOf(refusal.message) };
    if (isChanged) await textAfter(basis);
    const made = subject && thingAtSpot(subject, near);
    if (made) select(made);
    if (notes.length) toast(notes.join(" "), false);
    return null;
  } catch (error) {
    return { message: reasonOf(error), fixes: [] };
  }
}

/**
 * @param {Spot} spot
 * @returns {Promise<Parts>}
 */
export async function partsOf(spot) {
  const [basis, parts] = [version, await host.post("parts", JSON.stringify({ spot }))];
  if (basis !== version) throw new Error("The chart has changed meanwhile; try again");
  return parts;
}

/**
 * What could replace the word before the caret.
 * @param {(text: string) => Gesture} gestureFor
 * @param {string} before
 * @param {string} after
 */
export async function proposals(gestureFor, before, after) {
  const body = JSON.stringify({ gesture: gestureFor(`${before}\u2038${after}`) });
  /** @type {{wordBytes: number, items: Completion[]}} */
  const { wordBytes, items } = await host.post("complete", body).catch(() => ({ wordBytes: 0, items: [] }));
  const bytes = new TextEncoder().encode(before);
  const word = new TextDecoder().decode(bytes.subarray(Math.max(0, bytes.length - wordBytes)));
  return { word, items: items.filter(({ label }) => label.toLowerCase().startsWith(word.toLowerCase())) };
}
