// What the parts of the timeline share: its measures, and the frames that are in view.

import { find } from "./dom.js";

export const [LABELS, MARGIN, RULER] = [116, 14, 20];
/** Like all colours on this canvas, they suit a light ground and a dark one. */
export const [INK, FAINT] = ["#8490a8", "#8490a840"];

export const canvas = find("tracks", HTMLCanvasElement);
/** The frames in view: `count` of them from `start`, and at most `most`. */
export const span = { start: 0, count: 1, most: 900 };

/** @param {number} offset Frames from the first in view. */
export function xOf(offset) {
  return LABELS + (offset / span.count) * (canvas.clientWidth - LABELS - MARGIN);
}

/** @param {number} x */
export function frameAt(x) {
  return span.start + Math.floor(((x - LABELS) / (xOf(span.count) - LABELS)) * span.count);
}

/**
 * Writes as much of a text as there is room for.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function write(pen, text, x, y, room) {
  let length = Math.min(text.length, Math.floor(room / 4));
  const cut = () => (length < text.length ? `${text.slice(0, length)}…` : text);
  while (length > 0 && pen.measureText(cut()).width > room) length -= 1;
  if (length > 0) pen.fillText(cut(), x, y);
}
