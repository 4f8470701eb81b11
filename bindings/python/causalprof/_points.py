"""Progress points for a Python program that is itself profiled. Outside the profiler they do nothing."""

from enum import IntEnum
from functools import cache

from . import _native


class _Kind(IntEnum):
    """As in causal.h."""

    PROGRESS = 1
    BEGIN = 2
    END = 3
    BEGIN_ID = 4
    END_ID = 5


_place = cache(_native.find_point)


def progress(name: str = "progress") -> None:
    """A unit of work is done."""
    _native.visit_point(_place(_Kind.PROGRESS, name), 0)


def begin(name: str, id: int | None = None) -> None:
    """A request begins. With an `id` that tells open requests apart, percentiles are measured too."""
    _native.visit_point(_place(_Kind.BEGIN if id is None else _Kind.BEGIN_ID, name), (id or 0) % 2**64)


def end(name: str, id: int | None = None) -> None:
    """A request ends."""
    _native.visit_point(_place(_Kind.END if id is None else _Kind.END_ID, name), (id or 0) % 2**64)
