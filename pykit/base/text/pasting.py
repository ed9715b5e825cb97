"""Putting values together as text."""

from __future__ import annotations

import itertools
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import leaves, shaped_like, texts_of
from pykit.base.text.numerals import SETTINGS, numerals, special, text_of
from pykit.base.values import flat, is_factor
from pykit.base.vectors.joining import without_levels

_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ 0#]*)(\d*)(\.\d*)?([disfeEgGxXo%])")


def paste(*parts: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """R's ``paste``: element by element, the shorter parts repeated, and "NA" where missing."""
    columns = [_spelled(texts_of(part)) for part in parts]
    rows = [sep.join(row) for row in _recycled([c or [""] for c in columns])] * any(columns)
    return _like_longest(parts, rows) if collapse is None else collapse.join(rows)


def paste0(*parts: Any, collapse: str | None = None) -> Any:
    """`paste` with nothing between the parts."""
    return paste(*parts, sep="", collapse=collapse)


def glue(*parts: Any) -> Any:
    """`paste0`, but of no text at all if a part is empty."""
    empty = [part for part in parts if not leaves(part)]
    return _like_longest(empty, []) if empty else paste0(*parts)


def cat(*parts: Any, sep: str = " ", file: Any = None, append: bool = False) -> None:
    """R's ``cat``: print each element, numbers to 7 significant digits, and no line end."""
    parts = tuple(without_levels(flat(p)) if is_factor(p) else p for p in parts)
    items = _spelled(texts_of(list(parts), SETTINGS["digits"]))
    text = sep.join(items) + "\n" * ("\n" in sep and len(items) > 0)
    if not file:
        sys.stdout.write(text)
        return
    with Path(file).expanduser().open("a" if append else "w", encoding="utf-8") as output:
        output.write(text)


def sprintf(layout: Any, *values: Any) -> Any:
    """R's ``sprintf``: C's formats element by element, with NA and Inf spelt as in R."""
    rows = _recycled([leaves(part) for part in (layout, *values)])
    return _like_longest((layout, *values), [_filled(row[0], row[1:]) for row in rows])


def _filled(layout: str, values: Sequence[Any]) -> str:
    following = iter(values)

    def field(found: re.Match[str]) -> str:
        place, flags, width, precision, kind = found.groups("")
        if kind == "%":
            return "%"
        value = values[int(place) - 1] if place else next(following)
        if kind == "s":
            return f"%{flags}{width}{precision}s" % _spelled([text_of(value)])[0]
        if pd.isna(value) or math.isinf(value):
            return f"%{'-' * ('-' in flags)}{width}s" % ("NA" if pd.isna(value) else special(value))
        if kind in "dixXo" and value != int(value):
            raise ValueError(f"the format %{kind} needs a whole number, got {value}")
        return f"%{flags}{width}{precision}{kind}" % (int(value) if kind in "dixXo" else value)

    return _FIELD.sub(field, layout)


def format(
    x: Any,
    digits: int | None = None,
    *,
    nsmall: int = 0,
    width: int = 0,
    big_mark: str = "",
    scientific: bool | None = None,
    trim: bool = False,
    justify: str = "left",
) -> Any:
    """R's ``format``: the elements in one layout and of one width."""
    if isinstance(x, pd.DataFrame):
        how = {"nsmall": nsmall, "big_mark": big_mark, "scientific": scientific, "trim": trim}
        return x.apply(lambda column: format(column, digits, **how))  # type: ignore[arg-type]
    items = leaves(x)
    known = [item for item in items if not pd.isna(item)]
    if any(isinstance(item, str | pd.Timestamp | np.datetime64) for item in known):
        texts = _spelled(texts_of(x))
        width = max([width, *map(len, texts)])
        align = {"left": "<", "right": ">", "centre": "^"}[justify]
        return shaped_like(x, [f"{text:{align}{width}}" for text in texts])
    if all(isinstance(item, bool | np.bool_ | np.integer) for item in known) and not (
        nsmall or scientific
    ):
        texts = _spelled(texts_of(x))
    else:
        bias = None if scientific is None else -100 if scientific else 100
        floats = [math.nan if pd.isna(item) else item for item in items]
        texts = numerals(
            floats, int(digits or SETTINGS["digits"]), decimals=int(nsmall), scipen=bias
        )
    texts = [_marked(text, big_mark) for text in texts]
    width = max([width, *map(len, [] if trim else texts)])
    return shaped_like(x, [text.rjust(int(width)) for text in texts])


def format_c(
    x: Any,
    *,
    width: int = 0,
    digits: int | None = None,
    format: str | None = None,
    flag: str = "",
    big_mark: str = "",
) -> Any:
    """R's ``formatC``: each element by itself, in one of C's formats."""

    def one(item: Any) -> str:
        kind = format or ("d" if isinstance(item, np.integer) else "g")
        if isinstance(item, str):
            return _filled(f"%{flag}{width or ''}s", [item])
        if kind == "d" and math.isfinite(item):
            item = int(item)
        precision = "" if digits is None or kind == "d" else f".{digits}"
        text = _marked(
            _filled(f"%{flag}{'' if big_mark else width or ''}{precision}{kind}", [item]), big_mark
        )
        return text.ljust(width) if "-" in flag else text.rjust(width)

    return shaped_like(x, [one(item) for item in leaves(x)])


def _marked(text: str, mark: str) -> str:
    if not mark:
        return text
    return re.sub(r"\d+", lambda whole: f"{int(whole[0]):,}".replace(",", mark), text, count=1)


def _spelled(texts: Sequence[str | None]) -> list[str]:
    return ["NA" if text is None else text for text in texts]


def _recycled(columns: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    length = max(map(len, columns), default=0)
    return list(itertools.islice(zip(*map(itertools.cycle, columns), strict=False), length))


def _like_longest(parts: Sequence[Any], rows: list[str]) -> Any:
    vectors = [part for part in parts if part is not None and not pd.api.types.is_scalar(part)]
    vectors = [v for v in vectors if np.size(v) or not rows]  # an empty one counts as ""
    fitting = (v for v in vectors if isinstance(v, pd.Series) and len(v) == len(rows))
    return shaped_like(next(fitting, None) if vectors else "", rows, names=False)
