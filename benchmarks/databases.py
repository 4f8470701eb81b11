#!/usr/bin/env python3
"""What `causal standby`, and `causal run` with no delays, cost two databases. PostgreSQL refuses to run as root."""

from __future__ import annotations

import contextlib
import functools
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Bench, Command, row, run_cases, slowdown
from run_cost import without_delays

POSTGRES = """
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
export PGHOST=$PWD PGDATABASE=postgres
initdb --no-sync data >/dev/null
postgres -D data -k "$PWD" -c listen_addresses= -c fsync=off -c autovacuum=off &
until pg_isready --quiet; do sleep 0.02; done
pgbench --initialize --quiet --scale 8
echo $$
exec pgbench --no-vacuum --protocol prepared --client 8 --time 86400
"""
ROCKSDB = "echo $$; exec db_bench --benchmarks=fillrandom --db=data --num=1000000000 --writes=1000000000 >/dev/null"
TURN_SECONDS = 0.1
WARM_UP_TURNS = 15


def tree_of(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return [pid, *(member for child in children for member in tree_of(int(child)))]
    return []


class Load:
    """A script that prints its process id and then works without end. It and its profiler run only in their turns."""

    def __init__(self, start: Command, script: str, folder: Path) -> None:
        folder.mkdir()
        words = [*map(str, start), "sh", "-c", script]
        self.process = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdout
        self.folder, self.pid = folder, int(self.process.stdout.readline())
        self.send(signal.SIGSTOP)

    def send(self, number: int) -> None:
        for pid in {self.process.pid, self.pid}:
            os.kill(pid, number)

    def turn(self, count: Callable[[Load], int]) -> list[float]:
        before, began = count(self), time.monotonic()
        self.send(signal.SIGCONT)
        time.sleep(TURN_SECONDS)
        self.send(signal.SIGSTOP)
        return [(time.monotonic() - began) / max(1, count(self) - before)]

    def close(self) -> None:
        for pid in tree_of(self.process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.communicate()


@functools.cache
def session_with(load: Load) -> subprocess.Popen[str]:
    command = ["psql", "--host", str(load.folder), "--dbname", "postgres", "--no-align", "--tuples-only"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def transactions(load: Load) -> int:
    session = session_with(load)
    assert session.stdin and session.stdout
    print("select txid_current();", file=session.stdin, flush=True)
    return int(session.stdout.readline())


def writes(load: Load) -> int:
    """Each key is one write to the log."""
    return int(Path(f"/proc/{load.pid}/io").read_text().split("syscw:")[1].split()[0])


@contextlib.contextmanager
def loads_of(bench: Bench, script: str, point: str) -> Iterator[list[Load]]:
    starts: list[Command] = [[], [bench.causal, "standby", "--"], without_delays(bench, "--progress", point)]
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(contextlib.closing(Load(start, script, bench.folder / f"{point[:6]}{index}")))
            for index, start in enumerate(starts)
        ]


def database(name: str, script: str, point: str, count: Callable[[Load], int]) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        with loads_of(bench, script, point) as loads:
            times: dict[Load, list[list[float]]] = {load: [] for load in loads}
            for _ in range(WARM_UP_TURNS + bench.rounds):
                for load in random.sample(loads, len(loads)):
                    times[load].append(load.turn(count))
        plain, idle, watched = (times[load][WARM_UP_TURNS:] for load in loads)
        row(name, slowdown(idle, plain), slowdown(watched, plain))

    return case


if __name__ == "__main__":
    cases = {
        "postgres": database("PostgreSQL and pgbench, 8 clients", POSTGRES, "CommitTransactionCommand", transactions),
        "rocksdb": database("RocksDB's `db_bench fillrandom`", ROCKSDB, "rocksdb::DBImpl::Write", writes),
    }
    run_cases(__doc__, ["slowdown of", "standby", "run --speedup 0"], cases)
