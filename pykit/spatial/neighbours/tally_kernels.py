"""Counting censored distances between breaks."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel(forceinline=True, refcounts=False)
def _breaks_up_to(value: float, r: np.ndarray, scale: float) -> int:
    at = int(min(value * scale + 1, len(r)))  # right for even steps, but for rounding
    while at < len(r) and r[at] <= value:
        at += 1
    while at and r[at - 1] > value:
        at -= 1
    return at


@kernel
def tallies(found: np.ndarray, margins: np.ndarray, r: np.ndarray) -> np.ndarray:
    """For distances that are seen only up to their `margins`, six counts by the next break above.

    They are of the seen distances, the lesser of each two, the margins of the seen, and all
    margins; then, with one that is on a break counted at it, of the seen and of all distances.
    """
    counts, scale = np.zeros((6, len(r) + 1), np.int64), (len(r) - 1) / r[-1]
    for i in range(len(found)):
        own, edge = _breaks_up_to(found[i], r, scale), _breaks_up_to(margins[i], r, scale)
        seen, on = found[i] <= margins[i], own - (r[own - 1] == found[i])
        counts[0, own] += seen
        counts[1, min(own, edge)] += 1
        counts[2, edge] += seen
        counts[3, edge] += 1
        counts[4, on] += seen
        counts[5, on] += 1
    return counts
