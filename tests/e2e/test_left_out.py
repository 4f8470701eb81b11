"""Threads and children are profiled however they start, or a warning names them, the cause and their share."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from recording import weight_of

RECORD = ("record", "--no-perf")
NO_NAMESPACES = 77


@pytest.fixture(scope="module")
def program(build):
    return build("starts_work.c")


@pytest.fixture(scope="module")
def static(build):
    return build("starts_work.c", "-static", "-w", output="frozen")


def missed(causal, *command, mode=RECORD):
    """The share and the rest of the text, for each warning of time that was missed."""
    done = causal(*mode, "--", *command, status=None)
    if done.returncode == NO_NAMESPACES:
        pytest.skip("this user may make no namespaces")
    assert done.returncode == 0, done.stdout + done.stderr
    found = (re.match(r"the runtime missed (\d+)% of the CPU time, in (.*)", w) for w in causal.report()["warnings"])
    return [(int(match[1]), match[2]) for match in found if match]


def assert_half_is_missed(warnings, text):
    [(share, said)] = warnings
    assert re.match(text, said)
    assert 25 < share < 75


def assert_half_is_elsewhere(causal):
    folded = causal.folded("--view", "cpu", "profile.causal")
    assert 0.25 < weight_of(folded, "elsewhere") / sum(folded.values()) < 0.75


@pytest.mark.parametrize("way", ["_Fork", "forkpty", "daemon", "popen"])
def test_child_is_profiled(causal, program, way):
    assert not missed(causal, program, way, program)
    assert_half_is_elsewhere(causal)


@pytest.mark.parametrize(("way", "flags"), [("deep_lazy", []), ("deep_now", ["-fno-plt", "-Wl,-z,now,-z,relro"])])
def test_thread_of_a_deeply_bound_library_is_profiled(causal, build, program, way, flags):
    assert not missed(causal, program, way, build("thread_library.c", *flags))
    assert_half_is_elsewhere(causal)


def test_deeply_bound_library_keeps_what_its_own_dependency_defines(causal, build, program):
    library = build("thread_library.c", build("own_pthread_create.c", "-w"))
    assert causal(*RECORD, "--", program, "deep_lazy", library).stdout == "its own\n"


@pytest.mark.parametrize("way", ["brief", "exec", "system"])
def test_static_child_is_named(causal, program, static, way):
    assert_half_is_missed(missed(causal, program, way, static), "frozen: statically linked")


def test_run_names_it_too(causal, program, static):
    assert_half_is_missed(missed(causal, program, "brief", static, mode=["run"]), "frozen: statically linked")


@pytest.mark.parametrize(
    ("way", "text"),
    [
        ("bare_fork", "a child process: started past the wrappers"),
        ("pid_exec", "starts_work: .*PID namespace"),
        ("ipc", "starts_work: .*IPC namespace"),
        ("memory", "starts_work: .*address space"),
        ("no_timer", "thread second: refused a timer"),
        ("wordexp", "sh: .*LD_PRELOAD"),
    ],
)
def test_cause_is_named(causal, program, way, text):
    assert_half_is_missed(missed(causal, program, way, program), text)


def test_child_in_another_pid_namespace_sends_no_ids(causal, program):
    assert_half_is_missed(missed(causal, program, "pid_fork", mode=["run"]), "a child process: .*PID namespace")
    assert weight_of(causal.folded("--view", "cpu", "profile.causal"), "elsewhere") == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_other_user_is_named(causal, program):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        warnings = missed(causal, program, "user", shutil.copy(program, folder))
    assert_half_is_missed(warnings, "starts_work: run as another user")


def test_bare_thread_is_named(causal, program):
    [(_, said)] = missed(causal, program, "bare_thread")
    assert said.startswith("thread bare: started past the wrappers")


def test_static_launcher_is_not_blamed_for_its_profiled_child(causal, program, static):
    assert not missed(causal, "sh", "-c", '"$0" child "$1"; true', static, program)


def test_script_of_brief_and_killed_processes_is_silent(causal):
    script = "for i in $(seq 40); do yes | head -1; (true); env nothing; done >/dev/null 2>&1; timeout 0.1 yes | wc"
    assert not missed(causal, "sh", "-c", script)
