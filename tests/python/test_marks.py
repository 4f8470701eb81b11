"""Marks in a Python program that is itself profiled."""

import contextlib
import subprocess
import sys

import causalprof
import pytest


def test_blocks_and_decorators_pair_overlapping_requests(root):
    command = [sys.executable, root / "tests/programs/python_calls/marked.py"]
    profile = causalprof.record(command, timeout=60)
    assert profile.status == 0
    assert {point.name: (point.kind, point.visits) for point in profile.points} == {
        "task": ("latency", 10),
        "coroutine": ("latency", 2),
        "thread": ("latency", 8),
        "stacked": ("latency", 1),
        "stream": ("throughput", 2),
        "generator": ("throughput", 1),
        "block": ("throughput", 1),
    }


def test_outside_the_profiler_a_function_stays_itself():
    assert causalprof.latency("request")(len) is len
    assert causalprof.throughput("unit")(len) is len
    with pytest.raises(KeyError), contextlib.ExitStack() as stack, causalprof.latency("request"):
        stack.enter_context(causalprof.throughput("unit"))
        raise KeyError


def test_a_decorator_needs_a_name():
    with pytest.raises(TypeError, match=r'@causalprof.latency\("request"\)'):
        causalprof.latency(len)


def test_importing_loads_the_marks_alone():
    script = "import sys; known = set(sys.modules); import causalprof; print(*sorted(set(sys.modules) - known))"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)
    assert loaded.split() == ["causalprof", "causalprof._marks", "causalprof._points"]


def test_every_public_name_can_be_loaded():
    assert all(getattr(causalprof, name).__name__ == name for name in causalprof.__all__)
