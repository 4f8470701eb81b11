"""One run of a sweep, on whichever machine an executor chooses.

Each run has a process of its own. That keeps the profiler clear of a busy worker's GIL, and ends the program if the
worker is killed, so that it does not disturb the next attempt.
"""

import fcntl
import os
import pickle
import select
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._arguments import launch_keywords
from ._errors import Error
from ._measure import profile_with
from ._monitor import Monitor
from ._profile import Profile

# Not under TMPDIR, which may differ between the workers of one machine.
MACHINE_LOCK = f"/tmp/causalprof-{os.getuid()}.lock"


@dataclass(frozen=True)
class Task:
    command: Literal["run", "record"]
    argv: list[str]
    options: dict[str, Any]
    timeout: float | None
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)  # Or Dask would take repeats for one task.


@dataclass(frozen=True)
class Outcome:
    host: str
    result: Profile | Exception


def perform(task: Task) -> Outcome:
    """What an executor runs."""
    try:
        return Outcome(socket.gethostname(), _perform_in_child(task))
    except OSError as error:
        return Outcome(socket.gethostname(), error)


def _perform_in_child(task: Task) -> Profile | Exception:
    code = "import sys; sys.path.insert(0, sys.argv[1]); from causalprof._task import serve; serve(sys.argv[2])"
    with tempfile.TemporaryDirectory(prefix="causalprof-") as folder:
        Path(folder, "task").write_bytes(pickle.dumps(task))
        # Its standard input closes when we are interrupted or die, and that tells it to stop.
        command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[1]), folder]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        try:
            process.wait()
        finally:
            process.communicate()
        if process.returncode != 0:
            return Error(f"the profiler ended with status {process.returncode}.")
        result: Profile | Exception = pickle.loads(Path(folder, "result").read_bytes())
        return result


class _UntilAbandoned(Monitor):
    def should_stop(self) -> bool:
        return super().should_stop() or _is_abandoned()


def _is_abandoned() -> bool:
    return bool(select.select([sys.stdin], [], [], 0)[0])


def _wait_for_machine() -> bool:
    """The lock is held until this process ends. False if nobody wants the result any more."""
    lock = os.open(MACHINE_LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    while not _is_abandoned():
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except (BlockingIOError, PermissionError):
            time.sleep(0.1)
    return False


def serve(folder: str) -> None:
    """The whole life of a task's process."""
    task: Task = pickle.loads(Path(folder, "task").read_bytes())
    options = {"input": os.devnull, **task.options, "output": Path(folder, "profile.causal")}
    command = _native.run if task.command == "run" else _native.record
    result: Profile | Exception
    try:
        if not _wait_for_machine():
            return
        result = profile_with(command, launch_keywords(task.argv, options), _UntilAbandoned(task.timeout))
        result.path = None
    except (Error, OSError, TypeError) as error:
        result = error
    Path(folder, "result").write_bytes(pickle.dumps(result))
