"""Progress points for a Python program that is itself profiled. Outside the profiler they do nothing.

Programs import this in production, so it imports nothing that takes time: not even `typing`.
"""

from ._marks import BEGIN, BEGIN_ID, END, END_ID, PROGRESS, ignore, is_profiled, visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Function = TypeVar("Function", bound=Callable[..., object])


def progress(name: str = "progress") -> None:
    """A unit of work is done."""
    if is_profiled:
        visit(PROGRESS, name, 0)


def begin(name: str, id: int | None = None) -> None:
    """A request begins. With an `id` that tells open requests apart, percentiles are measured too."""
    if is_profiled:
        visit(BEGIN if id is None else BEGIN_ID, name, id or 0)


def end(name: str, id: int | None = None) -> None:
    """A request ends, on any thread."""
    if is_profiled:
        visit(END if id is None else END_ID, name, id or 0)


class Mark:
    """A context manager and a decorator, which any number of threads and tasks may be in at once."""

    if TYPE_CHECKING:

        def __enter__(self) -> None: ...
        def __exit__(self, kind: object, error: object, traceback: object) -> None: ...

    else:  # A built-in function needs no frame, and no method is made of it.
        __enter__ = __exit__ = staticmethod(ignore)

    def __call__(self, function: "Function") -> "Function":
        return function


_IDLE = Mark()


def throughput(name: str) -> Mark:
    """A unit of work is done whenever the block or the function ends, by an exception too."""
    if type(name) is not str:
        _check(name, "throughput")
    return _live_marks.Throughput(name) if is_profiled else _IDLE


def latency(name: str) -> Mark:
    """Each pass through the block or the function is a request, whose latency is measured, with percentiles."""
    if type(name) is not str:
        _check(name, "latency")
    return _live_marks.Latency(name) if is_profiled else _IDLE


def _check(name: object, mark: str) -> None:
    """A decorator without its name would silently take the function's place."""
    if not isinstance(name, str):
        raise TypeError(f'causalprof.{mark} needs a name, as in @causalprof.{mark}("request")')


if is_profiled:
    from . import _live_marks
