"""The keyword forms of the command's options. `causal COMMAND --help` says what each does."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict

PathLike = str | os.PathLike[str]
Argv = PathLike | Sequence[PathLike | float]
"""The program and its arguments. A string is split as a shell would, but not expanded."""
Duration = float | str | timedelta
"""Seconds, or text such as `250ms`."""
Names = str | Iterable[str]
Labels = Names | Mapping[str, str]
Environment = Mapping[str, PathLike | float | None]
"""Changes to our own environment. None removes a variable."""
View = Literal["cpu", "wall", "offcpu", "alloc"]


class ProgramOptions(TypedDict, total=False):
    env: Environment | None
    cwd: PathLike | None
    progress: Names | None
    prepare: str | None
    input: PathLike | None
    quiet: bool
    no_perf: bool
    include: Names | None
    exclude: Names | None


class TargetOptions(TypedDict, total=False):
    line: Names | None
    function: Names | None
    waits: Names | None
    thread: Names | None


class SessionOptions(ProgramOptions, total=False):
    output: PathLike | None
    warmup: Duration | None
    seed: int | None
    clock: Literal["real", "virtual"]


class RunOptions(SessionOptions, TargetOptions, total=False):
    speedup: int | Iterable[int] | None
    repeat: int
    duration: Duration | None
    until_settled: bool


class ExperimentOptions(TargetOptions, total=False):
    speedup: int
    point: str | None
    duration: Duration | None


class RecordOptions(ProgramOptions, total=False):
    output: PathLike | None
    pid: int | None
    rate: int | None
    warmup: Duration | None
    duration: Duration | None
    alloc: bool
    rotate: Duration | None
    keep: int | None
    label: Labels | None


class VerifyOptions(ProgramOptions, total=False):
    runs: int | None
    duration: Duration | None
    point: str | None
    seed: int | None
    line: str | None
    function: str | None
    new_target: str | None


class FilterOptions(TypedDict, total=False):
    focus: Names | None
    ignore: Names | None
    thread: Names | int | None
    since: str | float | None
    until: str | float | None
    label: Labels | None
    slower_than: str | None
    event: str | None


class FlameOptions(FilterOptions, total=False):
    view: View
    reverse: bool
    icicle: bool
    title: str | None
    merge_threads: bool


class DiffOptions(FlameOptions, total=False):
    normalize: bool
    point: str | None
    all: bool
    split: str | float | None
    before_since: str | float | None
    before_until: str | float | None
    before_label: Labels | None
    after_since: str | float | None
    after_until: str | float | None
    after_label: Labels | None


def words_of(argv: Argv) -> list[str]:
    if isinstance(argv, str):
        return [argv] if os.path.isfile(argv) else shlex.split(argv)
    words = [argv] if isinstance(argv, os.PathLike) else argv
    return [os.fsdecode(word) if isinstance(word, bytes | os.PathLike) else str(word) for word in words]


def keywords_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options as the extension takes them."""
    return {
        name: [f"{key}={text}" for key, text in value.items()]
        if name.endswith("label") and isinstance(value, Mapping)
        else value
        for name, value in options.items()
    }


def launch_keywords(argv: Argv, options: Mapping[str, Any]) -> dict[str, Any]:
    environment = {**os.environ, **(options.get("env") or {})}
    return keywords_of(options) | {
        "argv": words_of(argv),
        "env": {name: value for name, value in environment.items() if value is not None},
        "runtime": Path(__file__).parent / "lib" / "causal" / "libcausal.so",
    }
