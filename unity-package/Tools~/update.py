"""update.py TICKCHART [--check]: writes the package's generated files, or fails if one is stale."""

import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

import bindings
import metas

TOOLS = Path(__file__).resolve().parent
PACKAGE = TOOLS.parent
ROOT = PACKAGE.parent
SAMPLES = {"Elevator": "elevator.sctx", "RollingBall": "rolling_ball.sctx", "Combo": "combo.sctx"}


def interop(header: bindings.Header) -> dict[Path, str]:
    return {
        PACKAGE / "Runtime/Core/Native.g.cs": bindings.native_source(header),
        PACKAGE / "Runtime/Core/Enums.g.cs": bindings.enums_source(header),
    }


def check_interop(header: bindings.Header) -> None:
    """The header may have more than the package binds, but nothing else."""
    for path, text in interop(header).items():
        bound = bindings.declarations(path.read_text(encoding="utf-8"))
        if wrong := "\n".join(sorted(bound - bindings.declarations(text))):
            sys.exit(f"{path.name} differs from tickchart.h; run `scripts/suites/unity update`:\n{wrong}")


def samples(tickchart: str) -> dict[Path, str]:
    files = {}
    scene = Template((TOOLS / "scene.unity.in").read_text())
    for sample, chart in SAMPLES.items():
        folder, source = PACKAGE / "Samples~" / sample, ROOT / "examples" / chart
        script = metas.guid_in(PACKAGE, f"Samples~/{sample}/{sample}Sample.cs")
        files[folder / f"{sample}.unity"] = scene.substitute(sample=sample, script=script)
        files[folder / "Resources" / chart] = source.read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as output:
            subprocess.run([tickchart, "gen", "csharp", source, "-o", output], check=True, stdout=subprocess.DEVNULL)
            files |= {folder / file.name: file.read_text(encoding="utf-8") for file in Path(output).iterdir()}
    return files


def apply(files: dict[Path, str], is_check: bool) -> list[Path]:
    stale = [path for path, text in files.items() if not path.exists() or path.read_text(encoding="utf-8") != text]
    for path in [] if is_check else stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], encoding="utf-8", newline="\n")
    return stale


def main() -> None:
    is_check = sys.argv[2:] == ["--check"]
    header = bindings.Header((ROOT / "include/tickchart.h").read_text(encoding="utf-8"))
    if is_check:
        check_interop(header)
    elif header.unread:
        sys.exit("bindings.py cannot translate these:\n" + "\n".join(header.unread))
    stale = apply(samples(sys.argv[1]) | ({} if is_check else interop(header)), is_check)
    stale += apply(metas.missing(PACKAGE), is_check)
    for orphan in metas.orphans(PACKAGE):
        stale.append(orphan)
        if not is_check:
            orphan.unlink()
    names = "".join(f"\n  {path.relative_to(ROOT)}" for path in stale)
    if stale and is_check:
        sys.exit(f"these are out of date; run `scripts/suites/unity update`:{names}")
    if stale:
        print(f"updated:{names}")


if __name__ == "__main__":
    main()
