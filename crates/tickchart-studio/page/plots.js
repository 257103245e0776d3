// The timeline's plots of the chosen variables.

/** @import {Row} from "./types.js" */
import { find, make, paint } from "./dom.js";
import { store } from "./store.js";
import { FAINT, INK, LABELS, canvas, span, write, xOf } from "./tracks.js";

const PALETTE = ["#38a9ee", "#ee6c98", "#4ab85f", "#a985ee", "#cfa01a", "#25b5a5", "#ea833f", "#93a0b8"];

export const oneScale = find("one-scale", HTMLInputElement);

export function plottedColumns() {
  const { columns = [], variables = [] } = store.chart ?? {};
  const all = columns.map((column, index) => ({ ...column, index, type: variables[column.variable].type }));
  return [...store.plotted].flatMap((identity) => all.filter((it) => variables[it.variable].identity === identity));
}

/** @param {number} variable */
export function colourOf(variable) {
  return PALETTE[plottedColumns().findIndex((column) => column.variable === variable) % PALETTE.length];
}

/**
 * @param {number | null | undefined} number
 * @param {string[]} names Those of an enum's values.
 */
function brief(number, names = []) {
  return typeof number === "number" ? (names[number] ?? String(Number(number.toPrecision(4)))) : "–";
}

/**
 * Each plotted value of a frame, in words.
 * @param {Row | undefined} row
 */
export function readings(row) {
  return plottedColumns().map(({ name, index, type }) => {
    return `${name} ${brief(row?.numbers[index], type.name === "bool" ? ["false", "true"] : type.values)}`;
  });
}

/** @param {Row | undefined} row */
export function showLegend(row) {
  const entries = readings(row);
  find("scale-choice", HTMLElement).hidden = entries.length < 2;
  paint(find("legend", HTMLElement), entries, () => [
    !entries.length && make("span", { className: "note" }, "Click the dot before a variable to plot it."),
    ...entries.map((entry, order) => {
      const item = make("span", {}, entry);
      item.style.color = PALETTE[order % PALETTE.length];
      return item;
    }),
  ]);
}

/**
 * @param {Row[]} rows
 * @param {{index: number}[]} columns
 */
function extent(rows, columns) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { numbers } of rows) {
    for (const { index } of columns) {
      [least, greatest] = [Math.min(least, numbers[index] ?? least), Math.max(greatest, numbers[index] ?? greatest)];
    }
  }
  return least < greatest ? [least, greatest] : least === greatest ? [least - 1, least + 1] : [0, 1];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Row[]} rows
 * @param {number} top
 */
export function drawPlots(pen, rows, top) {
  const [columns, bottom] = [plottedColumns(), canvas.clientHeight - 8];
  // An enum's numbers mean nothing, so it keeps off the scale, and has its names on its line.
  const numeric = columns.filter(({ type }) => type.name !== "enum");
  const [shared, isShared] = [extent(rows, numeric), oneScale.checked || numeric.length === 1];
  // The difference of two large numbers may overflow, but not that of their halves.
  const yOf = (/** @type {number} */ value, [least, greatest] = shared) =>
    bottom - ((value / 2 - least / 2) / (greatest / 2 - least / 2) || 0) * (bottom - top);
  if (numeric.length && isShared) {
    const showsZero = yOf(0) > top + 14 && yOf(0) < bottom - 14;
    pen.textAlign = "right";
    for (const level of showsZero ? [...shared, 0] : shared) {
      pen.fillStyle = FAINT;
      pen.fillRect(xOf(0), yOf(level), xOf(span.count) - xOf(0), 1);
      pen.fillStyle = INK;
      pen.fillText(brief(level), LABELS - 8, yOf(level));
    }
    pen.textAlign = "left";
  }
  pen.lineWidth = 2;
  pen.lineJoin = "round";
  columns.forEach(({ index, type }, order) => {
    const isEnum = type.name === "enum";
    const range = isEnum ? [0, type.values.length - 0.75] : isShared ? shared : extent(rows, [{ index }]);
    const isStepped = ["bool", "int", "enum"].includes(type.name);
    let since = 0;
    pen.strokeStyle = pen.fillStyle = PALETTE[order % PALETTE.length];
    pen.beginPath();
    rows.forEach(({ numbers }, offset) => {
      const value = numbers[index];
      if (typeof value !== "number") {
        since = offset + 1;
        pen.stroke();
        return pen.beginPath();
      }
      const y = yOf(value, range);
      for (const shift of isStepped ? [0, 1] : [0.5]) pen.lineTo(xOf(offset + shift), y);
      if (isEnum && rows[offset + 1]?.numbers[index] !== value) {
        const [x, isHigh] = [xOf(since) + 5, y < top + 8];
        write(pen, brief(value, type.values), x, isHigh ? y + 9 : y - 8, xOf(offset + 1) - x - 2);
        since = offset + 1;
      }
    });
    pen.stroke();
  });
}
