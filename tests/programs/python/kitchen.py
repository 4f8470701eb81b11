"""Threads that compute with the GIL, compute without it, and sleep. Usage: kitchen.py SECONDS [fork|spawn]"""

import hashlib
import json
import multiprocessing
import sys
import threading
import time


class Cook:
    def chop(self):
        return sum([number * number % 7 for number in range(100_000)])  # holds the GIL


def bake():
    hashlib.pbkdf2_hmac("sha256", b"dough", b"salt", 5_000)  # lets go of the GIL


def épeler():
    json.dumps([{"dish": number} for number in range(500)], indent=1)  # calls the library


def wait_on_tables():
    time.sleep(0.002)  # wants the GIL back


def repeat(step, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        step()


def main():
    seconds = float(sys.argv[1])
    kind = multiprocessing.get_context(sys.argv[2]).Process if sys.argv[2:] else threading.Thread
    steps = {"chef de partie à froid": Cook().chop, "baker": bake, "writer": épeler, "waiter": wait_on_tables}
    workers = [kind(target=repeat, args=(step, seconds), name=name) for name, step in steps.items()]
    for worker in workers:
        worker.start()
    print("ready", flush=True)
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    main()
