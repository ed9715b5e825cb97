"""Checks that every method makes before any engine runs, so all engines refuse alike."""

from __future__ import annotations

import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.core.spelling import suggestion


def one_of(name: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        hint = suggestion(value, allowed)
        raise InputError(f"{name} must be one of {', '.join(allowed)}; got {value!r}{hint}")
    return value


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    if not (_is_finite_number(value) and (value > 0 or (or_zero and value == 0))):
        bound = "of 0 or more" if or_zero else "above 0"
        raise InputError(f"{name} must be a finite number {bound}, got {value!r}")
    return float(value)


def whole(name: str, value: Any, *, minimum: int = 1, maximum: int | None = None) -> int:
    highest = math.inf if maximum is None else maximum
    if type(value) is int and minimum <= value <= highest:  # quick, for the draws in a loop
        return value
    if not (_is_finite_number(value) and value == int(value) and minimum <= value <= highest):
        bound = f"of {minimum} or more" if maximum is None else f"from {minimum} to {maximum}"
        raise InputError(f"{name} must be a whole number {bound}, got {value!r}")
    return int(value)


def floats(name: str, values: Any, *, ndim: int | None = 1, missing: bool = False) -> np.ndarray:
    """A read-only, C-ordered float64 array, so that each kernel compiles for one type.

    It may share memory with `values`: copy it before keeping it in a result.
    Infinity is always refused, and NaN unless `missing` allows it.
    """
    try:
        if hasattr(values, "iloc"):
            values = values.to_numpy(dtype=np.float64, na_value=np.nan)
        elif np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        elif np.iscomplexobj(values):
            raise TypeError("got complex numbers")
        array = np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numeric: {error}") from None
    if ndim is not None and array.ndim != ndim:
        raise InputError(f"{name} must have {ndim} dimension(s), got shape {array.shape}")
    if not np.isfinite(array).all():
        bad = np.argwhere(np.isinf(array) if missing else ~np.isfinite(array))
        if len(bad):
            kind = "infinite" if missing else "missing or infinite"
            raise InputError(f"{name} has {len(bad)} {kind} value(s), the first in row {bad[0, 0]}")
    return read_only(array)


def case_weights(weights: Any, rows: int, *, name: str = "weights") -> np.ndarray | None:
    if weights is None:
        return None
    array = floats(name, weights)
    if len(array) != rows:
        raise InputError(f"{name} must have one value for each of {rows} rows, got {len(array)}")
    if (array < 0).any():
        row = int(np.argmax(array < 0))
        raise InputError(f"{name} must not be negative, got {array[row]:g} in row {row}")
    return array


def read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
