// The bar on top: step, play and reset, traces in and out, and the keys for them.

import { find, setText, toast } from "./dom.js";
import { host } from "./host.js";
import { command, nextPaint, request } from "./server.js";
import { announce, isCrowd, on, select, store } from "./store.js";

/** The most ticks that one request catches up with. */
const MOST_AT_ONCE = 240;

const playButton = find("play", HTMLButtonElement);
const dtField = find("dt", HTMLInputElement);
const speedField = find("speed", HTMLSelectElement);
const traceField = find("trace", HTMLInputElement);

let deltaTime = 1 / 60;
/** Stands for the loop that is playing. @type {symbol | null} */
let playing = null;

export function isPlaying() {
  return store.view?.game ? store.view.isAtEnd : playing !== null;
}

/**
 * Tells whether the run may go on.
 * @param {number} count
 */
export async function step(count) {
  const { set, send, returns } = store.pending;
  const inputs = { set: Object.fromEntries(set), send: send.splice(0), returns: Object.fromEntries(returns) };
  const answer = await command("step", { count, dt: deltaTime, inputs });
  // What the user changed meanwhile is for the next tick.
  for (const [name, value] of Object.entries(inputs.set)) if (set.get(name) === value) set.delete(name);
  for (const [name, value] of Object.entries(inputs.returns)) if (returns.get(name) === value) returns.delete(name);
  if (!answer) Object.keys(inputs.set).forEach((name) => store.tuned.delete(name));
  announce("pending");
  return answer !== null && !answer.isStopped;
}

async function play() {
  const own = (playing = Symbol());
  let [owed, before] = [1, performance.now()];
  refresh();
  while (playing === own) {
    const count = Math.min(Math.floor(owed), MOST_AT_ONCE);
    owed %= 1;
    if (count > 0 && !(await step(count)) && playing === own) playing = null;
    await nextPaint();
    const now = performance.now();
    owed += (Math.min(now - before, 250) / 1000 / (deltaTime || 1 / 60)) * Number(speedField.value);
    before = now;
  }
  refresh();
}

/** @type {number | null} */
let wantedFrame = null;

/**
 * Shows a frame. Of the calls that come while one is on its way, only the last is sent.
 * @param {number} frame
 */
export async function seek(frame) {
  const isBusy = wantedFrame !== null;
  playing = null;
  wantedFrame = Math.max(frame, store.history.first);
  if (isBusy) return;
  for (let sent = -1; sent !== wantedFrame;) {
    sent = wantedFrame;
    await command("seek", { frame: sent });
  }
  wantedFrame = null;
}

function togglePlaying() {
  if (store.view?.game) command("seek", { frame: isPlaying() ? (store.view.frame?.number ?? 0) : null });
  else if (playing) playing = null;
  else play();
}

function stepOnce() {
  playing = null;
  step(1);
}

function back() {
  seek((wantedFrame ?? store.view?.frame?.number ?? 0) - 1);
}

async function reset() {
  playing = null;
  await command("reset");
  store.pending = { set: new Map(store.tuned), send: [], returns: new Map() };
  announce("pending");
}

async function replay() {
  playing = null;
  if (await command("replay", { set: Object.fromEntries(store.tuned) })) {
    store.tuned.forEach((_, name) => store.pending.set.delete(name));
    announce("pending");
  }
}

/** @param {File | undefined} file */
export async function loadTrace(file) {
  playing = null;
  if (file && (await request(`trace/${file.name.replace(/[^\w.-]/g, "_")}`, file))) {
    store.pending = { set: new Map(), send: [], returns: new Map() };
    announce("pending");
  }
}

async function saveTest() {
  const text = (await request("test", ""))?.text;
  if (!text) return;
  const path = store.document?.files[0]?.path ?? store.chart?.states[0].name ?? "run";
  const advice = await host.saveTrace(`${path.replace(/^.*[/\\]/, "").replace(/\.\w+$/, "")}.jsonl`, text);
  if (advice) toast(advice, false);
}

function showDeltaTime() {
  const rate = 1 / deltaTime;
  dtField.value = rate > 10 && Math.abs(rate - Math.round(rate)) < 1e-9 ? `1/${Math.round(rate)}` : String(deltaTime);
}

dtField.onchange = () => {
  const [numerator, denominator = 1, ...rest] = dtField.value
    .split("/")
    .map((part) => (part.trim() ? Number(part) : NaN));
  const seconds = numerator / denominator;
  if (Number.isFinite(seconds) && seconds >= 0 && !rest.length) deltaTime = seconds;
  else toast("Give dt in seconds, such as `0.5` or `1/60`.", true);
  showDeltaTime();
};

function describeMoment() {
  const frame = store.view?.frame;
  if (!frame || isCrowd()) return "";
  const time = `${frame.time.toFixed(2)} s`;
  if (frame.cause === "tick") return `tick ${frame.ticks - 1} · ${time}`;
  return { start: "not started", control: `between ticks · ${time}`, edit: `edited · ${time}` }[frame.cause];
}

function refresh() {
  const view = store.view;
  setText(playButton, isPlaying() ? "Pause" : view?.game ? "Go live" : "Play");
  setText(find("moment", HTMLElement), describeMoment());
  const stop = view?.stoppedAt && !isPlaying() ? `breakpoint: ${view.stoppedAt}` : "";
  setText(find("status", HTMLElement), stop || (view?.frame?.isFinished ? "finished" : ""));
  for (const id of ["reset", "back", "play", "step", "replay", "load", "save"]) {
    find(id, HTMLButtonElement).disabled = !view?.frame || isCrowd();
  }
}

playButton.onclick = togglePlaying;
find("step", HTMLButtonElement).onclick = stepOnce;
find("back", HTMLButtonElement).onclick = back;
find("reset", HTMLButtonElement).onclick = reset;
find("replay", HTMLButtonElement).onclick = replay;
find("save", HTMLButtonElement).onclick = saveTest;
find("load", HTMLButtonElement).onclick = () => traceField.click();
traceField.onchange = () => loadTrace(traceField.files?.[0]).then(() => (traceField.value = ""));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  loadTrace(event.dataTransfer?.files[0]);
};

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  " ": togglePlaying,
  ArrowRight: stepOnce,
  ArrowLeft: back,
  r: () => store.view?.game || reset(),
  f: () => find("fit", HTMLElement).click(),
  Escape: () => select(null),
};

document.onkeydown = (event) => {
  const target = event.target instanceof Element ? event.target : document.body;
  const isTyping = target.matches("input:not([type=checkbox], #scrub), select");
  const isPressing = event.key === " " && target.matches("button, [type=checkbox]");
  const action = KEYS[event.key];
  if (action && !isTyping && !isPressing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
};

// After a click, Space should play rather than press the same thing again.
document.onclick = (event) => {
  if (event.detail > 0 && document.activeElement?.matches("button, [type=checkbox]")) {
    /** @type {HTMLElement} */ (document.activeElement).blur();
  }
};

on(["view"], refresh);
on(["document"], () => {
  if (!dtField.value && store.document) {
    deltaTime = store.document.deltaTime;
    showDeltaTime();
  }
});
