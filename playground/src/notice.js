// A message above the text, which stays until it is closed.

import { find, prose } from "#page/dom.js";

const box = find("notice", HTMLElement);
box.hidden = true;
find("notice-close", HTMLElement).onclick = () => (box.hidden = true);

/** @param {unknown} reason A sentence, or an error. */
export function notice(reason) {
  find("notice-text", HTMLElement).replaceChildren(...prose(messageOf(reason)));
  box.hidden = false;
}

/** @param {unknown} reason */
export function messageOf(reason) {
  return reason instanceof Error ? reason.message : String(reason);
}
