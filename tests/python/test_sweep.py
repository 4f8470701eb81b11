"""Sweeps on one machine, and on a Dask cluster on loopback."""

import subprocess
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import causalprof
import pytest
from distributed import Client


def test_covers_the_grid_and_merges(program):
    command = ["sh", "-c", f'{program} "$1" "$ROUNDS"', "sh"]
    result = causalprof.sweep(command, args=[100, 200], envs=[{"ROUNDS": 1}, {"ROUNDS": 2}], command="record")
    assert [(run.args, run.env["ROUNDS"], run.profile.point("unit").visits) for run in result] == [
        (("100",), 1, 100),
        (("100",), 2, 100),
        (("200",), 1, 200),
        (("200",), 2, 200),
    ]
    assert result.profile.point("unit").visits == 600
    assert {"args", "ROUNDS", "host", "weight"} <= set(result.to_dataframe())


def test_a_machine_runs_one_program_at_a_time():
    with ThreadPoolExecutor(3) as executor:
        result = causalprof.sweep(["sh", "-c", "mkdir busy && sleep 0.3 && rmdir busy"], repeats=3, executor=executor)
    assert [run.profile.status for run in result] == [0, 0, 0]


def test_a_failure_loses_no_other_run(program):
    with pytest.raises(causalprof.SweepError, match="1 of 2 runs failed.*no such file") as failure:
        causalprof.sweep([], args=[["./absent"], [program, 3, 3]])
    assert failure.value.result.profile.point("unit").visits == 3


@pytest.mark.parametrize("ending", ["cancels", "cancels in silence", "refuses"])
def test_an_executor_that_goes_away_loses_no_finished_run(ending):
    class GoesAway(Executor):
        has_run_one = False

        def submit(self, function, *arguments):
            future = Future()
            if not self.has_run_one:
                self.has_run_one = True
                future.set_result(function(*arguments))
            elif ending == "refuses":
                raise RuntimeError("cannot schedule new futures after shutdown")
            elif future.cancel() and ending == "cancels":
                future.set_running_or_notify_cancel()
            return future

    with pytest.raises(causalprof.SweepError, match="2 of 3 runs failed") as failure:
        causalprof.sweep(["true"], command="record", repeats=3, executor=GoesAway())
    assert [run.repeat for run in failure.value.result] == [0]


def test_an_output_that_cannot_be_written_loses_no_run():
    with pytest.raises(causalprof.SweepError, match="cannot be saved") as failure:
        causalprof.sweep(["true"], command="record", output="absent/merged.causal")
    assert len(failure.value.result) == 1


@pytest.fixture
def cluster():
    """A client, and the two workers' processes by name."""
    with ExitStack() as stack:

        def start(*arguments):
            shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *shared, "--scheduler-file", "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = {
            name: start(
                "worker", "--no-nanny", "--nthreads", "1", "--preload", f"import os; os.environ['WORKER'] = '{name}'"
            )
            for name in ("a", "b")
        }
        client = stack.enter_context(Client(scheduler_file="scheduler.json", timeout=60))
        client.wait_for_workers(2, timeout=60)
        yield client, workers


def test_a_killed_workers_run_is_made_again_once(program, cluster, wait_until):
    client, workers = cluster
    # The first attempt at 100 units hangs, and says where.
    script = f"{program} $1 1; if [ $1 = 100 ] && mkdir hung; then echo $WORKER $$ > where; exec sleep 600; fi"
    with ThreadPoolExecutor(1) as thread:
        options = {"args": [1, 10, 100, 1000], "executor": client, "command": "record", "timeout": 60}
        future = thread.submit(causalprof.sweep, ["sh", "-c", script, "sh"], **options)
        name, pid = wait_until(lambda: Path("where").exists() and Path("where").read_text().split())
        workers[name].kill()
        result = future.result()
    assert [run.profile.point("unit").visits for run in result] == options["args"]
    assert not any(run.profile.timed_out for run in result)
    assert result.profile.point("unit").visits == 1111
    assert not Path("/proc", pid).exists()
