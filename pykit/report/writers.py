"""CSV that a spreadsheet shows as written, and strict JSON."""

from __future__ import annotations

import codecs
import csv
import datetime
import io
import json
import math
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pykit.report.folders import whole_file

_ROWS_PER_TASK = 50_000
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$|^-$"


def write_csv(frames: pd.DataFrame | Iterable[pd.DataFrame], path: str | PathLike[str]) -> None:
    """Write a frame, or frames with the same columns one after another, without the index.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. A file with text
    beyond ASCII gets a byte-order mark, without which Excel garbles it. Pass at least one
    frame, even an empty one, to get a header.
    """
    with whole_file(path) as draft, ThreadPoolExecutor(pa.cpu_count()) as threads:
        plain = True
        with draft.open("wb") as file:
            for frame in [frames] if isinstance(frames, pd.DataFrame) else frames:
                if not file.tell():
                    header = _header(frame.columns)
                    plain = header.isascii()
                    file.write(header)
                columns = [_cells(column) for _, column in frame.items()]
                plain = plain and all(map(_is_ascii, columns))
                table = pa.table(columns, names=list(map(str, frame.columns)))
                file.writelines(threads.map(_lines, table.to_batches(_ROWS_PER_TASK)))
        if not plain:
            with whole_file(draft) as marked, marked.open("wb") as out, draft.open("rb") as body:
                out.write(codecs.BOM_UTF8)
                shutil.copyfileobj(body, out)


def _lines(rows: pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(rows, sink, pyarrow.csv.WriteOptions(include_header=False))
    return sink.getvalue()


def _header(names: Iterable[Any]) -> bytes:
    line = io.StringIO()
    cells = _defuse(pa.array(map(str, names), pa.string())).to_pylist()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue().encode()


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind not in "biufM":
        return _defuse(pa.array(column.astype("str"), pa.large_string()))
    cells = pa.array(column)
    if pa.types.is_timestamp(cells.type):
        seconds = cells.cast(pa.timestamp("s", cells.type.tz), safe=False)
        return seconds if seconds.cast(cells.type).equals(cells) else cells
    return cells


def _defuse(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _is_ascii(cells: pa.Array) -> bool:
    is_text = pa.types.is_large_string(cells.type)
    return not is_text or pc.all(pc.string_is_ascii(cells), min_count=0).as_py()


def write_json(data: Any, path: str | PathLike[str]) -> None:
    """Write UTF-8 JSON. NumPy values, times and paths are converted; NaN and infinity are null."""
    text = json.dumps(_jsonable(data), indent=2, ensure_ascii=False, allow_nan=False)
    with whole_file(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def _jsonable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_jsonable(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_jsonable(item) for item in value]
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, datetime.date | datetime.time | pd.Timedelta):
        return value.isoformat()
    return str(value) if isinstance(value, Path) else value
