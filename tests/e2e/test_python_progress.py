"""`--progress` with the name of a Python function."""

import functools
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cloudpickle
import pytest
from command import PROGRAMS

SOURCES = PROGRAMS / "python_calls"
SYSTEM_PYTHON = "/usr/bin/python3"


@functools.cache
def newest_python():
    """From 3.12 calls are counted in another way."""
    installed = sorted(Path.home().glob(".pyenv/versions/3.1[2-4]*/bin/python3"), reverse=True)
    for path in filter(None, [*map(shutil.which, ["python3.14", "python3.13", "python3.12"]), *installed]):
        # A version manager's stand-in on PATH may have nothing behind it.
        found = subprocess.run([path, "-Sc", "import sys; print(sys.executable)"], capture_output=True, timeout=60)
        if found.returncode == 0:
            return found.stdout.decode().strip()
    return None


@pytest.fixture(params=["system", "newest"])
def python(request):
    path = SYSTEM_PYTHON if request.param == "system" else newest_python()
    return path or pytest.skip("there is no Python after 3.11")


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    shutil.copytree(SOURCES, tmp_path, dirs_exist_ok=True)


def record(causal, names, *command, **options):
    """The visits by name, the warnings about them, and the program's output."""
    done = causal("record", *(word for name in names for word in ("--progress", name)), "--", *command, **options)
    report = causal.report()
    warnings = [warning for warning in report["warnings"] if warning.startswith("--progress")]
    return {point["name"]: point["visits"] for point in report["points"]}, warnings, done.stdout


def test_counts_every_kind_of_function_exactly(causal, python):
    expected = {
        "plain": 100_000,
        "__main__:plain": 100_000,
        "read": 3,
        "handle": 7,
        "Server.handle": 5,
        "Client.handle (shapes.py)": 2,
        "outer.inner": 11,
        "shapes.py:decorated": 12,
        "numbers": 13,
        "reply": 17,
        "recoded": 1,
        "stackless": 1,
        "in_worker": 320,
        "parse": 20,
        "shop.late:parse": 20,
    }
    visits, warnings, _ = record(causal, expected, "sh", "-c", f"{python} -m shapes; true")
    assert visits == expected
    assert [warning.split("\n")[0] for warning in warnings] == [
        "--progress handle counts Client.handle (shapes.py), Server.handle (shapes.py), all together."
    ]

    compiled = {path: path.read_bytes() for path in causal.folder.rglob("*.pyc")}
    for path in compiled:
        path.unlink()
    subprocess.run([python, "-c", "import shop.late, shapes"], cwd=causal.folder, check=True, timeout=60)
    assert len(compiled) == 3
    assert all(path.stat().st_size == len(content) for path, content in compiled.items())


def test_the_program_sees_no_difference(causal, python):
    shutil.copytree(Path(cloudpickle.__file__).parent, causal.folder / "cloudpickle")
    command = [python, "-B", "-X", "dev", "introspects.py"]
    alone = subprocess.run(command, cwd=causal.folder, capture_output=True, text=True, check=True, timeout=60).stdout
    visits, _, output = record(causal, ["work"], *command)
    assert output == alone
    assert visits["work"] >= 3


def test_says_what_a_name_was_taken_for(causal):
    script = causal.folder / "script"
    script.write_text(
        f"#!{SYSTEM_PYTHON} -I\nimport os, json\nclass Shop:\n  def sell(self): pass\n"
        "for _ in range(9): os.getppid(), json.dumps(1), Shop().sell()\n"
    )
    script.chmod(0o755)
    names = ["sell", "dumps", "json:dumps", "getppid", "Store.sell", "sells", "nothing"]
    visits, warnings, _ = record(causal, names, script)
    assert [visits.get(name, 0) for name in names] == [9, 9, 9, 9, 0, 0, 0]
    library, compiled, misplaced, misspelt, missing = warnings
    assert "json/__init__.py), since none of your own files has that name" in library
    assert "counts the C function in libc.so.6" in compiled
    assert "Similar names: Shop.sell (script)." in misplaced
    assert "Similar names: Shop.sell (script)." in misspelt
    assert "names no Python function that the program has loaded" in missing


def test_doctor_suggests_a_function_that_can_be_counted(causal):
    (causal.folder / "till.py").write_text("def sell():\n  sum(range(100_000))\nfor _ in range(200): sell()\n")
    done = causal("doctor", "--trial", "30s", "--", SYSTEM_PYTHON, "till.py")
    assert "causal run --progress 'sell (till.py)' -- PROGRAM" in done.stdout


def test_source_lists_the_method_of_that_name_alone(causal):
    (causal.folder / "seller.py").write_text(
        "class Till:\n  def sell(self): sum(range(5_000_000))\ndef resell(): Till().sell()\nresell()\n"
    )
    causal("record", "--", SYSTEM_PYTHON, "seller.py")
    headings = [line for line in causal("report", "--source", "sell").stdout.splitlines() if " (seller.py) in " in line]
    assert [heading.split()[0] for heading in headings] == ["Till.sell"]


def test_a_line_is_refused_at_once(causal):
    done = causal("record", "--progress", "shapes.py:12", "--", SYSTEM_PYTHON, "shapes.py", status=125)
    assert "only functions can be counted" in done.stderr


def test_an_unknown_version_is_left_alone(causal, build):
    program = build("python_calls/old_python.c")
    _, warnings, _ = record(causal, ["handle"], "sh", "-c", program)
    assert "not CPython 3.11 to 3.14" in warnings[0]


def test_verify_counts_in_both_programs(causal):
    old, new = (f"{sys.executable} -S -c 'def step(): pass\nfor _ in range({count}): step()'" for count in (10, 1000))
    done = causal("verify", "--runs", 4, "--progress", "step", old, new, status=None)
    assert "step" in done.stdout
    assert "never reached" not in done.stdout + done.stderr


def test_standby_counts_only_while_it_is_asked(causal, python):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": causal.folder}

    def is_counting(calls):
        print(calls, file=service.stdin, flush=True)
        return service.stdout.readline() == "True\n"

    with subprocess.Popen(["timeout", "60", causal.path, "standby", "--", python, "service.py"], **pipes) as service:
        assert not is_counting(50)
        pid = Path(f"/proc/{service.pid}/task/{service.pid}/children").read_text().strip()
        for calls in (100, 300):
            command = [causal.path, "run", "--pid", pid, "--progress", "handle", "--duration", "50s"]
            with subprocess.Popen(command, cwd=causal.folder, stdout=subprocess.DEVNULL) as profiler:
                while not is_counting(0):
                    assert profiler.poll() is None and service.poll() is None
                is_counting(calls)
                profiler.send_signal(signal.SIGINT)
            assert causal.report()["points"][0]["visits"] == 2 * calls
            while is_counting(10_000):
                pass
        service.stdin.close()
    assert service.returncode == 0
