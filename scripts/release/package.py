"""Builds Tickchart's archives. Without arguments it builds them all, for this system, the web and, on Linux, Windows."""

import argparse
import subprocess
import sys
from pathlib import Path

import binaries
import playground
import tools
from archives import PRODUCTS, write_archives
from platforms import PLATFORMS, ROOT, Failure, native_platform

WORK = ROOT / "target/package/cargo"
EXAMPLES = """examples:
  scripts/package                                 everything
  scripts/package unity --platform linux-x86_64   one archive, with one library
  scripts/package --no-build                      pack the binaries that other machines have built"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/package", description=__doc__, epilog=EXAMPLES, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("products", nargs="*", metavar="PRODUCT", help=", ".join(PRODUCTS))
    parser.add_argument("--platform", action="append", choices=PLATFORMS, metavar="NAME", help=", ".join(PLATFORMS))
    parser.add_argument("--dev", action="store_true", help="build without optimisation, for tests")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: target/package/release, or …/dev")
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--no-build", action="store_true", help="pack what is in DIR/binaries, for all its platforms")
    steps.add_argument("--no-archives", action="store_true", help="only build into DIR/binaries")
    arguments = parser.parse_args()
    for name in set(arguments.products) - set(PRODUCTS):
        parser.error(f"there is no product `{name}`; choose from {', '.join(PRODUCTS)}")
    return arguments


def package(arguments: argparse.Namespace) -> None:
    output = (arguments.output or ROOT / "target/package" / ("dev" if arguments.dev else "release")).resolve()
    native = [native_platform(), "web"] + ["windows-x86_64"] * (sys.platform == "linux")
    platforms = [PLATFORMS[name] for name in arguments.platform or (PLATFORMS if arguments.no_build else native)]
    built = set()
    for name in arguments.products or PRODUCTS:
        product = PRODUCTS[name]
        folders = {
            each: output / "binaries" / each.name / product.part.name for each in platforms if product.is_for(each)
        }
        needs_npm = {"vscode": not arguments.no_archives, "playground": not arguments.no_build}.get(name)
        if needs_npm and folders and not tools.has_npm():
            if arguments.products:
                raise Failure(f"{name} needs Node.js and npm")
            print(f"skipped: {name}, which needs Node.js and npm", file=sys.stderr)
            continue
        for platform, folder in folders.items():
            if not arguments.no_build and folder not in built:
                if name == "playground":
                    playground.build(platform, not arguments.dev, WORK, folder)
                else:
                    binaries.build(product.part, platform, "dev" if arguments.dev else "dist", WORK, folder)
                built.add(folder)
        if arguments.no_archives:
            continue
        present = {platform: folder for platform, folder in folders.items() if folder.exists()}
        if not present and (folders or arguments.products):
            raise Failure(
                f"{name} has no binaries in {output / 'binaries'} for {', '.join(each.name for each in platforms)}"
            )
        for archive in write_archives(product, present, output, compression=1 if arguments.dev else 9):
            print(archive)


def main() -> None:
    try:
        package(parse_arguments())
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
