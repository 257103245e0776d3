// The timeline's lane of states for each region. Their names are a list that scrolls, and the lanes move with it.

/** @import {Chart, Row} from "./types.js" */
import { show } from "./diagram.js";
import { find, make, paint } from "./dom.js";
import { on, stateOf, store } from "./store.js";
import { INK, RULER, canvas, write, xOf } from "./tracks.js";

const LANE = 19;

export const laneNames = find("lanes", HTMLElement);
/** The region of each lane. @type {number[]} */
let regions = [];

/**
 * For each region that has a choice of states, its stretches of one state. Those without any come last.
 * @param {Chart} chart
 * @param {Row[]} rows
 */
function lanesOf(chart, rows) {
  /** @type {Map<number, {state: number, from: number, to: number}[]>} */
  const lanes = new Map();
  rows.forEach((row, offset) => {
    for (const state of row.active) {
      const region = chart.states[state]?.region ?? 0;
      const lane = lanes.get(region) ?? [];
      const last = lane.at(-1);
      lanes.set(region, lane);
      if (last?.state === state && last.to === offset) last.to += 1;
      else lane.push({ state, from: offset, to: offset + 1 });
    }
  });
  const shown = chart.regions.flatMap(({ size }, region) => (size > 1 ? [region] : []));
  shown.sort((a, b) => Number(lanes.has(b)) - Number(lanes.has(a)));
  return shown.map((region) => /** @type {const} */ ([region, lanes.get(region) ?? []]));
}

/**
 * @param {Chart} chart
 * @param {number} region
 */
function labelOf({ states, regions }, region) {
  const { name, parent } = regions[region];
  const isNamed = /^\p{L}/u.test(name);
  const path = [states[parent].path, isNamed && name].filter(Boolean).join(".") || states[parent].name;
  return { region, parent, path, text: isNamed ? name : states[parent].name };
}

/** @param {ReturnType<typeof labelOf>} label */
function nameButton({ region, parent, path, text }) {
  const onclick = () => {
    const states = store.chart?.states ?? [];
    const id = store.view?.frame?.active.find((it) => states[it].region === region && !states[it].isImplied) ?? parent;
    if (id) show({ kind: "state", id });
  };
  const button = make("button", { title: path, ariaLabel: `Lane ${path}`, onclick }, text);
  button.style.height = `${LANE}px`;
  return button;
}

/**
 * Returns where the lanes end.
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {number} bottom
 */
export function drawLanes(pen, chart, rows, bottom) {
  const lanes = lanesOf(chart, rows);
  const height = Math.min(lanes.length * LANE, Math.max(LANE, bottom - RULER));
  regions = lanes.map(([region]) => region);
  laneNames.style.height = `${height}px`;
  const labels = regions.map((region) => labelOf(chart, region));
  paint(laneNames, labels, () => labels.map(nameButton));
  const scrolled = laneNames.scrollTop;
  const [first, end] = [Math.floor(scrolled / LANE), Math.min(Math.ceil((scrolled + height) / LANE), lanes.length)];
  pen.fillStyle = INK;
  if (height < lanes.length * LANE) pen.fillText(`↕ ${first + 1}–${end} of ${lanes.length}`, 12, RULER / 2);
  pen.save();
  pen.clip(new Path2D(`M0 ${RULER}H${canvas.clientWidth}v${height}H0z`));
  lanes.slice(first, end).forEach(([, stretches], index) => {
    const top = RULER + (first + index) * LANE - scrolled;
    for (const { state, from, to } of stretches) {
      const [width, { name, identity }] = [xOf(to) - xOf(from), chart.states[state]];
      pen.fillStyle = `hsl(${(identity * 137.5 + 70) % 360} 38% 38%)`;
      pen.beginPath();
      pen.roundRect(xOf(from), top, Math.max(1, width - 1), LANE - 2, 4);
      pen.fill();
      pen.fillStyle = "#fff";
      write(pen, name, xOf(from) + 5, top + LANE / 2 - 0.5, width - 8);
    }
  });
  pen.restore();
  return RULER + height;
}

/**
 * The region whose lane is at this height of the canvas.
 * @param {number} y
 */
export function regionAt(y) {
  const isOnLanes = y >= RULER && y < RULER + laneNames.clientHeight;
  return isOnLanes ? regions.at(Math.floor((y - RULER + laneNames.scrollTop) / LANE)) : undefined;
}

on(["selection"], () => {
  const lane = store.selection ? regions.indexOf(store.chart?.states[stateOf(store.selection)].region ?? -1) : -1;
  const { scrollTop, clientHeight } = laneNames;
  if (lane >= 0) laneNames.scrollTop = Math.min(Math.max(scrollTop, (lane + 1) * LANE - clientHeight), lane * LANE);
});
