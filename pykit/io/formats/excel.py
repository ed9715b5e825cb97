"""Workbooks, through calamine."""

from __future__ import annotations

import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pykit.core.extras import import_extra
from pykit.io.columns import choose, tidy_headers
from pykit.io.layout import SAMPLED_ROWS, find_header


def read_excel(path: Path, sheet: str | None, skip: int | None, decimal: str | None) -> pa.Table:
    """The cells under the header. A column is text unless it is all numbers or all times."""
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
    top = [[_text(cell) for cell in row] for row in rows[:SAMPLED_ROWS]]
    header, start = find_header(top, path.name, skip)
    columns = [cells for cells in zip(header, *rows[start:], strict=True) if set(cells) != {""}]
    names = tidy_headers(cells[0] for cells in columns)
    return pa.table([_column(cells[1:], decimal or ".") for cells in columns], names)


def _column(cells: tuple[Any, ...], mark: str) -> pa.Array:
    kinds = {type(cell) for cell in cells if cell != ""}
    values = [None if cell == "" else cell for cell in cells]
    if kinds and kinds <= {int, float}:
        return pa.array(pd.Series(values, dtype=float).convert_dtypes())
    if kinds and kinds <= {datetime.datetime, datetime.date}:
        return pa.array(pd.to_datetime(pd.Series(values, dtype=object)))
    return pa.array([_text(cell, mark) for cell in cells], pa.large_string())


def _text(cell: Any, mark: str = ".") -> str:
    return str(cell).removesuffix(".0").replace(".", mark) if type(cell) is float else str(cell)
