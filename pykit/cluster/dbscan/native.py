"""The native engine of `dbscan` and `k_distances`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pykit.cluster.dbscan import kernels
from pykit.cluster.dbscan.kernels import Boxes
from pykit.cluster.distance.metrics import Space
from pykit.cluster.distance.metrics_kernels import BLOCK, Rows
from pykit.core.arguments import read_only
from pykit.core.threads import run_each, run_split, thread_count

# Boxes exclude less in more dimensions, where long runs of rows are the faster way.
_LEAF_ROWS_A_COLUMN = 16
_LEAVES_A_THREAD = 8
# Each thread that links rows holds its own forest of them.
_MOST_FORESTS = 8
_TURNS_A_FOREST = 8


class NeighbourIndex:
    """The distinct rows with their total weights, sorted into a k-d tree for a radius `eps`."""

    def __init__(self, space: Space, weights: np.ndarray | None, eps: float) -> None:
        squared = space.plain and space.metric == "euclidean"
        self.reach = eps * eps if squared else eps
        distinct = space.distinct()
        order = np.arange(len(distinct))
        if space.plain:
            points = space.values.take(distinct.first, axis=0)
            metric = squared, True, np.inf, np.ones(points.shape[1])
            self.tree = _kd_tree(points, order, self.reach, *metric)
            self.rows = space.rows._replace(columns=read_only(points.T.copy()))
        elif space.metric == "gower" and (scales := _gower_scales(space.rows)).any():
            points = space.rows.columns.T.take(distinct.first, axis=0)
            self.tree = _kd_tree(points, order, self.reach, False, False, 1.0, scales)
            self.rows = space.take(distinct.first[order]).rows
        else:
            self.tree, self.rows = _blocks(len(order)), space.take(distinct.first).rows
        self.leaves = np.flatnonzero(self.tree.after == np.arange(len(self.tree.after)) + 1)
        self.weights = distinct.totals(weights)[order]
        positions = np.empty_like(order)
        positions[order] = np.arange(len(order))
        self.positions = positions[distinct.inverse]  # where each row of the data went

    def clusters(self, min_points: int, border_points: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each row's label, and whether it is a core row."""
        search = (self.tree, self.rows, self.reach)
        core, labels = np.empty(len(self.weights), bool), np.full(len(self.weights), -1)
        self._by_leaf(kernels.find_core, *search, self.weights, float(min_points), core)

        forests = min(thread_count(), _MOST_FORESTS, len(self.leaves) // _LEAVES_A_THREAD + 1)
        parents = np.tile(np.arange(len(core)), (forests, 1))
        turns = np.array_split(self.leaves, forests * _TURNS_A_FOREST)
        run_each(
            lambda i: kernels.link_core(
                np.concatenate(turns[i::forests]), *search, core, parents[i]
            ),
            range(forests),
        )
        kernels.number_clusters(parents, core, self.positions, labels)

        if border_points:
            has_core = np.zeros(len(self.tree.after), bool)
            has_core[self.leaves] = np.logical_or.reduceat(core, self.tree.start[self.leaves])
            self._by_leaf(kernels.attach_borders, *search, core, has_core, labels)
        return labels[self.positions], core[self.positions]

    def radii(self, min_points: int) -> np.ndarray:
        """The least eps at which each row is a core row."""
        radii = np.empty(len(self.weights))
        needed = float(min_points)
        self._by_leaf(kernels.core_measures, self.tree, self.rows, self.weights, needed, radii)
        return (np.sqrt(radii) if self.tree.squared else radii)[self.positions]

    def _by_leaf(self, kernel: Callable[..., None], *arguments: object) -> None:
        grain = _LEAVES_A_THREAD if self.tree.low.size else 1
        run_split(kernel, len(self.leaves), self.leaves, *arguments, grain=grain)


def _gower_scales(rows: Rows) -> np.ndarray:
    """The least share of a distance that each column has, less a margin for rounding."""
    return np.where(rows.gaps, 0.0, rows.weights / rows.weights.sum() * (1 - 1e-9))


def _kd_tree(points: np.ndarray, order: np.ndarray, reach: float, *metric: Any) -> Boxes:
    """`metric` has the last four fields of `Boxes`."""
    most, width = 2 * len(points), points.shape[1]  # only the part that is used is ever touched
    low, high = np.empty((most, width)), np.empty((most, width))
    start, stop, after = (np.empty(most, np.int64) for _ in range(3))
    arrays = low, high, start, stop, after, np.empty(most, bool)
    tree = Boxes(*arrays, *metric)
    nodes = kernels.grow(points, order, tree, min(_LEAF_ROWS_A_COLUMN * width, BLOCK), reach)
    return Boxes._make([*(array[:nodes] for array in arrays), *metric])


def _blocks(size: int) -> Boxes:
    """Leaves of consecutive rows, each of which may hold any row's neighbours."""
    start = np.arange(0, size, BLOCK)
    unbounded, after = np.empty((len(start), 0)), np.arange(len(start)) + 1
    stop = np.minimum(start + BLOCK, size)
    loose = np.zeros(len(start), bool)
    return Boxes(unbounded, unbounded, start, stop, after, loose, False, False, 0.0, np.empty(0))
