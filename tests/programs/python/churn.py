"""Makes, runs and frees code, frames and threads as fast as it can, and ends while daemon threads are deep in calls."""

import sys
import threading
import time


def descend(depth):
    return depth and descend(depth - 1) + 1


def count_up(limit):
    yield from range(limit)


def churn(number):
    while True:
        names = {}
        exec(compile(f"def made_{number}(): return sorted(range(99), key=lambda x: -x)", "made.py", "exec"), names)
        assert names[f"made_{number}"]()[0] == 98
        assert descend(3_000) == 3_000
        assert sum(count_up(100)) == 4_950
        brief = threading.Thread(target=descend, args=(50,))
        brief.start()
        brief.join()
        number += 1


sys.setrecursionlimit(10_000)
threading.excepthook = lambda failure: failure.exc_type is RuntimeError or print(failure)
for first in (0, 1_000_000):
    threading.Thread(target=churn, args=(first,), daemon=True).start()
time.sleep(0.5)
print("whole")
