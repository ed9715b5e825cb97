"""The type or value that each point of a pattern carries."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.notices import warn


def as_marks(marks: Any, count: int) -> Any:
    """A Categorical, an array or a table of its own with a row for each point; or None."""
    if marks is None:
        return None
    if isinstance(marks, pd.DataFrame) and marks.shape[1] == 1:
        marks = marks.iloc[:, 0]
    if isinstance(marks, pd.DataFrame):
        own: Any = marks.reset_index(drop=True)
    elif isinstance(getattr(marks, "dtype", None), pd.CategoricalDtype):
        own = (marks if isinstance(marks, pd.Categorical) else pd.Categorical(marks)).copy()
    elif (own := np.array(marks, ndmin=1)).ndim != 1:
        raise InputError(f"marks must be a vector or a DataFrame, got shape {own.shape}")
    if len(own) == 1:
        return marks_at(own, np.zeros(count, int))
    if len(own) != count:
        raise InputError(f"marks must have one value for each of {count} points, got {len(own)}")
    return own


def marks_at(marks: Any, rows: np.ndarray) -> Any:
    if isinstance(marks, pd.DataFrame):
        return marks.iloc[rows].reset_index(drop=True)
    return None if marks is None else marks[rows]


def are_types(marks: Any) -> bool:
    """Whether the marks are one column that is not of numbers."""
    return isinstance(marks, pd.Categorical) or (
        isinstance(marks, np.ndarray) and marks.dtype.kind in "bOSUT"
    )


def types_of(marks: Any, user: str) -> pd.Categorical:
    """The marks as types. Its `user` leaves out the points that have none."""
    if marks is None or isinstance(marks, pd.DataFrame):
        raise InputError(f"{user} needs a type for each point: give Points one column as marks")
    types = marks if isinstance(marks, pd.Categorical) else pd.Categorical(marks)
    if missing := np.count_nonzero(types.codes < 0):
        warn(f"{missing:,} of {len(types):,} points have no type, and {user} leaves them out")
    return types


def joined(parts: list[Any]) -> Any:
    """The marks of several patterns, end to end."""
    if all(part is None for part in parts):
        return None
    if any(part is None for part in parts):
        raise InputError("either all of the patterns must have marks, or none")
    if all(isinstance(part, pd.Categorical) for part in parts):
        return pd.api.types.union_categoricals(parts, ignore_order=True)
    if all(isinstance(part, pd.DataFrame) for part in parts):
        return pd.concat(parts, ignore_index=True)
    return np.concatenate([np.asarray(part) for part in parts])
