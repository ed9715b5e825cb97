"""Factors and their levels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit import base
from pykit.base.values import flat, floats, like, picked, recycled, sort_of, text_index
from pykit.base.vectors.ordering import match, order, sort, unique


def _texts(x: Any) -> np.ndarray:
    values = flat(x)
    return np.array(values if sort_of(values) == "text" else flat(base.as_text(values)), object)


def _factor_like(codes: np.ndarray, labels: Any, ordered: bool, x: Any) -> Any:
    """A factor of these codes from 0. Labels that are alike merge, and one that is NA goes."""
    merged, levels = pd.factorize(_texts(labels))
    codes = np.append(merged, -1)[codes]
    kind = pd.CategoricalDtype(text_index(levels), ordered)
    values = pd.Categorical.from_codes(codes, dtype=kind, validate=False)
    return like(values, x) if isinstance(x, pd.Series) else values


def factor(
    x: Any,
    levels: Any = None,
    labels: Any = None,
    *,
    ordered: bool | None = None,
    exclude: Any = np.nan,
) -> Any:
    """A factor whose levels are text: by default the values that occur, in R's order."""
    values = flat(x)
    if ordered is None:
        ordered = sort_of(values) == "factor" and values.ordered
    if exclude is None and pd.isna(values).any():
        raise ValueError("NA cannot be a level of a factor")
    if levels is None and labels is None and exclude is np.nan and sort_of(values) != "factor":
        codes, met = pd.factorize(values)
        at = order(met) - 1
        return _factor_like(np.append(np.argsort(at), -1)[codes], met[at], bool(ordered), x)
    levels = flat(sort(unique(values)) if levels is None else levels)
    levels = levels[~pd.isna(levels) & (match(levels, exclude, 0) == 0)]
    if labels is None:
        labels = levels
    elif len(labels := flat(labels)) != len(levels):
        if len(labels) != 1:
            raise ValueError(f"there are {len(labels)} labels for {len(levels)} levels")
        labels = [f"{labels[0]}{at + 1}" for at in range(len(levels))]
    return _factor_like(match(values, levels, 0) - 1, labels, bool(ordered), x)


def as_factor(x: Any) -> Any:
    """`x` as a factor. One that is already keeps its unused levels."""
    return x.copy() if sort_of(flat(x)) == "factor" else factor(x)


def levels(x: Any) -> np.ndarray | None:
    """A factor's levels; None for anything else."""
    values = flat(x)
    return np.array(values.categories, object) if sort_of(values) == "factor" else None


def nlevels(x: Any) -> int:
    """The number of a factor's levels; 0 for anything else."""
    return len(flat(levels(x)))


def with_levels(x: Any, value: Any) -> Any:
    """A factor with its levels renamed in order, or by a dict from new names to old ones."""
    values = flat(x)
    if isinstance(value, dict):
        places = {old: at for at, olds in enumerate(value.values()) for old in _texts(olds)}
        moved = np.array([*(places.get(old, -1) for old in values.categories), -1])
        return _factor_like(moved[values.codes], list(value), values.ordered, x)
    if len(flat(value)) < len(values.categories):
        raise ValueError(f"there are {len(flat(value))} names for {len(values.categories)} levels")
    return _factor_like(values.codes, value, values.ordered, x)


def relevel(x: Any, ref: Any) -> Any:
    """A factor with the level of this name, or this number from 1, put first."""
    names = list(flat(x).categories)
    first = ref if isinstance(ref, str) else names[int(ref) - 1]
    if first not in names:
        raise ValueError(f"{first!r} is not one of the levels {names}")
    return factor(x, [first, *(name for name in names if name != first)])


def droplevels(x: Any) -> Any:
    """A factor, or a frame's factors, without the levels that do not occur."""
    if not isinstance(x, pd.DataFrame):
        return factor(x)
    x = x.copy()
    for name in x.select_dtypes("category"):
        x[name] = x[name].cat.remove_unused_categories()
    return x


def reorder(
    x: Any, by: Any, summary: Callable[[Any], Any] | None = None, decreasing: bool = False
) -> Any:
    """A factor with its levels in the order of a summary of `by`, which is the mean by default."""
    groups, values = flat(as_factor(x)), flat(by)
    parts = (values[groups.codes == at] for at in range(len(groups.categories)))
    scores = [(summary or base.mean)(part) if len(part) else np.nan for part in parts]
    return factor(x, groups.categories[order(floats(scores), decreasing=decreasing) - 1])


def gl(n: Any, k: Any, length: Any = None, labels: Any = None, ordered: bool = False) -> Any:
    """A factor of `n` levels, each `k` times over, repeated to `length`."""
    codes = np.repeat(np.arange(int(n)), int(k))
    codes = codes if length is None else recycled(codes, int(length))
    return _factor_like(codes, np.arange(int(n)) + 1 if labels is None else labels, ordered, None)


def interaction(*factors: Any, drop: bool = False, sep: str = ".") -> Any:
    """A factor of every combination of levels, with the first factor's changing fastest."""
    first, *rest = (flat(as_factor(x)) for x in factors)
    codes, names = first.codes.astype(int), first.categories.tolist()
    for other in rest:
        missing = (codes < 0) | (other.codes < 0)
        codes = np.where(missing, -1, codes + len(names) * other.codes.astype(int))
        names = [f"{name}{sep}{level}" for level in other.categories for name in names]
    combined = _factor_like(codes, names, False, None)
    return combined.remove_unused_categories() if drop else combined


def tabulate(bin: Any, nbins: Any = None) -> np.ndarray:
    """How often each of the numbers 1 to `nbins`, or each level, occurs."""
    values = flat(base.as_numeric(bin))
    counts = np.bincount(values[values >= 1].astype(int), minlength=2)[1:]
    return (
        counts
        if nbins is None
        else np.nan_to_num(picked(counts, np.arange(int(nbins)))).astype(int)
    )
