import os
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _native, _plots, _tables
from ._options import DiffOptions, PathLike, keywords_of
from ._profile import Profile, Source, load, output_of, paths_of
from ._results import FunctionChange, build

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Difference:
    """What changed. Weights are in `unit`, on the `basis` that makes the sides comparable, such as per visit.

    `functions` holds those that cost more, then those that cost less, then those within noise.
    """

    def __init__(self, sides: list[Source], keywords: dict[str, Any]) -> None:
        self._sides = sides
        self._keywords = keywords
        with paths_of(sides) as paths:
            found = _native.changed_functions(keywords | {"paths": paths})
        self.unit: str = found["unit"]
        self.basis: str = found["basis"]
        self.before: float = found["before"]
        self.after: float = found["after"]
        self.functions = tuple(build(FunctionChange, function) for function in found["functions"])

    def export(self, format: Literal["table", "folded", "svg"], output: PathLike | None = None) -> str:
        with paths_of(self._sides) as paths:
            written = _native.diff(self._keywords | {"paths": paths, "format": format})
        return output_of(written, output).decode(errors="backslashreplace")

    def to_dataframe(self) -> "pandas.DataFrame":
        return _tables.dataframe(map(asdict, self.functions), [one.name for one in fields(FunctionChange)])

    def plot(self, *, top: int = 10, ax: "Axes | None" = None) -> "Axes":
        """The functions whose own cost changed most."""
        changes = [(one.function, one.self_after - one.self_before) for one in self.functions if one.changed]
        largest = sorted(changes, key=lambda change: -abs(change[1]))[:top]
        return _plots.plot_bars(largest, f"change in {self.unit} {self.basis}", ax)

    def __str__(self) -> str:
        return self.export("table")

    def _repr_html_(self) -> str:
        return _plots.preformatted(str(self))


def diff(before: Source, after: Source | None = None, **options: Unpack[DiffOptions]) -> Difference:
    """Compares two profiles or, with `split` or the `before_` and `after_` options, two parts of one."""
    keywords = keywords_of(options)
    event = keywords.pop("event", None)
    sides = [side for side in (before, after) if side is not None]
    # Files are read now, in case they change. A folder stays one, since labels choose among its files.
    return Difference([load(side, event=event) if _is_file(side) else side for side in sides], keywords)


def _is_file(source: Source) -> bool:
    return not isinstance(source, Profile) and not os.path.isdir(source)
