"""The figure of k-means' centres."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from pykit.cluster.scatter import MOST_COLOURS, colour
from pykit.report.figures import new_figure

if TYPE_CHECKING:
    from pykit.cluster.kmeans.kmeans import KMeans

_MOST_COLUMNS = 40
_LABEL_LENGTH = 40


def profiles(fit: KMeans) -> Figure:
    k, title = len(fit.centres), "k-means centres"
    shown = np.sort(np.argsort(-np.nanstd(fit.centres, axis=0))[:_MOST_COLUMNS])
    if len(shown) < len(fit.columns):
        title += f" in the {len(shown)} columns where they differ most"
    figure = new_figure(7, max(3, 1.3 + 0.28 * len(shown)))
    axes = figure.subplots()
    lines = np.arange(len(shown))
    for cluster, centre in enumerate(fit.centres[:, shown]):
        label = f"{cluster} ({fit.sizes[cluster]:,})"
        axes.plot(centre, lines, marker="o", lw=0.8, color=colour(cluster), label=label)
    axes.set_yticks(lines, [fit.columns[column][:_LABEL_LENGTH] for column in shown])
    axes.set(title=title, xlabel="Mean", ylim=(len(shown) - 0.5, -0.5))
    axes.grid(axis="y", color="0.92")
    if k <= MOST_COLOURS:
        figure.legend(title="Cluster (rows)", loc="outside right upper", frameon=False)
    return figure
