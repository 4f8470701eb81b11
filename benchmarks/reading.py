#!/usr/bin/env python3
"""How fast recordings become flame graphs and `perf script` text becomes folded stacks, beside the Perl scripts."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, new_parser

Command = Sequence[str | Path]
MEGABYTE = 1_000_000


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def measure(command: Command, output: Path) -> Cost:
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss * 1024 / MEGABYTE)


def interleave(commands: Sequence[Command], rounds: int, output: Path) -> list[Cost]:
    """Each command's median time and greatest memory."""
    costs = [[measure(command, output) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in column), max(cost.peak_megabytes for cost in column))
        for column in zip(*costs, strict=True)
    ]


def repeat_to_size(source: Path, target: Path, megabytes: float) -> float:
    with target.open("wb") as file:
        while file.tell() < megabytes * MEGABYTE:
            with source.open("rb") as part:
                shutil.copyfileobj(part, file)
        return file.tell() / MEGABYTE


def row(what: str, ours: str, peer: str, ratio: float) -> None:
    print(f"| {what} | {ours} | {peer} | {ratio:.1f} |", flush=True)


def compare_flame_graphs(args: argparse.Namespace, program: Path, folder: Path) -> None:
    load: Command = [program, str(args.seconds)]
    profile, data, scratch = folder / "profile.causal", folder / "dwarf.data", folder / "out"
    measure([args.causal, "record", "--rate", "997", "--output", profile, "--", *load], scratch)
    measure(["perf", "record", "-N", "-F", "997", "--call-graph", "dwarf", "-o", data, "--", *load], scratch)
    sizes = profile.stat().st_size / MEGABYTE, data.stat().st_size / MEGABYTE
    row(f"size of a {args.seconds} s recording", f"{sizes[0]:.2f} MB", f"{sizes[1]:.1f} MB", sizes[1] / sizes[0])

    pipeline = 'perf script -i "$1" | perl "$2/stackcollapse-perf.pl" | perl "$2/flamegraph.pl"'
    commands: list[Command] = [[args.causal, "flame", profile], ["sh", "-c", pipeline, "sh", data, args.flamegraph]]
    ours, peer = interleave(commands, args.rounds, scratch)
    row("recording to flame graph", f"{ours.seconds:.3f} s", f"{peer.seconds:.2f} s", peer.seconds / ours.seconds)


def compare_folding(args: argparse.Namespace, program: Path, folder: Path) -> None:
    data, text, scratch = folder / "frames.data", folder / "perf.txt", folder / "out"
    measure(["perf", "record", "-N", "-F", "997", "-g", "-o", data, "--", program, "2"], scratch)
    measure(["perf", "script", "-i", data], text)
    large, small = folder / "large.txt", folder / "small.txt"
    size = repeat_to_size(text, large, args.megabytes)
    small_size = repeat_to_size(text, small, args.megabytes / 10)
    fold: Command = [args.causal, "export", "--format", "folded"]
    commands: list[Command] = [
        [*fold, large],
        [*fold, small],
        ["perl", args.flamegraph / "stackcollapse-perf.pl", large],
    ]
    ours, tenth, peer = interleave(commands, args.rounds, scratch)
    row(
        f"{size:.0f} MB of text to folded",
        f"{ours.seconds:.2f} s",
        f"{peer.seconds:.1f} s",
        peer.seconds / ours.seconds,
    )
    print(
        f"\nFolding {size / small_size:.1f} times the text takes {ours.seconds / tenth.seconds:.1f} times as long, "
        f"and {ours.peak_megabytes:.0f} MB of memory against {tenth.peak_megabytes:.0f} MB."
    )


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--flamegraph", type=Path, required=True, help="a checkout of Brendan Gregg's FlameGraph")
    parser.add_argument("--only", choices=["flame", "fold"])
    parser.add_argument("--seconds", type=int, default=5, help="the length of each recording")
    parser.add_argument("--megabytes", type=float, default=500, help="the size of the text to fold")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = folder / "load"
        source = ROOT / "benchmarks/programs/reading_load.cpp"
        subprocess.run(["c++", "-std=c++20", "-O2", "-g", "-fno-omit-frame-pointer", source, "-o", program], check=True)
        print("| what | causal | perf and the Perl scripts | ratio |\n|---|---|---|---|")
        if args.only != "fold":
            compare_flame_graphs(args, program, folder)
        if args.only != "flame":
            compare_folding(args, program, folder)


if __name__ == "__main__":
    main()
