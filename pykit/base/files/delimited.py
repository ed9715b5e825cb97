"""R's `read.table` and its variants."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.files.fields import Dialect, Source, read_text, text_column
from pykit.base.frames.columns import (
    as_factor,
    column,
    frame_of,
    is_text,
    listed,
    make_names,
    text_of,
)
from pykit.base.frames.conversions import (
    FALSE_WORDS,
    TRUE_WORDS,
    as_logicals,
    as_numbers,
    converted,
)
from pykit.base.frames.making import with_row_names
from pykit.core.errors import InputError

# R takes the number of columns from this many lines.
_FIRST_LINES = 5


def read_table(
    file: Source | None = None,
    *,
    header: bool | None = None,
    sep: str = "",
    quote: str | None = "\"'",
    dec: str = ".",
    row_names: Any = "auto",
    col_names: Any = None,
    na_strings: Any = "NA",
    col_classes: Any = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool = False,
    strip_white: bool = False,
    blank_lines_skip: bool = True,
    comment_char: str = "#",
    strings_as_factors: bool = False,
    as_is: bool = True,
    encoding: str | None = None,
    text: Any = None,
) -> pd.DataFrame:
    """A table of text as R reads it: names are made valid, and only `na_strings` are missing.

    Under a header that is one field short, the first column holds the row names.
    """
    source = io.StringIO("\n".join(listed(text))) if file is None else file
    content = read_text(source, encoding, skip)
    dialect = Dialect(sep, quote or "", comment_char, strip_white, blank_lines_skip)
    first = [row for row, _ in itertools.islice(dialect.rows(content), _FIRST_LINES)]
    if not first and col_names is None:
        raise InputError(f"{file or 'the text'} has no lines to read")
    width = max(map(len, first), default=0)
    has_labels = header is not False and bool(first) and len(first[0]) == width - 1
    names = [f"V{at + 1}" for at in range(width)]
    if header or has_labels:
        names, start = next(replace(dialect, strip=True).rows(content))
        content = content[start:]
    names = names if col_names is None else listed(col_names)
    if len(names) + has_labels < width:
        raise InputError(f"{file} has {width} columns but only {len(names)} column names")
    names = ["row.names"] * has_labels + list(make_names(names, True) if check_names else names)
    cells = cells_of(content, dialect, len(names), int(nrows), fill or not blank_lines_skip)
    classes = _classes(col_classes, names)
    if has_labels and classes[0] is None:
        classes[0] = "character"
    kept = [at for at, kind in enumerate(classes) if kind != "NULL"]
    missing = list(text_of(na_strings).fillna("NA"))
    as_factors = strings_as_factors or not as_is
    columns = [
        _typed(cells[at].mask(cells[at].isin(missing)), classes[at], dec, as_factors) for at in kept
    ]
    frame = frame_of([names[at] for at in kept], columns)
    if isinstance(row_names, str) and row_names == "auto":
        row_names = 1 if has_labels else None
    return with_row_names(frame, row_names)


def read_csv(file: Source | None = None, **options: Any) -> pd.DataFrame:
    """`read_table` for fields between commas, under a header."""
    usual: dict[str, Any] = {
        "header": True,
        "sep": ",",
        "quote": '"',
        "fill": True,
        "comment_char": "",
    }
    return read_table(file, **usual | options)


def read_csv2(file: Source | None = None, **options: Any) -> pd.DataFrame:
    """`read_csv` for fields between semicolons, with decimal commas."""
    return read_csv(file, **{"sep": ";", "dec": ","} | options)


def read_delim(file: Source | None = None, **options: Any) -> pd.DataFrame:
    """`read_csv` for fields between tabs."""
    return read_csv(file, **{"sep": "\t"} | options)


def cells_of(text: str, dialect: Dialect, width: int, most: int, fill: bool) -> list[pd.Series]:
    """Columns of text, of at most `most` rows unless that is below 1."""
    limit = most if most > 0 else None
    if (columns := dialect.regular_columns(text, width)) is not None:
        return [cells.iloc[:limit] for cells in columns]
    lines = (row for row, _ in dialect.rows(text))
    rows = list(itertools.islice(_records(lines, width, fill), limit))
    return [text_column([row[at] for row in rows]) for at in range(width)]


def _records(lines: Iterable[list[str]], width: int, fill: bool) -> Iterable[list[str]]:
    """As in R, what a long line has too many starts another row."""
    for number, line in enumerate(lines, 1):
        for start in range(0, len(line), width):
            row = line[start : start + width]
            if start and row == [""]:
                continue
            if len(row) < width and not fill:
                raise InputError(f"row {number} has {len(line)} fields, not {width}")
            yield row + [""] * (width - len(row))


def _classes(given: Any, names: list[str]) -> list[str | None]:
    if isinstance(given, pd.Series | dict):
        return [given.get(name) for name in names]
    kinds = [kind if isinstance(kind, str) and kind != "nan" else None for kind in listed(given)]
    return list(itertools.islice(itertools.cycle(kinds or [None]), len(names)))


def _typed(cells: pd.Series, kind: str | None, dec: str, as_factors: bool) -> Any:
    match kind:
        case None:
            found = converted(cells, dec)
            found = cells if _spoilt_by_nan(cells, found) else found
            return as_factor(found) if as_factors and is_text(found) else found
        case "character":
            return cells
        case "factor":
            return as_factor(cells)
        case "Date":
            return pd.to_datetime(cells.str.replace("/", "-"), format="%Y-%m-%d").dt.as_unit("s")
        case "numeric" | "double" | "integer":
            read = as_numbers(cells, dec)
        case "logical":
            read = as_logicals(cells, TRUE_WORDS + FALSE_WORDS, TRUE_WORDS)
        case _:
            raise InputError(f"a column cannot be read as {kind!r}")
    if read is None:
        raise InputError(f"a column that should be {kind} holds other text")
    return read.astype(float) if kind in ("numeric", "double") else read


def _spoilt_by_nan(cells: pd.Series, read: pd.Series) -> bool:
    """R takes "NAN" for text, unless a number that is not whole has come before it."""
    if read.dtype.kind != "f" or not (read.isna() & cells.notna()).any():
        return False
    others = cells.dropna().str.strip()
    others = others[~others.str.fullmatch(r"[-+]?\d*")]
    return len(others) > 0 and others.iloc[0] in ("NAN", "NAn")


def type_convert(x: Any, as_is: bool = True, na_strings: Any = "NA", dec: str = ".") -> Any:
    """Text, or each column of a frame, as logicals or numbers where all of it reads so."""
    if isinstance(x, pd.DataFrame):
        return x.apply(type_convert, args=(as_is, na_strings, dec))
    cells = text_of(x)
    found = column(_typed(cells.mask(cells.isin(listed(na_strings))), None, dec, not as_is))
    return found.set_axis(x.index) if isinstance(x, pd.Series) else found


def read_lines(file: Source, n: int = -1, encoding: str | None = None) -> np.ndarray:
    """The lines of a file, or its first `n`."""
    text = read_text(file, encoding)
    lines = text.removesuffix("\n").split("\n") if text else []
    return np.array(lines if n < 0 else lines[: int(n)], object)


def scan(
    file: Source | None = None,
    *,
    as_text: bool = False,
    sep: str = "",
    dec: str = ".",
    skip: int = 0,
    na_strings: Any = "NA",
    comment_char: str = "",
    text: Any = None,
) -> np.ndarray:
    """Every field of a file in one vector, of numbers unless `as_text`."""
    source = io.StringIO("\n".join(listed(text))) if file is None else file
    content = read_text(source, skip=skip)
    lines = sep == "\n"
    dialect = Dialect("\0" if lines else sep, "" if lines else "\"'", comment_char)
    cells = text_column([cell for row, _ in dialect.rows(content) for cell in row])
    cells = cells.mask(cells.isin(listed(na_strings)))
    return np.array(cells if as_text else _typed(cells, "numeric", dec, False))
