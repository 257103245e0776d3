// The run along time: its ruler and cursor, over the lanes and the plots.

/** @import {Row} from "./types.js" */
import { drag, find, make, paint } from "./dom.js";
import { drawLanes, laneNames, regionAt } from "./lanes.js";
import { drawPlots, oneScale, plottedColumns, readings, showLegend } from "./plots.js";
import { command } from "./server.js";
import { on, store } from "./store.js";
import { seek } from "./toolbar.js";
import { FAINT, INK, LABELS, RULER, canvas, frameAt, span, write, xOf } from "./tracks.js";

const LEAST_PLOT = 64;
const [ACCENT, ODD] = ["#f5a623", "#f25c5c"];

const slider = find("scrub", HTMLInputElement);

let isDue = false;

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
    pen.fillStyle = row.isOdd ? ODD : isSpecial ? "#a985ee" : INK;
    pen.beginPath();
    pen.arc(xOf(offset + 0.5), RULER / 2, isSpecial ? 4.5 : 2.5, 0, 2 * Math.PI);
    pen.fill();
  });
}

/**
 * Frames the ticks of a counterexample that repeat.
 * @param {CanvasRenderingContext2D} pen
 */
function drawLoop(pen) {
  const { loopStart, end } = store.view?.counterexample ?? {};
  if (!loopStart || !end) return;
  const [left, right] = [loopStart.frame, end.frame + 1].map((frame) => xOf(Math.max(frame - span.start, 0)));
  pen.fillStyle = `${ODD}22`;
  pen.fillRect(left, 0, right - left, canvas.clientHeight);
  pen.fillStyle = "#c93c3c";
  pen.fillRect(left, 1, right - left, RULER - 4);
  pen.fillStyle = "#fff";
  write(pen, "↻ loop", left + 4, RULER / 2 - 1, right - left - 6);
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
  drawLoop(pen);
  const lanesEnd = drawLanes(pen, chart, rows, canvas.clientHeight - (plottedColumns().length ? LEAST_PLOT : 0));
  drawPlots(pen, rows, lanesEnd + 12);

  // What is still to come fades.
  pen.globalCompositeOperation = "destination-out";
  pen.fillStyle = "#00000090";
  pen.fillRect(xOf(cursor - span.start + 1), RULER, canvas.clientWidth, canvas.clientHeight);
  pen.globalCompositeOperation = "source-over";
  const x = xOf(cursor - span.start + 0.5);
  pen.fillStyle = ACCENT;
  pen.fillRect(x - 1, 0, 2, canvas.clientHeight);
  pen.fill(new Path2D(`M${x - 6} 0h12l-6 8z`));
}

function showCounterexample() {
  const [box, found] = [find("counterexample", HTMLElement), store.view?.counterexample];
  box.hidden = !found;
  if (!found) return;
  const { property, loopStart, end, isOutdated } = found;
  const link = (/** @type {typeof end} */ { frame, tick }) =>
    make("button", { onclick: () => seek(frame) }, `tick ${tick}`);
  const ending = !loopStart
    ? ["It ends at ", link(end), "."]
    : loopStart.frame === end.frame
      ? ["Its loop is ", link(end), ", which repeats for ever."]
      : ["Its loop, from ", link(loopStart), " to ", link(end), ", repeats for ever."];
  paint(box, found, () => [
    "Counterexample to ",
    make("b", {}, property),
    ". ",
    ...ending,
    isOutdated && " The chart has changed since; prove it again.",
  ]);
}

function refresh() {
  const { history, view } = store;
  const cursor = view?.frame?.number ?? 0;
  slider.min = String(history.first);
  slider.max = String((view?.history?.end ?? 1) - 1);
  if (!slider.matches(":active")) slider.value = String(cursor);
  find("truncate", HTMLElement).hidden = view?.isAtEnd ?? true;
  showLegend(history.rows[cursor - history.first]);
  showCounterexample();
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

/** @param {PointerEvent} event */
function scrubTo(event) {
  seek(Math.min(frameAt(event.offsetX), Number(slider.max)));
}

canvas.onpointerdown = (down) => {
  scrubTo(down);
  drag(canvas, down, scrubTo);
};
canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
  const [row, region] = [store.history.rows[frameAt(offsetX) - store.history.first], regionAt(offsetY)];
  const state = row?.active.map((id) => store.chart?.states[id]).find((it) => it?.region === region);
  canvas.title = region === undefined ? (row ? readings(row) : []).join("\n") : (state?.path ?? "");
});
canvas.onwheel = (event) => {
  event.preventDefault();
  if (regionAt(event.offsetY) !== undefined && laneNames.scrollHeight > laneNames.clientHeight && !event.ctrlKey) {
    laneNames.scrollTop += (event.deltaY * (event.deltaMode ? 30 : 1)) / 2;
  } else {
    span.most = Math.round(Math.min(Math.max(span.count * (event.deltaY > 0 ? 1.25 : 0.8), 12), 20000));
  }
  refresh();
};
slider.oninput = () => seek(slider.valueAsNumber);
oneScale.onchange = laneNames.onscroll = refresh;
find("truncate", HTMLElement).onclick = () => command("truncate");
new ResizeObserver(refresh).observe(canvas);
on(["view", "plots"], refresh);
