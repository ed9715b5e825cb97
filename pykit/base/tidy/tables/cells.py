"""Columns split, joined and filled, and row names as a column."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.files.delimited import type_convert
from pykit.base.frames.columns import column, frame_of, labels_of, listed, text_of
from pykit.base.tidy.tables.groups import group_rows
from pykit.base.tidy.tables.joins import concat_rows, join, tibble
from pykit.base.tidy.tables.pivots import collated_numbers, crossed
from pykit.base.tidy.tables.selecting import everything, selected
from pykit.base.tidy.vectors.cases import replace_na
from pykit.base.tidy.vectors.strings import icu, split_at
from pykit.base.values import elements, flat, names_of
from pykit.core.errors import InputError


def _inserted(frame: pd.DataFrame, at: int, made: Mapping[str, Any], gone: list[str]) -> Any:
    front, back = (
        {name: flat(frame[name]) for name in side if name not in [*made, *gone]}
        for side in (frame.columns[:at], frame.columns[at:])
    )
    columns = front | dict(made) | back
    return frame_of(list(columns), list(columns.values()), frame.index)


def separate(
    frame: pd.DataFrame,
    name: str,
    into: Any,
    sep: Any = "[^[:alnum:]]+",
    *,
    remove: bool = True,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> pd.DataFrame:
    """A column split at a pattern, or after some positions.

    Pieces too many go, unless `extra` is "merge". Too few are missing on the right, unless `fill`
    is "left".
    """
    count = len(into := listed(into))

    def pieces(text: str) -> list[Any]:
        if not isinstance(sep, str):
            cuts = [0, *map(int, listed(sep)), len(text)]
            return [text[start:end] for start, end in itertools.pairwise(cuts)]
        found = split_at(text, sep, count if extra == "merge" else None)[:count]
        gaps = [None] * (count - len(found))
        return gaps + found if fill == "left" else found + gaps

    return _in_pieces(frame, name, into, pieces, remove, convert)


def extract(
    frame: pd.DataFrame,
    name: str,
    into: Any,
    regex: str = "([[:alnum:]]+)",
    *,
    remove: bool = True,
    convert: bool = False,
) -> pd.DataFrame:
    """A column for each group of a pattern."""
    nothing = [None] * len(into := listed(into))

    def pieces(text: str) -> list[Any]:
        return list(found.groups("")) if (found := icu(regex).search(text)) else nothing

    return _in_pieces(frame, name, into, pieces, remove, convert)


def _in_pieces(
    frame: pd.DataFrame,
    name: str,
    into: list[Any],
    pieces: Callable[[str], list[Any]],
    remove: bool,
    convert: bool,
) -> pd.DataFrame:
    codes, texts = pd.factorize(text_of(frame[name]))
    table = pd.DataFrame([*map(pieces, texts), [None] * len(into)], dtype="str").iloc[codes]
    made = {
        new: flat(type_convert(column(table[at]))) if convert else table[at].array
        for at, new in enumerate(into)
        if not pd.isna(new)
    }
    return _inserted(frame, list(frame).index(name) + 1, made, [name] * remove)


def separate_rows(
    frame: pd.DataFrame, columns: Any, sep: str = "[^[:alnum:].]+", *, convert: bool = False
) -> pd.DataFrame:
    """A row for each piece of these columns."""
    names = selected(frame, columns)
    pieces = {
        name: [[text] if pd.isna(text) else split_at(text, sep) for text in text_of(frame[name])]
        for name in names
    }
    result = frame.assign(**pieces).explode(names, ignore_index=True)
    result = result.astype(dict.fromkeys(names, "str"))
    return result.assign(**{name: type_convert(result[name]) for name in names if convert})


def unite(
    frame: pd.DataFrame,
    name: str,
    columns: Any = everything,
    *,
    sep: str = "_",
    remove: bool = True,
    na_rm: bool = False,
) -> pd.DataFrame:
    """Some columns pasted into one, which stands where the first of them did."""
    chosen = selected(frame, columns)
    texts = [text_of(frame[one]) if na_rm else text_of(frame[one]).fillna("NA") for one in chosen]
    pasted = [sep.join(t for t in row if isinstance(t, str)) for row in zip(*texts, strict=True)]
    first = min(map(list(frame).index, chosen))
    return _inserted(frame, first, {name: pd.array(pasted, "str")}, chosen * remove)


def fill(
    frame: pd.DataFrame, columns: Any, direction: str = "down", *, by: Any = None
) -> pd.DataFrame:
    """Gaps filled from the value above ("down"), below ("up"), or both ("downup", "updown")."""
    names, result = selected(frame, columns), frame.copy()
    for way in re.findall("down|up", direction):
        rows = result.groupby(listed(by), dropna=False) if by else result
        result[names] = rows[names].ffill() if way == "down" else rows[names].bfill()
    return result


def complete(
    frame: pd.DataFrame,
    values: Callable[[pd.DataFrame], Mapping[str, Any]],
    *,
    fill: Mapping[str, Any] | None = None,
    by: Any = None,
) -> pd.DataFrame:
    """The frame with a row for every combination of the columns that `values` gives for it."""
    parts = []
    for rows in group_rows(frame, by):
        own = frame.take(rows)
        grid = tibble(own[listed(by)].head(1), crossed(values(own), distinct=True))
        parts.append(join(grid, own, list(grid), how="outer"))
    result = concat_rows(parts or frame)
    return result.assign(**{name: replace_na(result[name], v) for name, v in (fill or {}).items()})


def rownames_to_column(frame: pd.DataFrame, name: str = "rowname") -> pd.DataFrame:
    """The frame with its row names, as text, in a first column."""
    return tibble({name: pd.Index(labels_of(frame.index), dtype="str")}, frame)


def rowid_to_column(frame: pd.DataFrame, name: str = "rowid") -> pd.DataFrame:
    """The frame with the numbers from 1 in a first column."""
    return tibble({name: np.arange(len(frame)) + 1}, frame)


def enframe(x: Any, name: str | None = "name", value: str = "value") -> pd.DataFrame:
    """A vector's names, or its positions from 1, beside its values."""
    labels = np.arange(len(x)) + 1 if names_of(x) is None else names_of(x)
    return tibble({name: labels} if name else {}, {value: x})


def ddply(
    frame: pd.DataFrame, by: Any, compute: Callable[[pd.DataFrame], Any], drop: bool = True
) -> pd.DataFrame:
    """What `compute` makes of each group's rows, under its keys, with the groups in R's order."""
    if not drop:
        raise InputError("groups that have no rows cannot be kept")
    keys, parts = listed(by), []
    numbered = pd.DataFrame({"group": collated_numbers(frame, keys)})
    for rows in group_rows(numbered, "group"):
        found = compute(frame.take(rows).reset_index(drop=True))
        if not isinstance(found, pd.DataFrame):
            names = names_of(found)
            names = [f"V{at + 1}" for at in range(len(flat(found)))] if names is None else names
            found = tibble(dict(zip(names, elements(found), strict=True)))
        labels = frame[[key for key in keys if key not in found]].take(rows[:1])
        parts.append(tibble(labels, found))
    return concat_rows(parts)


def clean_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its names in snake_case, all different."""
    seen: Counter[str] = Counter()
    names = []
    for name in map(_snake_case, frame):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return frame.set_axis(names, axis=1)


def _snake_case(name: str) -> str:
    name = re.sub("['\"]", "", name).replace("%", "_percent_").replace("#", "_number_")
    name = unicodedata.normalize("NFKD", name.replace("ß", "ss")).encode("ascii", "ignore").decode()
    name = re.sub(r"^[\W_]+", "", name)
    name = re.sub(
        r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name
    )
    name = re.sub(r"[\W_]+", "_", name).strip("_").lower()
    return name if name[:1].isalpha() else f"x{name}"
