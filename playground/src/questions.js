// Asks about the text. This has a worker to itself, so that completion never waits for a layout.

import { Engine } from "./engine.js";
import { texts } from "./files.js";

export const engine = new Engine(texts);

/**
 * @param {string} path
 * @param {string} wanted
 * @param {object} fields
 */
export function ask(path, wanted, fields = {}) {
  return engine.ask({ ask: "text", path, question: { for: wanted, ...fields } });
}
