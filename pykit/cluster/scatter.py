"""A flat picture of labelled rows under any metric."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pykit.cluster.distance.metrics import Condensed, Space
from pykit.cluster.palette import MOST_IN_LEGEND, colour, legend_beside
from pykit.core.arguments import read_only

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 50_000
_MOST_SCALED_POINTS = 1_500


def detached(space: Space, X: Any) -> Space:
    """`space` as a result may keep it: unmoved by later changes to the caller's `X`."""
    rows = space.rows
    if not isinstance(X, Condensed):
        rows = rows._replace(condensed=read_only(rows.condensed.copy()))
    return replace(space, values=read_only(space.values.copy()), rows=rows)


def draw_clusters(
    space: Space, labels: np.ndarray, title: str, ax: Any, medoids: np.ndarray | None = None
) -> Axes:
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    from pykit.report.figures import drawing

    shown = np.arange(len(space))
    if len(space) > (most := _MOST_POINTS if space.plain else _MOST_SCALED_POINTS):
        shown = np.random.default_rng(0).choice(len(space), most, replace=False)
        shown = np.union1d(shown, shown[:0] if medoids is None else medoids)
        title += f" (a sample of {len(shown):,} of {len(space):,} rows)"
    points, names = flatten(space.take(shown), labels[shown])

    with drawing(ax, 7, 5) as ax:
        k = int(labels.max()) + 1
        palette = to_rgba_array([colour(label) for label in (*range(k), -1)])
        noise_first = np.argsort(labels[shown] >= 0, kind="stable")
        area = float(np.clip(12_000 / len(shown), 1.5, 28))
        x, y = points[noise_first].T
        ax.scatter(x, y, c=palette[labels[shown][noise_first]], s=area, lw=0)
        if medoids is not None:
            x, y = points[np.searchsorted(shown, medoids)].T
            ax.scatter(x, y, c=palette[:k], s=130, marker="X", edgecolors="black")
        ax.set(title=title, xlabel=names[0], ylabel=names[1])
        if space.plain and len(space.names) == 1:
            ax.yaxis.get_major_locator().set_params(integer=True)
        else:
            ax.set_aspect("equal", adjustable="datalim")

        counts = np.bincount(labels + 1, minlength=k + 1)
        keys = {str(label): label for label in range(k if k <= MOST_IN_LEGEND else 0)}
        keys.update({"noise": -1} if counts[0] else {})
        dot = partial(Line2D, [], [], ls="", marker="o")
        handles = [
            dot(color=colour(label), label=f"{name} ({counts[label + 1]:,})")
            for name, label in keys.items()
        ]
        if medoids is not None:
            handles.append(dot(marker="X", ms=9, mfc="w", mec="k", label="medoid"))
        heading = "Cluster (rows)" if k <= MOST_IN_LEGEND else f"{k:,} clusters"
        legend_beside(ax, heading, handles=handles)
    return ax


def flatten(space: Space, labels: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Two coordinates for each row, and their names."""
    names = tuple(f"Column {name}" if name.isdecimal() else name for name in space.names)
    if space.plain and len(names) == 1:
        return np.column_stack([space.values, labels]), (*names, "Cluster")
    if space.plain and len(names) == 2:
        return space.values, names
    if space.plain:
        centred = space.values - space.values.mean(axis=0)
        directions = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        return centred @ directions, ("Principal component 1", "Principal component 2")
    from scipy.spatial.distance import squareform

    # Classical scaling.
    products = -0.5 * squareform(space.condensed()) ** 2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(products)
    points = np.zeros((len(space), 2))
    points[:, : len(space)] = (directions * np.sqrt(spreads.clip(0)))[:, :-3:-1]
    return points, ("Principal coordinate 1", "Principal coordinate 2")
