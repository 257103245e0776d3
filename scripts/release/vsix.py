"""Packs the VS Code extension around the command. It needs Node.js and npm."""

import json
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from platforms import ROOT, Platform
from tools import npm_install, run

SOURCE = ROOT / "editors/vscode"
# VS Code has no name for a universal binary, so macOS gets two archives.
TARGETS = {
    "linux-x86_64": ["linux-x64"],
    "linux-arm64": ["linux-arm64"],
    "windows-x86_64": ["win32-x64"],
    "macos": ["darwin-arm64", "darwin-x64"],
}


@cache
def bundle() -> None:
    npm_install(SOURCE)
    run("node", "build.js", cwd=SOURCE)


def add_extension(top: Path) -> str:
    """Puts the extension beside the files that are there already, and gives its version."""
    bundle()
    manifest = json.loads((SOURCE / "package.json").read_text(encoding="utf-8"))
    for source in [SOURCE / "README.md", *(each for pattern in manifest["files"] for each in SOURCE.glob(pattern))]:
        if source.is_dir():
            shutil.copytree(source, top / source.name)
        else:
            shutil.copy(source, top)
    manifest["files"] = sorted(path.name for path in top.iterdir())
    (top / "package.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    return str(manifest["version"])


def pack(top: Path, platform: Platform, stem: Path) -> Iterator[Path]:
    vsce = SOURCE / "node_modules/@vscode/vsce/vsce"
    options = ["--no-dependencies", "--allow-missing-repository", "--skip-license"]
    for target in TARGETS[platform.name]:
        archive = stem.with_name(f"{stem.name}-{target}.vsix")
        run("node", vsce, "package", *options, "--target", target, "--out", archive, cwd=top)
        yield archive
