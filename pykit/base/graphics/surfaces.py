"""Pictures of a matrix. As in R, its rows run along x and its columns up y."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize

from pykit.base.arrays.algebra import symmetric_eigen
from pykit.base.graphics.histograms import pretty
from pykit.base.graphics.pages import layout, panels, plotting
from pykit.base.graphics.series import first, line_style, names_of, numbers, table_of, texts
from pykit.base.styles.colors import coded, colors
from pykit.core.arguments import one_of

_ORDERS = ("original", "alphabet", "hclust", "FPC", "AOE")


def _grid(z: Any, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    heights = table_of(z)
    x, y = (
        np.linspace(0, 1, count) if given is None else numbers(given)
        for given, count in zip((x, y), heights.shape, strict=True)
    )
    return x, y, np.ma.masked_invalid(heights.T)


def _shades(color: Any, usual: str) -> Any:
    return usual if color is None else ListedColormap(colors(coded(color)))


def _edges(places: np.ndarray, cells: int) -> np.ndarray:
    if len(places) > cells:
        return places
    if cells == 1:
        return places + np.array([-1, 1]) * (0.432 * abs(places[0]) or 1.08)
    half = np.diff(places) / 2
    return np.r_[places[0] - half[0], places[:-1] + half, places[-1] + half[-1]]


def image(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    color: Any = None,
    zlim: Any = None,
    breaks: Any = None,
    **options: Any,
) -> None:
    """A cell for each value, shaded by `color`. `x` and `y` are the cells' middles or edges."""
    x, y, heights = _grid(z, x, y)
    norm: Normalize = Normalize()
    if breaks is not None:
        norm = BoundaryNorm(np.nextafter(np.sort(numbers(breaks)), np.inf), len(breaks) - 1)
        heights = np.ma.masked_outside(heights, min(breaks), max(breaks))
    elif zlim is not None:
        norm, heights = Normalize(*numbers(zlim)), np.ma.masked_outside(heights, *numbers(zlim))
    with plotting(options) as ax:
        edges = _edges(x, heights.shape[1]), _edges(y, heights.shape[0])
        ax.pcolormesh(*edges, heights, cmap=_shades(color, "YlOrRd"), norm=norm)


def contour(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    levels: Any = None,
    count: float | None = None,
    filled: bool = False,
    labelled: bool = True,
    color: Any = None,
    **options: Any,
) -> None:
    """Contours at `levels`, or at about `count` round ones."""
    x, y, heights = _grid(z, x, y)
    if levels is None:
        levels = pretty(heights.compressed(), count or (20 if filled else 10))
    levels = np.unique(numbers(levels))
    with plotting(options) as ax:
        if filled:
            bands = ax.contourf(
                x, y, heights, levels, cmap=_shades(color, "YlOrRd"), corner_mask=False
            )
            ax.figure.colorbar(bands)
            return
        line = line_style(**options)
        shades = colors(coded("black" if color is None else color))
        style = {
            "colors": shades,
            "linewidths": line["linewidth"],
            "linestyles": [line["linestyle"]],
        }
        found = ax.contour(x, y, heights, levels, corner_mask=False, **style)
        if labelled:
            ax.clabel(found, fontsize="x-small", inline=False, fmt="%g")


def persp(
    z: Any,
    x: Any = None,
    y: Any = None,
    *,
    theta: float = 0,
    phi: float = 15,
    color: Any = "white",
    edgecolor: Any = "black",
    zlabel: Any = "Z",
    zlim: Any = None,
    **options: Any,
) -> None:
    """A surface, seen from `theta` degrees around and `phi` degrees up."""
    x, y, heights = _grid(z, x, y)
    ax: Any
    with plotting(options, projection="3d", xlabel="X", ylabel="Y") as ax:
        look = {"cmap": "viridis"} if np.size(color) > 1 else {"color": colors(first(color))}
        look |= {
            "edgecolor": colors(first(edgecolor)),
            "linewidth": 0.3,
            "rstride": 1,
            "cstride": 1,
        }
        ax.plot_surface(*np.meshgrid(x, y), heights.filled(np.nan), **look)
        ax.view_init(phi, theta - 90)
        ax.set(zlabel=zlabel, zlim=ax.get_zlim() if zlim is None else numbers(zlim))


def corrplot(
    matrix: Any,
    method: str = "circle",
    *,
    part: str = "full",
    order: str = "original",
    linkage: str = "complete",
    diagonal: bool = True,
    annotated: bool = False,
    bounded: bool = True,
    color: Any = None,
    title: Any = None,
) -> None:
    """Correlations as a "circle", an "ellipse", a "color" or a "number" in each cell.

    `part` is "full", "upper" or "lower", and `order` "original", "alphabet", "hclust", "FPC" (by
    the first eigenvector) or "AOE" (by the angle of the first two).
    """
    values = table_of(matrix)
    names = [np.array(names_of(matrix, a) or texts(np.arange(values.shape[a]) + 1)) for a in (0, 1)]
    if one_of("order", order, _ORDERS) != "original":
        moved = _correlation_order(values, names[0], order, linkage)
        values, names = values[np.ix_(moved, moved)], [each[moved] for each in names]
    row, column = np.meshgrid(*map(np.arange, values.shape), indexing="ij")
    shown = {"full": row >= 0, "upper": row <= column, "lower": row >= column}[part]
    shown &= np.isfinite(values) & (diagonal | (row != column))
    x, y, r = column[shown] + 1, len(values) - row[shown], values[shown]
    most = 1 if bounded else np.abs(r).max()
    look = {"cmap": _shades(color, "RdBu"), "norm": Normalize(-most, most)}
    limits = {"xlim": (0.5, values.shape[1] + 0.5), "ylim": (0.5, len(values) + 0.5)}
    with plotting({}, title=title, aspect=1, frame_on=False, **limits) as ax:
        if method in ("color", "number"):
            edges = [np.arange(count + 1) + 0.5 for count in values.shape[::-1]]
            marks: Any = ax.pcolormesh(*edges, np.where(shown, values, np.nan)[::-1], **look)
        else:
            sides = np.sqrt(
                [(1 + r / most) / 2, (1 - r / most) / 2]
                if method == "ellipse"
                else [np.abs(r) / most] * 2
            )
            places = {"offsets": np.c_[x, y], "offset_transform": ax.transData, "units": "xy"}
            widths, heights = 0.9 * sides + 0.02
            marks = EllipseCollection(widths, heights, 45, array=r, **places, **look)
            ax.add_collection(marks)
        for across, up, number in (
            zip(x, y, r, strict=True) if annotated or method == "number" else ()
        ):
            ink = "white" if abs(number) > 0.6 * most else "black"
            ax.text(across, up, f"{number:.2f}", ha="center", va="center", color=ink, size="small")
        ax.set_xticks(column[0] + 1, names[1], rotation=90)
        ax.set_yticks(len(values) - row[:, 0], names[0])
        ax.tick_params(length=0, labeltop=part != "lower", labelbottom=part == "lower")
        ax.figure.colorbar(marks, cax=ax.inset_axes((1.03, 0, 0.04, 1)))


def _correlation_order(values: np.ndarray, names: np.ndarray, order: str, linkage: str) -> Any:
    from pykit import base

    if order == "alphabet":
        return base.order(names.astype(object)) - 1
    if order == "hclust":
        return _tree(base.as_distance(1 - values), linkage).order
    first, second = symmetric_eigen(values)[1].T[:2]
    angles = np.arctan(second / first) + np.pi * (first <= 0)
    return np.argsort(first if order == "FPC" else angles, kind="stable")


def _tree(data: Any, linkage: str = "complete") -> Any:
    from pykit.cluster.hclust.hclust import hclust

    return hclust(data, method=linkage)


def heatmap(
    matrix: Any,
    *,
    cluster_rows: bool = True,
    cluster_columns: bool = True,
    scale: str = "row",
    row_labels: Any = None,
    column_labels: Any = None,
    **options: Any,
) -> None:
    """A matrix as it is written, from the bottom up, in the order of trees of its rows and columns.

    Each "row" or "column" is first standardised, unless `scale` is "none".
    """
    values, orders, names, branches = table_of(matrix), [], [], []
    sides = ((values, cluster_rows, row_labels), (values.T, cluster_columns, column_labels))
    for axis, (rows, clustered, given) in enumerate(sides):
        order, links = _ordered_tree(rows) if clustered else (np.arange(len(rows)), [])
        written = names_of(matrix, axis) or texts(pd.DataFrame(matrix).axes[axis] + 1)
        names.append(np.resize(written if given is None else texts(given), len(rows))[order])
        orders.append(order)
        branches.append(links)
    values = values[np.ix_(*orders)]
    if one_of("scale", scale, ("row", "column", "none")) != "none":
        along = {"axis": int(scale == "row"), "keepdims": True}
        with np.errstate(invalid="ignore"):
            values = (values - np.nanmean(values, **along)) / np.nanstd(values, ddof=1, **along)  # type: ignore[call-overload]
    before = panels(1, 1)
    rows, columns = (np.arange(count) + 1 for count in values.shape)
    image(values.T, columns, rows, frame_on=False, **options)
    layout(before)
    ax = plt.gca()
    ax.set_xticks(columns, names[1], rotation=90)
    ax.set_yticks(rows, names[0])
    ax.tick_params(length=0, labelleft=False, labelright=True)
    for links, box, step in zip(
        branches, ((-0.2, 0, 0.2, 1), (0, 1, 1, 0.2)), (-1, 1), strict=True
    ):
        if links:
            margin = ax.inset_axes(box)
            margin.add_collection(LineCollection(np.array(links)[..., ::step], colors="black"))  # type: ignore[arg-type]
            top = 1.02 * np.max(np.array(links)[..., 1]) or 1
            margin.axis((*ax.get_xlim(), 0, top) if step > 0 else (top, 0, *ax.get_ylim()))
            margin.set_axis_off()
            ax.set_title(ax.get_title(), y=1.2 if step > 0 else None)


def _ordered_tree(rows: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """The leaves in order, with the branch whose means sum to less first; and the tree's links."""
    linkage = _tree(rows).to_linkage()
    means = np.nanmean(rows, axis=1)
    leaves, weights = [[at] for at in range(len(rows))], list(means)
    for pair in linkage[:, :2].astype(int):
        low, high = sorted(pair, key=weights.__getitem__)
        leaves.append(leaves[low] + leaves[high])
        weights.append(weights[low] + weights[high])
    tips = [(place + 1.0, 0.0) for place in np.argsort(leaves[-1])]
    links = []
    for left, right, height in linkage[:, :3]:
        a, b = tips[int(left)], tips[int(right)]
        links.append([a, (a[0], height), (b[0], height), b])
        tips.append(((a[0] + b[0]) / 2, height))
    return np.array(leaves[-1]), links


def scatter3d(x: Any, y: Any = None, z: Any = None, *, color: Any = 1, **options: Any) -> None:
    """Points in space, from three vectors or from the first three columns of a table."""
    names = (
        [getattr(v, "name", None) for v in (x, y, z)] if y is not None else list(pd.DataFrame(x))
    )
    labels = [name if isinstance(name, str) else "" for name in names]
    places = table_of(x)[:, :3] if y is None else np.column_stack([numbers(v) for v in (x, y, z)])
    known, zlabel = ~np.isnan(places).any(axis=1), options.pop("zlabel", labels[2])
    with plotting(options, projection="3d", xlabel=labels[0], ylabel=labels[1]) as ax:
        ax.scatter(
            places[known, 0],
            places[known, 1],
            zs=places[known, 2],
            c=np.resize(colors(color), len(places))[known],
            depthshade=False,
        )
        ax.set(zlabel=zlabel)
        ax.set_box_aspect(None, zoom=0.85)  # type: ignore[call-arg]
