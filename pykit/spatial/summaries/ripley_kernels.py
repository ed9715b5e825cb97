"""Counting close pairs by distance, with the weights of each edge correction.

No fast arithmetic here: on lattice data a distance often falls exactly on a break.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

# The rows of `count_pairs`' table.
UNCORRECTED, ISOTROPIC, TRANSLATION, BORDER, BORDER_POINTS = range(5)
_HEAVIEST = 100.0  # spatstat's cap on a weight
_SHELL_SORT_GAPS = (1750, 701, 301, 132, 57, 23, 10, 4, 1)


@kernel(forceinline=True)
def _angle(height: float, begin: float, end: float) -> float:
    """The signed angle of a stretch of an edge, seen from `height` above its line."""
    return math.atan2(height * (end - begin), height * height + begin * end) if height else 0.0


@kernel(forceinline=True)
def _seen_from(x: float, y: float, edges: np.ndarray, e: int) -> tuple[float, float, float, float]:
    """An edge's distance, the height above its line, and where along that it begins and ends."""
    ax, ay, ux, uy = edges[e, 0] - x, edges[e, 1] - y, edges[e, 2], edges[e, 3]
    height, begin = ax * uy - ay * ux, ax * ux + ay * uy
    end = (edges[e, 4] - x) * ux + (edges[e, 5] - y) * uy
    return math.sqrt(height**2 + max(begin, -end, 0.0) ** 2), height, begin, end


@kernel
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


@kernel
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


@kernel
def _count_plainly(
    x: np.ndarray,
    y: np.ndarray,
    copies: np.ndarray,
    centre: tuple[float, float, float],
    r: np.ndarray,
    last: int,
    places: np.ndarray,
    counts: np.ndarray,
) -> float:
    """Add unweighted pairs to `counts`, those from step `last` on at `last`; return how many."""
    px, py, own = centre
    rmax, total = r[-1], 0.0
    step = rmax / (len(r) - 1)
    for j in range(len(x)):
        square = (x[j] - px) ** 2 + (y[j] - py) ** 2
        place = np.ceil(math.sqrt(square) / step)
        places[j] = place if (square < rmax * rmax) & (place < last) else last
    for j in range(len(x)):
        counts[places[j]] += own * copies[j]
        total += copies[j]
    return own * total


@kernel(forceinline=True)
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
    return max(1.0, 2 * math.pi / max(opening, 2 * math.pi / _HEAVIEST))


@kernel(forceinline=True)
def translation_weight(
    dx: float, dy: float, width: float, height: float, overlap: np.ndarray
) -> float:
    """`overlap` is the share of a polygon that it has in common with itself when shifted."""
    if overlap.size:
        half = len(overlap) / 2
        row, column = (
            np.rint(dy / height * half + half + 0.5),
            np.rint(dx / width * half + half + 0.5),
        )
        share = overlap[
            min(max(int(row), 1), len(overlap)) - 1, min(max(int(column), 1), len(overlap)) - 1
        ]
    else:
        share = (width - abs(dx)) * (height - abs(dy)) / (width * height)
    return 1 / max(share, 1 / _HEAVIEST)


@kernel(forceinline=True)
def first_above(values: np.ndarray, lo: int, hi: int, limit: float) -> int:
    while lo < hi:
        middle = (lo + hi) // 2
        if values[middle] > limit:
            hi = middle
        else:
            lo = middle + 1
    return lo


@kernel
def count_pairs(
    start: int,
    stop: int,
    points: np.ndarray,
    strip_of: np.ndarray,
    strip_starts: np.ndarray,
    strip_height: float,
    r: np.ndarray,
    stepwise: bool,
    wanted: tuple[bool, bool, bool, bool],
    edges: np.ndarray,
    sides: tuple[float, float],
    overlap: np.ndarray,
) -> np.ndarray:
    """A table whose running sums along `r` are the weighted numbers of ordered pairs.

    `points` has rows x, y and copies, sorted by horizontal strip and then by x. `wanted` flags the
    isotropic, translation, border and uncorrected rows. `stepwise` picks between spatstat's two
    ways of placing a pair that lies exactly on a break.
    """
    x, y, copies = points[0], points[1], points[2]
    isotropic, translation, border, uncorrected = wanted
    plain = stepwise and not (isotropic or translation or (border and uncorrected))
    plain_row, places = BORDER if border else UNCORRECTED, np.empty(len(x), np.uint32)
    size, rmax = len(r), r[-1]
    step, slack = rmax / (size - 1), rmax * (1 + 1e-9)
    table, near = np.zeros((5, size + 1)), np.empty((len(edges), 6))
    edges = edges if isotropic or border else edges[:0]
    span = int(slack / strip_height) + 1
    for i in range(start, stop):
        px, py, own = x[i], y[i], copies[i]
        margin, opening = place_in_window(px, py, edges, rmax)
        count = near_edges(px, py, edges, slack, near) if isotropic and margin <= slack else 0
        # Under the border correction this point is a centre for the first `serves` values of r.
        serves = math.ceil(margin / step) if stepwise else first_above(r, 0, size, margin) + 1
        serves, served = min(serves, size), 0.0
        for strip in range(
            max(strip_of[i] - span, 0), min(strip_of[i] + span + 1, len(strip_starts) - 1)
        ):
            gap = max(abs(strip - strip_of[i]) - 1, 0) * strip_height
            half = math.sqrt(max(slack * slack - gap * gap, 0.0)) + 1e-6 * rmax
            lo = first_above(x, strip_starts[strip], strip_starts[strip + 1], px - half)
            hi = first_above(x, lo, strip_starts[strip + 1], px + half)
            if plain:
                run = x[lo:hi], y[lo:hi], copies[lo:hi]
                served += _count_plainly(*run, (px, py, own), r, serves, places, table[plain_row])
                continue
            for j in range(np.uintp(lo), np.uintp(hi)):
                dx, dy = x[j] - px, y[j] - py
                square = dx * dx + dy * dy
                if square > rmax * rmax or (stepwise and square == rmax * rmax):
                    continue
                distance = math.sqrt(square)
                place = (
                    math.ceil(distance / step)
                    if stepwise
                    else first_above(r, 0, size - 1, distance)
                )
                slot, pairs = np.uintp(place), own * (copies[j] - (j == np.uintp(i)))
                table[UNCORRECTED, slot] += pairs
                if border and place < serves and distance <= margin:
                    table[BORDER, slot] += pairs
                    served += pairs
                if translation:
                    table[TRANSLATION, slot] += pairs * translation_weight(dx, dy, *sides, overlap)
                if isotropic:
                    weight = 1.0
                    if distance > margin:
                        weight = isotropic_weight(distance, near, count, opening)
                    elif stepwise and count > 1 and near[1, 0] == 0:
                        weight = 4 / 3  # spatstat's, for coincident points in a corner
                    table[ISOTROPIC, slot] += pairs * weight
        if plain:  # the point was paired with itself
            table[plain_row, 0] -= own
            served -= own
        table[BORDER, serves] -= served
        table[BORDER_POINTS, 0] += own
        table[BORDER_POINTS, serves] -= own
    return table
