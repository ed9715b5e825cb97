"""Distances to many rows at a time.

With plain loops in their place, Lloyd's k-means and PAM take 1.8 times the CPU time and
silhouettes 1.4 times. Each sum runs over the coordinates in order and without fused steps, so that
it is R's to the bit.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES

# Four vectors of sums at a time keep the adders busy.
RUN = 4 * LANES
SQUARES, SIZES, CAPPED = range(3)

_inlined = kernel(forceinline=True, refcounts=False, fastmath=False)


@_inlined
def eight_squares(
    values: np.ndarray, row: int, panels: np.ndarray, panel: int, out: np.ndarray
) -> None:
    """Squared distances from ``values[row]`` to the 8 columns of ``panels[panel]``.

    `panels` is (any, p, 8), and the answers go to ``out[8 * panel:]``.
    """
    total, width = lanes.spread(0.0), values.shape[1]
    for c in range(width):
        gaps = values[np.uintp(row), c] - lanes.load(panels, (panel * width + c) * LANES)
        total = total + gaps * gaps
    lanes.store(out, panel * LANES, total)


@_inlined
def two_least(squares: np.ndarray, panel: int) -> tuple[int, float, int, float]:
    """(position, value, position, value) of the least two of ``squares[8 * panel:][:8]``.

    The first wins a tie, and NaN counts as infinity. No step branches on the values.
    """
    values = lanes.lesser(lanes.load(squares, panel * LANES), np.inf)
    least = lanes.least(values)
    first = lanes.first_flagged(values == least)
    values = lanes.where(lanes.counting(0) == first, np.inf, values)
    following = lanes.least(values)
    second = lanes.first_flagged(values == following)
    return panel * LANES + first, least, panel * LANES + second, following


@_inlined
def run_of_distances(
    origin: np.ndarray,
    row: int,
    columns: np.ndarray,
    start: int,
    out: np.ndarray,
    term: int,
    weights: np.ndarray,
    whole: float,
) -> None:
    """Distances from ``origin[:, row]`` to ``columns[:, start:start + RUN]``, into `out`.

    `term` is a constant: for Euclidean, Manhattan or Gower's distance. Only the last reads the
    columns' `weights`, whose sum is `whole`.
    """
    first = second = third = fourth = lanes.spread(0.0)
    for c in range(len(columns)):
        value, at = origin[c, np.uintp(row)], c * columns.shape[1] + start
        weight = weights[c] if term == CAPPED else 1.0
        first = first + _term(value - lanes.load(columns, at), term, weight)
        second = second + _term(value - lanes.load(columns, at + LANES), term, weight)
        third = third + _term(value - lanes.load(columns, at + 2 * LANES), term, weight)
        fourth = fourth + _term(value - lanes.load(columns, at + 3 * LANES), term, weight)
    lanes.store(out, 0, _distances(first, term, whole))
    lanes.store(out, LANES, _distances(second, term, whole))
    lanes.store(out, 2 * LANES, _distances(third, term, whole))
    lanes.store(out, 3 * LANES, _distances(fourth, term, whole))


@_inlined
def _term(gaps: Any, term: int, weight: float) -> Any:
    if term == SQUARES:
        return gaps * gaps
    return lanes.size(gaps) if term == SIZES else weight * lanes.lesser(lanes.size(gaps), 1.0)


@_inlined
def _distances(sums: Any, term: int, whole: float) -> Any:
    if term == SQUARES:
        return lanes.root(sums)
    return sums if term == SIZES else sums / whole
