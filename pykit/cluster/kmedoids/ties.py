"""Proving that other medoids come from the same method with its ties broken another way."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from pykit.cluster.kmedoids.native import Search

# Moves tie when their objectives differ by less than this share.
TIED = 1e-12
_MOST_STATES = 2_000

State = tuple[int, ...]


def tied_route(search: Search, method: str, theirs: np.ndarray) -> dict[str, float]:
    """Follow every best move: where does a route to `theirs` first fork? Empty if none is found."""
    first = search.distinct.first
    goal = set(first[search.distinct.inverse[theirs]].tolist())
    waiting: list[tuple[State, int, dict[str, float]]] = [((), 1, {})]
    seen: set[State] = set()
    while waiting and len(seen) < _MOST_STATES:
        state, step, fork = waiting.pop()
        if state in seen:
            continue
        seen.add(state)
        search.move_to(state)
        if len(state) < search.k:
            moves = [(*state, int(first[h])) for h in _best(search.addition_totals())]
        else:
            moves = list(_swaps(search) if method == "pam" else _alternations(search))
        if fork and state in moves and set(state) == goal:
            return fork
        if len(moves) > 1 and not fork:
            fork = {"first tied step": step, "equally good moves": len(moves)}
        # The order of the medoids matters only to the alternating method's equidistant rows.
        states = [tuple(sorted(move)) for move in moves] if method == "pam" else moves
        states.sort(key=lambda move: len(goal.intersection(move)))
        waiting += [(move, step + 1, fork) for move in states]
    return {}


def _best(totals: np.ndarray) -> np.ndarray:
    return np.flatnonzero(totals <= totals.min() + TIED * abs(totals.min()))


def _swaps(search: Search) -> Iterator[State]:
    """The best swaps, among which may be making none."""
    totals = search.swap_totals()
    for move in _best(np.append(totals, search.total)):
        medoids = list(search.medoids)
        if move < totals.size:
            slot, candidate = divmod(move, totals.shape[1])
            medoids[slot] = int(search.distinct.first[candidate])
        yield tuple(medoids)


def _alternations(search: Search) -> Iterator[State]:
    clusters = map(search.cluster_totals, range(search.k))
    choices = [search.distinct.first[rows[_best(totals)]].tolist() for rows, totals in clusters]
    return itertools.islice(itertools.product(*choices), _MOST_STATES)
