import threading
import time
import weakref
from typing import Self, Unpack

from . import _native
from ._arguments import Argv, launch_keywords
from ._monitor import Monitor
from ._profile import Profile, written_profile
from ._results import parse
from ._types import ExperimentOptions, Measurement, SessionOptions


class Session:
    """A running program on which to make one experiment at a time. Between them it runs at full speed.

    The program is ended by `close`, at the end of a `with` block, or after `timeout` seconds.
    """

    def __init__(self, argv: Argv, *, timeout: float | None = None, **options: Unpack[SessionOptions]) -> None:
        self._session = _native.Session(launch_keywords(argv, options))
        self._profile: Profile | None = None
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._timer = threading.Timer(timeout or 0, self._session.close)
        self._timer.daemon = True
        if timeout is not None:
            self._timer.start()
        weakref.finalize(self, self._session.close)

    @property
    def pid(self) -> int:
        return self._session.pid()

    def experiment(self, **options: Unpack[ExperimentOptions]) -> Measurement:
        """Speeds up all the given targets together, by `speedup` percent (50), for about `duration` (2 s).

        Ctrl-C stops the experiment and leaves the program running.
        """
        with Monitor(None if self._deadline is None else self._deadline - time.monotonic()) as monitor:
            return parse(Measurement, self._session.experiment(options, monitor))

    def close(self) -> Profile:
        """Ends the program, and returns the profile of all experiments."""
        self._timer.cancel()
        if self._profile is None:
            self._profile = written_profile(*self._session.close())
        return self._profile

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
