"""A service that `causal standby` started takes experiments as often as wanted, and is then as it was."""

import os
import shutil
import subprocess

import pytest
from waiting import wait_until


class Service:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid

    def ask(self):
        """Its process id, the state of its code, and its units so far."""
        print(file=self.process.stdin, flush=True)
        pid, code, units = self.process.stdout.readline().split()
        return int(pid), code, int(units)

    def await_code(self, state):
        wait_until(lambda: self.ask()[1] == state)


@pytest.fixture
def start(causal, build, tmp_path):
    processes = []

    def start_service(*arguments, before=(), flags=(), command=causal.path):
        words = [command, "standby", "--", *before, build("service.c", *flags), *arguments]
        options = {"cwd": tmp_path, "text": True, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
        processes.append(subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options))
        service = Service(processes[-1])
        service.ask()
        return service

    yield start_service
    for process in processes:
        process.communicate(timeout=30)
    assert [process.returncode for process in processes] == [0] * len(processes)


def experiment(causal, service, *options, duration="1s"):
    causal("run", "--pid", service.pid, "--duration", duration, *options)
    return causal.report()


def test_experiments_can_be_repeated_and_leave_the_code_as_it_was(causal, start, line_of):
    service = start()
    assert service.ask()[:2] == (service.pid, "unchanged")
    options = ["--progress", "finish_unit", "--no-perf", "--line", line_of("service.c", "the slow step")]
    for _ in range(2):
        before = service.ask()[2]
        (point,) = experiment(causal, service, *options, "--speedup", 50, "--max-slowdown", 100, duration="2s")[
            "points"
        ]
        assert 0 < point["visits"] <= service.ask()[2] - before
        assert 30 < point["targets"][0]["curve"][0]["gain"] < 70
        service.await_code("unchanged")
    assert experiment(causal, service)["points"] == []


@pytest.mark.parametrize("flags", [(), ("-no-pie",)])
def test_a_function_is_patched_while_threads_run_it(causal, start, flags):
    service = start("busy", flags=flags)
    for _ in range(5):
        report = experiment(causal, service, "--progress", "tiny", "--no-perf", "--speedup", 0, duration="300ms")
        assert report["points"][0]["visits"] > 1000
    service.await_code("unchanged")


def test_one_profiler_at_a_time_and_a_killed_one_is_forgotten(causal, start, tmp_path):
    service = start()
    command = [causal.path, "run", "--pid", str(service.pid), "--progress", "finish_unit", "-o", "first.causal"]
    with subprocess.Popen(command, cwd=tmp_path) as first:
        try:
            service.await_code("patched")
            assert "already" in causal("run", "--pid", service.pid, status=125).stderr
        finally:
            first.kill()
    service.await_code("unchanged")
    assert experiment(causal, service, "--progress", "finish_unit")["points"][0]["visits"] > 0


def test_a_signal_ends_the_experiments_and_not_the_service(causal, start, tmp_path):
    service = start()
    command = [causal.path, "run", "--pid", str(service.pid), "--progress", "finish_unit"]
    with subprocess.Popen(command, cwd=tmp_path) as profiler:
        service.await_code("patched")
        profiler.terminate()
    assert profiler.returncode == 0
    service.await_code("unchanged")


@pytest.mark.parametrize("script", ['exec env -i "$0"', '"$0"; exit'])
def test_a_wrapper_script_passes_it_on(causal, start, script):
    service = start(before=["sh", "-c", script])
    assert experiment(causal, service, "--progress", "finish_unit")["points"][0]["visits"] > 0


def test_an_installation_with_a_space_in_its_path(causal, start, tmp_path):
    for part in ("bin", "lib"):
        shutil.copytree(causal.path.parents[1] / part, tmp_path / "my tools" / part)
    service = start(command=tmp_path / "my tools" / "bin" / "causal")
    assert experiment(causal, service, "--progress", "finish_unit")["points"][0]["visits"] > 0


def test_refusals_say_what_to_do(causal):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as plain:
        assert "causal standby -- PROGRAM" in causal("run", "--pid", plain.pid, status=125).stderr
        assert "--clock" in causal("run", "--pid", plain.pid, "--clock", "virtual", status=125).stderr
    assert "there is no process" in causal("run", "--pid", plain.pid, status=125).stderr
    causal("standby", "--", "./missing", status=127)
    causal("standby", "--", "sh", "-c", "exit 7", status=7)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start another user's process")
def test_another_user_cannot_switch_it_on(causal):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=65534) as others:
        assert "another user" in causal("run", "--pid", others.pid, status=125).stderr
