"""Plots of a partition, and of the evidence for its number of clusters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pykit.base.clusters.rows import row_labels
from pykit.base.clusters.scaling import scale
from pykit.base.clusters.silhouettes import sorted_silhouette
from pykit.base.fviz.scatter import marks, names, numbered, painted
from pykit.base.ggplots.plot import ggplot
from pykit.base.models.multivariate.components import prcomp
from pykit.base.styles.colors import colors
from pykit.base.text import pasting
from pykit.base.values import flat
from pykit.base.vectors.factors import as_factor
from pykit.cluster.validation.gap import Gap
from pykit.cluster.validation.silhouette import Silhouette, silhouettes


def fviz_cluster(
    data: Any,
    clusters: Any,
    *,
    stand: bool = True,
    axes: Any = (1, 2),
    noise: Any = None,
    outline: str | None = "convex",
    centres: bool = True,
    palette: Any = None,
    title: str = "Cluster plot",
    **looks: Any,
) -> ggplot:
    """The rows by cluster: on their two columns, or else on the principal components `axes`.

    Rows of the cluster `noise` are black. `outline` is "convex", "norm", "t", "euclid" or None.
    `looks` are `points`, `labels`, `shapes`, `stars`, `level` and `point_size`.
    """
    table = pd.DataFrame(scale(data) if stand else data)
    captions = list(map(str, table.columns))
    if table.shape[1] > 2:
        components, at = prcomp(table, center=False), np.asarray(axes, int) - 1
        table, shares = components.scores.iloc[:, at], components.eigenvalues["variance.percent"]
        captions = [f"Dim{axis + 1} ({shares.iloc[axis]:.1f}%)" for axis in at]
    rows = pd.DataFrame(table.to_numpy(float), columns=["x", "y"])
    rows = rows.assign(name=row_labels(table.index, len(table)), cluster=flat(as_factor(clusters)))
    apart = rows["cluster"] == str(noise)
    layers = marks(rows[~apart], grouped="cluster", outline=outline, centres=centres, **looks)
    if apart.any():
        layers += [p9.geom_point(data=rows[apart])] * looks.get("points", True)
        layers += [names(rows[apart], {}, {})] * looks.get("labels", True)
    plot = ggplot(rows, p9.aes("x", "y")) + layers
    return painted(plot, palette) + p9.labs(title=title, x=captions[0], y=captions[1])


def _by_k(values: Any, caption: str, title: str, color: Any) -> ggplot:
    curve, color = pd.DataFrame({"k": numbered(len(values)), "y": values}), colors(color)
    plot = ggplot(curve, p9.aes("k", "y")) + p9.geom_line(p9.aes(group=1), color=color)
    plot = plot + p9.geom_point(color=color) + p9.theme_classic()
    return plot + p9.labs(title=title, x="Number of clusters k", y=caption)


def _marked(plot: ggplot, k: int, color: Any) -> ggplot:
    return plot + p9.geom_vline(xintercept=k, linetype="dashed", color=colors(color))


def fviz_nbclust(
    data: Any,
    clustering: Callable[[Any, int], Any],
    method: str = "silhouette",
    *,
    k_max: int = 10,
    color: Any = "steelblue",
) -> ggplot:
    """For each k, the mean "silhouette" or the "wss" of the labels ``clustering(data, k)``."""
    title, data = "Optimal number of clusters", pd.DataFrame(data)
    if method == "wss":
        labellings = (np.asarray(clustering(data, k)) for k in range(1, int(k_max) + 1))
        steps = (data - data.groupby(labels).transform("mean") for labels in labellings)
        sums = [np.square(step.to_numpy(float)).sum() for step in steps]
        return _by_k(sums, "Total Within Sum of Square", title, color)
    labellings = (np.asarray(clustering(data, k)) for k in range(2, int(k_max) + 1))
    means = np.append(0, silhouettes(data, list(labellings)).means)
    plot = _by_k(means, "Average silhouette width", f'{title} (method = "silhouette")', color)
    return _marked(plot, int(means.argmax()) + 1, color)


def fviz_gap_stat(
    gap: Gap, *, rule: str = "firstSEmax", errors: float = 1, color: Any = "steelblue"
) -> ggplot:
    """The gap statistic with its standard errors, and a line at the k that `rule` picks."""
    title = 'Optimal number of clusters (method = "gap_stat")'
    plot = _by_k(gap.gap, "Gap statistic (k)", title, color)
    bars = pd.DataFrame(plot.data).assign(low=gap.gap - gap.se, high=gap.gap + gap.se)
    reach = p9.geom_errorbar(p9.aes(ymin="low", ymax="high"), bars, width=0.2, color=colors(color))
    return _marked(plot + reach, gap.best_k(rule, errors=errors), color)


def _print_means(found: Silhouette) -> None:
    rows = [("", "cluster", "size", "ave.sil.width")]
    means = pasting.format(found.cluster_means.round(2))
    rows += zip(
        numbered(len(means)), map(str, found.clusters), map(str, found.sizes), means, strict=True
    )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]))


def fviz_silhouette(
    found: Silhouette, *, summary: bool = True, labels: bool = False, palette: Any = None
) -> ggplot:
    """A bar for each row, by cluster and by falling width. `summary` prints the clusters' means."""
    if summary:
        _print_means(found)
    found = sorted_silhouette(found)
    rows = {"name": pd.Categorical(found.index, found.index), "width": found.widths}
    bars = pd.DataFrame(rows).assign(cluster=as_factor(found.labels))
    title = f"Clusters silhouette plot \n Average silhouette width: {round(found.mean, 2):g}"
    plot = ggplot(bars, p9.aes("name", "width", color="cluster", fill="cluster")) + p9.geom_col()
    plot = plot + p9.geom_hline(yintercept=found.mean, linetype="dashed", color="red")
    plot = painted(plot, palette) + p9.labs(title=title, x="", y="Silhouette width")
    text = p9.element_text(angle=45, ha="right") if labels else p9.element_blank()
    return plot + p9.theme(axis_text_x=text, axis_ticks_major_x=p9.element_blank())
