"""R's own files of values: .rds for one, and .RData for several by name."""

from __future__ import annotations

import gzip
import struct
from os import PathLike
from typing import Any

import numpy as np

from pykit.bridge.values import RValue, from_python, to_python
from pykit.bridge.values.raw_bytes import encoded
from pykit.bridge.values.tree import DTYPES, NA_INTEGER
from pykit.core.errors import InputError
from pykit.io.formats.r_files import Node, parse_r
from pykit.io.text import existing_path, reading
from pykit.report.folders import whole_file

File = str | PathLike[str]
_TYPES = {"LGL": "logical", "INT": "integer", "REAL": "double", "STR": "character", "VEC": "list"}
# The codes and flags of R Internals, "Serialization Formats".
_CODES = {"logical": 10, "integer": 13, "double": 14, "character": 16, "list": 19}
_SYMBOL, _PAIR, _STRING, _NULL = 1, 2, 9, 254
_HAS_CLASS, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8 = 1 << 8, 1 << 9, 1 << 10, 8 << 12
_FORMAT_2 = b"X\n" + struct.pack(">3i", 2, 0x040000, 0x020300)
# Notes that readers leave on a table, which hold pointers or functions.
_IDLE = {"spec", "problems", ".internal.selfref", "pykit.types"}


def read_rds(file: File) -> Any:
    """The data that R's ``saveRDS`` wrote."""
    with reading(file):
        return to_python(_value(parse_r(existing_path(file))))


def load(file: File) -> dict[str, Any]:
    """The data that R's ``save`` wrote, by name."""
    with reading(file):
        top = parse_r(existing_path(file))
        saved = top.pairs(top.raw)
        return {
            name: to_python(_value(node)) for name, node in saved.items() if name != ".Random.seed"
        }


def _value(node: Node) -> RValue:
    if node.kind == "NILVALUE":
        return RValue("NULL")
    if not (kind := _TYPES.get(node.kind)):
        raise InputError(
            "the file holds a function, a model or another object that only R can read"
        )
    values = node.values
    if kind == "list":
        values = [_value(item) for item in values]
    elif kind == "double":
        values = np.array(np.ma.getdata(values), DTYPES[kind])
    elif kind != "character":
        values = np.ma.filled(values.astype(DTYPES[kind]), NA_INTEGER)
    return RValue(
        kind, values, {n: _value(a) for n, a in node.attributes.items() if n not in _IDLE}
    )


def save_rds(value: Any, file: File) -> None:
    """A frame, a vector or a list, for R's ``readRDS``."""
    _write(_FORMAT_2 + _serialised(from_python(value)), file)


def save(values: dict[str, Any], file: File) -> None:
    """Frames, vectors and lists by name, for R's ``load``."""
    _write(b"RDX2\n" + _FORMAT_2 + _pairs({n: from_python(v) for n, v in values.items()}), file)


def _write(data: bytes, file: File) -> None:
    with whole_file(file) as draft:
        draft.write_bytes(gzip.compress(data, 6, mtime=0))


def _serialised(value: RValue) -> bytes:
    if value.type == "NULL":
        return struct.pack(">i", _NULL)
    if value.type not in _CODES:
        raise InputError(f"an R {value.type} cannot be saved from Python")
    if value.type in ("list", "character"):
        body = b"".join(map(_serialised if value.type == "list" else _string, value.values))
    else:
        body = value.values.astype(DTYPES[value.type].replace("<", ">")).tobytes()
    attributes = {name: item for name, item in value.attributes.items() if name not in _IDLE}
    flags = (
        _CODES[value.type] | _HAS_CLASS * bool(value.classes) | _HAS_ATTRIBUTES * bool(attributes)
    )
    return (
        struct.pack(">2i", flags, len(value.values))
        + body
        + (_pairs(attributes) if attributes else b"")
    )


def _string(text: str | None) -> bytes:
    if text is None:
        return struct.pack(">2i", _STRING, -1)
    data = encoded(text)
    return struct.pack(">2i", _STRING | _UTF8, len(data)) + data


def _pairs(values: dict[str, RValue]) -> bytes:
    link = struct.pack(">2i", _PAIR | _HAS_TAG, _SYMBOL)
    pairs = (link + _string(name) + _serialised(value) for name, value in values.items())
    return b"".join(pairs) + struct.pack(">i", _NULL)
