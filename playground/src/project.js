// What a playground may hold. Links and stored drafts are checked by the same rules.

/** @import {Project} from "./requests.js" */

export const CHART = /\.(sctx|behavior|scxml|scmx|xml|fsm)$/i;
export const TRACE = /\.(jsonl|ktrace|eso)$/i;
const HEADER = /\.h$/i;
const MOST_FILES = 1024;

/** @param {string} path */
export function checkPath(path) {
  const isPlain = path.length <= 200 && path.split("/").every((part) => /^(?!\.\.?$)[^\\\p{C}]+$/u.test(part));
  if (!isPlain) throw new Error("a file's name must be a relative path of at most 200 characters, without `..`");
  if (![CHART, TRACE, HEADER].some((kind) => kind.test(path))) {
    throw new Error(`\`${path}\` is no chart, trace or header; use a name such as \`door.sctx\``);
  }
}

/**
 * @param {any} value
 * @returns {Project}
 */
export function checkProject(value) {
  const isFile = (/** @type {any} */ file) => typeof file?.path === "string" && typeof file.text === "string";
  if (!Array.isArray(value?.files) || !value.files.every(isFile)) throw new Error("it holds no list of files");
  /** @type {Project} */
  const { main, files } = value;
  if (files.length > MOST_FILES) throw new Error(`it holds more than ${MOST_FILES} files`);
  const paths = new Set(files.map(({ path }) => path));
  paths.forEach(checkPath);
  if (paths.size < files.length) throw new Error("two of its files have the same name");
  if (!paths.has(main) || !CHART.test(main)) throw new Error("it holds no chart to run");
  return { main, files: files.map(({ path, text }) => ({ path, text })) };
}
