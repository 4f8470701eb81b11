import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _native, _plots, _tables
from ._arguments import PathLike
from ._errors import Error, ProfileWarning
from ._results import build, parse
from ._types import (
    Experiment,
    Experiments,
    ExportOptions,
    FilterOptions,
    FlameOptions,
    Point,
    ReportOptions,
    Stack,
    Stacks,
    Target,
    Time,
    View,
)

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Profile:
    """A profile, held in memory: it does not change with its file, and can be pickled. `load` makes one from files.

    `status` is the program's exit status and `path` the file that was written, if it comes from a run.
    """

    def __init__(self, data: bytes, *, path: Path | None = None, status: int | None = None) -> None:
        self.data = data
        self.path = path
        self.status = status
        self.timed_out = False

    @cached_property
    def json(self) -> dict[str, Any]:
        """All that `causal report --json` prints."""
        findings: dict[str, Any] = json.loads(output_of(_native.report([self.data], {"--json": True})))
        return findings

    @cached_property
    def points(self) -> tuple[Point, ...]:
        return tuple(build(Point, point) for point in self.json["points"])

    @property
    def targets(self) -> tuple[Target, ...]:
        """The first point's lines, best first."""
        return self.points[0].targets if self.points else ()

    @property
    def functions(self) -> tuple[Target, ...]:
        """The first point's functions, best first."""
        return self.points[0].functions if self.points else ()

    @property
    def time(self) -> Time:
        return build(Time, self.json["time"])

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.json["warnings"])

    @cached_property
    def experiments(self) -> tuple[Experiment, ...]:
        return parse(Experiments, _native.pairs([self.data])).pairs

    def point(self, name: str) -> Point:
        for point in self.points:
            if point.name == name:
                return point
        raise Error(f"the profile has no point named {name!r}, only {[point.name for point in self.points]}.")

    def stacks(self, view: View = "cpu", **filters: Unpack[FilterOptions]) -> list[Stack]:
        """Heaviest first."""
        found = parse(Stacks, _native.weighted_stacks([self.data], filters, view))
        return sorted(found.stacks, key=lambda stack: -stack.weight)

    def report(self, **options: Unpack[ReportOptions]) -> str:
        return output_of(_native.report([self.data], options)).decode()

    def html(self, output: PathLike | None = None, **filters: Unpack[FilterOptions]) -> str:
        """The report as one page, also written to `output` if that is given."""
        return output_of(_native.report([self.data], {"--html": "-", **filters}), output).decode()

    def flame(self, output: PathLike | None = None, **options: Unpack[FlameOptions]) -> str:
        """A flame graph as SVG, also written to `output` if that is given."""
        return output_of(_native.flame([self.data], options), output).decode()

    def export(
        self,
        format: Literal["folded", "pprof", "pyroscope", "coz", "csv", "trace", "firefox"],
        output: PathLike | None = None,
        **options: Unpack[ExportOptions],
    ) -> bytes:
        return output_of(_native.export([self.data], {"--format": format, **options}), output)

    def save(self, path: PathLike) -> None:
        Path(path).write_bytes(self.data)

    def to_dataframe(
        self,
        table: Literal["curves", "experiments", "stacks", "threads", "critical_path"] | None = None,
        view: View = "cpu",
    ) -> "pandas.DataFrame":
        """By default the curves, a row for each measured speedup; or the stacks, if there were no experiments."""
        match table or ("curves" if self.json["experiments"] else "stacks"):
            case "curves":
                return _tables.dataframe(_tables.curve_rows(self.points), _tables.CURVE_COLUMNS)
            case "experiments":
                return _tables.dataframe(_tables.experiment_rows(self.experiments))
            case "stacks":
                return _tables.dataframe(map(asdict, self.stacks(view)), ["frames", "weight", "unit", "samples"])
            case "threads":
                return _tables.dataframe(map(asdict, self.time.threads))
            case "critical_path":
                return _tables.dataframe(map(asdict, self.time.critical_path))
        raise ValueError(f"table is 'curves', 'experiments', 'stacks', 'threads' or 'critical_path', not {table!r}")

    def plot(self, point: str | None = None, *, top: int = 5, ax: "Axes | None" = None) -> "Axes":
        """The best targets' curves or, if there were no experiments, the functions with the most CPU time."""
        if not self.json["experiments"]:
            costs = self.json["time"]["cpu"]["by_self"][:top]
            return _plots.plot_bars([(cost["function"], cost["self"]["percent"]) for cost in costs], "CPU (%)", ax)
        chosen = self.points[0] if point is None else self.point(point)
        return _plots.plot_curves(chosen.name, ((chosen.targets or chosen.functions) + chosen.classes)[:top], ax)

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return f"<Profile of {' '.join(self.json['command']) or 'an import'}: {self.json['experiments']} experiments>"

    def _repr_html_(self) -> str:
        return _plots.preformatted(self.report())


Source = Profile | PathLike


def load(source: Source | Iterable[Source], /, *more: Source, **filters: Unpack[FilterOptions]) -> Profile:
    """Reads and merges profiles: files and folders of any format that the command reads."""
    sources = [source, *more] if isinstance(source, Profile | str | os.PathLike) else [*source, *more]
    return Profile(_native.merge(sources_of(sources), filters))


def written_profile(path_bytes: bytes, status: int) -> Profile:
    """What a run has just written: a file, or a folder if it rotated."""
    path = Path(os.fsdecode(path_bytes)).absolute()
    return Profile(load(path).data if path.is_dir() else path.read_bytes(), path=path, status=status)


def sources_of(sources: Iterable[Source]) -> list[bytes | str]:
    """As the extension takes them: the bytes of a profile, or a path."""
    return [source.data if isinstance(source, Profile) else os.fsdecode(source) for source in sources]


def output_of(result: tuple[bytes, list[str]], copy: PathLike | None = None) -> bytes:
    output, messages = result
    for message in messages:
        warnings.warn(message, ProfileWarning, stacklevel=3)
    if copy is not None:
        Path(copy).write_bytes(output)
    return output
