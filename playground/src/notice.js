// A message above the text, which stays until it is closed or outdated.

import { find, prose } from "#page/dom.js";

const box = find("notice", HTMLElement);
box.hidden = true;
find("notice-close", HTMLElement).onclick = () => (box.hidden = true);

let isAboutText = false;

/**
 * @param {unknown} reason A sentence, or an error.
 * @param {boolean} endsWithText Whether the next change of the text outdates it.
 */
export function notice(reason, endsWithText = false) {
  find("notice-text", HTMLElement).replaceChildren(...prose(messageOf(reason)));
  [box.hidden, isAboutText] = [false, endsWithText];
}

export function outdateNotice() {
  if (isAboutText) box.hidden = true;
}

/** @param {unknown} reason */
export function messageOf(reason) {
  return reason instanceof Error ? reason.message : String(reason);
}
