"""Results as rows for pandas."""

import importlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from ._types import CurvePoint, Experiment, Point

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]
CURVE_COLUMNS = ["point", "kind", "target", "verdict", *(one.name for one in fields(CurvePoint))]


def optional_module(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {name}: pip install 'causalprof[{extra}]'", name=name) from error


def dataframe(rows: Iterable[Row], columns: list[str] | None = None) -> "pandas.DataFrame":
    table: pandas.DataFrame = optional_module("pandas", "pandas").DataFrame(list(rows), columns=columns)
    return table


def curve_rows(points: Iterable[Point]) -> Iterator[Row]:
    for point in points:
        for kind, targets in (("line", point.targets), ("function", point.functions), ("class", point.classes)):
            for target in targets:
                names = {"point": point.name, "kind": kind, "target": target.target, "verdict": target.verdict}
                yield from (names | asdict(measured) for measured in target.curve)


def experiment_rows(experiments: Iterable[Experiment]) -> Iterator[Row]:
    for number, pair in enumerate(experiments):
        for side, window in (("baseline", pair.baseline), ("experiment", pair.experiment)):
            row = {"pair": number, "target": pair.target, "speedup": pair.speedup, "role": pair.role, "window": side}
            row |= asdict(window)
            del row["readings"]
            yield from (row | asdict(reading) for reading in window.readings)
