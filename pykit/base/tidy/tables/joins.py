"""Tables matched by their keys, on top of each other, and side by side."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.files.guessing import repaired_names
from pykit.base.frames.columns import frame_of, has_names, listed
from pykit.base.tidy.tables.groups import cells, filling
from pykit.base.tidy.tables.selecting import selected
from pykit.base.tidy.tables.slicing import rows_at
from pykit.base.tidy.vectors.cases import together
from pykit.base.values import flat, names_of, picked, sort_of
from pykit.core.errors import InputError


def _keys(x: pd.DataFrame, y: pd.DataFrame, on: Any) -> dict[str, str]:
    if on is None:
        on = [name for name in x if name in y]
        if not on:
            raise InputError("the tables have no column in common; say which to join on")
    if isinstance(on, Mapping) or names_of(on) is not None:
        keys = {left or right: right for left, right in on.items()}
    else:
        keys = {name: name for name in listed(on)}
    selected(x, *keys), selected(y, *keys.values())
    return keys


def _one_key(ours: pd.Series, theirs: pd.Series) -> Any:
    sides = [flat(ours), flat(theirs)]
    if len({sort_of(s) in ("text", "factor") for s in sides if not pd.isna(s).all()}) > 1:
        raise InputError(f"the key {ours.name!r} is text on one side only")
    return together(sides)


def _codes(keys: Mapping[str, Any], size: int) -> np.ndarray:
    """One number for each distinct row of keys."""
    if not keys:
        return np.zeros(size, int)
    return pd.DataFrame(keys).groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()


def join(
    x: pd.DataFrame,
    y: pd.DataFrame,
    on: Any = None,
    *,
    how: str = "left",
    suffixes: Sequence[str] = (".x", ".y"),
) -> pd.DataFrame:
    """Rows with equal keys side by side, in the order of `x`. A missing key matches another.

    `on` names the keys, or is a dict from those of `x` to those of `y`. `how` is "left", "right",
    "inner" or "outer"; "semi" and "anti" give the rows of `x` that have a match, or have none.
    """
    keys = _keys(x, y, on)
    both = {left: _one_key(x[left], y[right]) for left, right in keys.items()}
    ours, theirs = np.split(_codes(both, len(x) + len(y)), [len(x)])
    if how in ("semi", "anti"):
        return rows_at(x, np.flatnonzero(np.isin(ours, theirs) == (how == "semi")))
    left, right = _pairs(ours, theirs, how)
    x_names, y_names = list(x), [name for name in y if name not in keys.values()]
    key_rows = np.where(left < 0, len(x) + right, left)
    columns = [both[n][key_rows] if n in keys else picked(flat(x[n]), left) for n in x_names]
    columns += [picked(flat(y[name]), right) for name in y_names]
    taken = {*x_names, *y_names}
    names = [
        _suffixed(n, suffixes[0], taken) if n in y_names and n not in keys else n for n in x_names
    ]
    names += [_suffixed(n, suffixes[1], taken) if n in x_names else n for n in y_names]
    return frame_of(names, columns)


def look_up(
    x: pd.DataFrame, wanted: pd.DataFrame, on: Mapping[str, str], inner: bool = False
) -> pd.DataFrame:
    """The rows of `x` that match each row of `wanted`, as data.table's ``x[wanted, on = ]``."""
    clashing = {name: f"i.{name}" for name in wanted if name in x}
    wanted = wanted.rename(columns=clashing | {theirs: ours for ours, theirs in on.items()})
    found = join(wanted, x, list(on), how="inner" if inner else "left")
    return found[list(dict.fromkeys([*x, *wanted]))]


def _pairs(ours: np.ndarray, theirs: np.ndarray, how: str) -> tuple[np.ndarray, np.ndarray]:
    """The places of each row's two halves, with -1 for a half that it lacks."""
    order = np.argsort(theirs, kind="stable")
    starts, ends = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    counts = np.maximum(ends - starts, how in ("left", "outer"))
    left = np.repeat(np.arange(len(ours)), counts)
    at = starts[left] + np.arange(len(left)) - (np.cumsum(counts) - counts)[left]
    right = np.append(order, -1)[np.where(at < ends[left], at, -1)]
    alone = np.flatnonzero(~np.isin(theirs, ours) & (how in ("right", "outer")))
    return np.append(left, np.full(len(alone), -1)), np.append(right, alone)


def _suffixed(name: str, suffix: str, taken: set[str]) -> str:
    while suffix and name in taken:
        name += suffix
    return name


def tibble(*parts: Any) -> pd.DataFrame:
    """Frames and dicts of columns side by side, by position. Only single values are repeated."""
    found = [pair for part in parts for pair in _columns(part)]
    size = next((len(values) for _, values in found if len(values) != 1), int(bool(found)))
    names = repaired_names([name for name, _ in found])
    return frame_of(names, [filling(values, size) for _, values in found])


def _columns(part: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(part, np.ndarray) and part.ndim == 2:
        yield from ((name, values) for values in part.T)
    elif isinstance(part, pd.DataFrame):
        yield from ((str(label), flat(values)) for label, values in part.items())
    elif isinstance(part, Mapping | list) and not name:
        for label, item in part.items() if isinstance(part, Mapping) else (("", p) for p in part):
            yield from _columns(item, label)
    elif part is not None:
        yield name, cells(part)


def concat_columns(*parts: Any) -> pd.DataFrame:
    """`tibble`, with the row names of the first frame that has any."""
    result = tibble(*parts)
    axes = (part.index for part in parts if isinstance(part, pd.DataFrame))
    named = next((axis for axis in axes if has_names(axis) and len(axis) == len(result)), None)
    return result if named is None else result.set_axis(named)


def _tables(part: Any, label: str = "") -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(part, pd.DataFrame):
        yield label, part
    elif isinstance(part, list):
        yield from (found for item in part for found in _tables(item))
    elif isinstance(part, Mapping) and any(map(_is_table, part.values())):
        yield from (found for name, item in part.items() for found in _tables(item, name))
    elif part is not None:
        if names_of(part) is None:
            raise InputError("a vector must have names to be a row")
        yield label, tibble(dict(part.items()))


def _is_table(part: Any) -> bool:
    return isinstance(part, pd.DataFrame | Mapping)


def concat_rows(*parts: Any, id: str | None = None) -> pd.DataFrame:
    """Frames, or lists of them, on top of each other. A column that one lacks is missing there.

    The column `id` says which frame each row came from, by its key in a dict or its place from 1.
    """
    if not (found := list(_tables(list(parts)))):
        return pd.DataFrame()
    frames = [frame for _, frame in found]
    names = list(dict.fromkeys(name for frame in frames for name in frame))
    columns = [
        together([flat(f[name]) if name in f else np.full(len(f), np.nan) for f in frames])
        for name in names
    ]
    if id is not None:
        labels = [label or str(at) for at, (label, _) in enumerate(found, 1)]
        names, columns = [id, *names], [np.repeat(labels, list(map(len, frames))), *columns]
    if not any(has_names(frame.index) for frame in frames):
        return frame_of(names, columns)
    labels = [n for f in frames for n in (f.index if has_names(f.index) else [""] * len(f))]
    return frame_of(names, columns, pd.Index(repaired_names(labels)))
