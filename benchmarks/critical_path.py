#!/usr/bin/env python3
"""How far the critical path of a recording is from the one that generated task graphs know by their own clocks."""

from __future__ import annotations

import random
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from harness import Bench, Command, interleave, percent_under, row, run_cases, slowdown

GRAPH = "tests/programs/record/task_graph.c"
RELAY = "tests/programs/record/relay.c"
LOCKS = ("mutex", "condition", "semaphore")
DESCRIPTORS = ("pipe", "stdio", "poll", "eventfd", "socketpair", "epoll", "unix", "tcp")
TASKS = 10


@dataclass
class Task:
    work: str
    awaits: dict[int, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return ":".join([self.work, *(f"{task}/{way}" for task, way in self.awaits.items())])


def generate(chance: random.Random, ways: Sequence[str]) -> list[Task]:
    """Half of the tasks spin, so that there are often more than cores. The others sleep."""
    tasks = [Task(f"{chance.randint(40, 250)}{chance.choice(['', 's'])}") for _ in range(TASKS)]
    for number in range(TASKS - 1):
        way = chance.choice(ways)
        later = range(number + 1, TASKS)
        # A thread can be joined once, and starts too late to hold a mutex for others.
        for waiter in chance.sample(later, 1 if way == "join" else min(len(later), chance.randint(1, 2))):
            tasks[waiter].awaits[number] = way
    return tasks


def error_of_path(bench: Bench, tasks: list[Task], printed: str) -> float:
    """In percent of the run: the time that the path lacks, plus the time that it has too much, over all tasks."""
    times = {int(task): (float(began), float(ended)) for task, began, ended in map(str.split, printed.splitlines())}
    errors: Counter[str] = Counter()
    step: int | None = len(tasks) - 1
    while step is not None:
        errors[f"task_{step}"] -= round(1e6 * (times[step][1] - times[step][0]))
        step = max(tasks[step].awaits, key=lambda task: times[task][1], default=None)
    time = bench.time()
    for entry in time["critical_path"]:
        name = "unknown" if entry["activity"] == "unknown" else entry["function"]
        if name.startswith(("task_", "unknown")):
            errors[name] += round(1e6 * entry["seconds"])
    return float(sum(map(abs, errors.values())) / 1e4 / time["elapsed_s"])


def graphs(title: str, ways: Sequence[str], command: Callable[[Bench, list[Task]], Command]) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        errors = []
        for seed in range(round(bench.seconds)):
            tasks = generate(random.Random(f"{title} {seed}"), ways)
            errors.append(error_of_path(bench, tasks, bench.record("--", *command(bench, tasks))))
        row(title, str(len(errors)), f"{statistics.median(errors):.1f}%", f"{max(errors):.1f}%")

    return case


def one_program(kind: str) -> Callable[[Bench, list[Task]], Command]:
    return lambda bench, tasks: [bench.build(GRAPH), kind, *map(str, tasks)]


def build_steps(bench: Bench, tasks: list[Task]) -> list[tuple[str, str, str]]:
    """Each step's name, what it needs, and its command."""
    return [
        (
            f"t{number}",
            " ".join(f"t{other}" for other in task.awaits),
            f"{bench.build(GRAPH)} step {number} {task.work}",
        )
        for number, task in enumerate(tasks)
    ]


def make(bench: Bench, tasks: list[Task]) -> Command:
    rules = (f"{name}: {needs}\n\t@{command}\n" for name, needs, command in build_steps(bench, tasks))
    (bench.folder / "Makefile").write_text("".join(rules))
    return ["make", "-s", f"-j{TASKS}", f"t{TASKS - 1}"]


def ninja(bench: Bench, tasks: list[Task]) -> Command:
    rules = (f"build {name}: run {needs}\n  line = {command}\n" for name, needs, command in build_steps(bench, tasks))
    (bench.folder / "build.ninja").write_text("rule run\n  command = $line\n" + "".join(rules))
    return ["ninja", "--quiet", f"-j{TASKS}"]


def fast_wakes(bench: Bench) -> None:
    for way in "semaphore", "pipe":
        errors = []
        for _ in range(round(bench.seconds / 3)):
            long_leg, short_leg, whole = map(float, bench.record(bench.build(RELAY), way, 25_000, 10_000).split())
            path = bench.folded("critical")
            truth = {"long_leg": long_leg, "short_leg": short_leg, "bystander": 0}
            errors.append(sum(abs(percent_under(path, name) - 100 * part / whole) for name, part in truth.items()))
        title = f"{50 / whole:.0f},000 wakes a second, by {way}"
        row(title, str(len(errors)), f"{statistics.median(errors):.1f}%", f"{max(errors):.1f}%")


def cost(bench: Bench) -> None:
    """An always-on recording at the same rate does all but the tracing."""
    for way in "semaphore", "pipe":
        load: Command = [bench.build(RELAY), way, 5000, 2000]
        untraced = [*bench.recorder(), "--rotate", "1h", "--rate", 997, *load]
        plain, *others = interleave(bench, [load, [*bench.recorder(), *load], untraced])
        rate = 2 / statistics.median(run[-1] for run in plain)
        traced, without = (slowdown(runs, plain) for runs in others)
        row(f"slowdown at {rate:.0f},000 wakes a second, by {way}", "", traced, f"without wakers {without}")


if __name__ == "__main__":
    EVERY_WAY = (*LOCKS, *DESCRIPTORS, "join")
    CASES = {
        "locks": graphs("threads: mutexes, conditions, semaphores, joins", (*LOCKS, "join"), one_program("threads")),
        "descriptors": graphs("threads: pipes, sockets, eventfd, polls", DESCRIPTORS, one_program("threads")),
        "processes": graphs("processes: all of these, and children", EVERY_WAY, one_program("processes")),
        "make": graphs("`make -j`", ("file",), make),
        "ninja": graphs("`ninja`", ("file",), ninja),
        "fast_wakes": fast_wakes,
        "cost": cost,
    }
    run_cases(__doc__, ["what", "runs", "median error", "worst"], CASES)
