"""Builds the playground's site: the module, the JavaScript that loads it, and the page. It needs Node.js and npm."""

import json
import os
import shutil
from pathlib import Path

import tools
from binaries import PLAYGROUND, neutral_paths
from notices import licence_texts
from platforms import ROOT, Platform, toolchain_for

SOURCE = ROOT / "playground"


def build(platform: Platform, is_optimised: bool, work: Path, folder: Path) -> None:
    [target] = platform.targets
    toolchain = toolchain_for(platform, target)
    profile, output = ("web", "web") if is_optimised else ("dev", "debug")
    options = ["--locked", "--profile", profile, "--target", target, "--target-dir", str(work / target)]
    environment = os.environ | toolchain.environment | (neutral_paths() if is_optimised else {})
    tools.run("cargo", "build", *options, *toolchain.cargo_options, *PLAYGROUND.selection, env=environment)

    # Unoptimised, this tool would take longer over each module than it takes to compile once.
    quick = ["--config=profile.dev.opt-level=1", "--config=profile.dev.debug-assertions=false"]
    tool = ["cargo", "run", "--locked", "--quiet", "-p", "tickchart-web-bindings", *quick]
    module = work / target / target / output / "tickchart_playground.wasm"
    tools.run(*tool, "--target-dir", work / "web-bindings", module, SOURCE / "generated")

    tools.npm_install(SOURCE)
    shutil.rmtree(folder, ignore_errors=True)
    tools.run("node", SOURCE / "build.js", folder)
    (folder / "NPM-NOTICES.txt").write_text(notices(), encoding="utf-8")


def notices() -> str:
    packages = json.loads((SOURCE / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    sections = ["main.js holds the npm packages below."]
    for path, package in packages.items():
        if path and not package.get("dev"):
            name, licence = path.rpartition("node_modules/")[2], package["license"]
            texts = licence_texts({"name": name, "license": licence, "manifest_path": SOURCE / path / "package.json"})
            sections += [f"{'=' * 80}\n{name} {package['version']} ({licence})", *texts]
    return "\n\n".join(sections) + "\n"
