"""CSV and its kin, as batches of text cells."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.io import layout
from pykit.io.blocks import BlockParser, read_blocks
from pykit.io.columns import tidy_headers
from pykit.io.layout import SAMPLED_ROWS, Row, is_blank
from pykit.io.text import decode, detect_encoding, is_wide, undecodable

DELIMITERS = [",", ";", "\t", "|"]
_SAMPLED_BYTES = 1 << 22
_SAMPLED_CHARACTERS = 131_000  # the csv module refuses a longer cell
_SNIFFED_LINES = 40
_LISTED_ROWS = 5


class DelimitedFile:
    """A text table whose encoding, delimiter and header are found from its first lines."""

    def __init__(
        self, open_bytes: Callable[[], IO[bytes]], name: str, encoding: str | None, skip: int | None
    ) -> None:
        self.name = name
        self._open_bytes = open_bytes
        start = self._first_bytes()
        self._encoding = encoding or detect_encoding(start, name)
        text = io.StringIO(decode(start, self._encoding, name).replace("\0", ""))
        lines = _whole_lines(itertools.islice(text, skip or 0, None))
        self.delimiter = _detect_delimiter(lines)

        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        rows = dict(itertools.islice(((reader.line_num, row) for row in reader), SAMPLED_ROWS))
        filled = [line for line, row in rows.items() if not is_blank(row)]
        if skip is None:
            header_line = list(rows)[layout.find_header(list(rows.values()), name)]
        elif filled:
            header_line = filled[0]
        else:
            raise InputError(f"{name} has nothing below the lines that --skip leaves out")
        below = [line for line in filled if line > header_line]
        subheaders = layout.count_subheaders([rows[line] for line in below], name)
        sample: list[Row] = [rows[line] for line in below[subheaders:]]

        self._lines_above = (skip or 0) + [header_line, *below][subheaders]
        header = _with_row_names(rows[header_line], sample)
        self.headers = tidy_headers(header)
        if 2 * sum(not is_blank(row[len(self.headers) :]) for row in sample) > len(sample):
            raise InputError(
                f"{name}: line {(skip or 0) + header_line} names {len(self.headers)} columns but "
                "the rows hold more; complete the header, or give the lines above it with --skip"
            )
        spaced = any(f'{self.delimiter} "' in line for line in lines) and all(
            self.delimiter + " " in lines[line - 1] for line in (header_line, *below[:1])
        )
        self._parser = BlockParser(header, self.delimiter, sample, spaced)

    def batches(self) -> Iterator[pd.DataFrame]:
        """The data rows. One whose cells cannot be matched to the columns is empty, not lost."""
        done = 0
        broken: list[int] = []
        for table, is_broken in self._parsed():
            if (row := self._parser.find_open_quote(table)) is not None:
                raise InputError(
                    f"{self.name}: a quotation mark in row {done + row + 1:,} is not closed, "
                    "so the rows below it run together; close or remove it"
                )
            broken += (done + 1 + np.flatnonzero(is_broken)).tolist()
            table = self._without_total(table)
            done += len(table)
            yield table.rename_columns(self.headers).to_pandas()
        if broken:
            more = f" and {len(broken) - _LISTED_ROWS:,} more" if broken[_LISTED_ROWS:] else ""
            warn(
                f"{self.name}: the cells of row {', '.join(map(str, broken[:_LISTED_ROWS]))}{more} "
                f"do not line up with the {len(self.headers)} columns, so they are read as missing"
            )

    def _parsed(self) -> Iterator[tuple[pa.Table, np.ndarray]]:
        """Each block's cells. The next is parsed while the caller works on this one."""
        with (
            io.TextIOWrapper(self._open_bytes(), self._encoding) as stream,
            ThreadPoolExecutor(1) as helper,
        ):
            parsed = map(self._parser.parse, read_blocks(stream))
            try:
                for _ in range(self._lines_above):
                    stream.readline()
                coming = helper.submit(next, parsed, None)
                while ready := coming.result():
                    coming = helper.submit(next, parsed, None)
                    yield ready
            except UnicodeError:
                raise undecodable(self.name, self._encoding) from None

    def _without_total(self, table: pa.Table) -> pa.Table:
        if not len(table):
            return table
        last = [column[-1].as_py() for column in table.columns]
        place = next((place for place, cell in enumerate(last) if cell.strip()), 0)
        repeats = pc.sum(pc.equal(table.column(place), last[place])).as_py()
        return table[:-1] if layout.is_total(last, repeats, self.name) else table

    def _first_bytes(self) -> bytes:
        with self._open_bytes() as stream:
            start = stream.read(_SAMPLED_BYTES)
        if len(start) < _SAMPLED_BYTES:
            return start
        end = max(start.rfind(b"\n"), start.rfind(b"\r"))
        return start[: end - end % 4 if is_wide(start) else end]


def _whole_lines(lines: Iterator[str]) -> list[str]:
    """The first lines, as many as the csv module can take even if a quotation is left open."""
    taken: list[str] = []
    room = _SAMPLED_CHARACTERS
    for line in itertools.islice(lines, 3 * SAMPLED_ROWS):
        room -= len(line)
        if room < 0 and taken:
            break
        taken.append(line)
    return taken


def _detect_delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    sample = [line for line in lines if line.strip()][:_SNIFFED_LINES]
    text = "".join(sample)
    candidates = [mark for mark in DELIMITERS if mark in text]
    if not candidates and text and all(" " in line.strip() for line in sample):
        candidates = [" "]  # as R's write.table has it
    dialect = Detector().detect(text, delimiters=candidates) if candidates else None
    return (dialect and dialect.delimiter) or ","


def _with_row_names(header: list[str], sample: list[Row]) -> list[str]:
    """R's write.table gives its column of row numbers no header."""
    firsts = {row[0] for row in sample if len(row) == len(header) + 1 and row[0].isdigit()}
    numbered = 1 < len(firsts) == len(sample) and any(row[-1] for row in sample)
    return ["", *header] if numbered else header
