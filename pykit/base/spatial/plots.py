"""Patterns, surfaces and summary functions on the current page."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from pykit.base.graphics.pages import new_page, plotting, prepare
from pykit.base.graphics.series import draw, line_style, recycled, scatter
from pykit.base.graphics.surfaces import contour, persp
from pykit.base.styles.colors import coded, colors
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

_MAP: dict[str, Any] = {"aspect": "equal", "xticks": [], "yticks": [], "frame_on": False}
_ABOVE: dict[str, Any] = {"ha": "center", "va": "bottom"}
_LARGEST_CIRCLE = 14  # points across


def _outline(ax: Axes, window: Window, color: Any = None, edgecolor: Any = "black") -> None:
    for ring in window.rings:
        fill = colors(color) if shapely.LinearRing(ring).is_ccw else "white"
        ax.fill(*ring[:-1].T, facecolor="none" if color is None else fill, ec=colors(edgecolor))


def plot_window(
    window: Window, *, color: Any = None, edgecolor: Any = "black", **options: Any
) -> None:
    """A window's outline, filled with any `color`."""
    with plotting(options, **_MAP) as ax:
        _outline(ax, window, color, edgecolor)


def plot_pattern(points: Points, *, marks: Any = True, **options: Any) -> None:
    """Points in their window: a symbol for each type, or circles in proportion to their values.

    `marks` may name a column of them, or be False.
    """
    shown = points.marks if marks else None
    if isinstance(shown, pd.DataFrame):
        shown = points.with_marks(shown[marks]).marks
    added = options.get("add", False)
    with plotting(options, **_MAP) as ax:
        if not added:
            _outline(ax, points.window)
        if shown is None:
            scatter(ax, points.x, points.y, **options)
        elif shown.dtype.kind in "iuf":
            sizes = _LARGEST_CIRCLE * np.sqrt(np.abs(shown) / np.nanmax(np.abs(shown), initial=0))
            scatter(ax, points.x, points.y, **options | {"markersize": sizes})
        else:
            _by_type(ax, points.with_marks(shown).split(), options)
            if not added:
                ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _by_type(ax: Axes, parts: Mapping[Any, Points], style: dict[str, Any]) -> None:
    style = {"symbol": np.arange(1, len(parts) + 1), **style}
    for at, (name, part) in enumerate(parts.items()):
        own = {key: recycled(given, len(parts))[at] for key, given in style.items()}
        scatter(ax, part.x, part.y, **own)
        if len(part):
            ax.collections[-1].set_label(str(name))


def _image(ax: Axes, surface: Any, color: Any = None, zlim: Any = None, key: bool = True) -> None:
    xmin, ymin, xmax, ymax = surface.grid.bounds
    low, high = (None, None) if zlim is None else zlim
    values = surface.values if zlim is None else np.ma.masked_outside(surface.values, *zlim)
    shades = "plasma" if color is None else ListedColormap(colors(coded(color)))
    place: dict[str, Any] = {"origin": "lower", "extent": (xmin, xmax, ymin, ymax)}
    drawn = ax.imshow(values, shades, vmin=low, vmax=high, interpolation="none", **place)
    if key:
        ax.figure.colorbar(drawn, cax=ax.inset_axes((1.03, 0, 0.04, 1)))


def plot_image(
    surface: Any, *, color: Any = None, zlim: Any = None, key: bool = True, **options: Any
) -> None:
    """A surface's pixels, with a key to the colours."""
    key = key and not options.get("add")
    with plotting(options, **_MAP) as ax:
        _image(ax, surface, color, zlim, key)


def plot_contours(surface: Any, **options: Any) -> None:
    """A surface's contours; the options are those of `contour`."""
    contour(surface.values.T, surface.x, surface.y, **{"aspect": "equal", **options})


def plot_relief(surface: Any, **options: Any) -> None:
    """A surface in perspective; the options are those of `persp`."""
    persp(surface.values.T, surface.x, surface.y, **{"zlabel": surface.name, **options})


def plot_each(parts: Mapping[Any, Any], *, title: Any = None, **style: Any) -> None:
    """Several patterns or surfaces side by side."""
    columns = math.ceil(math.sqrt(len(parts)))
    rows = math.ceil(len(parts) / columns)
    if not all(isinstance(part, Points) for part in parts.values()):
        page = new_page(size=(1 + 4 * columns, 1 + 3.5 * rows))
        page.suptitle(title or "")
        for at, (name, part) in enumerate(parts.items(), 1):
            prepare(ax := page.add_subplot(rows, columns, at, title=str(name), **_MAP))
            _image(ax, part, **style)
        return
    width, height = 1.15 * np.max([part.window.sides for part in parts.values()], axis=0)
    with plotting({"title": title}, **_MAP) as ax:
        for at, (name, part) in enumerate(parts.items()):
            corner = np.array([at % columns * width, -(at // columns) * height])
            dx, dy = shift = corner - part.window.bounds[:2]
            for ring in part.window.rings:
                ax.fill(*(ring + shift).T, facecolor="none", edgecolor="black")
            scatter(ax, part.x + dx, part.y + dy, **style)
            ax.text(part.window.centre[0] + dx, part.window.bounds[3] + dy, name, **_ABOVE)


def plot_quadrats(
    quadrats: Any, *, color: Any = None, fontsize: Any = None, **options: Any
) -> None:
    """Each quadrat's count; for a test also the expected count, and the residual below them."""
    window = quadrats.points.window
    look = {"ha": "center", "va": "center", "color": colors(color or "black"), "size": fontsize}
    with plotting(options, **_MAP) as ax:
        for row in quadrats.to_frame().to_dict("records"):
            tile = shapely.box(row["xmin"], row["ymin"], row["xmax"], row["ymax"]) & window.geometry
            _outline(ax, Window.from_shapes(tile))
            text = str(row["count"])
            if "residual" in row:
                text += f"  {row['expected']:.1f}\n{row['residual']:.2g}"
            middle = tile.representative_point()
            ax.text(middle.x, middle.y, text, **look)


def plot_curves(
    curves: Any,
    columns: Sequence[str] | None = None,
    *,
    y: Callable[[Any], Any] | None = None,
    x: Any = None,
    legend: bool = True,
    **options: Any,
) -> None:
    """A summary function's estimates, or an envelope, each through `y`, against `x` or distance."""
    is_envelope = hasattr(curves, "lower")
    columns = columns or [*(["observed"] if is_envelope else curves.estimates), "theoretical"]
    along = curves.r if x is None else x
    shown = curves.r <= curves.reliable_to
    if (limits := options.get("xlim")) is not None:
        shown = (along >= min(limits)) & (along <= max(limits))
    usual = {"color": np.arange(1, 9), "linestyle": np.arange(1, 7), "linewidth": 1}
    styles = {name: recycled(options.pop(name, v), len(columns)) for name, v in usual.items()}
    legend = legend and not options.get("add")
    height, y = f"{curves.function}(r){', transformed' if y else ''}", y or np.asarray
    is_mean = is_envelope and curves.settings["null"] not in ("poisson", "uniform")
    labels = {"theoretical": "mean of the simulations"} if is_mean else {}
    with plotting(options, xlabel="r" if x is None else None, ylabel=height) as ax:
        if is_envelope and "observed" in columns:
            ends = (y(side)[shown] for side in (curves.lower, curves.upper))
            ax.fill_between(along[shown], *ends, color="0.8", label="envelope")
        for at, name in enumerate(columns):
            style = line_style(**{key: values[at] for key, values in styles.items()})
            heights = y(getattr(curves, name))[shown]
            ax.plot(along[shown], heights, label=labels.get(name, name.replace("_", " ")), **style)
        if legend:
            ax.legend()


def plot_bandwidth(chosen: Any, **options: Any) -> None:
    """A selector's criterion, with the choice marked."""
    with plotting(options, xlabel="sigma", ylabel="criterion") as ax:
        draw(ax, chosen.sigmas, chosen.criterion, "line", **options)
        ax.axvline(chosen.sigma, linestyle=":")


def plot_kde(
    density: Any, percent: Any = (25, 50, 75), *, filled: bool = False, **options: Any
) -> None:
    """The contours that hold these percentages of the points."""
    levels = density.contour_levels(np.atleast_1d(percent), approx=True)
    if filled:
        levels = np.append(levels, 1.01 * density.values.max())
    options = {"xlabel": "x", "ylabel": "y", **options}
    contour(density.values.T, density.x, density.y, levels=levels, filled=filled, **options)
