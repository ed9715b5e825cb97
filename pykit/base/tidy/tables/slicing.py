"""Taking some rows of a frame, or of each of its groups in turn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import has_names, listed
from pykit.base.tidy.tables.groups import group_rows
from pykit.base.tidy.vectors.windows import places_of
from pykit.base.values import floats
from pykit.core.errors import InputError

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream


def rows_at(frame: pd.DataFrame, at: np.ndarray) -> pd.DataFrame:
    """The rows at these positions from 0. Row names stay, and row numbers start again."""
    taken = frame.take(at)
    return taken if has_names(frame.index) else taken.reset_index(drop=True)


def _of_each(
    frame: pd.DataFrame, by: Any, sort: bool, choose: Callable[[np.ndarray], np.ndarray]
) -> pd.DataFrame:
    chosen = [choose(rows) for rows in group_rows(frame, by, sort)]
    return rows_at(frame, np.concatenate([np.arange(0), *chosen]))


def _size(rows: int, n: Any, prop: float | None) -> int:
    """A negative amount says how many to leave out."""
    wanted = int(n if prop is None else prop * rows)
    return max(rows + wanted, 0) if (n if prop is None else prop) < 0 else wanted


def slice_rows(
    frame: pd.DataFrame, positions: Any, *, by: Any = None, sort: bool = True
) -> pd.DataFrame:
    """The rows at these positions from 1, or without negative ones. A function may give them."""

    def choose(rows: np.ndarray) -> np.ndarray:
        at = floats(positions(frame.take(rows)) if callable(positions) else positions)
        at = at[(np.abs(at) >= 1) & (np.abs(at) <= len(rows)) | (at < 0)].astype(int)
        if (at < 0).any() and (at > 0).any():
            raise InputError("the positions of rows must be all positive or all negative")
        return np.delete(rows, -at[-at <= len(rows)] - 1) if (at < 0).any() else rows[at - 1]

    return _of_each(frame, by, sort, choose)


def slice_head(
    frame: pd.DataFrame, n: Any = 1, *, prop: float | None = None, by: Any = None, sort: bool = True
) -> pd.DataFrame:
    """The first `n` rows, or that `prop`ortion."""
    return _of_each(frame, by, sort, lambda rows: rows[: _size(len(rows), n, prop)])


def slice_tail(
    frame: pd.DataFrame, n: Any = 1, *, prop: float | None = None, by: Any = None, sort: bool = True
) -> pd.DataFrame:
    """The last `n` rows, or that `prop`ortion."""
    return _of_each(frame, by, sort, lambda rows: rows[::-1][: _size(len(rows), n, prop)][::-1])


def _places(frame: pd.DataFrame, column: Any) -> np.ndarray:
    return places_of(column(frame) if callable(column) else frame[column])


def slice_min(
    frame: pd.DataFrame,
    column: Any,
    n: Any = 1,
    *,
    prop: float | None = None,
    with_ties: bool = True,
    na_rm: bool = False,
    by: Any = None,
    sort: bool = True,
    ascending: bool = True,
) -> pd.DataFrame:
    """The `n` rows with the least values of a column, or of a function of the frame, in order."""
    places = _places(frame, column)
    keys = np.nan_to_num(places if ascending else -places, nan=np.inf)

    def choose(rows: np.ndarray) -> np.ndarray:
        rows, size = rows[np.argsort(keys[rows], kind="stable")], _size(len(rows), n, prop)
        if with_ties and 0 < size < len(rows):
            size = int((keys[rows] <= keys[rows[size - 1]]).sum())
        return rows[:size][np.isfinite(keys[rows[:size]]) | (not na_rm)]

    return _of_each(frame, by, sort, choose)


def slice_max(frame: pd.DataFrame, column: Any, n: Any = 1, **options: Any) -> pd.DataFrame:
    """`slice_min` for the greatest values."""
    return slice_min(frame, column, n, ascending=False, **options)


def top_n(frame: pd.DataFrame, n: Any, column: Any = None, *, by: Any = None) -> pd.DataFrame:
    """The rows with the `n` greatest values, or the -`n` least, and their ties, left in order."""
    column = frame.columns[-1] if column is None else column
    places: Any = pd.Series(_places(frame, column), frame.index)
    if keys := listed(by):
        places = places.groupby([frame[key] for key in keys], dropna=False)
    return rows_at(frame, np.flatnonzero(places.rank(method="min", ascending=n < 0) <= abs(n)))


def slice_sample(
    frame: pd.DataFrame,
    rng: RandomStream,
    n: Any = 1,
    *,
    prop: float | None = None,
    replace: bool = False,
    weights: str | None = None,
    rounded: bool = False,
    by: Any = None,
    sort: bool = True,
) -> pd.DataFrame:
    """`n` rows at random, or a `prop`ortion, which is rounded down unless `rounded`."""

    def choose(rows: np.ndarray) -> np.ndarray:
        size = round(prop * len(rows)) if prop and rounded else _size(len(rows), n, prop)
        if not (size := size if replace else min(size, len(rows))) or not len(rows):
            return rows[:0]
        chances = None if weights is None else floats(frame[weights])[rows]
        return rows[rng.sample(len(rows), size, replace=replace, prob=chances)]

    return _of_each(frame, by, sort, choose)
