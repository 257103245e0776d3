// Which project this tab shows, and the drafts that the browser keeps. A project becomes a draft at its first change.
// Opening another loads the page anew, under a new entry of the tab's history, so Back returns to the last one.

/** @import {Project, Sample} from "./requests.js" */
import examples from "../generated/examples.json";
import { fromFragment } from "./link.js";
import { messageOf, notice } from "./notice.js";
import { checkProject } from "./project.js";

/** @typedef {{key: string, time: number, project: Project}} Draft */
/** @typedef {{project: Project, isExample?: boolean}} Start */

const PREFIX = "tickchart-playground/";

/** This tab's draft, and what the tab last saw stored for it. @type {{key: string, stored: string | null} | null} */
let own = null;

/** @returns {Draft[]} The latest first. */
export function drafts() {
  const read = (/** @type {string} */ key) => {
    try {
      const { time, project } = JSON.parse(localStorage.getItem(key) ?? "");
      return [{ key, time: Number(time), project: checkProject(project) }];
    } catch {
      return [];
    }
  };
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap(read).sort((a, b) => b.time - a.time);
  } catch {
    // The browser allows no storage. The first change says so.
    return [];
  }
}

/** @param {Draft} draft */
export function isOpen({ key }) {
  return key === own?.key;
}

/** @param {Draft} draft */
export function forget({ key }) {
  localStorage.removeItem(key);
}

/** @param {Project} project */
export function keep(project) {
  try {
    // If another tab has changed the draft meanwhile, both versions stay.
    const known = own && localStorage.getItem(own.key) === own.stored ? own.key : null;
    const key = known ?? PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
    const stored = JSON.stringify({ time: Date.now(), project });
    localStorage.setItem(key, stored);
    own = { key, stored };
    if (history.state?.key !== key) history.replaceState({ key }, "", location.pathname);
    window.onbeforeunload = null;
  } catch {
    notice("The browser will not store this text, so download it before you leave. Deleting drafts may make room.");
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

/** @param {Start | {key: string}} wanted */
export function open(wanted) {
  history.pushState(wanted, "", location.pathname);
  location.reload();
}

/** @returns {Promise<Start>} */
export async function start() {
  if (history.state?.project) return history.state;
  if (location.hash.length > 1) {
    try {
      return { project: await fromFragment(location.hash) };
    } catch (error) {
      notice(`The link cannot be opened: ${messageOf(error)}.`);
    }
  }
  const all = drafts();
  const draft = all.find(({ key }) => key === history.state?.key) ?? all.at(0);
  if (draft) {
    own = { key: draft.key, stored: localStorage.getItem(draft.key) };
    if (!location.hash) history.replaceState({ key: draft.key }, "");
    return { project: draft.project };
  }
  const first = /** @type {Sample} */ (examples.find(({ project }) => project.main === "guard.sctx"));
  return { project: first.project, isExample: true };
}

// This also comes when a link is pasted over the address, which differs only in its fragment.
window.onpopstate = () => location.reload();
