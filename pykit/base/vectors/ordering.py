"""Sorting, ranking, finding and matching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit import base
from pykit.base.values import (
    NUMBER_TYPES,
    flat,
    floats,
    has_any,
    is_bare,
    is_one,
    like,
    names_of,
    recycled,
    sides_of,
    sort_of,
    vector_of,
)
from pykit.base.vectors.conversions import as_numeric, as_vector
from pykit.base.vectors.joining import joined, without_levels

# So many whole numbers are sorted in less time than pandas takes to start hashing them.
_FEW = 500


def sort_key(x: Any) -> np.ndarray:
    """Floats that sort as `x` does in R, with NaN for NA."""
    values = flat(x)
    if is_bare(values):
        return values.astype(float)
    if sort_of(values) != "text":
        return as_numeric(values)
    codes, words = pd.factorize(values)
    places = {word: at for at, word in enumerate(base.collated(words))}
    return np.array([*map(places.get, words), np.nan])[codes]


def order(*keys: Any, na_last: Any = True, decreasing: Any = False) -> np.ndarray:
    """The positions, from 1, that sort by these keys. Ties keep their order, and NA goes last."""
    signs = np.where(recycled(flat(decreasing), len(keys)), -1, 1)
    columns = [sign * sort_key(key) for sign, key in zip(signs, keys, strict=True)]
    if pd.isna(na_last):
        at = np.lexsort(columns[::-1])
        return at[~np.isnan(np.column_stack(columns)[at]).any(axis=1)] + 1
    if not na_last:
        columns = [part for column in columns for part in (~np.isnan(column), column)]
    return np.lexsort(columns[::-1]) + 1


def _at(x: Any, at: np.ndarray) -> Any:
    return x.iloc[at] if isinstance(x, pd.Series) else vector_of(flat(x)[at])


def sort(x: Any, decreasing: bool = False, na_last: Any = np.nan) -> Any:
    """`x` in order, without its missing values unless `na_last` places them."""
    if is_bare(x) and na_last is np.nan:
        values = np.sort(x[x == x])
        return values[::-1].copy() if decreasing else values
    at = order(x, decreasing=decreasing, na_last=na_last) - 1
    return _at(x if names_of(x) is not None else flat(x), at)


def rank(x: Any, na_last: Any = True, ties_method: str = "average") -> Any:
    """The ranks from 1. Missing values rank last, in their order, unless `na_last` is "keep"."""
    if ties_method not in ("average", "first", "min", "max") or na_last not in (True, "keep"):
        raise ValueError(f"cannot rank with ties_method={ties_method!r} and na_last={na_last!r}")
    ranks = pd.Series(sort_key(x)).rank(method=ties_method).to_numpy(copy=True)
    if na_last != "keep":
        missing = np.isnan(ranks)
        ranks[missing] = np.arange((~missing).sum(), len(ranks)) + 1
    return like(ranks, x) if isinstance(x, pd.Series) else ranks


def random_ranks(rng: Any, x: Any) -> Any:
    """`rank`, with ties broken by the random stream."""
    keys = np.array(sort_key(x), float)
    draws = np.zeros(len(keys))
    draws[~np.isnan(keys)] = rng.runif(int((~np.isnan(keys)).sum()))
    return like(np.lexsort([draws, keys]).argsort() + 1, x)


def duplicated(x: Any, *, from_last: bool = False) -> Any:
    """Which elements, or rows, repeat an earlier one."""
    if getattr(x, "ndim", 0) == 2:
        return pd.DataFrame(x).duplicated(keep="last" if from_last else "first").to_numpy(copy=True)
    values, way = flat(x), -1 if from_last else 1
    if is_bare(values, "i") and len(values) <= _FEW:
        at = values[::way].argsort(kind="stable")
        ordered, repeats = values[::way][at], np.zeros(len(at), bool)
        repeats[at[1:]] = ordered[1:] == ordered[:-1]
        return repeats[::way]
    codes, _ = pd.factorize(values[::way], use_na_sentinel=False)
    # Codes count up in the order of first appearance.
    return (codes <= np.maximum.accumulate(np.append(-1, codes))[:-1])[::way]


def unique(x: Any) -> Any:
    """Each element, or row, once, in the order of first appearance."""
    if getattr(x, "ndim", 0) == 2:
        return x[~duplicated(x)]
    if isinstance(x, list | dict):
        raise TypeError("the distinct parts of a list cannot be found")
    return x if x is None or is_one(x) else vector_of(flat(x)[~duplicated(x)])


def _found(x: Any, table: Any) -> np.ndarray:
    """The position from 0 of each element in `table`, or -1."""
    wanted, among = flat(as_vector(flat(x))), flat(as_vector(flat(table)))
    codes, _ = pd.factorize(joined([among, wanted]), use_na_sentinel=False)
    first = np.full(len(codes), -1)
    first[codes[: len(among)][::-1]] = np.arange(len(among))[::-1]
    return first[codes[len(among) :]]


def match(x: Any, table: Any, nomatch: Any = np.nan) -> Any:
    """The first position, from 1, of each element in `table`."""
    at = _found(x, table) + 1
    at = at if at.all() else np.where(at, at, nomatch)
    return at[0] if is_one(x) else at


def match_arg(arg: Any, choices: Sequence[str]) -> str:
    """The one of `choices` that starts with `arg`; the first if `arg` is all of them, or None."""
    if isinstance(arg, str) and arg in choices:
        return arg
    if arg is None or list(flat(arg)) == list(choices):
        return choices[0]
    (given,) = flat(arg)
    fits = [given] if given in choices else [c for c in choices if c.startswith(given)]
    if len(fits) != 1:
        raise ValueError(f"{given!r} should be one of {', '.join(choices)}")
    return fits[0]


def is_in(x: Any, table: Any) -> Any:
    """R's ``%in%``. It is never NA, and NA matches NA."""
    if type(x) in NUMBER_TYPES and x == x and is_bare(table):
        return has_any(table == x)
    found = _found(x, table) >= 0
    return bool(found[0]) if is_one(x) else found


def union(x: Any, y: Any) -> Any:
    """The distinct elements of both."""
    parts = [flat(x), flat(y)]
    if {sort_of(part) for part in parts} != {"factor"}:
        parts = [flat(as_vector(part)) for part in parts]
    return unique(joined(parts))


def intersect(x: Any, y: Any) -> Any:
    """The distinct elements of `x` that are in `y`."""
    both_factors = sort_of(flat(x)) == sort_of(flat(y)) == "factor"
    values = joined([flat(x), flat(y)[:0]]) if both_factors else flat(as_vector(x))
    return unique(values[_found(x, y) >= 0])


def setdiff(x: Any, y: Any) -> Any:
    """The distinct elements of `x` that are not in `y`."""
    both_factors = sort_of(flat(x)) == sort_of(flat(y)) == "factor"
    return unique(flat(x if both_factors else as_vector(x))[_found(x, y) < 0])


def setequal(x: Any, y: Any) -> bool:
    """Whether both have the same distinct elements."""
    return bool((_found(x, y) >= 0).all() and (_found(y, x) >= 0).all())


def which(x: Any, arr_ind: bool = False) -> Any:
    """The positions, from 1, that are TRUE; with `arr_ind`, a matrix's rows and columns."""
    at, names = np.flatnonzero(floats(x) > 0), names_of(x)
    if not (arr_ind and getattr(x, "ndim", 0) == 2):
        return vector_of(at + 1, None if names is None else names[at])
    (rows, columns), names = np.unravel_index(at, x.shape, order="F"), sides_of(x)[0]
    return pd.DataFrame(
        {"row": rows + 1, "col": columns + 1}, None if names is None else names[rows]
    )


def _which_extreme(x: Any, sign: int) -> Any:
    values = sign * floats(without_levels(flat(x)))
    at = np.flatnonzero(values == np.fmax.reduce(values, initial=-np.inf))[:1]
    if (names := names_of(x)) is not None:
        return pd.Series(at + 1, names[at])
    return int(at[0]) + 1 if len(at) else at


def which_max(x: Any) -> Any:
    """The position, from 1, of the first greatest value, with its name if it has one."""
    return _which_extreme(x, 1)


def which_min(x: Any) -> Any:
    """The position, from 1, of the first least value, with its name if it has one."""
    return _which_extreme(x, -1)


def any_duplicated(x: Any) -> int:
    """The position, from 1, of the first repeat; 0 if there is none."""
    repeats = np.flatnonzero(duplicated(x))
    return int(repeats[0]) + 1 if len(repeats) else 0


def complete_cases(*values: Any) -> Any:
    """Which rows have no missing value in any of these frames, matrices and vectors."""
    gaps = [np.asarray(pd.isna(x if getattr(x, "ndim", 0) else flat(x))) for x in values]
    return ~np.column_stack(gaps).any(axis=1)


def na_omit(x: Any) -> Any:
    """`x` without the elements, or rows, that have a missing value."""
    return (x if getattr(x, "ndim", 0) else flat(x))[complete_cases(x)]
