"""What `throughput` and `latency` give under the profiler."""

import functools
import inspect
import itertools
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from typing import TYPE_CHECKING, Any, cast

from ._marks import BEGIN_ID, END_ID, PROGRESS, visit
from ._points import Mark

if TYPE_CHECKING:
    from ._points import Function

# Far from the ids that a program would give to `begin`.
_request_ids = itertools.count(1 << 63)


class _LiveMark(Mark):
    def __call__(self, function: "Function") -> "Function":
        if isinstance(function, (staticmethod, classmethod)):
            return cast("Function", type(function)(self(function.__func__)))
        return cast("Function", functools.wraps(function)(_wrapper_of(function, self)))


class Throughput(_LiveMark):
    def __init__(self, name: str) -> None:
        self._name = name

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        visit(PROGRESS, self._name, 0)


class Latency(_LiveMark):
    def __init__(self, name: str) -> None:
        self._name = name
        # By the frame that has the `with`, which tells apart threads, tasks and generators alike.
        self._open: dict[int, list[int]] = {}

    def __enter__(self) -> None:
        request = next(_request_ids)
        self._open.setdefault(id(sys._getframe(1)), []).append(request)
        visit(BEGIN_ID, self._name, request)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        frame = id(sys._getframe(1))
        requests = self._open.pop(frame, None)
        if requests is None:  # It was entered by another frame, as by an `ExitStack`.
            try:
                frame, requests = self._open.popitem()
            except KeyError:
                return
        visit(END_ID, self._name, requests.pop())
        if requests:
            self._open.setdefault(frame, []).extend(requests)


def _wrapper_of(function: Callable[..., Any], mark: Mark) -> Callable[..., Any]:
    """Of the function's own kind: frameworks ask for that, and a coroutine's work begins only when it is awaited."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        with mark:
            return function(*arguments, **keywords)

    async def wait(*arguments: Any, **keywords: Any) -> Any:
        with mark:
            return await function(*arguments, **keywords)

    def generate(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with mark:
            return (yield from function(*arguments, **keywords))

    async def stream(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with mark:
            source = function(*arguments, **keywords)
            step = source.asend(None)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = source.asend((yield item))
                except GeneratorExit:
                    await source.aclose()
                    raise
                except BaseException as error:
                    step = source.athrow(error)

    if inspect.iscoroutinefunction(function):
        return wait
    if inspect.isasyncgenfunction(function):
        return stream
    return generate if inspect.isgeneratorfunction(function) else call
