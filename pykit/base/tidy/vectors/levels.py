"""The functions of forcats, which reorder, rename and merge a factor's levels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import texts_of
from pykit.base.values import flat, like, sort_of
from pykit.base.vectors.factors import as_factor, factor, with_levels
from pykit.base.vectors.ordering import order
from pykit.base.vectors.statistics import median


def _levels(x: Any) -> list[str]:
    return list(flat(as_factor(x)).categories)


def _counts(x: Any) -> pd.Series:
    return pd.Series(flat(as_factor(x))).value_counts(sort=False)


def _in_order(x: Any, levels: Any, ordered: bool | None = None) -> Any:
    return factor(as_factor(x), np.array(levels, object), ordered=ordered)


def fct_relevel(x: Any, *levels: Any, after: float = 0) -> Any:
    """These levels moved to the front, or to `after` so many others."""
    moved = [level for level in dict.fromkeys(texts_of(levels)) if level in _levels(x)]
    rest = [level for level in _levels(x) if level not in moved]
    at = int(min(after, len(rest)))
    return _in_order(x, [*rest[:at], *moved, *rest[at:]])


def fct_rev(x: Any) -> Any:
    """The levels in reverse."""
    return _in_order(x, _levels(x)[::-1])


def fct_inorder(x: Any, ordered: bool | None = None) -> Any:
    """The levels in order of appearance."""
    seen = pd.Series(flat(as_factor(x))).dropna().unique()
    return _in_order(x, list(dict.fromkeys([*seen, *_levels(x)])), ordered)


def fct_infreq(x: Any, ordered: bool | None = None) -> Any:
    """The commonest levels first."""
    return _in_order(x, _counts(x).sort_values(ascending=False, kind="stable").index, ordered)


def factor_as_met(x: Any) -> Any:
    """forcats' ``as_factor``: text has its levels in order of appearance, and numbers sorted."""
    if sort_of(flat(x)) == "logical":
        return factor(x, np.array([False, True]))
    return fct_inorder(x) if sort_of(flat(x)) == "text" else as_factor(x)


def fct_reorder(
    x: Any, by: Any, summary: Callable[[Any], Any] = median, descending: bool = False
) -> Any:
    """The levels in the order of a summary of `by`, whose missing values are left out."""
    groups, values = flat(as_factor(x)), flat(by)
    parts = (values[(groups.codes == at) & pd.notna(values)] for at in range(len(_levels(x))))
    scores = [summary(part) if len(part) else np.nan for part in parts]
    empty_last = pd.Series(scores).isna() * (-1 if descending else 1)
    at = order(-empty_last if descending else empty_last, scores, decreasing=descending) - 1
    return _in_order(x, groups.categories[at])


def fct_recode(x: Any, new: Mapping[str, Any]) -> Any:
    """Levels renamed, by a dict from old names to new. Those that get one name merge."""
    return with_levels(as_factor(x), np.array([new.get(old, old) for old in _levels(x)], object))


def fct_collapse(x: Any, groups: Mapping[str, Any], other_level: str | None = None) -> Any:
    """Levels merged, by a dict from each new name to the old ones."""
    new = {old: name for name, olds in groups.items() for old in texts_of(olds) if old is not None}
    if other_level is None:
        return fct_recode(x, new)
    merged = fct_recode(x, dict.fromkeys(_levels(x), other_level) | new)
    return fct_relevel(merged, other_level, after=np.inf)


def fct_other(x: Any, keep: Any = None, drop: Any = None, other_level: str = "Other") -> Any:
    """All levels but those to `keep`, or those to `drop`, merged into a last one."""
    named = texts_of(drop if keep is None else keep)
    others = [level for level in _levels(x) if (level in named) == (keep is None)]
    if not others:
        return as_factor(x)
    return fct_relevel(fct_collapse(x, {other_level: others}), other_level, after=np.inf)


def fct_lump(
    x: Any,
    n: int | None = None,
    prop: float | None = None,
    min: float | None = None,
    other_level: str = "Other",
) -> Any:
    """Only the `n` commonest levels, those above a `prop`ortion, or with a `min`imum count."""
    counts = _counts(x)
    if n is not None:
        kept = counts.rank(method="min", ascending=n < 0) <= abs(n)
    else:
        kept = counts >= min if prop is None else counts / len(flat(x)) > prop
    return fct_other(x, keep=list(counts.index[kept]), other_level=other_level)


def fct_explicit_na(x: Any, level: str = "(Missing)", always: bool = False) -> Any:
    """NA as a last level, which is added only if it occurs, or `always`."""
    values = flat(as_factor(x))
    if level not in values.categories and (always or values.isna().any()):
        values = values.add_categories(level)
    return like(values.fillna(level) if values.isna().any() else values, x)
