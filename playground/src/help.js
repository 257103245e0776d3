// Diagnostics with their quick fixes, completion and hover.

/** @import {Completion, CompletionContext} from "@codemirror/autocomplete" */
/** @import {Diagnostic, Fix, Hover, Item, Range} from "./requests.js" */
import { acceptCompletion, autocompletion, snippet } from "@codemirror/autocomplete";
import { linter } from "@codemirror/lint";
import { hoverTooltip, keymap } from "@codemirror/view";
import { make, prose } from "#page/dom.js";
import { apply, positionOf, spanOf, texts, view } from "./files.js";
import { notice } from "./notice.js";
import { ask } from "./questions.js";

/**
 * Each fix is tried by compiling it, so they are only asked for when someone looks.
 * @param {string} path
 * @param {Range} range
 * @param {string} [message] Only those that cure this.
 */
export async function fixButtons(path, range, message) {
  const basis = texts();
  /** @type {Fix[]} */
  const fixes = await ask(path, "fixes", { range }).catch(() => []);
  const button = (/** @type {Fix} */ { title, change }) => {
    const onclick = () => {
      try {
        apply(change, basis);
      } catch (error) {
        notice(error);
      }
      view.focus();
    };
    return make("button", { className: "fix", onclick }, ...prose(title));
  };
  return fixes.filter(({ cures }) => !message || cures === message).map(button);
}

/** @param {string} path */
function diagnostics(path) {
  const source = async () => {
    const text = view.state.doc;
    /** @type {Diagnostic[]} */
    const found = await ask(path, "diagnostics").catch(() => []);
    return found.map(({ range, isError, message, remarks }) => ({
      ...spanOf(text, range),
      severity: /** @type {"error" | "warning"} */ (isError ? "error" : "warning"),
      message,
      renderMessage() {
        const notes = remarks.map((remark) => make("p", { className: "note" }, ...prose(remark)));
        const box = make("div", {}, make("p", {}, ...prose(message)), ...notes);
        fixButtons(path, range, message).then((buttons) => box.append(...buttons));
        return box;
      },
    }));
  };
  // The other files may have changed without this one.
  let linted = texts();
  const needsRefresh = () => {
    const before = linted;
    linted = texts();
    return before.size !== linted.size || [...linted].some(([path, text]) => before.get(path) !== text);
  };
  return linter(source, { delay: 200, needsRefresh });
}

/**
 * The paragraphs of some Markdown, of which only the code is marked.
 * @param {string} markdown
 */
function paragraphs(markdown) {
  return markdown.split(/```.*\n?/).flatMap(
    /** @returns {HTMLElement | HTMLElement[]} */ (part, index) => {
      if (index % 2) return make("pre", {}, part.trimEnd());
      return part.split(/\n\n+/).flatMap((it) => (it.trim() ? make("p", {}, ...prose(it)) : []));
    },
  );
}

/**
 * From the Language Server Protocol's way of writing a snippet to CodeMirror's.
 * @param {string} text
 */
function template(text) {
  return text.replace(/\\([$\\])|\$(\d+)/g, (_, escaped, number) => escaped ?? `\${${number}}`);
}

/**
 * @param {Item} item
 * @param {number} index
 * @returns {Completion}
 */
function option({ label, kind, detail, doc, text, snippet: blanks }, index) {
  return {
    label,
    type: kind,
    detail: detail === label ? undefined : detail,
    sortText: String(index).padStart(6, "0"),
    info: doc ? () => make("div", {}, ...paragraphs(doc)) : undefined,
    apply: blanks ? snippet(template(blanks)) : text,
  };
}

/** @param {string} path */
function completion(path) {
  const source = async (/** @type {CompletionContext} */ context) => {
    const { state, pos, explicit } = context;
    const last = state.sliceDoc(pos - 1, pos);
    if (!explicit && !/[\w.@"/( ]/.test(last)) return null;
    const question = { at: positionOf(state.doc, pos), followsSpace: !explicit && last === " " };
    /** @type {{range: Range, items: Item[]} | null} */
    const found = await ask(path, "completions", question).catch(() => null);
    if (!found) return null;
    const { from } = spanOf(state.doc, found.range);
    // After a whole word, Enter should start a line.
    const word = state.sliceDoc(from, pos);
    const fitting = found.items.filter(({ label }) => label.startsWith(word));
    if (!explicit && fitting.length && fitting.every(({ text, snippet }) => (snippet ?? text) === word)) return null;
    return { from, options: found.items.map(option) };
  };
  return [autocompletion({ override: [source], icons: false }), keymap.of([{ key: "Tab", run: acceptCompletion }])];
}

/** @param {string} path */
function hover(path) {
  return hoverTooltip(
    async ({ state: { doc: text } }, offset) => {
      /** @type {Hover | null} */
      const found = await ask(path, "hover", { at: positionOf(text, offset) }).catch(() => null);
      if (!found || text !== view.state.doc) return null;
      const { from, to } = spanOf(text, found.range);
      const dom = make(
        "div",
        { className: "hover" },
        found.code && make("pre", {}, found.code),
        ...paragraphs(found.doc),
      );
      return { pos: from, end: to, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}

/** @param {string} path */
export function helping(path) {
  return [diagnostics(path), completion(path), hover(path)];
}
