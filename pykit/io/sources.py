"""Opening a table of any format."""

from __future__ import annotations

import bz2
import codecs
import functools
import gzip
import lzma
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
import pyarrow as pa

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.cells import MARKS, from_declared
from pykit.io.columns import choose, find_column, listed, tidy_headers
from pykit.io.formats.delimited import DelimitedFile
from pykit.io.formats.excel import read_excel
from pykit.io.formats.labelled import read_labelled
from pykit.io.formats.r_files import read_r
from pykit.io.text import existing_path

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_R = (".rds", ".rdata", ".rda")
_LABELLED = (".sav", ".zsav", ".dta")
_PARQUET = (".parquet", ".pq", ".parq")


@dataclass
class Options:
    encoding: str | None = None
    skip: int | None = None
    sheet: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.skip is not None and (not isinstance(self.skip, int) or self.skip < 0):
            raise InputError(f"{option('skip')} must be a whole number from 0; got {self.skip!r}")
        if self.decimal is not None and str(self.decimal).lower() not in MARKS:
            raise InputError(f"{option('decimal')} must be point or comma; got {self.decimal!r}")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{option('encoding', self.encoding)} is unknown") from None
        self.decimal = self.decimal and MARKS[self.decimal.lower()]
        self.sheet = None if self.sheet is None else str(self.sheet)


@dataclass(frozen=True)
class Source:
    """`parts(columns, rows)` yields at least one frame of those columns.

    If the table is `written` (text or a sheet), it yields Arrow tables of all the untyped cells.
    """

    headers: list[str]
    parts: Callable[[list[str], int], Iterator[Any]]
    written: bool = False
    delimiter: str | None = None
    rows: int | None = None


def open_source(source: Any, options: Options) -> Source:
    if isinstance(source, pd.DataFrame):
        return _in_memory(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"source must be a path or a DataFrame; got {type(source).__name__}")
    path = existing_path(source)
    ending = path.suffix.lower()
    if ending in _PARQUET or path.is_dir():
        return _parquet(path)
    if ending == ".zip":
        return _zipped(path, options)
    if ending in _EXCEL:
        cells = read_excel(path, options.sheet, options.skip, options.decimal)
        return Source(cells.column_names, lambda *_: iter([cells]), written=True)
    if ending in _R:
        return _in_memory(from_declared(read_r(path, options.sheet, options.encoding)))
    if ending in _LABELLED:
        return _in_memory(from_declared(read_labelled(path, options.encoding)))
    if not path.is_file():  # a pipe can be read only once
        raise InputError(f"{path} is not a regular file; save the table first")
    open_bytes = functools.partial(_COMPRESSED.get(ending, open), path, "rb")
    return _delimited([DelimitedFile(open_bytes, path.name, options.encoding, options.skip)])


def _in_memory(frame: pd.DataFrame) -> Source:
    headers = tidy_headers(frame.columns)
    frame = pd.DataFrame(frame).set_axis(headers, axis="columns")
    return Source(headers, lambda columns, _: iter([frame[columns]]), rows=len(frame))


def _delimited(files: list[DelimitedFile]) -> Source:
    def parts(*_: Any) -> Iterator[pa.Table]:
        return (block.select(files[0].headers) for file in files for block in file.blocks())

    return Source(files[0].headers, parts, written=True, delimiter=files[0].delimiter)


def parquet_files(path: Path) -> list[str]:
    """A file, or those in a folder that Arrow counts as data, which Spark's leftovers are not."""
    import pyarrow.dataset

    found = pyarrow.dataset.dataset(path, pa.schema([])).files
    files = [name for name in found if path.is_file() or name.lower().endswith(_PARQUET)]
    if not files:
        raise InputError(f"{path} is a folder; name the files in it")
    return sorted(files, key=_natural_order)


def _parquet(path: Path) -> Source:
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq

    partitioning = "hive" if path.is_dir() else None
    data = ds.dataset(parquet_files(path), partitioning=partitioning, partition_base_dir=str(path))
    stored = [name for name in data.schema.names if not name.startswith("__index_level_")]
    originals = dict(zip(tidy_headers(stored), stored, strict=True))

    def batches(wanted: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        for part in data.get_fragments():  # a file at a time, since Arrow's scanner reads far ahead
            keys = ds.get_partition_keys(part.partition_expression)
            with pq.ParquetFile(part.path, pre_buffer=False) as file:
                for batch in file.iter_batches(min(rows, total), columns=wanted):
                    for key in keys.keys() - set(batch.schema.names):
                        batch = batch.append_column(key, pa.repeat(keys[key], len(batch)))
                    yield batch

    def parts(columns: list[str], rows: int) -> Iterator[pd.DataFrame]:
        wanted = [originals[name] for name in columns]
        for batch in batches(wanted, rows) if total else [data.schema.empty_table()]:
            batch = batch.select(wanted).rename_columns(columns)
            gaps = any(column.null_count for column in batch.columns)
            exact = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()} if gaps else {}
            yield from_declared(batch.to_pandas(ignore_metadata=True, types_mapper=exact.get))

    total = data.count_rows()
    return Source(list(originals), parts, rows=total)


def zip_members(path: Path, endings: tuple[str, ...]) -> list[str]:
    """The names with these endings, in order, without the hidden files that macOS adds."""
    with zipfile.ZipFile(path) as archive:
        names = sorted(archive.namelist(), key=_natural_order)
    return [
        name
        for name in names
        if name.lower().endswith(endings)
        and not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
    ]


def _zipped(path: Path, options: Options) -> Source:
    """The text tables of an archive as one, in the order of their names; or its one other table."""
    texts = zip_members(path, (".csv", ".tsv"))
    if not texts and (others := zip_members(path, (*_EXCEL, *_R, *_LABELLED, *_PARQUET))):
        member = choose(others, options.sheet if others[1:] else None, "table", path)
        within = replace(options, sheet=None) if others[1:] else options
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            inner = open_source(archive.extract(member, scratch), within)
            if inner.written:
                return inner
            return _in_memory(pd.concat(inner.parts(inner.headers, sys.maxsize)))
    texts = texts or [n for n in zip_members(path, (".txt", ".dat")) if "readme" not in n.lower()]
    if options.sheet or not texts:
        texts = [choose(texts, options.sheet, "table", path)]

    def open_member(name: str) -> Any:
        with zipfile.ZipFile(path) as archive:
            return archive.open(name)  # which keeps the archive open until it is closed itself

    files = [
        DelimitedFile(functools.partial(open_member, name), name, options.encoding, options.skip)
        for name in texts
    ]
    try:
        for file in files[1:]:
            file.headers = [find_column(files[0].headers, name) for name in file.headers]
            if sorted(file.headers) != sorted(files[0].headers):
                raise InputError("columns differ")
    except InputError:
        raise InputError(
            f"{path.name} holds tables with different columns, {listed(texts)}; "
            f"choose one with {option('sheet')}"
        ) from None
    return _delimited(files)


def _natural_order(name: object) -> str:
    """Puts part 2 before part 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))
