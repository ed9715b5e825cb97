"""Points sorted into horizontal strips and then by x, in linear time, and searches among them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import kernel

# The lowest x and y, cells per unit of x, a strip's height, and the numbers of strips and cells.
Layout = tuple[float, float, float, float, int, int]
# The distinct places (rows x, y, weight, squared weights) and the first of them in each cell.
Strips = tuple[np.ndarray, np.ndarray, Layout]

_CELLS_A_POINT = 2
_MOVES_A_POINT = 20  # with more, a full sort is quicker
_STRIPS_SEARCHED = 8


def in_strips(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray | None, height: float
) -> tuple[Strips, np.ndarray]:
    """One or more points in strips of at least this height, and each point's place among them."""
    given = [read_only(v) for v in (x, y, np.empty(0) if weights is None else weights)]
    strips, place = _sorted(*given, float(height), np.empty(0, np.intp))
    return (strips, place) if len(place) else _sorted(*given, float(height), np.lexsort((y, x)))


@kernel
def _sorted(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, height: float, rank: np.ndarray
) -> tuple[Strips, np.ndarray]:
    """It gives no places if cells are so crowded that it needs the points' `rank` by x and y."""
    n, left, right, bottom, top = len(x), x[0], x[0], y[0], y[0]
    for i in range(n):
        left, right, bottom, top = (
            min(left, x[i]),
            max(right, x[i]),
            min(bottom, y[i]),
            max(top, y[i]),
        )
    height = max(height, (top - bottom) / n)
    rows = int((top - bottom) / height) + 1
    columns = _CELLS_A_POINT * n // rows + 1
    layout = left, bottom, columns / ((right - left) or 1.0), height, rows, columns
    cell, order = np.empty(n, np.uint32), np.empty(n, np.uint32)
    starts, places = np.zeros(rows * columns + 2, np.uint32), np.empty((4, n))
    for i in range(n):
        cell[i] = strip_of(y[i], layout) * columns + _column_of(x[i], layout)
        starts[cell[i] + 2] += 1
    for c in range(2, len(starts)):
        starts[c] += starts[c - 1]
    for k in range(n):
        i = rank[k] if len(rank) else k
        order[starts[cell[i] + 1]] = i
        starts[cell[i] + 1] += 1
    across, up, moves = places[0], places[1], 0
    for k in range(n):
        i, at = order[k], k
        px, py, first = x[i], y[i], starts[cell[i]]
        while (at > first) & ((across[at - 1] > px) | ((across[at - 1] == px) & (up[at - 1] > py))):
            across[at], up[at], order[at] = across[at - 1], up[at - 1], order[at - 1]
            at, moves = at - 1, moves + 1
        across[at], up[at], order[at] = px, py, i
        if moves > _MOVES_A_POINT * n:
            return (places, starts, layout), cell[:0]
    count, place, before = 0, cell, np.empty(n + 1, np.uint32)
    for k in range(n):
        own, before[k] = weights[order[k]] if len(weights) else 1.0, count
        if count and (across[k] == across[count - 1]) & (up[k] == up[count - 1]):
            places[2, count - 1] += own
            places[3, count - 1] += own * own
        else:
            across[count], up[count] = across[k], up[k]
            places[2, count], places[3, count] = own, own * own
            count += 1
        place[order[k]] = count - 1
    if count < n:
        before[n], places = count, np.ascontiguousarray(places[:, :count])
        for c in range(len(starts)):
            starts[c] = before[starts[c]]
    return (places, starts, layout), place


@kernel(forceinline=True, refcounts=False)
def strip_of(y: float, layout: Layout) -> int:
    return int(min(max((y - layout[1]) / layout[3], 0.0), layout[4] - 1.0))


@kernel(forceinline=True, refcounts=False)
def _column_of(x: float, layout: Layout) -> int:
    return int(min(max((x - layout[0]) * layout[2], 0.0), layout[5] - 1.0))


@kernel(forceinline=True, refcounts=False)
def gap_to(y: float, strip: int, layout: Layout) -> float:
    """A little less than the distance from y to a strip."""
    return max(abs(y - layout[1] - (strip + 0.5) * layout[3]) - 0.5001 * layout[3], 0.0)


@kernel(forceinline=True, refcounts=False)
def first_above(values: np.ndarray, lo: int, hi: int, limit: float) -> int:
    while lo < hi:
        middle = (lo + hi) // 2
        if values[middle] > limit:
            hi = middle
        else:
            lo = middle + 1
    return lo


@kernel(forceinline=True, refcounts=False)
def stretch(strips: Strips, strip: int, low: float, high: float) -> tuple[Any, Any]:
    """The places of a strip with x from `low` to `high`, and perhaps a few more."""
    places, starts, layout = strips
    first = np.uintp(strip * layout[5] + _column_of(low, layout))
    last = np.uintp(strip * layout[5] + _column_of(high, layout))
    lo, hi = np.intp(starts[first]), np.intp(starts[last + np.uintp(1)])
    if hi - lo > 16 * np.intp(last - first) + 32:  # crowded cells
        lo = first_above(places[0], lo, hi, np.nextafter(low, -np.inf))
        hi = first_above(places[0], lo, hi, high)
    return lo, hi


@kernel(refcounts=False)
def nearest_places(
    start: int, stop: int, queries: np.ndarray, strips: Strips, same: bool, out: np.ndarray
) -> None:
    """From each query to the nearest place, or NaN if it is far. With `same`, to another one."""
    places, _, layout = strips
    x, y, height = places[0], places[1], layout[3]
    for i in range(start, stop):
        px, py = queries[0, i], queries[1, i]
        best = 0.0 if same and places[2, i] > 1 else np.inf
        if same:  # those beside it in its strip bound the search
            for j in (i - 1, i + 1):
                if 0 <= j < len(x):
                    best = min(best, (x[j] - px) ** 2 + (y[j] - py) ** 2)
        reach, skipped = min(height, math.sqrt(best) * (1 + 1e-9)), np.uintp(i if same else len(x))
        out[i] = np.nan
        while reach <= _STRIPS_SEARCHED * height:
            for strip in range(strip_of(py - reach, layout), strip_of(py + reach, layout) + 1):
                lo, hi = stretch(strips, strip, px - reach, px + reach)
                for k in range(np.uintp(lo), np.uintp(hi)):
                    square = (x[k] - px) ** 2 + (y[k] - py) ** 2
                    best = min(best, np.inf if k == skipped else square)
            if math.sqrt(best) <= reach:
                out[i] = math.sqrt(best)
                break
            reach = min(2 * reach, math.sqrt(best) * (1 + 1e-9))
