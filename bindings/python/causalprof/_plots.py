"""Results as matplotlib charts and notebook cells."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._tables import optional_module
from ._types import Target

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_curves(title: str, targets: Sequence[Target], axes: "Axes | None") -> "Axes":
    axes = axes or _new_axes()
    axes.axhline(0, color="grey", linewidth=0.8)
    marks = []
    for target in targets:
        gains = [point.gain for point in target.curve]
        below = [0 if point.low is None else point.gain - point.low for point in target.curve]
        above = [0 if point.high is None else point.high - point.gain for point in target.curve]
        speedups = [point.speedup for point in target.curve]
        marks.append(axes.errorbar(speedups, gains, yerr=[below, above], fmt="o", capsize=3))
        if target.fit is not None:
            band, colour = target.fit.band, marks[-1].lines[0].get_color()
            along = [point.speedup for point in band]
            axes.plot(along, [point.gain for point in band], color=colour)
            lows, highs = [point.low or 0 for point in band], [point.high or 0 for point in band]
            axes.fill_between(along, lows, highs, color=colour, alpha=0.15, linewidth=0)
    axes.legend(marks, [_label(target.target) for target in targets], fontsize="small")
    axes.set(title=_label(title), xlabel="speedup of the target (%)", ylabel="gain (%)", xlim=(0, None))
    return axes


def plot_bars(bars: Sequence[tuple[str, float]], unit: str, axes: "Axes | None") -> "Axes":
    axes = axes or _new_axes()
    axes.barh(range(len(bars)), [value for _, value in bars], tick_label=[_label(name) for name, _ in bars] or None)
    axes.invert_yaxis()
    axes.set_xlabel(_label(unit))
    return axes


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def _new_axes() -> "Axes":
    axes: Axes = optional_module("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    return axes


def _label(name: str, longest: int = 50) -> str:
    """Keeps a name's end, and keeps matplotlib from reading it as mathematics."""
    return (name if len(name) <= longest else "…" + name[-longest:]).replace("$", r"\$")
