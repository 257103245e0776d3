// Starts the panels, and keeps what belongs to the page as a whole.

import "./diagram.js";
import "./editing.js";
import "./game.js";
import "./inspector.js";
import "./keys.js";
import "./source.js";
import "./timeline.js";
import "./toolbar.js";
import "./variables.js";
import { drag, find, prose, setText } from "./dom.js";
import { follow } from "./server.js";
import { on, store } from "./store.js";

const banner = find("banner", HTMLElement);

/** @param {string | null | undefined} message */
function showBanner(message) {
  banner.hidden = !message;
  banner.replaceChildren(...prose(message ?? ""));
}

on(["document"], () => {
  const name = store.chart?.states[0].name;
  setText(find("title", HTMLElement), name ?? "Tickchart");
  document.title = name ? `${name} – Tickchart studio` : "Tickchart studio";
  const [error, ...others] = store.document?.problems.filter((problem) => problem.isError) ?? [];
  const location = error?.labels[0]?.location;
  const file = location && store.document?.files[location.file]?.path.replace(/^.*[/\\]/, "");
  const place = file ? ` in ${file}, line ${location.line}` : "";
  const more = others.length ? ` (and ${others.length} more)` : "";
  const advice = store.chart ? " The last version that compiled goes on." : "";
  showBanner(error ? `Error${place}: ${error.message}${more}.${advice}` : store.document?.pictureFailure);
});

/**
 * @param {string} id
 * @param {string} property
 * @param {(event: PointerEvent) => number} size
 */
function split(id, property, size) {
  const splitter = find(id, HTMLElement);
  splitter.onpointerdown = (down) => {
    down.preventDefault();
    drag(splitter, down, (event) => document.body.style.setProperty(property, `${Math.max(0, size(event))}px`));
  };
}

split("split-source", "--source", (event) => Math.min(event.clientX, innerWidth - 500));
split("split-timeline", "--timeline", (event) => Math.min(innerHeight - event.clientY, innerHeight - 200));

await follow();
showBanner("The studio has ended. Start it again, and open the new address that it prints.");
document.body.classList.add("has-ended");
