"""Counting censored distances between breaks."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.threads import kernel
from pykit.spatial.neighbours.sweep_kernels import corner_sources, swept_distances

_AT_A_TIME = 512


@kernel
def _by_place(values: np.ndarray, fenced: np.ndarray) -> np.ndarray:
    """Counts by twice the number of breaks up to a value, less 1 if it is on the last of those."""
    counts, guesses = np.zeros(2 * len(fenced) - 2, np.int64), np.empty(_AT_A_TIME, np.uint32)
    scale, most, one = (len(fenced) - 3) / fenced[-2], len(fenced) - 2.0, np.uintp(1)
    for start in range(0, len(values), _AT_A_TIME):
        some = values[start : start + _AT_A_TIME]
        for i in range(len(some)):  # right for even steps, but for rounding
            guesses[i] = np.int32(min(some[i] * scale + 1, most))
        for i in range(len(some)):
            at: Any = np.uintp(guesses[i])
            while fenced[at + one] <= some[i]:
                at += one
            while fenced[at] > some[i]:
                at -= one
            counts[at + at - np.uintp(fenced[at] == some[i])] += 1
    return counts


@kernel
def _fenced(r: np.ndarray) -> np.ndarray:
    fenced = np.empty(len(r) + 2)
    fenced[0], fenced[1:-1], fenced[-1] = -np.inf, r, np.nan
    return fenced


@kernel
def _tally(
    found: np.ndarray, margins: np.ndarray, edge: np.ndarray, fenced: np.ndarray, counts: np.ndarray
) -> None:
    """Add one pattern's six counts. `edge` has all its margins by place."""
    hidden, size = np.empty(len(found), np.uint32), np.uintp(0)
    for i in range(len(found)):
        hidden[size] = i
        size += np.uintp(found[i] > margins[i])
    own, own_hidden = _by_place(found, fenced), _by_place(found[hidden[:size]], fenced)
    edge_hidden = _by_place(margins[hidden[:size]], fenced)
    for place in range(len(own) - 1):
        above, at, seen = (place + 1) // 2, place // 2, own[place] - own_hidden[place]
        counts[0, above] += seen
        counts[1, above] += seen + edge_hidden[place]
        counts[2, above] += edge[place] - edge_hidden[place]
        counts[3, above] += edge[place]
        counts[4, at] += seen
        counts[5, at] += own[place]


@kernel
def tallies(found: np.ndarray, margins: np.ndarray, ends: np.ndarray, r: np.ndarray) -> np.ndarray:
    """For distances that are seen only up to their `margins`, six counts by the next break above.

    They are of the seen distances, the lesser of each two, the margins of the seen, and all
    margins; then, with one that is on a break counted at it, of the seen and of all distances.
    The first axis is of the patterns between `ends`.
    """
    counts, fenced = np.zeros((len(ends) - 1, 6, len(r) + 1), np.int64), _fenced(r)
    for k in range(len(counts)):
        own = slice(ends[k], ends[k + 1])
        _tally(found[own], margins[own], _by_place(margins[own], fenced), fenced, counts[k])
    return counts


@kernel
def swept_tallies(
    patterns: tuple[np.ndarray, np.ndarray, np.ndarray],
    centres: tuple[np.ndarray, np.ndarray],
    inside: np.ndarray,
    margins: np.ndarray,
    r: np.ndarray,
) -> np.ndarray:
    """`tallies` of the swept distances from the pixels `inside` to patterns of x, y and ends."""
    (x, y, ends), (across, up), fenced = patterns, centres, _fenced(r)
    counts, edge = np.zeros((len(ends) - 1, 6, len(r) + 1), np.int64), _by_place(margins, fenced)
    for k in range(len(counts)):
        px, py = x[ends[k] : ends[k + 1]], y[ends[k] : ends[k + 1]]
        found = swept_distances(px, py, across, up, corner_sources(px, py, across, up)).ravel()
        if len(inside) < len(found):
            found = found[inside]
        _tally(found, margins, edge, fenced, counts[k])
    return counts
