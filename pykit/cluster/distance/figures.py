"""A picture of all the distances."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pykit.cluster.distance.metrics import Space
from pykit.report.figures import drawing

_MOST_ROWS = 1_000
_MOST_LABELS = 60


def heat_map(space: Space, names: Any, title: str, ax: Any) -> Axes:
    """Alike rows lie together, in the order of a tree by average linkage."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    rows = np.arange(len(space))
    if len(rows) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
        title += f" (a sample of {len(rows):,} of {len(space):,} rows)"
    if len(rows) > 1:
        rows = rows[leaves_list(linkage(space.take(rows).condensed(), "average"))]
    with drawing(ax, 6.6, 5.6) as ax:
        picture = ax.imshow(squareform(space.take(rows).condensed()), cmap="viridis")
        ax.figure.colorbar(picture, ax=ax, label="Distance")
        labels = [str(row if names is None else names[row]) for row in rows[: _MOST_LABELS + 1]]
        labels = labels if len(labels) <= _MOST_LABELS else []
        ax.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
        ax.set_yticks(range(len(labels)), labels, fontsize=7)
        ax.set_title(title)
    return ax
