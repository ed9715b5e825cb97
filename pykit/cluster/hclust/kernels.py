"""Agglomeration by the Lance-Williams formulas, with a list of nearest neighbours.

A cluster lives in the row of its first member, and remembers its nearest among the later
rows. The first closest pair is merged. A remembered neighbour gives way only to a strictly nearer
one, unless it was itself merged. With these rules and this order of arithmetic, ties fall as in R.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

WARD, WARD_SQUARED, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(8)

# Values tested at once for a new minimum, which most runs do not hold.
_RUN = 128


@kernel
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
                factor = ward_factor(sizes[row], others[j])
                later[j] *= math.sqrt(factor) if linkage == WARD_SQUARED else factor
        if linkage == WARD_SQUARED:
            for j in range(len(later)):
                later[j] *= later[j]
        best, gap = first_least(later)
        nearest[row], gaps[row] = row + 1 + best, gap


@kernel(inline="always")
def _offset(row: int, size: int) -> int:
    """Add a later row to this for the pair's place in the condensed vector."""
    return (row * (2 * size - row - 3) >> 1) - 1


@kernel(inline="always")
def ward_factor(size: float, other: float) -> float:
    """Ward's dissimilarity is this times the squared distance between the centroids."""
    return 2 * size * other / (size + other)


@kernel(inline="always")
def ward_update(a: float, b: float, gap: float, na: float, nb: float, nk: float) -> float:
    return ((na + nk) * a + (nb + nk) * b - nk * gap) / (na + nb + nk)


@kernel
def _combine(
    linkage: int, a: np.ndarray, b: np.ndarray, sizes: np.ndarray, na: float, nb: float, gap: float
) -> None:
    """Replace the dissimilarities `a` to one cluster by those to its union with another."""
    if linkage in (WARD, WARD_SQUARED):
        for k in range(len(a)):
            a[k] = ward_update(a[k], b[k], gap, na, nb, sizes[k])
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


@kernel
def first_least(values: np.ndarray) -> tuple[int, float]:
    best, least = 0, np.inf
    for start in range(0, len(values), _RUN):
        run, lower = values[start : start + _RUN], 0
        for k in range(len(run)):
            lower += run[k] < least
        if lower:
            for k in range(len(run)):
                if run[k] < least:
                    best, least = start + k, run[k]
    return best, least


@kernel
def _read(distances: np.ndarray, shift: int, places: np.ndarray, out: np.ndarray) -> None:
    # A loop that only reads lets the processor fetch many values at once.
    for k in range(len(places)):
        out[k] = distances[np.uint64(places[k] + shift)]


@kernel
def _write(distances: np.ndarray, shift: int, places: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(places)):
        distances[np.uint64(places[k] + shift)] = values[k]


@kernel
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
    rows, offsets = np.empty(size, np.int64), np.empty(size, np.int64)
    a, b = np.empty(size), np.empty(size)
    for row in range(size):
        rows[row], offsets[row], a[row], b[row] = row, _offset(row, size), 0.0, 0.0
    for step in range(size - 1):
        count = size - step
        kept, gap = first_least(gaps[: count - 1])
        gone = kept + 1
        while gone < count - 1 and rows[gone] != nearest[kept]:
            gone += 1
        first, second = rows[kept], rows[gone]
        pairs[step, 0], pairs[step, 1], heights[step] = first, second, gap

        _read(distances, second, offsets[:gone], b)
        _read(distances, offsets[gone], rows[gone + 1 : count], b[gone + 1 :])
        _read(distances, first, offsets[:kept], a)
        _read(distances, offsets[kept], rows[kept + 1 : count], a[kept + 1 :])
        _combine(linkage, a[:count], b, sizes, sizes[kept], sizes[gone], gap)
        _write(distances, first, offsets[:kept], a)
        _write(distances, offsets[kept], rows[kept + 1 : count], a[kept + 1 :])

        sizes[kept] += sizes[gone]
        for whole_numbers in (rows, offsets, nearest):
            _close_up(whole_numbers[gone:count])
        for numbers in (sizes, gaps):
            _close_up(numbers[gone:count])

        for k in range(gone):
            if k < kept and a[k] < gaps[k]:
                nearest[k], gaps[k] = first, a[k]
            elif nearest[k] == first or nearest[k] == second:
                later = rows[k + 1 : count - 1]
                _read(distances, offsets[k], later, b)
                best, gaps[k] = first_least(b[: len(later)])
                nearest[k] = rows[k + 1 + best]
