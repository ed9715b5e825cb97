"""PAM and the alternating method without a matrix of distances.

Among moves that tie on paper, R takes the one that its rounding favours. So each step scores
all distinct rows in whatever order is fast, and adds up again, in R's order, only those that
rounding could make the best.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.distance.metrics_kernels import distances_to
from pykit.cluster.duplicates import Distinct
from pykit.cluster.kmedoids import kernels
from pykit.cluster.kmedoids.kernels import Standing
from pykit.core.threads import run_split

_EPSILON = float(np.finfo(float).eps)
# R's pam ignores a swap that saves less than this share of the objective.
PAM_LEAST_SAVING = 16 * _EPSILON
# Rounding could reverse the order of two moves this close, as a share of the largest total.
_NEARLY_TIED = 1e-9
_PAIRS_A_THREAD = 200_000


def distances_from(space: Space, medoids: Sequence[int] | np.ndarray) -> np.ndarray:
    """The (k, n) distances from some rows to all."""
    out = np.empty((len(medoids), len(space)))

    def fill(start: int, stop: int) -> None:
        for slot, row in enumerate(medoids):
            distances_to(space.rows, int(row), start, stop, out[slot, start:stop])

    run_split(fill, len(space), grain=_PAIRS_A_THREAD // len(medoids) + 1, chunks_a_thread=1)
    return out


def total_distances(space: Space, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's weighted sum of distances to all, and the largest distance."""
    size = len(space)
    totals, largest = np.zeros(size), np.zeros(size)
    run_split(
        kernels.total_distances, size, space.rows, weights, totals, largest, grain=_grain(size)
    )
    return totals, float(largest.max())


def medoids_by_k(
    space: Space, weights: np.ndarray, ks: Sequence[int], method: str
) -> dict[int, list[int]]:
    """What a search of its own would find for each k above 1 that the distinct rows allow.

    Building k medoids is the start of building more, and takes most of a search's time.
    """
    distinct, found = space.distinct(), {}
    search = Search(space, distinct, weights, max(ks))
    for k in sorted(k for k in ks if k <= len(distinct)):
        search.build(k)
        branch = search.branch()
        branch.improve(method)
        found[k] = branch.medoids
    return found


class Search:
    """Up to k medoids, which are rows of `space`, and the score of every move from them.

    Candidates are the rows of `distinct`; `weights` has a value above 0 for each row of `space`.
    `tied` says whether some step so far had a second move as good as its best.
    """

    def __init__(self, space: Space, distinct: Distinct, weights: np.ndarray, k: int) -> None:
        self.distinct, self.weights, self.k = distinct, weights, k
        self.space = space.take(distinct.first)
        self.merged_weights = distinct.totals(weights)
        self.totals, self.diameter = total_distances(self.space, self.merged_weights)
        self.costs, self.losses = self.totals.copy(), np.zeros((k, len(distinct)))
        self.medoids: list[int] = []
        self.tied = False
        self._distances = np.full((k, len(distinct)), np.inf)
        self.standing = self._scored = self._rank()
        self._terms = len(weights) + len(distinct)

    @property
    def total(self) -> float:
        """The weighted sum of the distances to the nearest medoid."""
        return float((self.merged_weights * self.standing.nearest).sum())

    def move_to(self, medoids: Sequence[int]) -> None:
        for slot, row in enumerate(medoids):
            if self.medoids[slot : slot + 1] != [row]:
                self._distances[slot] = distances_from(self.space, [self.distinct.inverse[row]])
        self._distances[len(medoids) :] = np.inf
        self.medoids, self.standing = list(medoids), self._rank()
        # Another copy of a medoid's row would do as well.
        rows = self.distinct.inverse[self.medoids]
        self.tied |= bool(
            (self.distinct.counts[rows] > 1).any() or not self.standing.second[rows].all()
        )

    def addition_totals(self) -> np.ndarray:
        """`total`, within rounding, with each distinct row as a further medoid."""
        self._score()
        return self._without_medoids(self.costs.copy())

    def swap_totals(self) -> np.ndarray:
        """`total`, within rounding, if each distinct row replaces each medoid: (k, m)."""
        self._score()
        return self._without_medoids(self.costs + self.losses)

    def branch(self) -> Search:
        """A search for as many medoids as this one has so far, which goes its own way."""
        self._score()
        other, k = copy.copy(self), len(self.medoids)
        other.k, other.costs = k, self.costs.copy()
        other.losses, other._distances = self.losses[:k].copy(), self._distances[:k].copy()
        return other

    def complete(self, method: str, swap: bool = True) -> float:
        """Build the medoids that are lacking, then improve them. Returns the total in between."""
        built_alone = self.k == 1 and not self.medoids  # and so already the best
        self.build()
        total = self.total
        if swap and not built_alone:
            self.improve(method)
        return total

    def improve(self, method: str) -> None:
        if method == "pam":
            self.swap()
        else:
            self.alternate()

    def build(self, k: int | None = None) -> None:
        """Add the row that saves most until there are k; among equals, the last."""
        while len(self.medoids) < (k or self.k):
            # R measures the first medoid's saving from this distance.
            nearest = np.minimum(self.standing.nearest, self.diameter * 1.1 + 1)
            totals = self.addition_totals()
            self._note_tie(totals)
            candidates = self._shortlist(totals, nearest)
            gains = np.empty(len(candidates))
            self._replay(kernels.replay_additions, candidates, nearest, gains)
            best = self.distinct.last[candidates[gains == gains.max()]].max()
            self.move_to([*self.medoids, int(best)])

    def swap(self, *, pam_like: bool = True, least_saving: float = PAM_LEAST_SAVING) -> None:
        """Make the swap that saves most while there is one; among equals, the first by row."""
        visited = set()
        while self.k < len(self.distinct) and frozenset(self.medoids) not in visited:
            visited.add(frozenset(self.medoids))  # rounding could otherwise go round in circles
            if pam_like:
                totals = self.swap_totals()
                self._note_tie(np.append(totals, self.total))
                candidates = self._shortlist(totals.min(axis=0), self.standing.nearest)
            else:
                candidates = np.flatnonzero(self._without_medoids(np.zeros(len(self.costs))) == 0)
            changes = np.zeros((len(candidates), self.k))
            state = (self.standing, self._distances, pam_like)
            self._replay(kernels.replay_swaps, candidates, *state, changes)
            if not changes.min() < -least_saving * self.total:
                return
            slots = np.argsort(self.medoids)
            entering, leaving = divmod(int(changes[:, slots].argmin()), self.k)
            medoids = list(self.medoids)
            medoids[slots[leaving]] = int(self.distinct.first[candidates[entering]])
            self.move_to(medoids)

    def cluster_totals(self, slot: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows of a medoid's cluster, and each one's sum of distances within it."""
        slots = self.standing.slot.copy()
        slots[self.distinct.inverse[self.medoids]] = range(self.k)
        members = np.flatnonzero(slots == slot)
        return members, total_distances(self.space.take(members), self.merged_weights[members])[0]

    def alternate(self) -> None:
        """Move each medoid to the first best row of its cluster and reassign, until none moves."""
        visited = set()
        while tuple(self.medoids) not in visited:
            visited.add(tuple(self.medoids))
            medoids = list(self.medoids)
            for slot, row in enumerate(self.medoids):
                members, totals = self.cluster_totals(slot)
                self._note_tie(totals)
                best = members[totals <= totals.min() * (1 + len(members) * _EPSILON)]
                if self.distinct.inverse[row] not in best:
                    medoids[slot] = int(self.distinct.first[best[0]])
            self.move_to(medoids)

    def _note_tie(self, totals: np.ndarray) -> None:
        if not self.tied:
            self.tied = bool((totals <= totals.min() + _NEARLY_TIED * self.totals.max()).sum() > 1)

    def _rank(self) -> Standing:
        size = len(self.distinct)
        far = (np.full(size, np.inf), np.full(size, np.inf))
        standing = Standing(self.merged_weights, np.zeros(size, np.int64), *far)
        kernels.rank_medoids(self._distances, standing)
        return standing

    def _score(self) -> None:
        old, new = self._scored, self.standing
        changed = np.flatnonzero(
            (old.slot != new.slot) | (old.nearest != new.nearest) | (old.second != new.second)
        )
        state = (self.space.rows, changed, old, new, self.costs, self.losses)
        run_split(kernels.update_costs, len(self.costs), *state, grain=_grain(len(changed)))
        self._scored = new
        self._terms += 2 * len(changed)

    def _without_medoids(self, totals: np.ndarray) -> np.ndarray:
        totals[..., self.distinct.inverse[self.medoids]] = np.inf
        return totals

    def _shortlist(self, totals: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        # A bound on the rounding in these sums and in R's.
        slack = 4 * _EPSILON * self._terms * (self.totals + (self.merged_weights * nearest).sum())
        return np.flatnonzero(totals - slack <= (totals + slack).min())

    def _replay(self, kernel: Callable[..., None], candidates: np.ndarray, *state: object) -> None:
        data = (self.space.rows, self.distinct.inverse, self.weights)
        run_split(
            kernel, len(candidates), candidates, *data, *state, grain=_grain(len(self.weights))
        )


def _grain(rows: int) -> int:
    return _PAIRS_A_THREAD // (rows + 1) + 1
