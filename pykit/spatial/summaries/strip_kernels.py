"""Points sorted into horizontal strips and then by x, in linear time, and searches among them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES

# The lowest x and y, cells per unit of x, strips per unit of y, a strip's height, and the numbers
# of strips and of cells in one.
Layout = tuple[float, float, float, float, float, int, int]
# The distinct places (rows x, y, weight, squared weights), then `LANES` columns of infinity; and
# the first place in each cell, then the number of places.
Strips = tuple[np.ndarray, np.ndarray, Layout]

_CELLS_A_POINT = 2
_CROWDED = 32


@kernel
def in_strips(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, height: float
) -> tuple[Strips, np.ndarray]:
    """One or more points in strips of at least this height, and each point's place among them.

    `weights` may be empty.
    """
    n, left, right, bottom, top = len(x), x[0], x[0], y[0], y[0]
    for i in range(n):
        left, right = min(left, x[i]), max(right, x[i])
        bottom, top = min(bottom, y[i]), max(top, y[i])
    height = max(height, (top - bottom) / n)
    rows = int((top - bottom) / height) + 1
    columns = _CELLS_A_POINT * n // rows + 1
    layout = left, bottom, columns / ((right - left) or 1.0), 1 / height, height, rows, columns
    cell, order = np.empty(n, np.uint32), np.empty(n, np.uint32)
    starts, places = np.zeros(rows * columns + 2, np.uint32), np.empty((4, n + LANES))
    for i in range(n):
        cell[i] = strip_of(y[i], layout) * np.int32(columns) + _column_of(x[i], layout)
    ends, one, total, fullest = starts[1:], np.uint32(1), np.uint32(0), np.uint32(0)
    for i in range(n):
        ends[cell[i]] += one
    for c in range(len(ends)):
        ends[c], total, fullest = total, np.uint32(total + ends[c]), max(fullest, ends[c])
    for i in range(n):
        order[ends[cell[i]]] = i
        ends[cell[i]] += one
    for c in range(len(ends) if fullest > _CROWDED else 0):
        if ends[c] - starts[c] > _CROWDED:
            _nearly_sort(order[starts[c] : ends[c]], x, y)
    across, up, repeats = places[0], places[1], False
    for k in range(n):
        across[k], up[k] = x[order[k]], y[order[k]]
    for k in range(1, n):
        if across[k - 1] >= across[k]:
            i, at, px, py = order[k], k, across[k], up[k]
            first = starts[cell[i]]
            while at > first and _is_after(across[at - 1], up[at - 1], px, py):
                across[at], up[at], order[at] = across[at - 1], up[at - 1], order[at - 1]
                at -= 1
            across[at], up[at], order[at] = px, py, i
            repeats |= at > first and across[at - 1] == px and up[at - 1] == py
    own, squared, place = places[2], places[3], cell
    for k in range(n):
        own[k], place[order[k]] = weights[order[k]] if len(weights) else 1.0, k
    for k in range(n):
        squared[k] = own[k] * own[k]
    if repeats:
        places = _merged(places, starts, place)
    places[:, -LANES:] = np.inf
    return (places, starts, layout), place


@kernel(forceinline=True, refcounts=False)
def _is_after(x: float, y: float, other_x: float, other_y: float) -> bool:
    return (x > other_x) | ((x == other_x) & (y > other_y))


@kernel(refcounts=False)
def _nearly_sort(order: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    """Shell's sort, but for its last pass."""
    gap = len(order)
    while gap > 4:
        gap = gap * 4 // 9 | 1
        for k in range(gap, len(order)):
            i, at = order[k], k
            while at >= gap and _is_after(x[order[at - gap]], y[order[at - gap]], x[i], y[i]):
                order[at], at = order[at - gap], at - gap
            order[at] = i


@kernel
def _merged(places: np.ndarray, starts: np.ndarray, place: np.ndarray) -> np.ndarray:
    """One column for each distinct place. `starts` and `place` are renumbered."""
    n, count = len(place), 0
    now = np.empty(n + 1, np.uint32)
    for k in range(n):
        if count and places[0, k] == places[0, count - 1] and places[1, k] == places[1, count - 1]:
            places[2, count - 1] += places[2, k]
            places[3, count - 1] += places[3, k]
        else:
            for row in range(4):
                places[row, count] = places[row, k]
            count += 1
        now[k] = count - 1
    now[n] = count
    for numbers in (starts, place):
        for k in range(len(numbers)):
            numbers[k] = now[numbers[k]]
    return places[:, : count + LANES].copy()


@kernel(forceinline=True, refcounts=False)
def strip_of(y: float, layout: Layout) -> Any:
    return np.int32(min(max((y - layout[1]) * layout[3], 0.0), layout[5] - 1.0))


@kernel(forceinline=True, refcounts=False)
def _column_of(x: float, layout: Layout) -> Any:
    return np.int32(min(max((x - layout[0]) * layout[2], 0.0), layout[6] - 1.0))


@kernel(forceinline=True, refcounts=False)
def _gap_to(low: float, high: float, strip: int, layout: Layout) -> float:
    """A little less than the distance from the band between two y to a strip."""
    middle = (strip + 0.5) * layout[4]
    return max(max(low - layout[1] - middle, middle - (high - layout[1])) - 0.5001 * layout[4], 0.0)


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
    first = np.uintp(strip * layout[6] + _column_of(low, layout))
    last = np.uintp(strip * layout[6] + _column_of(high, layout))
    lo, hi = np.intp(starts[first]), np.intp(starts[last + np.uintp(1)])
    if hi - lo > 16 * np.intp(last - first) + 32:  # crowded cells
        lo = first_above(places[0], lo, hi, np.nextafter(low, -np.inf))
        hi = first_above(places[0], lo, hi, high)
    return lo, hi


@kernel(refcounts=False)
def gather(
    centres: np.ndarray,
    first: int,
    stop: int,
    strips: Strips,
    after: int,
    slack: float,
    near: np.ndarray,
) -> tuple[int, int]:
    """Copy to `near` the places from `after` on that may be in reach of the next `LANES` centres.

    Those share one search as far as they lie side by side. Gives where they end, and the number of
    places, which are followed by infinity.
    """
    (places, _, layout), end = strips, first + 1
    left = right = centres[0, first]
    low = high = centres[1, first]
    while end < min(first + LANES, stop) and centres[0, end] >= right:
        if max(high, centres[1, end]) - min(low, centres[1, end]) > layout[4]:
            break
        right, low, high = centres[0, end], min(low, centres[1, end]), max(high, centres[1, end])
        end += 1
    count, lowest = 0, strip_of(low if after else low - slack, layout)
    for strip in range(lowest, strip_of(high + slack, layout) + 1):
        half = math.sqrt(max(slack * slack - _gap_to(low, high, strip, layout) ** 2, 0.0))
        lo, hi = stretch(strips, strip, left - half, right + half)
        for at in range(max(lo, after), hi, LANES):
            for row in range(3):
                lanes.store(near[row], count, lanes.load(places[row], at))
            count += min(LANES, hi - at)
    lanes.store(near[0], count, lanes.spread(np.inf))
    return end, count
