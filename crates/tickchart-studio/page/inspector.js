// "Why not?": what happened in the tick on show, and why each transition did or did not fire.

/** @import {Chart, Explanation, Frame, Part, Selection} from "./types.js" */
import { find, make, paint, prose } from "./dom.js";
import { command } from "./server.js";
import { isCrowd, on, select, store } from "./store.js";

const MOST_LISTED = 60;

/** @type {Record<string, string>} */
const VERDICTS = {
  taken: "fired",
  absent: "no event",
  guard: "guard",
  outranked: "outranked",
  waiting: "waiting",
  suspended: "suspended",
  blocked: "blocked",
  untried: "not tried",
  inactive: "inactive",
};

/**
 * The server explains only the transitions of states that were active in a tick.
 * @param {Chart} chart
 * @param {Frame} frame
 * @param {number} transition
 * @returns {Explanation}
 */
function explain(chart, frame, transition) {
  const found = frame.explanations.find((explanation) => explanation.transition === transition);
  const source = chart.transitions[transition].source;
  const { name, isReal } = chart.states[source];
  const otherwise = (/** @type {string} */ verdict, /** @type {string} */ sentence) =>
    found ?? { transition, verdict, sentence, rival: null, parts: [] };
  if (frame.cause !== "tick") return otherwise("untried", "This moment is no tick. Take a step to see it tried.");
  if (frame.isOld && frame.active.includes(source)) return otherwise("untried", "It was added after this tick.");
  return otherwise("inactive", isReal ? `Its state \`${name}\` is not active.` : `Nothing passed through \`${name}\`.`);
}

/**
 * A running chart may rebuild the element before the mouse comes up.
 * @param {Selection} selection
 */
function selects(selection) {
  return { onpointerdown: () => select(selection), onclick: () => select(selection) };
}

/** @param {string} verdict */
function badge(verdict) {
  return make("span", { className: `verdict is-${verdict}` }, VERDICTS[verdict]);
}

/**
 * @param {Chart} chart
 * @param {Explanation} explanation
 */
function summary(chart, { transition, verdict, sentence }) {
  const head = make(
    "span",
    { className: "finding-head" },
    make("b", {}, chart.transitions[transition].title),
    badge(verdict),
  );
  const { trigger } = chart.transitions[transition];
  const label = ["absent", "guard"].includes(verdict) || !trigger ? "" : `\`${trigger}\`\n`;
  const reason = make("span", { className: "note" }, ...prose(verdict === "taken" ? label : label + sentence));
  return make("button", { className: "finding", ...selects({ kind: "transition", id: transition }) }, head, reason);
}

/** @param {Part} part */
function partRow({ text, holds, isEvent, isCulprit, values }) {
  const word = isEvent ? (holds ? "present" : "absent") : String(holds);
  return make(
    "div",
    { className: isCulprit ? "part is-culprit" : "part" },
    make("code", {}, text),
    make("span", { className: `is-${holds}` }, word),
    values.length > 0 && make("span", { className: "note" }, values.join(",  ")),
  );
}

/**
 * @param {Chart} chart
 * @param {Explanation} explanation
 */
function details(chart, { verdict, sentence, rival, parts }) {
  return [
    make("p", { id: "reason" }, badge(verdict), " ", ...prose(sentence)),
    ...parts.map(partRow),
    rival !== null &&
      make("button", selects({ kind: "transition", id: rival }), `Show ${chart.transitions[rival].title}`),
  ];
}

/**
 * @param {Chart} chart
 * @param {number} id
 */
function stateActions(chart, id) {
  const { key: state, isReal, canFold, isCollapsed } = chart.states[id];
  const isOn = !store.view?.breakpoints.includes(state);
  const button = (/** @type {string} */ text, /** @type {string} */ name, /** @type {object} */ fields) =>
    make("button", { onclick: () => command(name, fields) }, text);
  return make(
    "div",
    { className: "actions" },
    isReal && button(isOn ? "Set breakpoint" : "Clear breakpoint", "breakpoint", { state, isOn }),
    isReal && !store.view?.game && button("Jump here", "force", { state }),
    canFold && button(isCollapsed ? "Expand" : "Collapse", "fold", { states: [state], isCollapsed: !isCollapsed }),
  );
}

/**
 * @param {Chart} chart
 * @param {Selection | null} selection
 */
function subject(chart, selection) {
  if (!selection) return [make("h2", {}, isCrowd() ? "The crowd" : "This tick")];
  const close = make("button", { className: "close", ariaLabel: "Deselect", onclick: () => select(null) }, "×");
  if (selection.kind === "state") {
    const { path, name } = chart.states[selection.id];
    return [close, make("h2", {}, "State"), make("h3", {}, path || name), stateActions(chart, selection.id)];
  }
  const { trigger, effects } = chart.transitions[selection.id];
  const label = effects ? `${trigger} / ${effects}` : trigger;
  return [
    close,
    make("h2", {}, "Why not?"),
    make("h3", {}, chart.transitions[selection.id].title),
    label && make("code", {}, label),
  ];
}

/**
 * Every branch can succeed and fail, which is news only when it does.
 * @param {Chart} chart
 * @param {Explanation} explanation
 */
function isWorthListing({ transitions }, { transition, verdict }) {
  const { isImplied, trigger } = transitions[transition];
  return !isImplied || verdict === "taken" || (trigger !== "" && verdict !== "inactive");
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 * @param {number} state
 */
function stateFindings(chart, frame, state) {
  const standing = frame.standings.find((standing) => standing.state === state);
  const related = chart.transitions.flatMap(({ source, target, isInterruption }, id) =>
    source === state || (isInterruption && target === state) ? [explain(chart, frame, id)] : [],
  );
  const listed = related.filter((explanation) => isWorthListing(chart, explanation)).slice(0, MOST_LISTED);
  return [
    standing && make("p", { id: "standing" }, ...prose(standing.sentence)),
    ...listed.map((explanation) => summary(chart, explanation)),
  ];
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 */
function overview(chart, frame) {
  const fired = frame.taken.map((id) => explain(chart, frame, id));
  const others = frame.explanations.filter(
    (explanation) => explanation.verdict !== "taken" && isWorthListing(chart, explanation),
  );
  others.sort((a, b) => Number(a.verdict === "waiting") - Number(b.verdict === "waiting"));
  const hint = store.view?.game
    ? "Waiting for a tick."
    : "Press Step or Play, or send an event. Click any arrow or branch to ask why it was not taken.";
  return [
    frame.remark && make("p", { id: "remark" }, ...prose(frame.remark)),
    frame.cause === "start" && make("p", { className: "note" }, hint),
    frame.cause === "edit" && make("p", { className: "note" }, "The chart was reloaded here, and the run goes on."),
    frame.isOld && make("p", { className: "note" }, "This ran before the last edit."),
    frame.cause === "tick" &&
      !frame.events.length &&
      !frame.explanations.length &&
      make("p", { className: "note" }, "No transition was in reach."),
    ...frame.events.slice(0, MOST_LISTED).map((event) => make("code", { className: "happening" }, event)),
    ...[...fired, ...others].slice(0, MOST_LISTED).map((explanation) => summary(chart, explanation)),
  ];
}

/**
 * @param {Chart} chart
 * @param {number[]} counts
 */
function census({ states }, counts) {
  const peopled = states.flatMap((state, id) => (state.isReal && counts[id] > 0 ? [id] : []));
  return peopled.slice(0, MOST_LISTED).map((id) => {
    const head = make("span", { className: "finding-head" }, make("b", {}, states[id].path), String(counts[id]));
    const share = make("meter", { max: counts[0], value: counts[id] });
    return make("button", { className: "finding", ...selects({ kind: "state", id }) }, head, share);
  });
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 * @param {Selection | null} selection
 */
function findings(chart, frame, selection) {
  if (isCrowd()) {
    const hint = make("p", { className: "note" }, "Pick an actor to see why its transitions fire or not.");
    return [hint, ...census(chart, store.view?.game?.crowd?.counts ?? [])];
  }
  if (!selection) return overview(chart, frame);
  if (selection.kind === "transition") return details(chart, explain(chart, frame, selection.id));
  return stateFindings(chart, frame, selection.id);
}

on(["view", "selection"], () => {
  const { chart, view, selection } = store;
  const frame = view?.frame;
  if (!chart || !frame) return;
  const setting = [view.chartRevision, selection, isCrowd()];
  paint(find("subject", HTMLElement), [setting, view.breakpoints], () => subject(chart, selection));
  const news = isCrowd()
    ? view.game?.crowd?.counts
    : [frame.explanations, frame.standings, frame.events, frame.remark, frame.cause, frame.isOld];
  paint(find("findings", HTMLElement), [setting, news], () => findings(chart, frame, selection));
});
