"""Computing within groups of rows. A missing key makes a group of its own, which comes last."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, frame_of, listed
from pykit.base.tidy.tables.selecting import selected
from pykit.base.tidy.vectors.cases import together
from pykit.base.tidy.vectors.windows import n_distinct
from pykit.base.values import flat, recycled
from pykit.base.vectors import statistics
from pykit.core.errors import InputError

OfFrame = Callable[[pd.DataFrame], Any]
_KEEPING_NA = {getattr(statistics, name): name for name in ("mean", "sum", "median", "min", "max")}
_KEEPING_NA[statistics.sd] = "std"


def group_numbers(frame: pd.DataFrame, by: Any, sort: bool = True) -> np.ndarray:
    """The number, from 1, of each row's group: in the keys' order, or in that of appearance."""
    if not (keys := listed(by)):
        return np.ones(len(frame), int)
    return frame.groupby(keys, dropna=False, sort=sort).ngroup().to_numpy() + 1


def group_rows(frame: pd.DataFrame, by: Any, sort: bool = True) -> list[np.ndarray]:
    """The positions of each group's rows. With no keys, even no rows are one group."""
    if not listed(by):
        return [np.arange(len(frame))]
    numbers = group_numbers(frame, by, sort)
    return np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers)[1:]))[:-1]


def _pieces(frame: pd.DataFrame, groups: Sequence[np.ndarray]) -> Iterator[pd.DataFrame]:
    """Each group's rows. Slices of one sorted copy cost far less than a copy for each."""
    in_order, end = frame.take(np.concatenate(groups)), 0
    for rows in groups:
        yield in_order.iloc[end : (end := end + len(rows))]


def cells(value: Any) -> Any:
    """Flat values for a column. A list stays a list of whatever it holds."""
    if isinstance(value, list | dict):
        items = list(value.values() if isinstance(value, dict) else value)
        return np.fromiter(items, object, len(items))
    return flat(value)


def filling(value: Any, size: int) -> Any:
    """Flat values for `size` rows. Only a single value is repeated."""
    values = cells(value)
    if len(values) not in (1, size):
        raise InputError(f"there are {len(values)} values where 1 or {size} are needed")
    return recycled(values, size)


def by_group(frame: pd.DataFrame, by: Any, compute: OfFrame, *, sort: bool = True) -> pd.Series:
    """A column of what `compute` gives for each group's rows: one value, or one for each."""
    return _in_place(frame, group_rows(frame, by, sort), compute)


def by_row(frame: pd.DataFrame, compute: OfFrame) -> pd.Series:
    """A column of what `compute` gives for each row, which it gets as a frame."""
    return _in_place(frame, list(np.arange(len(frame))[:, None]), compute)


def _in_place(frame: pd.DataFrame, groups: Sequence[np.ndarray], compute: OfFrame) -> pd.Series:
    groups = groups or [np.arange(0)]
    values = together([filling(compute(rows), len(rows)) for rows in _pieces(frame, groups)])
    return pd.Series(values[np.argsort(np.concatenate(groups))], frame.index)


def summarise(
    frame: pd.DataFrame, compute: OfFrame, *, by: Any = None, sort: bool = True
) -> pd.DataFrame:
    """For each group, its keys and the dict or the frame that `compute` makes of its rows."""
    keys, groups = listed(by), group_rows(frame, by, sort)
    results = [compute(rows) for rows in _pieces(frame, groups or [np.arange(0)])]
    made = [{n: cells(v) for n, v in result.items() if v is not None} for result in results]
    sizes = [next((len(v) for v in one.values() if len(v) != 1), 1) for one in made]
    sizes = sizes if groups else [0]
    columns = {}
    if keys:
        firsts = np.repeat([rows[0] for rows in groups] or [0], sizes)
        columns = {key: column(frame[key].take(firsts)) for key in keys if key not in made[0]}
    for name in made[0]:
        parts = [filling(one[name], size) for one, size in zip(made, sizes, strict=True)]
        columns[name] = pd.Series(together(parts))
    return frame_of(list(columns), list(columns.values()))


def agg(groups: Any, **summaries: tuple[str, Any]) -> pd.DataFrame:
    """pandas' ``agg``, beside the groups' keys. It computes `base.mean` and its kin, which give NA
    for a group that has one, for all groups at once."""

    def column_of(name: str, how: Any) -> Any:
        if how is n_distinct:
            return groups[name].nunique(dropna=False).array
        method = _KEEPING_NA.get(how)
        return (
            getattr(groups[name], method)(skipna=False) if method else groups[name].agg(how)
        ).array

    keys = groups.size().index.to_frame(index=False)
    return keys.assign(**{title: column_of(*summary) for title, summary in summaries.items()})


def across(
    frame: pd.DataFrame, columns: Any, functions: Any, names: str | None = None
) -> dict[str, Any]:
    """What a function, or each in a dict of them, gives for each of these columns.

    In `names`, ``{col}`` stands for the column's name and ``{fn}`` for the function's key.
    """
    several = isinstance(functions, Mapping)
    return {
        across_name(names, name, label if several else None): function(frame[name])
        for name in selected(frame, columns)
        for label, function in (functions if several else {"": functions}).items()
    }


def across_name(layout: str | None, name: str, label: str | None) -> str:
    layout = layout or ("{col}" if label is None else "{col}_{fn}")
    return layout.replace("{fn}", label or "1").replace("{col}", name)


def assign_across(
    frame: pd.DataFrame, columns: Any, functions: Any, names: str | None = None, *, by: Any = None
) -> pd.DataFrame:
    """The frame with the columns that `across` makes, within each group."""
    groups, result = group_rows(frame, by), frame.copy()
    several = isinstance(functions, Mapping)
    for name in selected(frame, columns):
        for label, function in (functions if several else {"": functions}).items():
            made = _in_place(frame[[name]], groups, lambda rows: function(rows[name]))  # noqa: B023
            result[across_name(names, name, label if several else None)] = made
    return result


def list_column(items: Any, frame: pd.DataFrame) -> np.ndarray:
    """A column for `frame` whose cells hold the parts of a list."""
    return filling(items, len(frame))
