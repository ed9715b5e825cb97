"""Single linkage without a matrix, for data on which no choice is tied.

Only one tree is then possible, so the merges may be found in any order. The kernel returns
false if it meets a tie. A row that is done with is overwritten by the last, in the (p, n)
`columns` and in `source`, which holds the rows' first numbers.
"""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics_kernels import Rows, distances_to
from pykit.cluster.hclust.kernels import first_least
from pykit.core.threads import kernel

# Tied data nearly always repeats a height within this many steps.
_RECENT_STEPS = 64


@kernel
def _overwrite(columns: np.ndarray, source: np.ndarray, place: int, other: int) -> None:
    source[place] = source[other]
    for c in range(len(columns)):
        columns[c, place] = columns[c, other]


@kernel
def span(
    rows: Rows, columns: np.ndarray, source: np.ndarray, pairs: np.ndarray, heights: np.ndarray
) -> bool:
    """Prim's spanning tree. `rows` views `columns` and `source`, with a spare place at the end."""
    size = len(source) - 1
    out, gaps, via = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for k in range(size):
        gaps[k] = np.inf
    place = size - 1
    for step in range(size - 1):
        count = size - 1 - step
        _overwrite(columns, source, size, place)
        _overwrite(columns, source, place, count)
        gaps[place], via[place], added = gaps[count], via[count], source[size]
        distances_to(rows, size, np.int64(0), count, out)
        for k in range(count):
            nearer = out[k] < gaps[k]
            gaps[k], via[k] = out[k] if nearer else gaps[k], added if nearer else via[k]
        place, heights[step] = first_least(gaps[:count])
        pairs[step, 0], pairs[step, 1] = via[place], source[place]
        for earlier in range(max(step - _RECENT_STEPS, 0), step):
            if heights[earlier] == heights[step]:
                return False
    return True
