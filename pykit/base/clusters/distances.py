"""Distances as matrices, and matrices as distances."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.rows import by_row, has_names, row_labels
from pykit.base.frames.making import as_matrix
from pykit.base.values import floats
from pykit.cluster.dbscan.dbscan import k_distances
from pykit.cluster.distance.distance import Distance


def distance_matrix(distances: Distance) -> pd.DataFrame:
    """The square matrix, with the rows' names or numbers on both sides."""
    labels = row_labels(distances.index, distances.rows)
    return pd.DataFrame(distances.square(), labels, labels)


def as_distance(matrix: Any) -> Distance:
    """The values below the diagonal of a square matrix as distances, whatever lies above it."""
    if isinstance(matrix, Distance):
        return matrix
    if np.ndim(matrix) != 2 or len(matrix) != np.shape(matrix)[1]:
        raise ValueError(f"distances need a square matrix, got shape {np.shape(matrix)}")
    rows = len(matrix)
    below = floats(matrix).reshape(rows, rows)[np.triu_indices(rows, 1)]
    index = next(filter(has_names, getattr(matrix, "axes", ())), None)
    settings = {"metric": "precomputed"}
    return Distance(
        values=below, rows=rows, index=index, engine="native", versions={}, settings=settings
    )


def with_distances(distances: Distance, values: Any) -> Distance:
    """Other `values`, such as their squares, as the distances between the same rows."""
    if len(values := floats(values)) != len(distances):
        raise ValueError(f"there are {len(distances):,} pairs of rows, got {len(values):,} values")
    return replace(distances, values=values.copy())


def numbers_in(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with text as `dist` reads it: words are missing, and numbers keep 7 digits."""
    return as_matrix(frame).apply(pd.to_numeric, errors="coerce").astype(float)


def neighbour_distances(x: Any, k: int, *, each: bool = False) -> Any:
    """Each row's distance to its k-th nearest neighbour; with `each`, to all those up to it."""
    found = [k_distances(x, rank) for rank in (range(1, int(k) + 1) if each else [k])]
    if not each:
        return by_row(found[0].distances, found[0].index)
    columns = np.column_stack([one.distances for one in found])
    return pd.DataFrame(columns, found[0].index, row_labels(None, len(found)))


def correlation_distances(x: Any, method: Any = "pearson") -> Distance:
    """One less the correlation of each pair of rows, over the columns that both have."""
    return as_distance(1 - pd.DataFrame(x).T.corr(method))
