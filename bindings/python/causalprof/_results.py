"""What the calls return. Fields are named as in the command's JSON, and gains and speedups are percentages."""

import types
import typing
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class CurvePoint:
    """`low` and `high` bound a 95% interval, and are None with too little data."""

    speedup: int
    gain: float
    low: float | None
    high: float | None
    p_value: float | None
    pairs: int | None
    throughput: float | None


@dataclass(frozen=True)
class Check:
    """The self-check. `error` is in points of gain, and `escaped` the percentage of time that was not stretched."""

    passed: bool
    error: float
    escaped: float


@dataclass(frozen=True)
class Measurement(CurvePoint):
    target: str
    point: str
    check: Check | None
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Fit:
    slope: float
    slope_low: float
    slope_high: float
    knee: CurvePoint | None
    greatest: CurvePoint
    band: tuple[CurvePoint, ...] = field(repr=False)


@dataclass(frozen=True)
class Target:
    """`curve` holds measured points only. `p50` and `p99` are the curves of a latency's percentiles."""

    target: str
    verdict: str
    confirmed: bool
    check: Check | None
    headline: CurvePoint
    curve: tuple[CurvePoint, ...] = field(repr=False)
    p50: tuple[CurvePoint, ...] = field(repr=False)
    p99: tuple[CurvePoint, ...] = field(repr=False)
    fit: Fit | None = field(repr=False)
    share: float
    file: str | None
    line: int | None
    function: str | None
    module: str | None
    refines: str | None
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Point:
    """`targets` holds lines, `functions` functions, and `classes` waits, threads and combinations; best first."""

    name: str
    kind: Literal["throughput", "latency"]
    visits: int
    rate_per_s: float
    mean_latency_s: float | None
    advice: tuple[str, ...]
    targets: tuple[Target, ...] = field(repr=False)
    functions: tuple[Target, ...] = field(repr=False)
    classes: tuple[Target, ...] = field(repr=False)


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    user_s: float
    kernel_s: float
    blocked_s: float
    runqueue_s: float
    throttled_s: float


@dataclass(frozen=True)
class ThreadTime(Usage):
    name: str
    pid: int
    tid: int


@dataclass(frozen=True)
class Time(Usage):
    """Wall against CPU time. All but `elapsed_s` are summed over threads."""

    elapsed_s: float
    cores: int
    verdict: str
    threads: tuple[ThreadTime, ...] = field(repr=False)


@dataclass(frozen=True)
class Reading:
    point: str
    visits: int
    virtual_s: float
    in_flight_s: float


@dataclass(frozen=True)
class Window:
    start_s: float
    real_s: float
    delay_s: float
    in_target_s: float
    readings: tuple[Reading, ...]


@dataclass(frozen=True)
class Experiment:
    """One window with a virtual speedup, and the baseline beside it."""

    target: str
    speedup: int
    role: Literal["screen", "confirm"]
    washout: int
    grain: int
    baseline: Window
    experiment: Window


@dataclass(frozen=True)
class Stack:
    """`frames` holds the thread's name if it has one, then the functions from the outermost."""

    frames: tuple[str, ...]
    weight: float
    unit: str
    samples: float


@dataclass(frozen=True)
class FunctionChange:
    """`before` and `after` include callees. `changed` says that chance does not explain the difference."""

    function: str
    changed: bool
    before: float
    after: float
    self_before: float
    self_after: float


@dataclass(frozen=True)
class Change:
    gain: float
    low: float | None
    high: float | None
    p_value: float | None
    change: str
    old_s: float
    new_s: float
    name: str | None


@dataclass(frozen=True)
class Prediction:
    """`speedup` is how much faster the target really became, and `gain` what the profile predicted for that."""

    target: str
    speedup: Change
    gain: float | None
    low: float | None
    high: float | None
    holds: bool | None


@dataclass(frozen=True)
class Verification(Change):
    runs: int
    points: tuple[Change, ...] = field(repr=False)
    prediction: Prediction | None
    warnings: tuple[str, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class PointRate:
    name: str
    visits: int
    rate_per_s: float


@dataclass(frozen=True)
class Diagnosis:
    """`suggestions` holds functions for `progress=`, best first."""

    blocked: bool
    points: tuple[PointRate, ...]
    suggestions: tuple[PointRate, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def build(kind: type[Result], values: dict[str, Any]) -> Result:
    """Makes one of these types from its JSON. What is absent becomes None, or an empty tuple."""
    return kind(**{one.name: _convert(one.type, values.get(one.name)) for one in fields(typing.cast(Any, kind))})


def _convert(hint: Any, value: Any) -> Any:
    if typing.get_origin(hint) is tuple:
        return tuple(_convert(typing.get_args(hint)[0], item) for item in value or ())
    if isinstance(hint, types.UnionType):
        hint = typing.get_args(hint)[0]
    return build(hint, value) if value is not None and isinstance(hint, type) and is_dataclass(hint) else value
