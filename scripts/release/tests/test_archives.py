"""Unpacks the archives in the folder that TICKCHART_ARCHIVES names, and uses each as its reader would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
ARCHIVES = Path(os.environ["TICKCHART_ARCHIVES"]).resolve()
SCRATCH = tempfile.TemporaryDirectory(prefix="tickchart-")
WORK = Path(SCRATCH.name)
MINGW = "x86_64-w64-mingw32-"
DOOR_OPENS = "openness 1.00, emitted opened"
# Without the overrides, a new prefix offers to download Mono and Gecko.
WINE = {
    "WINEPREFIX": str(ROOT / "target/package/wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "DISPLAY": "",
}


def run(*command: str | Path, cwd: Path = WORK, **environment: str) -> str:
    # A file, since Wine's server would keep a pipe open.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        status = subprocess.run(
            command, cwd=cwd, env=os.environ | environment, stdout=log, stderr=log, timeout=600, check=False
        )
        log.seek(0)
        output = log.read()
    assert status.returncode == 0, f"{command} gave {status.returncode}:\n{output[-4000:]}"
    return output


def unpack(pattern: str) -> Path:
    """The top folder of an archive."""
    [archive] = ARCHIVES.glob(f"tickchart-{pattern}")
    folder = WORK / archive.stem
    if not folder.exists():
        folder.mkdir()
        run(*(("tar", "-xzf") if archive.suffix == ".tgz" else ("unzip", "-q")), archive, cwd=folder)
    [top] = [folder / "extension"] if archive.suffix == ".vsix" else folder.iterdir()
    return top / "tickchart" if top.name == "addons" else top


def sdk(platform: str) -> Path:
    return unpack(f"c-sdk-[0-9]*-{platform}.zip")


def command() -> Path:
    return unpack("cli-*-linux-x86_64.zip") / "tickchart"


def global_symbols(*arguments: str | Path) -> list[str]:
    return sorted(re.findall(r"^\w+ \w (\S+)$", run("nm", "--defined-only", "--extern-only", *arguments), re.MULTILINE))


def tearDownModule() -> None:
    SCRATCH.cleanup()


class EveryArchive(unittest.TestCase):
    def test_has_the_licences(self) -> None:
        archives = list(ARCHIVES.glob("tickchart-*"))
        self.assertGreaterEqual(len(archives), 8)
        for archive in archives:
            with self.subTest(archive.name):
                top = unpack(archive.name.removeprefix("tickchart-"))
                for name in ("LICENSE-MIT", "LICENSE-APACHE", "RUST-NOTICES.html"):
                    self.assertGreater((top / name).stat().st_size, 1000)
                notices = (top / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
                self.assertRegex(notices, r"For [^\n]*\blibm\b")
                self.assertEqual("roxmltree" in notices, "small" not in archive.name)
                self.assertEqual("Mozilla Public License Version 2.0" in notices, "godot" in archive.name)
                for part in ("elkrs", "(EPL-2.0)", "# Eclipse Public License - v 2.0"):
                    self.assertEqual(
                        part in notices, archive.name.split("-")[1] in ("cli", "vscode", "playground"), part
                    )
                self.assertEqual("MinGW" in notices, any(top.rglob("*.dll")) or any(top.rglob("*.exe")))


class Libraries(unittest.TestCase):
    def test_export_the_header_and_nothing_else(self) -> None:
        linux, small = sdk("linux-x86_64"), unpack("c-sdk-small-*-linux-x86_64.zip")
        declared = sorted(re.findall(r"\b(tickchart_\w+)\((?!\*)", run("cc", "-E", linux / "include/tickchart.h")))
        declared = [name for name in declared if name != "tickchart_status"]
        self.assertIn("tickchart_tick_all", declared)
        for top in (linux, small):
            self.assertEqual(global_symbols("--dynamic", top / "lib/libtickchart.so"), declared)
            self.assertEqual(global_symbols(top / "lib/libtickchart.a"), declared)
        table = run(f"{MINGW}objdump", "-p", sdk("windows-x86_64") / "bin/tickchart.dll").split("Name Pointer] Table")[
            -1
        ]
        self.assertEqual(re.findall(r"\] (\S+)$", table.split("\n\n")[0], re.MULTILINE), declared)

    def test_need_only_an_old_glibc(self) -> None:
        headers = run("objdump", "-p", sdk("linux-x86_64") / "lib/libtickchart.so")
        self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))), 17)
        self.assertRegex(headers, r"SONAME +libtickchart\.so\n")

    def test_need_no_dll_of_mingw(self) -> None:
        imports = re.findall(
            r"DLL Name: (\S+)", run(f"{MINGW}objdump", "-p", sdk("windows-x86_64") / "bin/tickchart.dll")
        )
        self.assertTrue(imports)
        self.assertEqual([name for name in imports if name.startswith("lib")], [])

    def test_give_the_same_checksums_under_wine(self) -> None:
        work, linux, windows = WORK / "replays", sdk("linux-x86_64"), sdk("windows-x86_64")
        run(sys.executable, ROOT / "scripts/replay/flatten.py", command(), work)
        (work / "examples").symlink_to(ROOT / "examples")
        scripts = sorted(path.name for path in work.glob("*.replay"))
        build: list[str | Path] = ["-std=c99", "-Wall", "-Wextra", "-Werror", HERE / "replay.c", f"-I{linux}/include"]
        run("cc", *build, linux / "lib/libtickchart.a", "-lpthread", "-ldl", "-lm", "-o", work / "replay")
        run(f"{MINGW}gcc", *build, windows / "lib/tickchart.lib", "-o", work / "replay.exe")
        run(f"{MINGW}gcc", "-shared", HERE / "bcryptprimitives.c", "-ladvapi32", "-o", work / "bcryptprimitives.dll")
        shutil.copy(windows / "bin/tickchart.dll", work)

        expected = run(work / "replay", *scripts, cwd=work).splitlines()
        try:
            found = run("wine", "replay.exe", *scripts, cwd=work, **WINE).splitlines()
        finally:
            run("wineserver", "--wait", cwd=work, **WINE)
        self.assertEqual([line for line in found if line.startswith(tuple(scripts))], expected)
        half = len(expected) // 2
        self.assertEqual(expected[:half], expected[half:], "the executors differ")
        self.assertGreater(len({line.split()[1] for line in expected}), 50)


class Sdk(unittest.TestCase):
    def test_builds_by_the_commands_of_its_readme(self) -> None:
        top = sdk("linux-x86_64")
        recipes = re.findall(r"```sh\n(.*?)```", (top / "README.md").read_text(), re.DOTALL)
        self.assertEqual(len(recipes), 2)
        for recipe in recipes:
            self.assertIn(DOOR_OPENS, run("sh", "-ec", recipe, cwd=top))

    def test_links_statically_from_cpp(self) -> None:
        project = WORK / "static game"
        project.mkdir()
        (project / "game.cpp").write_text(
            '#include "tickchart.hpp"\nint main() { return tickchart_abi_version() < 1; }\n'
        )
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(game CXX)\n"
            "find_package(tickchart 999 CONFIG QUIET)\nif(tickchart_FOUND)\nmessage(FATAL_ERROR too-old)\nendif()\n"
            "find_package(tickchart 0.1 CONFIG REQUIRED)\n"
            "add_executable(game game.cpp)\ntarget_link_libraries(game tickchart::static)\n"
        )
        run("cmake", "-S.", "-Bbuild", f"-DCMAKE_PREFIX_PATH={sdk('linux-x86_64')}", cwd=project)
        run("cmake", "--build", "build", cwd=project)
        run(project / "build/game")
        self.assertNotIn("libtickchart", run("objdump", "-p", project / "build/game"))

    def test_builds_for_windows_with_cmake(self) -> None:
        top = sdk("windows-x86_64")
        cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={MINGW}gcc", f"-DCMAKE_PREFIX_PATH={top}"]
        run("cmake", "-Sexamples", "-Bbuild", *cross, cwd=top)
        run("cmake", "--build", "build", cwd=top)
        self.assertIn("DLL Name: tickchart.dll", run(f"{MINGW}objdump", "-p", top / "build/host.exe"))
        self.assertTrue((top / "build/tickchart.dll").exists())

    def test_without_the_compiler_runs_only_compiled_charts(self) -> None:
        top = unpack("c-sdk-small-*-linux-x86_64.zip")
        run(
            "cc", "examples/host.c", "-Iinclude", "-Llib", "-ltickchart", f"-Wl,-rpath,{top}/lib", "-o", "host", cwd=top
        )
        run(command(), "build", "examples/door.sctx", "-o", "door.tick", cwd=top)
        self.assertIn(DOOR_OPENS, run("./host", "door.tick", cwd=top))
        with self.assertRaisesRegex(AssertionError, "compiler"):
            run("./host", cwd=top)


class Unity(unittest.TestCase):
    def setUp(self) -> None:
        self.top = unpack("unity-*.tgz")
        self.metas = {path: path.read_text() for path in self.top.rglob("*.meta")}

    def test_each_asset_has_a_meta_with_its_own_guid(self) -> None:
        unimported = {self.top / "Samples~", *(self.top / "Samples~").iterdir()}
        assets = {path for path in self.top.rglob("*") if path.suffix != ".meta"} - unimported
        self.assertEqual({meta.with_suffix("") for meta in self.metas}, assets)
        guids = {re.findall(r"^guid: ([0-9a-f]{32})$", text, re.MULTILINE)[0] for text in self.metas.values()}
        self.assertEqual(len(guids), len(assets))
        for text in [*self.metas.values(), *(scene.read_text() for scene in self.top.rglob("*.unity"))]:
            self.assertLessEqual(set(re.findall(r"guid: (\w+)", text)), guids)

    def test_the_manifests_name_what_is_there(self) -> None:
        self.assertEqual(self.top.name, "package")
        samples = [
            self.top / sample["path"] for sample in json.loads((self.top / "package.json").read_text())["samples"]
        ]
        self.assertCountEqual(samples, [scene.parent for scene in self.top.rglob("*.unity")])
        definitions = {path.parent: json.loads(path.read_text()) for path in self.top.rglob("*.asmdef")}
        names = {each["name"] for each in definitions.values()}
        self.assertLessEqual({name for each in definitions.values() for name in each["references"]}, names)
        for script in self.top.rglob("*.cs"):
            self.assertTrue(set(script.parents) & {*definitions, *samples}, script)

    def test_each_library_is_for_its_platform_alone(self) -> None:
        wanted = {
            "linux-x86_64/libtickchart.so": ("Linux", "Linux64"),
            "windows-x86_64/tickchart.dll": ("Windows", "Win64"),
        }
        for library, (system, player) in wanted.items():
            text = self.metas[self.top / f"Plugins/{library}.meta"]
            enabled = re.findall(r"- first:\n +(.*)\n +second:\n +enabled: 1", text)
            self.assertEqual(enabled, ["Editor: Editor", f"Standalone: {player}"])
            self.assertIn(f"OS: {system}\n", text)


class Unreal(unittest.TestCase):
    def test_the_manifests_name_what_is_there(self) -> None:
        top = unpack("unreal-*.zip")
        for manifest in [top / "Tickchart.uplugin", *top.glob("Samples/*/*.uplugin")]:
            for module in json.loads(manifest.read_text())["Modules"]:
                self.assertTrue(
                    (manifest.parent / f"Source/{module['Name']}/{module['Name']}.Build.cs").exists(), module
                )
        third_party = top / "Source/ThirdParty/TickchartLibrary"
        rules = (third_party / "TickchartLibrary.Build.cs").read_text()
        for file in ("include/tickchart.h", "include/tickchart.hpp", "Win64/tickchart.dll", "Linux/libtickchart.so"):
            self.assertTrue((third_party / file).exists(), file)
            self.assertIn(f'"{Path(file).parent}', rules)
        self.assertFalse((top / "Tests").exists())


class Godot(unittest.TestCase):
    def test_the_manifests_name_what_is_there(self) -> None:
        top = unpack("godot-*.zip")
        manifest = (top / "tickchart.gdextension").read_text()
        libraries = re.findall(r'"(bin/[^"]*)"', manifest)
        self.assertEqual({top / each for each in libraries}, set(top.glob("bin/*/*")))
        for file in [top / "tickchart.gdextension", top / "plugin.cfg", *top.rglob("*.gd")]:
            for path in re.findall(
                r'"(?:res://addons/tickchart/)([^"]+)"|^script="(.*)"', file.read_text(), re.MULTILINE
            ):
                self.assertTrue((top / "".join(path)).exists(), path)

    def test_runs_a_chart_in_an_empty_project(self) -> None:
        project, godot = WORK / "empty project", run(ROOT / "scripts/godot", "which").splitlines()[-1]
        shutil.copytree(unpack("godot-*.zip"), project / "addons/tickchart")
        for file in (ROOT / "examples/door.sctx", HERE / "door_check.gd"):
            shutil.copy(file, project)
        (project / "project.godot").write_text(
            'config_version=5\n[editor_plugins]\nenabled=PackedStringArray("res://addons/tickchart/plugin.cfg")\n'
        )
        # Without a window, Godot aborts at the end of an import during which it has found a new extension.
        (project / ".godot").mkdir()
        (project / ".godot/extension_list.cfg").write_text("res://addons/tickchart/tickchart.gdextension\n")
        home = {f"XDG_{kind}_HOME": str(WORK / "home") for kind in ("CONFIG", "DATA", "CACHE")}
        output = run(godot, "--headless", "--import", cwd=project, **home)
        output += run(
            godot, "--headless", "--fixed-fps", "60", "--quit-after", "600", "-s", "door_check.gd", cwd=project, **home
        )
        self.assertIn("the door opened at 1.0", output)
        self.assertNotIn("ERROR", output)


class Command(unittest.TestCase):
    def test_replays_an_example_beside_it(self) -> None:
        self.assertIn("door", run(command(), "test", "examples/door.sctx", "examples/door.jsonl", cwd=command().parent))


class VsCode(unittest.TestCase):
    def setUp(self) -> None:
        self.top = unpack("vscode-*-linux-x64.vsix")
        self.manifest = json.loads((self.top / "package.json").read_text(encoding="utf-8"))

    def test_carries_the_command_of_its_version_and_platform(self) -> None:
        self.assertEqual(
            run(self.top / "bin/tickchart", "--version").split()[:2], ["tickchart", self.manifest["version"]]
        )
        self.assertIn('TargetPlatform="linux-x64"', (self.top.parent / "extension.vsixmanifest").read_text())

    def test_the_manifest_and_the_page_name_what_is_there(self) -> None:
        paths = re.findall(r'"(\./[^"]+)"', json.dumps(self.manifest))
        page = re.findall(r'(?:href|src)="([^"]+)"', (self.top / "dist/page/index.html").read_text(encoding="utf-8"))
        self.assertIn(self.manifest["main"], paths)
        self.assertIn("main.js", page)
        for path in [*paths, *(f"dist/page/{name}" for name in page)]:
            self.assertTrue((self.top / path).is_file(), path)

    def test_has_a_notice_for_each_bundled_package(self) -> None:
        bundle = (self.top / self.manifest["main"]).read_text(encoding="utf-8")
        packages = set(re.findall(r"^// .*node_modules/([^/]+)/", bundle, re.MULTILINE))
        notices = (self.top / "dist/NPM-NOTICES.txt").read_text(encoding="utf-8")
        self.assertIn("vscode-languageclient", packages)
        self.assertEqual(set(re.findall(r"^={80}\n(\S+)", notices, re.MULTILINE)), packages)


if __name__ == "__main__":
    unittest.main()
