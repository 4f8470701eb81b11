"""Python programs, under Debian's interpreter and under those that $CAUSAL_PYTHONS lists, with colons between."""

import os
import subprocess
from pathlib import Path

import pytest
from recording import running, wait_at, weight_of

PROGRAMS = Path(__file__).resolve().parents[1] / "programs" / "python"
KITCHEN = PROGRAMS / "kitchen.py"
CHEF = "chef de partie à froid"
TRIES = 3


@pytest.fixture(params=["/usr/bin/python3", *filter(None, os.environ.get("CAUSAL_PYTHONS", "").split(":"))])
def python(request):
    if subprocess.run(
        [request.param, "-c", "import sys; sys.exit(sys.version_info < (3, 11))"], check=False
    ).returncode:
        pytest.skip("this Python is too old")
    return request.param


def check_kitchen(causal, line_of):
    cpu = causal.folded()
    chef = weight_of(cpu, CHEF, "Thread.run (threading.py)", "repeat (kitchen.py)", "Cook.chop (kitchen.py)")
    assert chef > 0.8 * weight_of(cpu, CHEF) > 0
    assert weight_of(cpu, "baker", "bake (kitchen.py)", "PKCS5_PBKDF2_HMAC") > 0
    assert weight_of(cpu, "writer", "épeler (kitchen.py)", "dumps (json/__init__.py)") > 0
    assert weight_of(cpu, CHEF, "[truncated]") == 0

    report = causal.report()
    wait = wait_at(report, "wait_on_tables (kitchen.py)")
    assert wait["kind"] == "gil"
    assert line_of("python/kitchen.py", "wants the GIL back") in wait["where"]
    holders = [line_of("python/kitchen.py", text) for text in ("holds the GIL", "calls the library")]
    assert any(holder in cause["where"] for cause in wait["causes"] for holder in holders)


def test_frames_threads_and_the_gil(causal, python, line_of):
    causal("record", python, KITCHEN, 0.8)
    check_kitchen(causal, line_of)


def test_attached(causal, python, line_of):
    with running(python, KITCHEN, 60) as program:
        causal("record", "--pid", program.pid, "--duration", "1s", "--rate", 499)
        listing = causal("stacks", "--pid", program.pid).stdout
        assert program.poll() is None
    check_kitchen(causal, line_of)
    assert CHEF in listing
    assert line_of("python/kitchen.py", "wants the GIL back") in listing


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_are_followed(causal, python, start):
    causal("record", python, KITCHEN, 0.2, start)
    assert weight_of(causal.folded(), "repeat (kitchen.py)", "Cook.chop (kitchen.py)") > 0


@pytest.mark.parametrize("verb", [("record", "--rate", 4000), ("run", "--progress", "count_up")])
def test_code_and_threads_that_come_and_go(causal, python, verb):
    assert causal(*verb, python, PROGRAMS / "churn.py").stdout == "whole\n"
    assert weight_of(causal.folded(), "descend (churn.py)", "descend (churn.py)") > 0


def test_the_planner_finds_the_line(causal, python, line_of):
    causal(
        "run", "--progress", "served", "--duration", "1.5s", python, PROGRAMS / "known_gains.py", "alone", status=None
    )
    point = causal.report()["points"][0]
    assert point["targets"]
    assert all("known_gains.py" in target["target"] for target in point["targets"] + point["functions"])


@pytest.mark.parametrize(
    ("shape", "text", "real"),
    [("beside_a_hog", "in the hog", 0), ("sleeper", "as long as the sleep", 25), ("tasks", "a task's time", 48)],
)
def test_gain(causal, python, line_of, shape, text, real):
    options = ["--progress", "served", "--line", line_of("python/known_gains.py", text), "--speedup", 50]
    for _ in range(TRIES):
        causal("run", *options, "--duration", "2s", python, PROGRAMS / "known_gains.py", shape, status=None)
        target = causal.report()["points"][0]["targets"][0]
        if abs(target["curve"][0]["gain"] - real) < 12 and target["verdict"] != "unreliable":
            return
    pytest.fail(f"wrong in {TRIES} runs; the last gave {target}")


def test_an_unknown_version_gets_native_frames_and_the_reason(causal, build):
    done = causal("record", build("python/later_python.c", "-rdynamic"))
    assert "Python 3.99, which is newer than this profiler" in " ".join(done.stderr.split())
    assert weight_of(causal.folded(), "main") > 0
