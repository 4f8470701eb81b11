import sys
import time
from types import TracebackType
from typing import Self

from ._errors import Error, Interrupted


class Monitor:
    """Shows a long call's progress and tells it when to stop. The extension calls the three public methods."""

    def __init__(self, timeout: float | None = None) -> None:
        self.interruption: BaseException | None = None
        self.timed_out = False
        self.result: object = None
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._status_width = 0

    def status(self, line: str) -> None:
        can_overwrite = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if can_overwrite and (line or self._status_width):
            print(f"\r{line[:79]:{self._status_width}}", end="\r" if not line else "", file=sys.stderr, flush=True)
            self._status_width = len(line[:79])

    def notice(self, message: str) -> None:
        self.status("")
        print(f"causal: {message}", file=sys.stderr)

    def should_stop(self) -> bool:
        self.timed_out = self._deadline is not None and time.monotonic() >= self._deadline
        return self.timed_out

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        """Raises what stopped the call, now that its program has ended and `result` is set."""
        self.status("")
        if isinstance(self.interruption, KeyboardInterrupt):
            raise Interrupted(self.result) from None
        if self.interruption is not None:
            raise self.interruption
        if self.timed_out and isinstance(error, Error):
            raise Error(f"the timeout passed: {error}") from None
