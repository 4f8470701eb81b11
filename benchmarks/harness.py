"""What the benchmarks share."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
LOAD = "benchmarks/programs/steady_load.c"
WARM_UP_BURSTS = 8
Word = str | int | float | Path
Command = Sequence[Word]


@dataclass
class Bench:
    causal: Path
    folder: Path
    seconds: float
    rounds: int
    deny_perf: bool

    def build(self, source: str, *flags: str) -> Path:
        binary = self.folder / Path(source).stem
        compiler = ["cc"] if source.endswith(".c") else ["c++", "-std=c++20"]
        if not binary.exists():
            self.run(
                *compiler, "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}", ROOT / source, *flags, "-o", binary
            )
        return binary

    def run(self, *command: Word) -> str:
        """Its input is one line, for one burst of work."""
        words = list(map(str, command))
        done = subprocess.run(words, cwd=self.folder, input="\n", capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"failed: {' '.join(map(str, command))}\n{done.stderr}")
        return done.stdout

    def recorder(self) -> list[Word]:
        denial: list[Word] = [self.build("tests/programs/record/deny.c"), "perf_event_open"] if self.deny_perf else []
        return [*denial, self.causal, "record"]

    def record(self, *arguments: Word) -> str:
        return self.run(*self.recorder(), *arguments)

    def time(self) -> Any:
        return json.loads(self.run(self.causal, "report", "--json", "profile.causal"))["time"]

    def folded(self, view: str) -> dict[str, float]:
        text = self.run(self.causal, "export", "--format", "folded", "--view", view, "profile.causal")
        return {stack: float(weight) for stack, weight in (line.rsplit(" ", 1) for line in text.splitlines())}


class Contestant:
    """A command that does one burst of work for each line of input, and prints its figures. It is stopped in between,
    so that its profiler costs the others nothing."""

    def __init__(self, command: Command, folder: Path) -> None:
        pipe, words = subprocess.PIPE, list(map(str, command))
        self.process = subprocess.Popen(
            words, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )

    def burst(self) -> list[float]:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise SystemExit(f"failed: {self.process.args!r}")
        self.process.send_signal(signal.SIGSTOP)
        return [float(word) for word in line.split()]

    def close(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.communicate()


def interleave(bench: Bench, commands: Sequence[Command]) -> list[list[list[float]]]:
    """For each command and round, the figures of one burst. Bursts are short, so that a round sees one machine."""
    with contextlib.ExitStack() as stack:
        contestants = []
        for command in commands:
            contestants.append(stack.enter_context(contextlib.closing(Contestant(command, bench.folder))))
            for _ in range(WARM_UP_BURSTS):
                contestants[-1].burst()
        printed: list[list[list[float]]] = [[] for _ in commands]
        for _ in range(bench.rounds):
            for index in random.sample(range(len(commands)), len(commands)):
                printed[index].append(contestants[index].burst())
    return printed


def median_and_margin(values: Sequence[float]) -> tuple[float, float]:
    """The margin is a box plot's notch, which is about 95%."""
    lower, median, upper = statistics.quantiles(values)
    return median, 1.58 * (upper - lower) / math.sqrt(len(values))


def slowdown(runs: list[list[float]], plain: list[list[float]]) -> str:
    median, margin = median_and_margin([100 * (run[-1] / base[-1] - 1) for run, base in zip(runs, plain, strict=True)])
    return f"{median:+.1f}% ±{margin:.1f}"


def percent_under(folded: Mapping[str, float], function: str, whole: str = "") -> float:
    def weight(name: str) -> float:
        return sum(weight for stack, weight in folded.items() if not name or name in stack.split(";"))

    return 100 * weight(function) / weight(whole)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = shutil.which("causal") or str(ROOT / "build/release/bin/causal")
    parser.add_argument("--causal", type=lambda path: Path(path).resolve(), default=default)
    return parser


def run_cases(description: str | None, headings: list[str], cases: Mapping[str, Callable[[Bench], None]]) -> None:
    parser = new_parser(description)
    parser.add_argument("--seconds", type=float, default=10, help="of each long recording")
    parser.add_argument("--rounds", type=int, default=150, help="of each interleaved comparison")
    parser.add_argument("--deny-perf", action="store_true", help="forbid perf events, as containers do")
    parser.add_argument("--only", nargs="+", choices=list(cases), default=list(cases))
    args = parser.parse_args()
    row(*headings)
    row(*["---"] * len(headings))
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            cases[name](Bench(args.causal, Path(folder), args.seconds, args.rounds, args.deny_perf))
