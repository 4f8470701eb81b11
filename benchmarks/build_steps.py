#!/usr/bin/env python3
"""The gain that `run --process` predicts for a step of `make -j2`, beside that of really halving the step."""

from __future__ import annotations

import functools
import json
import time
from typing import Any

from harness import Bench, median_and_margin, row, run_cases

PAIRS = 30
STEPS = """
all: parse tables
	@./build_step link $(link)
	@for n in 1 2 3 4 5; do ./build_step check $(check); done
generate tables:
	@./build_step $@ $($@)
parse: generate
	@./build_step parse $(parse)
"""
MILLISECONDS = {"generate": 30, "parse": 15, "tables": 30, "link": 15, "check": 3}
COMPILATION = """
app: $(parser).o lexer.o eval.o main.o
	@gcc $^ -o $@
%.o: %.c
	@gcc -O2 -c $< -o $@
"""
FUNCTIONS = {"parser": 24, "half": 12, "lexer": 2, "eval": 2}


def write_sources(bench: Bench) -> None:
    body = "int s = 0; for (int i = 0; i < n; ++i) { s += a[i] * K + (a[i] >> 3); if (s % 7 == 1) a[i] = s; } return s;"
    for name, count in FUNCTIONS.items():
        functions = (f"int {name}{k}(int* a, int n) {{ {body.replace('K', str(k + 3))} }}\n" for k in range(count))
        (bench.folder / f"{name}.c").write_text("".join(functions))
    (bench.folder / "main.c").write_text("int main(void) { return 0; }\n")


def real_gain(bench: Bench, make: list[str], change: str) -> str:
    def seconds(*more: str) -> float:
        start = time.perf_counter()
        bench.run(*make, *more)
        return time.perf_counter() - start

    median, margin = median_and_margin([100 * (1 - seconds(change) / seconds()) for _ in range(PAIRS)])
    return f"{median:.1f} ±{margin:.1f}"


def first_class(bench: Bench, make: list[str], runs: int, *options: str) -> Any:
    bench.run(bench.causal, "run", "--repeat", runs, "--speedup", 50, *options, "--", *make)
    return json.loads(bench.run(bench.causal, "report", "--json"))["points"][0]["classes"][0]


def show(name: str, real: str, target: Any) -> None:
    (point,) = target["curve"]
    row(name, f"`{target['target']}`", real, f"{point['gain']:.1f} ({point['low']:.1f} to {point['high']:.1f})")


def step(name: str, bench: Bench) -> None:
    bench.build("benchmarks/programs/build_step.c")
    (bench.folder / "Makefile").write_text(STEPS)
    make = ["make", "-j2", *(f"{key}={value}" for key, value in MILLISECONDS.items())]
    real = real_gain(bench, make, f"{name}={MILLISECONDS[name] / 2}")
    show(name, real, first_class(bench, make, 81, "--process", f"build_step {name}"))


def compilation(bench: Bench) -> None:
    write_sources(bench)
    (bench.folder / "Makefile").write_text(COMPILATION)
    make = ["make", "-B", "-j2", "parser=parser"]
    show("gcc", real_gain(bench, make, "parser=half"), first_class(bench, make, 21))


if __name__ == "__main__":
    cases = {name: functools.partial(step, name) for name in ("generate", "tables", "link", "check")}
    run_cases(__doc__, ["case", "target", "real", "predicted"], {**cases, "gcc": compilation})
