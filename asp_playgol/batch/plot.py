"""Plots the mean scores of a batch, with error bars of one standard error."""

import io
import warnings
from collections.abc import Sequence
from itertools import cycle

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from asp_playgol.batch.batch_file import PlotSettings, format_grid_point, format_grid_value
from asp_playgol.batch.summary import TrialGroup
from asp_playgol.errors import escape_unprintable

_AXIS_LABELS = {
    "solved": "Tasks solved",
    "accuracy": "Test accuracy",
    "balanced_accuracy": "Balanced test accuracy",
    "clauses": "Clauses in a program",
    "seconds": "Seconds for a task",
    "play_seconds": "Seconds of play",
}
_FRACTION_MEASURES = ("solved", "accuracy", "balanced_accuracy")
_MAX_LEGEND_ENTRIES = 20


def render_plot(groups: Sequence[TrialGroup], settings: PlotSettings) -> bytes:
    """Return the plot of `groups` in `settings.format`. Call it in a worker: it changes matplotlib's global settings.

    By default the x axis is the grid key with the most values, and the y axis is accuracy if there are test examples.
    """
    value_counts = {key: len({format_grid_value(group.point[key]) for group in groups}) for key in groups[0].point}
    x_key = settings.x or max(value_counts, key=value_counts.__getitem__, default="")
    measure = settings.y or ("accuracy" if "accuracy" in groups[0].estimates else "solved")
    curves: dict[str, list[TrialGroup]] = {}
    for group in groups:
        if measure in group.estimates:
            curve_point = {key: value for key, value in group.point.items() if key != x_key and value_counts[key] > 1}
            curves.setdefault(format_grid_point(curve_point) or "asp-playgol", []).append(group)
    # A $ in a user's label does not start mathtext, and a glyph that the font lacks needs no warning.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(7, 5), layout="constrained")
        axes = figure.subplots()
        for (label, curve), marker in zip(curves.items(), cycle("os^Dv")):
            _draw_curve(axes, curve, x_key, measure, escape_unprintable(label), marker)
        axes.set_prop_cycle(None)  # each reference curve gets the color of the result curve with its index
        for label, points in settings.compare.items():
            axes.plot(*zip(*sorted(points.items()), strict=True), ":x", label=escape_unprintable(label))
        axes.set(
            xlabel=escape_unprintable(x_key), ylabel=_AXIS_LABELS[measure], title=escape_unprintable(settings.title)
        )
        axes.set_ylim(0, 1.03 if measure in _FRACTION_MEASURES else None)
        if measure in _FRACTION_MEASURES:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        if 1 < len(curves) + len(settings.compare) <= _MAX_LEGEND_ENTRIES:
            figure.legend(loc="outside lower center", ncols=2, frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format=settings.format, dpi=110)
    return image.getvalue()


def _draw_curve(axes: Axes, curve: Sequence[TrialGroup], x_key: str, measure: str, label: str, marker: str) -> None:
    """Draw the means of `measure` against `x_key`. Only points with numeric x values are connected."""
    is_numeric = all(type(group.point.get(x_key)) in (int, float) for group in curve)
    if is_numeric:
        curve = sorted(curve, key=lambda group: group.point[x_key])
    axes.errorbar(
        [
            group.point[x_key] if is_numeric else escape_unprintable(format_grid_value(group.point.get(x_key, "")))
            for group in curve
        ],
        [group.estimates[measure].mean for group in curve],
        [group.estimates[measure].standard_error or 0 for group in curve],
        label=label,
        marker=marker,
        markersize=4,
        linestyle="-" if is_numeric else "none",
        capsize=3,
    )
