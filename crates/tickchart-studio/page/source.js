// The text beside the diagram, with its errors in place. Each selects the other.

/** @import {Location, Problem} from "./types.js" */
import { show } from "./diagram.js";
import { Marks, find, make, paint, prose } from "./dom.js";
import { command } from "./server.js";
import { isCrowd, isStale, on, store, tableOf } from "./store.js";
import { covers, thingAt } from "./uses.js";

export { thingAt };

const KEYWORDS = new Set(
  `abort and behavior bool clock connector const dataflow deferred do during else entry enum exit extends false final
  float for go history if immediate import initial input int is join method not or output ref region resume return
  scchart sequence signal stack state string suspend switch to transition true while`.split(/\s+/),
);
/** These can be names too, so each counts only in its place. */
const CONTEXTUAL = [
  /(?<=\bextern )task|failed(?= state)|fail(?= to)|send(?= \w+(?:\(| to))|self|extern|entity(?= \w)|vec[23]/,
  /(?<=\b(?:state|scchart) [^{\n]{0,200}[\w)] )(?:runs|reactive|fallback|parallel|race|random|optional|inverted)/,
  /(?<=\b(?:state|scchart) [^{\n]{0,200}[\w)] )(?:best|repeat|retry|when|until|waits|timeout|cooldown|weight|score)/,
];
const TOKENS = [
  /(?<comment>\/\/.*|(?<=^|\s)[#;] .*|\/\*[^]*?\*\/|<!--[^]*?-->)/,
  /(?<string>"[^"\n]*")/,
  RegExp(`(?<keyword></?[\\w:]+|@\\w+|\\b(?:${CONTEXTUAL.map(({ source }) => source).join("|")})\\b)`),
  /(?<number>\d[\w.]*)/,
  /\w+|\s+|[^]/,
];
const TOKEN = RegExp(TOKENS.map(({ source }) => source).join("|"), "gu");

const box = find("lines", HTMLElement);
const tabs = find("files", HTMLElement);
const marks = {
  active: new Marks("is-on"),
  taken: new Marks("went"),
  breakpoints: new Marks("has-breakpoint"),
  selected: new Marks("is-chosen"),
  culprits: new Marks("is-to-blame"),
};
let shownFile = 0;
/** @type {HTMLElement[]} */
let lines = [];

/**
 * A line is its number and then its tokens, each of which knows its column.
 * @param {string} text
 */
function buildLines(text) {
  const indents = text.split("\n").map((line) => Math.max(line.replaceAll("\t", "    ").search(/\S/), 0));
  const newLine = (/** @type {number} */ number) => {
    const line = make(
      "div",
      { className: "line" },
      make("span", { className: "gutter", title: "Set or clear a breakpoint" }, String(number)),
    );
    // What wraps goes on a little further in than its line begins.
    line.style.setProperty("--hang", `${Math.min(indents[number - 1], 12) + 2}ch`);
    line.dataset.line = String(number);
    return line;
  };
  const built = [newLine(1)];
  let column = 1;
  for (const match of text.matchAll(TOKEN)) {
    const group = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0];
    const kind = group ?? (KEYWORDS.has(match[0]) ? "keyword" : "");
    match[0].split("\n").forEach((piece, index) => {
      if (index > 0) [built[built.length], column] = [newLine(built.length + 1), 1];
      const token = built[built.length - 1].appendChild(make("span", { className: kind && `is-${kind}` }, piece));
      token.dataset.column = String(column);
      column += [...piece].length;
    });
  }
  return built;
}

/** @param {Location} location */
function lineOf({ file, line }) {
  return file === shownFile ? lines[line - 1] : undefined;
}

/** @param {Location | null | undefined} location */
function tokensIn(location) {
  if (location?.file !== shownFile) return [];
  return lines.slice(Math.max(location.line - 1, 0), location.end_line).flatMap((line) => {
    const tokens = [...line.querySelectorAll("span")].slice(1);
    return tokens.filter((token) => covers(location, Number(line.dataset.line), Number(token.dataset.column)));
  });
}

/** @param {Problem} problem */
function showProblem({ isError, message, help, labels }) {
  const className = isError ? "problem is-error" : "problem";
  const remarks = [labels[0]?.message, ...help].flatMap((remark) => (remark ? [make("p", {}, ...prose(remark))] : []));
  const note = make("div", { className }, make("p", {}, make("b", {}, ...prose(message))), ...remarks);
  if (!labels.length) box.prepend(note);
  labels.forEach(({ location, message }, index) => {
    tokensIn(location).forEach((token) => token.classList.add(isError ? "has-error" : "has-warning"));
    const line = location.file === shownFile ? lines[Math.min(location.line, lines.length) - 1] : undefined;
    if (index === 0) line?.after(note);
    else if (message) line?.after(make("div", { className: "problem is-aside" }, ...prose(message)));
  });
}

/** @param {number} index */
function showFile(index) {
  const { files = [], problems = [] } = store.document ?? {};
  shownFile = index < files.length ? index : 0;
  paint(tabs, [files.map(({ path }) => path), shownFile], () =>
    files.map(({ path }, at) => {
      const properties = { title: path, ariaPressed: String(at === shownFile), onclick: () => showFile(at) };
      return make("button", properties, path.replace(/^.*[/\\]/, ""));
    }),
  );
  const tab = tabs.children[shownFile];
  if (tab instanceof HTMLElement) tabs.scrollLeft = tab.offsetLeft - (tabs.clientWidth - tab.offsetWidth) / 2;
  paint(box, [files[shownFile], problems], () => {
    lines = files.length ? buildLines(files[shownFile].text) : [];
    queueMicrotask(() => problems.forEach(showProblem));
    const advice = store.view?.game ? " To see it, name its source: `tickchart studio FILE --attach …`" : "";
    const hint = store.chart && make("p", { className: "note" }, ...prose(`A compiled chart has no text.${advice}`));
    const all = make("div");
    lines.forEach((line) => all.append(line));
    return [files.length ? all : hint];
  });
  highlight();
}

export function selectedLocation() {
  const { chart, selection } = store;
  if (!chart || !selection || isStale()) return undefined;
  return tableOf(selection.kind)[selection.id].location;
}

function highlight() {
  const { states = [], transitions = [] } = (!isStale() && store.chart) || {};
  const frame = states.length && !isCrowd() ? store.view?.frame : null;
  const breakpoints = [
    ...states.filter((state) => store.view?.breakpoints.includes(state.key)),
    ...transitions.filter((_, id) => store.view?.transitionBreakpoints.includes(id)),
  ];
  marks.active.set(frame?.active.map((id) => lineOf(states[id].location)) ?? []);
  marks.taken.set(frame?.taken.map((id) => lineOf(transitions[id].location)) ?? []);
  marks.breakpoints.set(breakpoints.map(({ location }) => lineOf(location)));
  marks.selected.set(tokensIn(selectedLocation()));
  const asked = store.selection?.kind === "transition" ? store.selection.id : null;
  const parts = frame?.explanations.find(({ transition }) => transition === asked)?.parts ?? [];
  marks.culprits.set(parts.flatMap((part) => (part.isCulprit ? tokensIn(part.location) : [])));
}

tabs.onwheel = ({ deltaY }) => void (tabs.scrollLeft += deltaY);
box.onclick = ({ target }) => {
  const element = target instanceof HTMLElement ? target : box;
  const line = Number(element.closest("div")?.dataset.line);
  if (!line || isStale() || getSelection()?.type === "Range") return;
  if (element.matches(".gutter")) command("breakOnLine", { file: shownFile, line });
  else show(thingAt(shownFile, line, Number(element.dataset.column)) ?? null);
};

/** @param {Location | undefined} location */
function reveal(location) {
  showFile(location?.file ?? shownFile);
  const line = location && lineOf(location);
  const [inner, outer] = [line?.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner && (inner.top < outer.top || inner.bottom > outer.bottom)) {
    box.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

on(["document"], () => reveal(store.document?.problems.find(({ isError }) => isError)?.labels[0]?.location));
on(["selection"], () => reveal(selectedLocation()));
on(["view"], highlight);
