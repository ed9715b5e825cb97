"""Agglomeration by the Lance-Williams formulas, with a list of nearest neighbours.

A cluster lives in the row of its first member, and remembers its nearest among the later
rows. The first closest pair is merged. A remembered neighbour gives way only to a strictly nearer
one, unless it was itself merged. With these rules and this order of arithmetic, ties fall as in R.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.engines.kernels import kernel

WARD, WARD_SQUARED, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(8)


@kernel(_nrt=False)
def start_rows(
    start: int,
    stop: int,
    distances: np.ndarray,
    linkage: int,
    sizes: np.ndarray,
    repeated: bool,
    nearest: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Turn some rows' distances into the linkage's dissimilarities, and find their neighbours."""
    for row in range(start, stop):
        at = _offset(row, len(sizes))
        later, others = distances[at + row + 1 : at + len(sizes)], sizes[row + 1 :]
        if repeated and linkage in (WARD, WARD_SQUARED):
            for j in range(len(later)):
                factor = 2 * sizes[row] * others[j] / (sizes[row] + others[j])
                later[j] *= math.sqrt(factor) if linkage == WARD_SQUARED else factor
        if linkage == WARD_SQUARED:
            for j in range(len(later)):
                later[j] *= later[j]
        best, gap = 0, np.inf
        for j in range(len(later)):
            if later[j] < gap:
                best, gap = j, later[j]
        nearest[row], gaps[row] = row + 1 + best, gap


@kernel(inline="always")
def _offset(row: int, size: int) -> int:
    """Add a later row to this for the pair's place in the condensed vector."""
    return (row * (2 * size - row - 3) >> 1) - 1


@kernel(_nrt=False)
def _combine(
    linkage: int, a: np.ndarray, b: np.ndarray, sizes: np.ndarray, na: float, nb: float, gap: float
) -> None:
    """Replace the dissimilarities `a` to one cluster by those to its union with another."""
    if linkage in (WARD, WARD_SQUARED):
        for k in range(len(a)):
            nk = sizes[k]
            a[k] = ((na + nk) * a[k] + (nb + nk) * b[k] - nk * gap) / (na + nb + nk)
    elif linkage == SINGLE:
        for k in range(len(a)):
            a[k] = min(a[k], b[k])
    elif linkage == COMPLETE:
        for k in range(len(a)):
            a[k] = max(a[k], b[k])
    elif linkage == AVERAGE:
        for k in range(len(a)):
            a[k] = (na * a[k] + nb * b[k]) / (na + nb)
    elif linkage == MCQUITTY:
        for k in range(len(a)):
            a[k] = (a[k] + b[k]) / 2
    elif linkage == MEDIAN:
        for k in range(len(a)):
            a[k] = (a[k] + b[k] - gap / 2) / 2
    else:
        for k in range(len(a)):
            a[k] = (na * a[k] + nb * b[k] - na * nb * gap / (na + nb)) / (na + nb)


@kernel(_nrt=False)
def _gather(
    distances: np.ndarray, size: int, alive: np.ndarray, position: int, out: np.ndarray
) -> None:
    """The dissimilarities from one living cluster to each. Bare loops keep many reads in flight."""
    row = alive[position]
    for k in range(position):
        out[k] = distances[np.uint64(_offset(alive[k], size) + row)]
    out[position] = 0.0
    at, later, rest = _offset(row, size), alive[position + 1 :], out[position + 1 :]
    for k in range(len(later)):
        rest[k] = distances[np.uint64(at + later[k])]


@kernel(_nrt=False)
def _scatter(
    distances: np.ndarray, size: int, alive: np.ndarray, position: int, values: np.ndarray
) -> None:
    row = alive[position]
    for k in range(position):
        distances[np.uint64(_offset(alive[k], size) + row)] = values[k]
    at, later, rest = _offset(row, size), alive[position + 1 :], values[position + 1 :]
    for k in range(len(later)):
        distances[np.uint64(at + later[k])] = rest[k]


@kernel(_nrt=False)
def _nearest_later(distances: np.ndarray, at: int, later: np.ndarray) -> tuple[int, float]:
    best, gap = -1, np.inf
    for other in later:
        if distances[np.uint64(at + other)] < gap:
            best, gap = other, distances[np.uint64(at + other)]
    return best, gap


@kernel(_nrt=False)
def _close_up(values: np.ndarray) -> None:
    for k in range(len(values) - 1):
        values[k] = values[k + 1]


@kernel
def agglomerate(
    distances: np.ndarray,
    linkage: int,
    sizes: np.ndarray,
    nearest: np.ndarray,
    gaps: np.ndarray,
    pairs: np.ndarray,
    heights: np.ndarray,
) -> None:
    """Fill `pairs` with the first members of the clusters merged at each step, and `heights`.

    `sizes`, `nearest` and `gaps` are kept in step with the shrinking list of living rows.
    """
    size = len(sizes)
    rows, a, b = np.empty(size, np.int64), np.empty(size), np.empty(size)
    for row in range(size):
        rows[row] = row
    for step in range(size - 1):
        count = size - step
        alive, kept, gap = rows[:count], 0, gaps[0]
        for k in range(count - 1):
            if gaps[k] < gap:
                kept, gap = k, gaps[k]
        gone = kept + 1
        while gone < count - 1 and alive[gone] != nearest[kept]:
            gone += 1
        first, second = alive[kept], alive[gone]
        pairs[step, 0], pairs[step, 1], heights[step] = first, second, gap

        _gather(distances, size, alive, gone, b)
        _gather(distances, size, alive, kept, a)
        _combine(linkage, a[:count], b, sizes, sizes[kept], sizes[gone], gap)
        _scatter(distances, size, alive, kept, a)
        sizes[kept] += sizes[gone]
        _close_up(rows[gone:count])
        _close_up(sizes[gone:count])
        _close_up(nearest[gone:count])
        _close_up(gaps[gone:count])

        for k in range(gone):
            if k < kept and a[k] < gaps[k]:
                nearest[k], gaps[k] = first, a[k]
            elif nearest[k] == first or nearest[k] == second:
                at = _offset(rows[k], size)
                nearest[k], gaps[k] = _nearest_later(distances, at, rows[k + 1 : count - 1])
