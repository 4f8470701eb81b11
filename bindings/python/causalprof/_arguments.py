"""What Python's calls take beyond the command's options. Those are in `_types`, which the build writes."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict

PathLike = str | os.PathLike[str]
Argv = PathLike | Sequence[PathLike | float]
"""The program and its arguments. A string is split as a shell would, but not expanded."""
Duration = float | str | timedelta
"""Seconds, or text such as `250ms`."""
Labels = str | Iterable[str] | Mapping[str, str]
Environment = Mapping[str, PathLike | float | None]
"""Changes to our own environment. None removes a variable."""


class LaunchOptions(TypedDict, total=False):
    env: Environment | None
    cwd: PathLike | None


def words_of(argv: Argv) -> list[str]:
    if isinstance(argv, str):
        return [argv] if os.path.isfile(argv) else shlex.split(argv)
    words = [argv] if isinstance(argv, os.PathLike) else argv
    return [os.fsdecode(word) if isinstance(word, bytes | os.PathLike) else str(word) for word in words]


def launch_keywords(argv: Argv, options: Mapping[str, Any]) -> dict[str, Any]:
    environment = {**os.environ, **(options.get("env") or {})}
    return {
        **options,
        "argv": words_of(argv),
        "env": ["=".join(words_of([name, value])) for name, value in environment.items() if value is not None],
        "runtime": Path(__file__).parent / "lib" / "causal" / "libcausal.so",
    }
