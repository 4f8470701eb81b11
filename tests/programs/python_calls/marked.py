"""Overlaps requests of two lengths, in tasks and in threads. It fails if a mark changes what the code does."""

import asyncio
import contextlib
import inspect
import time
from concurrent.futures import ThreadPoolExecutor

import causalprof

SHARED = causalprof.latency("task")


async def task(start: float, length: float) -> None:
    await asyncio.sleep(start)
    with SHARED:
        await asyncio.sleep(length)


@causalprof.latency("coroutine")
async def double(value: int) -> int:
    await asyncio.sleep(0.02)
    return 2 * value


@causalprof.throughput("stream")
async def stream():
    try:
        yield (yield 1)
    except KeyError:
        yield 3


@causalprof.throughput("generator")
def generate():
    return (yield 1)


class Worker:
    @causalprof.latency("thread")
    @staticmethod
    def sleep(length: float) -> float:
        time.sleep(length)
        return length


async def main() -> None:
    # The short ones overlap each other, inside the long one.
    await asyncio.gather(task(0, 0.4), *(task(0.01 * step, 0.025) for step in range(1, 10)))
    assert await asyncio.gather(double(1), double(2)) == [2, 4]
    source = stream()
    assert [await source.asend(None), await source.asend(2), await source.athrow(KeyError())] == [1, 2, 3]
    await source.aclose()
    assert [item async for item in stream()] == [1, None]


asyncio.run(main())
assert inspect.iscoroutinefunction(double) and inspect.isasyncgenfunction(stream) and list(generate()) == [1]
assert list(inspect.signature(double).parameters) == ["value"]
with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(Worker().sleep, [0.02] * 8)) == [0.02] * 8
with contextlib.suppress(KeyError), contextlib.ExitStack() as stack, causalprof.throughput("block"):
    stack.enter_context(causalprof.latency("stacked"))
    raise KeyError
