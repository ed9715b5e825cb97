"""R's ``[`` and ``[[``. Positions count from 1, and ``...`` stands for an index left out."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import make_unique
from pykit.base.parts.positions import cell_positions, inside, one_cell, positions
from pykit.base.values import (
    NUMBER_TYPES,
    elements,
    flat,
    has_any,
    is_bare,
    is_one,
    labels,
    matrix_of,
    names_of,
    picked,
    sides_of,
    sort_of,
    vector_of,
)
from pykit.base.vectors.joining import list_of


def take(x: Any, index: Any) -> Any:
    """``x[index]`` for a vector, a matrix or a list. An NA in the index gives an NA."""
    if type(x) is np.ndarray and x.ndim == 1:
        if type(index) in NUMBER_TYPES and 1 <= index <= len(x):
            return x[int(index) - 1]
        if is_bare(index, "b") and is_bare(x) and len(index) == len(x):
            return x[index]
        is_run = type(index) is range and index.step == 1 and is_bare(x)
        if is_run and 1 <= index.start <= index.stop <= len(x) + 1:
            return x[index.start - 1 : index.stop - 1].copy()
    if x is None:
        return None
    if isinstance(x, (list, dict)):
        items, names = elements(x), names_of(x)
        at = inside(index, len(items), names, "part")
        return list_of(
            [items[i] if i >= 0 else None for i in at], None if names is None else names[at]
        )
    values = flat(x)
    at = positions(cell_positions(x, index), len(values), names_of(x))
    found = picked(values, at)
    if _is_single(index) and len(at) == 1 and sort_of(found) != "factor":
        return found[0]
    if not isinstance(x, pd.Series):
        return vector_of(found)
    return pd.Series(found, _index_at(x.index, at), name=x.name, copy=False)


def _is_single(index: Any) -> bool:
    """Whether it picks one element on any data."""
    if isinstance(index, str):
        return True
    return (
        is_one(index)
        and not isinstance(index, bool | np.bool_)
        and not (pd.notna(index) and index <= 0)
    )


def _index_at(axis: pd.Index, at: np.ndarray) -> pd.Index:
    """A row that is not there has the number -1, or no name."""
    outside = (at < 0) | (at >= len(axis))
    if not has_any(outside):
        return axis.take(at)
    if axis.dtype.kind == "i":
        return pd.Index(np.append(axis, -1)[np.where(outside, -1, at)])
    return pd.Index(picked(flat(axis), at), name=axis.name)


def rows(frame: pd.DataFrame, index: Any) -> pd.DataFrame:
    """``frame[index, ]``. An NA in the index gives a row of NA, which has the row number -1."""
    names = labels(frame.index)
    is_text = sort_of(flat(index)) == "text"
    at = positions(
        index, len(frame), (frame.index + 1).astype(str) if is_text and names is None else names
    )
    if not has_any((at < 0) | (at >= len(frame))):
        found = frame.take(at)
    else:
        parts = {place: picked(flat(column), at) for place, (_, column) in enumerate(frame.items())}
        found = pd.DataFrame(parts, _index_at(frame.index, at)).set_axis(frame.columns, axis=1)
    if names is not None and (found.index.hasnans or not found.index.is_unique):
        found.index = pd.Index(make_unique(found.index.fillna("NA")))
    return found


def columns(frame: pd.DataFrame, index: Any, drop: bool = False) -> Any:
    """``frame[index]``. With `drop`, one column comes as a vector, as in ``frame[, index]``."""
    at = inside(index, frame.shape[1], labels(frame.columns), "column")
    if (at < 0).any():
        raise IndexError("the index of a column is missing")
    if drop and len(at) == 1:
        return frame.iloc[:, at[0]]
    found = frame.iloc[:, at]
    return found if found.columns.is_unique else found.set_axis(make_unique(found.columns), axis=1)


def cells(x: Any, *indices: Any, drop: bool = True) -> Any:
    """``x[i, j]`` for a matrix or an array. A side of length one is dropped unless told not to."""
    # Loops take a cell, a row or a column, and must not wait for the general case.
    is_simple = all(i is ... or (type(i) in NUMBER_TYPES and i >= 1) for i in indices)
    if (
        is_simple
        and drop
        and isinstance(x, np.ndarray)
        and x.dtype != object
        and len(indices) == x.ndim
        and min(x.shape) > 1
    ):
        return x[tuple(slice(None) if i is ... else int(i) - 1 for i in indices)].copy()
    if drop and isinstance(x, pd.DataFrame) and (at := one_cell(x, indices)):
        values = x.values
        if values.dtype.kind in "biuf":
            return values[at]
    return _taken(x, indices, drop)


def _taken(x: Any, indices: tuple[Any, ...], drop: bool) -> Any:
    sides = sides_of(x) if x.ndim == 2 else [None] * x.ndim
    at = [
        inside(index, size, names, "row or column")
        for index, size, names in zip(indices, x.shape, sides, strict=True)
    ]
    array = np.asarray(x)
    if any(has_any(side < 0) for side in at):
        array = np.pad(
            array.astype(float if array.dtype.kind in "iuf" else object),
            (0, 1),
            constant_values=np.nan,
        )
    found = array[at[0][:, None], at[1]] if len(at) == 2 else array[np.ix_(*at)]
    names = [
        None if side is None else _index_at(side, own) for side, own in zip(sides, at, strict=True)
    ]
    kept = [axis for axis, size in enumerate(found.shape) if size != 1 or not drop]
    if len(kept) > 1:
        return matrix_of(flat(found), [found.shape[axis] for axis in kept], *names[:2])
    if not kept and all(map(_is_single, indices)):
        return flat(found)[0]
    return vector_of(flat(found), names[kept[0]] if kept else None)


def part(x: Any, *indices: Any, drop: bool = True) -> Any:
    """``x[...]`` for a value of any kind. A DataFrame is taken for a data frame."""
    if type(x) is np.ndarray or not isinstance(x, pd.DataFrame):
        return take(x, indices[0]) if len(indices) == 1 else cells(x, *indices, drop=drop)
    if len(indices) == 1:
        return take(x, *indices) if getattr(indices[0], "ndim", 0) == 2 else columns(x, *indices)
    i, j = indices
    found = columns(x, j, drop)
    return found if i is ... else rows(found, i) if found.ndim == 2 else take(found, i)


def element(x: Any, index: Any) -> Any:
    """``x[[index]]``: one part of a list, one column of a frame or one element of a vector."""
    index = index if is_one(index) else flat(index)
    if isinstance(index, pd.Categorical):
        index = index.codes + 1
    if not is_one(index):
        (index,) = index
    if x is None:
        return None
    if isinstance(index, str):
        return (
            x.get(index)
            if isinstance(x, dict | pd.DataFrame)
            else None
            if isinstance(x, list)
            else x[index]
        )
    if not index >= 1:
        raise IndexError(f"there is no part {index}")
    if isinstance(x, pd.DataFrame):
        return x.iloc[:, int(index) - 1]
    return (x if isinstance(x, list) else elements(x) if isinstance(x, dict) else flat(x))[
        int(index) - 1
    ]
