"""Plots of partitions, and of what helps to choose their settings."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.distances import neighbour_distances
from pykit.base.clusters.rows import row_labels
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.plots import pairs, plot
from pykit.base.graphics.series import draw, scatter
from pykit.base.styles.colors import colors
from pykit.cluster.dbscan.dbscan import Dbscan
from pykit.cluster.palette import colour
from pykit.cluster.validation.cluster_map import ClusterMap, cluster_map
from pykit.cluster.validation.gap import Gap
from pykit.cluster.validation.silhouette import Silhouette

_SYMBOLS = 19


def plot_silhouette(found: Silhouette, **options: Any) -> None:
    """Each cluster's widths in falling order, on the next panel."""
    with plotting(options) as ax:
        found.plot(ax=ax)


def clusplot(
    x: Any,
    clusters: Any,
    *,
    span: bool = True,
    lines: int = 2,
    labels: int = 0,
    shade: bool = False,
    coloured: bool = False,
    symbols: bool = True,
    color: Any = "darkgreen",
    **options: Any,
) -> None:
    """The rows on two components, with an ellipse around each cluster: see `pykit.cluster_map`.

    Ellipses that are apart get `lines` between their centres (1) or edges (2). `labels` names the
    rows (3), the clusters (4) or both (2). `color` is that of the points.
    """
    codes, names = pd.factorize(pd.Series(clusters), sort=True)
    found = cluster_map(x, codes, span=span)
    subtitle = f"These two components explain {found.explained:.2%} of the point variability."
    with plotting(options, xlabel="Component 1", ylabel="Component 2", subtitle=subtitle) as ax:
        for at, outline in enumerate(found.outlines()):
            edge = colour(at if coloured else 0)
            ax.fill(*outline.T, edgecolor=edge, facecolor=(edge, 0.2 * shade))
            if labels in (2, 4, 5):
                across, up = outline[outline[:, 1].argmax()]
                ax.text(across, up, str(names[at]), weight="bold", color=edge)
        scatter(ax, *found.points.T, color=color, symbol=codes % _SYMBOLS + 1 if symbols else 1)
        for ends in _links(found, to_edges=lines == 2) if lines else ():
            ax.plot(*ends.T, color=colors(6), linewidth=0.8)
        if labels in (2, 3):
            for point, name in zip(found.points, row_labels(found.index, len(codes)), strict=True):
                ax.text(point[0], point[1], f" {name}", size=7, va="bottom")


def _links(found: ClusterMap, *, to_edges: bool) -> list[np.ndarray]:
    links = []
    for pair in map(list, itertools.combinations(range(len(found.clusters)), 2)):
        ends = found.centres[pair]
        step = ends[1] - ends[0]
        # The share of the step that lies inside each ellipse. One with no area holds none of it.
        inside = [
            (step @ np.linalg.solve(shape, step)) ** -0.5
            if np.linalg.matrix_rank(shape) == 2
            else 0
            for shape in found.shapes[pair]
        ]
        if sum(inside) < 1:
            links.append(ends + to_edges * np.outer([inside[0], -inside[1]], step))
    return links


def plot_gap(gap: Gap, *, kind: str = "both", errors: bool = True, **options: Any) -> None:
    """The gap statistic against k, with its standard errors."""
    ks = np.arange(len(gap.gap)) + 1.0
    with plotting(options, xlabel="k", ylabel="Gap") as ax:
        draw(ax, ks, gap.gap, kind, **options)
        if errors:
            ax.vlines(ks, gap.gap - gap.se, gap.gap + gap.se, color="firebrick", linewidth=1)


def plot_neighbour_distances(x: Any, k: int, **options: Any) -> None:
    """The rows' distances to their k-th nearest neighbours, sorted, from which to choose eps."""
    captions = {"xlabel": "Points sorted by distance", "ylabel": f"{k:g}-NN distance"}
    plot(np.sort(neighbour_distances(x, k)), kind="line", **captions | options)


def plot_dbscan(fit: Dbscan, data: Any, *, mark_cores: bool = False, **options: Any) -> None:
    """Each pair of columns by cluster, with noise in black. `mark_cores` makes those triangles."""
    options = {"color": fit.labels + 2, "symbol": 1 + fit.core * mark_cores} | options
    (pairs if np.ndim(data) == 2 and np.shape(data)[1] > 2 else plot)(data, **options)
