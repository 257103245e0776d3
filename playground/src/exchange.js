// Files in and out, and links.

/** @import {ProjectFile} from "./requests.js" */
import { find, setText } from "#page/dom.js";
import { loadTrace } from "#page/toolbar.js";
import { open } from "./drafts.js";
import { Engine } from "./engine.js";
import { project, shown, view } from "./files.js";
import { toFragment } from "./link.js";
import { messageOf, notice } from "./notice.js";
import { TRACE, checkPath, checkProject } from "./project.js";
import { engine } from "./questions.js";

const MOST_BYTES = 16 << 20;

/**
 * Takes every encoding that the compiler does.
 * @param {File} file
 * @returns {Promise<ProjectFile>}
 */
export async function read(file) {
  checkPath(file.name);
  if (file.size > MOST_BYTES) throw new Error(`\`${file.name}\` is larger than 16 MiB`);
  const text = await engine.ask({ ask: "decode" }, file).catch((cause) => {
    throw new Error(`\`${file.name}\`: ${messageOf(cause)}`, { cause });
  });
  return { path: file.name, text };
}

/**
 * The chart that runs is one that no other imports.
 * @param {File[]} chosen
 */
async function openFiles(chosen) {
  try {
    const files = await Promise.all(chosen.map(read));
    const other = new Engine(() => new Map(files.map(({ path, text }) => [path, text])));
    const main = await other.ask({ ask: "main" }).finally(() => other.stop());
    open({ project: checkProject({ main, files }) });
  } catch (error) {
    notice(`That cannot be opened: ${messageOf(error)}.`);
  }
}

/**
 * @param {string} id
 * @param {(files: File[]) => unknown} take
 */
export function onChosen(id, take) {
  const field = find(id, HTMLInputElement);
  field.onchange = () => {
    const files = [...(field.files ?? [])];
    field.value = "";
    if (files.length) take(files);
  };
}

find("open", HTMLElement).onclick = () => find("chosen", HTMLElement).click();
onChosen("chosen", openFiles);

/** @param {DragEvent} event */
function drop(event) {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!files.length) return;
  event.preventDefault();
  event.stopPropagation();
  if (files.length === 1 && TRACE.test(files[0].name)) loadTrace(files[0]);
  else openFiles(files);
}

addEventListener("drop", drop, { capture: true });

find("download", HTMLElement).onclick = () => {
  const link = document.createElement("a");
  link.download = shown.replace(/^.*\//, "");
  link.href = URL.createObjectURL(new Blob([view.state.doc.toString()], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
};

const address = find("link", HTMLInputElement);
const copy = find("copy", HTMLElement);

find("share", HTMLElement).onclick = async () => {
  try {
    address.value = location.origin + location.pathname + (await toFragment(project()));
    setText(copy, "Copy");
    find("sharing", HTMLDialogElement).showModal();
    address.select();
  } catch (error) {
    notice(`This cannot be shared as a link: ${messageOf(error)}. Download the files instead.`);
  }
};

copy.onclick = async () => {
  address.select();
  try {
    await navigator.clipboard.writeText(address.value);
    setText(copy, "Copied");
  } catch {
    // A page that is not served by HTTPS has no clipboard.
    setText(copy, "Press Ctrl+C");
  }
};
