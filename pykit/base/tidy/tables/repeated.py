"""Repeated measures between their long and their wide form, as R's ``reshape`` lays them out."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.pasting import paste
from pykit.base.tidy.tables.joins import concat_rows
from pykit.base.tidy.tables.selecting import selected
from pykit.base.values import flat
from pykit.core.errors import InputError


def reshape_long(
    frame: pd.DataFrame,
    varying: Any,
    names: Any = None,
    *,
    timevar: str = "time",
    idvar: str = "id",
    times: Any = None,
    drop: Any = None,
    sep: str = ".",
) -> pd.DataFrame:
    """A row for each subject and time. Each of `names` has its set of columns in `varying`.

    Without `names`, `varying` is one list of columns that are named by measure, `sep` and time.

    >>> reshape_long(pd.DataFrame({"y.1": [5], "y.2": [7]}), ["y.1", "y.2"])
         time  y  id
    1.1   1.0  5   1
    1.2   2.0  7   1
    """
    if names is None:
        sets, guessed = _by_measure(selected(frame, varying), sep)
        times = guessed if times is None else times
    else:
        sets = {n: selected(frame, own) for n, own in zip(flat(names), varying, strict=True)}
    table = pd.DataFrame(sets)
    times = np.arange(1, len(table) + 1) if times is None else flat(times)
    if len(times) != len(table):
        raise InputError(f"there are {len(times)} times for {len(table)} columns of each measure")
    kept = frame.drop(columns=[*table.to_numpy().ravel(), *selected(frame, drop)])
    new = {} if idvar in kept else {idvar: np.arange(1, len(frame) + 1)}
    rows = [
        kept.assign(**{timevar: time}, **{n: frame[own] for n, own in columns.items()}, **new)
        for time, (_, columns) in zip(times, table.iterrows(), strict=True)
    ]
    long = concat_rows([part.reset_index(drop=True) for part in rows])
    long.index = pd.Index(flat(paste(long[idvar], long[timevar], sep=".")))
    if long.index.has_duplicates:
        raise InputError(f"{idvar} must tell the rows apart, and the times must differ")
    return long


def _by_measure(columns: list[str], sep: str) -> tuple[dict[str, list[str]], np.ndarray]:
    cut = re.escape(sep) or r"(?<=[A-Za-z])(?=\d)"
    parts = [re.split(cut, column, maxsplit=0 if sep else 1) for column in columns]
    if any(len(pair) != 2 for pair in parts):
        raise InputError(f"each varying column must be named by a measure, {sep!r} and a time")
    sets: dict[str, list[str]] = {}
    for column, (measure, _) in zip(columns, parts, strict=True):
        sets.setdefault(measure, []).append(column)
    times = pd.Series([time for _, time in parts]).drop_duplicates()
    numbers = pd.to_numeric(times, errors="coerce").astype(float)
    return sets, (times if numbers.hasnans else numbers).to_numpy()


def reshape_wide(
    frame: pd.DataFrame,
    names: Any = None,
    *,
    timevar: str = "time",
    idvar: Any = "id",
    drop: Any = None,
    sep: str = ".",
) -> pd.DataFrame:
    """A row for each subject, with a column of each of `names` for each time, by first occurrence.

    >>> reshape_wide(pd.DataFrame({"id": [1, 1], "time": [1, 2], "y": [5, 7]}))
       id  y.1  y.2
    0   1    5    7
    """
    frame, keys = frame.drop(columns=selected(frame, drop)), selected(frame, idvar)
    names = [n for n in frame if n not in (*keys, timevar)] if names is None else list(flat(names))
    # Of several keys, one that is missing makes the subject missing.
    subjects = frame.groupby(keys, sort=False, observed=True).ngroup().fillna(-1)
    first = ~subjects.duplicated().to_numpy()
    wide = frame[first].drop(columns=[timevar, *names])
    codes, times = pd.factorize(frame[timevar], use_na_sentinel=False)
    columns: dict[str, Any] = {}
    for at, time in enumerate(flat(paste(pd.Series(times)))):
        rows = frame[names].set_axis(subjects)[codes == at]
        rows = rows[~rows.index.duplicated()].reindex(subjects[first])
        columns |= {f"{name}{sep}{time}": _with_gaps(rows[name]).array for name in names}
    return pd.concat([wide, pd.DataFrame(columns, wide.index)], axis=1)


def _with_gaps(values: pd.Series) -> pd.Series:
    """A gap turns NumPy's truth values into objects."""
    return values.convert_dtypes() if values.dtype == object else values
