"""Kernels for least-squares class breaks."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel
def least_squares_table(
    count: np.ndarray, total: np.ndarray, squares: np.ndarray, table: np.ndarray
) -> None:
    """Set ``table[j, i]`` to the least sum of squares of the first `i` values in `j + 1` classes.

    The other arguments are running sums over the sorted distinct values. The best start of the
    last class never falls as `i` or `j` grows, so each row is found by halving, in n log n.
    """
    n = len(count) - 1
    for i in range(1, n + 1):
        gap = total[i] - total[0]
        table[0, i] = squares[i] - squares[0] - gap * gap / (count[i] - count[0])
    start = np.zeros(n + 1, np.int64)
    before = np.empty(n + 1)
    for j in range(1, table.shape[0]):
        for i in range(j, n + 1):
            before[i] = table[j - 1, i] - squares[i]
        step = 1
        while 2 * step <= n - j:
            step *= 2
        while step:
            for i in range(j + step, n + 1, 2 * step):
                high = min(i - 1, start[i + step]) if i + step <= n else i - 1
                low = max(start[i], start[i - step] if i - step > j else j)
                least, best = np.inf, high
                for m in range(min(low, high), high + 1):
                    gap = total[i] - total[m]
                    cost = before[m] - gap * gap / (count[i] - count[m])
                    if cost < least:
                        least, best = cost, m
                start[i] = best
                table[j, i] = least + squares[i]
            step //= 2


@kernel
def best_starts(
    count: np.ndarray,
    total: np.ndarray,
    squares: np.ndarray,
    before: np.ndarray,
    first: int,
    stop: int,
    tolerance: float,
) -> list[int]:
    """Each start of a last class that ends at `stop` whose cost is the least, to `tolerance`."""
    costs = np.empty(stop)
    least = np.inf
    for m in range(first, stop):
        gap = total[stop] - total[m]
        costs[m] = before[m] + squares[stop] - squares[m] - gap * gap / (count[stop] - count[m])
        least = min(least, costs[m])
    return [m for m in range(first, stop) if costs[m] <= least + tolerance * abs(least)]
