"""A signal that is sent to `causal` reaches the program exactly once, however it was addressed."""

import contextlib
import ctypes
import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
from pathlib import Path

import pytest

LAST = signal.SIGRTMAX - 1


class Run:
    """`causal` with echoes_signals.c, in a session of their own."""

    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.program, self.keeper = self.next()

    def next(self):
        assert select.select([self.process.stdout], [], [], 20)[0], "no signal came"
        return tuple(map(int, self.process.stdout.readline().split()))

    def rest(self):
        """All that is still to come: signals are passed on in order, so one more marks the end."""
        os.kill(self.pid, LAST)
        return [number for number, _ in iter(self.next, (LAST, 0))]


@pytest.fixture
def start(causal, build, tmp_path):
    with contextlib.ExitStack() as stack:

        def start_run(*arguments, verb="record", through=(), **options):
            command = [causal.path, verb, "--", *through, build("echoes_signals.c"), *arguments]
            options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0, **options}
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **options))
            stack.callback(process.kill)
            return Run(process)

        yield start_run


@pytest.mark.parametrize("verb", ["run", "record"])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_every_kind_arrives_once_and_the_profile_is_whole(causal, start, verb, send):
    run = start(verb=verb)
    names = ["HUP", "INT", "QUIT", "ABRT", "SEGV", "USR1", "PIPE", "ALRM", "TERM", "TSTP", "TTIN", "PROF", "PWR"]
    numbers = [*(signal.Signals[f"SIG{name}"] for name in names), signal.SIGRTMIN]
    for number in numbers:
        send(run.pid, number)
    assert sorted(run.rest()) == sorted(numbers)
    run.process.stdin.close()
    assert run.process.wait(20) == 0
    assert not any("cut off" in warning for warning in causal.report()["warnings"])


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_repeated_signal_arrives_each_time(start, send):
    run = start()
    for _ in range(20):
        send(run.pid, signal.SIGUSR1)
        assert run.next() == (signal.SIGUSR1, 0)
    assert run.rest() == []


def test_real_time_signals_keep_their_number_and_values(start):
    run = start()
    for _ in range(1000):
        os.kill(run.pid, signal.SIGRTMIN)
        os.killpg(run.pid, signal.SIGRTMIN)
    assert run.rest() == [signal.SIGRTMIN] * 2000
    for value in range(1, 4):
        assert ctypes.CDLL(None).sigqueue(run.pid, int(signal.SIGRTMAX), ctypes.c_void_p(value)) == 0
    assert [run.next() for _ in range(3)] == [(signal.SIGRTMAX, value) for value in range(1, 4)]


def test_a_signal_to_each_process_with_the_programs_name_arrives_once(start):
    run = start()
    found = [pid for pid in (run.program, run.keeper, run.pid) if "echoes" in Path(f"/proc/{pid}/cmdline").read_text()]
    os.kill(run.pid, signal.SIGSTOP)  # So that the result does not depend on how quick we are.
    for pid in found:
        os.kill(pid, signal.SIGRTMIN)
    os.kill(run.pid, signal.SIGCONT)
    assert run.rest().count(signal.SIGRTMIN) == 1


def test_a_program_that_left_the_group_still_gets_the_groups_signal(start):
    run = start("leave")
    os.killpg(run.pid, signal.SIGTERM)
    assert run.rest() == [signal.SIGTERM]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_what_outlives_the_first_process_gets_the_signal(start, send):
    script = 'exec 3<&0; (while kill -0 $$ 2>/dev/null; do sleep 0.01; done; exec "$0" <&3) &'
    run = start(through=["sh", "-c", script])
    send(run.pid, signal.SIGTERM)
    assert run.rest() == [signal.SIGTERM]


def test_ignored_and_blocked_signals_are_inherited_and_passed_on(causal, start):
    def as_under_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    run = start(preexec_fn=as_under_nohup)
    os.kill(run.pid, signal.SIGHUP)
    os.kill(run.pid, signal.SIGUSR1)
    assert sorted(run.rest()) == [signal.SIGHUP, signal.SIGUSR1]
    show = ["grep", "-E", "Sig(Ign|Blk)", "/proc/self/status"]
    plain = subprocess.run(show, preexec_fn=as_under_nohup, capture_output=True, text=True, check=True)
    assert causal("record", "--output", "other", "--", *show, preexec_fn=as_under_nohup).stdout == plain.stdout


def test_the_terminals_interrupt_and_hangup_arrive_once(start):
    ours, theirs = pty.openpty()
    run = start(stderr=theirs, preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0))
    os.close(theirs)
    for _ in range(3):
        os.write(ours, b"\x03")
        assert run.next() == (signal.SIGINT, 0)
    os.close(ours)  # The kernel tells only the session's leader.
    assert sorted(run.rest()) == [signal.SIGHUP, signal.SIGCONT]


def test_a_stop_sent_to_the_profiler_suspends_both(causal, tmp_path):
    command = [causal.path, "record", "--", "sh", "-c", "echo $$; read line"]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "process_group": 0}
    with subprocess.Popen(command, cwd=tmp_path, **options) as process:
        program = int(process.stdout.readline())
        process.send_signal(signal.SIGTSTP)
        stop = os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1])
        state = Path(f"/proc/{program}/stat").read_text().split()[2]
        process.send_signal(signal.SIGCONT)
        try:
            process.communicate(b"\n", timeout=20)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
    assert (stop, state, process.returncode) == (signal.SIGTSTP, "T", 0)
