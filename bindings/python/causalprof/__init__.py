"""A causal profiler: which line, made faster, would make a program faster?

>>> profile = causalprof.run(["./server"], progress="send_reply", duration=10)
>>> profile.targets[0].headline.gain
"""

from ._points import Mark, begin, end, latency, progress, throughput

# A profiled program imports the package for its marks alone, so the rest is loaded when it is first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._difference import Difference, diff
    from ._errors import Error, Interrupted, ProfileWarning
    from ._measure import doctor, record, run, stacks, verify
    from ._profile import Profile, load
    from ._results import Diagnosis, Verification
    from ._session import Session
    from ._sweep import Sweep, SweepError, SweepRun, sweep
    from ._types import (
        Check,
        CurvePoint,
        Experiment,
        Fit,
        FunctionChange,
        Measurement,
        Point,
        Stack,
        Target,
        Time,
    )

    __version__: str

__all__ = [
    "Check",
    "CurvePoint",
    "Diagnosis",
    "Difference",
    "Error",
    "Experiment",
    "Fit",
    "FunctionChange",
    "Interrupted",
    "Mark",
    "Measurement",
    "Point",
    "Profile",
    "ProfileWarning",
    "Session",
    "Stack",
    "Sweep",
    "SweepError",
    "SweepRun",
    "Target",
    "Time",
    "Verification",
    "begin",
    "diff",
    "doctor",
    "end",
    "get_include",
    "latency",
    "load",
    "progress",
    "record",
    "run",
    "stacks",
    "sweep",
    "throughput",
    "verify",
]


def get_include() -> str:
    """The folder of causal.h and coz.h."""
    from pathlib import Path

    return str(Path(__file__).with_name("include"))


def _load(name: str) -> object:
    if name not in __all__ and name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _difference, _errors, _measure, _native, _profile, _results, _session, _sweep, _types

    found: dict[str, object] = {"__version__": _native.version}
    for module in (_types, _difference, _errors, _measure, _profile, _results, _session, _sweep):
        found |= vars(module)
    globals()[name] = found[name]
    return found[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # A type checker would accept any name.
    __getattr__ = _load
