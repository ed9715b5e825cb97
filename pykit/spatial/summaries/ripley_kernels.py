"""Counting close pairs by distance, with the weights of each edge correction.

No fast arithmetic here: on lattice data a distance often falls exactly on a break.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES
from pykit.spatial.summaries.edge_kernels import (
    HEAVIEST,
    isotropic_weight,
    near_edges,
    place_in_window,
    shift_weight,
    surplus_in_corner,
)
from pykit.spatial.summaries.strip_kernels import (
    Strips,
    first_above,
    gather,
    in_strips,
)

Centre = tuple[float, float, float]  # x, y and weight
# The breaks, the first bin for each of some even steps, the reach, and how far in steps a break may
# be from its even place.
Bins = tuple[np.ndarray, np.ndarray, float, float]
# Room for the pairs, their bins, the gathered places and the near edges; and whether any of the
# places has a weight other than 1.
Work = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, bool]
# The rows of `sum_pairs`' table. The isotropic and border rows hold what they add to the first, and
# the last has the centres' weight by the number of breaks that they serve at the border.
UNCORRECTED, ISOTROPIC, TRANSLATION, BORDER, CENTRES = range(5)
_PAIRS_AT_A_TIME = 512
_NEIGHBOURS_A_STRIP = 30
_SLACK = 1e-6


@kernel(forceinline=True, refcounts=False)
def _list_pairs(
    near: np.ndarray,
    span: tuple[int, int],
    centre: Centre,
    ring: tuple[float, float],
    columns: int,
    pairs: np.ndarray,
    count: int,
) -> int:
    """Append the centre's pairs with a `span` of the gathered places, and give the new count.

    `ring` has the least and greatest squared distances. The `columns` to pick out are the squares;
    then the weights, unless all are 1; then the shifts.
    """
    (px, py, own), (least, most), first = centre, ring, count
    for at in range(span[0], span[1], LANES):
        dx, dy = lanes.load(near[0], at) - px, lanes.load(near[1], at) - py
        squares = dx * dx + dy * dy
        close = (squares >= least) & (squares <= most)
        lanes.store_flagged(pairs[0], count, squares, close)
        if columns > 1:
            lanes.store_flagged(pairs[1], count, own * lanes.load(near[2], at), close)
        if columns > 2:
            lanes.store_flagged(pairs[2], count, dx, close)
            lanes.store_flagged(pairs[3], count, dy, close)
        count += lanes.flagged(close)
    if columns == 1:
        _fill(pairs[1], first, count, own)
    return count


@kernel(forceinline=True, refcounts=False)
def _fill(values: np.ndarray, start: int, stop: int, value: float) -> None:
    for at in range(start, stop, LANES):
        lanes.store(values, at, lanes.spread(value))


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


@kernel
def strips_for(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, reach: float, area: float
) -> Strips:
    neighbours = len(x) * min(math.pi * reach**2 / area, 1.0)
    to_a_reach = max(1, round(math.sqrt(neighbours / _NEIGHBOURS_A_STRIP)))
    return in_strips(x, y, weights, reach * (1 + 2 * _SLACK) / to_a_reach)[0]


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
    bins, weighted = np.empty(room, np.uint32), (strips[0][2, :-LANES] != 1).any()
    work = np.zeros((4, room)), bins, np.zeros((3, room)), np.empty_like(geometry[0]), weighted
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
    (breaks, guesses, reach, _), (_, frame, overlap) = bins_by, geometry
    pairs, bins, near, _, weighted = work
    width, height, count = frame[2] - frame[0], frame[3] - frame[1], 0
    most = reach * reach if len(guesses) else np.nextafter(reach * reach, 0.0)
    ring, slack, first, end, gathered = (0.0, most), reach * (1 + _SLACK), start, start, 0
    for i in range(start, stop):
        if i == end:
            first = i
            end, gathered = gather(centres, i, stop, strips, same * (i + 1), slack, near)
        span = same * (i - first), gathered  # the other centres come first in `near`
        centre = centres[0, i], centres[1, i], centres[2, i] * (1 + same)
        if same and centres[2, i] ** 2 != centres[3, i]:  # duplicates
            pairs[0, count] = pairs[2, count] = pairs[3, count] = 0.0
            pairs[1, count], count = centres[2, i] ** 2 - centres[3, i], count + 1
        if wanted[1]:
            count = _list_pairs(near, span, centre, ring, 4, pairs, count)
        elif weighted:
            count = _list_pairs(near, span, centre, ring, 2, pairs, count)
        else:
            count = _list_pairs(near, span, centre, ring, 1, pairs, count)
        if count < _PAIRS_AT_A_TIME and i < stop - 1:
            continue
        distances, weights, across, up = pairs[0, :count], pairs[1], pairs[2], pairs[3]
        _place(distances, bins_by, bins)
        _add(table[UNCORRECTED], distances, weights, bins, breaks)
        if wanted[1]:
            if overlap.size:
                for k in range(count):
                    there = shift_weight(across[k] / width, up[k] / height, overlap)
                    back = (
                        shift_weight(-across[k] / width, -up[k] / height, overlap)
                        if same
                        else there
                    )
                    weights[k] *= (there + back) / 2
            else:
                for k in range(count):
                    shared = (width - abs(across[k])) * (height - abs(up[k]))
                    weights[k] *= width * height / max(shared, width * height / HEAVIEST)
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
    (breaks, guesses, reach, _), (edges, frame, _) = bins_by, geometry
    (pairs, bins, near, sides, weighted), count, end, gathered = work, 0, start, 0
    size, stepwise, slack = len(breaks), not len(guesses), reach * (1 + _SLACK)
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
        if i >= end:
            end, gathered = gather(centres, i, stop, strips, 0, slack, near)
        ring, first = (0.0 if wanted[2] else max(margin**2 * (1 - 1e-9), 1e-300), most), count
        if weighted:
            count = _list_pairs(near, (0, gathered), centre, ring, 2, pairs, count)
        else:
            count = _list_pairs(near, (0, gathered), centre, ring, 1, pairs, count)
        distances, weights = pairs[0, first:count], pairs[1, first:]
        _place(distances, bins_by, bins[first:])
        if wanted[2]:
            # This point is a centre for the first `serves` breaks.
            serves = math.ceil(margin / (breaks[-1] / (size - 1)))
            serves = min(serves if stepwise else first_above(breaks, 0, size, margin) + 1, size)
            table[CENTRES, 0, serves] += own
            for k, at in enumerate(bins[first:count]):
                pair = weights[k] - (centres[3, i] if same and not distances[k] else 0.0)
                table[BORDER, 0, serves if at < serves and distances[k] <= margin else at] -= pair
                if not distances[k]:
                    distances[k], weights[k] = reach, 0.0
        if not wanted[0]:
            count = 0
            continue
        if stepwise and same and across == up == 0:  # spatstat weighs duplicates in a corner by 4/3
            table[ISOTROPIC, 0, 0] += (own * own - centres[3, i]) / 3
        if len(edges):
            listed = near_edges(px, py, edges, slack, sides)
            for k in range(len(distances)):
                share = isotropic_weight(distances[k], sides, listed, opening)
                weights[k] *= share - 1 if distances[k] > margin else 0.0
        else:
            _fill(pairs[2], first, count, margin)
            _fill(pairs[3], first, count, max(across, up))
        if count >= _PAIRS_AT_A_TIME:
            _add_surplus(count, work, breaks, not len(edges), table)
            count = 0
    _add_surplus(count, work, breaks, not len(edges), table)


@kernel(refcounts=False)
def _add_surplus(
    count: int, work: Work, breaks: np.ndarray, in_corner: bool, table: np.ndarray
) -> None:
    pairs, bins = work[:2]
    if in_corner:
        surplus_in_corner(pairs, count)
    _add(table[ISOTROPIC], pairs[0, :count], pairs[1], bins, breaks)
