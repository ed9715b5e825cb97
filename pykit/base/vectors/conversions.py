"""What a value is, and making it something else."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.logic import three_valued
from pykit.base.values import (
    elements,
    flat,
    floats,
    is_one,
    like,
    names_of,
    numbers,
    sort_of,
    vector_of,
)
from pykit.base.vectors.arithmetic import LARGEST_INTEGER
from pykit.base.vectors.classes import Classed
from pykit.base.vectors.joining import without_levels

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)([ed][-+]?\d+)?|inf(inity)?)", re.ASCII)
_HEXADECIMAL = re.compile(r"[-+]?0x[0-9a-f]+")
_TRUTHS = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0)
_TRUTHS |= dict.fromkeys(("FALSE", "false", "False", "F"), 0.0)
_SECONDS_A_DAY = 86400


def _vector_like(values: Any, x: Any) -> Any:
    """A conversion drops names and shape. A frame's column keeps its row numbers."""
    is_column = isinstance(x, pd.Series) and x.index.dtype.kind == "i"
    return like(values, x) if is_one(x) or is_column else vector_of(values)


def _number_in(text: Any) -> float:
    spelled = str(text).strip().lower()
    if _NUMBER.fullmatch(spelled):
        return float(spelled.replace("d", "e"))
    return float.fromhex(spelled) if _HEXADECIMAL.fullmatch(spelled) else np.nan


def as_numeric(x: Any) -> Any:
    """Numbers: a factor's codes, a date's days since 1970, and NA for text that is no number."""
    if isinstance(x, float | str):
        return _number_in(x) if isinstance(x, str) else x
    values = without_levels(flat(x))
    if sort_of(values) == "text":
        codes, words = pd.factorize(values)
        values = np.array([*map(_number_in, words), np.nan])[codes]
    elif values.dtype.kind == "m":
        values = np.asarray(values / pd.Timedelta(days=1))
    elif values.dtype.kind == "M":
        # Dates have no time zone here, and date-times have one.
        seconds = np.asarray((values - pd.Timestamp(0, tz=values.tz)).total_seconds())
        values = seconds if values.tz else seconds / _SECONDS_A_DAY
    return _vector_like(floats(values).copy(), x)


def as_integer(x: Any) -> Any:
    """Whole numbers, cut towards zero. They are floats if one is NA."""
    values = np.trunc(flat(as_numeric(x)))
    values[np.abs(values) > LARGEST_INTEGER] = np.nan
    return _vector_like(values if np.isnan(values).any() else values.astype(int), x)


def as_logical(x: Any) -> Any:
    """TRUE for a number other than 0 and for text such as "TRUE" or "T"."""
    values = flat(x)
    if sort_of(values) in ("text", "factor"):
        values = np.array([_TRUTHS.get(text, np.nan) for text in values])
    values = floats(values)
    return _vector_like(three_valued(values != 0, np.isnan(values)), x)


def as_vector(x: Any) -> Any:
    """The bare elements: a matrix's by column, and a factor's as text."""
    if x is None or is_one(x) or isinstance(x, list | dict):
        return x.copy() if isinstance(x, list | dict) else x
    values = flat(x)
    return np.array(values, object) if sort_of(values) == "factor" else vector_of(values.copy())


def as_list(x: Any) -> Any:
    """A list of a vector's elements or a frame's columns; a dict if they have names."""
    if isinstance(x, dict | pd.DataFrame) or (
        isinstance(x, pd.Series) and x.index.dtype.kind != "i"
    ):
        return dict(x.items())
    return elements(x)


def zero_one(x: Any) -> Any:
    """Logicals as 0 and 1 for arithmetic, in the same shape. Numbers are left as they are."""
    return like(numbers(x).copy(), x)


def is_na(x: Any) -> Any:
    """Which elements are missing."""
    if isinstance(x, pd.DataFrame) or is_one(x):
        return pd.isna(x)
    return like(np.asarray(pd.isna(flat(x))), x)


def is_finite(x: Any) -> Any:
    """Which elements are numbers, and neither missing nor infinite."""
    values = without_levels(flat(x))
    is_text = sort_of(values) == "text"
    return like(np.zeros(len(values), bool) if is_text else np.isfinite(as_numeric(values)), x)


def mode(x: Any) -> str:
    """R's ``mode``, for which a factor and a time are numbers."""
    return "numeric" if (own := mode_of(x)) in ("factor", "time") else own


def mode_of(x: Any) -> str:
    """One of "numeric", "character", "logical", "factor", "time", "list", "function", "NULL"."""
    if x is None or callable(x):
        return "NULL" if x is None else "function"
    if isinstance(x, list | dict | pd.DataFrame):
        return "list"
    if isinstance(x, bytes) or np.iscomplexobj(x if is_one(x) or isinstance(x, np.ndarray) else 0):
        return "raw" if isinstance(x, bytes) else "complex"
    held = sort_of(flat(x))
    return {"number": "numeric", "text": "character"}.get(held, held)


def class_of(x: Any) -> Any:
    """R's class of a vector, a list, a matrix without names or a data frame."""
    if isinstance(x, Classed):
        return np.array(x.classes, object) if x.classes[1:] else x.classes[0]
    if isinstance(x, pd.DataFrame | Exception):
        return "try-error" if isinstance(x, Exception) else "data.frame"
    if getattr(x, "ndim", 0) > 1:
        return np.array(["matrix", "array"], object) if x.ndim == 2 else "array"
    own = mode_of(x)
    if own == "factor" and flat(x).ordered:
        return np.array(["ordered", "factor"], object)
    if own == "time":
        if flat(x).dtype.kind == "m":
            return "difftime"
        return np.array(["POSIXct", "POSIXt"], object) if flat(x).tz else "Date"
    return "integer" if own == "numeric" and not is_one(x) and _is_integer(x) else own


def _is_integer(x: Any) -> bool:
    """A column of whole numbers is read as floats only if it has an NA."""
    values = flat(x)
    missing = np.isnan(values)
    was_read = isinstance(x, pd.Series) and missing.any() and not (values[~missing] % 1).any()
    return values.dtype.kind == "i" or bool(was_read)


def type_of(x: Any) -> str:
    """R's ``typeof``."""
    own = mode_of(x)
    if own == "numeric":
        return "integer" if not is_one(x) and _is_integer(x) else "double"
    return {"factor": "integer", "time": "double", "function": "closure"}.get(own, own)


def identical(x: Any, y: Any) -> bool:
    """Whether two values have the same shape, names and elements."""
    return _alike(x, y, 0.0)


def all_equal(target: Any, current: Any, tolerance: float = 1.5e-8) -> bool:
    """Whether two values are alike, their numbers within a mean relative difference."""
    return _alike(target, current, tolerance)


def _alike(x: Any, y: Any, tolerance: float) -> bool:
    if mode_of(x) != mode_of(y) or _outline(x) != _outline(y):
        return False
    if mode_of(x) == "list":
        return all(_alike(a, b, tolerance) for a, b in zip(elements(x), elements(y), strict=True))
    a, b = flat(x), flat(y)
    known = ~pd.isna(a)
    if (known == pd.isna(b)).any() or (mode_of(x) == "factor" and a.dtype != b.dtype):
        return False
    differs = np.asarray(a[known] != b[known], bool)
    if not differs.any() or mode_of(x) != "numeric":
        return not differs.any()
    a, b = a[known][differs], b[known][differs]
    error, size = np.abs(a - b).mean(), np.abs(a).mean()
    return bool((error / size if np.isfinite(size) and size > tolerance else error) < tolerance)


def _outline(x: Any) -> tuple[Any, ...]:
    axes = [pd.Index(list(x))] if isinstance(x, dict) else getattr(x, "axes", ())
    names = [list(axis) for axis in axes if axis.dtype.kind != "i" and len(axis)]
    return names, x.shape if getattr(x, "ndim", 0) > 1 else len(flat(x))


def writable(x: Any) -> Any:
    """A vector's elements as an array that a loop can change, with numbers as floats."""
    values = flat(x)
    return values.astype(float) if sort_of(values) == "number" else vector_of(values.copy())


def is_vector(x: Any) -> bool:
    """Whether it is a bare vector or a list: no factor, date, matrix or frame."""
    plain = mode_of(x) in ("numeric", "character", "logical", "list")
    return plain and getattr(x, "ndim", 0) < 2


def warning_of_na(function: Callable[[Any], Any], x: Any, message: str) -> Any:
    """`function` of `x`, with a warning if that makes a value missing which was not."""
    with np.errstate(all="ignore"):
        result = function(x)
    given = flat(x)
    blank = [isinstance(item, str) and item.strip() in ("", "NA", "NaN") for item in given]
    if (pd.isna(flat(result)) & ~pd.isna(given) & ~np.array(blank, bool)).any():
        warnings.warn(message, stacklevel=2)
    return result


def attributes(x: Any) -> dict[str, Any] | None:
    """R's attributes of a vector, a factor, a list, a matrix without names or a data frame."""
    if isinstance(x, pd.DataFrame):
        rows = x.index + 1 if x.index.dtype.kind == "i" else x.index
        return {"names": x.columns.to_numpy(), "class": "data.frame", "row.names": rows.to_numpy()}
    if getattr(x, "ndim", 0) > 1:
        return {"dim": np.array(x.shape)}
    found = {} if (names := names_of(x)) is None else {"names": names.to_numpy()}
    if mode_of(x) == "factor":
        found |= {"levels": flat(x).categories.to_numpy(), "class": class_of(x)}
    return found or None
