"""Sums over close pairs of weighted points, by distance and by edge correction."""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel
from pykit.spatial.summaries.ripley_kernels import (
    BORDER,
    ISOTROPIC,
    TRANSLATION,
    UNCORRECTED,
    first_above,
    isotropic_weight,
    near_edges,
    place_in_window,
    translation_weight,
)

_GUESSES_A_BREAK = 4


@kernel(forceinline=True)
def _add(table: np.ndarray, row: int, place: int, weight: float, offset: float) -> None:
    for power in range(table.shape[2]):
        table[row, place, power] += weight
        weight *= offset


@kernel
def pair_moments(
    start: int,
    stop: int,
    centres: np.ndarray,
    serves: np.ndarray,
    others: np.ndarray,
    same: bool,
    strips: tuple[np.ndarray, float, float],
    breaks: np.ndarray,
    reach: float,
    stepwise: bool,
    powers: int,
    wanted: tuple[bool, bool, bool],
    geometry: tuple[np.ndarray, tuple[float, float], np.ndarray],
) -> np.ndarray:
    """For each correction, bin and power, the sum of weight × (distance − bin's end) ** power.

    `centres` and `others` have rows x, y, weight and the sum of squared weights at each place.
    `others` are sorted by strip and then by x, and `strips` has their starts, the lowest y and the
    height. Under the border correction a centre counts in the first `serves` bins.
    """
    isotropic, translation, border = wanted
    edges, sides, overlap = geometry
    strip_starts, bottom, height = strips
    x, y, size, slack = others[0], others[1], len(breaks), reach * (1 + 1e-9)
    table, near = np.zeros((4, size + 1, powers)), np.empty((len(edges), 6))
    scale, step = _GUESSES_A_BREAK * size / slack, breaks[-1] / (size - 1)
    guesses = np.empty(_GUESSES_A_BREAK * size + 1, np.int64)
    for at in range(len(guesses)):
        guesses[at] = first_above(breaks, 0, size - 1, (at - 0.001) / scale)
    for i in range(start, stop):
        px, py, own = centres[0, i], centres[1, i], centres[2, i]
        margin, opening = place_in_window(px, py, edges, reach)
        count = near_edges(px, py, edges, slack, near) if isotropic and margin <= slack else 0
        lowest = max(math.floor((py - slack - bottom) / height), 0)
        highest = min(math.floor((py + slack - bottom) / height), len(strip_starts) - 2)
        for strip in range(lowest, highest + 1):
            gap = max(abs(bottom + (strip + 0.5) * height - py) - 0.501 * height, 0.0)
            half = math.sqrt(max(slack * slack - gap * gap, 0.0)) + 1e-6 * reach
            lo = first_above(x, strip_starts[strip], strip_starts[strip + 1], px - half)
            for j in range(lo, first_above(x, lo, strip_starts[strip + 1], px + half)):
                dx, dy = x[j] - px, y[j] - py
                square = dx * dx + dy * dy
                if square > reach * reach or (stepwise and square == reach * reach):
                    continue
                distance = math.sqrt(square)
                if stepwise:
                    place = min(math.ceil(distance / step), size - 1)
                else:
                    place = guesses[int(distance * scale)]
                    while place < size - 1 and breaks[place] <= distance:
                        place += 1
                pairs = own * others[2, j] - (centres[3, i] if same and j == i else 0.0)
                offset = distance - breaks[place]
                _add(table, UNCORRECTED, place, pairs, offset)
                if border and place < serves[i] and distance <= margin:
                    table[BORDER, place, 0] += pairs
                    table[BORDER, serves[i], 0] -= pairs
                if translation:
                    weight = translation_weight(dx, dy, sides[0], sides[1], overlap)
                    _add(table, TRANSLATION, place, pairs * weight, offset)
                if isotropic:
                    weight = 1.0
                    if distance > margin:
                        weight = isotropic_weight(distance, near, count, opening)
                    _add(table, ISOTROPIC, place, pairs * weight, offset)
    return table


@kernel
def epanechnikov_sums(
    moments: np.ndarray, breaks: np.ndarray, r: np.ndarray, half_width: float
) -> np.ndarray:
    """At each r the sums of K(u) and of u K(u), for u = (r − distance) / half_width.

    The kernel is a polynomial, so four moments give them exactly if each r ± half_width is a break.
    """
    sums = np.zeros((2, len(r)))
    for k in range(len(r)):
        first = first_above(breaks, 0, len(breaks), r[k] - half_width)
        for at in range(first, first_above(breaks, 0, len(breaks), r[k] + half_width)):
            v, m0, m1 = (
                (r[k] - breaks[at]) / half_width,
                moments[at, 0],
                moments[at, 1] / half_width,
            )
            m2, m3 = moments[at, 2] / half_width**2, moments[at, 3] / half_width**3
            sums[0, k] += m0 * (1 - v * v) + 2 * v * m1 - m2
            sums[1, k] += m0 * (v - v**3) + m1 * (3 * v * v - 1) - 3 * v * m2 + m3
    return 0.75 / half_width * sums
