"""CSV and its kin as blocks of text cells: CleverCSV finds the delimiter and Arrow parses."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pykit.core.cores import thread_count
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.columns import tidy_headers
from pykit.io.layout import SAMPLED_ROWS, Row, find_header, fits_number, is_blank, numeric_places
from pykit.io.text import find_encoding
from pykit.io.values import may_be_padded, raw_bytes

_SAMPLED_BYTES = 1 << 22
_SAMPLED_CHARACTERS = 131_000  # the csv module refuses a longer cell
_BLOCK_CHARACTERS = 1 << 21
_LONGEST_CELL_LINES = 1000


class DelimitedFile:
    """A text table whose encoding, delimiter and header are found from its first lines."""

    def __init__(
        self, open_bytes: Callable[[], IO[bytes]], name: str, encoding: str | None, skip: int | None
    ) -> None:
        with open_bytes() as stream:
            encoding = encoding or find_encoding(stream.read(_SAMPLED_BYTES), name)
        self.name = name
        self._open_bytes, self._encoding = open_bytes, encoding
        with io.TextIOWrapper(open_bytes(), encoding, newline="") as text:
            lines = list(itertools.islice(text, (skip or 0) + 3 * SAMPLED_ROWS))
        # UTF-8 need not be decoded, if its lines can be told apart as they are.
        self._is_raw = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig") and not any(
            line.endswith("\r") for line in lines
        )
        head = "".join(lines) or " "
        self._bytes_a_character = len(head.encode()) / len(head)
        lines = list(io.StringIO("".join(lines[skip:]), newline=None))
        room = np.searchsorted(np.cumsum(list(map(len, lines))), _SAMPLED_CHARACTERS) or 1
        lines = [line.lstrip("\ufeff").replace("\0", "") for line in lines[:room]]
        self.delimiter = mark = _find_delimiter([line for line in lines if line.strip()][:40])

        reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
        numbered = [(reader.line_num, row) for row in reader if not is_blank(row)][:SAMPLED_ROWS]
        ends, rows = [end for end, _ in numbered], [row for _, row in numbered]
        header, start = find_header(rows, name, skip)
        sample = rows[start:]
        firsts = {row[0] for row in sample if len(row) == len(header) + 1 and row[0].isdigit()}
        if 1 < len(firsts) == len(sample) and any(row[-1] for row in sample):
            header = ["", *header]  # R's write.table gives its row numbers no name
        if 2 * sum(not is_blank(row[len(header) :]) for row in sample) > len(sample):
            raise InputError(
                f"{name}: the header names {len(header)} columns but the rows hold more; "
                f"complete it, or give the number of lines above it with {option('skip')}"
            )
        self.headers = tidy_headers(header)
        self._header, self._lines_above = header, (skip or 0) + ends[start - 1]
        self._spaced = any(f'{mark} "' in line for line in lines) and all(
            f"{mark} " in lines[end - 1] for end in ends[start - 1 : start + 1]
        )
        full = [row for row in sample if len(row) == len(header) and row != header]
        self._numeric = numeric_places(full)
        # Where empty last cells are written out, a short row has lost a cell somewhere else.
        self._ends_are_written = {bool(row[-1]) for row in full} == {True, False}

    def blocks(self) -> Iterator[pa.Table]:
        """The data rows. One whose cells cannot be matched to the columns is empty, not lost."""
        done = 0
        broken: list[int] = []
        for table, is_broken, spread in self._parsed_blocks():
            self._require_closed_quotes(table, spread, done)
            broken += (done + 1 + np.flatnonzero(is_broken)).tolist()
            done += len(table)
            if len(table):
                yield table.rename_columns(self.headers)
        if not done:
            yield pa.schema(dict.fromkeys(self.headers, pa.large_string())).empty_table()
        if broken:
            more = f" and {len(broken) - 5:,} more" if broken[5:] else ""
            warn(
                f"{self.name}: the cells of row {', '.join(map(str, broken[:5]))}{more} do not "
                f"line up with the {len(self.headers)} columns, so they are read as missing"
            )

    def _parsed_blocks(self) -> Iterator[tuple[pa.Table, np.ndarray, np.ndarray]]:
        """A block on each thread: Arrow's own threads would first search it for the rows' ends."""
        with ThreadPoolExecutor(threads := thread_count()) as pool:
            jobs = (pool.submit(self._parse, block) for block in self._read_blocks())
            running = deque(itertools.islice(jobs, 2 * threads))
            while running:
                yield running.popleft().result()
                running.extend(itertools.islice(jobs, 1))

    def _read_blocks(self) -> Iterator[bytes]:
        """Pieces of the rows, in UTF-8, that end with a row and not within a quoted cell."""
        stream: IO[Any] = self._open_bytes()
        size, as_bytes = round(_BLOCK_CHARACTERS * self._bytes_a_character), bytes
        if not self._is_raw:
            stream = io.TextIOWrapper(stream, self._encoding)
            size, as_bytes = _BLOCK_CHARACTERS, str.encode  # type: ignore[assignment]
        with stream:
            for _ in range(self._lines_above):
                stream.readline()
            while block := as_bytes(stream.read(size)):
                lines = [block, as_bytes(stream.readline())]
                quotes = sum(map(_count_quotes, lines))
                while quotes % 2 and len(lines) < _LONGEST_CELL_LINES:
                    lines.append(as_bytes(stream.readline()))
                    quotes += _count_quotes(lines[-1])
                block = b"".join(lines).replace(b"\0", b"").removesuffix(b"\x1a")
                if block and not (block if block.isascii() else block.decode()).isspace():
                    yield block

    def _parse(self, block: bytes) -> tuple[pa.Table, np.ndarray, np.ndarray]:
        """The data rows, which are broken and so left empty, and which take several lines."""
        if self._spaced:  # Arrow takes a quotation mark for one only straight after the delimiter
            block = block.replace(f'{self.delimiter} "'.encode(), f'{self.delimiter}"'.encode())
        quoted, table = b'"' in block, None
        with suppress(pa.ArrowInvalid):
            table = self._split(block, quoted)
            broken = np.zeros(len(table), bool)
        if table is None or (quoted and b"\r" in block and _rows_with(table, "\r").any()):
            table, broken = self._split_and_mend(
                block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            )
        idle = [[""] * len(self._header)]
        if not all(fits_number(self._header[place]) for place in self._numeric):
            idle.append(list(self._header))  # files joined end to end repeat their header
        if not (kept := broken | ~_rows_like(table, idle)).all():
            table, broken = table.filter(kept), broken[kept]
        return table, broken, np.flatnonzero(quoted and _rows_with(table, "\n"))

    def _split(
        self, block: bytes, quoted: bool, set_aside: Callable[..., str] | None = None
    ) -> pa.Table:
        names = list(map(str, range(len(self._header))))
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=len(block) + 1, column_names=names
        )
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            reading,
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=quoted, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )

    def _split_and_mend(self, block: bytes) -> tuple[pa.Table, np.ndarray]:
        ragged: dict[int, Row | None] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = self._mend(row.text)
            return "skip"

        table, blank = self._split(block, True, set_aside), [""] * len(self._header)
        broken = np.zeros(len(table) + len(ragged), bool)
        if ragged:
            broken[list(ragged)] = [cells is None for cells in ragged.values()]
            mended = zip(*(cells or blank for cells in ragged.values()), strict=True)
            places = np.append(np.delete(np.arange(len(broken)), list(ragged)), list(ragged))
            table = pa.concat_tables([table, pa.table(list(mended), schema=table.schema)])
            table = table.take(places.argsort(kind="stable"))
        return table, broken

    def _mend(self, text: str) -> Row | None:
        """A row that only lacks or adds empty cells at its end; None for any other."""
        width = len(self._header)
        if self._holds_rows(text) or len(text) > _SAMPLED_CHARACTERS:
            return [text] + [""] * (width - 1)  # for _require_closed_quotes
        cells = next(csv.reader([text], delimiter=self.delimiter))
        lost = len(cells) < width and self._ends_are_written and not is_blank(cells)
        padded = (cells + [""] * width)[:width]
        return None if lost or not is_blank(cells[width:]) or not self._fits(padded) else padded

    def _fits(self, cells: Row) -> bool:
        return all(fits_number(cells[place].strip('"')) for place in self._numeric)

    def _holds_rows(self, text: str) -> bool:
        """Whether most lines of one row would be rows too, if its quotation marks were text."""
        width = len(self._header)
        lines = [line.split(self.delimiter) for line in text.split("\n") if line][:SAMPLED_ROWS]
        rows = sum(
            len(cells) > width or (len(cells) == width and self._fits(cells)) for cells in lines
        )
        return width > 1 and rows > 1 and 2 * rows > len(lines)

    def _require_closed_quotes(self, table: pa.Table, spread: np.ndarray, done: int) -> None:
        for row in spread.tolist():
            text = self.delimiter.join(column[row].as_py() for column in table.columns)
            if self._holds_rows(text):
                lines = text.rstrip(f"{self.delimiter}\n").split("\n")
                raise InputError(
                    f"{self.name}: a quotation mark in row {done + row + 1:,} ({lines[0][:60]}) "
                    f"is not closed on its line, so {len(lines):,} lines could be one row or as "
                    "many; close the mark or remove it"
                )


def _find_delimiter(lines: list[str]) -> str:
    text = "".join(lines)
    marks = [mark for mark in ",;\t|" if mark in text]
    if not marks and text and all(" " in line.strip() for line in lines):
        marks = [" "]  # as R's write.table has it
    if marks in ([], [","]):
        return ","
    from clevercsv import Detector

    dialect = Detector().detect(text, delimiters=marks)
    return (dialect and dialect.delimiter) or ","


def _count_quotes(text: bytes) -> int:
    return int(b'"' in text and np.count_nonzero(np.frombuffer(text, np.uint8) == ord('"')))


def _rows_with(table: pa.Table, control: str) -> np.ndarray:
    """Whether each row has a cell with this control character."""
    found = np.zeros(len(table), bool)
    for column in table.columns:
        if any(data.min() <= ord(control) for data, _ in raw_bytes(column)):
            found |= pc.match_substring(column, control).to_numpy()
    return found


def _rows_like(table: pa.Table, rows: list[list[str]]) -> np.ndarray:
    """Whether each row of the table is one of `rows`, but for spaces."""
    alike = np.ones((len(rows), len(table)), bool)
    for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True):
        column = pc.ascii_trim_whitespace(column) if may_be_padded(column) else column
        alike &= [pc.equal(column, cell.strip()).to_numpy() for cell in cells]
        if not alike.any():
            break
    return np.logical_or.reduce(alike)
