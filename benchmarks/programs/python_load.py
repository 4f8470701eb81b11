"""Serves made-up requests in bursts: one for each line of input, whose time it prints. With a number, it serves for
that many seconds instead."""

import json
import re
import sys
import time
import zlib
from typing import Any

WORD = re.compile(r"[a-z]+\d*")
BODY = json.dumps([{"id": number, "text": f"item{number} of the list " * 4} for number in range(60)])


def parse() -> Any:
    return json.loads(BODY)


def search(items: Any) -> int:
    return sum(len(WORD.findall(item["text"])) for item in items)


def rank(depth: int) -> int:
    return 1 if depth < 2 else rank(depth - 1) + rank(depth - 2)


def render(items: Any) -> str:
    return json.dumps(items, indent=1)


def compress(page: str) -> bytes:
    return zlib.compress(page.encode(), 9)


def handle(layers: int) -> None:
    """A framework's layers lie between the server and the view."""
    if layers > 0:
        return handle(layers - 1)
    items = parse()
    search(items)
    rank(17)
    compress(render(items))
    return None


def main() -> None:
    if sys.argv[1:]:
        end = time.monotonic() + float(sys.argv[1])
        while time.monotonic() < end:
            handle(20)
        return
    for _ in sys.stdin:
        began = time.perf_counter()
        for _ in range(8):
            handle(20)
        print(time.perf_counter() - began, flush=True)


main()
