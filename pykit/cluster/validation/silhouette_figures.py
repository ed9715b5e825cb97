"""Figures of silhouettes."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pykit.cluster.palette import colour
from pykit.report.figures import drawing

_MOST_BARS = 400
_LABEL_LENGTH = 24
# A cluster's label needs this share of the height to itself.
_LABEL_ROOM = 0.035


def silhouette_plot(found: Any, ax: Any) -> Axes:
    """`found` is a `Silhouette`."""
    weights = np.ones(len(found.widths)) if found.weights is None else found.weights
    total = weights[~np.isnan(found.widths)].sum()
    gap = total * min(0.02, 0.2 / len(found.clusters))
    with drawing(ax, 7, 5) as ax:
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
            ax.stairs(widths, edges, orientation="horizontal", fill=True, color=colour(number))
            middle = top + ends[-1] / 2
            if not ticks or middle - max(ticks) > _LABEL_ROOM * total:
                name, mean = str(cluster)[:_LABEL_LENGTH], found.cluster_means[number]
                ticks[middle] = f"{name} ({found.sizes[number]:,}): {mean:.2f}"
            top += ends[-1] + gap
        ax.axvline(0, color="0.4", lw=0.8)
        ax.axvline(found.mean, color="black", ls="--", lw=1)
        ax.set_yticks(list(ticks), list(ticks.values()))
        ax.tick_params(axis="y", length=0)
        noise = f" (noise left out: {found.noise:,})" if found.noise else ""
        ax.set(
            title=f"Mean silhouette {found.mean:.3f}{noise}",
            xlabel="Silhouette width",
            ylabel="Cluster (rows): mean width",
            xlim=(min(np.nanmin(found.widths), 0) - 0.05, 1),
            ylim=(top, -gap),
        )
        ax.spines[["top", "right", "left"]].set_visible(False)
    return ax


def means_plot(means: np.ndarray, ks: list[int], ax: Any) -> Axes:
    with drawing(ax, 6, 3.6) as ax:
        positions = np.arange(len(means))
        ax.bar_label(ax.bar(positions, means, width=0.6, color=colour(0)), fmt="%.3f", padding=2)
        ax.set_xticks(positions, [str(k) for k in ks])
        ax.set(xlabel="Clusters in each labelling", ylabel="Mean silhouette")
        ax.margins(y=0.1)
        ax.spines[["top", "right"]].set_visible(False)
    return ax
