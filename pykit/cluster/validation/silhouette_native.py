"""The native engine of the silhouette."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.distance.metrics_kernels import distances_to
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.validation import silhouette_kernels as kernels
from pykit.cluster.validation.silhouette_kernels import STRIP, Cells, Means
from pykit.core.threads import run_split

# Two clusters this nearly as close may be tied, and only the order of addition tells them apart.
_TIED_WITHIN = 1e-11
_PAIRS_A_THREAD = 200_000
# Ctrl-C waits for the chunks under way.
_PAIRS_A_CHUNK = 10**9


def widths_and_neighbours(
    space: Space, codes: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Both are (L, n), like `codes`, which number each labelling's clusters from 0."""
    joint = distinct_rows(codes.T)
    merged = distinct_rows(np.column_stack([space.distinct().inverse, joint.inverse]))
    order = np.argsort(joint.inverse[merged.first], kind="stable")
    chosen, place = merged.first[order], np.empty_like(order)
    place[order] = np.arange(len(order))
    place = place[merged.inverse]

    totals = [np.bincount(labels + 1, weights)[1:].astype(np.float64) for labels in codes]
    offsets = np.cumsum([0, *map(len, totals)])
    cell_of, cell_codes = joint.inverse[chosen], codes.T[joint.first]
    cells = Cells(
        edges=np.searchsorted(cell_of, np.arange(len(joint) + 1)),
        clusters=np.ascontiguousarray(np.where(cell_codes < 0, -1, cell_codes + offsets[:-1])),
        cell_of=cell_of,
        weights=merged.totals(weights)[order],
        offsets=offsets,
        totals=np.concatenate(totals),
    )
    means = _measure(space.take(chosen), cells)
    _settle_ties(space, codes, weights, totals, chosen, means)

    # A row leaves itself out of its cluster: one of its copies, or all of it if it is lighter.
    itself = 1.0 if weights is None else np.minimum(weights, 1.0)
    widths = np.empty(codes.shape)
    for labelling, labels in enumerate(codes):
        others = totals[labelling][labels] - itself
        with np.errstate(divide="ignore", invalid="ignore"):
            a, b = means.own[labelling][place] / others, means.nearest[labelling][place]
            widths[labelling] = np.where((others > 0) & (a != b), (b - a) / np.maximum(a, b), 0)
    noise = codes < 0
    widths[noise] = np.nan
    return widths, np.where(noise, -1, means.neighbours.take(place, axis=1))


def _measure(space: Space, cells: Cells) -> Means:
    size, shape = len(space), (len(cells.offsets) - 1, len(space))
    means = Means(np.empty(shape), np.empty(shape), np.empty(shape), np.empty(shape, np.int64))

    def measure(start: int, stop: int) -> None:
        room = np.empty((len(cells.totals) + 2, STRIP))
        kernels.measure_strips(start, stop, space.rows, cells, room, means)

    grain, chunks = _PAIRS_A_THREAD // (size * STRIP) + 1, 4 + size**2 // _PAIRS_A_CHUNK
    run_split(measure, -(-size // STRIP), grain=grain, chunks_a_thread=chunks)
    return means


def _settle_ties(
    space: Space,
    codes: np.ndarray,
    weights: np.ndarray | None,
    totals: list[np.ndarray],
    chosen: np.ndarray,
    means: Means,
) -> None:
    """Where two clusters tie as a row's neighbour, add in row order to choose as R does."""
    tied = (means.following <= means.nearest * (1 + _TIED_WITHIN)) & (codes[:, chosen] >= 0)
    distances, bins = np.empty(len(space)), codes + 1
    for position in np.flatnonzero(tied.any(axis=0)):
        row = int(chosen[position])
        distances_to(space.rows, row, 0, len(space), distances)
        terms = distances if weights is None else distances * weights
        for labelling in np.flatnonzero(tied[:, position]):
            with np.errstate(invalid="ignore"):
                averages = np.bincount(bins[labelling], terms)[1:] / totals[labelling]
            averages[codes[labelling, row]] = np.nan
            means.neighbours[labelling, position] = np.nanargmin(averages)
