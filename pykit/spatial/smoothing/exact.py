"""The native exact kernel sum: on a grid, at any locations, and at the points themselves."""

from __future__ import annotations

import itertools
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import run_each, run_split, thread_count
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.smoothing.exact_kernels import scatter, sum_in_strip
from pykit.spatial.smoothing.lattice_kernels import STEP, WIDTH, gather, gather_grid, spread
from pykit.spatial.smoothing.smoother import Smoother

_MAX_LATTICE_NODES = 16_000_000
_NODES_A_POINT = 30  # with more, points have so few neighbours that pairs are quicker
_PAIRS_WORTH_A_LATTICE = 100_000
_CELLS_WORTH_A_QUERY = 100
_QUERIES_WORTH_A_THREAD = 2_000
_CELLS_WORTH_A_THREAD = 300_000
_LOST_IN_SUBTRACTION = 1e-3
_PAIRS_AT_A_TIME = 1_000_000
_NEGLIGIBLE = 1e-14


def sum_on_grid(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None,
    smoother: Smoother,
    grid: Grid,
    true_tails: bool = False,
) -> np.ndarray:
    """The intensity at the centre of each cell, in the grid's shape."""
    rows, columns = grid.shape
    block = min(2 * smoother.reach / grid.dx + 1, columns) * min(
        2 * smoother.reach / grid.dy + 1, rows
    )
    if not smoother.is_isotropic or len(x) * block > _CELLS_WORTH_A_QUERY * (len(x) + grid.size):
        columns = columns if smoother.is_isotropic else 0  # shearing would skew the grid
        sums = sum_at(x, y, weights, smoother, *grid.centres(), true_tails, columns)
        return sums.reshape(grid.shape)
    arrays = map(read_only, (x, y, np.empty(0) if weights is None else weights))
    parts = run_split(
        scatter,
        len(x),
        *arrays,
        grid.x,
        grid.y,
        (float(grid.dx), float(grid.dy)),
        smoother.reach,
        smoother.power,
        grain=int(max(_CELLS_WORTH_A_THREAD, grid.size) / block),
        chunks_a_thread=1,
    )
    return reduce(np.add, parts) * smoother.peak


def sum_at(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None,
    smoother: Smoother,
    qx: np.ndarray,
    qy: np.ndarray,
    true_tails: bool = False,
    across: int = 0,
) -> np.ndarray:
    """The intensity at each location (qx, qy), to 1e-14 of the peak.

    With `true_tails`, a Gaussian's low values are as accurate for their own size. If the
    locations are a grid's, row by row, `across` is its number of columns.
    """
    if not len(x) or not len(qx):
        return np.zeros(len(qx))
    origin = (x[0], y[0])
    points = np.empty((3, len(x)))
    points[0], points[1] = smoother.rounded(x, y, origin)
    points[2] = 1.0 if weights is None else weights
    qx, qy = smoother.rounded(qx, qy, origin)
    if smoother.is_gaussian and len(x) * len(qx) >= _PAIRS_WORTH_A_LATTICE:
        out = _sum_gaussians(points, qx, qy, smoother, true_tails, across)
    else:
        out = _by_halving(points, qx, qy, smoother)
    return out * smoother.peak


def _by_halving(
    points: np.ndarray, qx: np.ndarray, qy: np.ndarray, smoother: Smoother
) -> np.ndarray:
    out = np.zeros(len(qx))
    strips = max(1, min(thread_count(), len(qx) // _QUERIES_WORTH_A_THREAD))
    sample = np.sort(qx[:: max(1, len(qx) // 1000)])
    cuts = [-np.inf, *(sample[len(sample) * k // strips] for k in range(1, strips)), np.inf]
    arguments = points, read_only(qx), read_only(qy), smoother.reach, smoother.power, out
    run_each(lambda ends: sum_in_strip(*ends, *arguments), itertools.pairwise(cuts))
    return out


def _sum_gaussians(
    points: np.ndarray,
    qx: np.ndarray,
    qy: np.ndarray,
    smoother: Smoother,
    true_tails: bool,
    across: int,
) -> np.ndarray:
    out = _through_lattice(points, qx, qy, smoother.sx, across)
    if out is None:
        # A few strays must not cost the crowd its lattice.
        queries = np.array([qx, qy])
        low, high = np.quantile(queries[:, :: max(1, len(qx) // 1000)], [0.01, 0.99], axis=1)[
            ..., None
        ]
        low, high = low - (high - low) / 2, high + (high - low) / 2
        crowd = ((queries >= low) & (queries <= high)).all(axis=0)
        near = ((points[:2] >= low - smoother.reach) & (points[:2] <= high + smoother.reach)).all(
            axis=0
        )
        nearby = np.ascontiguousarray(points[:, near])
        sums = _through_lattice(nearby, qx[crowd], qy[crowd], smoother.sx) if near.any() else None
        if sums is None:
            return _by_halving(points, qx, qy, smoother)
        out = np.full(len(qx), np.nan)
        out[crowd] = sums
    least = _LOST_IN_SUBTRACTION * points[2].max() if true_tails else 0
    if (left := ~(out >= least)).any():
        out[left] = _by_halving(points, qx[left], qy[left], smoother)
    return out


def _through_lattice(
    points: np.ndarray, qx: np.ndarray, qy: np.ndarray, sigma: float, across: int = 0
) -> np.ndarray | None:
    """Gaussian sums in time linear in points and queries, or None where that would not pay."""
    x, y, weights = points
    step, margin = STEP * sigma, WIDTH // 2
    west, south = min(x.min(), qx.min()), min(y.min(), qy.min())
    columns = (max(x.max(), qx.max()) - west) / step + 2 * margin + 2
    rows = (max(y.max(), qy.max()) - south) / step + 2 * margin + 2
    if rows * columns > min(_NODES_A_POINT * (len(x) + len(qx)), _MAX_LATTICE_NODES):
        return None

    def in_nodes(east: np.ndarray, north: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (east - west) / step + margin, (north - south) / step + margin

    shape = int(rows), int(columns)
    grain = max(_QUERIES_WORTH_A_THREAD, int(rows * columns) // _NODES_A_POINT)
    parts = run_split(
        spread, len(x), *in_nodes(x, y), weights, shape, grain=grain, chunks_a_thread=1
    )
    lattice, out = reduce(np.add, parts), np.empty(len(qx))
    if across:
        read, grain = gather_grid, _CELLS_WORTH_A_THREAD // across
        qx, qy = qx[:across], qy[::across]
    else:
        read, grain = gather, _QUERIES_WORTH_A_THREAD
    run_split(read, len(qy), *in_nodes(qx, qy), lattice, out, grain=grain)
    return out


def nearest_distances(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From each of two or more points to its nearest neighbour."""
    tree = tree_of(x, y)
    return tree.query(tree.data, k=2, workers=thread_count() if len(x) > 5000 else 1)[0][:, 1]


def tree_of(x: np.ndarray, y: np.ndarray) -> Any:
    from scipy.spatial import KDTree

    return KDTree(np.column_stack([x, y]), balanced_tree=False)


class Neighbours:
    """Leave-one-out sums over some points, for round smoothers or those `shaped_like` one."""

    def __init__(self, x: np.ndarray, y: np.ndarray, shaped_like: Smoother | None = None) -> None:
        self.x, self.y, self._shaped_like = x, y, shaped_like

    @cached_property
    def _places(self) -> tuple[Any, np.ndarray]:
        """A tree of the distinct places, so that a busy dock is one neighbour, and each point's."""
        x, y = self.x, self.y
        if self._shaped_like:
            x, y = self._shaped_like.rounded(x, y, (x[0], y[0]))
        places, place = np.unique(x + 1j * y, return_inverse=True)
        return tree_of(places.real, places.imag), place

    def sum_of_others(self, weights: np.ndarray | None, smoother: Smoother) -> np.ndarray:
        """At each point, the intensity from all the others, accurate even where it is tiny."""
        weights = np.ones(len(self.x)) if weights is None else weights
        own = weights * smoother.peak
        values = sum_at(self.x, self.y, weights, smoother, self.x, self.y) - own
        least = _LOST_IN_SUBTRACTION * np.maximum(own, own.mean() if len(own) else 0)
        if len(lonely := np.flatnonzero(values < least)):
            values[lonely] = self._pair_by_pair(lonely, weights, smoother)
        return values

    def _pair_by_pair(
        self, rows: np.ndarray, weights: np.ndarray, smoother: Smoother
    ) -> np.ndarray:
        tree, place = self._places
        at_place = np.bincount(place, weights)
        heaviest = at_place.max()
        totals, todo, count = np.zeros(len(rows)), np.arange(len(rows)), 4
        while len(todo):
            unfinished = []
            for part in np.array_split(todo, 1 + len(todo) * count // _PAIRS_AT_A_TIME):
                # The first is the point's own place.
                distances, others = (
                    found[:, 1:] for found in tree.query(tree.data[place[rows[part]]], k=count)
                )
                heights = smoother.profile(np.minimum(distances**2, 1e150))
                totals[part] = (at_place.take(others, mode="clip") * heights).sum(axis=1)
                next_term = heights[:, -1] * heaviest
                unfinished.append(part[next_term > _NEGLIGIBLE * totals[part]])
            todo, count = np.concatenate(unfinished), 4 * count
        return (totals + (at_place[place[rows]] - weights[rows])) * smoother.peak
