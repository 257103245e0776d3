// The run along time: a lane of states for each region, and plots of the chosen variables.

/** @import {Chart, Row} from "./types.js" */
import { drag, find, make, paint } from "./dom.js";
import { command } from "./server.js";
import { on, store } from "./store.js";
import { seek } from "./toolbar.js";

const PALETTE = ["#5cc8ff", "#ff8fb1", "#8be28b", "#c9a7ff", "#ffd866", "#5fe0cf", "#ff9f68", "#b9c4d9"];
const [LABELS, MARGIN, RULER, LANE, LEAST_PLOT] = [116, 14, 20, 21, 64];
const [INK, FAINT, ACCENT] = ["#98a2b8", "#2c3345", "#ffb83d"];

const canvas = find("tracks", HTMLCanvasElement);
const slider = find("scrub", HTMLInputElement);
const oneScale = find("one-scale", HTMLInputElement);

/** The frames in view: `count` of them from `start`, and at most `most`. */
const span = { start: 0, count: 1, most: 900 };
let isDue = false;

/** @param {number} variable */
export function colourOf(variable) {
  const index = plottedColumns().findIndex((column) => column.variable === variable);
  return PALETTE[index % PALETTE.length];
}

function plottedColumns() {
  const { columns = [], variables = [] } = store.chart ?? {};
  return [...store.plotted].flatMap((name) =>
    columns.flatMap((column, index) => (variables[column.variable].name === name ? [{ ...column, index }] : [])),
  );
}

/** @param {number | null | undefined} number */
function brief(number) {
  return typeof number === "number" ? String(Number(number.toPrecision(4))) : "–";
}

/** @param {number} offset Frames from the first in view. */
function xOf(offset) {
  return LABELS + (offset / span.count) * (canvas.clientWidth - LABELS - MARGIN);
}

/** @param {number} cursor */
function keepInView(cursor) {
  const { first, rows } = store.history;
  span.count = Math.min(span.most, Math.max(12, rows.length));
  const start = Math.min(Math.max(span.start, cursor + 1 - span.count), cursor);
  span.start = Math.max(first, Math.min(start, first + rows.length - span.count));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Row[]} rows
 */
function drawRuler(pen, rows) {
  pen.fillStyle = FAINT;
  pen.fillRect(xOf(0), RULER / 2, xOf(span.count) - xOf(0), 1);
  rows.forEach((row, offset) => {
    const isSpecial = row.isOdd || row.cause === "edit";
    if (!isSpecial && !row.hasMoved) return;
    pen.fillStyle = row.isOdd ? "#ff6b6b" : isSpecial ? "#c9a7ff" : INK;
    pen.beginPath();
    pen.arc(xOf(offset + 0.5), RULER / 2, isSpecial ? 4.5 : 2.5, 0, 2 * Math.PI);
    pen.fill();
  });
}

/**
 * For each region that has a choice of states, its stretches of one state.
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
      if (last?.state === state && last.to === offset) last.to += 1;
      else
        lanes
          .set(region, lane)
          .get(region)
          ?.push({ state, from: offset, to: offset + 1 });
    }
  });
  return [...lanes].filter(([region]) => chart.regions[region]?.size > 1).sort(([a], [b]) => a - b);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function write(pen, text, x, y, room) {
  let length = Math.min(text.length, Math.floor(room / 4));
  const cut = () => (length < text.length ? `${text.slice(0, length)}…` : text);
  while (length > 0 && pen.measureText(cut()).width > room) length -= 1;
  if (length > 0) pen.fillText(cut(), x, y);
}

/**
 * Returns where the lanes end.
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {number} bottom
 */
function drawLanes(pen, chart, rows, bottom) {
  const lanes = lanesOf(chart, rows).slice(0, Math.max(1, Math.floor((bottom - RULER) / 14)));
  const height = Math.min(LANE, (bottom - RULER) / lanes.length);
  lanes.forEach(([id, stretches], index) => {
    const [top, region] = [RULER + index * height, chart.regions[id]];
    const middle = top + height / 2 - 0.5;
    pen.fillStyle = INK;
    write(pen, /^\p{L}/u.test(region.name) ? region.name : chart.states[region.parent].name, 12, middle, LABELS - 20);
    for (const { state, from, to } of stretches) {
      const width = xOf(to) - xOf(from);
      pen.fillStyle = `hsl(${(state * 137.5 + 70) % 360} 38% 38%)`;
      pen.beginPath();
      pen.roundRect(xOf(from), top, Math.max(1, width - 1), height - 2, 4);
      pen.fill();
      pen.fillStyle = "#fff";
      write(pen, chart.states[state].name, xOf(from) + 5, middle, width - 8);
    }
  });
  return RULER + (lanes.length ? lanes.length * height : 0);
}

/**
 * @param {Row[]} rows
 * @param {number[]} columns
 */
function extent(rows, columns) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { numbers } of rows) {
    for (const column of columns) {
      [least, greatest] = [Math.min(least, numbers[column] ?? least), Math.max(greatest, numbers[column] ?? greatest)];
    }
  }
  return least < greatest ? [least, greatest] : least === greatest ? [least - 1, least + 1] : [0, 1];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {number} top
 */
function drawPlots(pen, chart, rows, top) {
  const [columns, bottom] = [plottedColumns(), canvas.clientHeight - 8];
  const shared = extent(
    rows,
    columns.map(({ index }) => index),
  );
  const yOf = (/** @type {number} */ value, [least, greatest] = shared) =>
    bottom - ((value - least) / (greatest - least)) * (bottom - top);
  if (columns.length && oneScale.checked) {
    const showsZero = yOf(0) > top + 14 && yOf(0) < bottom - 14;
    pen.textAlign = "right";
    for (const level of showsZero ? [...shared, 0] : shared) {
      pen.fillStyle = FAINT;
      pen.fillRect(xOf(0), yOf(level), xOf(span.count) - xOf(0), 1);
      pen.fillStyle = INK;
      pen.fillText(brief(level), LABELS - 8, yOf(level));
    }
  }
  pen.lineWidth = 2;
  pen.lineJoin = "round";
  columns.forEach(({ index, variable }, order) => {
    const range = oneScale.checked ? shared : extent(rows, [index]);
    const isStepped = ["bool", "int", "enum"].includes(chart.variables[variable].type.name);
    pen.strokeStyle = PALETTE[order % PALETTE.length];
    pen.beginPath();
    rows.forEach(({ numbers }, offset) => {
      const value = numbers[index];
      if (typeof value !== "number") {
        pen.stroke();
        return pen.beginPath();
      }
      for (const shift of isStepped ? [0, 1] : [0.5]) pen.lineTo(xOf(offset + shift), yOf(value, range));
    });
    pen.stroke();
  });
}

function draw() {
  isDue = false;
  const [pen, chart, cursor] = [canvas.getContext("2d"), store.chart, store.view?.frame?.number];
  if (!pen || !chart || cursor === undefined) return;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  keepInView(cursor);
  const rows = store.history.rows.slice(span.start - store.history.first).slice(0, span.count);
  slider.style.width = `${xOf(rows.length) - LABELS}px`;
  drawRuler(pen, rows);
  const lanesEnd = drawLanes(pen, chart, rows, canvas.clientHeight - (plottedColumns().length ? LEAST_PLOT : 0));
  drawPlots(pen, chart, rows, lanesEnd + 10);

  const x = xOf(cursor - span.start + 0.5);
  pen.fillStyle = "#171b26a0";
  pen.fillRect(xOf(cursor - span.start + 1), 0, canvas.clientWidth, canvas.clientHeight);
  pen.fillStyle = ACCENT;
  pen.fillRect(x - 1, 0, 2, canvas.clientHeight);
  pen.fill(new Path2D(`M${x - 6} 0h12l-6 8z`));
}

function refresh() {
  const { history, view } = store;
  const cursor = view?.frame?.number ?? 0;
  slider.min = String(history.first);
  slider.max = String((view?.history?.end ?? 1) - 1);
  if (!slider.matches(":active")) slider.value = String(cursor);
  find("truncate", HTMLElement).hidden = view?.isAtEnd ?? true;
  const columns = plottedColumns();
  const entries = columns.map(
    ({ name, index }) => `${name} ${brief(history.rows[cursor - history.first]?.numbers[index])}`,
  );
  find("scale-choice", HTMLElement).hidden = columns.length < 2;
  paint(find("legend", HTMLElement), entries, () => [
    !entries.length && make("span", { className: "note" }, "Click the dot before a variable to plot it."),
    ...entries.map((entry, order) => {
      const item = make("span", {}, entry);
      item.style.color = PALETTE[order % PALETTE.length];
      return item;
    }),
  ]);
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

/** @param {PointerEvent} event */
function scrubTo(event) {
  const offset = ((event.offsetX - LABELS) / (xOf(span.count) - LABELS)) * span.count;
  seek(Math.min(span.start + Math.floor(offset), Number(slider.max)));
}

canvas.onpointerdown = (down) => {
  scrubTo(down);
  drag(canvas, down, scrubTo);
};
canvas.onwheel = (event) => {
  event.preventDefault();
  span.most = Math.round(Math.min(Math.max(span.count * (event.deltaY > 0 ? 1.25 : 0.8), 12), 20000));
  refresh();
};
slider.oninput = () => seek(slider.valueAsNumber);
oneScale.onchange = refresh;
find("truncate", HTMLElement).onclick = () => command("truncate");
new ResizeObserver(refresh).observe(canvas);
on(["view", "plots"], refresh);
