"""Plots of one thing against another. See `plot` for the options that they share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from pykit.base.frames.columns import as_factor
from pykit.base.graphics.bars import barplot
from pykit.base.graphics.boxes import boxplot
from pykit.base.graphics.guides import legend
from pykit.base.graphics.histograms import spineplot
from pykit.base.graphics.pages import data_span, label, new_page, plotting, prepare
from pykit.base.graphics.series import (
    as_groups,
    coordinates,
    draw,
    line_style,
    name_of,
    names_of,
    numbers,
    recycled,
    scatter,
    table_of,
    texts,
)
from pykit.base.values import is_factor
from pykit.core.errors import InputError

_MOST_DOTTED_STEPS = 1000


def plot(x: Any, y: Any = None, *, kind: str = "points", **options: Any) -> None:
    """A new plot of `y` against `x`. A factor as `x` gives bars, boxes or tiles, as in R.

    `kind` is "points", "line", "both", "spikes", "steps", "steps-pre" or "none". The options are
    matplotlib's: `title`, `xlabel`, `xlim`, `xscale`, `color`, `marker`, `linestyle` and the like.
    `color` may also be numbers or a factor, `symbol` takes R's numbers for markers, and `add`
    draws on the current plot.
    """
    if y is None and isinstance(x, pd.DataFrame) and x.shape[1] == 2:
        x, y = (as_groups(column) for _, column in x.items())
    if is_factor(x):
        of_points = ("marker", "symbol", "fillstyle", "linestyle", "linewidth")
        kept = {name: v for name, v in options.items() if not name.startswith(of_points)}
        if y is None:
            barplot(pd.Series(x).value_counts(sort=False), **kept)
        elif is_factor(y):
            spineplot(x, y, **kept)
        else:
            boxplot(y, by=x, **kept)
        return
    x, y, labels = coordinates(x, y)
    limits = {f"{a}lim": _extent(v, options.get(f"{a}scale")) for a, v in (("x", x), ("y", y))}
    with plotting(options, **labels, **limits) as ax:
        draw(ax, x, y, kind, **options)


def _extent(values: np.ndarray, scale: str | None) -> Any:
    values = values[values > 0] if scale == "log" else values[np.isfinite(values)]
    if values.dtype.kind == "f" and len(values) and not np.ptp(values):
        return values[0] + np.array([-1, 1]) * (0.4 * abs(values[0]) or 1)
    return np.array([values.min(), values.max()]) if len(values) else None


def points(x: Any, y: Any = None, *, kind: str = "points", **style: Any) -> None:
    """Add points to the current plot. A factor stands for the numbers of its levels."""
    draw(plt.gca(), *coordinates(x, y)[:2], kind, **style)


def lines(x: Any, y: Any = None, *, kind: str = "line", **style: Any) -> None:
    """Add a line to the current plot."""
    points(x, y, kind=kind, **style)


def plot_table(counts: pd.Series, *, kind: str = "spikes", **options: Any) -> None:
    """A one-way table, at the values that it counts if they are numbers."""
    labels = texts(counts.index)
    at = numbers(labels)
    at = np.arange(1.0, len(at) + 1) if np.isnan(at).any() else at
    labelled = not options.get("add") and "xticks" not in options
    with plotting(options, xlabel=counts.index.name, ylim=(0, max(counts, default=1))) as ax:
        draw(ax, at, numbers(counts), kind, **{"linewidth": 2} | options)
        if labelled:
            ax.set_xticks(at, labels)


def plot_density(density: Any, *, kind: str = "line", **options: Any) -> None:
    """A density estimate."""
    xlabel = f"N = {density.n}   Bandwidth = {density.bw:.4g}"
    with plotting(options, xlabel=xlabel, ylabel="Density") as ax:
        draw(ax, density.x, density.y, kind, **options)
        ax.axhline(0, color="silver", linewidth=0.5)


def plot_ecdf(
    ecdf: Any, *, verticals: bool = False, dots: bool | None = None, **options: Any
) -> None:
    """An empirical distribution function."""
    x, y = ecdf.x, np.r_[0, ecdf.y]
    reach = max(0.08 * np.ptp(x), np.median(np.diff(x))) if len(x) > 1 else abs(x[0]) / 16
    with plotting(options, xlabel="x", ylabel="Fn(x)") as ax:
        style = line_style(
            *(options.pop(name, None) for name in ("color", "linestyle", "linewidth"))
        )
        ax.hlines(y, np.r_[x[0] - reach, x], np.r_[x, x[-1] + reach], **style)
        if verticals:
            ax.vlines(x, y[:-1], y[1:], **style)
        if len(x) < _MOST_DOTTED_STEPS if dots is None else dots:
            options = {"symbol": 19, "markersize": 4} | options
            scatter(ax, x, y[1:], color=style["color"], **options)
        for level in (0, 1):
            ax.axhline(level, color="silver", linestyle="--", linewidth=1)


def curve(
    function: Callable[[np.ndarray], Any],
    start: float | None = None,
    stop: float | None = None,
    *,
    n: float = 101,
    kind: str = "line",
    **options: Any,
) -> dict[str, np.ndarray]:
    """A function at `n` points. Added to a plot, it spans the plot's data unless told otherwise."""
    adds = options.get("add", False)
    span = options["xlim"] if options.get("xlim") is not None else data_span() if adds else (0, 1)
    ends = [
        given if given is not None else end
        for given, end in zip((start, stop), numbers(span), strict=True)
    ]
    on_log = plt.gca().get_xscale() == "log" if adds else options.get("xscale") == "log"
    x = (np.geomspace if on_log else np.linspace)(ends[0], ends[1], int(n))
    with np.errstate(all="ignore"):
        x, y, _ = coordinates(x, function(x))
    with plotting(options, xlabel="x") as ax:
        draw(ax, x, y, kind, **options)
    return {"x": x, "y": y}


def matplot(x: Any, y: Any = None, *, kind: Any = "points", **options: Any) -> None:
    """Each column of `y` against that of `x`. Each style may have a value for every column."""
    if y is None:
        x, y = np.arange(1, len(x) + 1), x
    across = numbers(x)[:, None] if np.ndim(x) == 1 else table_of(x)
    up = table_of(y)
    count = max(across.shape[1], up.shape[1])
    with plotting(options, xlabel=name_of(x)) as ax:
        usual = {"color": [1, 2, 3, 4, 5, 6], "linestyle": [1, 2, 3, 4, 5], "kind": kind}
        usual |= {"symbol": list("1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")}
        styles = {name: recycled(values, count) for name, values in (usual | options).items()}
        for at in range(count):
            style = {name: values[at] for name, values in styles.items()}
            draw(ax, across[:, at % across.shape[1]], up[:, at % up.shape[1]], **style)


def interaction_plot(
    x: Any, trace: Any, response: Any, *, summary: Any = np.mean, kind: str = "line", **options: Any
) -> None:
    """The mean response at each level of `x`, with a line for each level of `trace`."""
    title, keyed = options.pop("legend_title", name_of(trace)), options.pop("legend", True)
    across, traces = as_factor(x), as_factor(trace)
    values, cells = (
        numbers(response),
        np.full((len(across.categories), len(traces.categories)), np.nan),
    )
    for row, column in np.ndindex(cells.shape):
        if (within := (across.codes == row) & (traces.codes == column)).any():
            cells[row, column] = summary(values[within])
    at = numbers(list(across.categories))
    if not across.ordered or np.isnan(at).any():
        at = np.arange(1, len(cells) + 1)
    count = cells.shape[1]
    style = {"color": "black", "linestyle": list(range(count, 0, -1))}
    options = {"xlabel": name_of(x), "ylabel": name_of(response)} | style | options
    matplot(at, cells, kind=kind, **options)
    plt.xticks(at, texts(across.categories))
    if keyed:
        # From the top down, as the lines end.
        order = np.argsort(cells[-1], kind="stable")[::-1]
        keys: dict[str, Any] = {
            name: [recycled(options[name], count)[i] for i in order] for name in style
        }
        legend([traces.categories[i] for i in order], "best", title=title, **keys)


def pairs(
    table: Any,
    *,
    labels: Any = None,
    title: Any = None,
    lower: Callable[..., Any] | None = points,
    upper: Callable[..., Any] | None = points,
    diagonal: Callable[..., Any] | None = None,
    **style: Any,
) -> None:
    """Each column against each other. `lower` and `upper` draw the panels beside the diagonal."""
    if isinstance(table, dict):
        table = pd.DataFrame({name: numbers(as_groups(column)) for name, column in table.items()})
    values = table_of(table)
    if (count := values.shape[1]) < 2:
        raise InputError("pairs needs at least two columns")
    numbered = [f"var {at + 1}" for at in range(count)]
    labels = (names_of(table, 1) or numbered) if labels is None else texts(labels)
    if lower is points and upper is points:
        style = {"markersize": 4} | style
    side = min(5 + 0.7 * count, 14)
    figure = new_page(size=(side, side))
    figure.set_layout_engine("none")
    edges = {
        "left": 0.08,
        "right": 0.97,
        "bottom": 0.07,
        "top": 0.93,
        "wspace": 0.08,
        "hspace": 0.08,
    }
    grid = figure.add_gridspec(count, count, **edges)
    for column, row in np.ndindex(count, count):
        prepare(ax := figure.add_subplot(grid[row, column]))
        x, y, paint = values[:, column], values[:, row], lower if row > column else upper
        draw(ax, x, y, "none")
        ax.axis(ax.axis())  # what is added does not move the limits
        ax.tick_params(labelsize="small")
        if row < count - 1:
            ax.set_xticks([])
        if column > 0:
            ax.set_yticks([])
        if row == column:
            height = 0.85 if diagonal else 0.5
            ax.text(0.5, height, labels[row], ha="center", va="center", transform=ax.transAxes)
            if diagonal:
                diagonal(x)
        elif paint is None:
            ax.set_axis_off()
        else:
            paint(x, y, **style)
    if title is not None:
        figure.suptitle(label(title))


def bubbles(x: Any, y: Any, radii: Any, *, inches: float = 1, **options: Any) -> None:
    """A circle at each point. The largest has a radius of `inches`."""
    radii = numbers(radii)
    plot(x, y, symbol=21, markersize=144 * inches * radii / np.nanmax(radii), **options)
