"""Counting close pairs by distance, with the weights of each edge correction.

No fast arithmetic here: on lattice data a distance often falls exactly on a break.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES
from pykit.spatial.summaries.strip_kernels import (
    Strips,
    first_above,
    gap_to,
    in_strips,
    stretch,
    strip_of,
)

Centre = tuple[float, float, float]  # x, y and weight
# The breaks, the first bin for each of some even steps, the reach, and how far in steps a break may
# be from its even place.
Bins = tuple[np.ndarray, np.ndarray, float, float]
# Room for the pairs, their bins, a stretch of each strip, and the near edges.
Work = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# The rows of `sum_pairs`' table. The isotropic and border rows hold what they add to the first, and
# the last has the centres' weight by the number of breaks that they serve at the border.
UNCORRECTED, ISOTROPIC, TRANSLATION, BORDER, CENTRES = range(5)
_PAIRS_AT_A_TIME = 512
_NEIGHBOURS_A_STRIP = 40
# acos(1 − t) / √t from 0 to 1, to 1e-13. Unlike the library's acos, a polynomial is vectorised.
_ARC_TERMS = (
    np.polynomial.Chebyshev.interpolate(
        lambda t: 2 * np.arcsin((t / 2) ** 0.5) / t**0.5, 15, (0, 1)
    )
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
    .copy()
)
_HEAVIEST = 100.0  # spatstat's cap on a weight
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
    return max(1.0, 2 * math.pi / max(opening, 2 * math.pi / _HEAVIEST))


@kernel(forceinline=True, refcounts=False)
def _shifted(across: float, up: float, overlap: np.ndarray) -> float:
    """A polygon's translation weight, for a shift by these shares of its sides."""
    size, half = len(overlap), len(overlap) / 2
    row, column = int(np.rint(up * half + half + 0.5)), int(np.rint(across * half + half + 0.5))
    share = overlap[min(max(row, 1), size) - 1, min(max(column, 1), size) - 1]
    return 1 / max(share, 1 / _HEAVIEST)


@kernel(forceinline=True, refcounts=False)
def _list_pairs(
    strips: Strips,
    centre: Centre,
    after: int,
    ring: tuple[float, float, float],
    shifts: bool,
    work: Work,
    count: int,
) -> int:
    """Append the centre's pairs with the places from `after` on, and give the new count.

    `ring` has the least and greatest squared distances, and the reach with some slack.
    """
    (px, py, own), (least, most, slack) = centre, ring
    (places, _, layout), (pairs, _, spans, _) = strips, work
    x, y, weights = places[0], places[1], places[2]
    lowest = strip_of(py if after else py - slack, layout)
    rows = strip_of(py + slack, layout) + 1 - lowest
    for row in range(rows):  # apart, so that their roots overlap
        half = math.sqrt(max(slack * slack - gap_to(py, lowest + row, layout) ** 2, 0.0))
        spans[row, 0], spans[row, 1] = stretch(strips, lowest + row, px - half, px + half)
    for row in range(rows):
        at, hi = max(spans[row, 0], after), spans[row, 1]
        left = lanes.counting(at - hi)
        while at < hi:
            dx, dy = lanes.load(x, at) - px, lanes.load(y, at) - py
            squares = dx * dx + dy * dy
            close = (squares >= least) & (squares <= most) & (left < 0)
            lanes.store_flagged(pairs[0], count, squares, close)
            lanes.store_flagged(pairs[1], count, own * lanes.load(weights, at), close)
            if shifts:
                lanes.store_flagged(pairs[2], count, dx, close)
                lanes.store_flagged(pairs[3], count, dy, close)
            count, at, left = count + lanes.flagged(close), at + LANES, left + LANES
    return count


@kernel(forceinline=True, refcounts=False)
def _place(squares: np.ndarray, bins_by: Bins, bins: np.ndarray) -> None:
    """Turn squares into distances, and find their bins: with no `guesses`, by even steps."""
    breaks, guesses, _, doubt = bins_by
    last = len(breaks) - 1
    first, step, scale = breaks[0], breaks[-1] / last, (len(guesses) - 1) / breaks[-1]
    per_length = last / (breaks[-1] - first)
    for start in range(0, len(squares), LANES):
        distances = lanes.root(lanes.load(squares, start))
        lanes.store(squares, start, distances)
        steps = (distances - first) * per_length
        whole = lanes.floor(steps)
        lanes.store_whole(bins, start, lanes.lesser(lanes.greater(whole + 1, 0), last))
        if not lanes.flagged(lanes.size(steps - whole - 0.5) >= 0.5 - doubt):
            continue
        for k in range(np.uintp(start), np.uintp(min(start + LANES, len(squares)))):
            if not len(guesses):
                bins[k] = np.int32(np.ceil(squares[k] / step))
                continue
            at = guesses[np.uint32(min(squares[k] * scale, len(guesses) - 1.0))]
            at += (at < last) & (breaks[at] <= squares[k])
            while (at < last) & (breaks[at] <= squares[k]):
                at += 1
            bins[k] = at


@kernel(forceinline=True, refcounts=False)
def _add(
    sums: np.ndarray, distances: np.ndarray, weights: np.ndarray, bins: np.ndarray, ends: np.ndarray
) -> None:
    if len(sums) == 1:
        for k in range(len(distances)):
            sums[0, bins[k]] += weights[k]
        return
    for k in range(len(distances)):
        weight, offset = weights[k], distances[k] - ends[bins[k]]
        for power in range(len(sums)):
            sums[power, bins[k]] += weight
            weight *= offset


@kernel(forceinline=True, refcounts=False, fastmath={"contract"})
def _arcs(shares: Any) -> Any:
    """acos(1 − share), or 0 for a negative share."""
    shares = lanes.greater(shares, 0.0)
    squares, odd, even = shares * shares, lanes.spread(_ARC_TERMS[0]), lanes.spread(_ARC_TERMS[1])
    for k in range(2, len(_ARC_TERMS), 2):
        odd, even = odd * squares + _ARC_TERMS[k], even * squares + _ARC_TERMS[k + 1]
    return (odd * shares + even) * lanes.root(shares)


@kernel(refcounts=False, fastmath={"contract"})
def _surplus_in_corner(
    distances: np.ndarray, weights: np.ndarray, near: float, far: float, reach: float
) -> None:
    """Scale by the isotropic weight less 1, for circles that meet two adjacent sides at most."""
    for k in range(0, len(distances), LANES):
        radii = lanes.load(distances, k)
        if far < reach:
            inverses = 1 / radii
            arcs = _arcs((radii - near) * inverses) + _arcs((radii - far) * inverses)
            half_outside = (arcs + lanes.lesser(arcs, math.pi / 2)) * 0.5
        else:
            half_outside = _arcs((radii - near) / radii)
        lanes.store(weights, k, lanes.load(weights, k) * half_outside / (math.pi - half_outside))


@kernel
def strips_for(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, reach: float, area: float
) -> Strips:
    neighbours = len(x) * min(math.pi * reach**2 / area, 1.0)
    return in_strips(x, y, weights, reach / max(1.0, math.sqrt(neighbours / _NEIGHBOURS_A_STRIP)))[
        0
    ]


@kernel
def sum_patterns(
    centres: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    targets: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    same: bool,
    area: float,
    bins_by: Bins,
    wanted: tuple[bool, bool, bool],
    geometry: tuple[np.ndarray, np.ndarray, np.ndarray],
    tables: np.ndarray,
) -> None:
    """`sum_pairs` for each pattern of a batch, which is given as x, y, weights and ends."""
    (x, y, w, ends), (to_x, to_y, to_w, to_ends), reach = centres, targets, bins_by[2]
    for k in range(len(tables)):
        own, theirs = slice(ends[k], ends[k + 1]), slice(to_ends[k], to_ends[k + 1])
        if len(x[own]) and len(to_x[theirs]):
            strips = strips_for(to_x[theirs], to_y[theirs], to_w[theirs], reach, area)
            places = strips[0] if same else strips_for(x[own], y[own], w[own], reach, area)[0]
            count = places.shape[1] - LANES
            sum_pairs(0, count, places, strips, same, bins_by, wanted, geometry, tables[k])


@kernel
def sum_pairs(
    start: int,
    stop: int,
    centres: np.ndarray,
    strips: Strips,
    same: bool,
    bins_by: Bins,
    wanted: tuple[bool, bool, bool],
    geometry: tuple[np.ndarray, np.ndarray, np.ndarray],
    table: np.ndarray,
) -> None:
    """Add up, by row, power and bin, weight × (distance − bin's end) ** power over ordered pairs.

    With `same`, the centres are the strips' own places, and each pair is listed once. `wanted`
    flags the isotropic, translation and border rows.
    """
    room = strips[0].shape[1] + _PAIRS_AT_A_TIME + LANES
    bins, spans = np.empty(room, np.uint32), np.empty((strips[2][5], 2), np.intp)
    work = np.zeros((4, room)), bins, spans, np.empty_like(geometry[0])
    _all_pairs(start, stop, centres, strips, same, bins_by, wanted, geometry, work, table)
    if wanted[0] or wanted[2]:
        _at_the_edge(start, stop, centres, strips, same, bins_by, wanted, geometry, work, table)


@kernel(refcounts=False)
def _all_pairs(
    start: int,
    stop: int,
    centres: np.ndarray,
    strips: Strips,
    same: bool,
    bins_by: Bins,
    wanted: tuple[bool, bool, bool],
    geometry: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: Work,
    table: np.ndarray,
) -> None:
    (breaks, guesses, reach, _), (_, frame, overlap), (pairs, bins, _, _) = bins_by, geometry, work
    width, height, count = frame[2] - frame[0], frame[3] - frame[1], 0
    most = reach * reach if len(guesses) else np.nextafter(reach * reach, 0.0)
    ring = 0.0, most, reach * (1 + 1e-6)
    for i in range(start, stop):
        centre = centres[0, i], centres[1, i], centres[2, i] * (1 + same)
        if same and centres[2, i] ** 2 != centres[3, i]:  # duplicates
            pairs[0, count] = pairs[2, count] = pairs[3, count] = 0.0
            pairs[1, count], count = centres[2, i] ** 2 - centres[3, i], count + 1
        if wanted[1]:
            count = _list_pairs(strips, centre, same * (i + 1), ring, True, work, count)
        else:
            count = _list_pairs(strips, centre, same * (i + 1), ring, False, work, count)
        if count < _PAIRS_AT_A_TIME and i < stop - 1:
            continue
        distances, weights, across, up = pairs[0, :count], pairs[1], pairs[2], pairs[3]
        _place(distances, bins_by, bins)
        _add(table[UNCORRECTED], distances, weights, bins, breaks)
        if wanted[1]:
            if overlap.size:
                for k in range(count):
                    there = _shifted(across[k] / width, up[k] / height, overlap)
                    back = _shifted(-across[k] / width, -up[k] / height, overlap) if same else there
                    weights[k] *= (there + back) / 2
            else:
                for k in range(count):
                    shared = (width - abs(across[k])) * (height - abs(up[k]))
                    weights[k] *= width * height / max(shared, width * height / _HEAVIEST)
            _add(table[TRANSLATION], distances, weights, bins, breaks)
        count = 0


@kernel(refcounts=False)
def _at_the_edge(
    start: int,
    stop: int,
    centres: np.ndarray,
    strips: Strips,
    same: bool,
    bins_by: Bins,
    wanted: tuple[bool, bool, bool],
    geometry: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: Work,
    table: np.ndarray,
) -> None:
    """What the isotropic and border corrections change, for centres in reach of the edge."""
    (breaks, guesses, reach, _), (edges, frame, _), (pairs, bins, _, near) = bins_by, geometry, work
    size, stepwise, slack = len(breaks), not len(guesses), reach * (1 + 1e-6)
    most = np.nextafter(reach * reach, 0.0) if stepwise else reach * reach
    for i in range(start, stop):
        px, py, own = centre = centres[0, i], centres[1, i], centres[2, i]
        across, up = min(px - frame[0], frame[2] - px), min(py - frame[1], frame[3] - py)
        margin, opening = (
            place_in_window(px, py, edges, reach) if len(edges) else (min(across, up), 0.0)
        )
        if margin > slack:
            table[CENTRES, 0, size] += own
            continue
        least = 0.0 if wanted[2] else max(margin * margin * (1 - 1e-9), 1e-300)
        count = _list_pairs(strips, centre, 0, (least, most, slack), False, work, 0)
        distances, weights = pairs[0, :count], pairs[1]
        _place(distances, bins_by, bins)
        if wanted[2]:
            # This point is a centre for the first `serves` breaks.
            serves = math.ceil(margin / (breaks[-1] / (size - 1)))
            serves = min(serves if stepwise else first_above(breaks, 0, size, margin) + 1, size)
            table[CENTRES, 0, serves] += own
            for k in range(count):
                pair = weights[k] - (centres[3, i] if same and not distances[k] else 0.0)
                counts = bins[k] < serves and distances[k] <= margin
                table[BORDER, 0, serves if counts else bins[k]] -= pair
                if not distances[k]:
                    distances[k], weights[k] = reach, 0.0
        if not wanted[0]:
            continue
        if len(edges):
            listed = near_edges(px, py, edges, slack, near)
            for k in range(count):
                share = isotropic_weight(distances[k], near, listed, opening)
                weights[k] *= share - 1 if distances[k] > margin else 0.0
        else:
            _surplus_in_corner(distances, weights, margin, max(across, up), slack)
        _add(table[ISOTROPIC], distances, weights, bins, breaks)
        if stepwise and same and across == up == 0:  # spatstat weighs duplicates in a corner by 4/3
            table[ISOTROPIC, 0, 0] += (own * own - centres[3, i]) / 3
