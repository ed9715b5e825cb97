"""Frames on top of each other, and frames matched by their keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import (
    column,
    frame_of,
    has_names,
    is_text,
    labels_of,
    listed,
    make_names,
    make_unique,
    positions,
    text_of,
)
from pykit.base.frames.making import bind_columns
from pykit.base.values import flat, is_factor, picked, recycled
from pykit.base.vectors.joining import joined
from pykit.base.vectors.ordering import match, order
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.core.notices import warn

_PLAIN_TYPES: dict[Any, str] = {
    np.dtype(int): "number",
    np.dtype(float): "number",
    np.dtype(bool): "logical",
    pd.api.types.pandas_dtype("str"): "text",
}


def bind_rows(*parts: Any, **named: Any) -> pd.DataFrame:
    """Frames on top of each other, with their columns matched by name. A vector or list is a row.

    Parts that have no rows are passed over.
    """
    given = [*(("", part) for part in parts), *named.items()]
    frames = [part for _, part in given if isinstance(part, pd.DataFrame) and part.shape[1]]
    given = [(tag, part) for tag, part in given if part is not None and 0 not in _shape(part)]
    if not given:
        return frames[0].copy() if frames else pd.DataFrame()
    filled = [frame for frame in frames if len(frame)]
    if not named and len(filled) == len(given) and _are_alike(filled):
        together = pd.concat(filled, ignore_index=True)
        together.columns = together.columns.rename(None)
        return together
    names = list(filled[0].columns) if filled else _names_in_row(given[0][1])
    blocks = [_columns_of(part, names, filled[0] if filled else None) for _, part in given]
    columns = [stacked([block[at] for block in blocks]) for at in range(len(names))]
    labels: list[Any] = []
    counting = True
    for (tag, part), block in zip(given, blocks, strict=True):
        following = list(range(len(labels) + 1, len(labels) + len(block[0]) + 1))
        own: list[Any] = following
        if isinstance(part, pd.DataFrame):
            own = list(part.index if has_names(part.index) else part.index + 1)
        if tag:
            own = [f"{tag}.{label}" for label in own] if len(own) > 1 else [tag]
        elif counting and own == list(range(1, len(own) + 1)):
            own = following
        counting &= own == following
        labels += own
    return frame_of(names, columns, None if counting else _row_names(labels))


def _are_alike(frames: list[pd.DataFrame]) -> bool:
    """Whether pandas stacks them as R does: alike in columns and types, and with no row names."""
    names, types = frames[0].columns, _types(frames[0])
    return (
        names.dtype == "str"
        and None not in types
        and all(_is_numbered(frame) and frame.columns.equals(names) for frame in frames)
        and all(_types(frame) == types for frame in frames[1:])
    )


def _is_numbered(frame: pd.DataFrame) -> bool:
    return frame.index.dtype.kind == "i" and frame.index.equals(pd.RangeIndex(len(frame)))


def _types(frame: pd.DataFrame) -> list[Any]:
    """What each column holds, with a factor's levels; None for a type that is not plain."""
    return [
        (kind.ordered, kind.categories.tolist())
        if isinstance(kind, pd.CategoricalDtype)
        else _PLAIN_TYPES.get(kind)
        for kind in frame.dtypes
    ]


def _shape(part: Any) -> tuple[int, ...]:
    return (len(part),) if isinstance(part, list | Mapping) else np.shape(part)


def _names_in_row(row: Any) -> list[str]:
    if isinstance(row, Mapping) or (isinstance(row, pd.Series) and has_names(row.index)):
        return list(row.keys())
    if isinstance(row, np.ndarray) and row.ndim == 2:
        return [f"V{at + 1}" for at in range(row.shape[1])]
    spelt = '"' + text_of(row) + '"' if is_text(column(row)) else text_of(row)
    return list(make_names(spelt, True))


def _columns_of(part: Any, names: list[str], first: pd.DataFrame | None) -> list[pd.Series]:
    if isinstance(part, np.ndarray) and part.ndim == 2:
        part = pd.DataFrame(part, columns=[f"V{at + 1}" for at in range(part.shape[1])])
    if isinstance(part, pd.DataFrame | Mapping):
        own, values = zip(*((name, column(values)) for name, values in part.items()), strict=True)
        if sorted(own) != sorted(names):
            raise InputError(f"rows with the columns {list(own)} cannot go under {names}")
        found = list(values) if list(own) == names else [values[own.index(n)] for n in names]
        if isinstance(part, pd.DataFrame):
            return found
    elif isinstance(part, list):
        found = [column(part[at % len(part)]) for at in range(len(names))]
    else:
        row = recycled(flat(part), len(names))
        found = [column(row[at : at + 1]) for at in range(len(names))]
    above = [None] * len(found) if first is None else list(first.dtypes)
    return [_within_levels(values, kind) for values, kind in zip(found, above, strict=True)]


def _within_levels(values: pd.Series, kind: Any) -> pd.Series:
    """Only a frame brings new levels to a factor."""
    if not isinstance(kind, pd.CategoricalDtype):
        return values
    text = text_of(values)
    if len(odd := text[text.notna() & ~text.isin(kind.categories)]):
        warn(f"{odd.iloc[0]!r} is not a level of its column, so it is missing there, as in R")
    return text.where(text.isin(kind.categories)).astype(kind)


def _row_names(labels: list[Any]) -> pd.Index:
    distinct = make_unique([str(label) for label in labels], "")
    if all(isinstance(label, int | np.integer) for label in labels):
        return pd.Index(distinct.astype(int) - 1)
    return pd.Index(distinct, dtype="str")


def stacked(parts: Sequence[pd.Series]) -> pd.Series:
    """Columns end to end. The first says whether it is a factor, and the others add levels."""
    first = parts[0]
    if all(part.dtype == first.dtype for part in parts) and not is_factor(first):
        return pd.concat(parts, ignore_index=True)
    if is_factor(first):
        known: list[Any] = [
            p.cat.categories if is_factor(p) else p.dropna() if is_text(p) else [] for p in parts
        ]
        levels = pd.Index(list(dict.fromkeys(name for own in known for name in own)), dtype="str")
        ordered = all(part.cat.ordered for part in parts if is_factor(part))
        text = pd.concat(map(text_of, parts), ignore_index=True)
        return text.where(text.isin(levels)).astype(pd.CategoricalDtype(levels, ordered))
    if first.dtype.kind == "M":
        parts = [part.astype(first.dtype) for part in parts]
    return column(joined([flat(text_of(part) if is_factor(part) else part) for part in parts]))


def merge(
    x: Any,
    y: Any,
    by: Any = "common",
    *,
    by_x: Any = None,
    by_y: Any = None,
    how: str = "inner",
    sort: bool = True,
    suffixes: Sequence[str] = (".x", ".y"),
) -> pd.DataFrame:
    """Rows with equal keys side by side, in R's order. A missing key matches a missing key.

    `how` is "inner", "left", "right" or "outer". The key "row.names" stands for the index.
    """
    one_of("how", how, ("inner", "left", "right", "outer"))
    if isinstance(by, str) and by == "common" and "common" not in x:
        by = [name for name in x.columns if name in y.columns]
    x, x_keys = _keyed(x, by if by_x is None else by_x)
    y, y_keys = _keyed(y, by if by_y is None else by_y)
    if len(x_keys) != len(y_keys):
        raise InputError(f"there are {len(x_keys)} keys on the left and {len(y_keys)} on the right")
    x_columns, y_columns = ([column(values) for _, values in side.items()] for side in (x, y))
    if x_keys:
        ours, theirs = _key([x_columns[at] for at in x_keys]), _key([y_columns[a] for a in y_keys])
        left, right, x_alone, y_alone = _pairs(ours, theirs)
    else:
        left, right = np.tile(np.arange(len(x)), len(y)), np.repeat(np.arange(len(y)), len(x))
        x_alone = y_alone = left[:0]
    x_alone = x_alone if how in ("left", "outer") else x_alone[:0]
    y_alone = y_alone if how in ("right", "outer") else y_alone[:0]
    left = np.concatenate([left, x_alone])
    right = np.concatenate([right, np.full(len(x_alone), -1), y_alone])
    keys = [x_columns[at].iloc[left] for at in x_keys]
    if len(y_alone):
        keys = [
            stacked([k, y_columns[at].iloc[y_alone]]) for k, at in zip(keys, y_keys, strict=True)
        ]
    rows = np.arange(len(right))
    if sort and keys:
        rows = (order(*keys) if len(x_alone) or len(y_alone) else order(ours[left])) - 1
    left = np.concatenate([left, np.full(len(y_alone), -1)])
    names, columns = [x.columns[at] for at in x_keys], [column(key.iloc[rows]) for key in keys]
    x_rest, y_rest = x.columns.delete(x_keys), y.columns.delete(y_keys)
    names += [name + suffixes[0] * (name in y_rest) for name in x_rest]
    names += [name + suffixes[1] * (name in x.columns) for name in y_rest]
    for own, used, taken in ((x_columns, x_keys, left[rows]), (y_columns, y_keys, right[rows])):
        columns += [column(picked(flat(c), taken)) for at, c in enumerate(own) if at not in used]
    return frame_of(names, columns)


def _keyed(frame: pd.DataFrame, by: Any) -> tuple[pd.DataFrame, list[int]]:
    keys = listed(by)
    if "row.names" in frame or not {"row.names", 0} & set(keys):
        return frame, positions(frame, keys)
    frame = bind_columns({"Row.names": labels_of(frame.index)}, frame)
    moved = [1 if k in ("row.names", 0) else k if isinstance(k, str) else k + 1 for k in keys]
    return frame, positions(frame, moved)


def _key(columns: list[pd.Series]) -> Any:
    """One value for each row. R matches and sorts several keys as one text."""
    if len(columns) == 1:
        return flat(text_of(columns[0]) if is_factor(columns[0]) else columns[0])
    first, *others = (text_of(values).fillna("NA") for values in columns)
    return flat(first.str.cat(others, sep="\r"))


def _pairs(ours: Any, theirs: Any) -> tuple[np.ndarray, ...]:
    """The rows that match on each side, key by key as `ours` first has them; then the others."""
    shared = ours[flat(match(ours, theirs, 0)) > 0]
    codes = [flat(match(side, shared, 0)).astype(int) for side in (ours, theirs)]
    (x_alone, left), (y_alone, right) = (np.split(_shell_order(c), [(c == 0).sum()]) for c in codes)
    sizes = np.bincount(codes[1][right], minlength=len(shared) + 1)
    repeats, starts = sizes[codes[0][left]], (np.cumsum(sizes) - sizes)[codes[0][left]]
    within = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    return np.repeat(left, repeats), right[np.repeat(starts, repeats) + within], x_alone, y_alone


def _shell_order(codes: np.ndarray) -> np.ndarray:
    """Shell's sort with Knuth's gaps, which leaves rows with one key in the order that R gives."""
    size, gap = len(codes), 1
    while gap <= size // 9:
        gap = 3 * gap + 1
    places, padded = np.arange(size), np.append(codes, codes.max(initial=0) + 1)
    while gap:
        grid = np.append(places, np.full(-size % gap, size)).reshape(-1, gap)
        places = np.take_along_axis(grid, padded[grid].argsort(0, "stable"), 0).ravel()[:size]
        gap //= 3
    return places
