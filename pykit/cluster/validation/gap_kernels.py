"""What the gap statistic does for each of its many data sets, with no Python in between."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics_kernels import BLOCK, Rows, distances_across
from pykit.core.threads import kernel
from pykit.core.threads.lanes import scratch


@kernel(refcounts=False)
def add_within(rows: Rows, labels: np.ndarray, power: float, sums: np.ndarray) -> None:
    """Add to `sums[k, c]` the powers of the distances within cluster c of labelling k.

    Each pair is measured once for all the labellings.
    """
    size, room = len(rows.source), scratch(BLOCK)
    for block in range(0, size, BLOCK):
        last = min(block + BLOCK, size)
        for row in range(last - 1):
            first = max(block, row + 1)
            distances = room[: last - first]
            distances_across(rows, row, rows, first, last, distances)
            if power != 1:
                for j in range(len(distances)):
                    distances[j] **= power
            for k in range(len(labels)):
                own = labels[k, row]
                sums[k, own] += _sum_where(distances, labels[k, first:last], own)


@kernel(refcounts=False, forceinline=True, fastmath={"reassoc", "nsz"})
def _sum_where(distances: np.ndarray, labels: np.ndarray, own: int) -> float:
    total = 0.0
    for j in range(len(distances)):
        distance = distances[j]
        total += distance if labels[j] == own else 0.0
    return total
