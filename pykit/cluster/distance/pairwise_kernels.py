"""The metrics of R's `dist` that only `distance` takes. Sums run over the columns in order."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel

MAXIMUM, CANBERRA, BINARY, MINKOWSKI = range(4)


@kernel
def fill_pairs(
    start: int, stop: int, columns: np.ndarray, metric: int, power: float, out: np.ndarray
) -> None:
    """The part of the condensed vector that belongs to rows `start` to `stop` - 1."""
    width, size = columns.shape
    shared, either = np.empty(size), np.empty(size)
    for row in range(start, stop):
        at, count = row * (2 * size - row - 1) // 2, size - row - 1
        totals = out[at : at + count]
        for j in range(count):
            totals[j] = shared[j] = either[j] = 0.0
        for c in range(width):
            _add(columns[c, row], columns[c, row + 1 :], metric, power, totals, shared, either)
        for j in range(count):
            if not shared[j]:
                totals[j] = np.nan
            elif metric == BINARY:
                totals[j] /= max(either[j], 1.0)
            elif metric != MAXIMUM:
                total = totals[j] / (shared[j] / width)
                totals[j] = total ** (1 / power) if metric == MINKOWSKI else total


@kernel
def _add(
    value: float,
    others: np.ndarray,
    metric: int,
    power: float,
    totals: np.ndarray,
    shared: np.ndarray,
    either: np.ndarray,
) -> None:
    """One column's terms. `shared` counts those that are defined, and `either` those not 0, 0."""
    if metric == MAXIMUM:
        for j in range(len(others)):
            term = abs(others[j] - value)
            totals[j] = term if term > totals[j] else totals[j]
            shared[j] += term == term
    elif metric == CANBERRA:
        for j in range(len(others)):
            term = abs(others[j] - value) / (abs(others[j]) + abs(value))
            totals[j] += term if term == term else 0.0
            shared[j] += term == term
    elif metric == BINARY:
        for j in range(len(others)):
            known = (others[j] == others[j]) & (value == value)
            totals[j] += known & ((others[j] != 0) != (value != 0))
            either[j] += known & ((others[j] != 0) | (value != 0))
            shared[j] += known
    else:
        for j in range(len(others)):
            step = abs(others[j] - value)
            term = step * step if power == 2 else step**power
            totals[j] += term if term == term else 0.0
            shared[j] += term == term
