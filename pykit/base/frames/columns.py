"""What a frame is made of: columns that go by position, their names, and row names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import as_text
from pykit.base.values import flat, is_factor, is_times, text_index
from pykit.base.vectors.factors import factor
from pykit.bridge.values.vectors import as_column
from pykit.core.errors import InputError

_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "next", "break", "in", "TRUE", "FALSE"),
    *("NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
}


def make_names(names: Any, unique: bool = False) -> Any:
    """Names that R's code can use unquoted: "2 a" becomes "X2.a"."""
    if isinstance(names, str):
        return _valid_name(names)
    given = ["NA" if pd.isna(name) else str(name) for name in names]
    valid = np.array([_valid_name(name) for name in given], object)
    if unique and len(set(valid)) < len(valid):
        # A name that was valid already has the first claim to its spelling.
        order = np.argsort(valid != np.array(given, object), kind="stable")
        valid[order] = make_unique(valid[order])
    return valid


def _valid_name(name: str) -> str:
    starts_well = name[:1].isalpha() or re.match(r"\.(?!\d)", name)
    name = re.sub(r"[^\w.]", ".", name if starts_well else f"X{name}")
    return f"{name}." if name in _RESERVED else name


def make_unique(names: Iterable[str], sep: str = ".") -> np.ndarray:
    """The names, with a count added to each repeat: a, a.1, a.2."""
    made = np.array([names] if isinstance(names, str) else list(names), object)
    taken, counts = set(made), dict[str, int]()
    if len(taken) == len(made):
        return made
    for at in np.flatnonzero(pd.Index(made).duplicated()):
        name = made[at]
        count = counts.get(name, 1)
        while f"{name}{sep}{count}" in taken:
            count += 1
        made[at], counts[name] = f"{name}{sep}{count}", count + 1
        taken.add(made[at])
    return made


def column(values: Any) -> pd.Series:
    """Any vector or single value as a column, with no names and the types that a port uses."""
    return pd.Series(column_values(values))


def column_values(values: Any) -> Any:
    """The array of `column`, which is much quicker to make. It may share memory with `values`."""
    if isinstance(values, pd.Series) and values.dtype == "str":
        return values.array
    found = flat(values)
    is_words = found.dtype == object and pd.api.types.infer_dtype(found) in ("string", "empty")
    return as_column(found) if is_words else found


def is_text(values: Any) -> bool:
    return isinstance(values.dtype, pd.StringDtype) or values.dtype == object


def text_of(values: Any) -> pd.Series:
    """A column of text, spelt as R spells its values."""
    values = column(values)
    if isinstance(values.dtype, pd.StringDtype):
        return values
    if values.empty or is_factor(values) or values.dtype.kind == "i":
        return values.astype("str")
    if values.dtype.kind == "f":  # In this range R writes no exponent, and Python is much quicker.
        text = values.map("{:.15g}".format).astype("str")
        others = ~values.abs().between(1e-3, 99_999)
        text[others] = as_text(values[others]).astype("str")
        return text
    return column(as_text(values)).astype("str")


def as_factor(values: Any) -> pd.Categorical:
    """A factor as it is; anything else with its sorted values as levels."""
    values = flat(values)
    return values.copy() if is_factor(values) else factor(values)


def labels_of(axis: pd.Index) -> list[str]:
    """An axis' names. Those of an axis of whole numbers count from 1."""
    return [str(label) for label in (axis + 1 if axis.dtype.kind == "i" else axis)]


def has_names(axis: pd.Index) -> bool:
    return axis.dtype.kind != "i" and len(axis) > 0 and not is_times(axis)


def row_index(names: Any) -> pd.Index:
    """The index for some row names. Whole numbers count from 0 there."""
    names = column(names)
    if names.hasnans or names.duplicated().any():
        odd = names[names.isna() | names.duplicated()].iloc[0]
        raise InputError(f"row names must be present and all different, but one is {odd!r}")
    return pd.Index(names - 1 if names.dtype.kind == "i" else text_of(names), name=None)


def frame_of(names: Sequence[Any], columns: Sequence[Any], index: Any = None) -> pd.DataFrame:
    """A frame of columns that have no index of their own. Names may repeat."""
    frame = pd.DataFrame(dict(enumerate(columns)), None if len(columns) else index)
    frame.columns = text_index(names)
    if index is not None:
        frame.index = index
    return frame


def listed(value: Any) -> list[Any]:
    """One value or a vector of them, as a list."""
    return [] if value is None else [value] if np.ndim(value) == 0 else list(value)


def positions(frame: pd.DataFrame, which: Any) -> list[int]:
    """The places of columns that are given by name, or by number counted from 1."""
    names = list(frame.columns)
    if absent := [name for name in listed(which) if isinstance(name, str) and name not in names]:
        raise InputError(f"there is no column {absent[0]!r}; there are {names}")
    return [names.index(at) if isinstance(at, str) else int(at) - 1 for at in listed(which)]
