// Carries the requests of the studio's page to a worker, and gives that the text whenever it changes.

/** @import {Request} from "./requests.js" */
import { host } from "#page/host.js";
import { Engine, Stopped } from "./engine.js";
import { apply, listeners, main, texts } from "./files.js";
import { notice } from "./notice.js";
import { redo, undo } from "./undo.js";

/** How long typing must rest before the picture follows, in milliseconds. */
const PAUSE = 200;

const engine = new Engine(texts);

/** The page asks for the next view as soon as it has one, so it waits for this. */
let news = Promise.withResolvers();
/** Whether the worker is not the one whose revisions the page knows. */
let isRestarted = false;
let isOutdated = true;
/** @type {Promise<void> | null} */
let compiling = null;
let timer = 0;

/**
 * Asks for something that may change the view.
 * @param {Request} request
 * @param {string | Blob} [body]
 */
function change(request, body) {
  return engine.ask(request, body).finally(() => news.resolve(null));
}

async function compileLatest() {
  while (isOutdated) {
    isOutdated = false;
    await change({ ask: "compile", main }).catch((error) => error instanceof Stopped || notice(error));
  }
  compiling = null;
}

/** Waits until the worker has the present text. Versions that come during a layout are skipped, but for the last. */
export async function compile() {
  clearTimeout(timer);
  if (isOutdated) compiling ??= compileLatest();
  await compiling;
}

listeners.texts.push(() => {
  isOutdated = true;
  clearTimeout(timer);
  timer = setTimeout(compile, PAUSE);
});

// The new worker has no chart until it is asked to compile. A text that has trapped would only trap again.
engine.onTrap = (request, hasNewText) => {
  isRestarted = true;
  if (hasNewText || (request?.ask === "post" && request.path !== "view")) isOutdated = true;
  compile();
  news.resolve(null);
};

/** @param {string} known */
async function view(known) {
  // Without a revision it is the first request, or one beside those that keep the page up to date.
  const { revision } = JSON.parse(known);
  if (revision) await news.promise;
  for (;;) {
    const body = isRestarted ? "{}" : known;
    if (revision !== undefined) [news, isRestarted] = [Promise.withResolvers(), false];
    try {
      return (await engine.ask({ ask: "post", main, path: "view" }, body)).answer;
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
    }
  }
}

host.post = async (path, body) => {
  if (path === "view") return view(String(body));
  const basis = texts();
  const edited = await change({ ask: "post", main, path }, body);
  if (edited.change.length) {
    apply(edited.change, basis);
    await compile();
  }
  return edited.answer;
};
host.canEdit = async () => true;
host.undo = async () => {
  if (!undo().length) throw new Error("there is nothing to undo");
  await compile();
};
host.redo = async () => {
  if (!redo().length) throw new Error("there is nothing to redo");
  await compile();
};
