"""Workbooks, read as readxl reads them, and the files of SPSS, Stata and SAS."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.files.fields import text_column
from pykit.base.files.guessing import repaired_names
from pykit.base.frames.columns import column, frame_of, listed, make_names, text_of
from pykit.core.errors import InputError
from pykit.core.extras import import_extra
from pykit.core.notices import warn
from pykit.io.text import existing_path, reading
from pykit.report.folders import whole_file

File = str | PathLike[str]
_DAY_ZERO = dt.datetime(1899, 12, 30)
# A column has the last of these types that any of its cells has.
_TYPES = ("logical", "date", "numeric", "text")


def _book(path: File) -> Any:
    calamine = import_extra("python_calamine", "files", "reading Excel files")
    with reading(path):
        return calamine.CalamineWorkbook.from_path(existing_path(path))


def excel_sheets(path: File) -> np.ndarray:
    """The names of a workbook's sheets."""
    with _book(path) as book:
        return np.array(book.sheet_names, object)


def read_excel(
    path: File,
    sheet: str | int = 1,
    *,
    range: str | None = None,
    col_names: Any = True,
    col_types: Any = "guess",
    na: Any = "",
    trim_ws: bool = True,
    skip: int = 0,
    n_max: float = np.inf,
    guess_max: float = 1000,
) -> pd.DataFrame:
    """A sheet, by name or by number from 1. Times are in UTC, and all numbers are floats."""
    if range and "!" in range:
        title, range = range.rsplit("!", 1)
        sheet = title.strip("'")
    grid = _grid(path, sheet)
    grid = _area(grid, range) if range else _filled(grid.iloc[int(skip) :])
    if trim_ws:
        grid = grid.map(lambda cell: cell.strip(" \t") if isinstance(cell, str) else cell).astype(
            object
        )
    rows = grid.to_numpy().tolist()
    if col_names is True:
        names = [_text(cell) for cell in (rows.pop(0) if rows else [])]
    else:
        names = [""] * grid.shape[1] if col_names is False else listed(col_names)
    rows, missing = rows if range else rows[: int(min(n_max, len(rows)))], {"", *listed(na)}
    kinds = listed(col_types) * (len(names) if len(listed(col_types)) == 1 else 1)
    found = []
    for at, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        cells = [None if _text(row[at]) in missing else row[at] for row in rows]
        if kind == "guess":
            seen = {
                _type(cell) for cell in cells[: int(min(guess_max, len(cells)))] if cell is not None
            }
            kind = max(seen, key=_TYPES.index, default="logical")
        if kind != "skip":
            found.append((name, _column(name, cells, kind)))
    return frame_of(repaired_names([name for name, _ in found]), [values for _, values in found])


def read_workbook(
    path: File, sheet: str | int = 1, *, start_row: int = 1, col_names: bool = True
) -> pd.DataFrame:
    """A sheet as openxlsx reads it: no empty rows or columns, dots in names, and dates as days."""
    grid = _grid(path, sheet).iloc[int(start_row) - 1 :]
    rows = grid.loc[(grid != "").any(axis=1), (grid != "").any()].to_numpy().tolist()
    heads = [_text(cell).strip() for cell in rows.pop(0)] if col_names and rows else []
    width = len(heads or next(iter(rows), ()))
    names = [
        re.sub(r"\s+", ".", name) or f"X{at}" for at, name in enumerate(heads or [""] * width, 1)
    ]
    columns = []
    for at, name in enumerate(names):
        cells = [None if row[at] in ("", "NA") else row[at] for row in rows]
        seen = {_type(cell) for cell in cells if cell is not None}
        kind = "text" if "text" in seen else "logical" if seen == {"logical"} else "numeric"
        columns.append(_column(name, cells, kind))
    return frame_of(names, columns)


def _grid(path: File, sheet: str | int) -> pd.DataFrame:
    with _book(path) as book:
        known = book.sheet_names
        if sheet not in known and (isinstance(sheet, str) or not 1 <= sheet <= len(known)):
            raise InputError(f"{path} has no sheet {sheet!r}; it has {known}")
        title = sheet if isinstance(sheet, str) else known[int(sheet) - 1]
        return pd.DataFrame(
            book.get_sheet_by_name(title).to_python(skip_empty_area=False), dtype=object
        )


def _area(grid: pd.DataFrame, corners: str) -> pd.DataFrame:
    cells = import_extra("openpyxl.utils.cell", "files", "reading Excel files")
    left, top, right, bottom = cells.range_boundaries(corners)
    return grid.reindex(index=range(top - 1, bottom), columns=range(left - 1, right), fill_value="")


def _filled(grid: pd.DataFrame) -> pd.DataFrame:
    rows, columns = np.nonzero((grid != "").to_numpy())
    if not len(rows):
        return pd.DataFrame()
    return grid.iloc[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _type(cell: Any) -> str:
    if isinstance(cell, bool | str):
        return "logical" if isinstance(cell, bool) else "text"
    return "numeric" if isinstance(cell, int | float) else "date"


def _number(cell: Any) -> float:
    """Times are days, as Excel holds them."""
    if isinstance(cell, dt.time):
        cell = dt.datetime.combine(_DAY_ZERO, cell)
    if isinstance(cell, dt.date):
        cell = pd.Timestamp(cell) - _DAY_ZERO
    if isinstance(cell, dt.timedelta):
        return cell / dt.timedelta(days=1)
    return float(pd.to_numeric(cell, errors="coerce") if isinstance(cell, str | None) else cell)


def _text(cell: Any) -> str:
    if isinstance(cell, str | bool):
        return cell if isinstance(cell, str) else str(cell).upper()
    return repr(_number(cell)).removesuffix(".0")


def _column(name: str, cells: Sequence[Any], kind: str) -> pd.Series:
    if kind == "text":
        return text_column([cell if cell is None else _text(cell) for cell in cells])
    numbers = pd.Series([np.nan if cell is None else _number(cell) for cell in cells], dtype=float)
    if lost := numbers.isna().sum() - cells.count(None):
        warn(f"{lost} cells of {name!r} are not {kind} and are missing")
    if kind == "date":
        # Excel counts a 29 February 1900 that never was.
        spans = pd.to_timedelta(((numbers + (numbers < 61)) * 86_400_000).round(), unit="ms")
        return (pd.Timestamp(_DAY_ZERO, tz="UTC") + spans).dt.as_unit("us")
    return (
        column((numbers != 0).astype("boolean").mask(numbers.isna()))
        if kind == "logical"
        else numbers
    )


def write_excel(
    x: pd.DataFrame | Mapping[str, pd.DataFrame], path: File, *, col_names: bool = True
) -> None:
    """A frame, or a dict of them, as the sheets of a workbook. Text never becomes a formula."""
    import_extra("openpyxl", "files", "writing Excel files")
    with whole_file(path) as draft, pd.ExcelWriter(draft, engine="openpyxl") as book:
        for title, frame in (x if isinstance(x, Mapping) else {"Sheet1": x}).items():
            zoned = frame.select_dtypes("datetimetz")
            frame = frame.assign(**{name: zoned[name].dt.tz_convert(None) for name in zoned})
            frame.to_excel(book, sheet_name=title, index=False, header=col_names)
            for row in book.sheets[title].iter_rows():
                for cell in row:
                    if cell.data_type in "fe":
                        cell.data_type = "s"


def read_labelled(
    path: File, kind: str, *, factors: bool = False, encoding: str | None = None
) -> pd.DataFrame:
    """A "sav", "dta" or "sas7bdat" file. Codes stay numbers, as haven leaves them.

    With `factors`, as foreign reads them, columns that have value labels are factors, and SPSS's
    text keeps the blanks that fill it out.
    """
    readstat = import_extra("pyreadstat", "files", "reading SPSS, Stata and SAS files")
    with reading(path):
        read = getattr(readstat, f"read_{kind}")
        frame, about = read(existing_path(path), encoding=encoding)
    columns = []
    for name, values in frame.items():
        held = pd.api.types.infer_dtype(values)
        if held in ("date", "datetime", "datetime64"):
            times = pd.to_datetime(values)
            values = times.dt.as_unit("s") if held == "date" else times.dt.tz_localize("UTC")
        labels = about.variable_value_labels.get(name) if factors else None
        if factors and kind == "sav" and held == "string" and not labels:
            room = (
                int(about.original_variable_types[name][1:]) - values.str.encode("utf-8").str.len()
            )
            values = values + [" " * count for count in room]
        columns.append(_factor(column(values), labels, kind == "sav") if labels else column(values))
    return frame_of(
        list(make_names(frame, True)) if factors and kind == "sav" else list(frame), columns
    )


def _factor(codes: pd.Series, labels: Mapping[Any, str], with_others: bool) -> pd.Series:
    known = pd.Series(sorted({*labels, *codes.dropna()}))
    if len(known) > len(labels) and not with_others:
        return codes
    names = known.map(labels).astype("str").fillna(text_of(known))
    return codes.map(dict(zip(known, names, strict=True))).astype(
        pd.CategoricalDtype(names.unique())
    )
