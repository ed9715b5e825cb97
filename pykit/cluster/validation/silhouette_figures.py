"""Figures of silhouettes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from pykit.cluster.scatter import colour
from pykit.report.figures import new_figure

if TYPE_CHECKING:
    from pykit.cluster.validation.silhouette import Silhouette, Silhouettes

_MOST_BARS = 400
_LABEL_LENGTH = 24
# A cluster's label needs this share of the height to itself.
_LABEL_ROOM = 0.035


def silhouette_plot(found: Silhouette) -> Figure:
    weights = np.ones(len(found.widths)) if found.weights is None else found.weights
    total = weights[~np.isnan(found.widths)].sum()
    gap = total * min(0.02, 0.2 / len(found.clusters))
    figure = new_figure(7, 5)
    axes = figure.subplots()
    top, ticks = 0.0, dict[float, str]()
    for number, cluster in enumerate(found.clusters):
        members = np.flatnonzero((found.labels == cluster) & (weights > 0))
        if not len(members):
            continue
        members = members[np.argsort(-found.widths[members])]
        ends = np.cumsum(weights[members])
        bars = np.unique(np.linspace(0, len(members) - 1, _MOST_BARS).round().astype(int))
        edges = top + np.append(0, ends[bars])
        widths = found.widths[members[bars]]
        axes.stairs(widths, edges, orientation="horizontal", fill=True, color=colour(number))
        middle = top + ends[-1] / 2
        if not ticks or middle - max(ticks) > _LABEL_ROOM * total:
            name, mean = str(cluster)[:_LABEL_LENGTH], found.cluster_means[number]
            ticks[middle] = f"{name} ({found.sizes[number]:,}): {mean:.2f}"
        top += ends[-1] + gap
    axes.axvline(0, color="0.4", lw=0.8)
    axes.axvline(found.mean, color="black", ls="--", lw=1)
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.tick_params(axis="y", length=0)
    noise = f" (noise left out: {found.noise:,})" if found.noise else ""
    axes.set(
        title=f"Mean silhouette {found.mean:.3f}{noise}",
        xlabel="Silhouette width",
        ylabel="Cluster (rows): mean width",
        xlim=(min(np.nanmin(found.widths), 0) - 0.05, 1),
        ylim=(top, -gap),
    )
    axes.spines[["top", "right", "left"]].set_visible(False)
    return figure


def means_plot(found: Silhouettes) -> Figure:
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    positions = np.arange(len(found))
    axes.bar_label(axes.bar(positions, found.means, width=0.6), fmt="%.3f", padding=2)
    axes.set_xticks(positions, [str(len(one.clusters)) for one in found])
    axes.set(xlabel="Clusters in each labelling", ylabel="Mean silhouette")
    axes.margins(y=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
