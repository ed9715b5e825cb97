"""Writing tables and lines of text as R does."""

from __future__ import annotations

import gzip
import sys
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, is_text, listed, text_of
from pykit.base.frames.making import as_frame, data_frame
from pykit.base.parts.naming import rownames
from pykit.base.tables.counting import table_rows
from pykit.base.values import is_factor
from pykit.bridge.values.raw_bytes import encoded
from pykit.report.folders import whole_file

Target = str | PathLike[str]


def write_text(text: str, file: Target, append: bool = False, encoding: str = "utf-8") -> None:
    """To the standard output if `file` is empty. A file is replaced whole or not at all."""
    if not file:
        sys.stdout.write(text)
        return
    data = encoded(text, encoding or "utf-8")
    if append:
        with Path(file).expanduser().open("ab") as ending:
            ending.write(data)
    else:
        with whole_file(file) as draft:
            draft.write_bytes(data)


def write_lines(text: Any, file: Target = "", sep: str = "\n") -> None:
    """Each element on a line of its own."""
    write_text("".join(line + sep for line in text_of(text).fillna("NA")), file)


def _as_frame(x: Any) -> pd.DataFrame:
    if isinstance(x, pd.Series) and None not in x.index.names:
        return table_rows(x)
    if np.ndim(x) == 2 and not isinstance(x, pd.DataFrame):
        return as_frame(x)
    if isinstance(x, pd.DataFrame):
        return x if x.columns.dtype.kind != "i" else as_frame(x).set_axis(x.index)
    return data_frame(x if isinstance(x, dict) else {"x": x})


def _lines(columns: list[pd.Series], sep: str, eol: str) -> str:
    return "".join(sep.join(row) + eol for row in zip(*map(list, columns), strict=True))


def write_table(
    x: Any,
    file: Target = "",
    *,
    append: bool = False,
    quote: bool = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: Any = True,
    col_names: Any = True,
    qmethod: str = "escape",
    encoding: str = "utf-8",
) -> None:
    """A table as text, with numbers to 15 digits. `col_names` NaN heads the row names with ""."""
    frame, inner = _as_frame(x), '""' if qmethod.startswith("d") else '\\"'

    def quoted(text: Any) -> pd.Series:
        return '"' + text_of(text).str.replace('"', inner) + '"' if quote else text_of(text)

    def cells(values: pd.Series) -> pd.Series:
        if is_text(values) or is_factor(values):
            return quoted(values).fillna(na)
        return text_of(values).str.replace(".", dec).fillna(na)

    columns = [cells(column(values)) for _, values in frame.items()]
    if row_names is not False:
        columns.insert(0, quoted(rownames(frame) if row_names is True else row_names))
    names = [] if col_names is False else list(frame) if col_names is True else listed(col_names)
    if len(names) == 1 and pd.isna(names[0]):
        names = ["", *frame]
    header = sep.join(quoted(names)) + eol if names else ""
    write_text(header + _lines(columns, sep, eol), file, append, encoding)


def write_csv(x: Any, file: Target = "", *, row_names: Any = True, **options: Any) -> None:
    """`write_table` with commas. The row names go in a first column that has no name."""
    usual: dict[str, Any] = {
        "sep": ",",
        "qmethod": "double",
        "col_names": row_names is False or np.nan,
    }
    write_table(x, file, row_names=row_names, **usual | options)


def write_csv2(x: Any, file: Target = "", **options: Any) -> None:
    """`write_csv` with semicolons and decimal commas."""
    write_csv(x, file, sep=";", dec=",", **options)


def write_tidy(
    x: pd.DataFrame,
    file: Target,
    *,
    sep: str = ",",
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
) -> None:
    """A table as readr writes it: no row names, every digit, and quotes only where needed."""

    def cells(values: pd.Series) -> pd.Series:
        if values.dtype.kind == "f":
            text = values.astype("str").str.removesuffix(".0").str.replace("inf", "Inf")
        elif values.dtype.kind == "M" and values.dtype != "M8[s]":
            text = pd.to_datetime(values, utc=True).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
        else:
            text = text_of(values)
        odd = text.str.contains(f'["\n\r{sep}]') | (text == na) & bool(na)
        return text.mask(odd, '"' + text.str.replace('"', '""') + '"').fillna(na)

    header = sep.join(cells(column(list(x)))) + "\n"
    text = header * (not append if col_names is None else col_names)
    text += _lines([cells(column(values)) for _, values in x.items()], sep, "\n")
    if str(file).endswith(".gz") and not append:
        with whole_file(file) as draft:
            draft.write_bytes(gzip.compress(text.encode()))
    else:
        write_text(text, file, append)
