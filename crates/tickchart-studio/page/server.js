// Talks to the studio, through the host.

/** @import {View} from "./types.js" */
import { toast } from "./dom.js";
import { host } from "./host.js";
import { store, takeView } from "./store.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Requests go one at a time, so that they arrive in order. A refusal is shown, and gives null.
 * @param {string} path
 * @param {string | Blob} body
 * @returns {Promise<{isStopped?: boolean, text?: string} | null>}
 */
export function request(path, body) {
  const answer = queue
    .then(() => host.post(path, body))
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
 */
export function command(name, fields = {}) {
  return request("command", JSON.stringify({ do: name, ...fields }));
}

/** @returns {Promise<number>} */
export function nextPaint() {
  return new Promise(requestAnimationFrame);
}

/** Keeps the store up to date, and returns when the studio has ended. */
export async function follow() {
  for (;;) {
    const { view, history } = store;
    const end = history.first + history.rows.length;
    const lacksRows = end < (view?.history?.end ?? 0);
    const known = {
      revision: lacksRows ? 0 : view?.revision,
      chartRevision: view?.chartRevision,
      epoch: history.epoch,
      end,
    };
    /** @type {View | null} */
    const next = await host.post("view", JSON.stringify(known)).catch(() => null);
    if (!next) return;
    takeView(next);
    await nextPaint();
  }
}
