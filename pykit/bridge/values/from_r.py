"""From R's values to Python's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values import features, own_types
from pykit.bridge.values.tree import ATOMIC, CODE, LISTS, NA_INTEGER, RValue
from pykit.bridge.values.vectors import TIMES, as_column, as_floats, vector_from_r

# A data frame's note of the columns whose pandas type R lacks.
COLUMN_TYPES = "pykit.types"
# As `plain_classes` in values.R.
_PLAIN_CLASSES = {"factor", "table", "integer64", "AsIs", *TIMES}

Wrap = Callable[[RValue], Any]


class RObject:
    """An R object that has no Python counterpart, such as a fitted model.

    It prints as in R. ``obj["name"]`` is a part, ``obj[0]`` the first, and `keys` names them.
    NumPy takes one that is made of numbers, such as a `ts`.
    """

    def __init__(self, value: RValue) -> None:
        self._value = value

    @property
    def value(self) -> RValue:
        """The whole tree."""
        return self._value

    @property
    def classes(self) -> tuple[str, ...]:
        return self._value.classes or (
            "function" if self._value.type == "closure" else self._value.type,
        )

    @property
    def attributes(self) -> dict[str, Any]:
        return {name: to_python(item) for name, item in self.value.attributes.items()}

    @property
    def estimates(self) -> dict[str, Any]:
        """The figures by which `compare` judges a model or a test. Empty for other objects."""
        found = self.value.estimates
        return {name: to_python(item) for name, item in found.parts().items()} if found else {}

    def keys(self) -> list[str]:
        """The names of its parts, or of an S4 object's slots."""
        if self._value.type == "S4":
            return [name for name in self._value.attributes if name != "class"]
        return [name for name in self._value.names or () if name]

    def __getitem__(self, key: str | int) -> Any:
        value = self.value
        if isinstance(key, str):
            self._require(key)
            if value.type == "S4":
                return to_python(value.attributes[key])
            key = (value.names or []).index(key)
        if value.type in LISTS:
            return to_python(value.values[key])
        if value.type not in ATOMIC:
            raise IndexError(f"this R {self.classes[0]} has no numbered parts")
        return _scalar(vector_from_r(value)[key])

    def _require(self, name: str) -> None:
        if name not in self:
            raise KeyError(f"this R {self.classes[0]} has no part {name!r}; it has {self.keys()}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        value = self.value
        if value.type not in ATOMIC:
            raise TypeError(f"this R {self.classes[0]} is no array; its parts are {self.keys()}")
        return np.asarray(array_from_r(value), dtype)

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __repr__(self) -> str:
        value = self._value
        return value.printed or (value.values if value.type in CODE else repr(value))


def to_python(value: RValue, wrap: Wrap = RObject) -> Any:
    """The Python counterpart of a value. `wrap` makes what stands for an object that has none."""
    classes = set(value.classes)
    if value.type == "NULL":
        return None
    is_plain = not classes or (classes & _PLAIN_CLASSES and "quadratcount" not in classes)
    if value.type in ATOMIC and is_plain:
        return _atomic(value)
    if value.type == "list":
        if "data.frame" in classes and "fv" not in classes:
            return _frame(value, wrap)
        if "sfc" in classes and (shapes := features.shapes_from_r(value)) is not None:
            return features.as_series(shapes)
        names = value.names
        if classes <= {"AsIs"} and "dim" not in value.attributes:
            if names is None:
                return [to_python(item, wrap) for item in value.values]
            if all(names) and len(set(names)) == len(names):
                return {name: to_python(item, wrap) for name, item in value.parts().items()}
    own = own_types.from_r(value)
    return wrap(value) if own is None else own


def _atomic(value: RValue) -> Any:
    shape, labels = value.shape, value.attributes.get("dimnames")
    if labels is not None and any(side.values for side in labels.values):
        axes = [
            pd.RangeIndex(size) if side.values is None else _index(side.values, title or None)
            for size, side, title in zip(
                shape, labels.values, labels.names or [""] * len(shape), strict=True
            )
        ]
        if len(shape) == 2:
            flat, rows = as_column(vector_from_r(value)), shape[0]
            if isinstance(flat, np.ndarray):
                return pd.DataFrame(flat.reshape(shape, order="F"), *axes)
            columns = {at: flat[at * rows : (at + 1) * rows] for at in range(shape[1])}
            return pd.DataFrame(columns, axes[0]).set_axis(axes[1], axis=1)
        order = np.arange(len(value.values)).reshape(shape, order="F").ravel()
        index = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
        return pd.Series(as_column(vector_from_r(value))[order], index)
    if len(shape) > 1:
        return array_from_r(value)
    if value.type == "raw":
        return value.values.tobytes()
    flat = vector_from_r(value)
    if value.names is not None:
        return pd.Series(as_column(flat), _index(value.names))
    if len(flat) == 1 and "factor" not in value.classes:
        return _scalar(flat[0])
    return pd.Index(flat) if TIMES.intersection(value.classes) else flat


def _scalar(item: Any) -> Any:
    if item is None:
        return pd.NA
    return item.item() if isinstance(item, np.generic) else item


def array_from_r(value: RValue) -> np.ndarray:
    flat = vector_from_r(value)
    if isinstance(flat, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
        flat = flat.to_numpy(float, na_value=np.nan) if value.type == "double" else as_floats(value)
    return np.asarray(flat).reshape(value.shape, order="F")


def _index(labels: list[Any], name: str | None = None) -> pd.Index:
    return pd.Index(as_column(np.array(labels, object)), name=name)


def _frame(value: RValue, wrap: Wrap) -> pd.DataFrame:
    index, named = _row_names(value), list(_columns(value, wrap))
    noted = value.attributes.get(COLUMN_TYPES)
    types = dict(zip(noted.names or (), noted.values, strict=False)) if noted else {}
    columns = {at: _restored(column, types.get(name)) for at, (name, column) in enumerate(named)}
    frame = pd.DataFrame(columns, pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, _index([name for name, _ in named])
    return features.as_geo_frame(frame, value) if "sf" in value.classes else frame


def _row_names(frame: RValue) -> pd.Index:
    names = frame.attribute("row.names")
    if names is None or not len(names):
        return pd.RangeIndex(0)
    if isinstance(names, list):
        return _index(names)
    if names[0] == NA_INTEGER:
        return pd.RangeIndex(abs(int(names[1])))
    return pd.Index(names.astype(np.int64) - 1)


def _columns(frame: RValue, wrap: Wrap) -> Iterator[tuple[str, Any]]:
    """A column that is a matrix or a frame spreads over several, named as R prints them."""
    for name, column in zip(frame.names or [""] * len(frame.values), frame.values, strict=True):
        if column.type == "NULL":  # what R makes of the levels of an empty table
            continue
        if "data.frame" in column.classes:
            yield from ((f"{name}.{inner}", array) for inner, array in _columns(column, wrap))
        elif "sfc" in column.classes and (shapes := features.shapes_from_r(column)) is not None:
            yield name, shapes
        elif column.type in LISTS:
            items = (to_python(item, wrap) for item in column.values)
            yield name, pd.Series(np.fromiter(items, object), dtype=object)
        elif len(column.shape) == 1 or column.shape[1:] == (1,):
            yield name, as_column(vector_from_r(column))
        else:
            flat, rows = as_column(vector_from_r(column)), column.shape[0]
            sides = column.attribute("dimnames")
            count = int(np.prod(column.shape[1:]))
            labels = sides[1].values if sides and len(sides) == 2 else None
            for at, label in enumerate(labels or range(1, count + 1)):
                yield f"{name}.{label}", flat[at * rows : (at + 1) * rows]


def _restored(column: Any, noted: str | None) -> Any:
    """The type that a column had in pandas, if what R did to it still allows that."""
    if noted == "no zone" and str(getattr(column, "tz", None)) == "UTC":
        return column.tz_localize(None)
    if noted == "integer" and column.dtype == float:
        missing = np.isnan(column)
        filled = np.where(missing, 0, column)
        if (np.abs(filled) <= 2**53).all() and (filled == np.floor(filled)).all():
            whole = filled.astype(np.int64)
            return pd.arrays.IntegerArray(whole, missing) if missing.any() else whole
    return column
