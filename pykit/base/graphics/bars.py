"""Charts of counts and shares."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import as_factor
from pykit.base.graphics import guides
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import (
    name_of,
    names_of,
    numbers,
    recycled,
    scatter,
    table_of,
    texts,
)
from pykit.base.styles.colors import colors
from pykit.base.styles.palettes import gray_colors
from pykit.core.errors import InputError

_PIE_COLOURS = ["white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk"]
_TILE_GAP = 0.02


def bar_style(
    count: int, color: Any = "none", edgecolor: Any = "black", linewidth: Any = 0.8
) -> dict[str, Any]:
    fills, edges = (colors(recycled(shade, count)) or "none" for shade in (color, edgecolor))
    return {"color": fills, "edgecolor": edges, "linewidth": linewidth}


def barplot(
    heights: Any,
    *,
    by: Any = None,
    labels: Any = None,
    beside: bool = False,
    horizontal: bool = False,
    width: Any = 1,
    space: Any = None,
    legend: Any = False,
    legend_at: Any = "upper right",
    legend_title: Any = None,
    rotation: float | None = None,
    **options: Any,
) -> Any:
    """Bars for a vector, or for each column of a table. Returns their middles, as R places them.

    A column's bars are stacked, or stand `beside` each other. `legend` is True, or its labels.
    `by` gives the name of each bar, and puts them in the order of its levels.
    """
    if by is not None:
        groups = as_factor(by)
        named = pd.Series(numbers(heights), groups.astype(object))[groups.codes >= 0]
        options = {"xlabel": name_of(by), "ylabel": name_of(heights)} | options
        heights = named.reindex(groups.categories)
    is_vector, values = np.ndim(heights) < 2, table_of(heights)
    beside, (rows, columns) = beside or is_vector, values.shape
    count = values.size if beside else columns
    gaps = numbers(((0, 1) if beside and not is_vector else 0.2) if space is None else space)
    if beside and len(gaps) == 2:
        gaps = np.r_[gaps[1], np.full(max(rows - 1, 0), gaps[0])]
    widths = np.resize(np.resize(numbers(width), rows if beside else columns), count)
    middles = np.cumsum(np.resize(gaps, count) * numbers(width).mean() + widths) - widths / 2
    options.setdefault("color", "gray" if is_vector else gray_colors(rows))
    floor, along = 0.0, "x" if horizontal else "y"
    if options.get(f"{along}scale") == "log":
        limits = options.get(f"{along}lim")
        floor = 0.9 * np.nanmin(values) if limits is None else numbers(limits)[0]
    reach = values if beside else values.cumsum(axis=0)
    limits = options.get(f"{along}lim")
    if limits is None and not floor and np.nansum(np.abs(reach)):
        limits = np.nanmin([reach, -0.01 * reach]), np.nanmax([reach, -0.01 * reach])
    is_new = not options.get("add")
    with plotting(options) as ax:
        bar = ax.barh if horizontal else ax.bar
        if beside:
            bar(middles, values.ravel("F") - floor, widths, floor, **bar_style(count, **options))
        else:
            ends = np.vstack([np.full(columns, floor), values.cumsum(axis=0)])
            shades = bar_style(rows, **options)
            for at in range(rows):
                style = {name: recycled(each, rows)[at] for name, each in shades.items()}
                bar(middles, ends[at + 1] - ends[at], widths, ends[at], **style)
        names = names_of(heights, np.ndim(heights) - 1) if labels is None else texts(labels)
        if names is None and isinstance(heights, pd.DataFrame):
            names = texts(heights.columns + 1)  # a frame's rows, after it was turned
        groups = middles.reshape(columns, -1).mean(axis=1) if count else middles
        places = [] if not names else middles if len(names) == count else groups
        (ax.yaxis if horizontal else ax.xaxis).set_ticks(places, names or [], rotation=rotation)
    if is_new and limits is not None:
        ax.set(**{f"{along}lim": numbers(limits)})  # with no margin, as in R
        ax.spines[["top", "right"]].set_visible(False)
    keys = names_of(heights) if legend is True else None if legend is False else texts(legend)
    if keys:
        step = -1 if beside == horizontal else 1
        fills = recycled(options["color"], len(keys))
        guides.legend(keys[::step], legend_at, fill=fills[::step], title=legend_title)
    middles = middles.reshape(values.shape, order="F") if beside and not is_vector else middles
    return middles[0] if middles.shape == (1,) else middles


def pie(
    x: Any,
    labels: Any = None,
    *,
    clockwise: bool = False,
    start: float | None = None,
    **options: Any,
) -> None:
    """A pie chart, which starts at the angle `start` in degrees."""
    shares = numbers(x)
    if not (shares >= 0).all():
        raise InputError("the values of a pie chart must not be negative or missing")
    names = (
        (names_of(x) or texts(np.arange(1, len(shares) + 1))) if labels is None else texts(labels)
    )
    with plotting(options, xlim=(-1.2, 1.2), ylim=(-1.2, 1.2)) as ax:
        style = bar_style(len(shares), **{"color": _PIE_COLOURS} | options)
        ax.pie(
            shares,
            labels=[*names, *[""] * len(shares)][: len(shares)],
            colors=style["color"],
            counterclock=not clockwise,
            startangle=90 * clockwise if start is None else start,
            wedgeprops={"edgecolor": style["edgecolor"][0], "linewidth": 0.8},
        )


def dotchart(x: Any, labels: Any = None, **options: Any) -> None:
    """Each value on a line of its own, from the bottom up."""
    values = numbers(x)
    rows = np.arange(1.0, len(values) + 1)
    names = names_of(x) if labels is None else texts(labels)
    with plotting(options, ylim=(0, len(values) + 1)) as ax:
        for row in rows:
            ax.axhline(row, color="silver", linestyle=":", linewidth=1)
        usual: dict[str, Any] = {"symbol": 21, "markerfacecolor": "white"}
        scatter(ax, values, rows, **usual | options)
        ax.set_yticks(rows if names else [], recycled(names, len(rows)) if names else [])


def mosaicplot(table: Any, *, gap: float = _TILE_GAP, **options: Any) -> None:
    """A two-way table as tiles: a strip for each row, divided by the columns from the top."""
    counts, frame = table_of(table), pd.DataFrame(table)
    totals = counts.sum(axis=1)
    widths, heights = totals / totals.sum(), counts / np.maximum(totals, 1e-300)[:, None]
    lefts = np.cumsum(widths + _TILE_GAP) - widths
    bottoms = -np.cumsum(heights + gap, axis=1)
    labels = {"xlabel": frame.index.name, "ylabel": frame.columns.name, "frame_on": False}
    with plotting(options, **labels) as ax:
        style = bar_style(counts.shape[1], **{"color": "gray"} | options)
        for left, width, height, bottom in zip(lefts, widths, heights, bottoms, strict=True):
            ax.bar(left, height, width, bottom, align="edge", **style)
        names = [
            names_of(table, a) or [f"{a + 1}.{at + 1}" for at in range(counts.shape[a])]
            for a in (0, 1)
        ]
        ax.set_xticks(lefts + widths / 2, names[0])
        ax.set_yticks(bottoms[0] + heights[0] / 2, names[1])
        ax.tick_params(length=0)
