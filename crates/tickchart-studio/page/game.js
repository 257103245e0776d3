// The panel of an attached game: its charts, and their instances by name.

/** @import {Game, InstanceId, Choice} from "./types.js" */
import { find, make, paint, setText } from "./dom.js";
import { command, request } from "./server.js";
import { on, store } from "./store.js";

const chartList = find("charts", HTMLSelectElement);
const filterField = find("filter", HTMLInputElement);
const form = find("reattach", HTMLFormElement);

/** @param {Partial<Choice>} change */
function choose(change) {
  command("choose", { choice: { ...store.view?.game?.choice, filter: filterField.value, ...change } });
}

/** @param {Game} game */
function describe({ failure, charts, isGone, crowd }) {
  if (failure) return failure;
  if (!charts.length) return "Attached. Waiting for a chart to tick.";
  if (isGone) return "This actor's instance was destroyed.";
  return crowd && crowd.matching > crowd.listed.length
    ? `The first ${crowd.listed.length} of ${crowd.matching} actors.`
    : "";
}

/**
 * @param {InstanceId | null} instance
 * @param {string} name
 * @param {Choice} choice
 */
function actor(instance, name, choice) {
  const ariaPressed = String(String(instance) === String(choice.instance));
  const pick = () => choose({ instance });
  const slot = instance && make("span", { className: "note" }, `#${instance[0]}`);
  return make(
    "button",
    { className: "actor", ariaPressed, onpointerdown: pick, onclick: pick },
    make("span", {}, name),
    slot,
  );
}

chartList.onchange = () => choose({ chart: Number(chartList.value), instance: null });
filterField.oninput = () => choose({});
form.onsubmit = (event) => {
  event.preventDefault();
  filterField.value = "";
  request("attach", find("address", HTMLInputElement).value);
};

on(["view"], () => {
  const game = store.view?.game;
  if (!game) return;
  const { charts, choice, crowd, isConnected } = game;
  document.body.classList.add("is-attached");
  find("game", HTMLElement).hidden = false;
  form.hidden = isConnected;
  setText(find("game-note", HTMLElement), describe(game));
  chartList.hidden = filterField.hidden = !isConnected || !charts.length;
  paint(chartList, [charts.map(({ id }) => id), choice.chart], () => [
    !charts.some(({ id }) => id === choice.chart) &&
      make("option", { selected: true, disabled: true }, "Choose a chart"),
    ...charts.map(({ id, name }) => make("option", { value: String(id), selected: id === choice.chart }, name)),
  ]);
  const listed = isConnected ? crowd?.listed : undefined;
  paint(find("actors", HTMLElement), [listed, choice.instance], () =>
    listed
      ? [actor(null, "Whole crowd", choice), ...listed.map(([id, name]) => actor(id, name || "unnamed", choice))]
      : [],
  );
});
