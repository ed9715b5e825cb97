"""Refusing distances that were passed where rows of data are expected."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.cluster.distance.metrics import Space, is_triangle, prepare
from pykit.core.errors import InputError
from pykit.core.options import option

# As a share of the largest value: single precision leaves about this on a diagonal.
_ROUNDING = 1e-6
# A vector is judged by the triangles among its first few points.
_POINTS = 30
# Distances between rows with missing cells can break a few triangles.
_BROKEN_SHARE = 0.003


def space_to_cluster(X: Any, metric: str, column_weights: Any, undefined: bool = False) -> Space:
    """`prepare`, for a method that takes either rows or their distances."""
    space = prepare(X, metric, column_weights=column_weights, undefined=undefined)
    if shape := shape_of_distances(X, space.values):
        as_data = "X[:, None] or a Series" if shape == "vector" else "pk.distance(X)"
        raise InputError(
            f"X looks like a {shape} of distances. If it is, pass "
            f"{option('metric', 'precomputed')}; to cluster it as data, pass {as_data}"
        )
    return space


def shape_of_distances(X: Any, values: np.ndarray) -> str | None:
    """Which "matrix" or "vector" of distances `X`, read as `values`, could be, if either."""
    rows, columns = values.shape
    if rows == columns > 2 and is_distance_matrix(values):
        return "matrix"
    # A Series, or a vector of only three integers, is far more likely to be a column of data.
    bare = columns == 1 and np.ndim(X) == 1 and not hasattr(X, "iloc")
    if bare and (rows > 3 or np.asarray(X).dtype.kind == "f") and _is_condensed(values[:, 0]):
        return "vector"
    return None


def is_distance_matrix(values: np.ndarray) -> bool:
    rounding = _ROUNDING * np.fmax.reduce(values, axis=None)
    if not rounding > 0 or (np.abs(values.diagonal()) > rounding).any():
        return False
    if (values < -rounding).any():
        return False
    return not (values - values.T > rounding).any() or is_triangle(values)


def _is_condensed(vector: np.ndarray) -> bool:
    """Whether it has n(n - 1)/2 values whose roots obey the triangle inequality.

    Roots, so that squared, cosine and correlation distances count too.
    """
    size = (1 + math.isqrt(1 + 8 * len(vector))) // 2
    if size < 3 or size * (size - 1) // 2 != len(vector):
        return False
    rounding = _ROUNDING * np.fmax.reduce(vector)
    if not rounding > 0 or (vector < -rounding).any():
        return False
    points = min(size, _POINTS)
    low, high = np.triu_indices(points, 1)
    sides = np.zeros((points, points))
    sides[low, high] = np.sqrt(vector[low * (2 * size - low - 3) // 2 + high - 1].clip(0))
    sides += sides.T
    detours = sides[low] + sides[high] + math.sqrt(rounding)
    return bool((sides[low, high][:, None] > detours).mean() <= _BROKEN_SHARE)
