#!/usr/bin/env python3
"""`causal record` on a Python program, beside py-spy: the shares of its functions, and what each costs it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from harness import ROOT, Bench, Command, interleave, percent_under, row, run_cases, slowdown

LOAD: Command = ["/usr/bin/python3", ROOT / "benchmarks/programs/python_load.py"]
FUNCTIONS = ("parse", "search", "rank", "render", "compress")


def py_spy(rate: int, *options: str) -> Command:
    return ["py-spy", "record", "--rate", rate, "--format", "raw", "--output", "py-spy.txt", *options]


def shares(bench: Bench) -> None:
    """Both watch one process, since a machine's moods slow some functions more than others."""
    # py-spy often fails as the program ends, after it has written its file.
    bench.record("sh", "-c", '"$@" || test -s py-spy.txt', "sh", *py_spy(499), "--", *LOAD, bench.seconds)
    ours = bench.folded("cpu")
    theirs = Counter[str]()
    for line in (bench.folder / "py-spy.txt").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        theirs[re.sub(r":\d+\)", ")", stack)] += int(count)
    for function in FUNCTIONS:
        part, whole = f"{function} (python_load.py)", "handle (python_load.py)"
        cells = (f"{percent_under(folded, part, whole):.1f}%" for folded in (ours, theirs))
        row(f"share of `{function}`", *cells)


def cost(bench: Bench) -> None:
    # py-spy prints to the program's output, so the program gets that under another number.
    aside = ["sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh"]
    back = ["--", "sh", "-c", 'exec "$@" >&3', "sh", *LOAD]
    native = [*aside, *py_spy(997, "--native"), *back]
    bare = ["perf", "record", "-N", "--no-bpf-event", "-F", "997", "-o", "perf.data", "--", *LOAD]
    # py-spy's bursts are so long that they would part the others.
    often = replace(bench, rounds=8 * bench.rounds)
    plain, ours, interrupts = interleave(often, [LOAD, [*bench.recorder(), *LOAD], bare])
    beside, theirs = interleave(bench, [LOAD, native])
    row("slowdown at 997 Hz", slowdown(ours, plain), f"{slowdown(theirs, beside)} with `--native`")
    row("of that, the interrupts alone: perf with no stacks", slowdown(interrupts, plain), "")


if __name__ == "__main__":
    run_cases(__doc__, ["what", "causal record", "py-spy"], {"shares": shares, "cost": cost})
