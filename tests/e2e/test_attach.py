"""Looking into a process that runs already."""

import ctypes
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from recording import running, wait_at, weight_of

PR_CAPBSET_DROP = 24
CAP_IPC_LOCK = 14


@pytest.mark.parametrize("options", [[], ["--no-perf"]])
def test_stacks_are_whole_and_the_holder_is_named(causal, build, options):
    with running(build("record/known_waits.c"), 60) as program:
        causal("record", *options, "--pid", program.pid, "--duration", "1s")
        assert "TracerPid:\t0" in Path(f"/proc/{program.pid}/status").read_text()
    report = causal.report()
    assert report["time"]["truncated_samples"] == 0
    assert weight_of(causal.folded(), "subject", "compute", "spin") > 0
    assert wait_at(report, "take_nap")["kind"] == "sleep"
    lock = next(wait for wait in report["time"]["waits"]["stuck"] if wait["kind"] == "lock")
    assert lock["causes"][0]["threads"] == ["holder"]
    assert sum(causal.folded().values()) / 1e6 == pytest.approx(report["time"]["cpu_s"], abs=0.001)


def test_brief_stops_make_no_call_fail(causal, build):
    with running(build("record/strict_calls.c")) as program:
        causal("record", "--no-perf", "--rate", 2003, "--pid", program.pid, "--duration", "1.5s")
        program.stdin.close()
        assert program.wait() == 0
    assert weight_of(causal.folded(), "event_loop", "spin") > 0


def test_brief_stops_cut_no_transfer_short(causal, build):
    with running(build("record/whole_transfers.c")) as program:
        causal("record", "--no-perf", "--rate", 997, "--pid", program.pid, "--duration", "1.5s")
        program.stdin.close()
        assert program.wait(30) == 0
    cpu = causal.folded()
    assert weight_of(cpu, "produce") + weight_of(cpu, "consume") > 0.8 * sum(cpu.values())


def test_a_write_that_a_stop_broke_off_is_finished_after_the_profiler_is_killed(causal, build):
    with running(build("record/whole_transfers.c"), "output") as program:

        def is_held():
            return "TracerPid:\t0" not in Path(f"/proc/{program.pid}/status").read_text()

        def read(size):
            assert len(program.stdout.buffer.read(size)) == size

        command = [causal.path, "record", "--no-perf", "--rate", "997", "--pid", str(program.pid), "--duration", "30s"]
        with subprocess.Popen(command, cwd=causal.folder, stderr=subprocess.DEVNULL) as recorder:
            while not (is_held() and not time.sleep(0.1) and is_held()):
                assert recorder.poll() is None
                read(1 << 18)
            recorder.kill()
        read(8 << 20)
        assert program.poll() is None
        assert not is_held()


def test_a_large_frame_hides_no_caller(causal, build):
    with running(build("record/shapes.c"), "big_frame") as program:
        causal("record", "--pid", program.pid, "--duration", "0.5s")
    cpu = causal.folded()
    assert weight_of(cpu, "main", "big_frame", "copy_file", "work") > 0.95 * sum(cpu.values())


def test_every_busy_thread_gets_perf_events_with_little_locked_memory(causal, build):
    def drop_rights():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK, 0, 0, 0)

    def stacks_of(threads):
        with running(build("record/crowd.c"), threads, 0, 60) as program:
            command = [build("record/deny.c"), "ptrace", causal.path, "record", "--duration=1s", f"--pid={program.pid}"]
            subprocess.run(command, cwd=causal.folder, capture_output=True, check=True, preexec_fn=drop_rights)
        cpu = causal.folded()
        return weight_of(cpu, "crunch") / sum(cpu.values())

    assert stacks_of(4 * os.cpu_count()) > 0.9 or stacks_of(1) == 0


def test_it_ends_with_the_process(causal, build):
    with running(build("record/call_paths.c"), 60) as program:
        command = [causal.path, "record", "--pid", str(program.pid)]
        with subprocess.Popen(command, cwd=causal.folder, stderr=subprocess.PIPE, text=True) as recorder:
            assert "attached" in recorder.stderr.readline()
            program.kill()
            assert "has ended" in recorder.stderr.read()


def test_cpu_time_is_kept_where_no_stack_can_be_had(causal, build):
    with running(build("record/call_paths.c"), 60) as program:
        options = ["--pid", str(program.pid), "--duration", "1s"]
        command = [build("record/deny.c"), "perf_event_open,ptrace", causal.path, "record", *options]
        subprocess.run(command, cwd=causal.folder, capture_output=True, check=True)
    assert weight_of(causal.folded(), "[running, stack not seen]") > 0


def test_a_refusal_names_its_cause(causal, build):
    with running(build("record/deadlock.c")) as program:
        command = [build("record/deny.c"), "process_vm_readv", causal.path, "stacks", str(program.pid)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 125
    assert "SYS_PTRACE" in done.stderr


@pytest.mark.parametrize("flags", [[], ["-O0"], ["-static"], ["-fuse-ld=gold", "-no-pie"]])
def test_stacks_shows_a_deadlock_and_recovers_frame_pointers(causal, build, flags):
    if "-fuse-ld=gold" in flags and not shutil.which("ld.gold"):
        pytest.skip("binutils no longer brings gold")
    with running(build("record/deadlock.c", *flags)) as program:
        text = causal("stacks", program.pid).stdout
    forwards = next(part for part in text.split("\n\n") if re.match(r'Thread \d+ "forwards"', part))
    assert re.search(r'blocked \(lock\), held by thread \d+ "backwards"', forwards)
    assert re.search(r"take_both .*\n.* forwards ", forwards)
    assert "truncated" not in text
    assert re.search(r"Deadlock\n.*wards \d+ waits for", text)


def test_stacks_shows_a_running_thread(causal, build):
    with running(build("record/call_paths.c"), 60) as program:
        assert re.search(r"running\n(.*\n)+.* main ", causal("stacks", program.pid).stdout)


def test_stacks_follows_children(causal):
    with subprocess.Popen(["sh", "-c", "sleep 60 & echo $!; wait"], stdout=subprocess.PIPE, text=True) as shell:
        child = int(shell.stdout.readline())
        try:
            assert f"Thread {child} " in causal("stacks", shell.pid).stdout
        finally:
            os.kill(child, signal.SIGKILL)
