#!/usr/bin/env python3
"""`causal record` on a Python program, beside py-spy: the shares of its functions, and what each costs it."""

from __future__ import annotations

import re
from collections import Counter

from harness import ROOT, Bench, Command, interleave, percent_under, row, run_cases, slowdown

LOAD: Command = ["/usr/bin/python3", ROOT / "benchmarks/programs/python_load.py"]
FUNCTIONS = ("parse", "search", "rank", "render", "compress")


def py_spy(rate: int, *options: str) -> Command:
    return ["py-spy", "record", "--rate", rate, "--format", "raw", "--output", "py-spy.txt", *options]


def shares(bench: Bench) -> None:
    bench.record(*LOAD, bench.seconds)
    ours = bench.folded("cpu")
    bench.run("sh", "-c", '"$@" || test -s py-spy.txt', "sh", *py_spy(997), "--", *LOAD, bench.seconds)
    theirs = Counter[str]()
    for line in (bench.folder / "py-spy.txt").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        theirs[re.sub(r":\d+\)", ")", stack)] += int(count)
    for function in FUNCTIONS:
        cells = (f"{percent_under(folded, f'{function} (python_load.py)'):.1f}%" for folded in (ours, theirs))
        row(f"share of `{function}`", *cells)


def cost(bench: Bench) -> None:
    # py-spy prints to the program's output, so the program gets that under another number.
    aside = ["sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh"]
    back = ["--", "sh", "-c", 'exec "$@" >&3', "sh", *LOAD]
    native = [*aside, *py_spy(997, "--native"), *back]
    plain, ours, theirs = interleave(bench, [LOAD, [*bench.recorder(), *LOAD], native])
    row("slowdown at 997 Hz", slowdown(ours, plain), f"{slowdown(theirs, plain)} with `--native`")


if __name__ == "__main__":
    run_cases(__doc__, ["what", "causal record", "py-spy"], {"shares": shares, "cost": cost})
