#!/usr/bin/env python3
"""Predicted gains beside real ones, on programs whose steps can be made faster for real."""

from __future__ import annotations

import json
import math
import re
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, Word, median_and_margin, new_parser, row

SHAPES = ROOT / "benchmarks/programs/shapes.cpp"
LIBRARIES = ROOT / "benchmarks/programs/libraries"
# Coz 0.2.2 cannot read later debug information.
FLAGS = ["-gdwarf-4", "-gstrict-dwarf", f"-I{ROOT / 'libcausal' / 'include'}"]
PERCENTILES = {"p50": 50, "p99": 99}


@dataclass(frozen=True)
class Case:
    shape: str
    step: str
    speedup: int = 50
    metric: str = "time"

    @property
    def source(self) -> Path:
        own = LIBRARIES / f"{self.shape}.cpp"
        return own if own.exists() else SHAPES

    @property
    def line(self) -> str:
        lines = enumerate(self.source.read_text().splitlines(), 1)
        pattern = rf'(SPIN|STEP|size_of)\("?{self.step}\b'
        return f"{self.source.name}:{next(number for number, text in lines if re.search(pattern, text))}"

    def command(self, bench: Bench) -> list[Word]:
        flags = " ".join(re.findall(r"^// flags:(.*)", self.source.read_text(), re.MULTILINE)).split()
        binary = bench.build(str(self.source), *FLAGS, *flags)
        return [binary, self.shape] if self.source == SHAPES else [binary]


TUNED = [
    Case("pool", "task"),
    Case("pool", "dispatch"),
    Case("futures", "asynchronous", 20),
    Case("futures", "asynchronous", 80),
    Case("futures", "meanwhile"),
    Case("crowd", "decode"),
    Case("openmp", "uneven"),
    Case("openmp", "sequential"),
    Case("tcp", "answer", 20),
    Case("tcp", "answer", 80),
    Case("tcp", "overlap"),
    Case("faults", "touch"),
    Case("library", "format"),
    Case("remote", "call", 20),
    Case("remote", "call", 80),
    Case("readers", "update"),
    Case("cache", "find_key"),
    Case("convoy", "append_entry"),
    Case("handoffs", "make_item"),
    Case("requests", "usual", metric="p50"),
    Case("requests", "rare", metric="p99"),
]
UNTUNED = [
    Case(source.stem, step)
    for source in sorted(LIBRARIES.glob("*.cpp"))
    for step in re.findall(r"SPIN\((\w+),", source.read_text())
]


def real_gain(bench: Bench, case: Case) -> tuple[float, float]:
    """The median over neighbouring stretches with and without the speedup, and its 95% margin."""
    output = bench.run(*case.command(bench), bench.seconds, case.step, case.speedup)
    stretches = [[float(word) for word in line.split()] for line in output.splitlines()]

    def cost(stretch: list[float]) -> float:
        if case.metric == "time":
            return stretch[1]
        return statistics.quantiles(stretch[2:], n=100, method="inclusive")[PERCENTILES[case.metric] - 1]

    pairs = [sorted(pair) for pair in zip(stretches[::2], stretches[1::2], strict=False)]
    return median_and_margin([100 * (1 - cost(faster) / cost(plain)) for plain, faster in pairs])


def our_gain(bench: Bench, case: Case) -> tuple[float, float, str]:
    options = ["--line", case.line, "--speedup", str(case.speedup), *(["--no-perf"] if bench.deny_perf else [])]
    bench.run(bench.causal, "run", *options, "--", *case.command(bench), bench.seconds)
    points = json.loads(bench.run(bench.causal, "report", "--json", "profile.causal"))["points"]
    name = "unit" if case.metric == "time" else "request"
    target = next(point for point in points if point["name"] == name)["targets"][0]
    measured = target["curve" if case.metric == "time" else case.metric][-1]
    margin = math.inf if measured["low"] is None else (measured["high"] - measured["low"]) / 2
    return measured["gain"], margin, target["verdict"]


def coz_gain(bench: Bench, case: Case) -> float | None:
    """Half of the time at no speedup and half at the case's, as its own options allow."""
    costs = []
    for speedup in (0, case.speedup) if case.metric == "time" else ():
        output = bench.folder / "profile.coz"
        output.write_text("")
        options = ["--fixed-line", case.line, "--fixed-speedup", str(speedup), "-o", output.name]
        bench.run("coz", "run", *options, "---", *case.command(bench), bench.seconds / 2)
        text = output.read_text()
        visits = sum(map(float, re.findall(r"name=unit\tdelta=(\d+)", text)))
        if visits > 0:
            costs.append(sum(map(float, re.findall(r"duration=(\d+)", text))) / visits)
    # Coz writes a negative duration as a huge one.
    return 100 * (1 - costs[1] / costs[0]) if len(costs) == 2 and costs[1] < 2 * costs[0] else None


def compare(bench: Bench, cases: list[Case], with_coz: bool) -> None:
    errors: list[tuple[float, float]] = []
    row("program", "step", "speedup", "measure", "real gain", "causal", "Coz")
    row(*["---"] * 7)
    for case in cases:
        (real, slack), (ours, margin, verdict) = real_gain(bench, case), our_gain(bench, case)
        peer = coz_gain(bench, case) if with_coz else None
        errors.append((abs(ours - real), abs((peer or 0) - real)))
        doubt = ", unreliable" if verdict == "unreliable" else ""
        gains = [
            f"{real:.1f} ±{slack:.1f}",
            f"{ours:.1f} ±{margin:.1f}{doubt}",
            "none" if peer is None else f"{peer:.1f}",
        ]
        row(case.shape, case.step, f"{case.speedup}%", case.metric, *gains)
    for name, summarise in (("mean error", statistics.mean), ("worst error", max)):
        own, peers = (f"{summarise(column):.1f}" for column in zip(*errors, strict=True))
        row(f"**{name}**", "", "", "", "", own, peers if with_coz else "")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for each figure")
    parser.add_argument("--no-perf", action="store_true")
    parser.add_argument("--no-coz", action="store_true", help="leave Coz out even if it is installed")
    parser.add_argument("--only", nargs="+", metavar="PROGRAM", help="or tuned, or untuned")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.causal, Path(folder), args.seconds, 1, args.no_perf)
        for title, every_case in (("Untuned", UNTUNED), ("Tuned", TUNED)):
            if cases := [case for case in every_case if not args.only or {case.shape, title.lower()} & set(args.only)]:
                print(f"\n### {title}\n")
                compare(bench, cases, not args.no_coz and shutil.which("coz") is not None)


if __name__ == "__main__":
    main()
