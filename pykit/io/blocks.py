"""Splitting delimited text into cells with Arrow, so that every row keeps its place."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pykit.io.layout import Row, fits_number, is_blank, numeric_places

_BLOCK_CHARACTERS = 1 << 24
_LONGEST_CELL_LINES = 1000


def read_blocks(stream: TextIO) -> Iterator[str]:
    """Pieces of the text that end with a row, and not within a quoted cell."""
    while block := stream.read(_BLOCK_CHARACTERS):
        lines = [block, stream.readline()]
        quotes = sum(line.count('"') for line in lines if '"' in line)
        while quotes % 2 and len(lines) < _LONGEST_CELL_LINES:
            lines.append(stream.readline())
            quotes += lines[-1].count('"')
        block = "".join(lines).replace("\0", "").removesuffix("\x1a")
        if block and not block.isspace():
            yield block


class BlockParser:
    """Parses the blocks of one file. `sample` is its first rows, which show what is normal."""

    def __init__(self, header: Row, delimiter: str, sample: list[Row], spaced: bool) -> None:
        self._header, self._delimiter, self._spaced = header, delimiter, spaced
        self._width = width = len(header)
        full = [row for row in sample if len(row) == width and row != header]
        self._numeric = numeric_places(full)
        # Where empty last cells are written out, a short row has lost a cell somewhere else.
        self._ends_are_written = {bool(row[-1]) for row in full} == {True, False}

    def parse(self, block: str) -> tuple[pa.Table, np.ndarray]:
        """The data rows, and which of them are broken and so left empty."""
        if self._spaced:  # Arrow takes a quotation mark for one only straight after the delimiter
            block = block.replace(f'{self._delimiter} "', f'{self._delimiter}"')
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        data = block.encode()
        names = list(map(str, range(self._width)))
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # Only one thread knows the numbers of rows.
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
        broken = np.zeros(len(table) + len(ragged), bool)
        if ragged:
            mended = [self._mend(text) for text in ragged.values()]
            broken[list(ragged)] = [cells is None for cells in mended]
            table = _insert(table, list(ragged), [cells or [""] * self._width for cells in mended])
        idle = _rows_like(table, [""] * self._width)
        if not all(fits_number(self._header[place]) for place in self._numeric):
            idle |= _rows_like(table, self._header)  # files joined end to end repeat their header
        kept = broken | ~idle
        return (table, broken) if kept.all() else (table.filter(kept), broken[kept])

    def find_open_quote(self, table: pa.Table) -> int | None:
        """The first row with a cell that has swallowed the rows below it."""
        rows = [
            int(row)
            for column in table.columns
            if any(map(_holds_line_end, column.chunks))
            for row in np.flatnonzero(pc.match_substring(column, "\n"))
            if self._swallows_rows(column[row].as_py())
        ]
        return min(rows, default=None)

    def _mend(self, text: str) -> list[str] | None:
        """A row that only lacks or adds empty cells at its end; None for any other."""
        if self._swallows_rows(text):
            return [text] + [""] * (self._width - 1)  # for find_open_quote
        cells = next(csv.reader([text], delimiter=self._delimiter))
        if is_blank(cells):
            return [""] * self._width
        short = len(cells) < self._width
        if not is_blank(cells[self._width :]) or (short and self._ends_are_written):
            return None
        cells = (cells + [""] * self._width)[: self._width]
        return cells if all(fits_number(cells[place]) for place in self._numeric) else None

    def _swallows_rows(self, text: str) -> bool:
        """Whether the later lines of a quoted cell look like rows of the table."""
        later = [line.count(self._delimiter) for line in text.split("\n")[1:] if line]
        like_rows = sum(count >= self._width - 1 for count in later)
        return self._width > 1 and 2 * like_rows > len(later)


def _insert(table: pa.Table, positions: list[int], rows: list[list[str]]) -> pa.Table:
    extra = pa.table(list(zip(*rows, strict=True)), schema=table.schema)
    inserted = np.zeros(len(table) + len(rows), bool)
    inserted[positions] = True
    order = np.where(inserted, len(table) + inserted.cumsum(), (~inserted).cumsum()) - 1
    return pa.concat_tables([table, extra]).take(order)


def _rows_like(table: pa.Table, cells: Row) -> np.ndarray:
    alike = np.ones(len(table), bool)
    for column, cell in zip(table.columns, cells, strict=True):
        alike &= pc.equal(pc.utf8_trim_whitespace(column), cell.strip()).to_numpy()
        if not alike.any():
            break
    return alike


def _holds_line_end(texts: pa.Array) -> bool:
    data = texts.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == ord("\n")).any())
