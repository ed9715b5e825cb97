"""Files and frames of trips, as partitions of rows with the way to read each."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io import tables, times
from pykit.io.clock_text import AmbiguousDates
from pykit.io.sources import parquet_files
from pykit.io.values import to_numbers
from pykit.workflows.flow.partitions import is_dask_frame
from pykit.workflows.flow.trips.columns import find_columns
from pykit.workflows.flow.trips.durations import duration_unit

_SAMPLE_ROWS = 50_000
_TIME_OF_DAY = r"(1899-12-3[01] |1970-01-01 |0 days )?\d{1,2}:\d\d"


@dataclass(frozen=True)
class Layout:
    """All that is decided once for a table, so that each of its partitions is read alike."""

    columns: Mapping[str, str]
    timezone: str | None
    date_format: str | None
    duration_unit: str | None = None

    @property
    def headers(self) -> list[str]:
        return list(dict.fromkeys(self.columns.values()))

    def written_times(self, frame: pd.DataFrame, side: str) -> pd.Series:
        """A side's times as one column, joined to their dates where those stand apart."""
        column = frame[self.columns[f"{side}_time"]]
        dates = self.columns.get(f"{side}_date") or self.columns.get("start_date")
        return times.join_date_time(frame[dates], column) if dates else column


@dataclass(frozen=True)
class Source:
    name: str
    table: Any
    reading: Mapping[str, Any]
    layout: Layout

    @property
    def rows(self) -> int | None:
        return None if is_dask_frame(self.table) else tables.count_rows(self.table)

    def frames(self, rows: int) -> Iterator[pd.DataFrame]:
        """The rows, read in this process."""
        if is_dask_frame(self.table):
            return (part.compute() for part in self._dask_partitions(self.table))
        headers = self.layout.headers
        return tables.read_batches(self.table, columns=headers, rows=rows, **self.reading)

    def partitions(self, *, local: bool) -> Iterator[Any]:
        """Frames, or handles to frames where Dask's workers can do the reading."""
        if is_dask_frame(self.table):
            return iter(self._dask_partitions(self.table))
        if not local and str(self.table).lower().endswith(".parquet"):
            import dask.dataframe

            files = parquet_files(Path(self.table).expanduser().resolve())
            frame = dask.dataframe.read_parquet(files, index=False, split_row_groups=True)
            return iter(self._dask_partitions(frame))
        return self.frames(tables.BATCH_ROWS)

    def _dask_partitions(self, frame: Any) -> list[Any]:
        import dask

        written = dict(zip(_headers(frame, {}), frame.columns, strict=True))
        parts = frame[[written[header] for header in self.layout.headers]].to_delayed()
        return [dask.delayed(tables.read_table)(part) for part in parts]


def open_sources(
    given: list[Any], columns: Any, *, timezone: str | None, date_format: str | None, **reading: Any
) -> list[Source]:
    """Recognise each table's columns, and settle how its dates and durations are written."""
    if not given:
        raise InputError("trips must be a path or a DataFrame, or a list of them; got none")
    times.find_zone(timezone)
    sources = []
    for name, table in zip(_names(given), given, strict=True):
        headers = _headers(table, reading)
        with _naming(name):
            layout = Layout(find_columns(headers, columns), timezone, date_format)
        sources.append(_fitted_to_values(Source(name, table, reading, layout)))
    return sources if date_format else _with_date_formats(sources)


@contextlib.contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _headers(table: Any, reading: Mapping[str, Any]) -> list[str]:
    if is_dask_frame(table):
        return tables.read_header(pd.DataFrame(columns=table.columns))
    return tables.read_header(table, **reading)


def _names(given: list[Any]) -> list[str]:
    paths = {i: Path(item) for i, item in enumerate(given) if isinstance(item, str | PathLike)}
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise InputError("trips names the same file twice, which would count its trips twice")
    distinct = len({path.name for path in paths.values()}) == len(paths)
    names = {i: path.name if distinct else str(path) for i, path in paths.items()}
    unnamed = "table {}" if len(given) > 1 else "the table"
    return [names.get(i) or unnamed.format(i + 1) for i in range(len(given))]


def _fitted_to_values(source: Source) -> Source:
    """Keep a date column only beside times of day, and find the unit of durations."""
    columns = dict(source.layout.columns)
    sample = next((frame for frame in source.frames(_SAMPLE_ROWS) if len(frame)), None)
    if sample is None:
        return source
    if not _holds_times_of_day(sample[columns["start_time"]]):
        columns = {role: name for role, name in columns.items() if not role.endswith("_date")}
    elif "start_date" not in columns:
        raise InputError(
            f"{source.name}: column {columns['start_time']!r} holds times of day with no date; "
            f"name the dates with {option('columns', {'start_date': 'HEADER'})}"
        )
    unit = None
    if "duration" in columns:
        unit = duration_unit(sample[columns["duration"]], columns["duration"])
    return replace(source, layout=replace(source.layout, columns=columns, duration_unit=unit))


def _holds_times_of_day(column: pd.Series) -> bool:
    head = column.dropna().head(100)
    if head.dtype.kind == "f":  # Excel's fractions of a day
        return bool(len(head) and (to_numbers(head) <= 1).all())
    return 2 * head.astype("str").str.match(_TIME_OF_DAY).sum() > len(head)


def _with_date_formats(sources: list[Source]) -> list[Source]:
    """A table that cannot tell day from month follows the others, if they agree."""
    formats: dict[int, str | None] = {}
    doubt = None
    for index, source in enumerate(sources):
        sides = [side for side in ("start", "end") if f"{side}_time" in source.layout.columns]
        written = (
            source.layout.written_times(frame, side)
            for frame in source.frames(_SAMPLE_ROWS)
            for side in sides
        )
        try:
            formats[index] = times.settle_date_format(written)
        except AmbiguousDates as error:
            doubt = error
    proven = set(formats.values()) - {None}
    if doubt and len(proven) != 1:
        raise doubt
    shared = next(iter(proven), None)
    return [
        replace(source, layout=replace(source.layout, date_format=formats.get(index, shared)))
        for index, source in enumerate(sources)
    ]
