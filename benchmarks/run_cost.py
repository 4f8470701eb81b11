#!/usr/bin/env python3
"""What `causal run` costs a program when it inserts no delay, beside Coz."""

from __future__ import annotations

import socket
import statistics
from collections.abc import Callable

from harness import LOAD, Bench, Command, Word, interleave, row, run_cases, slowdown

REDIS = """
redis-server --bind 127.0.0.1 --port "$0" --save '' >/dev/null & server=$!
until redis-cli -h 127.0.0.1 -p "$0" ping >/dev/null 2>&1; do sleep 0.02; done
while read -r _; do
  redis-benchmark -h 127.0.0.1 -p "$0" -t set -P 16 -n 100000 --csv | awk -F'"' 'END { print 1 / $4 }'
done
kill $server; wait
"""


def without_delays(bench: Bench, *options: Word) -> list[Word]:
    return [bench.causal, "run", "--speedup", 0, *(["--no-perf"] if bench.deny_perf else []), *options, "--"]


def steady(kind: str) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        load: Command = [bench.build(LOAD, "-gdwarf-4", "-gstrict-dwarf"), kind, 60, 0]
        coz: Command = ["coz", "run", "--fixed-speedup", 0, "---"]
        profiled: Command = [*without_delays(bench, "--progress", "one_round"), *load]
        plain, ours, peer = interleave(bench, [load, profiled, [*coz, *load]])
        row(f"{kind}: slowdown", slowdown(ours, plain), f"Coz {slowdown(peer, plain)}")

    return case


def redis(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        alone, load = (["sh", "-c", REDIS, probe.getsockname()[1]] for probe in (first, second))
    plain, ours = interleave(bench, [alone, [*without_delays(bench, "--progress", "processCommand"), *load]])
    row("Redis and its client, 16 commands a batch: slowdown", slowdown(ours, plain), "")


def small_costs(bench: Bench) -> None:
    binary = bench.build("benchmarks/programs/small_costs.c")
    operations = {
        "mutex": "a free mutex, locked and unlocked",
        "entry": "a `--progress` function",
        "point": "`CAUSAL_PROGRESS`",
    }
    for operation, name in operations.items():
        commands: list[Command] = [
            [binary, operation],
            [*without_delays(bench, "--progress", "entered"), binary, operation],
        ]
        rounds = [[float(bench.run(*command)) for command in commands] for _ in range(9)]
        plain, ours = (statistics.median(column) for column in zip(*rounds, strict=True))
        row(name, f"{ours - plain:+.1f} ns", f"{plain:.1f} ns with no profiler")


if __name__ == "__main__":
    cases = {kind: steady(kind) for kind in ("compute", "locks", "calls")}
    run_cases(__doc__, ["what", "causal run --speedup 0", "beside"], {**cases, "redis": redis, "small": small_costs})
