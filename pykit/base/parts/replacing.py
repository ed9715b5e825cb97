"""R's assignments to a part. Each gives a changed copy, of a wider type or longer if need be."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import pandas as pd

from pykit import base
from pykit.base.frames.columns import frame_of
from pykit.base.parts.positions import cell_positions, growing, inside, one_cell
from pykit.base.values import (
    NUMBER_TYPES,
    TRUTH_TYPES,
    elements,
    flat,
    has_any,
    is_bare,
    is_one,
    labels,
    like,
    names_of,
    picked,
    recycled,
    sides_of,
    sort_of,
    vector_of,
)
from pykit.base.vectors.classes import Classed
from pykit.base.vectors.joining import joined, list_of
from pykit.base.vectors.ordering import match

# The type of an array once it has been given one number or logical. A NaN may be a logical's NA.
_WIDER: dict[tuple[Any, type], np.dtype] = {
    (np.dtype(held), given): np.result_type(held, given)
    for held in (bool, int, float)
    for given in NUMBER_TYPES | TRUTH_TYPES
    if (held is bool) == (given in TRUTH_TYPES)
}


def _filled(old: Any, size: int, at: np.ndarray, value: Any) -> Any:
    """Flat values, grown to `size`, with `value` recycled over the positions `at`."""
    new = flat(value)
    if has_any(at < 0) and len(new) > 1:
        raise IndexError("an index with NA can only be given a single value")
    at = at[at >= 0]
    if len(at) and not len(new):
        raise ValueError("the replacement has length zero")
    if is_bare(old, "if") and is_bare(new, "if") and size == len(old):
        found = old.astype(np.result_type(old, new))
        found[at] = recycled(new, len(at))
        return found
    if sort_of(old) == "factor":
        codes = match(new, old.categories, 0) - 1
        new = pd.Categorical.from_codes(codes, dtype=old.dtype)
    elif sort_of(old) == "time" and sort_of(new) == "text":
        new = pd.to_datetime(new).tz_localize(old.tz).array
    elif sort_of(new) == "factor":
        new = joined([new, np.zeros(0, int)])
    source = np.where(np.arange(size) < len(old), np.arange(size), -1)
    source[at] = len(old) + np.arange(len(at)) % max(len(new), 1)
    return picked(joined([old, new]), source)


def _with_one(x: Any, position: int, value: Any) -> np.ndarray | None:
    """What loops do most: one number or string, within an array of such or just after its end."""
    if x is None and position == 1 and type(value) in NUMBER_TYPES:
        return np.array([value])
    if not (type(x) is np.ndarray and x.ndim == 1 and 0 < position <= len(x) + 1):
        return None
    if (kind := _WIDER.get((x.dtype, type(value)))) is None:
        is_text = x.dtype == object and len(x) and isinstance(x[0], str)
        if not (is_text and (type(value) in NUMBER_TYPES or isinstance(value, str))):
            return None
        kind, value = x.dtype, base.as_text(value)
    found = np.empty(max(position, len(x)), kind)
    found[: len(x)] = x
    found[position - 1] = value
    return found


def replaced(x: Any, index: Any, value: Any) -> Any:
    """`x` after ``x[index] <- value``, for a vector, a matrix or a list."""
    if type(index) in (int, np.int64) and (found := _with_one(x, index, value)) is not None:
        return found
    if isinstance(x, list | dict) or isinstance(value, list | dict):
        return _replaced_parts(x, index, value)
    if isinstance(x, pd.DataFrame) and getattr(index, "shape", None) == x.shape and is_one(value):
        x, masks = x.copy(), pd.DataFrame(index)
        for j in np.flatnonzero(masks.eq(True).any()):
            x.isetitem(j, flat(replaced(x.iloc[:, j], masks.iloc[:, j], value)))
        return x
    old = flat(x)
    at, size, names = growing(cell_positions(x, index), len(old), names_of(x))
    values = _filled(old, size, at, value)
    if size == len(old) and (names is None or names_of(x) is not None) and np.ndim(x) > 0:
        return like(values, x)
    return vector_of(values, names)


def _replaced_parts(x: Any, index: Any, value: Any) -> Any:
    items = elements(x)
    at, size, names = growing(index, len(items), names_of(x))
    items += [None] * (size - len(items))
    if value is None:
        kept = np.delete(np.arange(size), at)
        return list_of([items[i] for i in kept], None if names is None else names[kept])
    new = elements(value)
    for count, place in enumerate(at):
        items[place] = new[count % len(new)]
    return list_of(items, names)


def with_element(x: Any, index: Any, value: Any) -> Any:
    """`x` after ``x[[index]] <- value``. None removes a part of a list or a column of a frame."""
    if isinstance(x, pd.DataFrame):
        return with_cells(x, ..., index, value)
    if isinstance(x, list) and type(index) is int and 0 < index <= len(x) + 1 and value is not None:
        return [*x[: index - 1], value, *x[index:]]
    if isinstance(x, Classed):
        return Classed(with_element(dict(x), index, value), x.classes)
    if x is None or isinstance(x, list | dict):
        return _replaced_parts(x, index, None if value is None else [value])
    return replaced(x, index, value)


def modify_list(x: dict[str, Any], changes: dict[str, Any] | None) -> dict[str, Any]:
    """`x` with these parts replaced, and those of its inner lists likewise. None removes one."""
    found = copy.copy(x)
    for name, new in (changes or {}).items():
        old = found.get(name)
        if new is None:
            found.pop(name, None)
        elif isinstance(old, dict) and isinstance(new, dict | list):
            found[name] = modify_list(old, new if isinstance(new, dict) else None)
        else:
            found[name] = new
    return found


def as_column(value: Any, frame: pd.DataFrame) -> Any:
    """`value` as a column for `frame`: by position, and recycled to its number of rows."""
    if getattr(value, "ndim", 0) == 2 and value.shape[1] != 1:
        raise ValueError(f"a column cannot hold a table of {value.shape[1]} columns")
    values, size = flat(value), len(frame)
    if len(values) != size and (
        not len(values) or size % len(values) or len(values) > max(size, 1)
    ):
        raise ValueError(f"the replacement has {len(values)} rows, and the data have {size}")
    return recycled(values, size).copy()


def with_cells(frame: pd.DataFrame, i: Any, j: Any, value: Any) -> pd.DataFrame:
    """A data frame after ``frame[i, j] <- value``. It gains the rows and columns that it lacks."""
    if (cell := one_cell(frame, (i, j))) and _suits(value, frame.iat[cell]):
        frame = frame.copy(deep=False)
        frame.iat[cell] = value
        return frame
    places, width, names = growing(j, frame.shape[1], frame.columns)
    if value is None:
        return frame.iloc[:, np.delete(np.arange(frame.shape[1]), places[places < frame.shape[1]])]
    at, size, row_names = growing(i, len(frame), labels(frame.index))
    columns = [flat(column) for _, column in frame.items()]
    columns += [np.full(size, np.nan)] * (width - len(columns))
    index = frame.index
    if size > len(frame):
        columns = [picked(column, np.arange(size)) for column in columns]
        numbers = np.append(
            index + 1 if index.dtype.kind == "i" else np.arange(len(index)),
            np.arange(len(index), size) + 1,
        )
        index = pd.Index(
            numbers - 1
            if row_names is None
            else [n or str(k) for n, k in zip(row_names, numbers, strict=True)]
        )
    for place, new in zip(places, _by_column(value, len(at), len(places)), strict=True):
        columns[place] = (
            as_column(new, frame) if i is ... else _filled(columns[place], size, at, new)
        )
    names = [name or f"V{place + 1}" for place, name in enumerate(names.tolist())]
    return frame_of(names, columns, index)


def _suits(value: Any, old: Any) -> bool:
    """Whether a column of numbers that holds `old` can take `value` and keep its type."""
    return isinstance(old, np.number) and _WIDER.get((old.dtype, type(value)), object) == old.dtype


def _by_column(value: Any, height: int, width: int) -> list[Any]:
    if isinstance(value, list | dict | pd.DataFrame):
        parts = elements(value)
        return [parts[at % len(parts)] for at in range(width)]
    if is_one(value) or width == 1:
        return [value] * width
    values = recycled(flat(value), height * width)
    return [values[at * height : (at + 1) * height] for at in range(width)]


def replaced_cells(x: Any, *indices: Any, value: Any) -> Any:
    """A matrix or an array after ``x[i, j] <- value``."""
    value = value[0] if is_bare(value) and len(value) == 1 else value
    if type(x) is np.ndarray and (kind := _WIDER.get((x.dtype, type(value)))) is not None:
        ends = zip(indices, x.shape, strict=True)
        if all(type(i) in NUMBER_TYPES and 1 <= i <= size for i, size in ends):
            found = x.astype(kind)
            found[tuple(int(i) - 1 for i in indices)] = value
            return found
    sides = sides_of(x) if x.ndim == 2 else [None] * x.ndim
    at = [
        inside(index, size, names, "row or column")
        for index, size, names in zip(indices, x.shape, sides, strict=True)
    ]
    places = np.ravel_multi_index(np.ix_(*(side[side >= 0] for side in at)), x.shape, order="F")
    if places.size % max(count := len(flat(value)), 1):
        raise ValueError(f"{count} values cannot fill {places.size} cells")
    return like(_filled(flat(x), x.size, places.ravel(order="F"), value), x)


def with_part(x: Any, *indices: Any, value: Any) -> Any:
    """`x` after ``x[...] <- value``, for any value. A DataFrame is taken for a data frame."""
    if isinstance(x, pd.DataFrame) and getattr(indices[0], "ndim", 0) < 2:
        return with_cells(x, ... if len(indices) == 1 else indices[0], indices[-1], value)
    if len(indices) == 1:
        return replaced(x, indices[0], value)
    return replaced_cells(x, *indices, value=value)
