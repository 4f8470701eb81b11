#!/usr/bin/env python3
"""What `causal record` measures, beside what programs know about themselves."""

from __future__ import annotations

import json
import os
import subprocess
import time
from pathlib import Path

from harness import Bench, percent_under, row, run_cases

PROGRAMS = "tests/programs/record/"


def compare(what: str, measured: float, truth: float, unit: str = "%") -> None:
    row(what, f"{measured:.2f}{unit}", f"{truth:.2f}{unit}")


def call_paths(bench: Bench) -> None:
    bench.record(bench.build(PROGRAMS + "call_paths.c"), bench.seconds)
    cpu = bench.folded("cpu")
    for function, truth in {"path_a": 60, "path_b": 25, "path_c": 7.5, "path_d": 7.5}.items():
        compare(f"CPU time under `{function}`", percent_under(cpu, function), truth)


def waits(bench: Bench) -> None:
    for scale, length in (1, "20 ms"), (0.05, "1 ms"):
        output = bench.record(bench.build(PROGRAMS + "known_waits.c"), bench.seconds / 2, scale)
        truth = json.loads(output.splitlines()[-1])
        wall, times = bench.folded("wall"), bench.time()
        for function in "compute", "take_nap", "wait_for_lock", "wait_for_pipe":
            measured = percent_under(wall, function, "subject")
            compare(f"rounds of {length}: wall time under `{function}`", measured, 100 * truth[function])
        compare(f"rounds of {length}: CPU time", times["cpu_s"], truth["cpu"], " s")
        cause = next(wait for wait in times["waits"]["stuck"] if wait["kind"] == "lock")["causes"][0]
        row(f"rounds of {length}: the lock's holder", f"`{cause['threads'][0]}`, {cause['percent']:.0f}%", "`holder`")


def run_queue(bench: Bench) -> None:
    threads = 4 * len(os.sched_getaffinity(0))
    bench.record(bench.build(PROGRAMS + "crowd.c"), threads, 0, bench.seconds / 4)
    times = bench.time()
    queued = 100 * times["runqueue_s"] / (times["runqueue_s"] + times["cpu_s"])
    compare("four busy threads a core: run queue", queued, 75)


def leveldb(bench: Bench) -> None:
    bench.record(bench.build("benchmarks/programs/leveldb_writers.cpp", "-lleveldb"), "database", bench.seconds / 4)
    cause = bench.time()["waits"]["stuck"][0]["root_causes"][0]
    row("LevelDB: what writers wait for", f"`{cause['stack'][-1]}`, {cause['percent']:.0f}%", "`fdatasync`")


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def redis(bench: Bench) -> None:
    socket, log = bench.folder / "redis.socket", bench.folder / "client.log"
    serve = ["redis-server", "--port", "0", "--unixsocket", str(socket), "--save", ""]
    load = ["redis-benchmark", "-s", str(socket), "-t", "set,get", "-l", "-q"]
    with subprocess.Popen(serve, cwd=bench.folder, stdout=subprocess.DEVNULL) as server, log.open("w") as errors:
        time.sleep(0.5)
        with subprocess.Popen(load, stdout=subprocess.DEVNULL, stderr=errors) as client:
            try:
                time.sleep(0.5)
                before = cpu_seconds(server.pid)
                bench.record("--pid", server.pid, "--duration", bench.seconds)
                used = cpu_seconds(server.pid) - before
                failed = client.poll() is not None or bool(log.read_text())
            finally:
                client.kill()
                server.kill()
    cpu = bench.folded("cpu")
    compare("Redis, attached: CPU time with a stack", sum(cpu.values()) / 1e6, used, " s")
    compare("Redis, attached: CPU time under `main`", percent_under(cpu, "main"), 100)
    row("Redis, attached: errors at the client", "some" if failed else "none", "none")


def allocations(bench: Bench) -> None:
    total = float(bench.record("--alloc", bench.build(PROGRAMS + "allocations.c"), 1000).split()[0])
    allocated = bench.folded("alloc")
    compare("bytes in large blocks", percent_under(allocated, "allocate_large"), 75)
    compare("bytes allocated", sum(allocated.values()) / 1e9, total / 1e9, " GB")


def rotation(bench: Bench) -> None:
    program = bench.build(PROGRAMS + "slower_halfway.c")
    bench.record("--rotate", bench.seconds / 2, "--output", "halves", program, bench.seconds)
    first, second = sorted((bench.folder / "halves").iterdir())[:2]
    text = bench.run(bench.causal, "diff", first, second)
    named = min(("parse_request", "look_up", "send_reply"), key=lambda name: (text + name).index(name))
    row("rotated at 19 Hz: first in `diff` of the halves", f"`{named}`", "`parse_request`")


if __name__ == "__main__":
    CASES = call_paths, waits, run_queue, leveldb, redis, allocations, rotation
    run_cases(__doc__, ["what", "measured", "truth"], {case.__name__: case for case in CASES})
