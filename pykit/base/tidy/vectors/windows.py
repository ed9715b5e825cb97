"""Neighbours, ranks and single elements of a column. Text is in the order of its code points."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.tidy.vectors.cases import together
from pykit.base.values import flat, floats, like, picked


def lag(x: Any, n: int = 1, default: Any = np.nan) -> Any:
    """The value `n` places earlier; `default` where there is none."""
    values = flat(x)
    at = np.arange(len(values)) - int(n)
    at = np.where((at < 0) | (at >= len(values)), len(values), at)
    return like(together([values, flat(default)])[at], x)


def lead(x: Any, n: int = 1, default: Any = np.nan) -> Any:
    """The value `n` places later; `default` where there is none."""
    return lag(x, -n, default)


def places_of(x: Any) -> np.ndarray:
    """Floats that sort as `x` does, with NaN for NA."""
    codes, _ = pd.factorize(flat(x), sort=True)
    return np.where(codes < 0, np.nan, codes)


def ranks(x: Any, method: str = "min", ascending: bool = True) -> Any:
    """Ranks from 1, and NA for NA. Ties take the "min", "max", "dense" or "first" rank."""
    found = pd.Series(places_of(x)).rank(method=method, ascending=ascending)
    return like(found.to_numpy(copy=True), x)


def percent_rank(x: Any, ascending: bool = True) -> Any:
    """The share of the other values that come before each."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return (ranks(x, "min", ascending) - 1) / (pd.notna(flat(x)).sum() - 1)


def cume_dist(x: Any, ascending: bool = True) -> Any:
    """The share of all the values that come no later than each."""
    return ranks(x, "max", ascending) / pd.notna(flat(x)).sum()


def ntile(x: Any, n: int, ascending: bool = True) -> Any:
    """Which of `n` classes of even size each value is in. The larger classes come first."""
    order = floats(ranks(x, "first", ascending))
    size, larger = divmod(np.count_nonzero(~np.isnan(order)), int(n))
    ends = np.cumsum(size + (np.arange(int(n)) < larger))
    return like(np.where(np.isnan(order), np.nan, np.searchsorted(ends, order) + 1), x)


def cummean(x: Any) -> Any:
    """The mean of the values so far."""
    values = floats(x)
    return like(np.cumsum(values) / np.arange(1, len(values) + 1), x)


def nth(x: Any, n: int, *, default: Any = np.nan, na_rm: bool = False, order_by: Any = None) -> Any:
    """The element at place `n` from 1, or from the end if negative; `default` if there is none."""
    values = flat(x)
    if order_by is not None:
        values = values[np.argsort(places_of(order_by), kind="stable")]
    values = values[~pd.isna(values)] if na_rm else values
    at = int(n) - 1 if n > 0 else len(values) + int(n)
    found = picked(values, np.array([at]))
    if not 0 <= at < len(values) and not pd.isna(default):
        return default
    return found if isinstance(found, pd.Categorical) else found[0]


def n_distinct(*values: Any, na_rm: bool = False) -> int:
    """The number of different values, or rows. NA counts as one, unless `na_rm`."""
    if len(values) == 1 and not isinstance(values[0], pd.DataFrame):
        distinct = pd.unique(flat(values[0]))
        return int(pd.notna(distinct).sum()) if na_rm else len(distinct)
    rows = values[0] if len(values) == 1 else pd.DataFrame(dict(enumerate(map(flat, values))))
    return len((rows.dropna() if na_rm else rows).drop_duplicates())


def run_numbers(x: Any) -> Any:
    """The number, from 1, of the run of equal values that each is in."""
    codes, _ = pd.factorize(flat(x))
    return like(np.cumsum(np.diff(codes, prepend=-2) != 0), x)
