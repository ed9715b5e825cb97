"""Working on each element of a vector, whatever holds it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.numerals import FULL_DIGITS, text_of


def leaves(x: Any) -> list[Any]:
    """The single values within `x` at any depth, in R's order. NumPy's integers stay NumPy's."""
    if x is None:
        return []
    if isinstance(x, str | int | float | np.generic) or pd.api.types.is_scalar(x):
        return [x]
    if isinstance(x, pd.DataFrame):
        return [item for _, column in x.items() for item in leaves(column)]
    if isinstance(x, list | tuple | dict):
        return [
            item for part in (x.values() if isinstance(x, dict) else x) for item in leaves(part)
        ]
    plain = isinstance(getattr(x, "dtype", None), np.dtype) and x.dtype.kind in "biufOU"
    return list(np.ravel(x, order="F") if plain else x)


def texts_of(x: Any, digits: int = FULL_DIGITS) -> list[str | None]:
    return [text_of(item, digits) for item in leaves(x)]


def shaped_like(x: Any, values: Sequence[Any], *, names: bool = True, kind: Any = object) -> Any:
    """`values` in the container of `x`. A column keeps its row numbers, with or without `names`."""
    filled = [np.nan if value is None else value for value in values]
    if kind is not object and any(value is None for value in values):
        kind = float
    if pd.api.types.is_scalar(x) and x is not None and len(filled) == 1:
        return filled[0]
    array = np.array(filled, kind)
    if isinstance(x, pd.Series) and len(x) == len(array) and (names or x.index.dtype.kind == "i"):
        return pd.Series(array, x.index, dtype="str" if kind is object else None)
    if names and isinstance(x, pd.DataFrame):
        return pd.DataFrame(array.reshape(x.shape, order="F"), x.index, x.columns)
    return array.reshape(x.shape, order="F") if names and isinstance(x, np.ndarray) else array


def each_text(x: Any, change: Callable[[str], Any], *, missing: Any = None, **how: Any) -> Any:
    """`change` of each element as text, worked out once for each distinct one."""
    if isinstance(x, pd.Series) and len(x) > 100 and x.dtype.kind == "O":
        codes, distinct = pd.factorize(x)
        done = [*(change(text_of(item) or "") for item in distinct), missing]
        return shaped_like(x, [done[code] for code in codes.tolist()], **how)
    return shaped_like(
        x, [missing if text is None else change(text) for text in texts_of(x)], **how
    )


def as_text(x: Any) -> Any:
    """R's ``as.character``: 15 significant digits, TRUE and FALSE, and NA left missing."""
    return shaped_like(x, texts_of(x), names=False)
