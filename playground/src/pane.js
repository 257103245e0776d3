// Puts the editor together, and starts the studio's page beside it.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, getIndentUnit, indentService } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, countColumn } from "@codemirror/state";
import { EditorView, drawSelection, keymap, tooltips } from "@codemirror/view";
import { find } from "#page/dom.js";
import "./exchange.js";
import "./library.js";
import "./proofs.js";
import { acting } from "./actions.js";
import { colouring } from "./colours.js";
import { isExample, openFiles, states } from "./files.js";
import { helping } from "./help.js";
import { compile } from "./host.js";
import { following } from "./picture.js";
import { CHART, TRACE } from "./project.js";
import { runTrace } from "./tabs.js";
import { undoing } from "./undo.js";

/** A line keeps the indentation of the last, and gets more after `{` and less before `}`. */
const braces = [
  indentService.of((context, offset) => {
    const above = context.lineAt(offset, -1);
    const indent = countColumn(above.text.match(/^\s*/)?.[0] ?? "", context.state.tabSize);
    const steps = Number(/\{\s*$/.test(above.text)) - Number(/^\s*\}/.test(context.textAfterPos(offset)));
    return context.simulatedBreak === null ? undefined : Math.max(indent + steps * getIndentUnit(context.state), 0);
  }),
  EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
];

openFiles((path) => [
  CHART.test(path) ? [helping(path), acting] : [],
  /\.(sctx|behavior)$/i.test(path) ? braces : [],
  colouring(path),
  following,
  undoing,
  drawSelection(),
  bracketMatching(),
  closeBrackets(),
  tooltips({ parent: find("tips", HTMLElement) }),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": `The text of ${path}` }),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
]);

// The page has keys of its own, such as Space and R.
for (const element of document.querySelectorAll("#pane, #tips")) {
  element.addEventListener("keydown", (event) => event.stopPropagation());
}
// Those for editing are caught on the way down, and must not reach the picture behind a dialog.
addEventListener(
  "keydown",
  (event) => document.querySelector("#pane :modal") && event.stopImmediatePropagation(),
  true,
);
for (const dialog of document.querySelectorAll("#pane dialog")) {
  dialog.querySelector(".close")?.addEventListener("click", () => /** @type {HTMLDialogElement} */ (dialog).close());
}

const trace = isExample && [...states.keys()].find((path) => TRACE.test(path));
await (trace ? runTrace(trace) : compile());
find("loading", HTMLElement).remove();
await import("#page/main.js");
