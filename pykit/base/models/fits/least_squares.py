"""Least squares as R solves it: a column that earlier ones explain is left out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from pykit.base.arrays.algebra import independent_columns
from pykit.core.errors import InputError


@dataclass(frozen=True)
class Solution:
    """`kept` numbers the columns in use, whose QR decomposition is `q` and `r`."""

    kept: np.ndarray
    q: np.ndarray
    r: np.ndarray
    effects: np.ndarray

    @cached_property
    def coefficients(self) -> np.ndarray:
        return linalg.solve_triangular(self.r, self.effects, check_finite=False)

    @cached_property
    def inverse_r(self) -> np.ndarray:
        # The triangular solver would wake every thread for the smallest matrix, slowing loops.
        return np.linalg.inv(self.r)


def solve(X: np.ndarray, y: np.ndarray, weights: np.ndarray, tolerance: float = 1e-7) -> Solution:
    if not len(y):
        raise InputError("no row has all of the model's variables")
    if not (np.isfinite(X).all() and np.isfinite(y).all()):
        raise InputError("a variable of the model is infinite")
    if (weights <= 0).any():
        raise InputError("weights must be above 0: leave out the rows that have none")
    X, y = X * np.sqrt(weights)[:, None], (y.T * np.sqrt(weights)).T
    lengths = np.linalg.norm(X, axis=0)
    kept = np.flatnonzero(lengths)
    q, r = np.linalg.qr(X[:, kept])
    if len(kept) > len(y) or (np.abs(np.diag(r)) < tolerance * lengths[kept]).any():
        kept = kept[independent_columns(r, tolerance * lengths[kept])]
        q, r = np.linalg.qr(X[:, kept])
    return Solution(kept, q, r, q.T @ y)
