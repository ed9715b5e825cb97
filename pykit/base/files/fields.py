"""Cutting text into fields, by the conventions of R's `scan`."""

from __future__ import annotations

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pykit.bridge.values.raw_bytes import decoded, encoded
from pykit.bridge.values.vectors import as_column
from pykit.core.notices import warn
from pykit.io.text import existing_path

Source = str | PathLike[str] | io.StringIO
_UNPACK: dict[bytes, Any] = {
    b"\x1f\x8b\x08": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7z": lzma.decompress,
}
_ESCAPED = re.compile(r"\\(.)", re.S)


def read_bytes(file: Source) -> bytes:
    """The contents of a file or of a web address, unpacked if they are compressed."""
    if isinstance(file, io.StringIO):
        return encoded(file.getvalue())
    if isinstance(file, str) and file.startswith(("http://", "https://")):
        from urllib.request import urlopen

        with urlopen(file, timeout=60) as answer:
            data = answer.read()
    else:
        data = existing_path(file).read_bytes()
    return _UNPACK.get(data[:3], bytes)(data)


def read_text(file: Source, encoding: str | None = None, skip: int = 0) -> str:
    """Text with plain line ends, after `skip` lines. As in R, invalid bytes are kept."""
    name = re.sub(r"(?i)^(unknown|native\.enc|)$|-BOM$", "", encoding or "") or "utf-8"
    data = read_bytes(file).removeprefix(codecs.BOM_UTF8)
    try:
        text = data.decode(name)
    except UnicodeDecodeError:
        warn(f"{file} is not all {name}; its bytes are kept as R keeps them. Give its encoding")
        text = decoded(data, name)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "".join(text.split("\n", int(skip))[int(skip) :])


@dataclass(frozen=True)
class Dialect:
    """An empty `sep` is any run of blanks. With `inner_quotes`, a quote can start anywhere."""

    sep: str = ""
    quote: str = "\"'"
    comment: str = ""
    strip: bool = False
    skip_blank: bool = True
    inner_quotes: bool = True

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        inside = "(?:[^{0}]|{0}{0})*+" if self.sep else r"(?:[^{0}\\]|\\.)*+"
        marks = map(re.escape, self.quote)
        forms = [rf"{mark}({inside.format(mark)})(?:{mark}|\Z)" for mark in marks]
        return re.compile("|".join(forms) or "(?!)", re.S)

    @cached_property
    def _field(self) -> re.Pattern[str]:
        quoted = self._quoted.pattern
        comment = rf"(?:{re.escape(self.comment)}[^\n]*)?" if self.comment else ""
        if self.sep:
            plain = rf"[^\n{re.escape(self.sep + self.quote + self.comment)}]++"
            ending = rf"{comment}(?P<end>\n|\Z|{re.escape(self.sep)})"
            raw = f"(?:{plain}|{quoted})*+"
            if not self.inner_quotes:
                raw = rf" *(?:{quoted})?+[^\n{re.escape(self.sep + self.comment)}]*+"
            return re.compile(f"(?P<raw>{raw}){ending}", re.S)
        plain = rf"[^ \t\n{re.escape(self.comment)}]*+"
        return re.compile(rf"[ \t]*(?P<raw>{quoted}|{plain})[ \t]*{comment}(?P<end>\n|\Z|)", re.S)

    def rows(self, text: str, start: int = 0) -> Iterator[tuple[list[str], int]]:
        """Each line's fields, and where the next line starts."""
        row: list[str] = []
        for found in self._field.finditer(text, start):
            if found.start() == len(text) and not row:
                return
            row.append(self._unquoted(found["raw"]))
            if found["end"] == "\n" or (not found["end"] and found.end() == len(text)):
                if row != [""] or not self.skip_blank:
                    yield row, found.end()
                row = []

    def _unquoted(self, raw: str) -> str:
        raw = raw.strip(" \t") if self.strip else raw
        if self.sep and self.inner_quotes:
            return self._quoted.sub(self._inside, raw)
        found = self._quoted.match(raw)
        return self._inside(found) + raw[found.end() :] if found else raw

    def _inside(self, quoted: re.Match[str]) -> str:
        mark, text = quoted[0][0], quoted[quoted.lastindex or 0]
        if self.sep:
            return text.replace(mark * 2, mark)
        return _ESCAPED.sub(lambda pair: mark if pair[1] == mark else pair[0], text)

    def regular_columns(self, text: str, width: int) -> list[pd.Series] | None:
        """The columns by Arrow's parser, if it reads this text as R does and no line is odd."""
        quotes = [mark for mark in self.quote if mark in text]
        if len(quotes) > 1 or (self.comment and self.comment in text) or width < 2:
            return None
        padded = rf"[{self.quote}][ \t]|[ \t][{self.quote}]"
        if not self.skip_blank or (quotes and self.strip and re.search(padded, text)):
            return None
        with contextlib.suppress(pa.ArrowInvalid, UnicodeEncodeError):
            if quotes and not self._quotes_are_regular(text, re.escape(quotes[0])):
                return None
            if not self.sep and not quotes:
                text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
            names = [str(at) for at in range(width)]
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
                pyarrow.csv.ParseOptions(
                    delimiter=self.sep or " ",
                    quote_char=quotes[0] if quotes else False,
                    newlines_in_values=True,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
            columns = [pd.Series(cells, dtype="str") for cells in table.columns]
            return [cells.str.strip(" \t") for cells in columns] if self.strip else columns
        return None

    def _quotes_are_regular(self, text: str, mark: str) -> bool:
        """Whether quotes stand only around whole fields, and one blank alone parts those."""
        if self.sep:
            sep = re.escape(self.sep)
            field = rf"(?:{mark}(?:[^{mark}]|{mark}{mark})*{mark}|[^{mark}{sep}\n]*)"
        else:
            sep, field = " ", rf"(?:{mark}[^{mark}\\]*{mark}|[^{mark}\s]+)"
        whole = rf"\A(?:{field}[{sep}\n])*{field}?\z"
        return pc.match_substring_regex(pa.scalar(text, pa.large_string()), whole).as_py()


def text_column(cells: Sequence[str | None]) -> pd.Series:
    return pd.Series(as_column(np.array(cells, object)))
