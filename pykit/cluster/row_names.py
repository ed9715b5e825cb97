"""Keeping the rows' names from the data to each result that is made from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pykit.core.result import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RowResult(Result):
    """`index` is that of the data, or None if they had none but 0, 1, 2, ..."""

    index: pd.Index | None = None


def row_index(X: Any) -> pd.Index | None:
    if isinstance(X, RowResult):
        return X.index
    if isinstance(X, pd.DataFrame | pd.Series) and not X.index.equals(pd.RangeIndex(len(X))):
        return X.index
    return None
