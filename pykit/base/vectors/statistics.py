"""Descriptive statistics. A missing value makes each of them NA, unless `na_rm` drops it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import (
    NUMBER_TYPES,
    flat,
    floats,
    is_one,
    numbers,
    sort_of,
    text_index,
    vector_of,
)
from pykit.base.vectors.covariances import cov
from pykit.base.vectors.joining import joined
from pykit.base.vectors.ordering import sort_key

_QUARTILES = (0, 0.25, 0.5, 0.75, 1)
# NumPy's names for R's continuous types of quantile.
_CONTINUOUS = {4: "interpolated_inverted_cdf", 5: "hazen", 6: "weibull"}
_CONTINUOUS |= {8: "median_unbiased", 9: "normal_unbiased"}


def _known(values: Any, na_rm: bool) -> Any:
    return values[~pd.isna(values)] if na_rm else values


def _in_order(values: np.ndarray) -> np.longdouble:
    """The sum in extended precision. NumPy's own would add in pairs, and so round otherwise."""
    return np.add.accumulate(values, dtype=np.longdouble)[-1] if len(values) else np.longdouble(0)


def _centre(values: np.ndarray) -> np.float64:
    """The mean to R's last digit: in extended precision, with a second pass for what is left."""
    exact, size = values.astype(np.longdouble), len(values)
    rough = _in_order(exact) / size
    return np.float64(rough + _in_order(exact - rough) / size if np.isfinite(rough) else rough)


def sum(*values: Any, na_rm: bool = False) -> Any:
    """The total of all the numbers; of logicals, how many are TRUE."""
    known = _known(joined([numbers(x) for x in values]), na_rm)
    return np.float64(_in_order(known)) if known.dtype.kind == "f" else known.sum()


def prod(*values: Any, na_rm: bool = False) -> float:
    """The product of all the numbers."""
    return _known(np.concatenate([floats(x) for x in values]), na_rm).prod()


def mean(x: Any, trim: float = 0, na_rm: bool = False) -> Any:
    """The mean, without the share `trim` of the values at each end."""
    values = _known(flat(x), na_rm)
    if sort_of(values) == "time":
        return values.mean(skipna=False)
    if sort_of(values) in ("text", "factor") or not len(values):
        return np.nan
    values = floats(values)
    if trim and not np.isnan(values).any():
        cut = int(len(values) * trim)
        return np.median(values) if trim >= 0.5 else np.sort(values)[cut : len(values) - cut].mean()
    return _centre(values)


def median(x: Any, na_rm: bool = False) -> Any:
    """The middle value."""
    values = _known(flat(x), na_rm)
    if sort_of(values) == "time":
        return values.median(skipna=False)
    return np.median(floats(values)) if len(values) else np.nan


def _extreme(parts: tuple[Any, ...], na_rm: bool, sign: int) -> Any:
    if parts and all(type(x) in NUMBER_TYPES and x == x for x in parts):
        return sorted(parts)[-1 if sign > 0 else 0]
    values = _known(joined([flat(x) for x in parts]), na_rm)
    if not len(values):
        return np.nan if sort_of(values) == "text" else -sign * np.inf
    if sort_of(values) in ("number", "logical"):
        return numbers(values).max() if sign > 0 else numbers(values).min()
    if sort_of(values) == "factor" and not values.ordered:
        raise TypeError("only an ordered factor has a greatest and a least value")
    return values[np.argmax(sign * sort_key(values))]


def max(*values: Any, na_rm: bool = False) -> Any:
    """The greatest of all the values; minus infinity if there are none."""
    return _extreme(values, na_rm, 1)


def min(*values: Any, na_rm: bool = False) -> Any:
    """The least of all the values; infinity if there are none."""
    return _extreme(values, na_rm, -1)


def range(*values: Any, na_rm: bool = False) -> Any:
    """The least and the greatest of all the values."""
    return vector_of(joined([flat(_extreme(values, na_rm, sign)) for sign in (-1, 1)]))


def sd(x: Any, na_rm: bool = False) -> float:
    """The standard deviation, dividing by n − 1."""
    values = _known(floats(x), na_rm)
    return np.sqrt(cov(values))


def quantile(
    x: Any, probs: Any = _QUARTILES, na_rm: bool = False, names: bool = True, type: int = 7
) -> Any:
    """Quantiles of one of R's nine types, named as percentages if there are several."""
    values, shares = np.sort(_known(floats(x), na_rm)), floats(probs)
    if np.isnan(values).any():
        raise ValueError("there are missing values; pass na_rm=True to leave them out")
    if not len(values):
        found = np.full(len(shares), np.nan)
    elif type == 7:
        found = _interpolated(values, shares)
    elif type in (1, 2, 3):
        found = _stepped(values, shares, type)
    else:
        found = np.quantile(values, shares, method=_CONTINUOUS[type])  # type: ignore[call-overload]
    if is_one(probs):
        return found[0]
    return pd.Series(found, text_index([f"{100 * p:.7g}%" for p in shares])) if names else found


def _interpolated(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """R's rounding, so that a value on a quantile falls on the same side of it."""
    place = 1 + (len(values) - 1) * np.clip(shares, 0, 1)
    low, high = values[np.floor(place).astype(int) - 1], values[np.ceil(place).astype(int) - 1]
    part = place % 1
    with np.errstate(invalid="ignore"):
        return np.where(low == high, low, (1 - part) * low + part * high)


def _stepped(values: np.ndarray, shares: np.ndarray, type: int) -> np.ndarray:
    """A place just short of a whole number counts as on it."""
    place = len(values) * shares - 0.5 * (type == 3)
    below = np.floor(place * (1 + 4 * np.finfo(float).eps)).astype(int)
    low, high = (values[at.clip(0, len(values) - 1)] for at in (below - 1, below))
    if type == 3:
        return np.where((place == below) & (below % 2 == 0), low, high)
    return np.where(place > below, high, low if type == 1 else (low + high) / 2)


def iqr(x: Any, na_rm: bool = False, type: int = 7) -> float:
    """The distance between the quartiles."""
    lower, upper = quantile(x, [0.25, 0.75], na_rm, False, type)
    return upper - lower


def mad(x: Any, center: Any = None, constant: float = 1.4826, na_rm: bool = False) -> float:
    """The median absolute deviation, scaled to estimate a normal standard deviation."""
    values = _known(floats(x), na_rm)
    return constant * median(np.abs(values - (median(values) if center is None else center)))


def fivenum(x: Any, na_rm: bool = True) -> np.ndarray:
    """Tukey's five numbers: the extremes, the hinges and the median."""
    values = np.sort(_known(floats(x), na_rm))
    if not (n := len(values)) or np.isnan(values).any():
        return np.full(5, np.nan)
    hinge = (n + 3) // 2 / 2
    at = np.array([1, hinge, (n + 1) / 2, n + 1 - hinge, n]) - 1
    return (values[np.floor(at).astype(int)] + values[np.ceil(at).astype(int)]) / 2


def weighted_mean(x: Any, w: Any = None, *, na_rm: bool = False) -> float:
    """The mean with weights `w`. A value of weight zero does not count, even if it is missing."""
    values = floats(x)
    weights = np.ones(len(values)) if w is None else floats(w)
    used = (weights != 0) & ~(np.isnan(values) & bool(na_rm))
    with np.errstate(invalid="ignore"):
        return (values[used] * weights[used]).sum() / weights[used].sum()
