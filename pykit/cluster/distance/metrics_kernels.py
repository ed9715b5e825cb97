"""Distances from one row to a block of rows, bit for bit those of R's `dist` and `daisy`.

Each sum runs over the columns in order, as in R. The speed comes from doing many rows at once.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pykit.cluster.vector_kernels import CAPPED, RUN, SIZES, SQUARES, run_of_distances
from pykit.core.threads import kernel
from pykit.core.threads.lanes import scratch

EUCLIDEAN, MANHATTAN, GOWER, PRECOMPUTED = range(4)
INTERVAL, NOMINAL, ASYMMETRIC = range(3)

# Rows to ask for at a time: their columns and sums then stay in the processor's cache.
BLOCK = 512


class Rows(NamedTuple):
    """Prepared rows as kernels take them. It has one numba type whatever the metric."""

    metric: int
    columns: np.ndarray  # (p, n); under Gower, interval columns run from 0 to 1
    kinds: np.ndarray  # (p,) INTERVAL, NOMINAL or ASYMMETRIC
    weights: np.ndarray  # (p,)
    gaps: np.ndarray  # (p,) whether some pair of rows skips this column
    condensed: np.ndarray  # the precomputed distances, or empty
    source: np.ndarray  # (n,) each row's number in the data first prepared
    source_size: int


@kernel(refcounts=False)
def distances_to(rows: Rows, row: int, start: int, stop: int, out: np.ndarray) -> None:
    """Write the distances from `row` to rows `start` to `stop` - 1 at the head of `out`."""
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        distances_across(rows, row, rows, first, last, out[first - start : last - start])
    if start <= row < stop:
        out[row - start] = 0.0


@kernel(refcounts=False)
def distances_across(
    origin: Rows, row: int, rows: Rows, start: int, stop: int, out: np.ndarray
) -> None:
    """From `row` of `origin` to at most BLOCK of `rows`; both are taken from one `Space`."""
    out = out[: stop - start]
    if rows.metric == PRECOMPUTED:
        _look_up(rows, origin.source[row], rows.source[start:stop], out)
        return
    gaps = False
    for gap in rows.gaps:
        gaps |= gap
    point = origin.columns[:, row]
    if rows.metric == GOWER and (gaps or len(out) < RUN):
        _gower(point, rows, start, out)
    elif rows.metric == GOWER:
        whole = 0.0
        for weight in rows.weights:
            whole += weight
        for run in range(0, len(out), RUN):
            at = min(run, len(out) - RUN)  # the last run overlaps the one before
            run_of_distances(
                origin.columns, row, rows.columns, start + at, out[at:], CAPPED, rows.weights, whole
            )
    elif gaps:
        _with_gaps(point, rows, start, out)
    else:
        complete_distances(origin.columns, row, rows.columns, start, rows.metric == EUCLIDEAN, out)


@kernel(refcounts=False)
def _look_up(rows: Rows, row: int, others: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(out)):
        low, high = min(row, others[j]), max(row, others[j])
        at = low * (2 * rows.source_size - low - 3) // 2 + high - 1
        out[j] = 0.0 if low == high else rows.condensed[at]


@kernel(refcounts=False)
def complete_distances(
    origin: np.ndarray, row: int, columns: np.ndarray, start: int, squared: bool, out: np.ndarray
) -> None:
    if len(out) < RUN:
        for j in range(len(out)):
            total = 0.0
            for c in range(len(columns)):
                step = columns[c, start + j] - origin[c, row]
                total += step * step if squared else abs(step)
            out[j] = math.sqrt(total) if squared else total
        return
    for run in range(0, len(out), RUN):
        first = min(run, len(out) - RUN)  # the last run overlaps the one before
        if squared:
            run_of_distances(origin, row, columns, start + first, out[first:], SQUARES, out, 1.0)
        else:
            run_of_distances(origin, row, columns, start + first, out[first:], SIZES, out, 1.0)


@kernel(refcounts=False)
def _with_gaps(point: np.ndarray, rows: Rows, start: int, out: np.ndarray) -> None:
    """`dist`'s rule: the sum over the columns that both rows have, scaled up to all columns."""
    size, squared = len(out), rows.metric == EUCLIDEAN
    used = scratch(BLOCK)
    for j in range(size):
        out[j] = used[j] = 0.0
    for c in range(len(point)):
        value, column = point[c], rows.columns[c, start:]
        for j in range(size):
            step = column[j] - value
            term = step * step if squared else abs(step)
            out[j] += term if step == step else 0.0
            used[j] += 1.0 if step == step else 0.0
    for j in range(size):
        total = out[j] / (used[j] / len(point))
        out[j] = math.sqrt(total) if squared else total


@kernel(refcounts=False)
def _gower(point: np.ndarray, rows: Rows, start: int, out: np.ndarray) -> None:
    # Nominal codes differ by 0 or by at least 1, and other columns by at most 1, so the
    # smaller of 1 and the difference serves for every kind.
    size, used = len(out), scratch(BLOCK)
    for j in range(size):
        out[j] = used[j] = 0.0
    for c in range(len(point)):
        value, column, weight = point[c], rows.columns[c, start:], rows.weights[c]
        least = 0.5 if rows.kinds[c] == ASYMMETRIC else -math.inf
        for j in range(size):
            step = abs(column[j] - value)
            counts = column[j] + value > least  # false where either is missing
            out[j] += weight * (1.0 if step > 1.0 else step) if counts else 0.0
            used[j] += weight if counts else 0.0
    for j in range(size):
        out[j] /= used[j]


@kernel(refcounts=False)
def fill_condensed(start: int, stop: int, rows: Rows, out: np.ndarray) -> None:
    """The part of the condensed vector that belongs to rows `start` to `stop` - 1."""
    size = len(rows.source)
    for block in range(start + 1, size, BLOCK):
        last = min(block + BLOCK, size)
        for row in range(start, min(stop, last - 1)):
            first = max(block, row + 1)
            at = row * (2 * size - row - 3) // 2 + first - 1
            distances_across(rows, row, rows, first, last, out[at:])
