"""Runs the tools that build what is written in JavaScript."""

import shutil
import subprocess
import sys
from pathlib import Path

from platforms import ROOT


def has_npm() -> bool:
    return all(map(shutil.which, ("node", "npm")))


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> None:
    """Standard output is for the archives' names."""
    subprocess.run(command, cwd=cwd, env=env, stdout=sys.stderr, check=True)


def npm_install(folder: Path) -> None:
    installed = folder / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (folder / "package-lock.json").stat().st_mtime:
        run("npm", "ci", cwd=folder)
