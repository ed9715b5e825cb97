"""The weights by which edge corrections make up for the pairs that a window hides."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES

# acos(1 − t) / √t from 0 to 1, to 1e-14, as a ratio of two quintics through Chebyshev's points.
# Unlike the library's acos, that is vectorised.
_T = np.cos(np.pi * (np.arange(11) + 0.5) / 22) ** 2
_ARCS, _POWERS = 2 * np.arcsin((_T / 2) ** 0.5) / _T**0.5, np.vander(_T, 6)
_ARC_TERMS = np.append(np.linalg.solve(np.c_[_POWERS, -_ARCS[:, None] * _POWERS[:, :5]], _ARCS), 1)
HEAVIEST = 100.0  # spatstat's cap on a weight
_SHELL_SORT_GAPS = (1750, 701, 301, 132, 57, 23, 10, 4, 1)


@kernel(forceinline=True, refcounts=False)
def _angle(height: float, begin: float, end: float) -> float:
    """The signed angle of a stretch of an edge, seen from `height` above its line."""
    return math.atan2(height * (end - begin), height * height + begin * end) if height else 0.0


@kernel(forceinline=True, refcounts=False)
def _seen_from(x: float, y: float, edges: np.ndarray, e: int) -> tuple[float, float, float, float]:
    """An edge's distance, the height above its line, and where along that it begins and ends."""
    ax, ay, ux, uy = edges[e, 0] - x, edges[e, 1] - y, edges[e, 2], edges[e, 3]
    height, begin = ax * uy - ay * ux, ax * ux + ay * uy
    end = (edges[e, 4] - x) * ux + (edges[e, 5] - y) * uy
    return math.sqrt(height**2 + max(begin, -end, 0.0) ** 2), height, begin, end


@kernel(refcounts=False)
def near_edges(x: float, y: float, edges: np.ndarray, reach: float, near: np.ndarray) -> int:
    """Fill rows of `near`, nearest first: distance, height, begin, end, far distance, angle."""
    count = 0
    for e in range(len(edges)):
        distance, height, begin, end = _seen_from(x, y, edges, e)
        if distance <= reach:
            near[count, 0], near[count, 1] = distance, height
            near[count, 2], near[count, 3] = begin, end
            near[count, 4] = math.sqrt(height**2 + max(-begin, end) ** 2)
            near[count, 5] = _angle(height, begin, end)
            count += 1
    for gap in _SHELL_SORT_GAPS:
        for row in range(gap, count):
            while row >= gap and near[row - gap, 0] > near[row, 0]:
                for k in range(6):
                    near[row, k], near[row - gap, k] = near[row - gap, k], near[row, k]
                row -= gap
    return count


@kernel(refcounts=False)
def place_in_window(x: float, y: float, edges: np.ndarray, reach: float) -> tuple[float, float]:
    """The distance to the boundary, and the angle that the window fills about (x, y)."""
    margin, opening = 2 * reach, 0.0
    for e in range(len(edges)):
        margin = min(margin, _seen_from(x, y, edges, e)[0])
    if margin > 1e-9 * reach:
        return margin, 2 * math.pi
    for e in range(len(edges)):
        _, height, begin, end = _seen_from(x, y, edges, e)
        opening += _angle(height, begin, end)
    return margin, opening


@kernel(forceinline=True, refcounts=False)
def isotropic_weight(distance: float, near: np.ndarray, count: int, opening: float) -> float:
    """One over the share of the circle that is in the window."""
    for e in range(count):
        if near[e, 0] >= distance:
            break
        if near[e, 4] <= distance:
            opening -= near[e, 5]
            continue
        chord = math.sqrt((distance - near[e, 1]) * (distance + near[e, 1]))
        opening -= _angle(near[e, 1], max(near[e, 2], -chord), min(near[e, 3], chord))
    return max(1.0, 2 * math.pi / max(opening, 2 * math.pi / HEAVIEST))


@kernel(forceinline=True, refcounts=False)
def shift_weight(across: float, up: float, overlap: np.ndarray) -> float:
    """A polygon's translation weight, for a shift by these shares of its sides."""
    size, half = len(overlap), len(overlap) / 2
    row, column = int(np.rint(up * half + half + 0.5)), int(np.rint(across * half + half + 0.5))
    share = overlap[min(max(row, 1), size) - 1, min(max(column, 1), size) - 1]
    return 1 / max(share, 1 / HEAVIEST)


@kernel(forceinline=True, refcounts=False, fastmath={"contract"})
def _arcs(shares: Any) -> tuple[Any, Any]:
    """The top and bottom of a fraction that is acos(1 − share)."""
    top, bottom = lanes.spread(_ARC_TERMS[0]), lanes.spread(_ARC_TERMS[6])
    for k in range(1, 6):
        top, bottom = top * shares + _ARC_TERMS[k], bottom * shares + _ARC_TERMS[6 + k]
    return top * lanes.root(shares), bottom


@kernel(refcounts=False, fastmath={"contract"})
def surplus_in_corner(pairs: np.ndarray, count: int) -> None:
    """Scale by the isotropic weight less 1, for circles that meet two adjacent sides at most.

    The rows are of distances, weights, and the centres' distances to those sides, nearer first.
    """
    for k in range(0, count, LANES):  # apart, so that the divisions overlap
        radii = lanes.load(pairs[0], k)
        inverses = 1 / radii
        for side in (2, 3):
            beyond = (radii - lanes.load(pairs[side], k)) * inverses
            lanes.store(pairs[side], k, lanes.greater(beyond, 0.0))
    for k in range(0, count, LANES):
        top, bottom = _arcs(lanes.load(pairs[2], k))  # half the angle outside
        if lanes.flagged(lanes.load(pairs[3], k) > 0):
            far_top, far_bottom = _arcs(lanes.load(pairs[3], k))
            top, bottom = top * far_bottom + far_top * bottom, bottom * far_bottom
            top = (top + lanes.lesser(top, math.pi / 2 * bottom)) * 0.5
        lanes.store(pairs[1], k, lanes.load(pairs[1], k) * top / (math.pi * bottom - top))
