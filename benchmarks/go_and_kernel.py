#!/usr/bin/env python3
"""Go's stacks beside Go's own profiler, and the kernel's beside perf, each in the same run. The second needs root."""

from __future__ import annotations

from collections import defaultdict

from harness import LOAD, ROOT, Bench, Command, interleave, row, run_cases, slowdown

Folded = dict[str, float]


def read_folded(bench: Bench, file: str) -> Folded:
    text = bench.run(bench.causal, "export", "--format", "folded", file)
    return {stack: float(weight) for stack, weight in (line.rsplit(" ", 1) for line in text.splitlines())}


def shares(folded: Folded) -> defaultdict[str, float]:
    """In percent, of each function with those that it calls."""
    whole = sum(folded.values())
    totals = defaultdict[str, float](float)
    for stack, weight in folded.items():
        for function in {frame.removesuffix("_[k]") for frame in stack.split(";")}:
            totals[function] += 100 * weight / whole
    return totals


def largest_gap(ours: Folded, theirs: Folded, functions: set[str]) -> str:
    our_shares, their_shares = shares(ours), shares(theirs)
    large = [name for name in functions if their_shares[name] >= 5]
    gap, name = max((abs(our_shares[name] - their_shares[name]), name) for name in large)
    return f"{gap:.1f} points (`{name}`), of {len(large)} functions"


def go(bench: Bench) -> None:
    version = bench.run("go", "env", "GOVERSION").strip()
    bench.run("go", "build", "-ldflags=-s -w", "-o", "service", ROOT / "benchmarks/programs/json_service.go")
    bench.record("--", "./service", bench.seconds, "own.pprof")
    ours, theirs = bench.folded("cpu"), read_folded(bench, "own.pprof")
    row(f"{version}, stripped: CPU time in cut stacks", f"{shares(ours)['[truncated]']:.1f}%", "")
    row(f"{version}: largest gap in a function's share", largest_gap(ours, theirs, set(shares(theirs))), "Go's pprof")


def kernel(bench: Bench) -> None:
    program = bench.build("tests/programs/record/kernel_work.c")
    perf: Command = [
        "perf",
        "record",
        "-N",
        "--no-bpf-event",
        "-e",
        "task-clock",
        "-F",
        "1009",
        "-g",
        "-o",
        "perf.data",
    ]
    bench.run(*perf, "--", bench.causal, "record", "--", program, bench.seconds)
    (bench.folder / "perf.txt").write_text(bench.run("perf", "script", "-i", "perf.data", "--comms", program.name))
    ours, theirs = bench.folded("cpu"), read_folded(bench, "perf.txt")
    in_kernel = {line.split()[2] for line in bench.run("cat", "/proc/kallsyms").splitlines()} - {"read", "main"}
    row("kernel frames: largest gap in a function's share", largest_gap(ours, theirs, in_kernel), "perf")


def kernel_cost(bench: Bench) -> None:
    """`--rotate` takes no kernel frames, and is otherwise the same at the same rate."""
    for kind in "calls", "locks":
        load: Command = [bench.build(LOAD), kind, 60, 0]
        rotating: Command = [*bench.recorder(), "--rotate", "1h", "--rate", 997, "--output", kind]
        plain, framed, bare = interleave(bench, [load, [*bench.recorder(), *load], [*rotating, *load]])
        row(f"kernel frames, {kind}: slowdown", slowdown(framed, plain), f"without them {slowdown(bare, plain)}")


if __name__ == "__main__":
    run_cases(__doc__, ["what", "causal record", "beside"], {case.__name__: case for case in (go, kernel, kernel_cost)})
