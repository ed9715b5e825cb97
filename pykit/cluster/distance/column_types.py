"""Reading columns as other types than their own, as `daisy`'s `type` does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import InputError

COLUMN_TYPES = ("logratio", "ordratio", "symm", "asymm")


def retyped(X: Any, types: Any) -> pd.DataFrame:
    """`X` as a DataFrame in which the dtype of each column stands for its type."""
    if not isinstance(types, Mapping):
        raise InputError(f"column_types must map columns to types, got {type(types).__name__}")
    if np.ndim(X) not in (1, 2):
        raise InputError(f"X must have rows and columns, got shape {np.shape(X)}")
    frame = pd.DataFrame(X if hasattr(X, "iloc") else np.asarray(X), copy=True)
    names = list(map(str, getattr(X, "columns", frame.columns)))
    for name, kind in types.items():
        if str(name) not in names:
            raise InputError(f"column_types names {name!r}; X has {', '.join(names)}")
        one_of(f"the type of column {name!r}", kind, COLUMN_TYPES)
        at = names.index(str(name))
        frame.isetitem(at, _column(frame.iloc[:, at], kind, f"{kind} column {name!r}"))
    return frame.set_axis(names, axis=1)


def _column(column: pd.Series, kind: str, name: str) -> Any:
    if kind == "logratio":
        if column.dtype.kind not in "iuf" or (column <= 0).any():
            raise InputError(f"{name} must hold numbers above 0")
        return np.log10(column.to_numpy(np.float64, na_value=np.nan))
    levels = pd.Categorical(column, ordered=kind == "ordratio").remove_unused_categories()
    if kind != "ordratio" and len(levels.categories) > 2:
        raise InputError(f"{name} must have at most 2 values, got {len(levels.categories)}")
    return pd.arrays.BooleanArray(levels.codes > 0, levels.codes < 0) if kind == "asymm" else levels
