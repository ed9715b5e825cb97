"""Giving rows to their nearest medoid: the fitted rows, and new ones on the same scales."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.distance.metrics import Space, matching_matrix, prepare
from pykit.cluster.distance.metrics_kernels import ASYMMETRIC, NOMINAL
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.kmedoids.native import distances_from
from pykit.core.errors import InputError


class TooFewRows(InputError):
    """There are not k rows that differ, as the metric sees them."""


def assign(
    space: Space, medoids: np.ndarray, method: str, labels_like_r: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The medoids in the order in which they win ties, and each row's label and distance.

    Under PAM the medoid in the lowest row wins, and clusters are numbered by first appearance.
    CLARA numbers them so, and then assigns once more, with the lowest number winning.
    """
    ranked = medoids if method == "alternate" else np.sort(medoids)
    distances = distances_from(space, ranked)
    if not space.plain:
        distances[np.isnan(distances)] = np.inf  # rows that share no column
    if (distances[:, ranked] == 0).sum() > len(ranked) > len(distinct_rows(distances)):
        searched = "any sample; raise sample_size" if method == "clara" else "X"
        raise TooFewRows(f"k is {len(ranked)}, more than the distinct rows in {searched}")
    least, slots = distances.min(axis=0), _nearest(distances, ranked)
    if method != "clara":
        return ranked, pd.factorize(slots)[0], least
    if space.plain and space.metric == "euclidean":
        # R's first pass compares squares, which can differ where their roots do not.
        tied = np.flatnonzero((distances == least).sum(axis=0) > 1)
        steps = (space.values[tied] - space.values[medoid] for medoid in ranked)
        slots[tied] = np.argmin([np.cumsum(step**2, axis=1)[:, -1] for step in steps], axis=0)
    order = pd.unique(slots)
    if labels_like_r and not space.plain:
        # R's last pass scales up after the root, and keeps a row that it cannot compare in group 1.
        shares = ~np.isnan(space.values[ranked]) @ (~np.isnan(space.values.T) / len(space.names))
        np.divide(
            distances,
            np.sqrt(shares),
            distances,
            where=(shares > 0) & (space.metric == "euclidean"),
        )
        distances[order[0], shares[order[0]] == 0] = 0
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
        self.kinds, self.shift, self.scale = space.rows.kinds, shift, scale
        self.values, self.frame = space.values[medoids], None
        self.options: dict[str, Any] = {}
        if self.metric == "gower":
            ends = zip(np.fmin.reduce(space.values), np.fmax.reduce(space.values), strict=True)
            self.options = {"column_weights": space.rows.weights, "ranges": list(ends)}
            if isinstance(X, pd.DataFrame | pd.Series):
                self.frame = pd.DataFrame(X).iloc[medoids].copy()

    def place(self, X: Any) -> np.ndarray:
        if self.metric == "precomputed":
            raise InputError("predict needs a fit to the rows themselves, not to their distances")
        if self.frame is None:
            new = (matching_matrix(X, self.names, missing=True) - self.shift) / self.scale
            both = np.vstack([self.values, new])
        else:
            both = self._under_medoids(pd.DataFrame(X))
        k, space = len(self.labels), prepare(both, self.metric, undefined=True, **self.options)
        distances = distances_from(space, range(k))[:, k:]
        unknown = np.isnan(distances)
        if (lost := unknown.all(axis=0)).any():
            raise InputError(f"row {lost.argmax()} of X shares no column with any medoid")
        return self.labels[np.where(unknown, np.inf, distances).argmin(axis=0)]

    def _under_medoids(self, frame: pd.DataFrame) -> pd.DataFrame:
        if frame.empty:
            raise InputError(f"X must have rows and columns, got shape {frame.shape}")
        numbers = pd.DataFrame([range(frame.shape[1])], columns=frame.columns)
        frame = frame.iloc[:, matching_matrix(numbers, self.names)[0].astype(int)]
        return pd.DataFrame({c: self._stack(c, frame) for c in range(len(self.names))})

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
