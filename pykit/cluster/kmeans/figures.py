"""The figure of k-means' centres."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pykit.cluster.palette import MOST_IN_LEGEND, colour, legend_beside
from pykit.report.figures import drawing

_MOST_COLUMNS = 40
_LABEL_LENGTH = 40


def profiles(centres: np.ndarray, sizes: np.ndarray, columns: tuple[str, ...], ax: Any) -> Axes:
    k, title = len(centres), "k-means centres"
    shown = np.sort(np.argsort(-np.nanstd(centres, axis=0))[:_MOST_COLUMNS])
    if len(shown) < len(columns):
        title += f" in the {len(shown)} columns where they differ most"
    with drawing(ax, 7, max(3, 1.3 + 0.28 * len(shown))) as ax:
        lines = np.arange(len(shown))
        for cluster, centre in enumerate(centres[:, shown]):
            label = f"{cluster} ({sizes[cluster]:,})"
            ax.plot(centre, lines, marker="o", lw=0.8, color=colour(cluster), label=label)
        ax.set_yticks(lines, [columns[column][:_LABEL_LENGTH] for column in shown])
        ax.set(title=title, xlabel="Mean", ylim=(len(shown) - 0.5, -0.5))
        ax.grid(axis="y", color="0.92")
        if k <= MOST_IN_LEGEND:
            legend_beside(ax, "Cluster (rows)")
    return ax
