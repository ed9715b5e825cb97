"""A function of each group of rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.cells import labelled
from pykit.base.frames.columns import as_factor, column, frame_of, has_names
from pykit.base.frames.joining import stacked
from pykit.base.frames.making import bind_columns
from pykit.base.values import flat, like, recycled
from pykit.base.vectors.arithmetic import LARGEST_INTEGER, are_integers
from pykit.base.vectors.joining import joined
from pykit.core.errors import InputError


def _groups(factors: Sequence[pd.Categorical], rows: int) -> list[np.ndarray]:
    """The rows of each combination of levels that occurs. The first factor changes fastest."""
    if odd := {len(factor) for factor in factors} - {rows}:
        raise InputError(f"there are {rows} values, but a grouping of length {odd.pop()}")
    codes = np.array([factor.codes for factor in factors] or [np.zeros(rows)])
    places = np.lexsort(codes)
    places = places[(codes[:, places] >= 0).all(axis=0)]
    starts = np.flatnonzero(np.diff(codes[:, places]).any(axis=0)) + 1
    return np.split(places, starts) if len(places) else []


def aggregate(x: Any, by: Any, function: Callable[[Any], Any], *, complete: bool = False) -> Any:
    """`function` of each column of `x` in each group of `by`; both are frames or dicts of columns.

    Rows with a missing group are left out, and with `complete` those with any missing value.
    A function that gives several values makes a column of each.
    """
    x, by = bind_columns(x), bind_columns(by)
    if complete:
        kept = x.notna().all(axis=1).to_numpy()
        x, by = x[kept], by[kept] if by.shape[1] else by
    groups = _groups([as_factor(values) for _, values in by.items()], len(x))
    firsts = [rows[0] for rows in groups]
    found = [(name, column(values.iloc[firsts])) for name, values in by.items()]
    for name, values in x.items():
        values = column(values)
        found += _columns(name, [function(values.iloc[rows]) for rows in groups])
    return frame_of([name for name, _ in found], [values for _, values in found])


def _columns(name: str, results: list[Any]) -> Iterator[tuple[str, pd.Series]]:
    parts = [flat(result) for result in results]
    if len(sizes := {len(part) for part in parts}) > 1:
        yield name, pd.Series(results, dtype=object)
        return
    size, values = max(sizes, default=1), column(joined(parts))
    named = size > 1 and isinstance(results[0], pd.Series) and has_names(results[0].index)
    for at, label in enumerate(results[0].index if named else range(1, size + 1)):
        yield f"{name}.{label}" if size > 1 else name, column(values.iloc[at::size])


def by(data: Any, groups: Any, function: Callable[[Any], Any]) -> Any:
    """`function` of each group's rows: a table of single values, or else a dict by level."""
    several = isinstance(groups, list | Mapping | pd.DataFrame)
    given = (
        dict(enumerate(groups)) if isinstance(groups, list) else groups if several else {0: groups}
    )
    factors = [as_factor(values) for _, values in given.items()]
    axes = [
        f.categories.rename(n if isinstance(n, str) else "")
        for f, n in zip(factors, given, strict=True)
    ]
    rows = data if isinstance(data, pd.DataFrame) else column(data)
    cells = np.full([len(axis) for axis in axes], None)
    for places in _groups(factors, len(rows)):
        cells[tuple(factor.codes[places[0]] for factor in factors)] = function(rows.iloc[places])
    results = list(cells.ravel())
    if all(
        r is None or (not isinstance(r, dict | list) and np.shape(r) in ((), (1,))) for r in results
    ):
        values = joined([flat(np.nan if result is None else result) for result in results])
        return labelled(np.asarray(values).reshape(cells.shape), axes)
    names = map(".".join, pd.MultiIndex.from_product(axes))
    return dict(zip(names, results, strict=True))


def ave(x: Any, *groups: Any, function: Callable[[Any], Any] | None = None) -> Any:
    """Each value replaced by `function` of its group, by default the mean."""
    values = column(x)
    found = _groups([as_factor(group) for group in groups], len(values))
    apply = function or (lambda part: part.mean(skipna=False))
    results = [column(recycled(flat(apply(values.iloc[rows])), len(rows))) for rows in found]
    places, ends = np.arange(len(values)), np.concatenate([*found, np.arange(0)])
    places[ends] = len(values) + np.arange(len(ends))
    return like(flat(stacked([values, *results]).iloc[places]), x)


def stack(x: Any) -> pd.DataFrame:
    """The vectors of a frame or a dict in one column `values`, with their names in `ind`."""
    parts = {name: flat(values) for name, values in x.items()}
    parts = {
        name: part
        for name, part in parts.items()
        if isinstance(part, np.ndarray | pd.arrays.BooleanArray)
    }
    codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts.values()])
    names = pd.Categorical.from_codes(codes, list(parts))
    return frame_of(["values", "ind"], [column(joined(list(parts.values()))), names])


def group_sums(x: Any, group: Any, na_rm: bool = False, integers: Any = False) -> pd.DataFrame:
    """The sums of each column in each group, with the sorted groups as the index.

    The columns named in `integers`, or with True all, give NA once a sum passes 2³¹ − 1.
    """
    values, groups = pd.DataFrame(x if np.ndim(x) == 2 else column(x)), as_factor(group)
    grouped = values.groupby(groups, observed=True, dropna=False)
    sums = grouped.sum(skipna=na_rm)
    for name in values if integers is True else integers or ():
        if are_integers(values[name].to_numpy(float)):
            beyond = grouped[name].cumsum().abs() > LARGEST_INTEGER
            sums[name] = sums[name].mask(beyond.groupby(groups, observed=True, dropna=False).any())
    return sums.set_axis(sums.index.astype("str"))
