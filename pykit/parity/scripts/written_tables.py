"""The tables that the scripts wrote, read cell for cell with nothing tidied away."""

from __future__ import annotations

import csv
import gzip
import io
import re
import warnings
from pathlib import Path

import pandas as pd

from pykit.core.errors import InputError
from pykit.io.tables import read_table

_TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat")
TABLES = (*_TEXT, *(f"{end}.gz" for end in _TEXT), ".xlsx", ".parquet", ".rds", ".sav", ".dta")
_MISSING = ("", "NA", "NaN", "nan", "<NA>")
_TRUTHS = {"TRUE": True, "True": True, "FALSE": False, "False": False}
_NUMBER = r"[-+]?(((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[Ii]nf)"
_TIME = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?"


def read_written(path: Path) -> pd.DataFrame:
    """Row numbers are left out, as R counts them from 1 and pandas from 0. Row names are kept."""
    name = path.name.lower().removesuffix(".gz")
    if not name.endswith(_TEXT):
        with warnings.catch_warnings(action="ignore"):
            table = read_table(path)
        return table.drop(columns="column 1") if _counts(table.get("column 1")) else table
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    delimiter, (header, *rows) = _rows(data.decode("utf-8-sig", "backslashreplace"), name)
    if rows and len(header) < len(rows[0]):
        header = ["", *header]
    elif all(header) and any(re.fullmatch(_NUMBER, cell) for cell in header):
        # A first line with numbers may be data, so it is judged as a row, by its values.
        return pd.DataFrame([header, *rows], dtype="str").apply(_typed, delimiter=delimiter)
    cells = pd.DataFrame(rows, columns=range(len(header)), dtype="str")
    table = pd.DataFrame({at: _typed(column, delimiter) for at, column in cells.items()})
    if header[0] == "" and len(header) > 1:
        names = table.pop(0)
        table, header = table if _counts(names) else table.set_axis(cells[0].tolist()), header[1:]
    return table.set_axis(header, axis=1)


def _rows(text: str, name: str) -> tuple[str, list[list[str]]]:
    """The first delimiter that gives rows of one width. R leaves row names without a heading."""
    for delimiter in "\t;," if name.endswith(".csv") else "\t;, ":
        try:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            rows = [row for row in reader if row]
        except csv.Error:
            continue
        widths = [len(row) for row in rows]
        if rows and widths[-1] > 1 and len({*widths[1:]}) < 2 and widths[-1] - widths[0] in (0, 1):
            return delimiter, rows
    lines = [[line.strip().strip('"')] for line in text.splitlines()]
    if not lines or (not name.endswith(".csv") and any(" " in line for (line,) in lines)):
        raise InputError("it is not a table")
    return "", lines


def _typed(cells: pd.Series, delimiter: str) -> pd.Series:
    cells = cells.mask(cells.isin(_MISSING))
    given = cells.dropna()
    pointed = cells.str.replace(",", ".") if delimiter == ";" else cells
    if pointed.dropna().str.strip().str.fullmatch(_NUMBER).all():
        whole = len(given) == len(cells) and given.str.fullmatch(r"-?\d{1,18}").all()
        return pointed.astype("int64" if whole else float)
    if given.isin(_TRUTHS).all():
        return cells.map(_TRUTHS).astype("boolean")
    if given.str.fullmatch(_TIME).all():
        times = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        return times if times.count() == len(given) else cells
    return cells


def _counts(column: pd.Series | None) -> bool:
    return column is not None and column.dtype.kind in "iu"
