"""AGNES and DIANA, of Kaufman and Rousseeuw (1990), on condensed distances.

Ties fall as in R's cluster package, which differs from `hclust` in its rules and its rounding.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.threads import kernel

AVERAGE, SINGLE, COMPLETE, WARD, WEIGHTED, FLEXIBLE, GENERAL_AVERAGE = range(7)
# Running sums of distances are this near to R's, as a share of the cluster's diameter.
_ROUNDING = 1e-9


@kernel(refcounts=False, forceinline=True)
def _offset(row: int, size: int) -> int:
    """Add a later row to this for the pair's place in the condensed vector."""
    return (row * (2 * size - row - 3) >> 1) - 1


@kernel(refcounts=False, forceinline=True)
def _place(a: int, b: int, size: int) -> int:
    return _offset(min(a, b), size) + max(a, b)


@kernel(refcounts=False, forceinline=True)
def _joined(
    linkage: int, terms: np.ndarray, a: float, b: float, gap: float, na: float, nb: float, nc: float
) -> float:
    """The dissimilarity of a cluster, at `a` and `b` from two others, to their union."""
    if linkage == AVERAGE:
        return na / (na + nb) * a + nb / (na + nb) * b
    if linkage == SINGLE:
        return min(a, b)
    if linkage == COMPLETE:
        return max(a, b)
    if linkage == WARD:
        total = na + nb + nc
        return math.sqrt(
            (na + nc) / total * a * a + (nb + nc) / total * b * b - nc / total * gap * gap
        )
    if linkage == WEIGHTED:
        return (a + b) / 2
    one, other = terms[0], terms[1]
    if linkage == GENERAL_AVERAGE:
        one, other = one * na / (na + nb), other * nb / (na + nb)
    return one * a + other * b + terms[2] * gap + terms[3] * abs(a - b)


@kernel
def _last_least(
    distances: np.ndarray, shift: int, rows: np.ndarray, floor: float
) -> tuple[Any, float]:
    """The last of the nearest `rows`, and its distance, which is known to be `floor` or more."""
    best, least = -1, np.inf
    for at in range(len(rows) - 1, -1, -1):
        distance = distances[np.uint64(shift + rows[at])]
        if distance < least:
            best, least = rows[at], distance
            if least <= floor:
                break
    return best, least


@kernel
def nest(
    distances: np.ndarray, linkage: int, terms: np.ndarray, pairs: np.ndarray, heights: np.ndarray
) -> None:
    """Merge the last of the closest pairs until one cluster is left.

    A cluster lives in the row of its first member, and remembers its nearest among later rows.
    """
    size = len(heights) + 1
    rows, sizes = np.arange(size), np.ones(size)
    nearest, gaps = np.empty(size, np.int64), np.empty(size)
    for row in range(size):
        nearest[row], gaps[row] = _last_least(
            distances, _offset(row, size), rows[row + 1 :], -np.inf
        )
    for step in range(size - 1):
        count, kept = size - step - 1, rows[0]
        for row in rows[:count]:
            kept = row if gaps[row] <= gaps[kept] else kept
        gone, gap = nearest[kept], gaps[kept]
        pairs[step, 0], pairs[step, 1], heights[step] = kept, gone, gap
        if gone < 0:  # the formula gave no number
            return
        for at in range(np.searchsorted(rows[: count + 1], gone), count):
            rows[at] = rows[at + 1]
        for row in rows[:count]:
            if row != kept:
                place = _place(row, kept, size)
                a, b = distances[place], distances[_place(row, gone, size)]
                distances[place] = _joined(
                    linkage, terms, a, b, gap, sizes[kept], sizes[gone], sizes[row]
                )
        sizes[kept] += sizes[gone]
        for at in range(np.searchsorted(rows[:count], gone)):
            row = rows[at]
            new = distances[_offset(row, size) + kept] if row < kept else np.inf
            if new < gaps[row] or (new == gaps[row] and kept >= nearest[row]):
                nearest[row], gaps[row] = kept, new
            elif nearest[row] == kept or nearest[row] == gone:
                floor, later = -np.inf if row == kept else gaps[row], rows[at + 1 : count]
                nearest[row], gaps[row] = _last_least(distances, _offset(row, size), later, floor)


@kernel
def divide(distances: np.ndarray, order: np.ndarray, banner: np.ndarray) -> None:
    """Split every cluster, each a sorted stretch of `order`, and note its diameter at the cut."""
    size = len(order)
    waiting = [(0, size)]
    while waiting:
        start, stop = waiting.pop()
        rows = order[start:stop]
        sums, diameter = _sums_and_diameter(distances, size, rows)
        if diameter == 0:  # the rows leave one by one, in order
            banner[start : stop - 1] = 0.0
            continue
        left = _splinter(distances, size, rows, sums, _ROUNDING * diameter)
        first, second = rows[left == left[0]], rows[left != left[0]]
        cut = start + len(first)
        order[start:cut], order[cut:stop], banner[cut - 1] = first, second, diameter
        waiting.append((start, cut))
        waiting.append((cut, stop))


@kernel(fastmath={"reassoc", "nnan", "nsz"})
def _sums_and_diameter(distances: np.ndarray, size: int, rows: np.ndarray) -> tuple[Any, float]:
    sums, diameter = np.zeros(len(rows)), 0.0
    for i in range(len(rows) - 1):
        shift, later, theirs, own = _offset(rows[i], size), rows[i + 1 :], sums[i + 1 :], 0.0
        for j in range(len(later)):
            distance = distances[np.uint64(shift + later[j])]
            own += distance
            theirs[j] += distance
            diameter = max(diameter, distance)
        sums[i] += own
    return sums, diameter


@kernel
def _splinter(
    distances: np.ndarray, size: int, rows: np.ndarray, sums: np.ndarray, slack: float
) -> np.ndarray:
    """Which rows leave: first the most remote, then each that is nearest to those that left."""
    count = len(rows)
    left, to_left, scores = np.zeros(count, np.bool_), np.zeros(count), np.empty(count)
    for moved in range(count - 1):
        top, inner, outer = -np.inf, 1 / (count - moved - 1), 1 / max(moved, 1)
        for i in range(count):
            scores[i] = -np.inf if left[i] else (sums[i] - to_left[i]) * inner - to_left[i] * outer
            top = max(top, scores[i])
        if top < -slack:
            break
        best, contenders = int(np.argmax(scores)), np.flatnonzero(scores >= top - slack)
        if len(contenders) > 1 or top <= slack:
            top = -np.inf
            for contender in contenders:
                i = int(contender)
                score = _score(distances, size, rows, left, i, moved)
                if score > top:
                    best, top = i, score
            if moved and top <= 0:
                break
        left[best] = True
        for i in range(count):
            if not left[i]:
                to_left[i] += distances[_place(rows[i], rows[best], size)]
    return left


@kernel
def _score(
    distances: np.ndarray, size: int, rows: np.ndarray, left: np.ndarray, i: int, moved: int
) -> float:
    """How much nearer a row is to those that left, added in R's order for the sake of ties."""
    inner = outer = 0.0
    for j in range(len(rows)):
        distance = 0.0 if j == i else distances[_place(rows[i], rows[j], size)]
        inner += 0.0 if left[j] else distance
        outer += distance if left[j] else 0.0
    return inner / (len(rows) - moved - 1) - outer / moved if moved else inner


@kernel
def fill_cophenetic(
    start: int,
    stop: int,
    order: np.ndarray,
    steps: np.ndarray,
    heights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Two leaves first meet at the latest of the `steps` that join the neighbours between them."""
    size = len(order)
    by_row = np.empty(size)
    places = np.argsort(order)
    for row in range(start, stop):
        latest = 0
        for place in range(places[row] + 1, size):
            latest = max(latest, steps[place - 1])
            by_row[order[place]] = heights[latest]
        latest = 0
        for place in range(places[row] - 1, -1, -1):
            latest = max(latest, steps[place])
            by_row[order[place]] = heights[latest]
        shift = _offset(row, size)
        for other in range(row + 1, size):
            out[shift + other] = by_row[other]
