"""The .meta files of the package. A GUID follows from the path that the file first had."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

TAIL = "  userData: \n  assetBundleName: \n  assetBundleVariant: \n"
IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".json": "PackageManifestImporter",
    ".md": "TextScriptImporter",
    ".txt": "TextScriptImporter",
}
# A folder under Plugins: the editor's system (if it loads the library), the processor, and the build platform.
PLATFORMS = {
    "windows-x86_64": ("Windows", "x86_64", "Standalone: Win64"),
    "linux-x86_64": ("Linux", "x86_64", "Standalone: Linux64"),
    "macos": ("OSX", "AnyCPU", "Standalone: OSXUniversal"),
    "android-arm64": (None, "ARM64", "Android: Android"),
    "android-arm32": (None, "ARMv7", "Android: Android"),
    "android-x86_64": (None, "X86_64", "Android: Android"),
    "ios": (None, "ARM64", "iPhone: iOS"),
}


def guid_of(relative: str) -> str:
    return hashlib.sha256(f"com.tickchart.statecharts/{relative}".encode()).hexdigest()[:32]


def platform_entry(key: str, is_enabled: bool, settings: dict[str, str]) -> str:
    lines = "".join(f"\n        {name}: {value}" for name, value in settings.items()) or " {}"
    return f"  - first:\n      {key}\n    second:\n      enabled: {int(is_enabled)}\n      settings:{lines}\n"


def plugin_settings(platform: str) -> str:
    system, cpu, target = PLATFORMS[platform]
    editor = (
        {"CPU": cpu, "DefaultValueInitialized": "true", "OS": system} if system else {"DefaultValueInitialized": "true"}
    )
    return (
        "PluginImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  iconMap: {}\n  executionOrder: {}\n"
        "  defineConstraints: []\n  isPreloaded: 0\n  isOverridable: 0\n  isExplicitlyReferenced: 0\n"
        "  validateReferences: 1\n  platformData:\n"
        + platform_entry("Any: ", False, {})
        + platform_entry("Editor: Editor", system is not None, editor)
        + platform_entry(target, True, {"CPU": cpu})
    )


def settings(root: Path, path: Path) -> str:
    if path.is_dir():
        return "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n"
    if path.parent.parent == root / "Plugins":
        return plugin_settings(path.parent.name)
    if path.suffix == ".cs":
        return (
            "MonoImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  defaultReferences: []\n"
            "  executionOrder: 0\n  icon: {instanceID: 0}\n"
        )
    if path.suffix == ".sctx":
        return "ScriptedImporter:\n  internalIDToNameTable: []\n  externalObjects: {}\n  serializedVersion: 2\n"
    return f"{IMPORTERS.get(path.suffix, 'DefaultImporter')}:\n  externalObjects: {{}}\n"


def meta_for(root: Path, path: Path) -> str:
    text = f"fileFormatVersion: 2\nguid: {guid_of(path.relative_to(root).as_posix())}\n{settings(root, path)}{TAIL}"
    if path.suffix == ".sctx":
        text += f"  script: {{fileID: 11500000, guid: {guid_in(root, 'Editor/TickchartImporter.cs')}, type: 3}}\n"
    return text


def guid_in(root: Path, relative: str) -> str:
    """The GUID that a file has, or will get."""
    meta = root / f"{relative}.meta"
    return meta.read_text().split("guid: ")[1].split()[0] if meta.exists() else guid_of(relative)


def assets(folder: Path) -> Iterator[Path]:
    """What Unity imports, at once or as part of a sample."""
    for path in sorted(folder.iterdir()):
        if path.name == "Samples~":
            for sample in sorted(path.iterdir()):
                yield from assets(sample)
        elif not (path.name.startswith(".") or path.name.endswith(("~", ".meta"))):
            yield path
            if path.is_dir():
                yield from assets(path)


def missing(root: Path) -> dict[Path, str]:
    """The .meta files that are not there yet. One that is there never changes."""
    wanted = {Path(f"{path}.meta"): path for path in assets(root)}
    return {meta: meta_for(root, path) for meta, path in wanted.items() if not meta.exists()}


def orphans(root: Path) -> list[Path]:
    return [meta for meta in root.rglob("*.meta") if not meta.with_suffix("").exists()]


def main() -> None:
    """metas.py PACKAGE: writes the .meta files that a copy of the package lacks, such as those of its libraries."""
    for meta, text in missing(Path(sys.argv[1])).items():
        meta.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
