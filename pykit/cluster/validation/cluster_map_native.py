"""The native engine of `cluster_map`: the plane, and the ellipses."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.validation.cluster_map_kernels import reweigh

# R's limits on the search for the smallest ellipse.
_SLACK, _MOST_STEPS = 0.01, 5000
# Points lie on a line if they are this many times as long as they are wide.
_THIN = 1e7


def flattened(space: Space) -> tuple[np.ndarray, float]:
    """Two coordinates for each row, and the share of the variation that they show."""
    if space.metric != "euclidean":
        return _scaled(space)
    values = space.values.copy()
    if not space.plain:
        values = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
    if values.shape[1] == 1:
        return np.column_stack([values, np.zeros(len(values))]), 1.0
    values -= values.mean(axis=0)
    if values.shape[1] > 2:
        values /= values.std(axis=0)
    spreads, axes = _eigen(values.T @ values / len(values))
    axes = axes[:, :2] * np.where(axes[0, :2] < 0, -1, 1)
    return values @ axes, float(spreads[:2].sum() / spreads.sum())


def _scaled(space: Space) -> tuple[np.ndarray, float]:
    """Classical scaling, after adding the least constant that makes the distances Euclidean."""
    from scipy.spatial.distance import squareform

    distances, size = space.condensed(), len(space)
    square = squareform(distances)
    blocks = [[0 * square, -_centred(square**2)], [-np.eye(size), _centred(2 * square)]]
    constant = max(np.linalg.eigvals(np.block(blocks)).real.max(), 0)
    spreads, axes = _eigen(-_centred(squareform(distances + constant) ** 2) / 2)
    spreads = spreads.clip(0)
    points = facing_first_row(axes[:, :2] * np.sqrt(spreads[:2]))
    return points, float(spreads[:2].sum() / (spreads.sum() or 1))


def facing_first_row(points: np.ndarray) -> np.ndarray:
    """Rounding settles the signs of scaled axes, so turn each to the first row that is off 0."""
    first = (np.abs(points) > 1e-6 * np.abs(points).max()).argmax(axis=0)
    return points * np.where(points[first, [0, 1]] < 0, -1, 1)


def _centred(square: np.ndarray) -> np.ndarray:
    square = square - square.mean(axis=1, keepdims=True)
    return square - square.mean(axis=0)


def _eigen(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1], vectors[:, ::-1]


def is_flat(points: np.ndarray) -> bool:
    lengths = np.linalg.svd(points - points[0], compute_uv=False)
    return len(points) < 3 or bool(lengths[0] >= _THIN * lengths[1])


def ellipse_around(points: np.ndarray, span: bool) -> tuple[np.ndarray, np.ndarray]:
    """The centre and shape. With `span`, by Titterington's (1976) weights for the smallest."""
    if is_flat(points):
        along = points @ np.linalg.svd(points - points[0], full_matrices=False)[2][0]
        first, last = points[along.argmin()], points[along.argmax()]
        return (first + last) / 2, np.outer(last - first, last - first) / 4
    weights = np.full(len(points), 1 / len(points))
    x, y = np.array(points.T, order="C")
    *centre, xx, xy, yy, largest = reweigh(x, y, weights, _SLACK, _MOST_STEPS if span else 1)
    return np.array(centre), np.array([[xx, xy], [xy, yy]]) * (2 if span else largest)
