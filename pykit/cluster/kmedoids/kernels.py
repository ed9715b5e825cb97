"""Scoring rows as medoids: all of them quickly, then a few in R's own order of arithmetic."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykit.cluster.distance.metrics_kernels import BLOCK, Rows, distances_across, distances_to
from pykit.core.threads import kernel
from pykit.core.threads.lanes import scratch

_CANDIDATES = BLOCK // 2


class Standing(NamedTuple):
    """For each distinct row: its weight, its nearest medoid, and how far that and the next are."""

    weights: np.ndarray
    slot: np.ndarray
    nearest: np.ndarray
    second: np.ndarray


@kernel(refcounts=False)
def total_distances(
    start: int, stop: int, rows: Rows, weights: np.ndarray, totals: np.ndarray, largest: np.ndarray
) -> None:
    """Add up some candidates' weighted distances to all rows, and note the largest."""
    out = scratch(BLOCK)
    for first in range(start, stop, _CANDIDATES):
        last = min(first + _CANDIDATES, stop)
        total, furthest = totals[first:last], largest[first:last]
        for row in range(len(weights)):
            distances_across(rows, row, rows, first, last, out)
            if first <= row < last:
                out[row - first] = 0.0
            weight = weights[row]
            for h in range(len(total)):
                total[h] += weight * out[h]
                furthest[h] = out[h] if out[h] > furthest[h] else furthest[h]


@kernel(refcounts=False)
def update_costs(
    start: int,
    stop: int,
    rows: Rows,
    changed: np.ndarray,
    before: Standing,
    after: Standing,
    costs: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Bring some candidates' scores up to date with the rows whose standing has `changed`.

    ``costs[h]`` is the objective with h as a further medoid, and ``losses[i, h]`` its rise if
    the medoid in slot i then leaves (Schubert and Rousseeuw 2021).
    """
    out = scratch(BLOCK)
    for first in range(start, stop, _CANDIDATES):
        last = min(first + _CANDIDATES, stop)
        cost = costs[first:last]
        for row in changed:
            distances_across(rows, row, rows, first, last, out)
            if first <= row < last:
                out[row - first] = 0.0
            weight = after.weights[row]
            old, old_second = before.nearest[row], before.second[row]
            new, new_second = after.nearest[row], after.second[row]
            old_loss, new_loss = losses[before.slot[row], first:], losses[after.slot[row], first:]
            if before.slot[row] == after.slot[row] and old == new:
                for h in range(len(cost)):
                    new_loss[h] += weight * (
                        _least(out[h], new_second) - _least(out[h], old_second)
                    )
                continue
            for h in range(len(cost)):
                was = _least(out[h], old)
                cost[h] += weight * (_least(out[h], new) - was)
                old_loss[h] -= weight * (_least(out[h], old_second) - was)
            for h in range(len(cost)):
                new_loss[h] += weight * (_least(out[h], new_second) - _least(out[h], new))


@kernel(refcounts=False)
def _least(a: float, b: float) -> float:
    return a if a < b else b


@kernel(refcounts=False)
def rank_medoids(distances: np.ndarray, standing: Standing) -> None:
    """Fill `standing`, which starts infinitely far, from the medoids' (k, m) `distances`."""
    for slot in range(len(distances)):
        for row in range(distances.shape[1]):
            distance = distances[slot, row]
            if distance < standing.nearest[row]:
                standing.second[row] = standing.nearest[row]
                standing.slot[row], standing.nearest[row] = slot, distance
            elif distance < standing.second[row]:
                standing.second[row] = distance


@kernel
def replay_additions(
    start: int,
    stop: int,
    candidates: np.ndarray,
    rows: Rows,
    inverse: np.ndarray,
    weights: np.ndarray,
    nearest: np.ndarray,
    gains: np.ndarray,
) -> None:
    """What some candidates would save as a further medoid, summed over the data row by row."""
    out = np.empty(len(nearest))
    for position in range(start, stop):
        distances_to(rows, candidates[position], np.int64(0), len(out), out)
        gain = 0.0
        for row in range(len(inverse)):
            gain += weights[row] * max(nearest[inverse[row]] - out[inverse[row]], 0.0)
        gains[position] = gain


@kernel
def replay_swaps(
    start: int,
    stop: int,
    candidates: np.ndarray,
    rows: Rows,
    inverse: np.ndarray,
    weights: np.ndarray,
    standing: Standing,
    medoid_distances: np.ndarray,
    pam_like: bool,
    changes: np.ndarray,
) -> None:
    """Add up, row by row, how the objective changes if some candidates replace each medoid.

    Unless `pam_like`, the rows of the medoid that leaves all go to the candidate, apart from
    those that are just as near another medoid. That is how R's `clara` behaves by default.
    """
    out = np.empty(len(standing.nearest))
    for position in range(start, stop):
        distances_to(rows, candidates[position], np.int64(0), len(out), out)
        change = changes[position]
        for row in range(len(inverse)):
            j = inverse[row]
            nearest, second = standing.nearest[j], standing.second[j]
            orphaned = min(second, out[j]) if pam_like else out[j] if second > nearest else second
            if_left = weights[row] * (orphaned - nearest)
            otherwise = weights[row] * min(out[j] - nearest, 0.0)
            for slot in range(len(change)):
                change[slot] += if_left if medoid_distances[slot, j] == nearest else otherwise
