// The bar on top: step, play and reset, and traces in and out.

import { show } from "./diagram.js";
import { cure, find, setText, toast } from "./dom.js";
import { host } from "./host.js";
import { command, nextPaint, request, showUntilSeen } from "./server.js";
import { announce, isCrowd, on, store, thingWith } from "./store.js";

/** The most ticks that one request catches up with. */
const MOST_AT_ONCE = 240;
const LONGEST_TICK = 1e6;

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
  const values = new Map([...set, ...[...returns].map(([name, it]) => /** @type {const} */ ([`${name}()`, it]))]);
  [set, returns].forEach((pending) => pending.clear());
  const answering = command("step", { count, dt: deltaTime, inputs }, !playing || values.size + inputs.send.length > 0);
  showUntilSeen(values, answering);
  if (inputs.send.length) announce("pending");
  const answer = await answering;
  return answer !== null && !answer.isStopped;
}

async function play() {
  const own = (playing = Symbol());
  let [owed, before] = [1, performance.now()];
  cure();
  refresh();
  while (playing === own) {
    const count = Math.min(Math.floor(owed), MOST_AT_ONCE);
    owed = owed % 1 || 0;
    if (count > 0 && !(await step(count)) && playing === own) playing = null;
    await nextPaint();
    const now = performance.now();
    owed += (Math.min(now - before, 250) / 1000 / (deltaTime || 1 / 60)) * Number(speedField.value);
    before = now;
  }
  refresh();
  announce("pending");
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

function forgetPending() {
  store.pending = { set: new Map(), send: [], returns: new Map() };
  announce("pending");
}

function reset() {
  playing = null;
  command("reset");
  forgetPending();
}

function replay() {
  playing = null;
  cure("saved test");
  command("replay");
}

/** @param {File | undefined} file */
export async function loadTrace(file) {
  playing = null;
  if (file && (await request(`trace/${file.name.replace(/[^\w.-]/g, "_")}`, file))) forgetPending();
}

async function saveTest() {
  const text = (await request("test", ""))?.text;
  if (!text) return;
  const path = store.document?.files[0]?.path ?? store.chart?.states[0].name ?? "run";
  // A test that lacks a part of the run begins with a comment that says so.
  const omission = text.match(/^\/\/ (.*)/)?.[1];
  const remedy = omission?.includes("edit") && !store.view?.game && "Press Replay first to keep them all.";
  const advice = await host.saveTrace(`${path.replace(/^.*[/\\]/, "").replace(/\.\w+$/, "")}.jsonl`, text);
  if (omission || advice) toast([omission, remedy, advice].filter(Boolean).join(" "), Boolean(omission), "saved test");
}

function showDeltaTime() {
  const rate = 1 / deltaTime;
  dtField.value = rate > 10 && Math.abs(rate - Math.round(rate)) < 1e-9 ? `1/${Math.round(rate)}` : String(deltaTime);
}

dtField.onkeydown = ({ key }) => void (key === "Escape" && showDeltaTime());
dtField.onchange = () => {
  const [numerator, denominator = 1, ...rest] = dtField.value
    .split("/")
    .map((part) => (part.trim() ? Number(part) : NaN));
  const seconds = numerator / denominator;
  if (seconds >= 0 && seconds <= LONGEST_TICK && !rest.length) {
    deltaTime = seconds;
    cure("dt");
    command("keepTime", { dt: seconds });
  } else {
    toast("Give dt in seconds, from 0 to a million, such as `0.5` or `1/60`.", true, "dt");
  }
  showDeltaTime();
};

function describeMoment() {
  const frame = store.view?.frame;
  if (!frame || isCrowd()) return "";
  const time = `${frame.time < 1e9 ? frame.time.toFixed(2) : frame.time.toExponential(2)} s`;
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

find("status", HTMLElement).onclick = () => store.view?.stoppedBy && show(thingWith(store.view.stoppedBy));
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

on(["view"], refresh);
on(["document"], () => {
  if (!dtField.value && store.document) {
    deltaTime = store.document.deltaTime;
    showDeltaTime();
  }
});
