"""One pass over all pairs of rows that serves several labellings at once.

Rows are sorted into cells, within which every labelling is constant. A distance is added once,
to its cell's sum, and only that sum goes to a cluster of each labelling.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pykit.cluster.distance.metrics_kernels import Rows, distances_across
from pykit.core.threads import kernel

# Rows measured at a time: their columns then stay in the fastest cache.
STRIP = 256


class Cells(NamedTuple):
    """The clusters of L labellings are numbered in one run, K in all; noise is -1."""

    edges: np.ndarray  # (cells + 1,): the rows of each cell
    clusters: np.ndarray  # (cells, L)
    cell_of: np.ndarray  # (m,)
    weights: np.ndarray  # (m,)
    offsets: np.ndarray  # (L + 1,): the clusters of each labelling
    totals: np.ndarray  # (K,) of weight


class Means(NamedTuple):
    """For each labelling and row."""

    own: np.ndarray  # the weighted sum of distances to the row's own cluster
    nearest: np.ndarray  # the least mean distance to another
    following: np.ndarray  # the next least
    neighbours: np.ndarray  # the nearest cluster, numbered within its labelling


@kernel(refcounts=False)
def measure_strips(
    start: int, stop: int, rows: Rows, cells: Cells, room: np.ndarray, means: Means
) -> None:
    """Fill `means` for strips `start` to `stop` - 1. `room` is (K + 2, STRIP)."""
    distances, cell_sums = room[-1], room[-2]
    for strip in range(start, stop):
        first = strip * STRIP
        size = min(STRIP, len(cells.weights) - first)
        for line in range(len(room)):
            for i in range(size):
                room[line, i] = 0.0
        for cell in range(len(cells.clusters)):
            for row in range(cells.edges[cell], cells.edges[cell + 1]):
                distances_across(rows, row, rows, first, first + size, distances)
                if first <= row < first + size:
                    distances[row - first] = 0.0  # Gower leaves some rows no column to compare
                weight = cells.weights[row]
                for i in range(size):
                    cell_sums[i] += weight * distances[i]
            for cluster in cells.clusters[cell]:
                if cluster >= 0:
                    sums = room[cluster]
                    for i in range(size):
                        sums[i] += cell_sums[i]
            for i in range(size):
                cell_sums[i] = 0.0
        for i in range(size):
            _summarise(first + i, room[:, i], cells, means)


@kernel(refcounts=False)
def _summarise(row: int, sums: np.ndarray, cells: Cells, means: Means) -> None:
    for labelling in range(len(cells.offsets) - 1):
        own = cells.clusters[cells.cell_of[row], labelling]
        nearest, following, neighbour = math.inf, math.inf, 0
        for cluster in range(cells.offsets[labelling], cells.offsets[labelling + 1]):
            if cluster != own and cells.totals[cluster] > 0:
                mean = sums[cluster] / cells.totals[cluster]
                following = min(following, max(nearest, mean))
                if mean < nearest:
                    nearest, neighbour = mean, cluster - cells.offsets[labelling]
        means.own[labelling, row] = sums[own] if own >= 0 else math.nan
        means.nearest[labelling, row] = nearest
        means.following[labelling, row] = following
        means.neighbours[labelling, row] = neighbour
