"""Python values to and from the wire's R types."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.worker.process import R_MISSING_INTEGER
from pykit.core.errors import InputError

_LARGEST_EXACT_DOUBLE = 2**53


def to_r(value: Any) -> Any:
    """Scalars and arrays become vectors, mappings and lists lists, frames data frames."""
    if value is None:
        return None
    if isinstance(value, pd.DataFrame | Mapping):
        return {
            "$": "list",
            "names": [str(name) for name in value],
            "items": [to_r(item) for _, item in value.items()],
            "frame": isinstance(value, pd.DataFrame),
        }
    if isinstance(value, list):
        return {"$": "list", "names": None, "items": [to_r(v) for v in value], "frame": False}
    if isinstance(value, pd.Series | pd.Index):
        value = value.array
    if isinstance(value, pd.Categorical):
        codes = np.where(value.codes < 0, R_MISSING_INTEGER, value.codes.astype(np.int32) + 1)
        return {
            "$": "factor",
            "values": codes,
            "levels": _character(value.categories),
            "ordered": bool(value.ordered),
        }
    if isinstance(value, pd.api.extensions.ExtensionArray):
        if value.dtype.kind in "biu":
            return _whole(value.to_numpy(np.int64, na_value=0), value.isna(), value.dtype.kind)
        value = value.to_numpy(float if value.dtype.kind == "f" else object, na_value=np.nan)
    array = np.atleast_1d(value)
    if array.dtype.kind == "f":
        return {"$": "double", "values": array.astype(np.float64, copy=False)}
    if array.dtype.kind in "biu":
        return _whole(array, np.zeros(array.shape, bool), array.dtype.kind)
    return _character(array)


def from_r(item: Any) -> Any:
    """Vectors stay arrays whatever their length; those with NA become pandas' nullable types."""
    if item is None:
        return None
    kind, values = item["$"], item.get("values")
    if kind == "list":
        items = [from_r(child) for child in item["items"]]
        if item["names"] is None:
            return items
        named = dict(zip(item["names"], items, strict=True))
        return pd.DataFrame(named) if item["frame"] else named
    if kind == "character":
        return values
    if kind == "double":
        # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
        return np.ascontiguousarray(np.where(np.isnan(values), np.nan, values))
    missing = np.isnan(values) if kind == "wide" else values == R_MISSING_INTEGER
    whole = np.ascontiguousarray(np.where(missing, 0, values), dtype=np.int64)
    if kind == "factor":
        return pd.Categorical.from_codes(whole - 1, from_r(item["levels"]), item["ordered"])
    typed = whole.astype(bool) if kind == "logical" else whole
    if not missing.any():
        return typed
    if typed.ndim > 1:
        return np.where(missing, np.nan, typed)
    nullable = pd.arrays.BooleanArray if kind == "logical" else pd.arrays.IntegerArray
    return nullable(typed, missing)


def _character(values: Any) -> dict[str, Any]:
    return {"$": "character", "values": [None if pd.isna(v) else str(v) for v in values]}


def _whole(values: np.ndarray, missing: np.ndarray, kind: str) -> dict[str, Any]:
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    if largest > _LARGEST_EXACT_DOUBLE:
        raise InputError(f"R cannot hold the integer {largest} exactly; pass that column as text")
    if largest >= -R_MISSING_INTEGER:
        return {"$": "wide", "values": np.where(missing, np.nan, values)}
    filled = np.where(missing, R_MISSING_INTEGER, values.astype(np.int32))
    return {"$": "logical" if kind == "b" else "integer", "values": filled}
