"""From Python's values to R's."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pykit.bridge.values import features, own_types
from pykit.bridge.values.from_r import COLUMN_TYPES, RObject
from pykit.bridge.values.tree import NA_INTEGER, RValue, numbers, texts
from pykit.bridge.values.vectors import vector_to_r
from pykit.core.errors import InputError

Unwrap = Callable[[RObject], RValue]


def from_python(value: Any, unwrap: Unwrap = lambda item: item.value) -> RValue:
    """The R counterpart of a value. `unwrap` gives what is sent for an `RObject`."""
    if value is None:
        return RValue("NULL")
    if isinstance(value, RValue):
        return value
    if isinstance(value, RObject):
        return unwrap(value)
    if (own := own_types.to_r(value)) is not None:
        return own
    if isinstance(value, pd.DataFrame):
        return _frame(value, unwrap)
    if isinstance(value, pd.Series):
        column = _column(value, unwrap)
        if _holds_positions(value.index):
            return column
        return column.having({"names": _labels(value.index)})
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _column(value, unwrap)
    if isinstance(value, Mapping):
        items = [from_python(item, unwrap) for item in value.values()]
        return RValue("list", items, {"names": texts(map(str, value))})
    if isinstance(value, bytes | bytearray):
        return RValue("raw", np.frombuffer(value, np.uint8))
    if isinstance(value, os.PathLike):
        return texts([os.fsdecode(value)])
    if isinstance(value, list | tuple | range):
        objects = np.fromiter(value, object, len(value))
        return _column(objects, unwrap) if len(objects) else RValue("list", [])
    if hasattr(value, "__arrow_c_stream__") or isinstance(value, pa.Array):
        return _arrow(value, unwrap)
    if isinstance(value, float):
        return numbers(value)
    if hasattr(value, "__array__"):
        return _array(value, unwrap)
    if pd.api.types.is_scalar(value) and (vector := vector_to_r(np.array([value], object))):
        return vector
    raise InputError(
        f"R cannot take a {type(value).__name__}; pass numbers, text, dates, arrays, tables, "
        "lists, dicts, or what R returned"
    )


def _column(values: Any, unwrap: Unwrap) -> RValue:
    if values.dtype.name == "geometry":
        return features.shapes_to_r(values)
    return vector_to_r(values) or RValue("list", [from_python(item, unwrap) for item in values])


def _array(value: Any, unwrap: Unwrap) -> RValue:
    array = np.asarray(value)
    if array.dtype.names:
        return _frame(pd.DataFrame(array), unwrap)
    flat: Any = array.ravel(order="F")
    if np.ma.is_masked(value):
        flat = np.where(value.mask.ravel(order="F"), None, flat.astype(object))
    vector = _column(flat, unwrap)
    return vector.having({"dim": numbers(array.shape, "integer")}) if array.ndim > 1 else vector


def _arrow(value: Any, unwrap: Unwrap) -> RValue:
    """Anything that speaks Arrow: pyarrow's, Polars' and DuckDB's tables and columns."""
    data = pa.chunked_array([value] if isinstance(value, pa.Array) else value)
    if pa.types.is_struct(data.type):
        table = pa.table(data.flatten(), [field.name for field in data.type])
        return _frame(table.to_pandas(types_mapper=pd.ArrowDtype), unwrap)
    return _column(pd.arrays.ArrowExtensionArray(data), unwrap)


def _frame(frame: pd.DataFrame, unwrap: Unwrap) -> RValue:
    index = frame.index
    if index.nlevels > 1 or not index.is_unique or index.hasnans:
        # Such labels cannot be row names. Positions that repeat, as after concat, say nothing.
        frame = frame.reset_index(drop=_holds_positions(index), allow_duplicates=True)
    names, columns, types = _labels(frame.columns), [], {}
    for name, (_, series) in zip(names.values, frame.items(), strict=True):
        try:
            columns.append(column := _column(series, unwrap))
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        if series.dtype.kind in "iu" and column.type == "double":
            types[name] = "integer"
        elif "POSIXct" in column.classes and series.dtype.kind == "M" and series.dt.tz is None:
            types[name] = "no zone"
    attributes = {"names": names, "row.names": _row_names(frame.index)}
    if types:
        attributes[COLUMN_TYPES] = texts(types.values()).having({"names": texts(types)})
    value = RValue("list", columns, attributes).of_class("data.frame")
    geometry = getattr(type(frame), "active_geometry_name", None) and frame.active_geometry_name
    return features.as_sf(value, str(geometry)) if geometry else value


def _holds_positions(index: pd.Index) -> bool:
    """Bare whole numbers, as filtering leaves them. An index with a name holds labels."""
    return not len(index) or (index.dtype.kind in "iu" and index.name is None and not index.hasnans)


def _labels(index: pd.Index) -> RValue:
    if index.nlevels > 1:
        return texts(".".join(map(str, labels)) for labels in index)
    return texts(index.astype(str).to_numpy(object, na_value=None).tolist())


def _row_names(index: pd.Index) -> RValue:
    """R counts positions from 1."""
    if not len(index):
        return numbers([], "integer")
    if not _holds_positions(index) or np.abs(index).max() >= -NA_INTEGER - 1:
        return _labels(index)
    automatic = index.equals(pd.RangeIndex(len(index)))
    return numbers([NA_INTEGER, -len(index)] if automatic else index + 1, "integer")
