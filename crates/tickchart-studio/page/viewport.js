// Pans and zooms the sheet that the diagram lies on.

import { drag, find } from "./dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box In the units of the picture. */

const [LEAST_SCALE, GREATEST_SCALE, GREATEST_FIT, PADDING] = [0.02, 6, 1.5, 24];
/** Below the first scale names cannot be read, and at the second they can. */
const [TINY_SCALE, READABLE_SCALE] = [0.45, 0.8];

const canvas = find("canvas", HTMLElement);
const sheet = find("sheet", HTMLElement);
const place = { x: 0, y: 0, scale: 1 };
/** Until the user moves it, the diagram keeps filling the canvas. */
let isFitted = true;

function apply() {
  sheet.style.transform = `translate(${place.x}px, ${place.y}px) scale(${place.scale})`;
}

export function fit() {
  // The tools lie over the foot of the canvas.
  const [width, height] = [canvas.clientWidth, canvas.clientHeight - find("foot", HTMLElement).offsetHeight];
  const scale = Math.min((width - PADDING) / sheet.offsetWidth, (height - PADDING) / sheet.offsetHeight);
  place.scale = Math.max(Math.min(scale || 1, GREATEST_FIT), 0.001);
  place.x = (width - sheet.offsetWidth * place.scale) / 2;
  place.y = (height - sheet.offsetHeight * place.scale) / 2;
  isFitted = true;
  apply();
}

/** Fits a picture that the user has not moved, and tells whether it did. */
export function refit(isForced = false) {
  if (isFitted || isForced) fit();
  return isFitted;
}

/** The part of the picture that the canvas shows. */
export function sight() {
  const { x, y, scale } = place;
  return {
    x: -x / scale,
    y: -y / scale,
    width: canvas.clientWidth / scale,
    height: canvas.clientHeight / scale,
    scale,
  };
}

/** @param {Box} box */
export function isInSight({ x, y, width, height }) {
  const seen = sight();
  return x + width > seen.x && x < seen.x + seen.width && y + height > seen.y && y < seen.y + seen.height;
}

/**
 * Moves the picture by lengths in its own units.
 * @param {number} right
 * @param {number} down
 */
export function shift(right, down) {
  pan(right * place.scale, down * place.scale);
}

/**
 * @param {number} right
 * @param {number} down
 */
function pan(right, down) {
  place.x += right;
  place.y += down;
  isFitted = false;
  apply();
}

/**
 * Keeps one point of the canvas where it is.
 * @param {number} factor
 */
function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const growth =
    Math.min(Math.max(place.scale * factor, Math.min(LEAST_SCALE, place.scale)), GREATEST_SCALE) / place.scale;
  place.scale *= growth;
  pan((x - place.x) * (1 - growth), (y - place.y) * (1 - growth));
}

/**
 * Brings a part of the picture to the middle if it is out of sight.
 * @param {SVGGraphicsElement} element
 * @param {boolean} mayZoom Whether to zoom in on it, too, if it is too small to read.
 */
export function reveal(element, mayZoom = false) {
  // Unlike its place on the screen, this holds while it glides.
  const box = element.getBBox();
  const room = Math.min((canvas.clientWidth - PADDING) / box.width, (canvas.clientHeight - PADDING) / box.height);
  const growth = mayZoom && place.scale < TINY_SCALE ? Math.min(READABLE_SCALE, room) / place.scale : 1;
  if (growth > 1) zoom(growth);
  else if (isInSight(box)) return;
  const seen = sight();
  shift(seen.x + (seen.width - box.width) / 2 - box.x, seen.y + (seen.height - box.height) / 2 - box.y);
}

let hasPanned = false;

/** Whether the click that is being handled ended a pan. */
export function wasPan() {
  return hasPanned;
}

canvas.onpointerdown = (down) => {
  let last = down;
  hasPanned = false;
  const move = (/** @type {PointerEvent} */ event) => {
    pan(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  // Capturing the pointer at once would take clicks away from the states.
  canvas.onpointermove = (event) => {
    if (event.buttons && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 4) {
      hasPanned = true;
      move(event);
      drag(canvas, down, move);
    }
  };
};
canvas.onpointerup = () => (canvas.onpointermove = null);
canvas.onwheel = (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
  zoom(Math.exp(-Math.max(-200, Math.min(pixels, 200)) / 600), event.clientX - left, event.clientY - top);
};
find("fit", HTMLElement).onclick = fit;
find("zoom-in", HTMLElement).onclick = () => zoom(1.25);
find("zoom-out", HTMLElement).onclick = () => zoom(0.8);
new ResizeObserver(() => refit()).observe(canvas);
