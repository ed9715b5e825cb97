"""Single and Ward linkage without a matrix, for data on which no choice is tied.

Only one tree is then possible, so the merges may be found in any order. Each kernel returns
false if it meets a tie. `columns` and `source` are writable views of those in `rows`; a row that
is done with is overwritten by the last.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.cluster.hclust_kernels import first_least
from pykit.cluster.metrics_kernels import Rows, distances_to
from pykit.engines.kernels import kernel

# Tied data nearly always repeats a height within this many steps.
_RECENT_STEPS = 64


@kernel(_nrt=False)
def _overwrite(columns: np.ndarray, source: np.ndarray, place: int, other: int) -> None:
    source[place] = source[other]
    for c in range(len(columns)):
        columns[c, place] = columns[c, other]


@kernel
def span(
    rows: Rows, columns: np.ndarray, source: np.ndarray, pairs: np.ndarray, heights: np.ndarray
) -> bool:
    """Prim's minimum spanning tree. `rows` ends with a spare copy of a row, the one added last."""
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


@kernel
def chain_centroids(
    rows: Rows,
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
    out, chain = np.empty(count), np.empty(count + 1, np.int64)
    chain[0], length = 0, 1
    while count > 1:
        tip = chain[length - 1]
        distances_to(rows, tip, np.int64(0), count, out)
        size = sizes[tip]
        for k in range(count):
            out[k] *= out[k] * (2 * size * sizes[k] / (size + sizes[k]))
        out[tip] = np.inf
        near, least = first_least(out[:count])
        out[near], height, margin = np.inf, math.sqrt(least), blur * math.sqrt(size)
        if math.sqrt(first_least(out[:count])[1]) - height <= margin:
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
