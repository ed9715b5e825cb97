"""Frames from vectors, matrices, lists and tables, and matrices from frames."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import (
    as_factor,
    column,
    column_values,
    frame_of,
    has_names,
    is_text,
    labels_of,
    make_names,
    positions,
    row_index,
    text_of,
)
from pykit.base.text import pasting
from pykit.base.values import flat, recycled
from pykit.base.vectors.conversions import as_numeric
from pykit.core.errors import InputError


def data_frame(
    *parts: Any,
    row_names: Any = "auto",
    check_names: bool = True,
    strings_as_factors: bool = False,
) -> pd.DataFrame:
    """Frames, matrices and dicts of columns side by side, by position. Short ones are repeated.

    The rows take the first names that any part has.
    """
    found = [named for part in parts for named in _spread(part, None)]
    rows = max((len(values) for _, values, _ in found), default=0)
    columns = [_recycled(values, rows, name) for name, values, _ in found]
    if strings_as_factors:
        columns = [as_factor(values) if is_text(values) else values for values in columns]
    names = [name for name, _, _ in found]
    frame = frame_of(list(make_names(names, True)) if check_names else names, columns)
    if not (isinstance(row_names, str) and row_names == "auto"):
        return with_row_names(frame, row_names)
    axes = (axis for _, _, axis in found if axis is not None and len(axis) == rows)
    usable = (
        axis
        for axis in axes
        if (axis.is_unique or not has_names(axis)) and not axis.equals(frame.index)
    )
    if (index := next(usable, None)) is not None:
        frame.index = index.set_names(None)
    return frame


def bind_columns(*parts: Any, **options: Any) -> pd.DataFrame:
    """`data_frame`, with the names left as they are."""
    return data_frame(*parts, check_names=False, **options)


def _spread(part: Any, name: str | None) -> Iterator[tuple[str, Any, pd.Index | None]]:
    """Each column in `part`, with its name and any row names."""
    if isinstance(part, np.ndarray) and part.ndim == 2:
        part = pd.DataFrame(part)
    if isinstance(part, pd.DataFrame):
        labelled, index = has_names(part.columns), _distinct(part.index)
        labels = [label or f"V{at}" for at, label in enumerate(labels_of(part.columns), 1)]
        for label, (_, values) in zip(labels, part.items(), strict=True):
            if name and part.shape[1] > 1:
                label = f"{name}.{label}"
            label = name if name and not labelled and label == "1" else label
            yield label, column_values(values), index
    elif isinstance(part, Mapping):
        for key, inner in part.items():
            yield from _spread(inner, f"{name}.{key}" if name and len(part) > 1 else key)
    elif part is not None:
        named = isinstance(part, pd.Series) and has_names(part.index)
        yield name or "", column_values(part), part.index if named else None


def _distinct(index: pd.Index) -> pd.Index:
    if index.is_unique or not has_names(index):
        return index
    return pd.Index(make_names(index, True))


def _recycled(values: Any, rows: int, name: str) -> Any:
    if len(values) == rows:
        return values
    if not len(values) or rows % len(values):
        raise InputError(f"the {len(values)} values of {name!r} do not fill {rows} rows")
    return recycled(values, rows)


def with_row_names(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    """`row_names` are the names themselves, or the name or number of a column that holds them."""
    if row_names is None:
        return frame
    if np.ndim(row_names) or (len(frame) == 1 and _names_no_column(row_names, frame)):
        return frame.set_axis(row_index(row_names))
    [at] = positions(frame, row_names)
    return frame.iloc[:, np.arange(frame.shape[1]) != at].set_axis(row_index(frame.iloc[:, at]))


def _names_no_column(name: Any, frame: pd.DataFrame) -> bool:
    return isinstance(name, str) and name not in frame


def as_frame(x: Any, strings_as_factors: bool = False) -> pd.DataFrame:
    """A matrix or a dict as a frame. Columns that have no names become V1, V2 and so on."""
    if isinstance(x, Mapping):
        return data_frame(x, strings_as_factors=strings_as_factors)
    if np.ndim(x) < 2:
        raise InputError("a vector's column is named after its code; give it a name in a dict")
    x = pd.DataFrame(x)
    given = x.columns if has_names(x.columns) else [""] * x.shape[1]
    names = [name or f"V{at + 1}" for at, name in enumerate(given)]
    return bind_columns(x.set_axis(names, axis=1), strings_as_factors=strings_as_factors)


def as_matrix(x: Any) -> Any:
    """A frame with all of its columns of one type, or a vector as a matrix of one column."""
    if not isinstance(x, pd.DataFrame):
        if np.ndim(x) == 2:
            return np.array(x)
        values = np.array(column(x)).reshape(-1, 1)
        named = isinstance(x, pd.Series) and has_names(x.index)
        return pd.DataFrame(values, x.index) if named else values
    columns = [column(values) for _, values in x.items()]
    kinds = {values.dtype.kind for values in columns}
    if kinds <= set("biuf"):
        plain = len(kinds) == 1 or not (kinds & {"f"} or any(c.hasnans for c in columns))
        return x.copy() if len(kinds) == 1 else x.astype(int if plain else float)
    return frame_of(list(x.columns), [_formatted(values) for values in columns], x.index)


def _formatted(values: pd.Series) -> pd.Series:
    if values.dtype.kind not in "iuf":
        return text_of(values)
    return column(pasting.format(values.to_numpy())).mask(values.isna())


def data_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame as numbers. Factors and text become the numbers of their levels."""
    columns = [as_numeric(as_factor(c) if is_text(c) else flat(c)) for _, c in frame.items()]
    return frame_of(list(frame), columns, frame.index)


def expand_grid(columns: Mapping[str, Any], strings_as_factors: bool = True) -> pd.DataFrame:
    """Every combination of some values. The first column changes fastest."""
    given = [column(values) for values in columns.values()]
    if strings_as_factors:
        given = [
            c.astype(pd.CategoricalDtype(c.dropna().unique())) if is_text(c) else c for c in given
        ]
    places = np.indices([len(values) for values in given])
    taken = [column(c.iloc[at.ravel(order="F")]) for c, at in zip(given, places, strict=True)]
    return frame_of(list(columns), taken)
