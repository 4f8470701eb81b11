"""A causal profiler: which line, made faster, would make a program faster?

>>> profile = causalprof.run(["./server"], progress="send_reply", duration=10)
>>> profile.targets[0].headline.gain
"""

from pathlib import Path

from . import _native
from ._difference import Difference, diff
from ._errors import Error, Interrupted, ProfileWarning
from ._measure import doctor, record, run, stacks, verify
from ._points import begin, end, progress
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

__version__: str = _native.version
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
    "load",
    "progress",
    "record",
    "run",
    "stacks",
    "sweep",
    "verify",
]


def get_include() -> str:
    """The folder of causal.h and coz.h."""
    return str(Path(__file__).with_name("include"))
