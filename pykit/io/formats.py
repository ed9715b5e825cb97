"""Excel, R, SPSS and Stata files, each read whole by its own library."""

from __future__ import annotations

import datetime
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.extras import import_extra
from pykit.io.columns import listed, tidy_headers
from pykit.io.layout import SAMPLED_ROWS, count_subheaders, find_header, is_total
from pykit.io.values import fold_label, relabel


def read_excel(path: Path, sheet: str | None, skip: int | None) -> pd.DataFrame:
    calamine = import_extra("python_calamine", "files", "reading Excel files")
    with calamine.CalamineWorkbook.from_path(path) as book:
        sheets = {
            about.name: book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
            and (sheet or about.visible == calamine.SheetVisibleEnum.Visible)
        }
        # A cover sheet or a note is no rival to the table.
        tables = [name for name, cells in sheets.items() if cells.height > 1 and cells.width > 1]
        filled = [name for name, cells in sheets.items() if cells.height]
        name = choose(sheets if sheet else tables or filled, sheet, "sheet", path)
        rows = sheets[name].to_python(skip_empty_area=False)[skip or 0 :]
    rows = [row for row in rows if any(cell != "" and str(cell).strip() for cell in row)]
    top = [[_excel_text(cell) for cell in row] for row in rows[:SAMPLED_ROWS]]
    at = 0 if skip is not None and rows else find_header(top, path.name)
    data = rows[at + 1 + count_subheaders(top[at + 1 :], path.name) :]
    if data:
        repeats = sum(row[0] == data[-1][0] for row in data) if data[-1][0] != "" else 1
        if is_total([_excel_text(cell) for cell in data[-1]], repeats, path.name):
            data.pop()
    columns = [
        column for column in zip(top[at], *data, strict=True) if any(cell != "" for cell in column)
    ]
    headers = tidy_headers(column[0] for column in columns)
    return pd.DataFrame(
        {name: _excel_column(column[1:]) for name, column in zip(headers, columns, strict=True)}
    )


def _excel_column(cells: tuple[Any, ...]) -> pd.Series:
    kinds = {type(cell) for cell in cells if cell != ""}
    if kinds and kinds <= {int, float}:
        numbers = pd.Series([np.nan if cell == "" else cell for cell in cells], dtype=float)
        whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
        return numbers.astype("int64") if whole else numbers
    if kinds and kinds <= {datetime.datetime, datetime.date}:
        return pd.to_datetime(pd.Series([cell or None for cell in cells], dtype=object))
    return pd.Series([_excel_text(cell) for cell in cells], dtype="str")


def _excel_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def read_r(path: Path, name: str | None) -> pd.DataFrame:
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(_r_numbers(days), unit="D"),
        "POSIXct": _r_times,
        "difftime": lambda spans, about: pd.to_timedelta(
            _r_numbers(spans) * _R_SECONDS[str(about["units"][0])], unit="s"
        ),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes such as tbl_df, read as their base class
        content = rdata.read_rds(path, constructor_dict=classes, default_encoding="utf-8")
    objects = content if isinstance(content, dict) else {path.stem: content}
    tables = {
        str(key): frame for key, item in objects.items() if (frame := _r_table(item)) is not None
    }
    return tables[choose(tables, name, "data frame", path)]


_R_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def _r_numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _r_times(seconds: Any, about: dict[str, Any]) -> pd.DatetimeIndex:
    zone = str(about.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_r_numbers(seconds), unit="s", utc=True).round("us").tz_convert(zone)


def _r_table(item: Any) -> pd.DataFrame | None:
    if isinstance(item, pd.DataFrame):
        return item
    if getattr(item, "ndim", 0) != 2:
        return None
    if hasattr(item, "to_pandas"):  # a matrix with names
        return item.to_pandas()
    return pd.DataFrame(item, columns=[f"V{place + 1}" for place in range(item.shape[1])])


def read_labelled(path: Path, encoding: str | None) -> pd.DataFrame:
    """SPSS or Stata, with declared missing values missing and value labels as categories."""
    readstat = import_extra("pyreadstat", "files", "reading SPSS and Stata files")
    read = readstat.read_dta if path.suffix.lower() == ".dta" else readstat.read_sav
    frame, about = read(path, encoding=encoding)
    for name, labels in about.variable_value_labels.items():
        codes = set(frame[name].dropna()) - {""}
        # An age with 99 labelled "refused", or a scale with only its ends named, stays a number.
        if 2 * len(codes & set(labels)) <= len(codes):
            continue
        unused = {
            code
            for code in labels
            if isinstance(code, str) == isinstance(min(codes), str)
            and min(codes) < code < max(codes)
        }
        levels = sorted(codes | unused)
        ordered = about.variable_measure.get(name) == "ordinal"
        column = (
            frame[name].where(frame[name].isin(levels)).astype(pd.CategoricalDtype(levels, ordered))
        )
        frame[name] = relabel(column, [labels.get(code, _excel_text(code)) for code in levels])
    return frame


def choose(names: Iterable[str], wanted: str | None, kind: str, path: Path) -> str:
    """The one table of a file that is meant: by name, by number from 1, or the only one."""
    names = list(names)
    if not names:
        raise InputError(f"{path.name} holds no {kind} with data")
    if wanted is None:
        if len(names) == 1:
            return names[0]
        raise InputError(f"{path.name} holds {listed(names)}; choose a {kind} with --sheet")
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {fold_label(name): name for name in names}
    if found := (wanted if wanted in names else known.get(fold_label(wanted))):
        return found
    raise InputError(f"{path.name} has no {kind} {wanted!r}; --sheet can be {listed(names)}")
