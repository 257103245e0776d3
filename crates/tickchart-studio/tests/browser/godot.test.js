import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, copyExamples, launchBrowser, openStudio, startServer } from "./harness.js";

/** Runs the demo's elevator, and presses a button in it once there is a file called `press`. */
const PLAYER = `extends SceneTree

func _initialize() -> void:
	change_scene_to_file("res://demo/elevator/elevator.tscn")

func _process(_delta: float) -> bool:
	if FileAccess.file_exists("res://press"):
		DirAccess.remove_absolute("res://press")
		current_scene.get_node("Call2").pressed.emit()
	return false
`;

const browser = await launchBrowser();
after(() => browser.close());

test("attach to the Godot demo while it runs", async (t) => {
  assert(process.env.GODOT, "set GODOT to the engine's executable, as scripts/suites/studio does");
  const folder = copyExamples(t);
  const project = join(folder, "game");
  mkdirSync(join(project, ".godot"), { recursive: true });
  for (const part of ["addons", "demo", "project.godot", ".godot/extension_list.cfg"]) {
    cpSync(join(ROOT, "godot-addon", part), join(project, part), { recursive: true });
  }
  cpSync(join(ROOT, "examples"), join(project, "examples"), { recursive: true });
  writeFileSync(join(project, "player.gd"), PLAYER);
  const home = join(folder, "home");
  const env = { ...process.env, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home };
  const engine = ["--path", project, "--headless"];
  execFileSync(process.env.GODOT, [...engine, "--import"], { env, stdio: "pipe", timeout: 600000 });
  const playing = [...engine, "--max-fps", "60", "--script", "player.gd", "--", "--tickchart-debugger"];
  const game = await startServer(t, process.env.GODOT, playing, { env });

  const studio = await openStudio(t, browser, folder, ["elevator.sctx", "--attach", game.address]);
  const { page, press, shows, showsStates, clickState, clickArrow } = studio;
  await shows(".actor[aria-pressed=true]", /Elevator\/Chart/);
  await showsStates(".is-on", ["Idle"]);
  await shows(".line.is-on", /initial state Idle/);
  await clickArrow("served < accepted");
  await shows("#reason", /served < accepted is false \(served = 0, accepted = 0\)/);

  await clickState("Open");
  await press("Set breakpoint");
  await showsStates(".has-breakpoint", ["Open"]);
  writeFileSync(join(project, "press"), "");
  await shows("#status", /breakpoint: Open/);
  await showsStates(".is-on", ["Stopped", "Open"]);
  await shows("[data-variable=floor] output", /^2$/);
  await press("Back");
  await showsStates(".is-on", ["Moving"]);
  await press("Go live");
  await showsStates(".is-on", ["Idle"]);

  await page.getByLabel("Find an actor by name").fill("nobody");
  await shows(".actor", /^Whole crowd$/);
  await press("Whole crowd");
  await shows(".count.is-on", /^1$/);
  await game.stop();
  await shows("#game-note", /The game is gone/);
});
