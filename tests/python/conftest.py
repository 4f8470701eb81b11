"""These tests use the installed package: scripts/test installs it first."""

import subprocess
import time
from pathlib import Path

import causalprof
import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "tests" / "programs" / "counted_work.c"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """counted_work UNITS ROUNDS."""
    binary = tmp_path_factory.mktemp("program") / "counted_work"
    subprocess.run(["cc", "-O2", "-g", f"-I{causalprof.get_include()}", SOURCE, "-o", binary], check=True)
    return binary


@pytest.fixture(scope="session")
def endless(program):
    return [program, 10**12, 200_000]


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return value

    return wait
