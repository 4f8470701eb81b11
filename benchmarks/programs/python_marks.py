"""Prints the nanoseconds that each way to mark progress takes, less those of the loop around it."""

import json
import timeit

import causalprof


def empty() -> None:
    pass


def counted() -> None:
    pass


@causalprof.latency("decorated")
def decorated() -> None:
    pass


STATEMENTS = ["pass", "empty()", "counted()", "progress('unit')", "decorated()", "with latency('block'): pass"]
TIMES = 20_000

names = {**globals(), "progress": causalprof.progress, "latency": causalprof.latency}
timers = {statement: timeit.Timer(statement, globals=names) for statement in STATEMENTS}
rounds = [{statement: timer.timeit(TIMES) for statement, timer in timers.items()} for _ in range(15)]
least = {statement: min(times[statement] for times in rounds) * 1e9 / TIMES for statement in STATEMENTS}
print(json.dumps({statement: time - least["pass"] for statement, time in least.items()}))
