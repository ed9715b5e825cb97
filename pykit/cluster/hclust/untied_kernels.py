"""Single and Ward linkage without a matrix, for data on which no choice is tied.

Only one tree is then possible, so the merges may be found in any order. Each kernel returns
false if it meets a tie. A row that is done with is overwritten by the last, in the (p, n)
`columns` and in `source`, which holds the rows' first numbers.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.cluster.distance.metrics_kernels import Rows, distances_to
from pykit.cluster.hclust.kernels import first_least
from pykit.cluster.intrinsics import scratch
from pykit.core.threads import kernel

# Tied data nearly always repeats a height within this many steps.
_RECENT_STEPS = 64
# Centroids tested at once for a nearer one, which most runs do not hold.
_RUN = 256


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


@kernel(fastmath={"contract"})
def _two_nearest(columns: np.ndarray, sizes: np.ndarray, tip: int) -> tuple[int, float, float]:
    """The centroid nearest to `tip` by Ward's measure, that measure, and the next one's."""
    near, least, second, size = 0, np.inf, np.inf, sizes[tip]
    squares, width = scratch(_RUN), len(columns)
    for start in range(0, len(sizes), _RUN):
        others = sizes[start : start + _RUN]
        value, column = columns[0, tip], columns[0, start:]
        for k in range(len(others)):
            squares[k] = (column[k] - value) * (column[k] - value)
        for c in range(1, width, 2):
            d = min(c + 1, width - 1)
            x, xs, y, ys = columns[c, tip], columns[c, start:], columns[d, tip], columns[d, start:]
            share = float(d - c)  # 0 where the last column has no partner
            for k in range(len(others)):
                squares[k] += (xs[k] - x) * (xs[k] - x) + share * (ys[k] - y) * (ys[k] - y)
        lower = 0
        for k in range(len(others)):
            lower += 2 * size * others[k] * squares[k] < second * (size + others[k])
        for k in range(len(others) if lower else 0):
            measure = 2 * size * others[k] * squares[k] / (size + others[k])
            if measure < second and start + k != tip:
                second = max(measure, least)
                if measure < least:
                    near, least = start + k, measure
    return near, math.sqrt(least), math.sqrt(second)


@kernel
def chain_centroids(
    columns: np.ndarray,
    source: np.ndarray,
    sizes: np.ndarray,
    blur: float,
    pairs: np.ndarray,
    heights: np.ndarray,
    margins: np.ndarray,
) -> bool:
    """Ward's merges by following nearest neighbours until two clusters are each other's.

    Rounding moves a centroid by far less than `blur`, and so a height by far less than its margin.
    """
    count = len(source)
    chain = np.empty(count + 1, np.int64)
    chain[0], length = 0, 1
    while count > 1:
        tip = chain[length - 1]
        near, height, next_height = _two_nearest(columns, sizes[:count], tip)
        margin = blur * math.sqrt(sizes[tip])
        if not next_height - height > margin:
            return False
        if length < 2 or near != chain[length - 2]:
            chain[length], length = near, length + 1
            continue

        step, kept, gone = len(source) - count, min(tip, near), max(tip, near)
        pairs[step, 0], pairs[step, 1] = source[kept], source[gone]
        heights[step], margins[step] = height, margin
        sizes[kept] += sizes[gone]
        for c in range(len(columns)):
            columns[c, kept] += (columns[c, gone] - columns[c, kept]) * sizes[gone] / sizes[kept]
        count, length = count - 1, length - 2
        _overwrite(columns, source, gone, count)
        sizes[gone] = sizes[count]
        for link in range(length):
            chain[link] = gone if chain[link] == count else chain[link]
        if not length:
            chain[0], length = kept, 1
    return True
