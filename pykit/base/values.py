"""Taking any of a port's values apart into elements and names, and putting it together again."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_scalar

_NUMBERS = ("integer", "floating", "mixed-integer-float")
# The types of the single numbers that loops meet. Asking for one is much quicker than isinstance.
NUMBER_TYPES = frozenset({int, float, np.int64, np.float64})
TRUTH_TYPES = frozenset({bool, np.bool_})
_MOST_KEPT = 200
_SORTS = {"b": "logical", "O": "text", "M": "time", "m": "time"}


def is_bare(x: Any, kinds: str = "biuf") -> bool:
    """Whether it is a NumPy vector of one of these kinds, for which there are quick ways."""
    return type(x) is np.ndarray and x.ndim == 1 and x.dtype.kind in kinds


def flat(x: Any) -> Any:
    """The elements of `x`, a matrix's by column. It may share its memory with `x`.

    Numbers are an int or a float array, and text an object array with NaN for NA. Logicals are a
    bool array, or pandas' if one is NA. Factors and times keep pandas' arrays.
    """
    if type(x) is np.ndarray:
        return _from_numpy(x)
    if type(x) in NUMBER_TYPES or isinstance(x, (int, float, complex, np.number, np.bool_)):
        return np.array([x])
    if isinstance(x, (pd.Series, pd.Index)):
        x = x.values if isinstance(x.dtype, np.dtype) else x.array
    elif isinstance(x, pd.DataFrame):
        x = x.to_numpy()
    elif x is None:
        return np.array([], bool)
    elif isinstance(x, range):
        return np.arange(x.start, x.stop, x.step)
    elif isinstance(x, list | tuple | dict):
        items = list(x.values() if isinstance(x, dict) else x)
        x = np.fromiter(map(_single, items), object, len(items))
    elif x is pd.NaT:
        x = pd.DatetimeIndex([x]).array
    elif is_scalar(x):
        x = np.array([np.nan if x is pd.NA else x], float if x is pd.NA else object)
    if isinstance(x, pd.api.extensions.ExtensionArray):
        return _from_pandas(x)
    return _from_numpy(np.asarray(x))


def _from_numpy(x: np.ndarray) -> Any:
    x, kind = x.ravel("F"), x.dtype.kind
    if kind in "OUT":
        return _from_objects(x.astype(object, copy=False))
    return pd.Index(x).array if kind in "Mm" else x


def _single(item: Any) -> Any:
    is_vector = hasattr(item, "ndim") and item.ndim > 0
    return flat(item)[0] if is_vector and item.size == 1 else item


def _from_pandas(x: Any) -> Any:
    if isinstance(x, pd.Categorical) or x.dtype.kind in "Mm":
        return x
    if isinstance(x, pd.arrays.NumpyExtensionArray):
        return flat(x.to_numpy())
    if x.dtype.kind not in "biuf":
        return x.to_numpy(object, na_value=np.nan)
    if not has_any(x.isna()):
        return x.to_numpy(x.dtype.numpy_dtype)
    return x.astype("boolean") if x.dtype.kind == "b" else x.to_numpy(float, na_value=np.nan)


def _from_objects(x: np.ndarray) -> Any:
    if infer_dtype(x, skipna=False) == "string":
        return x
    missing = pd.isna(x)
    held = infer_dtype(x[~missing])
    if held == "boolean":
        return pd.array(np.where(missing, pd.NA, x), "boolean") if missing.any() else x.astype(bool)
    if held in ("datetime", "timedelta"):
        return pd.Index(x.tolist()).array
    x = np.where(missing, np.nan, x)
    if held in _NUMBERS or (
        len(x)
        and all(isinstance(v, int | float | np.number | np.bool_) for v in x)
        and held != "empty"
    ):
        return x.astype(int if held == "integer" and not missing.any() else float)
    return x


def has_any(truths: np.ndarray) -> bool:
    """``truths.any()``, which takes three times as long on a short vector."""
    return bool(np.count_nonzero(truths))


def sort_of(values: Any) -> str:
    """What flat values are: "logical", "number", "text", "factor" or "time"."""
    if type(values) is not np.ndarray and isinstance(values, pd.Categorical):
        return "factor"
    return _SORTS.get(values.dtype.kind, "number")


def floats(x: Any) -> np.ndarray:
    """The elements of a vector of numbers or logicals, as floats."""
    values = flat(x)
    if is_bare(values):
        return values.astype(float, copy=False)
    if isinstance(values, pd.arrays.BooleanArray):
        return values.to_numpy(float, na_value=np.nan)
    if sort_of(values) not in ("number", "logical") and not pd.isna(values).all():
        raise TypeError(f"numbers are needed here, not {sort_of(values)} values")
    return np.asarray(values, float)


def numbers(x: Any) -> np.ndarray:
    """As `floats`, but whole numbers stay whole."""
    values = flat(x)
    whole = isinstance(values, np.ndarray) and values.dtype.kind in "biu"
    return values.astype(int, copy=False) if whole else floats(values)


def is_one(x: Any) -> bool:
    """Whether it is a single number, logical, string or time."""
    return x is not None and is_scalar(x)


def is_factor(x: Any) -> bool:
    return isinstance(getattr(x, "dtype", None), pd.CategoricalDtype)


def float_matrix(x: Any) -> np.ndarray:
    """A matrix of floats, with a vector as a column."""
    return floats(x).reshape(
        x.shape if getattr(x, "ndim", 0) == 2 else (len(flat(x)), 1), order="F"
    )


def is_times(axis: pd.Index) -> bool:
    """Whether it is the index of a time series."""
    return axis.name == "time" and axis.dtype.kind == "f"


def labels(axis: pd.Index) -> pd.Index | None:
    """The names along an axis. Bare whole numbers only say where a row was."""
    if (axis.dtype.kind == "i" and axis.name is None) or is_times(axis):
        return None
    return axis if axis.dtype == "str" or axis.nlevels > 1 else axis.astype(str)


def text_index(names: Sequence[Any] | np.ndarray, title: Any = None) -> pd.Index:
    """An index of text. Making one is slow, and a loop asks for the same few again and again."""
    if len(names) > _MOST_KEPT or not all(type(name) is str for name in names):
        return pd.Index(names, dtype="str", name=title)
    index = _kept_index(tuple(names)).view()
    index.name = title
    return index


@functools.lru_cache(64)
def _kept_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, dtype="str")


def names_of(x: Any) -> pd.Index | None:
    """The names of a vector or a list."""
    if type(x) is np.ndarray:
        return None
    if isinstance(x, dict):
        return text_index(list(x))
    return labels(x.index) if isinstance(x, pd.Series) else None


def sides_of(x: Any) -> tuple[pd.Index | None, pd.Index | None]:
    """The names of a matrix's rows and of its columns."""
    return (labels(x.index), labels(x.columns)) if isinstance(x, pd.DataFrame) else (None, None)


def vector_of(values: Any, index: Any = None) -> Any:
    """Flat values as a port holds them: a Series if there is an index."""
    if index is not None:
        return pd.Series(values, index)
    return pd.Index(values) if values.dtype.kind in "Mm" else values


def matrix_of(values: Any, shape: Any, rows: Any = None, columns: Any = None) -> Any:
    """Flat values as a matrix, filled by column: a DataFrame if it has names."""
    if not isinstance(values, np.ndarray):
        values = np.asarray(values.astype(object))
    array = values.reshape(shape, order="F")
    return array if rows is None and columns is None else pd.DataFrame(array, rows, columns)


def like(values: Any, x: Any) -> Any:
    """Flat values with the shape and the names of `x`."""
    if type(x) is np.ndarray and x.ndim == 1:
        return vector_of(values)
    if isinstance(x, pd.Series):
        return pd.Series(values, x.index, name=x.name)
    if isinstance(x, pd.DataFrame):
        return matrix_of(values, x.shape, x.index, x.columns)
    if isinstance(x, np.ndarray) and x.ndim > 1:
        return matrix_of(values, x.shape)
    return values[0] if is_one(x) else vector_of(values, names_of(x))


def picked(values: Any, at: np.ndarray) -> Any:
    """The flat values at these positions from 0, with NA for -1 and beyond the end."""
    outside = (at < 0) | (at >= len(values))
    if not has_any(outside):
        return values[at]
    if values.dtype == bool:
        values = pd.array(values, "boolean")
    return pd.api.extensions.take(values, np.where(outside, -1, at), allow_fill=True)


def recycled(values: Any, size: int) -> Any:
    """Flat values, repeated or cut to `size`."""
    if len(values) == size:
        return values
    if len(values) == 1:
        return values.repeat(size)
    return picked(values, np.arange(size) % max(len(values), 1))


def in_step(*operands: Any) -> tuple[list[Any], Any]:
    """The operands' elements recycled to one length, and the operand that shapes the result."""
    parts = [flat(operand) for operand in operands]
    sizes = [len(part) for part in parts]
    size = max(sizes) if min(sizes) else 0
    whole = [x for x, own in zip(operands, sizes, strict=True) if own == size]
    shapes = {x.shape for x in whole if getattr(x, "ndim", 0) > 1}
    if len(shapes) > 1:
        raise ValueError(f"the matrices differ in shape: {' and '.join(map(str, sorted(shapes)))}")
    shaping = whole[0] if len(whole) == 1 else max(whole, key=_claim)
    return [recycled(part, size) for part in parts], shaping


def _claim(x: Any) -> tuple[int, bool, bool]:
    return getattr(x, "ndim", 0), names_of(x) is not None, isinstance(x, (pd.Series, pd.DataFrame))


def elements(x: Any) -> list[Any]:
    """What a loop over `x` meets: a vector's values, a list's parts, a frame's columns."""
    if isinstance(x, pd.DataFrame):
        return [column for _, column in x.items()]
    if isinstance(x, dict | list):
        return list(x.values() if isinstance(x, dict) else x)
    values = flat(x)
    return [pd.NA if v is np.nan else v for v in values] if values.dtype == object else list(values)
