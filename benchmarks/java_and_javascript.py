#!/usr/bin/env python3
"""For a JVM and Node that are started with no flag: stacks that are cut or unnamed, and predicted gains
beside real ones."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, Word, median_and_margin, new_parser, row

PROGRAMS = ROOT / "benchmarks/programs/jit"
SPEEDUP = 50
BURST_SECONDS = 0.4


@dataclass(frozen=True)
class Program:
    name: str
    command: list[Word]
    unit: str
    steps: list[str]


def programs_in(bench: Bench) -> list[Program]:
    programs = []
    if shutil.which("javac"):
        bench.run("javac", "-d", bench.folder, PROGRAMS / "Ledger.java")
        programs.append(Program("Ledger.java", ["java", "Ledger"], "JVM_FreeMemory", ["settle", "verify"]))
    if shutil.which("node"):
        steps = ["price", "describe", "pack"]
        programs.append(Program("catalog.mjs", ["node", PROGRAMS / "catalog.mjs"], "uv_getrusage", steps))
    return programs


def flaws(bench: Bench) -> list[str]:
    """The shares of the CPU time whose stack is cut, and in which some frame has no name."""
    stacks = {stack: weight for stack, weight in bench.folded("cpu").items() if "not seen]" not in stack}
    flawed = [sum(weight for stack, weight in stacks.items() if mark in stack) for mark in ("[truncated]", "[unknown]")]
    return [f"{100 * weight / sum(stacks.values()):.1f}%" for weight in flawed]


def compare_stacks(bench: Bench, program: Program) -> None:
    bench.record("--", *program.command, bench.seconds)
    row(program.name, "launched", *flaws(bench))
    command = list(map(str, [*program.command, 10 * bench.seconds]))
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL) as process:
        try:
            time.sleep(1)
            bench.record("--pid", process.pid, "--duration", f"{bench.seconds}s")
        finally:
            process.kill()
    row(program.name, "`--pid`", *flaws(bench))


def real_gain(bench: Bench, program: Program, step: str) -> tuple[float, float]:
    def cost(percent: int) -> float:
        return float(bench.run(*program.command, BURST_SECONDS, step, percent).split()[1])

    return median_and_margin([100 * (1 - cost(SPEEDUP) / cost(0)) for _ in range(bench.rounds)])


def compare_gains(bench: Bench, program: Program) -> None:
    for step in program.steps:
        options: list[Word] = ["--progress", program.unit, "--function", step, "--speedup", SPEEDUP, "--warmup", "1s"]
        bench.run(bench.causal, "run", *options, "--", *program.command, bench.seconds)
        (point,) = json.loads(bench.run(bench.causal, "report", "--json", "profile.causal"))["points"]
        ours = point["functions"][0]["curve"][-1]
        predicted = f"{ours['gain']:.1f} ±{(ours['high'] - ours['low']) / 2:.1f}"
        row(program.name, step, "{:.1f} ±{:.1f}".format(*real_gain(bench, program, step)), predicted)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="of each profile")
    parser.add_argument("--rounds", type=int, default=7, help="of each real gain")
    parser.add_argument("--only", choices=["stacks", "gains"])
    args = parser.parse_args()
    tables = {
        "stacks": (["program", "recorded", "cut", "with an unnamed frame"], compare_stacks),
        "gains": (["program", f"function, {SPEEDUP}% faster", "real gain", "causal"], compare_gains),
    }
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.causal, Path(folder), args.seconds, args.rounds, deny_perf=False)
        programs = programs_in(bench)
        for headings, compare in [tables[args.only]] if args.only else tables.values():
            print()
            row(*headings)
            row(*["---"] * len(headings))
            for program in programs:
                compare(bench, program)


if __name__ == "__main__":
    main()
