"""Tables made longer and wider."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import frame_of, listed, text_of
from pykit.base.tidy.tables.groups import group_numbers, summarise
from pykit.base.tidy.tables.selecting import everything, selected
from pykit.base.tidy.vectors.cases import replace_na, together
from pykit.base.tidy.vectors.strings import icu
from pykit.base.values import flat, is_factor, picked, sort_of
from pykit.base.vectors.ordering import order
from pykit.core.errors import InputError


def _name_parts(names: list[str], keys: list[Any], sep: Any, pattern: str | None) -> pd.DataFrame:
    def parts(name: str) -> list[Any]:
        if pattern is not None:
            return list(found.groups()) if (found := icu(pattern).search(name)) else []
        if sep is None:
            return [name]
        return icu(sep).split(name) if isinstance(sep, str) else [name[:sep], name[sep:]]

    rows = [[*parts(name), *[None] * len(keys)][: len(keys)] for name in names]
    return pd.DataFrame(rows, columns=keys, dtype="str")[[k for k in keys if not pd.isna(k)]]


def pivot_longer(
    frame: pd.DataFrame,
    columns: Any,
    *,
    names_to: Any = "name",
    values_to: str = "value",
    names_prefix: str = "",
    names_sep: Any = None,
    names_pattern: str | None = None,
    values_drop_na: bool = False,
) -> pd.DataFrame:
    """A row for each cell of these columns, row by row.

    With several `names_to`, a column's name is split. The part called ".value" names the column
    that takes its cells.
    """
    chosen = selected(frame, columns)
    bare = [icu(f"^{names_prefix}").sub("", name) for name in chosen]
    parts = _name_parts(bare, listed(names_to), names_sep, names_pattern)
    split_up = ".value" in parts
    targets = list(parts.pop(".value")) if split_up else [values_to] * len(chosen)
    slots = group_numbers(parts, list(parts), sort=False) - 1 if split_up else np.arange(len(bare))
    count, size = slots.max(initial=-1) + 1, len(frame)
    rows, slot = np.repeat(np.arange(size), count), np.tile(np.arange(count), size)
    made = {name: flat(frame[name])[rows] for name in frame if name not in chosen}
    firsts = np.unique(slots, return_index=True)[1]
    made |= {key: values.array[firsts[slot]] for key, values in parts.items()}
    for target in dict.fromkeys(targets):
        sources = [np.full(size, np.nan)] * count
        for name, own, at in zip(chosen, targets, slots, strict=True):
            if own == target:
                sources[at] = flat(frame[name])
        made[target] = _of_one_type(sources)[slot * size + rows]
    result = frame_of(list(made), list(made.values()))
    return result.dropna(subset=targets, how="all", ignore_index=True) if values_drop_na else result


def _of_one_type(parts: list[Any]) -> Any:
    sorts = {sort_of(part) for part in parts if not pd.isna(part).all()}
    if sorts & {"text", "factor"} and sorts - {"text", "factor"}:
        raise InputError("columns of text and columns of other values cannot go into one")
    return together(parts)


def gather(
    frame: pd.DataFrame,
    key: str = "key",
    value: str = "value",
    columns: Any = everything,
    *,
    na_rm: bool = False,
    factor_key: bool = False,
) -> pd.DataFrame:
    """A row for each cell of these columns, column by column. Unlike columns become text."""
    chosen, size = selected(frame, columns), len(frame)
    parts = [frame[name] for name in chosen]
    if len({part.dtype for part in parts}) > 1:
        parts = [text_of(part) if is_factor(part) else part for part in parts]
    rows, keys = np.tile(np.arange(size), len(chosen)), np.repeat(np.array(chosen, object), size)
    made = {name: flat(frame[name])[rows] for name in frame if name not in chosen}
    made[key] = pd.Categorical(keys, chosen) if factor_key else keys
    made[value] = together([flat(part) for part in parts])
    result = frame_of(list(made), list(made.values()))
    return result.dropna(subset=value) if na_rm else result


def _grid(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each cell of the wide table, the row of the long one that fills it, or -1."""
    grid = np.full((rows.max(initial=-1) + 1, columns.max(initial=-1) + 1), -1)
    grid[rows, columns] = np.arange(len(rows))
    if np.count_nonzero(grid >= 0) < len(rows):
        raise InputError("several rows belong in one cell; summarise them first")
    return grid


def _firsts(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_index=True)[1]


def pivot_wider(
    frame: pd.DataFrame,
    *,
    names_from: Any = "name",
    values_from: Any = "value",
    id_cols: Any = None,
    values_fill: Any = None,
    values_fn: Callable[[Any], Any] | None = None,
    names_prefix: str = "",
    names_sep: str = "_",
    names_sort: bool = False,
    names_glue: str | None = None,
) -> pd.DataFrame:
    """A column for each value of `names_from`. Rows and columns come in order of appearance.

    In `names_glue`, a column of `names_from` or ``.value`` in braces stands for its value.
    """
    keys, sources = selected(frame, names_from), selected(frame, values_from)
    others = frame.drop(columns=[*keys, *sources])
    ids = list(others) if id_cols is None else selected(others, id_cols)
    if values_fn is not None:
        frame = summarise(
            frame, lambda rows: {n: values_fn(rows[n]) for n in sources}, by=ids + keys, sort=False
        )
    rows, columns = group_numbers(frame, ids, False) - 1, group_numbers(frame, keys, names_sort) - 1
    grid = _grid(rows, columns)
    spelt = [text_of(frame[key].take(_firsts(columns))).fillna("NA") for key in keys]
    labels = [names_prefix + names_sep.join(parts) for parts in zip(*spelt, strict=True)]
    names, made = list(ids), [flat(frame[name])[_firsts(rows)] for name in ids]
    for source in sources:
        fill = values_fill.get(source) if isinstance(values_fill, Mapping) else values_fill
        values = together([flat(frame[source]), flat(np.nan if fill is None else fill)])
        if names_glue:
            fields = pd.DataFrame(dict(zip(keys, spelt, strict=True)) | {".value": source})
            names += [_glued(names_glue, row) for row in fields.to_dict("records")]
        else:
            names += [source + names_sep + label if sources[1:] else label for label in labels]
        made += [values[at] for at in grid.T]
    return frame_of(names, made)


def _glued(layout: str, fields: Mapping[Any, str]) -> str:
    return re.sub(r"\{(.*?)\}", lambda field: fields[field[1]], layout)


def collated_numbers(frame: pd.DataFrame, by: list[str]) -> np.ndarray:
    """The number, from 0, of each row's group, with text in the order of R's locale."""
    numbers = group_numbers(frame, by, sort=False) - 1
    if not by:
        return numbers
    return np.argsort(order(*(frame[name].take(_firsts(numbers)) for name in by)))[numbers]


def spread(
    frame: pd.DataFrame, key: str, value: str, *, fill: Any = None, sep: str | None = None
) -> pd.DataFrame:
    """A column for each value of `key`. Rows and columns are sorted."""
    ids = [name for name in frame if name not in (key, value)]
    rows, columns = collated_numbers(frame, ids), collated_numbers(frame, [key])
    labels = text_of(frame[key].take(_firsts(columns)))
    labels = labels.fillna("<NA>") if sep is None else key + sep + labels.fillna("NA")
    made = [picked(flat(frame[value]), at) for at in _grid(rows, columns).T]
    made = made if fill is None else [replace_na(values, fill) for values in made]
    return frame_of([*ids, *labels], [*(flat(frame[n])[_firsts(rows)] for n in ids), *made])


def crossed(columns: Mapping[str, Any], distinct: bool = False) -> pd.DataFrame:
    """Every combination, with the last column changing fastest; or of `distinct` sorted values."""
    given = [_distinct(flat(values)) if distinct else flat(values) for values in columns.values()]
    places = np.indices([len(values) for values in given])
    return frame_of(list(columns), [v[at.ravel()] for v, at in zip(given, places, strict=True)])


def _distinct(values: Any) -> Any:
    if sort_of(values) == "factor":
        codes = [*range(len(values.categories)), *[-1] * bool(values.isna().any())]
        return pd.Categorical.from_codes(codes, dtype=values.dtype)
    return flat(pd.Series(values).drop_duplicates().sort_values())
