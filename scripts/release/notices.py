"""The licence files of an archive: ours, and those of all the code that its binaries hold."""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from binaries import Part
from platforms import ROOT, Failure, Platform, output_of, rust_sysroot

# Where Debian and Ubuntu keep texts that a crate or the toolchain does not bring along.
SYSTEM_LICENCES = Path("/usr/share/common-licenses")
MINGW_COPYRIGHT = Path("/usr/share/doc/mingw-w64-common/copyright")
INTRODUCTION = """The binaries in this archive hold the software below, unchanged. The source of each crate is at the address given.
They also hold Rust's standard library, whose notices are in RUST-NOTICES.html."""
# elkrs declares Apache-2.0, but a port of ELK is bound by ELK's licence. deny.toml says the same.
ELK_NOTICE = """elkrs is a port of the Eclipse Layout Kernel (ELK), which is the work of Kiel University and others and
is under the Eclipse Public License 2.0. The crate declares Apache-2.0; Tickchart distributes it under ELK's licence,
whose text follows. Its source code is available under that licence at https://crates.io/crates/elkrs, and that of ELK
at https://github.com/eclipse-elk/elk."""
EPL_TEXT = Path(__file__).resolve().parent / "licences/EPL-2.0.md"
Crate = dict[str, Any]


def crates_in(part: Part, platforms: list[Platform]) -> list[Crate]:
    """What is linked, without Tickchart's own crates and what only runs during the build."""
    targets = [target for platform in platforms for target in platform.targets]
    options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", *(f"--target={each}" for each in targets)]
    linked = {tuple(line.split()[:2]) for line in output_of("cargo", "tree", *options, *part.selection).splitlines()}
    filters = (f"--filter-platform={each}" for each in targets)
    known = json.loads(output_of("cargo", "metadata", "--locked", "--format-version=1", *filters))["packages"]
    return [each for each in known if each["source"] and (each["name"], f"v{each['version']}") in linked]


def licence_texts(crate: Crate) -> list[str]:
    folder = Path(crate["manifest_path"]).parent
    files = [path for path in sorted(folder.iterdir()) if re.match("LICEN[CS]E|COPYING|NOTICE", path.name.upper())]
    files = [each for path in files for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    if not files:
        # Some crates only name their licence.
        names = re.findall(r"[\w.-]+", crate["license"] or "")
        places = [place for name in names for place in standard_texts(name)]
        files = [place for place in places if place.exists()]
    if not files:
        raise Failure(f"there is no text here for the licence of {crate['name']}: {crate['license']}")
    return [path.read_text(encoding="utf-8", errors="replace").strip() for path in files]


def standard_texts(licence: str) -> list[Path]:
    in_toolchain = rust_sysroot() / f"share/doc/rust/licenses/{licence}.txt"
    return [in_toolchain if in_toolchain.exists() else SYSTEM_LICENCES / licence]


def write_licences(folder: Path, part: Part, platforms: list[Platform]) -> None:
    index, users = [], defaultdict(list)
    for crate in crates_in(part, platforms):
        name, version = crate["name"], crate["version"]
        authors = ", ".join(author.split(" <")[0] for author in crate["authors"])
        licence, texts = crate["license"], licence_texts(crate)
        if name == "elkrs":
            licence, texts = "EPL-2.0", [f"{ELK_NOTICE}\n\n{EPL_TEXT.read_text(encoding='utf-8').strip()}", *texts]
        index.append(f"{name} {version} ({licence}){f', by {authors}' * bool(authors)}")
        index.append(f"    https://crates.io/crates/{name}/{version}")
        for text in texts:
            users[text].append(name)
    if any(platform.system == "windows" for platform in platforms):
        if not MINGW_COPYRIGHT.exists():
            raise Failure(f"the notices for Windows need {MINGW_COPYRIGHT}: install mingw-w64-common")
        users[MINGW_COPYRIGHT.read_text(encoding="utf-8").strip()].append("the MinGW-w64 runtime, on Windows")

    sections = [f"{'=' * 80}\nFor {', '.join(names)}:\n\n{text}" for text, names in users.items()]
    notices = "\n\n".join([INTRODUCTION, "\n".join(index), *sections])
    (folder / "THIRD-PARTY-NOTICES.txt").write_text(notices + "\n", encoding="utf-8")
    shutil.copy(rust_sysroot() / "share/doc/rust/COPYRIGHT-library.html", folder / "RUST-NOTICES.html")
    for licence in ("LICENSE-MIT", "LICENSE-APACHE"):
        shutil.copy(ROOT / licence, folder)
