"""One form for every vector and array that is judged, whichever library it came from."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_scalar

from pykit.core.errors import InputError

Sort = Literal["number", "text", "time", "duration", "missing"]

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "complex")
_TIMES = ("datetime64", "datetime", "date")
_DURATIONS = ("timedelta64", "timedelta")


class NotComparable(InputError):
    """A value, such as a function or a plot, that holds nothing to judge."""


@dataclass(frozen=True)
class Values:
    """An array of at least one dimension, with the names along each axis that has any.

    Missing is NaN among numbers, None in text and NaT in times. `array` holds a time as its clock
    reads, and `instants` holds it in UTC if it has a zone.
    """

    array: np.ndarray
    sort: Sort
    names: tuple[pd.Index | None, ...]
    levels: list[str | None] | None = None
    ordered: bool = False
    instants: np.ndarray | None = None

    def take(self, positions: Any, axis: int = 0) -> Values:
        names = [
            index[positions] if at == axis and index is not None else index
            for at, index in enumerate(self.names)
        ]
        instants = None if self.instants is None else self.instants.take(positions, axis)
        array = self.array.take(positions, axis)
        return replace(self, array=array, names=tuple(names), instants=instants)

    def squeezed(self) -> Values:
        """Without its axes of length one, so that a column of a matrix is a vector."""
        kept = [axis for axis, length in enumerate(self.array.shape) if length != 1] or [0]
        shape = [self.array.shape[axis] for axis in kept]
        instants = None if self.instants is None else self.instants.reshape(shape)
        names = tuple(self.names[axis] for axis in kept)
        return replace(self, array=self.array.reshape(shape), names=names, instants=instants)

    def as_text(self) -> Values:
        if self.sort == "text":
            return self
        return replace(
            self, array=labels(self.array.ravel()).reshape(self.array.shape), sort="text"
        )

    def place(self, flat: int) -> str:
        """An element's names, or its position counted from 0."""
        at = np.unravel_index(flat, self.array.shape)
        parts = [
            str(i) if index is None else repr(label(index[i]))
            for i, index in zip(at, self.names, strict=True)
        ]
        return f"[{', '.join(parts)}]"


def label(value: Any) -> str | None:
    """A level or a name as R would spell it."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, tuple):
        return ":".join(str(label(part)) for part in value)
    if is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return f"{value:.15g}".replace("inf", "Inf")
    if isinstance(value, pd.Interval):
        left, right = "(["[value.closed_left], ")]"[value.closed_right]
        return f"{left}{label(value.left)},{label(value.right)}{right}"
    if isinstance(value, dt.date | np.datetime64):
        return str(pd.Timestamp(value).tz_localize(None)).removesuffix(" 00:00:00")
    return str(value)


def labels(values: Iterable[Any]) -> np.ndarray:
    return np.array([label(value) for value in values], dtype=object)


def names_of(index: pd.Index) -> pd.Index | None:
    """The index, unless it is whole numbers: those say where a row was, not what it is."""
    kind = index.dtype.kind if not isinstance(index, pd.CategoricalIndex) else "O"
    if kind in "iu" or index.inferred_type in ("integer", "empty"):
        return None
    if kind == "f" and (index.to_numpy(float, na_value=np.nan) % 1 == 0).all():
        return None
    return index


def as_values(value: Any) -> Values | None:
    """`value` as an array, or None if it has parts that are not single values of one sort."""
    if isinstance(value, pd.DataFrame):
        found = as_values(value.to_numpy())
        return found and replace(found, names=(names_of(value.index), names_of(value.columns)))
    if isinstance(value, pd.Series):
        found = _vector(value)
        return found and replace(found, names=(names_of(value.index),))
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _vector(pd.Series(value))
    if is_scalar(value):
        value = np.array([value], dtype=None if isinstance(value, np.number | float) else object)
    elif isinstance(value, list | tuple | range):
        if not all(is_scalar(item) for item in value):
            return _stacked(value)
        value = np.array(value, dtype=object)
    elif isinstance(value, np.ma.MaskedArray):
        value = np.array(value.tolist(), object)  # which has None where it is masked
    elif not isinstance(value, np.ndarray):
        return None
    array = np.atleast_1d(np.asarray(value))
    names = (None,) * array.ndim
    if array.dtype.kind in "biufc":
        return Values(array, "number", names)
    found = _vector(pd.Series(array.ravel(), dtype=object if array.dtype.kind in "OUT" else None))
    if found is None:
        return None
    instants = None if found.instants is None else found.instants.reshape(array.shape)
    return replace(found, array=found.array.reshape(array.shape), names=names, instants=instants)


def _stacked(rows: Any) -> Values | None:
    """Rows of equal length as a matrix."""
    plain = all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    parts = [as_values(row) for row in rows] if plain else [None]
    if len({part and (part.array.shape, part.sort) for part in parts}) > 1 or parts[0] is None:
        return None
    return as_values(np.stack([part.array for part in parts if part]))


def _vector(column: pd.Series) -> Values | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = labels(column.cat.categories)
        text = np.append(levels, np.array([None]))[column.cat.codes.to_numpy()]
        return Values(text, "text", (None,), list(levels), bool(column.cat.ordered))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return Values(column.to_numpy(), "number", (None,))
    missing = column.isna().to_numpy()
    if missing.all():
        return Values(np.full(len(column), np.nan), "missing", (None,))
    kind = infer_dtype(column[~missing])
    if kind == "string":
        return Values(column.to_numpy(object, na_value=None), "text", (None,))
    if kind in _NUMBERS:
        return Values(_numbers(column, missing, kind), "number", (None,))
    if kind in _DURATIONS:
        return Values(pd.to_timedelta(column).dt.total_seconds().to_numpy(), "duration", (None,))
    if kind in _TIMES:
        times = pd.to_datetime(column).dt.as_unit("us")
        instants = None if times.dt.tz is None else times.dt.tz_convert(None).to_numpy()
        return Values(times.dt.tz_localize(None).to_numpy(), "time", (None,), instants=instants)
    if kind in ("interval", "period", "time", "bytes"):
        return Values(labels(column), "text", (None,))
    if all(isinstance(item, int | float | np.number | np.bool_) for item in column[~missing]):
        return Values(_numbers(column, missing, "floating"), "number", (None,))
    return None


def _numbers(column: pd.Series, missing: np.ndarray, kind: str) -> np.ndarray:
    if kind in ("integer", "boolean") and not missing.any():
        exact = np.array(column.tolist())
        if exact.dtype.kind in "biu":
            return exact
    numbers = np.full(len(column), np.nan, dtype=complex if kind == "complex" else float)
    numbers[~missing] = column[~missing].to_numpy(numbers.dtype)
    return numbers
