#!/usr/bin/env python3
"""What progress points cost a Python program, beside a call of an empty function. It needs `causalprof` installed."""

import json
import statistics
import sys

from harness import ROOT, Bench, Command, row, run_cases

NAMES = {
    "counted()": "an empty function that `--progress` names",
    "progress('unit')": "`causalprof.progress`",
    "decorated()": "an empty function under `@causalprof.latency`",
    "with latency('block'): pass": "`with causalprof.latency`",
}


def marks(bench: Bench) -> None:
    program: Command = [sys.executable, ROOT / "benchmarks/programs/python_marks.py"]
    profiled: Command = [bench.causal, "run", "--speedup", 0, "--progress", "counted", "--", *program]
    rounds = [[json.loads(bench.run(*command)) for command in (program, profiled)] for _ in range(5)]

    def cost(runs: tuple[dict[str, float], ...], statement: str) -> str:
        ratio = statistics.median(run[statement] / run["empty()"] for run in runs)
        return f"{ratio:.1f}× ({statistics.median(run[statement] for run in runs):.0f} ns)"

    for statement, name in NAMES.items():
        row(name, *(cost(runs, statement) for runs in zip(*rounds, strict=True)))


if __name__ == "__main__":
    run_cases(__doc__, ["in empty calls", "no profiler", "causal run --speedup 0"], {"marks": marks})
