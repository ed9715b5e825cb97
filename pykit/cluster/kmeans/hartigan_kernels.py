"""The k-means algorithm of Hartigan and Wong (1979), Applied Statistics 28, 100-108.

Steps count from 1, as in the paper. A row of weight w leaves a cluster of weight W at a saving
of W / (W - w) times its squared distance, and joins one at a cost of W / (W + w) times.

The quick-transfer stage sweeps the rows many times and moves few. So each row keeps bounds on
its two distances, and is measured again only once the centres have drifted enough to matter.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pykit.cluster.kmeans.lloyd_kernels import (
    MARGIN,
    Clusters,
    average,
    measure,
    publish,
    rough_square,
    two_nearest,
)
from pykit.core.threads import kernel

CONVERGED, EMPTY_CLUSTER, OUT_OF_ITERATIONS, OUT_OF_QUICK_TRANSFERS = 0, 1, 2, 4  # R's `ifault`
QUICK_SWEEPS = 50

# A row that is all but this share of its cluster's weight stays, as a cluster's only row does.
_REMAINDER = 1e-9
_LIVE, _UPDATED, _QUICKLY = range(3)
_TRAVELLED, _AT_MOST, _AT_LEAST, _SAVING, _COST = range(5)


class Transfers(NamedTuple):
    """The state of both stages for n rows."""

    labels: np.ndarray  # (n,)
    seconds: np.ndarray  # (n,): the cluster that each row would most likely move to
    upper: np.ndarray  # (n,): plus its cluster's drift, at least the distance to that centre
    lower: np.ndarray  # (n,): less the second cluster's drift, at most the distance to that
    marks: np.ndarray  # (k, p): the centres at the start of the sweep
    drift: np.ndarray  # (k, 8): distances travelled, and bounds on the two factors' roots
    steps: np.ndarray  # (k, 8): live until, last updated, and whether by a quick transfer
    heaviest: float


def transfers_for(size: int, k: int, width: int, heaviest: float) -> Transfers:
    labels, seconds = np.empty((2, size), np.uint32)
    upper, lower = np.empty((2, size))
    marks, drift, steps = np.empty((k, width)), np.zeros((k, 8)), np.zeros((k, 8), np.int64)
    return Transfers(labels, seconds, upper, lower, marks, drift, steps, heaviest)


@kernel(refcounts=False)
def hartigan_wong(
    values: np.ndarray, weights: np.ndarray, clusters: Clusters, state: Transfers, max_iter: int
) -> tuple[int, int]:
    """Returns the number of iterations and how the run ended."""
    size, k = len(values), len(clusters.centres)
    for cluster in range(k):
        publish(clusters, cluster)
    for row in range(size):
        state.labels[row], _, state.seconds[row], _ = two_nearest(values, row, clusters)
    average(values, weights, state.labels, clusters)
    for cluster in range(k):
        if not clusters.counts[cluster]:
            return 0, EMPTY_CLUSTER
        state.steps[cluster, _QUICKLY] = 1
        for c in range(values.shape[1]):
            state.marks[cluster, c] = clusters.centres[cluster, c]
    quiet: Any = np.int64(0)  # a plain 0 would compile the first stage twice
    for iteration in range(1, max_iter + 1):
        quiet = _optimal_transfers(values, weights, clusters, state, quiet)
        if quiet == size:
            return iteration, CONVERGED
        moves = _quick_transfers(values, weights, clusters, state)
        if moves < 0:
            return iteration, OUT_OF_QUICK_TRANSFERS
        if k == 2:
            return iteration, CONVERGED
        if moves:
            quiet = 0
    return max_iter + 1, OUT_OF_ITERATIONS


@kernel(refcounts=False)
def _optimal_transfers(
    values: np.ndarray, weights: np.ndarray, clusters: Clusters, state: Transfers, quiet: int
) -> int:
    """Offer each row every live cluster. `quiet` counts the steps since a row last moved."""
    size, k = len(values), len(clusters.centres)
    steps, squares, totals = state.steps, clusters.squares, clusters.totals
    _start_sweep(clusters, state)
    for cluster in range(k):
        publish(clusters, cluster)
        steps[cluster, _UPDATED] = 0
        if steps[cluster, _QUICKLY]:
            steps[cluster, _LIVE] = size + 1
    for row in range(size):
        quiet += 1
        step, weight = row + 1, weights[row]
        own, second = np.int64(state.labels[row]), np.int64(state.seconds[row])
        measure(values, row, clusters, squares)
        best: Any = second
        if _can_leave(clusters, own, weight):
            cost = squares[best] * (totals[best] / (totals[best] + weight))
            for other in range(k):
                # The first test is a bound that spares most of the divisions.
                near = squares[other] * state.drift[other, _COST] ** 2 <= cost
                if near & (other != own) & (other != second):
                    factor = totals[other] / (totals[other] + weight)
                    live = step < steps[own, _LIVE] or step < steps[other, _LIVE]
                    if live and squares[other] < cost / factor:
                        best, cost = other, squares[other] * factor
            state.seconds[row] = best
            moves = cost < squares[own] * (totals[own] / (totals[own] - weight))
        else:
            moves = False
        _bound(state, row, own, squares[own], best, squares[best])
        if moves:
            quiet = 0
            _transfer(values, weight, row, clusters, state)
            for changed in (own, best):
                publish(clusters, changed)
                steps[changed, _LIVE], steps[changed, _UPDATED] = size + step, step
        if quiet == size:
            return quiet
    for cluster in range(k):
        steps[cluster, _QUICKLY] = 0
        steps[cluster, _LIVE] -= size
    return quiet


@kernel(refcounts=False)
def _quick_transfers(
    values: np.ndarray, weights: np.ndarray, clusters: Clusters, state: Transfers
) -> int:
    """Offer each row its second cluster until none moves; returns the moves, or -1 at the limit."""
    size, width = values.shape
    steps, drift, centres, totals = state.steps, state.drift, clusters.centres, clusters.totals
    moves, ends = 0, size
    for sweep in range(QUICK_SWEEPS):
        _start_sweep(clusters, state)
        before = sweep * size
        for row in range(size - (sweep == QUICK_SWEEPS - 1)):
            step = before + row + 1
            if step > ends:
                return moves
            own, second = state.labels[row], state.seconds[row]
            saving = (state.upper[row] + drift[own, _AT_MOST]) * drift[own, _SAVING]
            if (state.lower[row] - drift[second, _AT_MOST]) * drift[second, _COST] > saving:
                continue
            near = rough_square(values, row, centres, own)
            far = rough_square(values, row, centres, second)
            _bound(state, row, np.int64(own), near, np.int64(second), far)
            if far * drift[second, _COST] ** 2 > near * drift[own, _SAVING] ** 2:
                continue
            near = far = 0.0  # now in R's order
            for c in range(width):
                a, b = values[row, c] - centres[own, c], values[row, c] - centres[second, c]
                near += a * a
                far += b * b
            weight = weights[row]
            saving = near * (totals[own] / (totals[own] - weight))
            if (
                far < saving / (totals[second] / (totals[second] + weight))
                and (step < steps[own, _UPDATED] or step < steps[second, _UPDATED])
                and _can_leave(clusters, np.int64(own), weight)
            ):
                moves, ends = moves + 1, step + size
                _transfer(values, weight, row, clusters, state)
                for cluster in (own, second):
                    steps[cluster, _QUICKLY], steps[cluster, _UPDATED] = 1, ends
    return moves if ends < QUICK_SWEEPS * size else -1


@kernel(refcounts=False, forceinline=True)
def _can_leave(clusters: Clusters, cluster: int, weight: float) -> bool:
    total = clusters.totals[cluster]
    return (clusters.counts[cluster] > 1) & (total - weight > _REMAINDER * total)


@kernel(refcounts=False, forceinline=True)
def _bound(state: Transfers, row: int, own: int, near: float, second: int, far: float) -> None:
    state.upper[row] = math.sqrt(near) - state.drift[own, _AT_LEAST]
    state.lower[row] = math.sqrt(far) + state.drift[second, _AT_LEAST]


@kernel(refcounts=False, forceinline=True)
def _transfer(
    values: np.ndarray, weight: float, row: int, clusters: Clusters, state: Transfers
) -> None:
    """Move a row to its second cluster."""
    old, new = np.int64(state.labels[row]), np.int64(state.seconds[row])
    state.labels[row], state.seconds[row], state.upper[row] = new, old, math.inf
    centres = clusters.centres
    for cluster, sign in ((old, -1.0), (new, 1.0)):
        before, signed = clusters.totals[cluster], sign * weight
        after = before + signed
        for c in range(values.shape[1]):
            centres[cluster, c] = (centres[cluster, c] * before + signed * values[row, c]) / after
        clusters.totals[cluster] = after
        clusters.counts[cluster] += sign
        _track(clusters, state, cluster)


@kernel(refcounts=False, forceinline=True)
def _track(clusters: Clusters, state: Transfers, cluster: int) -> float:
    """Update a cluster's bounds; returns its centre's distance from its mark.

    Between any two times, the centre moves by at most the later `_AT_MOST` less the earlier
    `_AT_LEAST`: to the mark, along the marks, and on from the last.
    """
    drift, total = state.drift, clusters.totals[cluster]
    away = math.sqrt(rough_square(clusters.centres, cluster, state.marks, cluster))
    drift[cluster, _AT_MOST] = (drift[cluster, _TRAVELLED] + away) * (1 + MARGIN)
    drift[cluster, _AT_LEAST] = drift[cluster, _TRAVELLED] - away
    rest = total - state.heaviest
    drift[cluster, _SAVING] = math.sqrt(total / rest) * (1 + MARGIN) if rest > 0 else math.nan
    drift[cluster, _COST] = math.sqrt(total / (total + state.heaviest)) * (1 - MARGIN)
    return away


@kernel(refcounts=False)
def _start_sweep(clusters: Clusters, state: Transfers) -> None:
    for cluster in range(len(clusters.centres)):
        state.drift[cluster, _TRAVELLED] += _track(clusters, state, cluster)
        for c in range(clusters.centres.shape[1]):
            state.marks[cluster, c] = clusters.centres[cluster, c]
        _track(clusters, state, cluster)
