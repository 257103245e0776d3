// Pans and zooms the sheet that the diagram lies on.

import { drag, find } from "./dom.js";

const [LEAST_SCALE, GREATEST_SCALE, GREATEST_FIT, PADDING] = [0.02, 6, 1.5, 24];
/** The tools lie over the foot of the canvas. */
const FOOT = 28;

const canvas = find("canvas", HTMLElement);
const sheet = find("sheet", HTMLElement);
const place = { x: 0, y: 0, scale: 1 };
/** Until the user moves it, the diagram keeps filling the canvas. */
let isFitted = true;

function apply() {
  sheet.style.transform = `translate(${place.x}px, ${place.y}px) scale(${place.scale})`;
}

export function fit() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight - FOOT];
  const scale = Math.min((width - PADDING) / sheet.offsetWidth, (height - PADDING) / sheet.offsetHeight);
  place.scale = Math.max(Math.min(scale || 1, GREATEST_FIT), 0.001);
  place.x = (width - sheet.offsetWidth * place.scale) / 2;
  place.y = (height - sheet.offsetHeight * place.scale) / 2;
  isFitted = true;
  apply();
}

export function refit() {
  if (isFitted) fit();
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
 * Brings an element to the middle if it is out of sight.
 * @param {Element} element
 */
export function reveal(element) {
  const [inner, outer] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
  if (inner.right < outer.left || inner.left > outer.right || inner.bottom < outer.top || inner.top > outer.bottom) {
    pan(
      (outer.left + outer.right - inner.left - inner.right) / 2,
      (outer.top + outer.bottom - inner.top - inner.bottom) / 2,
    );
  }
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
new ResizeObserver(refit).observe(canvas);
