"""Ctrl-C reaches a program that Python profiles as it would reach one that ran alone."""

import os
import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
print("ready", flush=True)
patience = 30
while got := signal.sigtimedwait([signal.SIGINT, signal.SIGTERM], patience):
    print(signal.Signals(got.si_signo).name, flush=True)
    patience = {patience} if got.si_signo == signal.SIGINT else 0
"""
PROFILER = """
import causalprof, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    causalprof.record([sys.executable, "-c", sys.argv[1]])
except KeyboardInterrupt:
    print("interrupted")
"""


def output_after_ctrl_c(send, patience):
    command = [sys.executable, "-c", PROFILER, PROGRAM.format(patience=patience)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as python:
        assert python.stdout.readline() == "ready\n"
        send(python.pid, signal.SIGINT)
        return python.communicate(timeout=60)[0].split()


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["notebook", "terminal"])
def test_the_program_gets_one_sigint_and_time_to_shut_down(send):
    assert output_after_ctrl_c(send, patience=0.5) == ["SIGINT", "interrupted"]


def test_a_program_that_carries_on_is_ended():
    assert output_after_ctrl_c(os.kill, patience=30) == ["SIGINT", "SIGTERM", "interrupted"]
