"""Counting censored distances between breaks."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.threads import kernel

_AT_A_TIME = 512


@kernel(refcounts=False)
def _count_breaks(values: np.ndarray, fenced: np.ndarray, out: np.ndarray) -> None:
    """For each value, twice the number of breaks up to it, less 1 if it is on the last of those."""
    scale, most, one = (len(fenced) - 3) / fenced[-2], len(fenced) - 2.0, np.uintp(1)
    for i in range(len(values)):  # right for even steps, but for rounding
        out[i] = np.int32(min(values[i] * scale + 1, most))
    for i in range(len(values)):
        at: Any = np.uintp(out[i])
        while fenced[at + one] <= values[i]:
            at += one
        while fenced[at] > values[i]:
            at -= one
        out[i] = at + at - np.uintp(fenced[at] == values[i])


@kernel
def tallies(found: np.ndarray, margins: np.ndarray, ends: np.ndarray, r: np.ndarray) -> np.ndarray:
    """For distances that are seen only up to their `margins`, six counts by the next break above.

    They are of the seen distances, the lesser of each two, the margins of the seen, and all
    margins; then, with one that is on a break counted at it, of the seen and of all distances.
    Each has a row for each pattern between `ends`.
    """
    counts, fenced = np.zeros((6, len(ends) - 1, len(r) + 1), np.int64), np.empty(len(r) + 2)
    fenced[0], fenced[1:-1], fenced[-1] = -np.inf, r, np.nan
    near, far = np.empty(_AT_A_TIME, np.uint32), np.empty(_AT_A_TIME, np.uint32)
    # By whether it is seen: the distances and the margins, on and between the breaks.
    own, edge = np.empty((2, 2 * len(r) + 2), np.int64), np.empty((2, 2 * len(r) + 2), np.int64)
    for k in range(len(ends) - 1):
        own[:], edge[:] = 0, 0
        for start in range(ends[k], ends[k + 1], _AT_A_TIME):
            part = slice(start, min(start + _AT_A_TIME, ends[k + 1]))
            distances, limits = found[part], margins[part]
            _count_breaks(distances, fenced, near)
            _count_breaks(limits, fenced, far)
            for i in range(len(distances)):
                seen = np.uintp(distances[i] <= limits[i])
                own[seen, near[i]] += 1
                edge[seen, far[i]] += 1
        for place in range(own.shape[1] - 1):
            above, at = (place + 1) // 2, place // 2
            counts[0, k, above] += own[1, place]
            counts[1, k, above] += own[1, place] + edge[0, place]
            counts[2, k, above] += edge[1, place]
            counts[3, k, above] += edge[0, place] + edge[1, place]
            counts[4, k, at] += own[1, place]
            counts[5, k, at] += own[0, place] + own[1, place]
    return counts
