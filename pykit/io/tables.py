"""Tables as people save them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TypeAlias

import pandas as pd

from pykit.core.errors import InputError
from pykit.io.cells import CellReader
from pykit.io.columns import find_column
from pykit.io.sources import Options, Source, open_source, reading

Table: TypeAlias = "str | PathLike[str] | pd.DataFrame"
BATCH_ROWS = 1_000_000


def read_table(
    source: Table,
    *,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a table, or tidy a DataFrame in the same way without changing it.

    Parameters
    ----------
    source : path or DataFrame
        CSV or TSV (plain, compressed or zipped), Parquet, Excel, .rds, .RData, SPSS or Stata.
    encoding : str, optional
        The text encoding, where it cannot be told.
    skip : int, optional
        The number of lines above the header, where it cannot be told.
    sheet : str, optional
        The sheet of a workbook, the object in an .RData file or the file in a zip.
    decimal : {".", ","}, optional
        The decimal mark, where it cannot be told.

    Returns
    -------
    DataFrame
        One row for each data row, numbered from 0; blank lines are not rows. Headers are stripped
        and unique, text is stripped, factors and value labels are categorical, and the usual
        spellings of missing are missing. Numbers are typed, except identifiers with leading
        zeros and columns that also hold words. Times in a text file stay text.

    Raises
    ------
    InputError
        If the file is missing, damaged or ambiguous. The message names the option that helps.

    Notes
    -----
    The whole table is held in memory, and time grows in step with the file's size.

    Examples
    --------
    >>> import pathlib, pykit as pk
    >>> _ = pathlib.Path("cars.csv").write_text("Prices\\n\\nmodel;price\\nA;1.250,5\\nB;n/a\\n")
    >>> pk.read_table("cars.csv")
      model   price
    0     A  1250.5
    1     B     NaN
    """
    with reading(_name(source)):
        opened = _open(source, encoding, skip, sheet)
        frame = CellReader(decimal, opened.delimiter).read(opened.whole(), opened.headers)
    if opened.delimiter:  # delimiters at the ends of lines make columns with no name and no values
        spare = [
            name
            for place, name in enumerate(frame, 1)
            if name == f"column {place}" and frame[name].isna().all()
        ]
        return frame.drop(columns=spare)
    return frame


def read_batches(
    source: Table,
    *,
    columns: Iterable[str] | None = None,
    rows: int = BATCH_ROWS,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Iterator[pd.DataFrame]:
    """Yield `read_table`'s rows in frames of at most `rows`, each indexed from 0.

    Text files and Parquet are streamed in bounded memory. A table with no rows yields one empty
    frame. A column of numbers comes as text in a batch where a cell is no number, so take
    columns through `values.to_numbers` and `times.to_times`.
    """
    with reading(_name(source)):
        opened = _open(source, encoding, skip, sheet)
        names = opened.headers if columns is None else columns
        wanted = list(dict.fromkeys(find_column(opened.headers, name) for name in names))
        cells = CellReader(decimal, opened.delimiter)
        batch = None
        for batch in opened.batches(wanted, rows):
            yield cells.read(batch.reset_index(drop=True), wanted)
        if batch is None:
            yield cells.read(opened.no_rows(), wanted)


def read_header(
    source: Table,
    *,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> list[str]:
    """The names of the columns. It takes `read_table`'s options, so that one set serves both."""
    with reading(_name(source)):
        return _open(source, encoding, skip, sheet).headers


def count_rows(source: Table) -> int | None:
    """The number of rows where it is known without reading them, as in Parquet; else None."""
    if isinstance(source, pd.DataFrame) or str(source).lower().endswith(".parquet"):
        with reading(_name(source)):
            return _open(source, None, None, None).rows
    return None


def _open(source: Table, encoding: str | None, skip: int | None, sheet: str | None) -> Source:
    if skip is not None and (not isinstance(skip, int) or skip < 0):
        raise InputError(f"skip (--skip) must be a whole number from 0; got {skip!r}")
    return open_source(source, Options(encoding, skip, None if sheet is None else str(sheet)))


def _name(source: Table) -> object:
    return source if isinstance(source, str | PathLike) else "the table"
