// The menu of drafts, starters and examples.

/** @import {Draft} from "./drafts.js" */
/** @import {Sample} from "./requests.js" */
import { find, make } from "#page/dom.js";
import examples from "../generated/examples.json";
import { drafts, forget, isOpen, open } from "./drafts.js";
import { engine } from "./questions.js";

/** @type {Sample} */
const EMPTY = {
  title: "An empty chart",
  project: { main: "chart.sctx", files: [{ path: "chart.sctx", text: "scchart Chart {}\n" }] },
};

/**
 * @param {string} name
 * @param {string} remark
 * @param {() => void} onclick
 */
function entry(name, remark, onclick) {
  return make("button", { className: "entry", onclick }, make("b", {}, name), make("span", {}, remark));
}

/** @param {Draft} draft */
function draftRow(draft) {
  const { main } = draft.project;
  const onclick = () => confirm(`Delete the draft of ${main}?`) && (forget(draft), showDrafts());
  const time = new Date(draft.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const choose = entry(main, isOpen(draft) ? `${time}, open now` : time, () => open({ key: draft.key }));
  const remove = !isOpen(draft) && make("button", { onclick, ariaLabel: `Delete ${main}` }, "Delete");
  return make("div", { className: "draft" }, choose, remove);
}

function showDrafts() {
  const rows = drafts().map(draftRow);
  find("drafts", HTMLElement).replaceChildren(...rows);
  find("drafts-section", HTMLElement).hidden = !rows.length;
}

/**
 * @param {string} id
 * @param {Sample[]} samples
 */
function showSamples(id, samples) {
  const isExample = id === "examples";
  const entries = samples.map(({ title, project }) => entry(project.main, title, () => open({ project, isExample })));
  find(id, HTMLElement).replaceChildren(...entries);
}

showSamples("starters", [EMPTY]);
showSamples("examples", examples);
find("browse", HTMLElement).onclick = async () => {
  showDrafts();
  find("library", HTMLDialogElement).showModal();
  showSamples("starters", [EMPTY, ...(await engine.ask({ ask: "starters" }).catch(() => []))]);
};
