"""The k-means algorithms of Lloyd and MacQueen, and the steps that all three share.

Sums run in R's order, because on tied data the last bit decides where a row goes.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from pykit.cluster.vector_kernels import eight_squares, two_least
from pykit.core.threads import kernel
from pykit.core.threads.lanes import LANES

# The relative allowance for rounding in a bound on a distance.
MARGIN = 1e-11
_EPSILON = 2.0**-52
# Lloyd's steps measure this many rows before judging any, so that the processor overlaps them.
_BATCH = 32


class Clusters(NamedTuple):
    """The working state of k clusters in p dimensions."""

    centres: np.ndarray  # (k, p)
    panels: np.ndarray  # (ceil(k / 8), p, 8): the centres again, laid out for `eight_squares`
    squares: np.ndarray  # (8 ceil(k / 8),): from the row last measured to each centre
    totals: np.ndarray  # (k,) of weight
    counts: np.ndarray  # (k,) of rows


def clusters_at(centres: np.ndarray) -> Clusters:
    k, width = centres.shape
    groups = -(-k // LANES)
    # Spare room keeps the arrays that different threads write off each other's cache lines.
    room = np.zeros((groups * LANES * (width + 1) + 3 * LANES) + k * (width + 2))
    room = room[-room.ctypes.data % 64 // 8 :]
    edges = itertools.accumulate([0, groups * LANES * width, groups * LANES, k * width, k, k])
    panels, squares, own, totals, counts = (room[a:b] for a, b in itertools.pairwise(edges))
    own[:], panels[:] = centres.ravel(), np.inf  # no row is near a lane without a centre
    return Clusters(
        own.reshape(k, width), panels.reshape(groups, width, LANES), squares, totals, counts
    )


@kernel(refcounts=False, forceinline=True)
def add_multiple(sums: np.ndarray, to: int, values: np.ndarray, row: int, factor: float) -> None:
    for c in range(values.shape[1]):
        sums[to, c] += factor * values[row, c]


@kernel(refcounts=False, forceinline=True, fastmath={"reassoc", "contract"})
def rough_square(values: np.ndarray, row: int, centres: np.ndarray, cluster: int) -> float:
    """A squared distance, added in whatever order is fastest."""
    total = 0.0
    for c in range(values.shape[1]):
        step = values[row, c] - centres[cluster, c]
        total += step * step
    return total


@kernel(refcounts=False)
def publish(clusters: Clusters, cluster: int) -> None:
    """Copy a centre to the panels."""
    for c in range(clusters.centres.shape[1]):
        clusters.panels[cluster // LANES, c, cluster % LANES] = clusters.centres[cluster, c]


@kernel(refcounts=False, forceinline=True)
def measure(values: np.ndarray, row: int, clusters: Clusters, squares: np.ndarray) -> None:
    for panel in range(len(clusters.panels)):
        eight_squares(values, row, clusters.panels, panel, squares)


@kernel(refcounts=False, forceinline=True)
def two_nearest(values: np.ndarray, row: int, clusters: Clusters) -> tuple[int, float, int, float]:
    """The nearest centre and the next, with their squared distances. The first wins a tie."""
    measure(values, row, clusters, clusters.squares)
    return _two_least_of(clusters.squares)


@kernel(refcounts=False, forceinline=True)
def _two_least_of(squares: np.ndarray) -> tuple[int, float, int, float]:
    first, least, second, following = two_least(squares, 0)
    for panel in range(1, len(squares) // LANES):
        best, square, runner_up, next_square = two_least(squares, panel)
        if square < least:
            second, following = (runner_up, next_square) if next_square < least else (first, least)
            first, least = best, square
        elif square < following:
            second, following = best, square
    return first, least, second, following


@kernel(refcounts=False)
def assign(
    start: int, stop: int, values: np.ndarray, clusters: Clusters, labels: np.ndarray
) -> None:
    for cluster in range(len(clusters.centres)):
        publish(clusters, cluster)
    for row in range(start, stop):
        labels[row] = two_nearest(values, row, clusters)[0]


@kernel(refcounts=False)
def average(
    values: np.ndarray, weights: np.ndarray, labels: np.ndarray, clusters: Clusters
) -> None:
    """Put each centre at the mean of its rows; that of an empty cluster becomes NaN."""
    centres, totals, counts = clusters.centres, clusters.totals, clusters.counts
    k, width = centres.shape
    for cluster in range(k):
        totals[cluster] = counts[cluster] = 0.0
        for c in range(width):
            centres[cluster, c] = 0.0
    for row in range(len(values)):
        cluster, weight = labels[row], weights[row]
        totals[cluster] += weight
        counts[cluster] += 1
        add_multiple(centres, cluster, values, row, weight)
    for cluster in range(k):
        for c in range(width):
            centres[cluster, c] /= totals[cluster]
        publish(clusters, cluster)


@kernel(refcounts=False, fastmath={"reassoc", "contract"})
def rough_objective(
    values: np.ndarray, weights: np.ndarray, labels: np.ndarray, clusters: Clusters
) -> float:
    """The within-cluster sum of squares, added in whatever order is fastest."""
    total = 0.0
    for row in range(len(values)):
        total += weights[row] * rough_square(values, row, clusters.centres, labels[row])
    return total


@kernel(refcounts=False)
def within_squares(
    values: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    by_column: bool,
    out: np.ndarray,
) -> None:
    """Add up each cluster's squares as R does: by column for Hartigan-Wong, else by row."""
    size, width = values.shape
    if by_column:
        for c in range(width):
            for row in range(size):
                step = values[row, c] - centres[labels[row], c]
                out[labels[row]] += weights[row] * (step * step)
        return
    for row in range(size):
        cluster, total = labels[row], out[labels[row]]
        for c in range(width):
            step = values[row, c] - centres[cluster, c]
            total += weights[row] * (step * step)
        out[cluster] = total


@kernel(refcounts=False)
def macqueen(
    values: np.ndarray, weights: np.ndarray, clusters: Clusters, labels: np.ndarray, max_iter: int
) -> int:
    """From a first partition, move each row to its nearest centre and both centres at once.

    Returns the number of passes, which is `max_iter` + 1 if rows still moved in the last.
    """
    centres, totals, counts = clusters.centres, clusters.totals, clusters.counts
    for iteration in range(1, max_iter + 1):
        moved = False
        for row in range(len(values)):
            old, new = np.int64(labels[row]), two_nearest(values, row, clusters)[0]
            if new == old:
                continue
            moved, labels[row], weight = True, new, weights[row]
            counts[old] -= 1
            counts[new] += 1
            totals[old] = totals[old] - weight if counts[old] else 0.0
            totals[new] += weight
            for c in range(values.shape[1]):
                centres[old, c] += weight * (centres[old, c] - values[row, c]) / totals[old]
                centres[new, c] += weight * (values[row, c] - centres[new, c]) / totals[new]
            publish(clusters, old)
            publish(clusters, new)
        if not moved:
            return iteration
    return max_iter + 1


class Running(NamedTuple):
    """What Lloyd's algorithm carries from step to step, for m distinct rows."""

    labels: np.ndarray  # (m,), -1 at first
    leads: np.ndarray  # (m,): the label stands until its cluster's `drift` reaches this
    queue: np.ndarray  # (m,): room for the rows to measure again
    drift: np.ndarray  # (k,): how far all the moves so far can have cut a member's lead
    moves: np.ndarray  # (k,): each centre's last move
    sums: np.ndarray  # (k, p)
    totals: np.ndarray  # (k,)
    counts: np.ndarray  # (k,)
    squares: np.ndarray  # for each row of a batch, as in `Clusters`


def running_for(size: int, k: int, width: int) -> Running:
    drift, moves, totals, counts = np.zeros((4, k))
    labels, leads, queue = np.full(size, -1, np.int32), np.empty(size), np.empty(size, np.int64)
    sums, squares = np.zeros((k, width)), np.empty((_BATCH, k + -k % LANES))
    return Running(labels, leads, queue, drift, moves, sums, totals, counts, squares)


@kernel(refcounts=False)
def lloyd(
    values: np.ndarray,
    weights: np.ndarray,
    inverse: np.ndarray,
    distinct: np.ndarray,
    shares: np.ndarray,
    reach: float,
    clusters: Clusters,
    running: Running,
    labels: np.ndarray,
    max_iter: int,
) -> int:
    """Lloyd's steps on the `distinct` rows, of weights `shares`; returns as `macqueen` does.

    A row is measured again only when the centres have moved enough to threaten its lead over
    the next nearest (Hamerly 2010). Centres come from running sums, which can be `doubt` away
    from R's; a row whose lead is that small has R's centres computed for it from all `values`.
    `reach` bounds the length of any row.
    """
    own, leads, queue, drift = running.labels, running.leads, running.queue, running.drift
    for cluster in range(len(drift)):
        publish(clusters, cluster)
    doubt, transfers = 0.0, 0
    for iteration in range(1, max_iter + 1):
        queued = 0
        for row in range(len(distinct)):
            queue[queued] = row
            queued += iteration == 1 or not leads[row] > drift[own[row]] + 4 * doubt
        moved, exact = 0, iteration == 1
        for position in range(queued):
            row, line = queue[position], position % _BATCH
            if not line:
                for ahead in range(min(_BATCH, queued - position)):
                    measure(distinct, queue[position + ahead], clusters, running.squares[ahead])
            new, least, _, following = _two_least_of(running.squares[line])
            lead = math.sqrt(following) * (1 - MARGIN) - math.sqrt(least) * (1 + MARGIN)
            if not lead > 4 * doubt:
                if not exact:
                    _spread(own, inverse, labels)
                    average(values, weights, labels, clusters)
                new, exact = two_nearest(distinct, row, clusters)[0], True
            leads[row] = lead - 4 * doubt + drift[new] * (1 - MARGIN)
            # Labels must stay the last step's until all are measured, so moves wait here.
            queue[moved] = row << 32 | new
            moved += new != own[row]
        if not moved:
            return iteration
        for position in range(moved):
            _move(distinct, shares, queue[position], running)
        for cluster in range(len(drift)):
            drift[cluster] += 2 * doubt if exact else 0.0  # the jump to R's centres
        transfers += moved
        doubt = _EPSILON * reach * (len(values) + transfers * _recentre(clusters, running))
    return max_iter + 1


@kernel(refcounts=False)
def _spread(own: np.ndarray, inverse: np.ndarray, labels: np.ndarray) -> None:
    for row in range(len(labels)):
        labels[row] = own[inverse[row]]


@kernel(refcounts=False, forceinline=True)
def _move(distinct: np.ndarray, shares: np.ndarray, move: int, running: Running) -> None:
    row, new = move >> 32, move & 0xFFFFFFFF
    old, share = running.labels[row], shares[row]
    running.labels[row] = new
    running.counts[new] += 1
    running.totals[new] += share
    add_multiple(running.sums, new, distinct, row, share)
    if old >= 0:
        running.counts[old] -= 1
        running.totals[old] -= share
        add_multiple(running.sums, old, distinct, row, -share)


@kernel(refcounts=False)
def _recentre(clusters: Clusters, running: Running) -> float:
    """Move the centres to the running means; returns all weight over the lightest cluster's."""
    k, width = clusters.centres.shape
    total, lightest, largest, second = 0.0, math.inf, 0.0, 0.0
    for cluster in range(k):
        square = 0.0
        for c in range(width):
            mean = running.sums[cluster, c] / running.totals[cluster]
            square += (mean - clusters.centres[cluster, c]) ** 2
            clusters.centres[cluster, c] = mean if running.counts[cluster] else math.nan
        publish(clusters, cluster)
        move = 0.0
        if running.counts[cluster]:
            total += running.totals[cluster]
            lightest = min(lightest, abs(running.totals[cluster]))
            move = math.sqrt(square) * (1 + MARGIN) if square == square else math.inf
        running.moves[cluster] = move
        largest, second = max(largest, move), max(second, min(largest, move))
    for cluster in range(k):
        move = running.moves[cluster]
        running.drift[cluster] += move + (second if move == largest else largest)
    return 2 * total / lightest
