// The Prove panel. Proofs run one after another in a worker of their own, which is ended to stop one.

/** @import {Finding} from "./requests.js" */
import { find, make, paint, prose, setText } from "#page/dom.js";
import { select } from "#page/store.js";
import { loadTrace } from "#page/toolbar.js";
import { Engine } from "./engine.js";
import { listeners, main, texts } from "./files.js";
import { compile } from "./host.js";
import { messageOf } from "./notice.js";
import { engine as questions } from "./questions.js";

/** @typedef {{title: string, isWanted?: boolean, finding?: Finding}} Property */

const panel = find("proofs", HTMLDetailsElement);
const prover = new Engine(texts);

/** @type {Property[]} */
let properties = [];
/** @type {string[]} */
let remarks = [];
/** @type {Property | undefined} */
let running;
let timer = 0;

prover.onProgress = (states) => setText(find("proof-progress", HTMLElement), `${states.toLocaleString("en")} states`);

/** @param {Property[]} wanted */
async function prove(wanted) {
  wanted.forEach((property) => (property.isWanted = !property.finding));
  if (running) return render();
  while ((running = properties.find(({ isWanted }) => isWanted))) {
    const property = running;
    render();
    try {
      property.finding = await prover.ask({ ask: "prove", main, number: properties.indexOf(property) });
    } catch (error) {
      // If it is no longer wanted, the user has stopped it.
      const text = messageOf(error);
      if (property.isWanted) property.finding = { verdict: "undecided", text, states: 0, conditions: [], warnings: [] };
    }
    property.isWanted = false;
  }
  // A module never gives memory back.
  prover.stop();
  render();
}

function stop() {
  properties.forEach((property) => (property.isWanted = false));
  prover.stop();
}

/** @param {string} trace */
async function showCounterexample(trace) {
  await compile();
  await loadTrace(new File([trace], "counterexample.jsonl"));
  // With nothing selected, the side panel tells what happened in the tick.
  select(null);
}

/** @param {Finding} finding */
function details({ verdict, text, states, conditions, warnings }) {
  const note = (/** @type {string} */ sentence) => make("p", { className: "note" }, ...prose(sentence));
  const size = verdict === "holds" ? `${states.toLocaleString("en")} ${states === 1 ? "state" : "states"}. ` : "";
  return [
    verdict === "undecided" && note(text),
    ...warnings.map((warning) => note(`Warning: ${warning}`)),
    note(size + (conditions.length ? `Assuming ${conditions.join("; ")}.` : "")),
    verdict === "fails" && make("button", { onclick: () => showCounterexample(text) }, "Open the counterexample"),
  ];
}

/** @param {Property} property */
function row(property) {
  const { title, finding, isWanted } = property;
  const verdict = finding?.verdict ?? (property === running ? "proving" : isWanted ? "waiting" : null);
  const status = verdict
    ? make("span", { className: `verdict is-${verdict}` }, verdict)
    : make("button", { onclick: () => prove([property]), ariaLabel: `Prove: ${title}` }, "Prove");
  const head = make("div", { className: "finding-head" }, make("span", {}, ...prose(title)), status);
  return make("div", { className: "property" }, head, ...(finding ? details(finding) : []));
}

function render() {
  const count = (/** @type {string} */ verdict) => properties.filter((it) => it.finding?.verdict === verdict).length;
  const tally = [`${count("holds")} of ${properties.length} proved`, count("fails") && `${count("fails")} failed`];
  setText(find("proof-tally", HTMLElement), properties.length ? tally.filter(Boolean).join(", ") : "");
  setText(find("proof-progress", HTMLElement), "");
  find("prove-all", HTMLElement).hidden = Boolean(running) || properties.every(({ finding }) => finding);
  find("prove-stop", HTMLElement).hidden = !running;
  paint(find("properties", HTMLElement), [properties, remarks, running?.title], () => [
    ...properties.map(row),
    ...remarks.map((remark) => make("p", { className: "note" }, ...prose(remark))),
  ]);
}

const HINT = 'This chart states no property. Write one above it, such as `@Invariant "health >= 0"`.';

/** Counts the changes of the text. */
let version = 0;

async function list() {
  const asked = version;
  /** @type {{titles: string[], ignored: string[]}} */
  const { titles, ignored } = await questions.ask({ ask: "properties", main }).catch((error) => {
    return { titles: [], ignored: [messageOf(error)] };
  });
  if (asked !== version) return;
  properties = titles.map((title) => ({ title }));
  remarks = titles.length || ignored.length ? ignored : [HINT];
  find("properties", HTMLElement).inert = false;
  // The buttons of the last list must go, even if they read the same.
  paint(find("properties", HTMLElement), null, () => []);
  render();
}

// A verdict is only true of the text that it was found for.
listeners.texts.push(() => {
  version += 1;
  stop();
  properties = properties.map(({ title }) => ({ title }));
  find("properties", HTMLElement).inert = true;
  render();
  clearTimeout(timer);
  timer = setTimeout(list, 400);
});

find("prove-all", HTMLElement).onclick = async () => {
  panel.open = true;
  if (find("properties", HTMLElement).inert) {
    clearTimeout(timer);
    await list();
  }
  prove(properties);
};
find("prove-stop", HTMLElement).onclick = stop;
timer = setTimeout(list);
