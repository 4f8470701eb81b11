#!/usr/bin/env python3
"""What the page of a long recording costs to write, open and redraw, beside that of one a tenth as long.
It needs Playwright and Chromium. PostgreSQL refuses to run as root."""

from __future__ import annotations

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import Bench, new_parser, row
from playwright.sync_api import Browser, Page, sync_playwright

SERVER = """
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
export PGHOST=$PWD PGDATABASE=postgres PGDATA=data
[ -d data ] || initdb --no-sync >/dev/null
postgres -k "$PWD" -c listen_addresses= 2>/dev/null &
until pg_isready --quiet; do sleep 0.1; done
pgbench "$@"
pg_ctl stop --silent
"""
# From the reader's action until the frame that answers it has been drawn.
STOPWATCH = """
for (const type of ['pointerup', 'input']) addEventListener(type, ({timeStamp}) => {
  window.redrawn = new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp))));
}, {capture: true});
"""
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


class Costs(NamedTuple):
    megabytes: float
    writing_seconds: float
    opening_seconds: float
    selecting_milliseconds: float
    searching_milliseconds: float


def record_postgres(bench: Bench, output: Path) -> None:
    bench.run("sh", "-c", SERVER, "sh", "--initialize", "--quiet", "--scale", 8)
    load = ["--no-vacuum", "--client", "8", "--time", f"{bench.seconds:.0f}"]
    bench.record("--output", output, "--progress", "CommitTransactionCommand", "--", "sh", "-c", SERVER, "sh", *load)


def record_threads(bench: Bench, output: Path) -> None:
    bench.record("--output", output, "--", bench.build("benchmarks/programs/reading_load.cpp"), bench.seconds, 64)


def open_page(browser: Browser, file: Path) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 1200})
    page.add_init_script(STOPWATCH)
    page.goto(file.as_uri())
    page.wait_for_selector("main:not([aria-busy]) #view")
    return page, page.evaluate(DRAWN) / 1000


def select(page: Page, turn: int) -> float:
    """Drags over most of the run, which leaves most to add up."""
    page.locator(".plot").scroll_into_view_if_needed()
    plot = page.locator(".plot").bounding_box()
    assert plot
    page.mouse.move(plot["x"] + 5 * (turn + 1), plot["y"] + 10)
    page.mouse.down()
    page.mouse.move(plot["x"] + 0.9 * plot["width"], plot["y"] + 10)
    page.mouse.up()
    return float(page.evaluate("window.redrawn"))


def search(page: Page, turn: int) -> float:
    page.get_by_label("Search").fill("aeiost"[turn % 6])
    return float(page.evaluate("window.redrawn"))


def in_slowest_view(page: Page, act: Callable[[Page, int], float], rounds: int) -> float:
    medians = []
    for view in page.locator("#views button").all():
        view.click()
        medians.append(statistics.median(act(page, turn) for turn in range(rounds)))
    return max(medians)


def measure(bench: Bench, browser: Browser, profile: Path) -> Costs:
    file = bench.folder / "page.html"
    began = time.perf_counter()
    bench.run(bench.causal, "report", "--html", file, profile)
    writing = time.perf_counter() - began
    openings = []
    for turn in range(bench.rounds):
        page, seconds = open_page(browser, file)
        openings.append(seconds)
        if turn == 0:
            redraws = [in_slowest_view(page, act, bench.rounds) for act in (select, search)]
        page.close()
    return Costs(file.stat().st_size / 1e6, writing, statistics.median(openings), *redraws)


def main() -> None:
    cases = {"postgres": ("PostgreSQL, 8 clients", record_postgres), "threads": ("64 busy threads", record_threads)}
    parser = new_parser(__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of the long recordings")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--recordings", type=Path, help="a folder that keeps them for the next time")
    parser.add_argument("--only", nargs="+", choices=list(cases), default=list(cases))
    args = parser.parse_args()
    row("recording", "page, MB", "writing, s", "opening, s", "a selection, ms", "a search, ms")
    row(*["---"] * 6)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for case in args.only:
            name, record = cases[case]
            costs = []
            for seconds in (args.seconds // 10, args.seconds):
                bench = Bench(args.causal, Path(folder), seconds, args.rounds, deny_perf=False)
                profile = (args.recordings or bench.folder).resolve() / f"{case}-{seconds}.causal"
                if not profile.exists():
                    record(bench, profile)
                costs.append(measure(bench, browser, profile))
                row(f"{name}, {seconds} s", *(f"{cost:.{0 if cost >= 10 else 2}f}" for cost in costs[-1]))
            row("ratio", *(f"{long / short:.1f}" for short, long in zip(*costs, strict=True)))


if __name__ == "__main__":
    main()
