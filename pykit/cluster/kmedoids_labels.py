"""Giving rows to their nearest medoid: the fitted rows, and new ones on the same scales."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.kmedoids_native import distances_from
from pykit.cluster.metrics import Space, numeric_matrix, prepare
from pykit.cluster.metrics_kernels import ASYMMETRIC, INTERVAL, NOMINAL
from pykit.engines.arguments import read_only
from pykit.errors import InputError


def assign(
    space: Space, medoids: np.ndarray, method: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The medoids in the order in which they win ties, and each row's label and distance.

    Under PAM the medoid in the lowest row wins, and clusters are numbered by first appearance.
    CLARA numbers them so, and then assigns once more, with the lowest number winning.
    """
    ranked = medoids if method == "alternate" else np.sort(medoids)
    distances = distances_from(space, ranked)
    if (distances[:, ranked] == 0).sum() > len(ranked) > len(distinct_rows(distances)):
        searched = "any sample; raise sample_size" if method == "clara" else "X"
        raise InputError(f"k is {len(ranked)}, more than the distinct rows in {searched}")
    least, slots = distances.min(axis=0), _nearest(distances, ranked)
    if method != "clara":
        return ranked, pd.factorize(slots)[0], least
    if space.plain and space.metric == "euclidean":
        # R's first pass compares squares, which can differ where their roots do not.
        tied = np.flatnonzero((distances == least).sum(axis=0) > 1)
        steps = (space.values[tied] - space.values[medoid] for medoid in ranked)
        slots[tied] = np.argmin([np.cumsum(step**2, axis=1)[:, -1] for step in steps], axis=0)
    order = pd.unique(slots)
    return ranked[order], _nearest(distances[order], ranked[order]), least


def _nearest(distances: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    slots = distances.argmin(axis=0)
    slots[medoids] = range(len(medoids))
    return slots


class Placer:
    """Keeps the `medoids` of `X`, in the order in which they win ties, and their `labels`.

    The fitted space held each numeric column as (value - shift) / scale.
    """

    def __init__(
        self,
        X: Any,
        space: Space,
        medoids: np.ndarray,
        labels: np.ndarray,
        shift: np.ndarray | float,
        scale: np.ndarray | float,
    ) -> None:
        self.metric, self.names, self.labels = space.metric, space.names, labels
        self.kinds, self.column_weights = space.rows.kinds, space.rows.weights
        self.named = isinstance(X, pd.DataFrame) and len(set(self.names)) == len(self.names)
        self.shift, self.scale = shift, scale
        self.values, self.frame = space.values[medoids], None
        if self.metric == "gower":
            self.shift = np.fmin.reduce(space.values)
            spans = np.fmax.reduce(space.values) - self.shift
            self.scale = np.where(spans > 0, spans, 1.0)
            if isinstance(X, pd.DataFrame | pd.Series):
                self.frame = pd.DataFrame(X).iloc[medoids].copy()

    def place(self, X: Any) -> np.ndarray:
        if self.metric == "precomputed":
            raise InputError("predict needs a fit to the rows themselves, not to their distances")
        if self.named and isinstance(X, pd.DataFrame):
            X = X.rename(columns=str)
            if lacking := [name for name in self.names if name not in X]:
                raise InputError(f"X lacks the fitted column(s) {', '.join(lacking)}")
            X = X[list(self.names)]
        k = len(self.labels)
        distances = distances_from(self._with_medoids(X), np.arange(k))[:, k:]
        unknown = np.isnan(distances)
        if (lost := unknown.all(axis=0)).any():
            raise InputError(f"row {lost.argmax()} of X shares no column with any medoid")
        return self.labels[np.where(unknown, np.inf, distances).argmin(axis=0)]

    def _with_medoids(self, X: Any) -> Space:
        new = numeric_matrix(X, missing=True)[0] if self.frame is None else pd.DataFrame(X)
        if new.shape[1] != len(self.names):
            raise InputError(f"X must have {len(self.names)} column(s), got {new.shape[1]}")
        if self.metric != "gower":
            stacked = np.vstack([self.values, (new - self.shift) / self.scale])
            return prepare(stacked, self.metric, undefined=True)
        if self.frame is None:
            stacked = np.vstack([self.values, new])
        else:
            columns = (self._stack(position, new) for position in range(len(self.names)))
            stacked = pd.DataFrame(dict(enumerate(columns)))
        space = prepare(stacked, "gower", column_weights=self.column_weights, undefined=True)
        scaled = (space.values - self.shift) / self.scale
        fitted = np.where(self.kinds == INTERVAL, scaled, space.values)
        fitted -= np.fmin(np.fmin.reduce(fitted), 0)  # the kernels expect nothing below 0
        return replace(space, rows=space.rows._replace(columns=read_only(fitted.T.copy())))

    def _stack(self, position: int, frame: pd.DataFrame) -> pd.Series:
        """One column of the medoids and then of the new rows, of the kind that was fitted."""
        assert self.frame is not None
        name, kind = self.names[position], self.kinds[position]
        old, new = self.frame.iloc[:, position], frame.iloc[:, position]
        both = pd.concat([old.astype(object), new.astype(object)], ignore_index=True)
        if kind == NOMINAL:
            return both.astype("category")
        if isinstance(old.dtype, pd.CategoricalDtype):
            if len(unseen := both[both.notna() & ~both.isin(old.cat.categories)]):
                raise InputError(f"X has the unseen level {unseen.iloc[0]!r} in ordered {name!r}")
            return both.astype(old.dtype)
        numeric = "boolean" if kind == ASYMMETRIC else "Float64"
        try:
            return both.where(both.notna(), None).astype(
                old.dtype if old.dtype.kind in "mM" else numeric
            )
        except (TypeError, ValueError):
            raise InputError(f"column {name!r} of X must be {old.dtype}, got {new.dtype}") from None
