"""Random samples of any kind of value, from R's stream."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.base.arrays.algebra import symmetric_eigen
from pykit.core.errors import InputError

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream


def sample(
    rng: RandomStream, x: Any, size: Any = None, *, replace: bool = False, prob: Any = None
) -> Any:
    """R's ``sample``: elements of `x`, or the numbers 1 to `x` if it is one number of 1 or more."""
    if type(x) is np.ndarray and x.ndim == 1 and len(x) > 1:
        return x[_positions(rng, len(x), size, replace, prob)]
    if isinstance(x, pd.DataFrame):
        return x.iloc[:, _positions(rng, x.shape[1], size, replace, prob)].copy()
    if isinstance(x, list):
        return [x[at] for at in _positions(rng, len(x), size, replace, prob)]
    if isinstance(x, dict):
        return dict(sample(rng, list(x.items()), size, replace=replace, prob=prob))
    values = x if isinstance(x, pd.Series | pd.api.extensions.ExtensionArray) else np.ravel(x, "F")
    if len(values) == 1 and _is_count(only := next(iter(values))):
        drawn = _positions(rng, int(only), size, replace, prob) + 1
        return pd.Series(drawn) if isinstance(x, pd.Series) else drawn
    at = _positions(rng, len(values), size, replace, prob)
    if isinstance(values, pd.Series) and values.index.dtype.kind == "i":
        return pd.Series(values.array.take(at), dtype=values.dtype, name=values.name, copy=False)
    return values.take(at)


def pick(rng: RandomStream, x: Any, *, replace: bool = False, prob: Any = None) -> Any:
    """R's ``sample(x, 1)``: one element of `x`, or a number from 1 to `x` if it is one number."""
    drawn = sample(rng, x, 1, replace=replace, prob=prob)
    return drawn.iloc[0] if isinstance(drawn, pd.Series) else drawn[0]


def _is_count(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and 1 <= value < np.inf  # type: ignore[operator]


def _positions(rng: RandomStream, n: int, size: Any, replace: bool, prob: Any) -> np.ndarray:
    return rng.sample(n, None if size is None else int(size), replace=replace, prob=prob)


def mvrnorm(rng: RandomStream, n: int, mean: Any, covariance: Any) -> Any:
    """MASS's ``mvrnorm``: a row for each of `n` draws from a multivariate normal."""
    values, vectors = symmetric_eigen(np.asarray(covariance, float))
    if (values < -1e-6 * abs(values[0])).any():
        raise InputError("the covariance matrix is not positive definite")
    standard = rng.rnorm(n * len(values)).reshape(len(values), n)
    drawn = np.asarray(mean, float) + (vectors * np.sqrt(values.clip(0)) @ standard).T
    sides = [x.index for x in (mean, covariance) if isinstance(x, pd.Series | pd.DataFrame)]
    names = next((side for side in sides if side.dtype.kind != "i"), None)
    if n == 1:
        return drawn[0] if names is None else pd.Series(drawn[0], names)
    return drawn if names is None else pd.DataFrame(drawn, columns=names)
