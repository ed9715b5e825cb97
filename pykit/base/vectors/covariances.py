"""Covariances, correlations and the distances built on them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, float_matrix, floats, like, matrix_of, sides_of, vector_of
from pykit.base.vectors.ordering import match_arg

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
# Beyond this many products, extended precision is too slow.
_MOST_EXTENDED = 10**8
_METHODS = ("pearson", "kendall", "spearman")


def _deviations(x: np.ndarray, method: str) -> np.ndarray:
    x = pd.DataFrame(x).rank().to_numpy() if method == "spearman" else x
    # R sums in extended precision, and the last digit can decide the sign of an eigenvector.
    x = x.astype(np.longdouble) if x.size * x.shape[1] < _MOST_EXTENDED else x
    centre = np.add.accumulate(x)[-1] / len(x)
    # A second pass leaves a constant column exactly zero.
    return x - (centre + np.add.accumulate(x - centre)[-1] / len(x)).astype(float)


def _moments(x: np.ndarray, y: np.ndarray, method: str, scaled: bool) -> np.ndarray:
    if len(x) < 2:
        return np.full((x.shape[1], y.shape[1]), np.nan)
    if method == "kendall":
        products, *squares = _concordance(x, y)
    else:
        a = _deviations(x, method)
        b = a.copy("K") if y is x else _deviations(y, method)
        sums = [a.T @ b, *((side * side).sum(0) for side in (a, b) if scaled)]
        products, *squares = ((total / (len(x) - 1)).astype(float) for total in sums)
    if not scaled:
        return products
    with np.errstate(invalid="ignore"):
        return np.clip(products / np.outer(*map(np.sqrt, squares)), -1, 1)


def _concordance(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """Sums of products and of squares of the signs of all differences, a row at a time."""
    x, y = (pd.DataFrame(side).rank().to_numpy() for side in (x, y))
    totals: list[Any] = [0, 0, 0]
    for at in range(1, len(x)):
        a, b = np.sign(x[:at] - x[at]), np.sign(y[:at] - y[at])
        parts = a.T @ b, (a * a).sum(0), (b * b).sum(0)
        totals = [total + 2 * part for total, part in zip(totals, parts, strict=True)]
    return totals


def _between(x: Any, y: Any, use: str, method: str, scaled: bool) -> Any:
    use, method, alone = match_arg(use, _USES), match_arg(method, _METHODS), y is None
    y = x if alone else y
    a = float_matrix(x)
    b = a if alone else float_matrix(y)
    if len(a) != len(b):
        raise ValueError(f"the two sides have {len(a)} and {len(b)} rows")
    gaps: Any = None if use == "everything" else np.isnan(a).any(axis=1) | np.isnan(b).any(axis=1)
    if use == "all.obs" and gaps.any():
        raise ValueError("there are missing values")
    if use == "pairwise.complete.obs" and gaps.any():
        found = np.array([[_of_pair(u, v, method, scaled) for v in b.T] for u in a.T])
    else:
        a, b = (a, b) if gaps is None else (a[~gaps], b[~gaps])
        found = _moments(a, b, method, scaled)
        if scaled and alone and use != "pairwise.complete.obs" and len(a) > 1:
            np.fill_diagonal(found, 1)
    if getattr(x, "ndim", 0) < 2 and getattr(y, "ndim", 0) < 2:
        return found[0, 0]
    return matrix_of(flat(found), found.shape, sides_of(x)[1], sides_of(y)[1])


def _of_pair(u: np.ndarray, v: np.ndarray, method: str, scaled: bool) -> float:
    known = ~np.isnan(u) & ~np.isnan(v)
    return _moments(u[known, None], v[known, None], method, scaled)[0, 0]


def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or of columns. `use` says what is done about NA."""
    return _between(x, y, use, method, scaled=False)


def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or of columns. `use` says what is done about NA."""
    return _between(x, y, use, method, scaled=True)


def cov2cor(v: Any) -> Any:
    """The correlations that go with a covariance matrix."""
    inverse = np.sqrt(1 / np.diag(v))
    found = inverse[:, None] * np.asarray(v) * inverse
    np.fill_diagonal(found, 1)
    return like(flat(found), v)


def mahalanobis(x: Any, center: Any, cov: Any, inverted: bool = False) -> Any:
    """The squared Mahalanobis distance of each row, or of one vector, from `center`."""
    is_table = getattr(x, "ndim", 0) == 2
    away = (float_matrix(x) if is_table else floats(x)[None, :]) - floats(center)
    inverse = float_matrix(cov) if inverted else np.linalg.inv(float_matrix(cov))
    found = ((away @ inverse) * away).sum(axis=1)
    return vector_of(found, sides_of(x)[0]) if is_table else found[0]
