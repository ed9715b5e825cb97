"""Legends, axes and texts in the margins of the current plot."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import AutoLocator, FixedLocator

from pykit.base.graphics.series import line_style, numbers, recycled, texts
from pykit.base.styles.colors import colors
from pykit.base.styles.symbols import FIRST_BORDERED, FIRST_SOLID, marker_of
from pykit.core.arguments import one_of

SIDES = ("bottom", "left", "top", "right")
_POINTS_A_LINE = 13


def legend(
    labels: Any,
    at: Any = "best",
    *,
    title: Any = None,
    ncols: int = 1,
    frameon: bool = True,
    fontsize: Any = None,
    labelcolor: Any = None,
    **keys: Any,
) -> None:
    """A legend at a place that matplotlib names, or with its top left corner at a point.

    Each of `fill`, `color`, `linestyle`, `linewidth`, `marker` and `symbol` may be a vector.
    """
    ax = plt.gca()
    labels = texts(labels)
    styles = {name: recycled(values, len(labels)) for name, values in keys.items()}
    handles = [_key(**{name: each[i] for name, each in styles.items()}) for i in range(len(labels))]
    place: dict[str, Any] = {"loc": at}
    if not isinstance(at, str):
        x, y = (numbers(end)[0] for end in at)
        corner = ax.convert_xunits(x), ax.convert_yunits(y)
        place = {"loc": "upper left", "bbox_to_anchor": corner, "bbox_transform": ax.transData}
    if earlier := ax.get_legend():
        ax.add_artist(earlier)
    ax.legend(
        handles,
        labels,
        title=None if title is None else "\n".join(texts(title)),
        ncols=max(min(int(ncols), len(labels)), 1),
        frameon=frameon,
        fontsize=fontsize,
        labelcolor=None if labelcolor is None else colors(recycled(labelcolor, len(labels))),
        handlelength=2 if keys else 0,
        **place,
    ).set_in_layout(False)


def _key(
    fill: Any = None,
    marker: Any = "none",
    fillstyle: Any = "full",
    symbol: Any = None,
    markerfacecolor: Any = "none",
    **line: Any,
) -> Any:
    if fill is not None and colors(fill) != "none":
        return Patch(facecolor=colors(fill), edgecolor="black", linewidth=0.8)
    style = line_style(**line)
    if not line.keys() & {"linestyle", "linewidth"} or np.isnan(style["linewidth"]):
        style |= {"linestyle": "none", "linewidth": 1}
    if symbol is not None:
        marker, number = marker_of(symbol)
        fillstyle = "full" if number >= FIRST_SOLID else "none"
        if number >= FIRST_BORDERED:
            style["markerfacecolor"] = colors(markerfacecolor)
    return Line2D([], [], marker=marker, fillstyle=fillstyle, **style)


def axis(side: str, at: Any = None, labels: Any = True, *, rotation: float | None = None) -> None:
    """Add ticks to one side of the plot, without changing its limits."""
    ax: Any = plt.gca()
    is_level = one_of("side", side, SIDES) in ("bottom", "top")
    limits = ax.axis()
    holder = ax
    if side in ("top", "right"):
        holder = (ax.secondary_xaxis if is_level else ax.secondary_yaxis)(side)
    ticks = holder.xaxis if is_level else holder.yaxis
    ax.spines[side].set_visible(True)
    if at is None:
        ticks.set_major_locator(AutoLocator())
        if ticks.get_scale() == "log":
            holder.set(**{"xscale" if is_level else "yscale": "log"})
    else:
        places = np.asarray(ticks.convert_units(numbers(at)), float)
        written = texts(at if labels is True else "" if labels is False else labels)
        if labels is True and numbers(at).dtype.kind == "f":
            written = [f"{place:.7g}" for place in places]
        marked = dict(zip(places, recycled(written, len(places)), strict=True))
        if holder is ax and isinstance(ticks.get_major_locator(), FixedLocator):
            earlier = list(ticks.get_majorticklocs())
            marked = (
                dict(zip(earlier, ticks.get_major_formatter().format_ticks(earlier), strict=True))
                | marked
            )
        marked = {place: text for place, text in marked.items() if np.isfinite(place)}
        ticks.set_ticks(list(marked), list(marked.values()), rotation=rotation)
    ax.axis(limits)


def margin_text(
    text: Any,
    side: str = "top",
    *,
    line: Any = 0,
    at: Any = None,
    align: Any = 0.5,
    color: Any = "black",
    fontsize: Any = None,
) -> None:
    """Text in a margin, `line` lines out: at the positions `at`, or at a share of the way along."""
    ax, labels = plt.gca(), texts(text)
    is_level = one_of("side", side, SIDES) in ("bottom", "top")
    outwards = 1 if side in ("top", "right") else -1
    along = ax.get_xaxis_transform() if is_level else ax.get_yaxis_transform()
    count = max(len(labels), len(numbers(at)))
    each = (
        recycled(values, count) for values in (labels, line, align if at is None else at, color)
    )
    for label, lines, place, shade in zip(*each, strict=True):
        step = 1 if is_level else -1
        ax.annotate(
            label,
            (place, max(outwards, 0))[::step],  # type: ignore[arg-type]
            (0, outwards * (3 + lines * _POINTS_A_LINE))[::step],  # type: ignore[arg-type]
            xycoords=ax.transAxes if at is None else along,
            textcoords="offset points",
            ha={0: "left", 1: "right"}.get(place, "center") if at is None else "center",
            va="bottom" if side in ("top", "left") else "top",
            rotation=0 if is_level else 90,
            rotation_mode="anchor",
            color=colors(shade),
            fontsize=fontsize,
        )
