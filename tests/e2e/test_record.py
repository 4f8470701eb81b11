"""Recording a program that we start."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from recording import running, wait_at, weight_of


@pytest.mark.parametrize("denied", ["nothing", "perf_event_open"])
def test_waits_have_kinds_causes_and_totals_that_add_up(causal, build, denied):
    command = [build("record/deny.c"), denied, causal.path, "record", build("record/known_waits.c"), "1"]
    done = subprocess.run(command, cwd=causal.folder, capture_output=True, text=True, check=True)
    report = causal.report()
    time = report["time"]
    assert time["cpu_s"] == pytest.approx(json.loads(done.stdout.splitlines()[-1])["cpu"], rel=0.05)
    assert wait_at(report, "take_nap")["kind"] == "sleep"
    assert wait_at(report, "wait_for_pipe")["kind"] == "pipe"
    lock = next(wait for wait in time["waits"]["stuck"] if wait["kind"] == "lock")
    assert lock["causes"][0]["threads"] == ["holder"]
    assert "hold_lock" in lock["causes"][0]["stack"]
    assert wait_at(report, "wait_for_pipe")["causes"][0]["threads"] == ["feeder"]
    wall = causal.folded("--view", "wall", "profile.causal")
    assert sum(wall.values()) / 1e6 == pytest.approx(time["cpu_s"] + time["blocked_s"] + time["runqueue_s"], rel=0.05)
    assert [stack for stack in wall if "libcausal" in stack] == []
    assert weight_of(wall, "[truncated]") < sum(wall.values()) / 100


def test_more_threads_than_cores_wait_in_the_run_queue_and_a_pool_is_idle(causal, build):
    one_core = {min(os.sched_getaffinity(0))}
    causal("record", build("record/crowd.c"), 4, 50, 1.5, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    report = causal.report()
    assert report["time"]["runqueue_s"] > 2 * report["time"]["cpu_s"]
    assert "short of cores" in report["time"]["verdict"]
    assert wait_at(report, "wait_for_work") in report["time"]["waits"]["idle"]
    assert weight_of(causal.folded("--view", "offcpu", "profile.causal"), "crunch", "spin") > 0


def test_a_deadlock_is_shown_as_its_cycle_and_duration_ends_it(causal, build):
    causal("record", "--duration", "700ms", build("record/deadlock.c"))
    (cycle,) = causal.report()["time"]["waits"]["deadlocks"]
    assert sorted(thread["name"] for thread in cycle) == ["backwards", "forwards"]


def test_the_warm_up_is_left_out(causal, build):
    script = f"{build('record/call_paths.c')} 0.05; exec {build('record/crowd.c')} 1 0 60"
    causal("record", "--warmup", "1s", "--duration", "0.4s", "sh", "-c", script)
    cpu = causal.folded()
    assert weight_of(cpu, "crunch") > 0
    assert weight_of(cpu, "path_a") == 0
    time = causal.report()["time"]
    assert time["cpu_s"] <= time["elapsed_s"] * 1.05


@pytest.mark.parametrize("wrapper", [[], ["env"], ["sh", "-c", '"$0" "$1"; true']])
def test_a_static_program_is_sampled_from_outside(causal, build, wrapper):
    causal("record", *wrapper, build("record/call_paths.c", "-static"), 1.2)
    assert weight_of(causal.folded(), "main", "path_a", "spin") > 0


def test_totals_hold_where_memory_may_not_be_read(causal, build):
    command = [build("record/deny.c"), "process_vm_readv", causal.path, "record", "sleep", "0.3"]
    subprocess.run(command, cwd=causal.folder, capture_output=True, check=True)
    report = causal.report()
    assert report["time"]["blocked_s"] > 0
    assert any("process_vm_readv" in warning for warning in report["warnings"])


def test_allocations_are_sampled_by_bytes(causal, build):
    causal("record", "--alloc", build("record/allocations.c"), 500)
    allocated = causal.folded("--view", "alloc", "profile.causal")
    assert sum(allocated.values()) == pytest.approx(2e9, rel=0.05)
    assert weight_of(allocated, "allocate_large") / sum(allocated.values()) == pytest.approx(0.75, abs=0.03)
    assert causal.report()["time"]["alloc"]["by_self"][0]["function"] == "allocate_large"


def test_diff_does_not_take_unrecorded_allocations_for_none(causal, build):
    program = build("record/allocations.c")
    causal("record", "--alloc", "--output", "with.causal", program, 50)
    causal("record", "--output", "without.causal", program, 50)
    assert "the later profile" in causal("diff", "--view", "alloc", "with.causal", "without.causal", status=125).stderr
    assert "the earlier" in causal("diff", "--view", "alloc", "without.causal", "with.causal", status=125).stderr
    assert "allocate_large" in causal("diff", "--all", "--view", "alloc", "with.causal", "with.causal").stdout


def test_bytes_from_new_belong_to_the_users_function(causal, build):
    causal("record", "--alloc", build("habits/allocates.cpp"))
    assert causal.report()["time"]["alloc"]["by_self"][0]["module"] == "allocates"


def test_a_rotated_folder_is_bounded_and_outlives_the_recorder_and_the_binary(causal, build, tmp_path):
    program = shutil.copy(build("record/call_paths.c"), tmp_path)
    options = ["--rotate", "200ms", "--keep", "3", "--rate", "199", "--label", "version=1", "--output", "folder"]
    seen = set()
    with subprocess.Popen(
        [causal.path, "record", *options, program, "60"], cwd=tmp_path, start_new_session=True
    ) as run:
        try:
            while len(seen) < 6:
                with pytest.raises(subprocess.TimeoutExpired):
                    run.wait(0.02)
                files = list(tmp_path.glob("folder/*"))
                assert len(files) <= 3
                seen.update(files)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    os.remove(program)
    assert weight_of(causal.folded("--label", "version=1", "folder"), "main", "path_a") > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to record"),
        (["--rate", "0", "true"], "--rate"),
        (["--keep", "3", "true"], "--rotate"),
        (["--duration", "soon", "true"], "--duration"),
        (["--pid", "0"], "no process"),
        (["--pid", "0", "true"], "not both"),
        (["--pid", "0", "--alloc"], "--alloc"),
    ],
)
def test_bad_options_stop_it_and_leave_no_file(causal, arguments, message):
    assert message in causal("record", *arguments, status=125).stderr
    assert not list(causal.folder.iterdir())


def test_debug_files_come_from_debuginfod_only_when_it_is_asked_for(causal, build, tmp_path):
    built = build("record/call_paths.c", "-Wl,--build-id=0xabcdef0123456789abcdef0123456789abcdef01")
    served = tmp_path / "server/buildid/abcdef0123456789abcdef0123456789abcdef01/debuginfo"
    served.parent.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", built, served], check=True)
    subprocess.run(["strip", built, "-o", tmp_path / "stripped"], check=True)
    for urls, is_found in (("", False), (f"file://{tmp_path}/server", True)):
        environment = os.environ | {"DEBUGINFOD_URLS": urls, "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
        causal("record", "--duration", "0.3", "--", "./stripped", env=environment)
        assert any("path_a" in stack for stack in causal.folded()) == is_found


def test_the_closing_summary_needs_no_file_and_agrees_with_the_report(causal, build):
    command = ["--duration", "1", "--", build("record/call_paths.c")]
    assert "  call_paths" in causal("record", "--output", "/dev/null", *command).stderr
    closing = causal("record", *command).stderr
    (totals,) = (line for line in closing.splitlines() if line.startswith("  call_paths"))
    assert totals in causal("report").stdout


def test_a_wrapper_that_waits_for_the_output_holds_nothing_up(causal, build):
    causal("record", "--", "sh", "-c", '"$0" 2 | grep absent; true', build("record/call_paths.c"))
    waits = causal.report()["time"]["waits"]
    assert sum(wait["amount"] for wait in waits["stuck"] if "grep absent" in wait["threads"]) < 0.5
    assert any("grep absent" in wait["threads"] for wait in waits["idle"])


def record_shape(causal, build, shape, how):
    program = build("record/shapes.c")
    if how == "launched":
        return causal("record", program, shape, status=None)
    with running(program, shape) as process:
        return causal("record", "--pid", process.pid)


@pytest.mark.parametrize("how", ["launched", "attached"])
def test_a_session_is_held_up_where_it_does_not_listen_to_its_client(causal, build, how):
    record_shape(causal, build, "session", how)
    report = causal.report()
    assert wait_at(report, "await_row") in report["time"]["waits"]["stuck"]
    assert wait_at(report, "await_request") in report["time"]["waits"]["idle"]
    assert "held up by waits" in report["time"]["verdict"]


@pytest.mark.parametrize("how", ["launched", "attached"])
def test_samples_keep_the_name_that_their_thread_had(causal, build, how):
    record_shape(causal, build, "renamed", how)
    cpu = causal.folded()
    assert weight_of(cpu, "importer", "import") > 0.75 * weight_of(cpu, "import")
    assert weight_of(cpu, "exporter", "export") > 0.75 * weight_of(cpu, "export")


def test_an_event_loop_in_io_uring_is_idle(causal, build):
    if record_shape(causal, build, "idle_ring", "launched").returncode == 77:
        pytest.skip("no io_uring")
    report = causal.report()
    assert wait_at(report, "await_ring") in report["time"]["waits"]["idle"]


def test_thousands_of_sleepers_that_work_and_end_keep_their_time(causal, build):
    used = float(record_shape(causal, build, "thousands", "launched").stdout.split()[-1])
    assert causal.report()["time"]["cpu_s"] == pytest.approx(used, rel=0.15)


def test_totals_add_up_without_schedstat(causal, build):
    environment = os.environ | {"LD_PRELOAD": str(build("record/no_schedstat.c"))}
    with running(build("record/known_waits.c"), 60) as program:
        causal("record", "--pid", program.pid, "--duration", "1s", env=environment)
    report = causal.report()
    assert wait_at(report, "take_nap")["kind"] == "sleep"
    assert weight_of(causal.folded(), "subject", "compute", "spin") > 0
