"""Shapes whose gains are known on any machine. Usage: known_gains.py SHAPE"""

import asyncio
import sys
import threading
import time


def served():
    pass


def compute(steps):
    total = 0
    for number in range(steps):
        total += number * number % 7


def alone():
    while True:
        compute(20_000)
        served()


def beside_a_hog():
    """The server sleeps for a moment, and then waits a whole switch interval for the GIL, however fast the hog is."""

    def hog():
        while True:
            compute(20_000)  # in the hog

    threading.Thread(target=hog, daemon=True).start()
    while True:
        time.sleep(0.0001)
        served()


def sleeper():
    began = time.thread_time()
    compute(20_000 * 20)
    seconds = (time.thread_time() - began) / 20
    while True:
        compute(20_000)  # as long as the sleep
        time.sleep(seconds)
        served()


def tasks():
    async def client():
        while True:
            await asyncio.sleep(0.02)  # nearly all of a task's time
            served()

    async def main():
        await asyncio.gather(*(client() for _ in range(4)))

    asyncio.run(main())


globals()[sys.argv[1]]()
