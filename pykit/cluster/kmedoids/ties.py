"""Proving that a result is an end of PAM or the alternating method, however its ties fell.

This works on the plain matrix of distances, and shares no search code with the native engine.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.cluster.distance.metrics import Space

# Moves tie when their objectives differ by less than this share.
TIED = 1e-12
# The search gives up after this many sets of medoids, or this many distances read.
_MOST_STATES = 5_000
_MOST_READS = 3e10
_BLOCK_ROWS = 256

State = tuple[int, ...]


class Ending(NamedTuple):
    """What a result claims."""

    labels: np.ndarray
    medoids: np.ndarray
    objective: float
    start_objective: float


class PlainSearch:
    """Every best move from every set of medoids, which are numbers of distinct rows."""

    def __init__(self, space: Space, method: str, k: int) -> None:
        from scipy.spatial.distance import squareform

        self.method, self.k, self.distinct = method, k, space.distinct()
        self.matrix = squareform(space.take(self.distinct.first).condensed())
        self.shares = self.distinct.counts / len(space)

    def reaches(self, ending: Ending) -> bool:
        """Whether some route of best moves gives these medoids, labels and objectives."""
        if (
            len(ending.medoids) != self.k
            or not np.isin(ending.medoids, range(len(self.distinct.inverse))).all()
        ):
            return False
        row_of = dict(
            zip(self.distinct.inverse[ending.medoids].tolist(), ending.medoids, strict=True)
        )
        if len(row_of) < self.k or not self._scores(list(row_of), ending.objective):
            return False
        most = min(_MOST_STATES, _MOST_READS / self.matrix.size)
        waiting: list[State] = [()]
        seen: set[State] = set()
        while waiting and len(seen) < most:
            if (state := waiting.pop()) in seen:
                continue
            seen.add(state)
            if len(state) < self.k:
                moves = [(*state, row) for row in _best(self._with_each_row(state))]
                moves = [
                    m for m in moves if len(m) < self.k or self._scores(m, ending.start_objective)
                ]
            else:
                moves = list(
                    self._swaps(state) if self.method == "pam" else self._recentrings(state)
                )
                stops = state in moves and set(state) == set(row_of)
                if stops and self._labels_fit([row_of[row] for row in state], ending):
                    return True
            # The order of the medoids matters only to the alternating method's equidistant rows.
            moves = [tuple(sorted(move)) for move in moves] if self.method == "pam" else moves
            waiting += sorted(moves, key=lambda move: len(row_of.keys() & move))
        return False

    def _scores(self, state: Sequence[int], objective: float) -> bool:
        return math.isclose(self._objective(state), objective, rel_tol=TIED)

    def _objective(self, state: Sequence[int]) -> float:
        return float(self.matrix[list(state)].min(axis=0) @ self.shares)

    def _with_each_row(self, state: State) -> np.ndarray:
        """The objective with each row as a further medoid."""
        nearest = self.matrix[list(state)].min(axis=0, initial=np.inf)
        blocks = np.array_split(self.matrix, len(nearest) // _BLOCK_ROWS + 1)
        objectives = np.concatenate([np.minimum(block, nearest) @ self.shares for block in blocks])
        objectives[list(state)] = np.inf
        return objectives

    def _swaps(self, state: State) -> Iterable[State]:
        """The best swaps. Putting a medoid back in its own place is making none."""
        rests = [state[:slot] + state[slot + 1 :] for slot in range(self.k)]
        for move in _best(np.concatenate([self._with_each_row(rest) for rest in rests])):
            slot, row = divmod(move, len(self.matrix))
            yield (*state[:slot], row, *state[slot + 1 :])

    def _recentrings(self, state: State) -> Iterable[State]:
        slots, choices = self._nearest(list(state)), []
        for slot in range(self.k):
            rows = np.flatnonzero(slots == slot)
            choices.append(
                rows[_best(self.matrix[np.ix_(rows, rows)] @ self.shares[rows])].tolist()
            )
        return itertools.islice(itertools.product(*choices), _MOST_STATES)

    def _nearest(self, state: Sequence[int] | np.ndarray) -> np.ndarray:
        slots = self.matrix[state].argmin(axis=0)
        slots[state] = range(self.k)
        return slots

    def _labels_fit(self, medoids: list[int], ending: Ending) -> bool:
        """Whether each row is with its nearest medoid, and clusters count up as they appear."""
        ranked, inverse = (
            np.array(sorted(medoids) if self.method == "pam" else medoids),
            self.distinct.inverse,
        )
        nearest = ranked[self._nearest(inverse[ranked])[inverse]]
        labels, in_order = pd.factorize(nearest)
        return np.array_equal(labels, ending.labels) and np.array_equal(in_order, ending.medoids)


def _best(objectives: np.ndarray) -> list[int]:
    return np.flatnonzero(objectives <= objectives.min() * (1 + TIED)).tolist()
