"""CSV and its kin, as batches of text cells with no row lost."""

from __future__ import annotations

import csv
import io
import itertools
import logging
import warnings
from collections.abc import Callable, Iterator
from typing import IO, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pykit.errors import InputError, PykitWarning
from pykit.io.cells import is_missing_or_number
from pykit.io.columns import tidy_headers
from pykit.io.headers import SAMPLED_ROWS, find_header
from pykit.io.text import decode, detect_encoding, undecodable

DELIMITERS = [",", ";", "\t", "|"]
_SAMPLED_BYTES = 1 << 22
_SNIFFED_LINES = 40
_BLOCK_CHARACTERS = 1 << 24
_LONGEST_CELL_LINES = 1000


class DelimitedFile:
    """A text table whose encoding, delimiter and header are found from its first lines."""

    def __init__(
        self, open_bytes: Callable[[], IO[bytes]], name: str, encoding: str | None, skip: int | None
    ) -> None:
        self.name = name
        self._open_bytes = open_bytes
        with open_bytes() as stream:
            sample = stream.read(_SAMPLED_BYTES)
        if len(sample) == _SAMPLED_BYTES:  # end between two characters, whatever their width
            end = max(sample.rfind(b"\n"), sample.rfind(b"\r"))
            sample = sample[: end - end % 4 if b"\0" in sample else end]
        self._encoding = encoding or detect_encoding(sample, name)
        text = decode(sample, self._encoding, name)
        lines = list(itertools.islice(io.StringIO(text), skip or 0, None))
        lines = lines[: 3 * SAMPLED_ROWS]
        self.delimiter = _detect_delimiter(lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        records = [(row, reader.line_num) for row in itertools.islice(reader, SAMPLED_ROWS)]
        rows = [row for row, _ in records]
        at = find_header(rows, name) if skip is None else _first_filled(rows, name)
        self._lines_above = (skip or 0) + records[at][1]
        self._sample = [row for row in rows[at + 1 :] if any(map(str.strip, row))]
        self.headers = tidy_headers(self._with_row_names(rows[at]))
        self._spaced = any(f'{self.delimiter} "' in line for line in lines)

    def _with_row_names(self, header: list[str]) -> list[str]:
        """R's write.table gives its column of row names no header."""
        firsts = [row[0] for row in self._sample if len(row) == len(header) + 1]
        unnamed = 0 < len(set(firsts)) == len(self._sample) and any(r[-1] for r in self._sample)
        return ["", *header] if unnamed and all(map(str.isdigit, firsts)) else header

    def batches(self) -> Iterator[pd.DataFrame]:
        done, blank = 0, 0
        broken: list[int] = []
        try:
            with io.TextIOWrapper(self._open_bytes(), self._encoding) as stream:
                for _ in range(self._lines_above):
                    stream.readline()
                for block in _blocks(stream):
                    table, unusable = self._parse(block)
                    kept = unusable | ~_blank_rows(table)
                    if not kept.all():
                        blank += len(kept) - int(kept.sum())
                        table, unusable = table.filter(kept), unusable[kept]
                    if '"' in block:
                        self._refuse_open_quote(table, done)
                    broken += (done + 1 + np.flatnonzero(unusable)).tolist()
                    done += len(table)
                    yield table.to_pandas()
        except UnicodeError:
            raise undecodable(self.name, self._encoding) from None
        if blank:
            logging.getLogger("pykit").info("%s: %d blank rows are not counted", self.name, blank)
        if broken:
            more = f" and {len(broken) - 5:,} more" if len(broken) > 5 else ""
            warnings.warn(
                f"{self.name}: the cells of row {', '.join(map(str, broken[:5]))}{more} do not line "
                f"up with the {len(self.headers)} columns, so they are read as missing",
                PykitWarning,
                stacklevel=2,
            )

    def _parse(self, block: str) -> tuple[pa.Table, np.ndarray]:
        """The block's rows in their order, and which of them could not be matched to columns."""
        if self._spaced:  # Arrow takes a quote for one only straight after the delimiter
            block = block.replace(f'{self.delimiter} "', f'{self.delimiter}"')
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        data = block.encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=self.headers, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(self.headers, pa.large_string()), check_utf8=False
            ),
        )
        unusable = np.zeros(len(table) + len(ragged), bool)
        if not ragged:
            return table, unusable
        mended = [self._mend(text) for text in ragged.values()]
        unusable[list(ragged)] = [cells is None for cells in mended]
        empty = [""] * len(self.headers)
        extra = pa.table(
            list(zip(*(cells or empty for cells in mended), strict=True)), table.schema.names
        )
        is_ragged = np.zeros_like(unusable)
        is_ragged[list(ragged)] = True
        order = np.where(is_ragged, len(table) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        return pa.concat_tables([table, extra.cast(table.schema)]).take(order), unusable

    def _mend(self, text: str) -> list[str] | None:
        """A row that only lacks or adds empty cells at its end; None for any other."""
        width = len(self.headers)
        if self._swallows_rows(text):
            return [text] + [""] * (width - 1)  # refused once its row number is known
        cells = next(csv.reader([text], delimiter=self.delimiter))
        if not "".join(cells).strip():
            return [""] * width
        if len(cells) > width:
            return None if "".join(cells[width:]).strip() or self._shifted(cells) else cells[:width]
        writes_empty_ends = any(len(row) == width and not row[-1] for row in self._sample)
        if (writes_empty_ends and self._sample_has_end) or self._shifted(cells):
            return None
        return cells + [""] * (width - len(cells))

    @property
    def _sample_has_end(self) -> bool:
        return any(len(row) == len(self.headers) and row[-1] for row in self._sample)

    def _shifted(self, cells: list[str]) -> bool:
        """Whether a word stands where the full rows have numbers."""
        if not hasattr(self, "_numeric"):
            full = [row for row in self._sample if len(row) == len(self.headers)]
            self._numeric = [
                any(column) and all(map(is_missing_or_number, column))
                for column in zip(*full, strict=True)
            ]
        return any(
            numeric and not is_missing_or_number(cell)
            for numeric, cell in zip(self._numeric, cells, strict=False)
        )

    def _swallows_rows(self, text: str) -> bool:
        """Whether the later lines of a quoted cell look like rows of the table."""
        least = len(self.headers) - 1
        later = [line.count(self.delimiter) for line in text.split("\n")[1:] if line]
        return least > 0 and 2 * sum(n >= least for n in later) >= max(len(later), 1)

    def _refuse_open_quote(self, table: pa.Table, done: int) -> None:
        for column in table.columns:
            if not any(_holds_line_end(chunk) for chunk in column.chunks):
                continue
            for at in np.flatnonzero(pc.match_substring(column, "\n")):
                if self._swallows_rows(column[at].as_py()):
                    raise InputError(
                        f"{self.name}: a quotation mark in row {done + at + 1:,} is not closed, "
                        "so the rows below it run together; close or remove it"
                    )


def _detect_delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    text = "".join([line for line in lines if line.strip()][:_SNIFFED_LINES])
    dialect = Detector().detect(text, delimiters=DELIMITERS) if text else None
    return (dialect and dialect.delimiter) or ","


def _first_filled(rows: list[list[str]], name: str) -> int:
    for position, row in enumerate(rows):
        if any(map(str.strip, row)):
            return position
    raise InputError(f"{name} has nothing below the lines that --skip leaves out")


def _blocks(stream: TextIO) -> Iterator[str]:
    """Pieces of the text that end with a row, and not within a quoted cell."""
    while block := stream.read(_BLOCK_CHARACTERS):
        lines = [block, stream.readline()]
        quotes = sum(line.count('"') for line in lines if '"' in line)
        while quotes % 2 and len(lines) < _LONGEST_CELL_LINES:
            lines.append(stream.readline())
            quotes += lines[-1].count('"')
        block = "".join(lines).removesuffix("\x1a")
        if block and not block.isspace():
            yield block


def _blank_rows(table: pa.Table) -> np.ndarray:
    blank = np.ones(len(table), bool)
    for column in table.columns:
        blank &= pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)).to_numpy()
        if not blank.any():
            break
    return blank


def _holds_line_end(texts: pa.Array) -> bool:
    data = texts.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == ord("\n")).any())
