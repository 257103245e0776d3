"""Builds one part of Tickchart for one platform, and leaves in a folder the files that are shipped."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from platforms import ROOT, Platform, output_of, rust_sysroot, toolchain_for

GODOT_MANIFEST = ROOT / "godot-addon/addons/tickchart/tickchart.gdextension"


@dataclass(frozen=True)
class Part:
    name: str
    # What picks it for Cargo.
    selection: tuple[str, ...]

    def is_for(self, platform: Platform) -> bool:
        if self == PLAYGROUND or platform.system == "web":
            return self == PLAYGROUND and platform.system == "web"
        if self == EXTENSION:
            return f"bin/{platform.name}/" in GODOT_MANIFEST.read_text(encoding="utf-8")
        return self != COMMAND or platform.is_desktop

    def files(self, platform: Platform) -> list[str]:
        """What Cargo builds."""
        if self == COMMAND:
            return [platform.executable("tickchart")]
        if self == EXTENSION:
            return [platform.shared_library("tickchart_godot")]
        # iOS links statically, and MSVC cannot link a static library of MinGW.
        shared = [platform.shared_library("tickchart")] * (platform.system != "ios")
        return shared + ["libtickchart.a"] * (platform.system != "windows")


LIBRARY = Part("library", ("-p", "tickchart-capi"))
SMALL_LIBRARY = Part("small-library", ("-p", "tickchart-capi", "--no-default-features"))
EXTENSION = Part("extension", ("-p", "tickchart-godot"))
COMMAND = Part("command", ("-p", "tickchart-cli"))
PLAYGROUND = Part("playground", ("-p", "tickchart-playground"))


def build(part: Part, platform: Platform, profile: str, work: Path, folder: Path) -> None:
    outputs = [run_cargo(part, platform, target, profile, work / target) for target in platform.targets]
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in part.files(platform):
        if len(outputs) > 1:
            output_of("lipo", "-create", *(output / name for output in outputs), "-output", folder / name)
        else:
            shutil.copy(outputs[0] / name, folder)
    if part in (LIBRARY, SMALL_LIBRARY) and platform.system == "linux":
        hide_rust_symbols(folder / "libtickchart.a")
    if part in (LIBRARY, SMALL_LIBRARY) and platform.system == "windows":
        write_import_library(folder / "tickchart.lib")


def neutral_paths() -> dict[str, str]:
    """So that messages do not hold the paths of the machine that built them."""
    places = {Path.home(): "~", Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")): "cargo"}
    flags = [f"--remap-path-prefix={place}={name}" for place, name in places.items()]
    return {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}


def run_cargo(part: Part, platform: Platform, target: str, profile: str, work: Path) -> Path:
    """Each target has its own folder, since a change of toolchain would rebuild the macros that they share."""
    toolchain = toolchain_for(platform, target)
    environment = os.environ | toolchain.environment | neutral_paths()
    environment["CARGO_INCREMENTAL"] = "0"

    command = ["cargo", "rustc", "--locked", "--profile", profile, "--target", target, "--target-dir", str(work)]
    command += [*toolchain.cargo_options, *part.selection]
    command += ["--bin", "tickchart"] if part == COMMAND else ["--lib"]
    command += ["--crate-type", "staticlib"] * (part.files(platform) == ["libtickchart.a"])
    links = toolchain.link_options + ([] if part == COMMAND else naming_options(platform, part.files(platform)[0]))
    command += ["--", "-Cstrip=symbols", *(f"-Clink-arg={option}" for option in links)]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    return work / target / ("debug" if profile == "dev" else profile)


def naming_options(platform: Platform, library: str) -> list[str]:
    """Without a name of its own, a library is looked for where it lay when the game was linked."""
    if platform.system == "macos":
        return [f"-Wl,-install_name,@rpath/{library}"]
    return [f"-Wl,-soname,{library}"] if platform.system in ("linux", "android") else []


def header_functions() -> list[str]:
    code = re.sub(r"//.*", "", (ROOT / "include/tickchart.h").read_text(encoding="utf-8"))
    return sorted(set(re.findall(r"\b(tickchart_\w+)\(", code)))


def hide_rust_symbols(archive: Path) -> None:
    """Makes one object with no globals but the header's, so that a game can link another library of Rust too."""
    with tempfile.TemporaryDirectory() as scratch:
        merged, names = Path(scratch) / "tickchart.o", header_functions()
        roots = [f"--undefined={name}" for name in names]
        output_of("ld", "--relocatable", "--gc-sections", "--force-group-allocation", *roots, archive, "-o", merged)
        kept = [f"--keep-global-symbol={name}" for name in names]
        output_of("objcopy", *kept, "--strip-debug", "--remove-section=.llvm*", merged)
        # In a pass of its own, since it goes by which symbols are local.
        output_of("objcopy", "--strip-unneeded", merged)
        archive.unlink()
        output_of("ar", "crsD", archive, merged)


def write_import_library(library: Path) -> None:
    """LLVM's format, which both MSVC and MinGW read."""
    with tempfile.TemporaryDirectory() as scratch:
        exports = Path(scratch) / "tickchart.def"
        exports.write_text("\n".join(["LIBRARY tickchart.dll", "EXPORTS", *header_functions(), ""]))
        linker = rust_sysroot() / "lib/rustlib" / output_of("rustc", "--print", "host-tuple") / "bin/rust-lld"
        output_of(linker, "-flavor", "link", "/lib", "/machine:x64", f"/def:{exports}", f"/out:{library}")
