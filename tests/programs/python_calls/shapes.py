"""Calls each kind of function a number of times that no other has."""

import asyncio
import contextlib
import functools
import multiprocessing
import threading
import types


def plain() -> None:
    pass


def read() -> None:
    """libc and the standard library have this name too."""


class Server:
    def handle(self) -> int:
        try:
            raise KeyError
        except KeyError:
            return 1


class Client:
    def handle(self) -> None:
        pass


def outer(value: int) -> int:
    def inner() -> int:
        return value

    return inner()


@functools.singledispatch
def decorated(value: int) -> None:
    pass


def numbers(count: int):
    yield from (number for number in range(count) if number < count)


async def reply() -> None:
    await asyncio.sleep(0)
    await asyncio.sleep(0)


@types.coroutine
def recoded():
    yield


def stackless() -> None:
    raise


def in_worker() -> None:
    pass


def repeat(function, times: int) -> None:
    for _ in range(times):
        function()


async def serve() -> None:
    await asyncio.gather(*(reply() for _ in range(17)))
    await recoded()


if __name__ == "__main__":
    from shop import late

    repeat(late.parse, 19)
    threads = [threading.Thread(target=repeat, args=(plain, 25_000)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    repeat(read, 3)
    repeat(Server().handle, 5)
    repeat(Client().handle, 2)
    repeat(lambda: outer(1), 11)
    repeat(lambda: decorated(1), 12)
    repeat(lambda: list(numbers(9)), 13)
    asyncio.run(serve())
    with contextlib.suppress(RuntimeError):
        stackless()
    for method, times in (("fork", 20), ("spawn", 300)):
        worker = multiprocessing.get_context(method).Process(target=repeat, args=(in_worker, times))
        worker.start()
        worker.join()
