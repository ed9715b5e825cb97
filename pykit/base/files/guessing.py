"""The readers that guess more than `read_table` does: readr's and data.table's."""

from __future__ import annotations

import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.files.fields import Dialect, Source, read_text, text_column
from pykit.base.frames.columns import as_factor, frame_of, is_text, listed, make_names, positions
from pykit.base.frames.conversions import (
    FALSE_WORDS,
    TRUE_WORDS,
    as_numbers,
)
from pykit.core.errors import InputError
from pykit.core.notices import warn

_DATE = r"\d{4}[-/]\d\d[-/]\d\d"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_INSTANT = rf"\d{{4}}-\d\d-\d\d(?:[T ]{_CLOCK}(?:Z|[-+]\d\d:?(?:\d\d)?)?)?"
_DOUBLE = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|Inf)|NaN"
_LOGICAL = "|".join(TRUE_WORDS + FALSE_WORDS)
# readr's letters for types, in the order in which it tries them.
_GUESSES = {
    "l": _LOGICAL,
    "d": _DOUBLE,
    "n": r"-?\d[\d,]*(?:\.\d*)?",
    "t": _CLOCK + "(?: ?[AaPp][Mm])?",
    "D": _DATE,
    "T": _INSTANT,
}
_SEPARATORS, _SAMPLED_LINES = ",|;\t ", 100


def _fitting(cells: pd.Series, pattern: str) -> pd.Series:
    return cells.where(cells.str.fullmatch(f"(?:{pattern})"))


def _fits(cells: pd.Series, pattern: str) -> bool:
    return bool(cells.dropna().str.fullmatch(f"(?:{pattern})").all())


def _logicals(cells: pd.Series) -> pd.Series:
    true = cells.isin([*TRUE_WORDS, "1"])
    known = true | cells.isin([*FALSE_WORDS, "0"])
    return true if known.all() else true.astype("boolean").where(known)


def _doubles(cells: pd.Series) -> pd.Series:
    return _fitting(cells, _DOUBLE).astype(float)


def _wholes(cells: pd.Series) -> pd.Series:
    numbers = _doubles(_fitting(cells, r"[-+]?\d+"))
    return numbers if numbers.hasnans else numbers.astype(int)


def _clock_times(cells: pd.Series) -> pd.Series:
    times = pd.to_datetime(_fitting(cells, _GUESSES["t"]), format="mixed", errors="coerce")
    return times - times.dt.normalize()


_PARSERS: dict[str, Callable[[pd.Series], Any]] = {
    "c": lambda cells: cells,
    "f": lambda cells: cells.astype(pd.CategoricalDtype(cells.dropna().unique())),
    "l": _logicals,
    "i": _wholes,
    "d": _doubles,
    "n": lambda cells: _doubles(cells.str.replace(",", "").str.extract(r"(-?\.?\d[\d.]*)")[0]),
    "t": _clock_times,
    "D": lambda cells: pd.to_datetime(
        cells.str.replace("/", "-"), format="%Y-%m-%d", errors="coerce"
    ).dt.as_unit("s"),
    "T": lambda cells: pd.to_datetime(
        cells, format="ISO8601", errors="coerce", utc=True
    ).dt.as_unit("us"),
}


def repaired_names(names: Sequence[str]) -> list[str]:
    """The tidyverse's unique names: one that is empty or repeated ends in its column's number."""
    stems = [re.sub(r"(\.\.\.\d+)+$", "", name) for name in names]
    counts = Counter(stems)
    return [s if s and counts[s] == 1 else f"{s}...{at}" for at, s in enumerate(stems, 1)]


def _cells(text: str, dialect: Dialect, width: int) -> list[pd.Series]:
    """Short lines are filled, and the last field takes what a long one has too many."""
    if (columns := dialect.regular_columns(text, width)) is not None:
        return columns
    rows = [row + [""] * (width - len(row)) for row, _ in dialect.rows(text)]
    rows = [[*row[: width - 1], dialect.sep.join(row[width - 1 :])] for row in rows]
    return [text_column([row[at] for row in rows]) for at in range(width)]


def _separator(text: str) -> str:
    """The mark that parts most of the first lines into one number of fields, and into most."""

    def merit(sep: str) -> tuple[int, bool, int]:
        rows = itertools.islice(Dialect(sep, '"', inner_quotes=False).rows(text), _SAMPLED_LINES)
        widths = Counter(len(row) for row, _ in rows if len(row) > 1)
        return max(((n, sep != " ", width) for width, n in widths.items()), default=(0, False, 0))

    return max(_SEPARATORS, key=merit)


def read_tidy(
    file: Source,
    sep: str | None = ",",
    *,
    col_names: Any = True,
    col_types: str | Mapping[str, str] | None = None,
    na: Any = ("", "NA"),
    quote: str = '"',
    comment: str = "",
    trim_ws: bool = True,
    skip: int = 0,
    n_max: float = np.inf,
    guess_max: float = 1000,
    double_quotes: bool = True,
    dec: str = ".",
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table of text as readr reads it. Types are guessed from `guess_max` rows spread over it.

    `col_types` has readr's letter for each column, in order or by name (".default" for the rest).
    """
    text = read_text(file, encoding, skip)
    if (
        not double_quotes
        and quote
        and re.search(rf"\w{re.escape(quote * 2)}|{re.escape(quote * 2)}\w", text)
    ):
        raise InputError(f"{file} has doubled quotes within a field, so it needs double_quotes")
    dialect = Dialect(_separator(text) if sep is None else sep, quote, comment, inner_quotes=False)
    first, end = next(dialect.rows(text), ([], 0))
    first = [name.strip(" \t") if trim_ws else name for name in first]
    names = (
        repaired_names(first)
        if col_names is True
        else []
        if col_names is False
        else listed(col_names)
    )
    names += [f"X{at + 1}" for at in range(len(names), len(first))]
    cells = _cells(text[end:] if col_names is True else text, dialect, len(first))
    if isinstance(col_types, str):
        col_types = dict(zip(names, col_types, strict=False))
    found = {}
    for name, values in zip(names, cells, strict=False):
        kind = (col_types or {}).get(name) or (col_types or {}).get(".default", "?")
        if kind not in "_-":
            values = values.iloc[: int(min(n_max, len(values)))]
            values = values.str.strip(" \t") if trim_ws else values
            found[name] = _parsed(name, values.mask(values.isin(listed(na))), kind, dec, guess_max)
    return frame_of(list(found), list(found.values()))


def _parsed(name: str, cells: pd.Series, kind: str, dec: str, guess_max: float) -> Any:
    plain = cells if kind in "cf" else cells.str.strip()
    if dec != "." and kind not in "cf":
        plain = plain.str.translate(str.maketrans(",.", ".,"))
    if kind == "?":
        count = int(min(guess_max, len(cells)))
        places = np.arange(count) * (len(cells) // max(count, 1))
        places[-1:] = len(cells) - 1
        sample = plain.iloc[places].replace("", np.nan)
        padded = sample.str.match(r"0\d").any()
        fits = (
            k for k, form in _GUESSES.items() if not (padded and k in "dn") and _fits(sample, form)
        )
        kind = next(fits, "c")
    if kind not in _PARSERS:
        raise InputError(f"{kind!r} is not a type; the types are {', '.join(_PARSERS)}")
    values = _PARSERS[kind](cells if kind in "cf" else plain)
    if len(lost := cells[values.isna() & plain.notna() & ~plain.isin(["", "NaN"])]):
        warn(
            f"{len(lost)} cells of {name!r}, such as {lost.iloc[0]!r}, are not of its type "
            "and are missing"
        )
    return values


def fread(
    file: Source,
    *,
    sep: str = "auto",
    header: bool | str = "auto",
    dec: str = "auto",
    nrows: float = np.inf,
    skip: int = 0,
    na_strings: Any = "NA",
    select: Any = None,
    drop: Any = None,
    col_names: Any = None,
    check_names: bool = False,
    strings_as_factors: bool = False,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table of text as data.table reads it, finding its separator and whether it has a header."""
    source = io.StringIO(file) if isinstance(file, str) and "\n" in file else file
    text = read_text(source, encoding, skip)
    sep = _separator(text) if sep == "auto" else sep
    dialect = Dialect(sep.strip(" "), '"', strip=sep != " ", inner_quotes=False)
    first, end = next(dialect.rows(text), ([], 0))
    if header == "auto":
        header = not any(re.fullmatch(_DOUBLE, cell) for cell in first) or _heads_numbers(
            first, text[end:], dialect
        )
    body = text[end:] if header else text
    width = len(next(dialect.rows(body), (first, 0))[0])
    if header and width not in (len(first), len(first) + 1):
        raise InputError(f"{file} has {len(first)} column names for {width} columns")
    given = [""] * (width - len(first)) + first if header else [""] * width
    names = [name or f"V{at + 1}" for at, name in enumerate(given)]
    cells = [values.iloc[: int(min(nrows, len(values)))] for values in _cells(body, dialect, width)]
    columns = [_found(c.mask(c.isin(listed(na_strings))), dec, sep) for c in cells]
    if strings_as_factors:
        columns = [as_factor(values) if is_text(values) else values for values in columns]
    frame = frame_of(list(make_names(names, True)) if check_names else names, columns)
    kept = range(width) if select is None else positions(frame, select)
    frame = frame.iloc[:, [at for at in kept if at not in positions(frame, drop)]]
    return frame if col_names is None else frame.set_axis(listed(col_names), axis=1)


def _heads_numbers(first: list[str], body: str, dialect: Dialect) -> bool:
    rows = [row for row, _ in itertools.islice(dialect.rows(body), _SAMPLED_LINES)]
    return any(
        name
        and not re.fullmatch(f"{_DOUBLE}|NA", name)
        and as_numbers(text_column(cells).replace("NA", "")) is not None
        for name, *cells in zip(first, *rows, strict=False)
    )


def _found(cells: pd.Series, dec: str, sep: str) -> pd.Series:
    filled = cells.mask(cells == "")
    if any(_fits(filled, words) for words in ("TRUE|FALSE", "True|False", "true|false")):
        return _logicals(filled)
    if filled.str.contains("^ | $").any():  # blanks within quotes make it text
        return cells
    for mark in ([".", ","] if sep != "," else ["."]) if dec == "auto" else [dec]:
        if (numbers := as_numbers(filled.mask(filled.isin(["#N/A", "#DIV/0!"])), mark)) is not None:
            return numbers
    for kind, form in (("D", r"\d{4}-\d\d-\d\d"), ("T", _INSTANT)):
        if _fits(filled, form):
            return _PARSERS[kind](filled)
    return cells.str.replace('"', '""')  # data.table leaves an escaped quote doubled
