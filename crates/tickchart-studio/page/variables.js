// The side panel: widgets for what the game would give the chart, and the values that the chart makes of it.

/** @import {Named, Role, Task, Value, Variable} from "./types.js" */
import { find, make, paint, setText } from "./dom.js";
import { editorFor, zeroOf } from "./editors.js";
import { eventRow, eventsSection } from "./events.js";
import { colourOf } from "./plots.js";
import { command, showUntilSeen } from "./server.js";
import { announce, isCrowd, on, store } from "./store.js";
import { isPlaying } from "./toolbar.js";

const panel = find("variables", HTMLElement);
/** Each brings one row up to date. @type {(() => void)[]} */
let updates = [];

/**
 * The latest value for a widget that has been sent, but is not yet in the view.
 * @param {string} label
 */
function sent(label) {
  return [...store.sent].findLast((values) => values.has(label))?.get(label);
}

/**
 * Only the tasks that wait for an answer show.
 * @param {Task[]} tasks
 */
function tasksSection(tasks) {
  const rows = tasks.map(({ state, name, succeeded, failed }) => {
    const place = make("span", { className: "note" }, ` in ${store.chart?.states[state].path}`);
    const answers = make("div", { className: "events" }, eventRow(succeeded, "Succeed"), eventRow(failed, "Fail"));
    return make("div", { className: "task" }, make("p", {}, make("code", {}, name), place), answers);
  });
  const none = make("p", { className: "note" }, "No task is running.");
  updates.push(() => {
    rows.forEach((row, at) => (row.hidden = !store.view?.frame?.running.includes(tasks[at].state)));
    none.hidden = rows.some((row) => !row.hidden);
  });
  return tasks.length ? [make("div", { id: "tasks" }, none, ...rows)] : [];
}

/** The events and answers that the next tick gets. */
function waitingSends() {
  const waiting = make("div", { id: "waiting" });
  const withdraw = (/** @type {number} */ index) => {
    store.pending.send.splice(index, 1);
    announce("pending");
  };
  updates.push(() =>
    paint(waiting, store.pending.send, () =>
      store.pending.send.map((sent, index) => {
        const text =
          typeof sent === "string"
            ? sent
            : `${sent.name}(${(typeof sent.data === "object" ? Object.values(sent.data) : [sent.data]).join(", ")})`;
        return make("button", { className: "chip", title: "Withdraw", onclick: () => withdraw(index) }, `${text} ×`);
      }),
    ),
  );
  return waiting;
}

/**
 * @param {Variable} variable
 * @param {number} index
 */
function plotButton({ name, identity }, index) {
  if (!store.chart?.columns.some((column) => column.variable === index)) return make("span");
  const button = make("button", { className: "plot", title: "Plot it", ariaLabel: `Plot ${name}` });
  button.onclick = () => {
    if (!store.plotted.delete(identity)) store.plotted.add(identity);
    announce("plots");
  };
  updates.push(() => {
    button.ariaPressed = String(store.plotted.has(identity));
    button.style.background = store.plotted.has(identity) ? colourOf(index) : "";
  });
  return button;
}

/**
 * @param {string} name
 * @param {Value} value
 */
function tune(name, value) {
  showUntilSeen(new Map([[name, value]]), command("tune", { name, value }));
}

/**
 * Says what the tick on show had in place of a tuned value, and offers to go back to that.
 * @param {string} name
 * @param {number} index
 */
function untuneButton(name, index) {
  const title = "Forget the value that you set";
  const button = make("button", { className: "untune", title, onclick: () => command("tune", { name }) });
  updates.push(() => {
    button.hidden = isPlaying() || !store.view?.tuned.some((it) => it.name === name && !it.isInFrame);
    setText(button, `↺ this tick has ${store.view?.frame?.texts[index] ?? "none"}`);
  });
  return button;
}

/**
 * @param {Variable} variable
 * @param {number} index
 */
function variableRow(variable, index) {
  const { name, role, type, range, doc } = variable;
  const row = make(
    "div",
    { className: "variable" },
    plotButton(variable, index),
    make("span", { title: doc || name }, name),
  );
  row.dataset.variable = name;
  if (store.view?.game || role === "output" || role === "local") {
    const output = row.appendChild(make("output"));
    updates.push(() => {
      const text = store.view?.frame?.texts[index] ?? "–";
      setText(output, text);
      output.className = type.name === "bool" ? `is-${text === "true"}` : "";
    });
    return row;
  }
  const editor = editorFor(name, type, range, () => {
    if (role === "parameter") return tune(name, editor.get());
    store.pending.set.set(name, editor.get());
    announce("pending");
  });
  row.append(editor.element, ...(role === "parameter" ? [untuneButton(name, index)] : []));
  updates.push(() => {
    const tuned = store.view?.tuned.find((it) => it.name === name);
    const chosen = store.pending.set.get(name) ?? sent(name) ?? tuned?.value;
    editor.show(chosen ?? store.view?.frame?.values[index] ?? zeroOf(type));
    row.classList.toggle("is-pending", store.pending.set.has(name) || tuned?.isInFrame === false);
  });
  return row;
}

/** @param {Named} query */
function queryRow({ name, type }) {
  const editor = editorFor(`${name}()`, type, null, () => {
    store.pending.returns.set(name, editor.get());
    announce("pending");
  });
  const row = make("div", { className: "variable" }, make("span"), make("span", {}, `${name}()`), editor.element);
  updates.push(() => {
    const answers = store.view?.frame?.answers ?? {};
    const chosen = store.pending.returns.get(name) ?? sent(`${name}()`);
    editor.show(chosen ?? (Object.hasOwn(answers, name) ? answers[name] : zeroOf(type)));
    row.classList.toggle("is-pending", store.pending.returns.has(name));
  });
  return row;
}

function build() {
  const { variables = [], signals = [], tasks = [], queries = [] } = store.chart ?? {};
  const rows = (/** @type {Role} */ role) =>
    variables.flatMap((variable, index) => (variable.role === role ? [variableRow(variable, index)] : []));
  const isSimulating = !store.view?.game;
  updates = [];
  const sections = {
    Tasks: isSimulating ? tasksSection(tasks) : [],
    Events: isSimulating ? eventsSection(signals) : [],
    Inputs: rows("input"),
    "The game's answers": isSimulating ? queries.map(queryRow) : [],
    Parameters: rows("parameter"),
    Outputs: rows("output"),
    Variables: rows("local"),
  };
  [sections.Events, sections.Tasks].find((content) => content.length > 0)?.push(waitingSends());
  return Object.entries(sections).map(
    ([title, content]) => content.length > 0 && make("section", {}, make("h2", {}, title), ...content),
  );
}

on(["document"], () => {
  const { variables, signals, tasks, queries } = store.chart ?? {};
  paint(panel, [variables, signals, tasks, queries], build);
});
on(["view", "pending", "plots"], () => {
  panel.hidden = isCrowd();
  updates.forEach((update) => update());
});
