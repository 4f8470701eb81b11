#!/usr/bin/env python3
"""What `causal standby`, and `causal run` with no delays, cost two databases. PostgreSQL refuses to run as root."""

from __future__ import annotations

import random
import re
import statistics

from harness import Bench, Command, interleave, row, run_cases, slowdown
from run_cost import without_delays

POSTGRES = """
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
export PGHOST=$PWD/$0 PGDATABASE=postgres
initdb --no-sync "$0" >/dev/null
"$@" postgres -D "$0" -k "$PGHOST" -c listen_addresses= -c fsync=off & server=$!
until pg_isready --quiet; do sleep 0.02; done
pgbench --initialize --quiet --scale 8
while read -r _; do
  pgbench --no-vacuum --protocol prepared --client 8 --transactions 200 | awk '/^tps/ { print 1 / $3 }'
done
kill $server; wait
"""


def postgres(bench: Bench) -> None:
    plain, idle, watched = interleave(
        bench,
        [
            ["sh", "-c", POSTGRES, "plain"],
            ["sh", "-c", POSTGRES, "idle", bench.causal, "standby", "--"],
            [*without_delays(bench, "--progress", "CommitTransactionCommand"), "sh", "-c", POSTGRES, "watched"],
        ],
    )
    row("PostgreSQL and pgbench, 8 clients", slowdown(idle, plain), slowdown(watched, plain))


def rocksdb(bench: Bench) -> None:
    load: Command = ["db_bench", "--benchmarks=fillrandom,fillrandom,fillrandom", "--db=rocks", "--num=50000"]
    starts: list[Command] = [
        [],
        [bench.causal, "standby", "--"],
        without_delays(bench, "--progress", "rocksdb::DBImpl::Write"),
    ]
    times: list[list[list[float]]] = [[] for _ in starts]
    for _ in range(max(2, bench.rounds // 3)):
        for index in random.sample(range(len(starts)), len(starts)):
            # The first filling shares the machine with the reading of symbols.
            _first, *later = re.findall(r"([\d.]+) micros/op", bench.run(*starts[index], *load))
            times[index].append([statistics.mean(map(float, later))])
    plain, idle, watched = times
    row("RocksDB's `db_bench fillrandom`", slowdown(idle, plain), slowdown(watched, plain))


if __name__ == "__main__":
    run_cases(__doc__, ["slowdown of", "standby", "run --speedup 0"], {"postgres": postgres, "rocksdb": rocksdb})
