from typing import Any


class Error(RuntimeError):
    """A failure, with the command's message. `status` is what the command would exit with."""

    def __init__(self, message: str, status: int = 125) -> None:
        super().__init__(message)
        self.status = status


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, once the program has been ended. `result` is what the call would have returned for the time so far."""

    def __init__(self, result: Any = None) -> None:
        super().__init__()
        self.result = result


class ProfileWarning(UserWarning):
    """What the command would have said on standard error about a profile that it read."""
