#!/usr/bin/env python3
"""What `causal record` costs a program, beside an empty signal handler and perf."""

from __future__ import annotations

import os
import statistics
from collections.abc import Callable

from harness import LOAD, Bench, Command, Contestant, interleave, row, run_cases, slowdown


def interruption(runs: list[list[float]], plain: list[list[float]]) -> str:
    return f"{100 * (statistics.median(run[0] for run in runs) - statistics.median(run[0] for run in plain)):+.1f}%"


def at_full_rate(kind: str) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        load: Command = [bench.build(LOAD), kind, 60, 0]
        perf = ["perf", "record", "-N", "--no-bpf-event", "-F", "997", "--call-graph", "dwarf", "-o", "perf.data", "--"]
        plain, *others = interleave(bench, [load, [*bench.recorder(), *load], [*load, 997], [*perf, *load]])
        for figure in slowdown, interruption:
            ours, empty, peer = (figure(runs, plain) for runs in others)
            row(f"997 Hz, {kind}: {figure.__name__}", ours, f"empty handler {empty}, perf {peer}")
        size, perf_size = ((bench.folder / name).stat().st_size for name in ("profile.causal", "perf.data"))
        row(f"997 Hz, {kind}: size", f"{size / 1000:.0f} kB", f"1/{perf_size / size:.0f} of perf's")

    return case


def cpu_seconds(bench: Bench, *commands: Command) -> list[float]:
    """Of each command with its descendants. They run together, so that all see the machine at one speed."""
    children = [Contestant(command, bench.folder).process for command in commands]
    for child in children:
        assert child.stdin
        with child.stdin:
            print(file=child.stdin)
    seconds = []
    for child in children:
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {child.args!r}")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds


def paced_load(bench: Bench, seconds: float, idle: int) -> Command:
    """Two threads that work for a tenth of the time."""
    return [bench.build(LOAD), "paced", int(80 * seconds), idle]


def low_rates(bench: Bench) -> None:
    for idle in 0, 1000:
        load = paced_load(bench, 3 * bench.seconds, idle)
        outputs = {19: "profile.causal", 99: "other.causal"}
        recorders = ([*bench.recorder(), "--rate", rate, "--output", name, *load] for rate, name in outputs.items())
        plain, *recorded = cpu_seconds(bench, load, *recorders)
        for rate, seconds in zip(outputs, recorded, strict=True):
            share = 100 * (seconds - plain) / bench.time()["elapsed_s"]
            row(f"{rate} Hz, {idle} idle threads: CPU time added, start-up included", f"{share:.2f}% of a core", "")


def scaling(bench: Bench) -> None:
    def added(seconds: float, idle: int) -> float:
        load = paced_load(bench, seconds, idle)
        plain, recorded = cpu_seconds(bench, load, [*bench.recorder(), *load])
        return recorded - plain

    short = bench.seconds / 10
    base = added(short, 200)
    row("ten times the threads: CPU time added", f"{added(short, 2000) / base:.1f} times", "")
    row("ten times the length: CPU time added", f"{added(10 * short, 200) / base:.1f} times", "")

    def memory_added(idle: int) -> float:
        load = paced_load(bench, short, idle)
        return float(bench.record(*load).split()[1]) - float(bench.run(*load).split()[1])

    few, more, most = (memory_added(idle) for idle in (2000, 4000, 8000))
    each = f"{(more - few) / 2000:.0f} kB up to 4,000, {(most - more) / 4000:.0f} kB up to 8,000"
    row("memory added to the program for each idle thread", each, "")


def allocations(bench: Bench) -> None:
    load: Command = [bench.build(LOAD), "allocations", 60, 0]
    plain, sampled, without = interleave(
        bench, [load, [*bench.recorder(), "--alloc", *load], [*bench.recorder(), *load]]
    )
    rate = 2 * 60 * 300 * 5 / statistics.median(run[-1] for run in plain)  # Threads, rounds, steps and sizes.
    what = f"`--alloc`, {rate / 1e6:.1f} million a second: slowdown"
    row(what, slowdown(sampled, plain), f"without it {slowdown(without, plain)}")


if __name__ == "__main__":
    CASES = {kind: at_full_rate(kind) for kind in ("compute", "locks", "calls")}
    CASES |= {case.__name__: case for case in (low_rates, scaling, allocations)}
    run_cases(__doc__, ["what", "causal record", "beside"], CASES)
