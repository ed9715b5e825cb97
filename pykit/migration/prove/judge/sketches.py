"""A large table or array as a sample of its rows and a digest of the cells between them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values import RValue, from_python, to_python

MOST_BYTES = 2**20
_MOST_ROWS, _MOST_CELLS = 500, 20_000
_KEY = "pykit.sketch"


def is_sketch(value: RValue) -> bool:
    return value.type == "list" and (value.names or [""])[0] == _KEY


def sketched(value: RValue) -> RValue | None:
    """What is stored for a large recorded value; None if it is no table or array."""
    held = to_python(value)
    if not isinstance(held, pd.DataFrame | pd.Series | np.ndarray | pd.Categorical):
        return None
    return from_python(sketch(held)) if np.ndim(held) <= 2 else None


def sketch(value: Any) -> dict[str, Any]:
    table = value if isinstance(value, pd.DataFrame) else pd.DataFrame(_plain(value))
    columns = [column for _, column in table.items()]
    count = min(len(table), _MOST_ROWS, max(_MOST_CELLS // max(len(columns), 1), 1))
    rows = np.arange(count) * len(table) // max(count, 1)
    sampled = enumerate(columns[:_MOST_ROWS], 1)
    return {
        _KEY: np.array(table.shape, float),
        "sample": {f"column {number}": _cells(column.iloc[rows]) for number, column in sampled},
        "digests": np.array([np.add.reduceat(_weighted(c), rows) for c in columns]).ravel(),
    }


def _plain(value: Any) -> Any:
    return value if isinstance(value, pd.Series | pd.Categorical) else np.asarray(value)


def _cells(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).where(column.notna(), "").map(str).to_numpy(object)


def _weighted(column: pd.Series) -> np.ndarray:
    """A positive number for each cell, so that nothing cancels in the sum of a run of them."""
    if column.dtype.kind in "biuf":
        numbers = np.nan_to_num(
            column.to_numpy(float, na_value=np.nan), nan=0.5, posinf=3, neginf=5
        )
        numbers = np.abs(numbers) * np.where(numbers < 0, 1.5, 1)
    else:
        numbers = pd.util.hash_array(_cells(column)) % 1009
    return numbers * (1 + np.arange(len(column)) % 997)
