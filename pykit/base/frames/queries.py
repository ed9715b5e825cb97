"""What the package data.table does with rows and groups."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, listed, positions, text_of
from pykit.base.frames.joining import bind_rows, stacked
from pykit.base.frames.making import bind_columns
from pykit.base.values import elements, flat, is_factor, recycled


def _groups(keys: pd.DataFrame) -> list[np.ndarray]:
    numbers = keys.groupby(list(keys), sort=False, dropna=False, observed=True).ngroup().to_numpy()
    return np.split(numbers.argsort(kind="stable"), np.bincount(numbers).cumsum()[:-1])


def per_group(
    frame: pd.DataFrame, by: Any, function: Callable[[pd.DataFrame], Any], *, sort: bool = False
) -> pd.DataFrame:
    """The columns that `function` makes of each group's rows, beside the group's keys.

    `by` is a list of names or a dict of columns. A missing key makes a group too. The groups come
    as they first appear, or with `sort` by their keys.
    """
    keys = bind_columns(by if isinstance(by, Mapping) else frame[by])
    groups = _groups(keys)
    parts = [bind_columns(function(frame.iloc[rows])) for rows in groups]
    if frame.empty:
        return bind_columns(keys, parts[0].iloc[:0])
    firsts = np.repeat([rows[0] for rows in groups], [len(part) for part in parts])
    found = bind_columns(keys.iloc[firsts], bind_rows(*parts), row_names=None)
    return (
        found.sort_values(list(keys), na_position="first", kind="stable", ignore_index=True)
        if sort
        else found
    )


def within_groups(
    frame: pd.DataFrame, by: Any, function: Callable[[pd.DataFrame], Any]
) -> pd.Series:
    """A column of what `function` gives for each group's rows: one value, or one for each row."""
    groups = _groups(bind_columns(by if isinstance(by, Mapping) else frame[by]))
    parts = [column(recycled(flat(function(frame.iloc[rows])), len(rows))) for rows in groups]
    return stacked(parts).iloc[np.concatenate(groups).argsort()].set_axis(frame.index)


def updated(frame: pd.DataFrame, name: str, rows: Any, values: Any) -> pd.Series:
    """The column `name` with `values` in these rows. A new column is missing in the others."""
    mask = np.asarray(rows, bool)
    new = column(recycled(flat(values), int(mask.sum())))
    old = column(frame[name]) if name in frame else new.iloc[:0].reindex(range(len(frame)))
    places = np.arange(len(frame))
    places[mask] = len(frame) + np.arange(len(new))
    both = stacked([column(old), text_of(new) if is_factor(old) else new])
    return both.iloc[places].set_axis(frame.index)


def data_table(*parts: Any) -> pd.DataFrame:
    """A new frame of these frames and dicts of columns, with no row names."""
    return bind_columns(*parts, row_names=None)


def move_to_front(frame: pd.DataFrame, columns: Any) -> None:
    """Put these columns first, in place."""
    for at, name in enumerate(frame.columns[positions(frame, columns)]):
        frame.insert(at, name, frame.pop(name))


def set_columns(frame: pd.DataFrame, names: Any, columns: Any) -> None:
    """Give the frame these columns, in place."""
    for name, values in zip(listed(names), elements(columns), strict=True):
        frame[name] = column(recycled(flat(values), len(frame))).array


def named_alike(tables: Any) -> Any:
    """A list or dict of tables, each with the first one's names for its columns."""
    frames = [pd.DataFrame() if t is None else bind_columns(t) for t in elements(tables)]
    names: Any = next((frame.columns for frame in frames if frame.shape[1]), [])
    frames = [frame.set_axis(names, axis=1) if frame.shape[1] else frame for frame in frames]
    return dict(zip(tables, frames, strict=True)) if isinstance(tables, Mapping) else frames
