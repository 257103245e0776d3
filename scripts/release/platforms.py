"""The platforms of a release, and what Cargo needs to build for each."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tickchart"
# The oldest that Rust supports. Unreal's Linux toolchain has the same.
GLIBC = "2.17"
ANDROID_API = 23
APPLE_MINIMUMS = {"MACOSX_DEPLOYMENT_TARGET": "10.14", "IPHONEOS_DEPLOYMENT_TARGET": "12.0"}


class Failure(Exception):
    """Something that the user can mend."""


@dataclass(frozen=True)
class Platform:
    name: str
    # Several make one universal binary.
    targets: tuple[str, ...]

    @property
    def system(self) -> str:
        return self.name.split("-")[0]

    @property
    def is_desktop(self) -> bool:
        return self.system not in ("android", "ios", "web")

    def shared_library(self, stem: str) -> str:
        return {"windows": f"{stem}.dll", "macos": f"lib{stem}.dylib"}.get(self.system, f"lib{stem}.so")

    def executable(self, stem: str) -> str:
        return f"{stem}.exe" if self.system == "windows" else stem


PLATFORMS = {
    each.name: each
    for each in [
        Platform("linux-x86_64", ("x86_64-unknown-linux-gnu",)),
        Platform("linux-arm64", ("aarch64-unknown-linux-gnu",)),
        Platform("windows-x86_64", ("x86_64-pc-windows-gnu",)),
        Platform("macos", ("aarch64-apple-darwin", "x86_64-apple-darwin")),
        Platform("android-arm64", ("aarch64-linux-android",)),
        Platform("android-arm32", ("armv7-linux-androideabi",)),
        Platform("android-x86_64", ("x86_64-linux-android",)),
        Platform("ios", ("aarch64-apple-ios",)),
        Platform("web", ("wasm32-unknown-unknown",)),
    ]
}


@dataclass
class Toolchain:
    environment: dict[str, str] = field(default_factory=dict)
    cargo_options: list[str] = field(default_factory=list)
    link_options: list[str] = field(default_factory=list)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, cwd=ROOT).stdout.strip()


def rust_sysroot() -> Path:
    return Path(output_of("rustc", "--print", "sysroot"))


def native_platform() -> str:
    return "macos" if sys.platform == "darwin" else f"linux-{platform.machine().replace('aarch64', 'arm64')}"


def toolchain_for(wanted: Platform, target: str) -> Toolchain:
    toolchain = Toolchain()
    if wanted.system == "linux":
        require_host(wanted, wanted.name)
        toolchain.link_options = old_glibc(target)
    elif wanted.system == "windows":
        if not shutil.which("x86_64-w64-mingw32-gcc"):
            raise Failure("Windows needs MinGW: install gcc-mingw-w64-x86-64-win32, or choose another --platform")
    elif wanted.system == "android":
        toolchain.environment[f"CARGO_TARGET_{target.upper().replace('-', '_')}_LINKER"] = str(android_linker(target))
        # Google Play asks for libraries that load with pages of 16 KiB.
        toolchain.link_options = ["-Wl,-z,max-page-size=16384"]
    elif wanted.system != "web":
        require_host(wanted, "macos")
        toolchain.environment |= APPLE_MINIMUMS
    if not (rust_sysroot() / "lib/rustlib" / target).exists():
        toolchain.environment |= {"RUSTC_BOOTSTRAP": "1", "RUSTC": str(rustc_with_source(target))}
        toolchain.cargo_options = ["-Zbuild-std=std," + ("panic_abort" if wanted.system == "web" else "panic_unwind")]
    return toolchain


def require_host(wanted: Platform, host: str) -> None:
    if native_platform() != host:
        raise Failure(f"{wanted.name} is built on {host}, and this is {native_platform()}")


def from_conda(package: str, version: str) -> Path | None:
    """The folder with one package of conda-forge, or None without micromamba."""
    prefix = CACHE / f"{package}-{version}"
    if not any(prefix.glob("conda-meta/*.json")):
        if not shutil.which("micromamba"):
            return None
        options: list[str | Path] = ["-y", "-q", "--no-deps", "-r", CACHE / "mamba", "-p", prefix, "-c", "conda-forge"]
        output_of("micromamba", "create", *options, f"{package}={version}")
    return prefix


def old_glibc(target: str) -> list[str]:
    machine = target.split("-")[0]
    prefix = from_conda(f"sysroot_linux-{machine.removeprefix('x86_')}", GLIBC)
    if prefix is None:
        print(f"warning: without micromamba, the binaries need this system's glibc and not {GLIBC}", file=sys.stderr)
        return []
    root = prefix / f"{machine}-conda-linux-gnu/sysroot"
    # This system's libgcc_s needs a later glibc, but the one beside an old glibc does not.
    return [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64", "-Wl,--allow-shlib-undefined"]


def android_linker(target: str) -> Path:
    name = f"{target.replace('armv7', 'armv7a')}{ANDROID_API}-clang"
    ndk = os.environ.get("ANDROID_NDK_HOME")
    linker = next(Path(ndk).glob(f"toolchains/llvm/prebuilt/*/bin/{name}"), None) if ndk else None
    if linker is None:
        raise Failure(f"Android needs ANDROID_NDK_HOME to name an NDK with {name}")
    return linker


def rustc_with_source(target: str) -> Path:
    """A rustc whose sysroot has the standard library's source. The installed toolchain stays as it is."""
    installed = rust_sysroot()
    if (installed / "lib/rustlib/src/rust/library/Cargo.lock").exists():
        return installed / "bin/rustc"
    prefix = from_conda("rust-src", output_of("rustc", "--version").split()[1])
    if prefix is None:
        raise Failure(f"Rust lacks its standard library for {target}: run `rustup target add {target}`")
    host = f"lib/rustlib/{output_of('rustc', '--print', 'host-tuple')}"
    (prefix / host).unlink(missing_ok=True)
    (prefix / host).symlink_to(installed / host)
    wrapper = prefix / "rustc"
    command = shlex.join([str(installed / "bin/rustc"), f"--sysroot={prefix}"])
    wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper.chmod(0o755)
    return wrapper
