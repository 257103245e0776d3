"""Times each chart in benches/ beside its plain C, and prints tables in Markdown."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import dungeon

ROOT = Path(__file__).resolve().parents[1]
BENCHES, OUT = ROOT / "benches", ROOT / "target/bench"
CHARTS = {
    "guard": BENCHES / "guard.sctx",
    "controller": BENCHES / "controller.sctx",
    "merchant": BENCHES / "merchant.scxml",
    "dungeon": OUT / "dungeon.sctx",
}
SIZES = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000]
# Name, chart, instances and the options of measure.c.
CASES = [
    ("Guard, tick alone", "guard", 1_000, ""),
    ("Guard, tick alone", "guard", 10_000, ""),
    ("Guard, tick alone", "guard", 1_000_000, ""),
    ("Guard, 64-bit floats", "guard", 1_000, "double"),
    ("Guard, 64-bit floats", "guard", 10_000, "double"),
    ("Guard, 64-bit floats", "guard", 1_000_000, "double"),
    ("Guard, native kernel", "guard", 10_000, "native"),
    ("Guard, from and to structs", "guard", 10_000, "structs"),
    ("Guard, from and to structs", "guard", 1_000_000, "structs"),
    ("Controller", "controller", 10_000, ""),
    ("SCXML merchant", "merchant", 10_000, ""),
    ("200 states", "dungeon", 10_000, ""),
    ("Guard, tick alone", "guard", 1, ""),
    ("Guard, from and to a struct", "guard", 1, "structs"),
    ("Guard, five setters and a tick", "guard", 1, "setters"),
    ("Guard, five setters and a tick", "guard", 10_000, "setters"),
    ("Controller, from and to structs", "controller", 10_000, "structs"),
    ("SCXML merchant, with sends and outputs", "merchant", 10_000, "structs"),
    ("Guard, cold caches", "guard", 10_000, "cold"),
    ("Guard, cold caches, native kernel", "guard", 10_000, "cold native"),
    ("Guard, two threads for both", "guard", 100_000, "threads=2"),
    ("Guard, one thread for both", "guard", 100_000, ""),
]


@dataclass(frozen=True)
class Times:
    """Nanoseconds for each instance and tick."""

    median: float
    mean: float
    p99: float
    maximum: float


@dataclass(frozen=True)
class Result:
    plain: Times
    chart: Times

    @property
    def ratio(self) -> float:
        return self.plain.median / self.chart.median


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, cwd=ROOT).stdout


class Suite:
    def __init__(self, is_trial: bool, reference: Path | None) -> None:
        self.is_trial = is_trial
        self.charts = CHARTS | ({"reference": reference.resolve() / "guard.sctx"} if reference else {})
        self.binaries = ROOT / "target" / ("debug" if is_trial else "release")
        self.results: dict[tuple[str, int, str], Result] = {}

    def build(self) -> None:
        run("cargo", "build", "--locked", "--quiet", *([] if self.is_trial else ["--release"]))
        OUT.mkdir(parents=True, exist_ok=True)
        dungeon.write(OUT)
        compiler = [os.environ.get("CC", "cc"), "-std=c11", "-O0" if self.is_trial else "-O2", "-Iinclude", f"-I{OUT}"]
        objects = [OUT / f"{name}.o" for name in ["measure", "crowd", "workers"]]
        for compiled in objects:
            run(*compiler, "-c", BENCHES / f"{compiled.stem}.c", "-o", compiled)
        library = [f"-L{self.binaries}", f"-Wl,-rpath,{self.binaries}", "-ltickchart", "-pthread", "-lm"]
        kernel = OUT / "bench_kernel.o"
        for name, chart in self.charts.items():
            # The others link the guard's kernel, and never attach it.
            if name in ["guard", "reference"]:
                generate = ["gen", "c", "--native", "--single-precision", "--name", "bench"]
                run(self.binaries / "tickchart", *generate, chart, "-o", OUT)
                run(*compiler, "-c", kernel.with_suffix(".c"), "-o", kernel)
            run(*compiler, f"-I{chart.parent}", BENCHES / f"{name}.c", kernel, *objects, *library, "-o", OUT / name)

    def measure(self, chart: str, count: int, options: str) -> Result:
        """The middle one of three processes, by ratio; a single one for the largest crowds."""
        count = min(count, 1_100) if self.is_trial else count
        if (chart, count, options) not in self.results:
            samples = 2 if self.is_trial else 100 if count > 100_000 or "cold" in options else 1_000
            results = []
            for _ in range(1 if self.is_trial or count >= 100_000 else 3):
                times = json.loads(run(OUT / chart, self.charts[chart], str(count), str(samples), *options.split()))
                results.append(Result(Times(**times["plain"]), Times(**times["chart"])))
            self.results[chart, count, options] = sorted(results, key=lambda result: result.ratio)[len(results) // 2]
        return self.results[chart, count, options]

    def bytes_each(self, chart: str, *options: str) -> float:
        report = run(self.binaries / "tickchart", "bench", CHARTS[chart], "--json", "--ticks", "1", *options)
        return float(json.loads(report)["bytes_per_instance"])

    def row(self, name: str, chart: str, count: int, options: str) -> list[str]:
        result = self.measure(chart, count, options)
        times = [result.plain.median, result.chart.median, result.chart.mean, result.chart.p99, result.chart.maximum]
        return [name, f"{count:,}", *(f"{time:.{1 + (time < 10)}f}" for time in times), f"**{result.ratio:.2f}**"]

    def floors(self) -> Iterator[list[str]]:
        for name, options in [("32", ["--single-precision"]), ("64", [])]:
            size = round(self.bytes_each("guard", *options))
            for count in [10_000, 1_000_000]:
                floor = self.measure("guard", count, f"floor={size}")
                yield [
                    f"{size}, a guard with {name}-bit floats",
                    f"{count:,}",
                    f"{floor.chart.median:.2f}",
                    f"{floor.ratio:.2f}",
                ]

    def plot(self, path: Path) -> None:
        series = [("guard", ""), ("guard", "native"), ("guard", "structs")]
        series += [(chart, "") for chart in CHARTS if chart != "guard"]
        rows = [[count, *(self.measure(chart, count, options).ratio for chart, options in series)] for count in SIZES]
        (OUT / "ratios.txt").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
        subprocess.run(["gnuplot", BENCHES / "plot.gnuplot"], check=True, cwd=OUT)
        path.write_bytes((OUT / "ratios.svg").read_bytes())


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--plot", type=Path, metavar="OUT.svg", help="also time all sizes, and plot them with gnuplot")
    parser.add_argument("--trial", action="store_true", help="only check that the outputs agree, in a debug build")
    parser.add_argument("--reference", type=Path, metavar="DIR", help="also time guard.sctx and guard_switch.c of DIR")
    arguments = parser.parse_args()
    suite = Suite(arguments.trial, arguments.reference)
    suite.build()

    header = ["Case", "Instances", "Plain C", "Median", "Mean", "99%", "Maximum", "Times faster"]
    print_table(header, (suite.row(*case) for case in CASES))
    if arguments.reference:
        guards = [case for case in CASES if case[1] == "guard" and case[3] in ["", "double", "native", "structs"]]
        rows = (suite.row(name, "reference", count, words) for name, _, count, words in guards)
        print_table(["Reference case", *header[1:]], rows)
    print_table(["Bytes read and written", "Instances", "Median", "Times faster"], suite.floors())
    sizes = (
        [chart, f"{suite.bytes_each(chart, '--single-precision'):.1f}", f"{suite.bytes_each(chart):.1f}"]
        for chart in CHARTS
    )
    print_table(["Chart", "Bytes, 32-bit floats", "Bytes, 64-bit floats"], sizes)
    if arguments.plot:
        suite.plot(arguments.plot)


if __name__ == "__main__":
    main()
