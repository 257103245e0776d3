// Talks to the studio, through the host.

/** @import {Value, View} from "./types.js" */
import { cure, toast } from "./dom.js";
import { host } from "./host.js";
import { announce, on, store, takeView } from "./store.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Requests go one at a time, so that they arrive in order. A refusal gives null, and is shown until a request
 * succeeds.
 * @param {string} path
 * @param {string | Blob} body
 * @param {boolean} isByUser The steps of Play cure nothing.
 * @returns {Promise<{isStopped?: boolean, text?: string} | null>}
 */
export function request(path, body, isByUser = true) {
  const answer = queue
    .then(() => host.post(path, body))
    .then((answer) => (isByUser && cure(), answer))
    .catch((/** @type {Error} */ error) => {
      toast(error.message, true);
      return null;
    });
  queue = answer;
  return answer;
}

/**
 * @param {string} name
 * @param {object} fields
 * @param {boolean} isByUser
 */
export function command(name, fields = {}, isByUser = true) {
  return request("command", JSON.stringify({ do: name, ...fields }), isByUser);
}

/** What the store has of the view, so that the studio sends only the rest. */
function known() {
  const { view, history } = store;
  return { chartRevision: view?.chartRevision, epoch: history.epoch, end: history.first + history.rows.length };
}

/** Values from `store.sent`, with the revision from which the view has them. @type {Map<Map<string, Value>, number>} */
const arriving = new Map();

function forgetArrived() {
  for (const [values, revision] of arriving) {
    if (revision > (store.view?.revision ?? 0)) continue;
    arriving.delete(values);
    store.sent.delete(values);
    announce("pending");
  }
}

/**
 * Keeps values in their widgets while a request carries them. Its answer comes before the view that has them.
 * @param {Map<string, Value>} values
 * @param {Promise<unknown>} answer
 */
export async function showUntilSeen(values, answer) {
  if (!values.size) return;
  store.sent.add(values);
  announce("pending");
  await answer;
  const later = [...store.sent].slice([...store.sent].indexOf(values) + 1);
  const isOutdated = [...values.keys()].every((name) => later.some((other) => other.has(name)));
  const view = isOutdated ? null : await host.post("view", JSON.stringify(known())).catch(() => null);
  arriving.set(values, view?.revision ?? 0);
  forgetArrived();
}

on(["view"], forgetArrived);
on(["document"], () => cure());

/** @returns {Promise<number>} */
export function nextPaint() {
  return new Promise(requestAnimationFrame);
}

/** Keeps the store up to date, and returns when the studio has ended. */
export async function follow() {
  for (;;) {
    const lacksRows = known().end < (store.view?.history?.end ?? 0);
    const revision = lacksRows ? 0 : store.view?.revision;
    /** @type {View | null} */
    const next = await host.post("view", JSON.stringify({ ...known(), revision })).catch(() => null);
    if (!next) return;
    takeView(next);
    await nextPaint();
  }
}
