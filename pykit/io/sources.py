"""Opening a file of any format as untyped batches."""

from __future__ import annotations

import bz2
import functools
import gzip
import lzma
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from pykit.core.errors import InputError, PykitError
from pykit.io import formats
from pykit.io.columns import find_column, listed, tidy_headers
from pykit.io.delimited import DelimitedFile
from pykit.io.text import existing_path

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_R = (".rds", ".rdata", ".rda")
_LABELLED = (".sav", ".zsav", ".dta")
_PARQUET = (".parquet", ".pq", ".parq")
_NOT_TEXT = (*_EXCEL, *_R, *_LABELLED, *_PARQUET)


@dataclass(frozen=True)
class Options:
    encoding: str | None
    skip: int | None
    sheet: str | None


@dataclass(frozen=True)
class Source:
    """`batches(columns, rows)` yields frames that hold at least those columns."""

    headers: list[str]
    batches: Callable[[list[str], int], Iterator[pd.DataFrame]]
    delimiter: str | None = None
    rows: int | None = None

    def whole(self) -> pd.DataFrame:
        parts = list(self.batches(self.headers, self.rows or sys.maxsize))
        return pd.concat(parts, ignore_index=True) if parts else self.no_rows()

    def no_rows(self) -> pd.DataFrame:
        return pd.DataFrame(columns=self.headers, dtype="str")


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Report a library's complaint about a damaged file, whatever its class, as bad input."""
    try:
        yield
    except (PykitError, MemoryError, Warning):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(f"cannot read {path}: {reason}") from error


def open_source(source: Any, options: Options) -> Source:
    if isinstance(source, pd.DataFrame):
        return _in_memory(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"source must be a path or a DataFrame; got {type(source).__name__}")
    path = existing_path(source)
    ending = path.suffix.lower()
    if ending in _PARQUET or (path.is_dir() and any(path.rglob("*.parquet"))):
        return _parquet(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name the files in it")
    if ending == ".zip":
        return _zipped(path, options)
    if ending in _EXCEL:
        return _in_memory(formats.read_excel(path, options.sheet, options.skip))
    if ending in _R:
        return _in_memory(formats.read_r(path, options.sheet))
    if ending in _LABELLED:
        return _in_memory(formats.read_labelled(path, options.encoding))
    if not path.is_file():  # a pipe can be read only once
        raise InputError(f"{path} is not a regular file; save the table first")
    open_bytes = functools.partial(_COMPRESSED.get(ending, open), path, "rb")
    return _delimited([DelimitedFile(open_bytes, path.name, options.encoding, options.skip)])


def _in_memory(frame: pd.DataFrame) -> Source:
    headers = tidy_headers(frame.columns)
    frame = pd.DataFrame(frame).set_axis(headers, axis="columns")

    def batches(_: list[str], rows: int) -> Iterator[pd.DataFrame]:
        return (frame.iloc[start : start + rows] for start in range(0, max(len(frame), 1), rows))

    return Source(headers, batches, rows=len(frame))


def _parquet(path: Path) -> Source:
    import pyarrow as pa
    import pyarrow.parquet as pq

    paths = sorted(path.rglob("[!._]*.parquet"), key=_natural_order) if path.is_dir() else [path]
    schema = pq.read_schema(paths[0])
    stored = [name for name in schema.names if not name.startswith("__index_level_")]
    originals = dict(zip(tidy_headers(stored), stored, strict=True))

    def batches(columns: list[str], rows: int) -> Iterator[pd.DataFrame]:
        wanted = [originals[name] for name in columns]
        for part in paths:
            with pq.ParquetFile(part, pre_buffer=False) as file:
                for batch in file.iter_batches(rows, columns=wanted):
                    yield (
                        batch.select(wanted)
                        .rename_columns(columns)
                        .to_pandas(
                            ignore_metadata=True,
                            types_mapper={pa.int64(): pd.Int64Dtype()}.get,
                        )
                    )

    total = sum(pq.read_metadata(part).num_rows for part in paths)
    return Source(list(originals), batches, rows=total)


def zip_members(archive: zipfile.ZipFile) -> list[str]:
    """Its names in order, without the hidden files that macOS adds."""
    return [
        name
        for name in sorted(archive.namelist(), key=_natural_order)
        if not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
    ]


def _zipped(path: Path, options: Options) -> Source:
    """The text tables of an archive as one, in the order of their names; or its one other table."""
    with zipfile.ZipFile(path) as archive:
        members = zip_members(archive)
        texts, others, notes = (
            [name for name in members if name.lower().endswith(endings)]
            for endings in ((".csv", ".tsv"), _NOT_TEXT, (".txt", ".dat"))
        )
        if not texts and others:
            member = formats.choose(others, options.sheet if others[1:] else None, "table", path)
            with tempfile.TemporaryDirectory() as scratch:
                within = replace(options, sheet=None) if others[1:] else options
                return _in_memory(open_source(archive.extract(member, scratch), within).whole())
    texts = texts or [name for name in notes if "readme" not in name.lower()]
    if options.sheet or not texts:
        texts = [formats.choose(texts, options.sheet, "table", path)]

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
            "choose one with --sheet"
        ) from None
    return _delimited(files)


def _delimited(files: list[DelimitedFile]) -> Source:
    def batches(_: list[str], rows: int) -> Iterator[pd.DataFrame]:
        for file in files:
            for block in file.batches():
                for start in range(0, len(block), rows):
                    yield block.iloc[start : start + rows]

    return Source(files[0].headers, batches, files[0].delimiter)


def _natural_order(name: object) -> str:
    """Puts part 2 before part 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))
