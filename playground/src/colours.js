// Colours the text. They come from the compiler's own tree, and from CodeMirror for XML and the comments of the rest.

/** @import {DecorationSet, ViewUpdate} from "@codemirror/view" */
/** @import {Colour} from "./requests.js" */
import { xml } from "@codemirror/lang-xml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { spanOf } from "./files.js";
import { ask } from "./questions.js";

/** Decorations that are set from outside, and move with the text until they are set again. */
export function decorations() {
  /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
  const set = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (old, { effects, changes }) => effects.find((effect) => effect.is(set))?.value ?? old.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  return { set, field };
}

const colours = decorations();

/** @param {string} path */
function fromCompiler(path) {
  return ViewPlugin.define((view) => {
    let [isBusy, isShown] = [false, true];
    async function refresh() {
      if (isBusy) return;
      const text = view.state.doc;
      isBusy = true;
      /** @type {Colour[]} */
      const found = await ask(path, "colours").catch(() => []);
      isBusy = false;
      if (!isShown) return;
      if (text !== view.state.doc) return refresh();
      const marks = found.flatMap(({ range, kind }) => {
        const { from, to } = spanOf(text, range);
        return from < to ? Decoration.mark({ class: `colour-${kind}` }).range(from, to) : [];
      });
      view.dispatch({ effects: colours.set.of(Decoration.set(marks, true)) });
    }
    refresh();
    return { update: ({ docChanged }) => docChanged && refresh(), destroy: () => (isShown = false) };
  });
}

const XML = HighlightStyle.define([
  { tag: tags.tagName, class: "colour-Keyword" },
  { tag: tags.attributeName, class: "colour-Signal" },
  { tag: tags.attributeValue, class: "colour-String" },
  { tag: [tags.comment, tags.processingInstruction], class: "colour-Comment" },
]);

/** For `.fsm` files and traces. */
const LINES = new MatchDecorator({
  regexp: /(^\s*(?:#|;|\/\/).*)|(^\s*\[.*\])|"[^"]*"/g,
  decoration: (match) => Decoration.mark({ class: `colour-${match[1] ? "Comment" : match[2] ? "State" : "String"}` }),
});
const byLines = ViewPlugin.define(
  (view) => ({
    marks: LINES.createDeco(view),
    update(/** @type {ViewUpdate} */ update) {
      this.marks = LINES.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

/** @param {string} path */
export function colouring(path) {
  if (/\.(sctx|behavior)$/i.test(path)) return [colours.field, fromCompiler(path)];
  return /\.(scxml|scmx|xml)$/i.test(path) ? [xml(), syntaxHighlighting(XML)] : byLines;
}
