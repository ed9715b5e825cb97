"""Shapes and texts for the current plot, many at a time, with short vectors recycled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle

from pykit.base.graphics.series import coordinates, line_style, numbers, recycled, texts
from pykit.base.styles.colors import colors

# For R's positions 1 to 4: the offset in points, and the alignment.
_BESIDE = {
    "below": ((0, -6), "center", "top"),
    "left": ((-6, 0), "right", "center"),
    "above": ((0, 6), "center", "bottom"),
    "right": ((6, 0), "left", "center"),
}


def _rows(*columns: Any, **style: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each complete row of the columns, which are x and y by turns, with its own style."""
    ax = plt.gca()
    axes = [ax.xaxis, ax.yaxis] * 2
    columns = tuple(
        np.asarray(axis.convert_units(c), float) if c.dtype.kind == "M" else c
        for c, axis in zip(map(numbers, columns), axes, strict=False)
    )
    count = max(map(len, columns)) if all(map(len, columns)) else 0
    styles = {name: recycled(values, count) for name, values in style.items()}
    rows = np.column_stack([np.resize(column, count) for column in columns])
    for at in np.flatnonzero(np.isfinite(rows).all(axis=1)):
        yield tuple(rows[at]), {name: values[at] for name, values in styles.items()}


def abline(
    line: Any = None, slope: Any = None, *, h: Any = None, v: Any = None, **style: Any
) -> None:
    """Straight lines: of a fit, of an intercept and a `slope`, horizontal, or vertical."""
    if line is not None:
        terms = line.get("coefficients", line) if isinstance(line, dict) else line
        terms = np.r_[numbers(getattr(terms, "params", terms)), numbers(slope)]
        intercept, rise = terms[:2] if len(terms) > 1 else (0, terms[0])
        ax = plt.gca()
        # On a logarithmic axis, the line is that of the logarithms.
        ends = [(x, intercept + rise * x) for x in (0.0, 1.0)]
        logs = np.array([ax.get_xscale(), ax.get_yscale()]) == "log"
        if not np.isfinite(ends).all():
            pass
        elif logs.any():
            ax.axline(*np.where(logs, 10 ** np.array(ends), ends), **line_style(**style))
        else:
            ax.axline(ends[0], slope=rise, **line_style(**style))
    for (_, y), own in _rows(0, h, **style):
        plt.axhline(y, **line_style(**own))
    for (x,), own in _rows(v, **style):
        plt.axvline(x, **line_style(**own))


def segments(x0: Any, y0: Any, x1: Any, y1: Any, **style: Any) -> None:
    """Lines from (x0, y0) to (x1, y1)."""
    drawn = [(ends, line_style(**own)) for ends, own in _rows(x0, y0, x1, y1, **style)]
    if drawn := [(ends, own) for ends, own in drawn if own["linestyle"] != "none"]:
        styles: dict[str, Any] = {name: [own[name] for _, own in drawn] for name in drawn[0][1]}
        lines = [np.reshape(ends, (2, 2)) for ends, _ in drawn]
        plt.gca().add_collection(LineCollection(lines, **styles))


def arrows(x0: Any, y0: Any, x1: Any, y1: Any, *, arrowstyle: str = "->", **style: Any) -> None:
    """Arrows from (x0, y0) to (x1, y1). With the `arrowstyle` "|-|" they are error bars."""
    shape = {"arrowstyle": arrowstyle, "shrinkA": 0, "shrinkB": 0}
    shape["mutation_scale"] = 3 if "|" in arrowstyle else 12
    for ends, own in _rows(x0, y0, x1, y1, **style):
        look = shape | line_style(**own)
        arrow = plt.annotate("", ends[2:], ends[:2], arrowprops=look, annotation_clip=False)
        arrow.arrow_patch.set_clip_box(plt.gca().bbox)  # type: ignore[union-attr]
        arrow.set_in_layout(False)


def _filled(color: Any = "none", edgecolor: Any = "black", **line: Any) -> dict[str, Any]:
    style = line_style(edgecolor, **line)
    return {"facecolor": colors(color), "edgecolor": style.pop("color"), "zorder": 2} | style


def rect(left: Any, bottom: Any, right: Any, top: Any, **style: Any) -> None:
    """Rectangles, filled with `color`."""
    for (x0, y0, x1, y1), own in _rows(left, bottom, right, top, **style):
        plt.gca().add_patch(Rectangle((x0, y0), x1 - x0, y1 - y0, **_filled(**own)))


def polygon(x: Any, y: Any = None, **style: Any) -> None:
    """A polygon filled with `color`, or several that are parted by missing values."""
    x, y, _ = coordinates(x, y)
    known = np.isfinite(x) & np.isfinite(y)
    rings = [
        ring for ring in np.split(np.arange(len(x)), np.flatnonzero(~known)) if known[ring].any()
    ]
    for at, ring in enumerate(rings):
        own = {name: recycled(values, len(rings))[at] for name, values in style.items()}
        plt.fill(x[ring][known[ring]], y[ring][known[ring]], **_filled(**own))


def annotate(
    x: Any,
    y: Any = None,
    labels: Any = None,
    *,
    side: Any = None,
    color: Any = "black",
    **style: Any,
) -> None:
    """A label at each point, or to one `side` of it. By default the points are numbered.

    `side` is "below", "left", "above" or "right", or R's numbers 1 to 4 for them.
    """
    if y is None:
        x, y, _ = coordinates(x)
    count = max(len(numbers(x)), len(numbers(y)))
    labels = texts(np.arange(1, count + 1) if labels is None else labels)
    x = np.resize(numbers(x), max(count, len(labels)) if len(numbers(x)) and labels else 0)
    for place, own in _rows(x, y, text=labels, side=side, color=color, **style):
        where = own.pop("side")
        where = where if where is None or where in _BESIDE else list(_BESIDE)[int(where) - 1]
        offset, across, up = _BESIDE.get(where, ((0, 0), "center", "center"))
        own = {"ha": across, "va": up} | own | {"color": colors(own["color"])}
        plt.annotate(xy=place, xytext=offset, textcoords="offset points", **own).set_in_layout(
            False
        )


def rug(x: Any, *, side: str = "bottom", color: Any = None) -> None:
    """A tick for each value, inside one `side` of the plot."""
    ax, values = plt.gca(), numbers(x)
    edge = np.full(len(values), float(side in ("top", "right")))
    style = {"linestyle": "none", "markersize": 18, "color": line_style(color)["color"]}
    if side in ("bottom", "top"):
        ax.plot(values, edge, marker="|", transform=ax.get_xaxis_transform(), **style)
    else:
        ax.plot(edge, values, marker="_", transform=ax.get_yaxis_transform(), **style)
