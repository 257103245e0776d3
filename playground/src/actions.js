// Format, rename, quick fixes and going to a definition.

/** @import {Range} from "./requests.js" */
import { keymap, showDialog } from "@codemirror/view";
import { find, make, toast } from "#page/dom.js";
import { apply, positionOf, show, shown, spanOf, texts, view } from "./files.js";
import { fixButtons } from "./help.js";
import { messageOf } from "./notice.js";
import { ask } from "./questions.js";

function cursor() {
  return positionOf(view.state.doc, view.state.selection.main.head);
}

async function format() {
  const basis = texts();
  apply(await ask(shown, "format"), basis);
}

async function rename() {
  const [path, at, basis] = [shown, cursor(), texts()];
  const input = { name: "name", value: await ask(path, "name", { at }), autocomplete: "off", spellcheck: "false" };
  const { result, close } = showDialog(view, { label: "New name", input, submitLabel: "Rename", focus: true });
  const form = await result;
  view.dispatch({ effects: close });
  view.focus();
  if (!form) return;
  const { change, notes } = await ask(path, "rename", { at, name: String(new FormData(form).get("name")).trim() });
  apply(change, basis);
  if (notes.length) toast(notes.join(" "), false);
}

async function fix() {
  const { from, to } = view.state.doc.lineAt(view.state.selection.main.head);
  const buttons = await fixButtons(shown, [positionOf(view.state.doc, from), positionOf(view.state.doc, to)]);
  if (!buttons.length) throw new Error("There is no quick fix for this line.");
  // The dialog would take Enter for itself, and press no button.
  buttons.forEach((button) => (button.onkeydown = (event) => void (event.key === "Enter" && event.stopPropagation())));
  const { result, close } = showDialog(view, { content: () => make("form", {}, ...buttons), focus: "button" });
  await result;
  view.dispatch({ effects: close });
}

async function goToDefinition() {
  /** @type {{path: string, range: Range} | null} */
  const found = await ask(shown, "definition", { at: cursor() });
  if (!found) return;
  show(found.path);
  view.dispatch({ selection: { anchor: spanOf(view.state.doc, found.range).from }, scrollIntoView: true });
}

/** @param {() => Promise<void>} action */
function command(action) {
  return () => {
    action().catch((error) => toast(messageOf(error), true));
    return true;
  };
}

find("format", HTMLElement).onclick = command(format);

export const acting = keymap.of([
  { key: "Shift-Alt-f", run: command(format) },
  { key: "F2", run: command(rename) },
  { key: "Mod-.", run: command(fix) },
  { key: "F12", run: command(goToDefinition) },
]);
