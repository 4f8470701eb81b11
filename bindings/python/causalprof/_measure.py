"""The calls that start a program and wait for it."""

import os
import shlex
from collections.abc import Callable
from typing import Any, Unpack

from . import _native
from ._arguments import Argv, launch_keywords, words_of
from ._monitor import Monitor
from ._profile import Profile, Source, sources_of, written_profile
from ._results import Diagnosis, Verification, parse
from ._types import DoctorOptions, RecordOptions, RunOptions, VerifyOptions

Command = Callable[[dict[str, Any], Monitor], tuple[bytes, int]]


def run(argv: Argv = (), *, timeout: float | None = None, **options: Unpack[RunOptions]) -> Profile:
    """Runs causal experiments on a program, or on the process `pid`, as `causal run` does.

    After `timeout` seconds the program is ended, and the profile so far is returned with `timed_out` set.
    """
    return profile_with(_native.run, launch_keywords(argv, options), Monitor(timeout))


def record(argv: Argv = (), *, timeout: float | None = None, **options: Unpack[RecordOptions]) -> Profile:
    """Records where a program, or the process `pid`, runs and waits, as `causal record` does."""
    return profile_with(_native.record, launch_keywords(argv, options), Monitor(timeout))


def verify(
    old: Argv,
    new: Argv,
    *,
    profile: Source | None = None,
    timeout: float | None = None,
    **options: Unpack[VerifyOptions],
) -> Verification:
    """Measures a real change, as `causal verify` does. A command that is a string is run by the shell."""
    old, new = (command if isinstance(command, str) else shlex.join(words_of(command)) for command in (old, new))
    profiles = sources_of([] if profile is None else [profile])
    with Monitor(timeout) as monitor:
        found = _native.verify(os.fsencode(old), os.fsencode(new), profiles, launch_keywords((), options), monitor)
        monitor.result = result = parse(Verification, *found)
    return result


def doctor(argv: Argv = (), **options: Unpack[DoctorOptions]) -> Diagnosis:
    """Checks the machine and a program, and suggests progress points from trial runs, unless `trial` is 0."""
    with Monitor() as monitor:
        return parse(Diagnosis, *_native.doctor(launch_keywords(argv, options), monitor))


def stacks(pid: int) -> str:
    """Every thread's stack of a running process, as `causal stacks` prints it."""
    return _native.stacks(pid)


def profile_with(command: Command, keywords: dict[str, Any], monitor: Monitor) -> Profile:
    with monitor:
        monitor.result = profile = written_profile(*command(keywords, monitor))
        profile.timed_out = monitor.timed_out
    return profile
