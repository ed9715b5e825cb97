"""Columns whose cells hold whole frames or vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.tidy.tables.groups import cells, group_rows
from pykit.base.tidy.tables.joins import concat_rows, tibble
from pykit.base.tidy.tables.selecting import selected


def group_split(
    frame: pd.DataFrame, by: Any, *, sort: bool = True, keep: bool = True
) -> list[pd.DataFrame]:
    """Each group's rows; with its keys, if they are to `keep`."""
    kept = frame if keep else frame.drop(columns=by)
    return [kept.take(rows).reset_index(drop=True) for rows in group_rows(frame, by, sort)]


def nest(frame: pd.DataFrame, columns: Any, name: str = "data") -> pd.DataFrame:
    """A row for each combination of the other columns, with a frame of `columns` in one cell."""
    inner = selected(frame, columns)
    keys = [column for column in frame if column not in inner]
    parts = [part[inner] for part in group_split(frame, keys, sort=False)]
    firsts = frame[keys].drop_duplicates(ignore_index=True) if keys else pd.DataFrame(index=[0])
    return firsts.assign(**{name: cells(parts)})


def unnest(frame: pd.DataFrame, columns: Any) -> pd.DataFrame:
    """A row for each row or element in the cells of a column. A row whose cell has none goes."""
    [name] = selected(frame, columns)
    parts = [c if isinstance(c, pd.DataFrame) else tibble({name: c}) for c in frame[name]]
    outer = frame.take(np.repeat(np.arange(len(frame)), list(map(len, parts))))
    inner = concat_rows([part.reset_index(drop=True) for part in parts]) if parts else frame[[name]]
    at = frame.columns.get_loc(name)
    return tibble(outer.iloc[:, :at], inner, outer.iloc[:, at + 1 :])
