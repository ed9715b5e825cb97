"""Tables as people save them."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from pykit.io.cells import CellReader
from pykit.io.columns import find_column
from pykit.io.layout import count_summary_rows
from pykit.io.sources import Options, Source, open_source
from pykit.io.text import reading

Table: TypeAlias = "str | PathLike[str] | pd.DataFrame"
BATCH_ROWS = 1_000_000
_MOST_BYTES_A_BATCH = 1 << 26


def read_table(
    source: Table,
    *,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a whole table. A DataFrame keeps its values and types.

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
        One row for each data row, numbered from 0, under stripped and unique headers. Factors
        and value labels are categorical. In text files and sheets, numbers are typed, except
        identifiers with leading zeros and columns that also hold words; written times stay text.

    Raises
    ------
    InputError
        If the file is missing, damaged or ambiguous. The message names the option that helps.

    Notes
    -----
    Text is delimited by commas, semicolons, tabs, bars or single spaces. Its encoding is found from
    the first 4 MB, and is printed unless it is Unicode. A zip's text tables with the same columns
    are one table, in the order of their names. A folder of Parquet files is read with its partition
    keys.

    These rows are not counted: titles above the header, blank rows and repeated headers; and, with
    a warning, rows of units or questions, the extra headers of Qualtrics and LimeSurvey, and last
    rows that are the sums or means of the others. A row that only lacks or adds empty cells at its
    end is read. One whose cells do not line up keeps its number and is read as missing, with a
    warning. A quotation mark that swallows later rows is an error, as is a file with no header. A
    blank or repeated name becomes "column 3" or "age (2)". SurveyMonkey's two headers become
    "Question - Option".

    A column that mixes currencies stays text, with a warning. One that holds only the likes of
    ``1,234`` follows the file's other columns. Failing that, round values such as ``45,000`` beside
    ``950`` are thousands, and a quoted ``1,3`` beside ``2`` and ``3`` is ticked answers, both with
    a warning; ``1.234`` in a file without semicolons has a decimal point; and anything else needs
    `decimal`.

    Missing values are empty cells, NA, N/A, NaN, NULL, a backslash and N, a full stop, a question
    mark and spreadsheet errors. A dash is an answer on a scale such as ``++`` to ``--``, and
    otherwise missing, with a warning. None and Nil are answers among labels, and among counts that
    have no 0. NA is a label among codes such as EU and APAC, unless the file also writes it for
    missing numbers.

    Value labels become categories in the order of their codes, and declared missing values are
    missing. A variable with labels for at most half of its values stays a number. R's columns may
    be factors, dates, times, integer64 or labelled vectors. A matrix column becomes several
    columns, a list of values becomes ticked answers, and sf's points become two coordinates. A
    column of other objects is left out with a warning.

    Examples
    --------
    >>> import pathlib, pykit as pk
    >>> _ = pathlib.Path("cars.csv").write_text("Prices\\n\\nmodel;price\\nA;1.250,5\\nB;n/a\\n")
    >>> pk.read_table("cars.csv")
      model   price
    0     A  1250.5
    1     B     NaN
    """
    with reading(source):
        opened = open_source(source, options := Options(encoding, skip, sheet, decimal))
        parts = list(opened.parts(opened.headers, sys.maxsize))
        if not opened.written:
            return pd.concat(parts, ignore_index=True)
        frame = _typed_whole(pa.concat_tables(parts), opened.headers, opened, options)
    # Delimiters at the ends of lines make columns with no name and no values.
    unnamed = [name for place, name in enumerate(frame, 1) if name == f"column {place}"]
    return frame.drop(columns=[name for name in unnamed if frame[name].isna().all()])


def read_batches(
    source: Table, *, columns: Iterable[str] | None = None, rows: int = BATCH_ROWS, **options: Any
) -> Iterator[pd.DataFrame]:
    """Yield `read_table`'s rows in frames of at most `rows`, each indexed from 0.

    Text files and Parquet are streamed in bounded memory. A table with no rows yields one empty
    frame. A column of numbers comes as text in a batch where a cell is no number, so take
    columns through `values.to_numbers` and `times.to_times`. Summary rows are known by the whole
    of their columns, so a text file of more than one batch keeps them.
    """
    with reading(source):
        opened = open_source(source, given := Options(**options))
        names = opened.headers if columns is None else columns
        wanted = list(dict.fromkeys(find_column(opened.headers, name) for name in names))
        frames = parts = opened.parts(wanted, rows)
        if opened.written:
            first = list(itertools.islice(parts := _gathered(parts, rows), 2))
            cells = CellReader(given.decimal, opened.delimiter)
            frames = (cells.read(part, wanted) for part in itertools.chain(first, parts))
            if len(first) == 1:
                frames = iter([_typed_whole(first[0], wanted, opened, given)])
        for frame in frames:
            for start in range(0, len(frame) or 1, rows):
                yield frame.iloc[start : start + rows].reset_index(drop=True)


def read_header(source: Table, **options: Any) -> list[str]:
    """The names of the columns. It takes `read_table`'s options."""
    with reading(source):
        return open_source(source, Options(**options)).headers


def count_rows(source: Table) -> int | None:
    """The number of rows where it is known without reading them, as in Parquet; else None."""
    if isinstance(source, pd.DataFrame) or str(source).lower().endswith(".parquet"):
        with reading(source):
            return open_source(source, Options()).rows
    return None


def _gathered(blocks: Iterator[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Blocks joined up to `rows`, since each batch has a cost of its own."""
    held: list[pa.Table] = []
    count = size = 0
    for block in blocks:
        if held and (count + len(block) > rows or size > _MOST_BYTES_A_BATCH):
            yield pa.concat_tables(held)
            held, count, size = [], 0, 0
        held.append(block)
        count, size = count + len(block), size + block.get_total_buffer_size()
    yield pa.concat_tables(held)


def _typed_whole(table: pa.Table, wanted: list[str], of: Source, options: Options) -> pd.DataFrame:
    frame = CellReader(options.decimal, of.delimiter).read(table, wanted)
    if summary := count_summary_rows(table, frame):
        return CellReader(options.decimal, of.delimiter).read(table[:-summary], wanted)
    return frame
