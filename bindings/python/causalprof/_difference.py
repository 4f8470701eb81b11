import os
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _native, _plots, _tables
from ._arguments import PathLike
from ._profile import Profile, Source, load, output_of, sources_of
from ._results import parse
from ._types import Changes, DiffOptions, FunctionChange

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Difference:
    """What changed. Weights are in `unit`, on the `basis` that makes the sides comparable, such as per visit.

    `functions` holds those that cost more, then those that cost less, then those within noise.
    """

    def __init__(self, sides: list[Source], keywords: dict[str, Any]) -> None:
        self._sides = sources_of(sides)
        self._keywords = keywords
        found = parse(Changes, _native.changes(self._sides, keywords))
        self.unit, self.basis, self.functions = found.unit, found.basis, found.functions
        self.before, self.after = found.before, found.after

    def export(self, format: Literal["table", "folded", "svg"], output: PathLike | None = None) -> str:
        written = _native.diff(self._sides, self._keywords | {"--format": format})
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
    keywords: dict[str, Any] = dict(options)
    event = keywords.pop("event", None)
    sides = [side for side in (before, after) if side is not None]
    # Files are read now, in case they change. A folder stays one, since labels choose among its files.
    return Difference([load(side, event=event) if _is_file(side) else side for side in sides], keywords)


def _is_file(source: Source) -> bool:
    return not isinstance(source, Profile) and not os.path.isdir(source)
