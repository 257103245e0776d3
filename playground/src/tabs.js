// A tab for each file, and what can be done with the one on show.

/** @import {ProjectFile} from "./requests.js" */
import { find, make, paint, prose } from "#page/dom.js";
import { loadTrace } from "#page/toolbar.js";
import { keep, open } from "./drafts.js";
import { onChosen, read } from "./exchange.js";
import { add, listeners, main, project, remove, show, shown, states, view } from "./files.js";
import { compile } from "./host.js";
import { messageOf } from "./notice.js";
import { CHART, TRACE, checkProject } from "./project.js";

/** @param {string} path */
export async function runTrace(path) {
  await compile();
  await loadTrace(new File([states.get(path)?.doc.toString() ?? ""], path));
}

function runChart() {
  const next = { ...project(), main: shown };
  keep(next);
  open(history.state?.key && !window.onbeforeunload ? history.state : { project: next });
}

function render() {
  const tab = (/** @type {string} */ path) => {
    const title = path === main ? "This chart runs" : path;
    return make("button", { title, ariaPressed: String(path === shown), onclick: () => show(path) }, path);
  };
  paint(find("tabs", HTMLElement), [[...states.keys()], shown], () => [...states.keys()].map(tab));
  find("file-actions", HTMLElement).hidden = shown === main;
  find("run-chart", HTMLElement).hidden = !CHART.test(shown);
  find("run-trace", HTMLElement).hidden = !TRACE.test(shown);
  find("format", HTMLButtonElement).disabled = !/\.(sctx|behavior)$/i.test(shown);
}

listeners.tabs.push(render);
listeners.texts.push(render);
find("run-chart", HTMLElement).onclick = runChart;
find("run-trace", HTMLElement).onclick = () => runTrace(shown);
find("remove-file", HTMLElement).onclick = () => confirm(`Remove ${shown}? This cannot be undone.`) && remove(shown);

const dialog = find("adding", HTMLDialogElement);
const name = find("file-name", HTMLInputElement);
const refusal = find("file-refusal", HTMLElement);

/** @param {() => Promise<ProjectFile[]>} get */
async function addFiles(get) {
  try {
    const files = await get();
    const taken = files.find(({ path }) => states.has(path));
    if (taken) throw new Error(`there is a file \`${taken.path}\` already`);
    checkProject({ main, files: [...project().files, ...files] });
    files.forEach(({ path, text }) => add(path, text));
    dialog.close();
    view.focus();
  } catch (error) {
    refusal.replaceChildren(...prose(`That cannot be added: ${messageOf(error)}.`));
  }
}

find("add-file", HTMLElement).onclick = () => {
  name.value = "";
  refusal.replaceChildren();
  dialog.showModal();
};
find("new-file", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  const path = name.value.trim();
  addFiles(async () => [{ path: path.includes(".") ? path : `${path}.sctx`, text: "" }]);
};
find("add-chosen", HTMLElement).onclick = () => find("added", HTMLElement).click();
onChosen("added", (files) => addFiles(() => Promise.all(files.map(read))));
