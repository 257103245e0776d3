// Keeps the eye's place when the picture changes.

/** @import {Box} from "./viewport.js" */
import { find } from "./dom.js";
import { isInSight, refit, shift, sight } from "./viewport.js";

/**
 * @typedef {object} Placed A state in one picture.
 * @property {SVGGElement} group Its own, or that of the collapsed state that it lies in.
 * @property {number} drawnAs The identity of that group's state.
 * @property {Box} box
 *
 * @typedef {Map<number, Placed>} Layout By identity.
 */

const GLIDE = { duration: 260, easing: "ease-out" };
/** More states than this would not move smoothly. */
const MOST_GLIDING = 400;

/** @param {Placed} placed */
function isOpen({ group }) {
  return group.dataset.fold === "expanded";
}

/**
 * The states by which to hold the picture, the best first.
 * @param {Layout} layout
 * @param {number | undefined} selected
 */
function anchorsOf(layout, selected) {
  const { x, y, width, height } = sight();
  const distance = (/** @type {Placed} */ { box }) =>
    Math.hypot(
      Math.max(box.x - x - width / 2, x + width / 2 - box.x - box.width, 0),
      Math.max(box.y - y - height / 2, y + height / 2 - box.y - box.height, 0),
    );
  const innermost = [...layout].filter(([identity, it]) => it.drawnAs === identity && !isOpen(it));
  innermost.sort(([, a], [, b]) => distance(a) - distance(b));
  const chosen = layout.get(selected ?? -1);
  return [...(chosen && isInSight(chosen.box) ? [chosen.drawnAs] : []), ...innermost.map(([identity]) => identity)];
}

/**
 * Puts a state's corner back where it was on the screen.
 * @param {Placed} before
 * @param {Placed} after
 */
function hold(before, after) {
  const [old, { box }, seen] = [before.box, after, sight()];
  const hasClosed = isOpen(before) && !isOpen(after);
  if (isInSight(hasClosed ? { ...old, width: 0, height: 0 } : { ...old, width: box.width, height: box.height })) {
    return shift(old.x - box.x, old.y - box.y);
  }
  // That would leave nothing of it to see.
  shift(seen.x + (seen.width - box.width) / 2 - box.x, seen.y + (seen.height - box.height) / 2 - box.y);
}

/**
 * @param {Layout} old
 * @param {ReturnType<typeof sight>} before
 * @param {Layout} layout
 */
function glide(old, before, layout) {
  const now = sight();
  const growth = before.scale / now.scale;
  const staying = [...layout].flatMap(([identity, { group, drawnAs, box }]) => {
    const was = old.get(identity);
    if (drawnAs !== identity || was?.drawnAs !== identity) return [];
    const [x, y] = [(was.box.x - before.x) * growth + now.x, (was.box.y - before.y) * growth + now.y];
    const transform = `translate(${x - box.x * growth}px, ${y - box.y * growth}px) scale(${growth})`;
    return [{ group, transform, hasMoved: Math.hypot(x - box.x, y - box.y) * now.scale > 1 }];
  });
  if (staying.length > MOST_GLIDING || !staying.some(({ hasMoved }) => hasMoved)) return;
  const others = new Set(find("sheet", HTMLElement).querySelectorAll("svg > g:not([data-state='0'], .count)"));
  for (const { group, transform } of staying) {
    group.animate({ transform: [transform, "none"] }, GLIDE);
    others.delete(group);
  }
  // Arrows would point at nothing on the way.
  others.forEach((group) => group.animate({ opacity: [0, 0, 1] }, GLIDE));
}

/**
 * Changes the picture by `replace`, and keeps the selected state, or else the one in the middle, where it is.
 * @param {Layout} old
 * @param {number | undefined} selected Its identity.
 * @param {() => Layout} replace
 */
export function changePicture(old, selected, replace) {
  const [before, anchors] = [sight(), anchorsOf(old, selected)];
  const layout = replace();
  const identity = anchors.find((anchor) => layout.has(anchor)) ?? -1;
  const [own, after] = [old.get(identity), layout.get(identity)];
  if (!refit(!after) && own && after) hold(old.get(after.drawnAs) ?? own, after);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) glide(old, before, layout);
  return layout;
}
