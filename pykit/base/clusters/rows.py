"""The names that R gives to the rows behind a result."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


def has_names(index: pd.Index | None) -> bool:
    """Whole numbers only say where a row was."""
    return index is not None and index.dtype.kind != "i"


def row_labels(index: pd.Index | None, rows: int) -> pd.Index:
    """The rows' names, or else their numbers from 1 as text."""
    index = pd.RangeIndex(rows) if index is None else index
    return (index if has_names(index) else index + 1).astype(str).rename(None)


def by_row(values: Any, index: pd.Index | None) -> Any:
    """`values` as a new array, or as a Series if the rows have names."""
    return pd.Series(values, index) if has_names(index) else np.array(values)
