"""Distances to the boundary of a polygon."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel, run_split


def distances_to_edges(x: np.ndarray, y: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From each location to the nearest of `edges`, which has rows (x0, y0, x1, y1)."""
    out = np.empty(len(x))
    arguments = np.array(x, float), np.array(y, float), np.array(edges), out
    run_split(_nearest_edge, len(x), *arguments, grain=1 + 200_000 // len(edges))
    return out


@kernel
def _nearest_edge(
    start: int, stop: int, x: np.ndarray, y: np.ndarray, edges: np.ndarray, out: np.ndarray
) -> None:
    for i in range(start, stop):
        least = np.inf
        for e in range(len(edges)):
            ax, ay = x[i] - edges[e, 0], y[i] - edges[e, 1]
            dx, dy = edges[e, 2] - edges[e, 0], edges[e, 3] - edges[e, 1]
            along = min(max((ax * dx + ay * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
            least = min(least, (ax - along * dx) ** 2 + (ay - along * dy) ** 2)
        out[i] = math.sqrt(least)
