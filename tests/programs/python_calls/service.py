"""For each line of input, calls two closures that often, and prints whether they are being counted.

Its main thread waits for ever, its objects are frozen, and it is all but idle: as a server's worker may be.
"""

import gc
import sys
import threading


def make_handler():
    def handle() -> None:
        pass

    return handle


def is_counting() -> bool:
    if sys.version_info >= (3, 12):  # noqa: UP036
        return sys.monitoring.get_tool(4) is not None
    return handler.__code__ is not original


def serve() -> None:
    for line in sys.stdin:
        for _ in range(int(line)):
            handler()
            make_handler()()
        print(is_counting(), flush=True)


handler = make_handler()
original = handler.__code__
gc.freeze()
thread = threading.Thread(target=serve)
thread.start()
thread.join()
