"""R's atomic vectors as the arrays that pandas holds in a column, and the reverse."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pykit.bridge.values.times import times_from_r, times_to_r
from pykit.bridge.values.tree import NA_INTEGER, NA_REAL, RValue, numbers, texts
from pykit.core.errors import InputError

TIMES = {"Date", "POSIXct", "difftime"}
_LARGEST_EXACT_DOUBLE = 2**53
# What pandas infers for Python objects, and the type that holds them with their missing values.
_INFERRED = {
    "boolean": "boolean",
    "floating": float,
    "mixed-integer-float": float,
    "decimal": float,
    "complex": complex,
    "date": "M8[s]",
}


def vector_from_r(value: RValue) -> Any:
    """A flat array; one of pandas' own where NumPy has no such type or no missing value."""
    values, classes = value.values, value.classes
    if value.type == "character":
        return np.array(values, object)
    if "factor" in classes:
        return _categorical(value)
    if TIMES.intersection(classes):
        return times_from_r(value, as_floats(value))
    if "integer64" in classes:
        values = values.view(np.int64)
        return _nullable(values.copy(), values == np.iinfo(np.int64).min)
    if value.type == "double":
        return as_floats(value)
    if value.type in ("integer", "logical"):
        return _nullable(
            values.astype(bool if value.type == "logical" else np.int64), value.missing
        )
    return values.copy()


def as_floats(value: RValue) -> np.ndarray:
    """Flat floats. NA becomes a NaN that R knows again as NA."""
    if value.type != "double":
        return np.where(value.missing, NA_REAL, value.values)
    floats = value.values.copy()
    floats.view(np.uint64)[np.isnan(floats)] |= np.uint64(1 << 51)
    return floats


def vector_to_r(array: Any) -> RValue | None:
    """A flat array or a Series as a vector, or None if its items are not of one simple kind.

    NaN is NA where pandas takes it for a missing value, and NaN in a NumPy array.
    """
    dtype = array.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return _from_arrow(pa.chunked_array(pa.array(array)))
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(pd.Categorical(array))
    if dtype.kind in "Mm":
        return times_to_r(pd.Index(array))
    if dtype.kind in "biu":
        missing = np.asarray(pd.isna(array))
        return _whole(np.asarray(array.fillna(dtype.type(0)) if missing.any() else array), missing)
    if dtype.kind == "f":
        floats = np.asarray(array, float)
        if isinstance(array, np.ndarray):
            return numbers(floats)
        return numbers(np.where(pd.isna(array), NA_REAL, floats))
    if dtype.kind == "c":
        return numbers(array, "complex")
    if isinstance(dtype, pd.StringDtype | pd.PeriodDtype | pd.IntervalDtype):
        return _text(array)
    return _from_objects(np.asarray(array, object))


def _nullable(values: np.ndarray, missing: np.ndarray) -> Any:
    if not missing.any():
        return values
    kind = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return kind(values, missing)


def _categorical(value: RValue) -> pd.Categorical:
    # pandas allows neither a missing nor a repeated category.
    places, levels = pd.factorize(np.array(value.attribute("levels") or [], object))
    codes = np.append(-1, places)[np.where(value.missing, 0, value.values)]
    return pd.Categorical.from_codes(codes, as_column(levels), ordered="ordered" in value.classes)


def as_column(array: Any) -> Any:
    """Text in pandas' own type."""
    return pd.array(array, "str") if array.dtype == object else array


def _factor(values: pd.Categorical) -> RValue:
    levels = [str(level) for level in values.categories]
    if len(set(levels)) < len(levels):
        raise InputError(f"R's levels are text, and as text these categories repeat: {levels[:9]}")
    codes = np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int32) + 1)
    factor = numbers(codes, "integer").having({"levels": texts(levels)})
    return factor.of_class(*["ordered"] * bool(values.ordered), "factor")


def _text(array: Any) -> RValue:
    codes, distinct = pd.factorize(array)
    return RValue(
        "character", np.array([*map(str, distinct.tolist()), None], object)[codes].tolist()
    )


def _whole(values: np.ndarray, missing: np.ndarray) -> RValue:
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    if largest > _LARGEST_EXACT_DOUBLE:
        raise InputError(f"R cannot hold the integer {largest} exactly; pass it as text")
    if largest >= -NA_INTEGER:
        return numbers(np.where(missing, NA_REAL, values.astype(float)))
    filled = np.where(missing, NA_INTEGER, values.astype(np.int32))
    return numbers(filled, "logical" if values.dtype == bool else "integer")


def _from_objects(items: np.ndarray) -> RValue | None:
    missing = pd.isna(items)
    if missing.all():
        if len(items) and all(isinstance(item, float) for item in items):
            return numbers(items)
        return numbers(np.full(len(items), NA_INTEGER), "logical") if len(items) else texts([])
    kind = pd.api.types.infer_dtype(items[~missing])
    if kind == "string":
        return texts(np.where(missing, None, items).tolist())  # type: ignore[call-overload]
    if kind == "integer":
        return _whole(np.where(missing, 0, items), missing)
    if kind == "time":
        return _text(items)
    if kind in ("datetime", "datetime64", "timedelta", "timedelta64"):
        times = pd.Index(np.where(missing, pd.NaT, items).tolist())
        return times_to_r(times) if times.dtype != object else None
    if kind in _INFERRED:
        return vector_to_r(pd.Series(np.where(missing, np.nan, items)).astype(_INFERRED[kind]))
    return None


def _from_arrow(array: pa.ChunkedArray) -> RValue | None:
    """Arrow keeps null and NaN apart, as R does."""
    kind = array.type
    if pa.types.is_floating(kind):
        return numbers(
            np.where(array.is_null().to_numpy(), NA_REAL, array.to_numpy().astype(float))
        )
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        filled = array.fill_null(pa.scalar(0).cast(kind))
        return _whole(filled.to_numpy(), array.is_null().to_numpy())
    if pa.types.is_date(kind):
        return times_to_r(pd.Index(array.to_numpy().astype("M8[s]")))
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        array = array.cast(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    return None if pa.types.is_nested(kind) else vector_to_r(array.to_pandas())
