"""What is in each archive."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import vsix
from binaries import COMMAND, EXTENSION, GODOT_MANIFEST, LIBRARY, PLAYGROUND, SMALL_LIBRARY, Part
from notices import write_licences
from platforms import ROOT, Failure, Platform

VERSION = re.findall(r'^version = "(.*)"', (ROOT / "Cargo.toml").read_text(encoding="utf-8"), re.MULTILINE)[0]
SDK_TEMPLATES = Path(__file__).resolve().parent / "c-sdk"
HEADERS = [ROOT / "include/tickchart.h", ROOT / "include/tickchart.hpp"]
SAMPLE_CHARTS = [ROOT / f"examples/{name}.sctx" for name in ("elevator", "rolling_ball", "combo")]
# The editor's systems load the library, and phones link it.
UNREAL_FOLDERS = {
    "windows-x86_64": "Win64",
    "linux-x86_64": "Linux",
    "macos": "Mac",
    "android-arm64": "Android/arm64-v8a",
    "ios": "IOS",
}
# What Rust's standard library needs of each system, for those who link statically.
SYSTEM_LIBRARIES = {"linux": "pthread dl m rt", "android": "dl log m", "macos": "iconv", "ios": "iconv"}

# The folder with each platform's binaries.
Binaries = dict[Platform, Path]


@dataclass(frozen=True)
class Product:
    name: str
    part: Part
    # Fills the archive's top folder.
    lay_out: Callable[[Path, Binaries], None]
    # Without one, each platform has an archive, whose top folder has the archive's name.
    top_folder: str | None = None

    def is_for(self, platform: Platform) -> bool:
        if self.name == "unreal":
            return platform.name in UNREAL_FOLDERS
        return self.part.is_for(platform) and (self.name, platform.name) != ("unity", "linux-arm64")


def copy_into(folder: Path, *files: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def copy_tree(source: str, folder: Path, *left_out: str) -> None:
    shutil.copytree(ROOT / source, folder, ignore=shutil.ignore_patterns(".*", *left_out), dirs_exist_ok=True)


def require_version(manifest: Path, found: str) -> None:
    if found != VERSION:
        raise Failure(f"{manifest.name} has version {found}, and Cargo.toml {VERSION}")


def lay_out_godot(top: Path, binaries: Binaries) -> None:
    copy_tree("godot-addon/addons/tickchart", top, "bin")
    shutil.copy(ROOT / "docs/godot.md", top / "README.md")
    require_version(top / "plugin.cfg", re.findall(r'version\s*=\s*"(.*)"', (top / "plugin.cfg").read_text())[0])
    for platform, folder in binaries.items():
        copy_into(top / "bin" / platform.name, *folder.iterdir())

    # For a platform that is not named, Godot says that the extension has no library.
    def is_packed(line: str) -> bool:
        return all((top / path).exists() for path in re.findall(r'"(bin/[^"]*)"', line))

    manifest = top / GODOT_MANIFEST.name
    manifest.write_text("".join(filter(is_packed, manifest.read_text().splitlines(keepends=True))))


def lay_out_unity(top: Path, binaries: Binaries) -> None:
    copy_tree("unity-package", top, "Tests~", "Tools~", "Plugins", "Plugins.meta")
    shutil.copy(ROOT / "docs/unity.md", top / "README.md")
    require_version(top / "package.json", json.loads((top / "package.json").read_text())["version"])
    for platform, folder in binaries.items():
        copy_into(top / "Plugins" / platform.name, folder / LIBRARY.files(platform)[0])
    subprocess.run([sys.executable, ROOT / "unity-package/Tools~/metas.py", top], check=True)


def lay_out_unreal(top: Path, binaries: Binaries) -> None:
    copy_tree("unreal-plugin", top, "Tests", "Binaries", "Intermediate", "*.dll", "*.so", "*.dylib", "*.a")
    shutil.copy(ROOT / "docs/unreal.md", top / "README.md")
    require_version(top / "Tickchart.uplugin", json.loads((top / "Tickchart.uplugin").read_text())["VersionName"])
    third_party = top / "Source/ThirdParty/TickchartLibrary"
    copy_into(third_party / "include", *HEADERS)
    copy_into(top / "Samples/TickchartSamples/Charts", *SAMPLE_CHARTS)
    for platform, folder in binaries.items():
        library = platform.shared_library("tickchart") if platform.is_desktop else "libtickchart.a"
        copy_into(third_party / UNREAL_FOLDERS[platform.name], folder / library)


def lay_out_sdk(top: Path, binaries: Binaries) -> None:
    [(platform, folder)] = binaries.items()
    copy_into(top / "include", *HEADERS)
    for file in folder.iterdir():
        copy_into(top / ("bin" if file.suffix == ".dll" else "lib"), file)
    copy_into(top / "examples", ROOT / "examples/host.c", ROOT / "examples/door.sctx", SDK_TEMPLATES / "CMakeLists.txt")
    copy_into(top, SDK_TEMPLATES / "README.md")

    system_libraries = SYSTEM_LIBRARIES.get(platform.system, "").split()
    values = {
        "VERSION": VERSION,
        "SHARED_LIBRARY": platform.shared_library("tickchart"),
        "SYSTEM_LIBRARIES": ";".join(system_libraries),
        "SYSTEM_FLAGS": " ".join(f"-l{name}" for name in system_libraries),
    }
    for template in SDK_TEMPLATES.glob("*.in"):
        file = top / ("lib/pkgconfig" if template.stem.endswith(".pc") else "lib/cmake/tickchart") / template.stem
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(re.sub(r"@(\w+)@", lambda match: values[match[1]], template.read_text()))


def copy_command(top: Path, binaries: Binaries) -> None:
    [folder] = binaries.values()
    copy_into(top, *folder.iterdir())
    # Moving a file between machines can drop its mode.
    for program in folder.iterdir():
        (top / program.name).chmod(0o755)


def lay_out_command(top: Path, binaries: Binaries) -> None:
    copy_command(top, binaries)
    copy_tree("examples", top / "examples", "*.c", "*.cpp")


def lay_out_vscode(top: Path, binaries: Binaries) -> None:
    copy_command(top / "bin", binaries)
    require_version(top / "package.json", vsix.add_extension(top))


def lay_out_playground(top: Path, binaries: Binaries) -> None:
    [folder] = binaries.values()
    copy_into(top, *folder.iterdir())


PRODUCTS = {
    each.name: each
    for each in [
        Product("c-sdk", LIBRARY, lay_out_sdk),
        Product("c-sdk-small", SMALL_LIBRARY, lay_out_sdk),
        Product("unity", LIBRARY, lay_out_unity, "package"),
        Product("unreal", LIBRARY, lay_out_unreal, "Tickchart"),
        Product("godot", EXTENSION, lay_out_godot, "addons/tickchart"),
        Product("cli", COMMAND, lay_out_command),
        Product("vscode", COMMAND, lay_out_vscode),
        Product("playground", PLAYGROUND, lay_out_playground, "playground"),
    ]
}


def write_archives(product: Product, binaries: Binaries, output: Path, compression: int) -> Iterator[Path]:
    name = f"tickchart-{product.name}-{VERSION}"
    if product.top_folder is None:
        groups = {f"{name}-{platform.name}": {platform: folder} for platform, folder in binaries.items()}
    else:
        groups = {name: binaries} if binaries else {}
    for stem, group in groups.items():
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(scratch) / (product.top_folder or stem)
            top.mkdir(parents=True)
            write_licences(top, product.part, list(group))
            product.lay_out(top, group)
            if product.name == "vscode":
                [platform] = group
                yield from vsix.pack(top, platform, output / name)
                continue
            # Unity's package manager reads nothing else.
            archive = output / (f"{stem}.tgz" if product.name == "unity" else f"{stem}.zip")
            compress(Path(scratch), archive, compression)
            yield archive


def compress(folder: Path, archive: Path, level: int) -> None:
    def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname, entry.mtime = 0, 0, "", "", int(entry.mtime)
        return entry

    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if archive.suffix == ".tgz":
        with tarfile.open(archive, "w:gz", compresslevel=level) as tar:
            for file in files:
                tar.add(file, file.relative_to(folder), filter=without_owner)
    else:
        with zipfile.ZipFile(
            archive, "w", zipfile.ZIP_DEFLATED, compresslevel=level, strict_timestamps=False
        ) as zipped:
            for file in files:
                zipped.write(file, file.relative_to(folder))
