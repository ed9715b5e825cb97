"""The file in which a value crosses. ``r_scripts/bridge/values.R`` is its other end.

After the signature comes one node, all little-endian. A node is three doubles (its type's place
in `_TYPES`, its length, its number of attributes), its values, the attributes' names and their
nodes. Text is its distinct strings in UTF-8, then an integer for each element: the string's
place from 1, or 0 for NA. Strings are their size in bytes as a double, then each with a NUL.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from pykit.bridge.values.raw_bytes import decoded, encoded
from pykit.bridge.values.tree import CODE, DTYPES, LISTS, RValue, numbers, texts
from pykit.core.errors import InputError
from pykit.core.resources import naming_full_disk

_SIGNATURE = b"pykit R value 1\n"
_TYPES = (
    *("NULL", "logical", "integer", "double", "complex", "raw", "character", *LISTS, *CODE),
    *("environment", "externalptr", "weakref", "S4", "omitted"),
)


def read_value(path: str | os.PathLike[str]) -> RValue:
    """The value in a file that `write_value` wrote, in Python or in R."""
    with Path(path).open("rb") as file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            raise InputError(f"{path} is not an R value that this version of pykit wrote")
        try:
            return _read(file)
        except (EOFError, IndexError, ValueError, MemoryError, OverflowError):
            raise InputError(f"{path} is cut short or damaged") from None


def write_value(value: RValue, path: str | os.PathLike[str]) -> None:
    """Write a value. Equal trees give equal bytes."""
    with naming_full_disk(path), Path(path).open("wb") as file:
        file.write(_SIGNATURE)
        _write(value, file)


def _read(file: IO[bytes]) -> RValue:
    code, length, attribute_count = map(int, _read_array(file, "<f8", 3))
    value = RValue(_TYPES[code])
    if value.type in DTYPES:
        value.values = _read_array(file, DTYPES[value.type], length)
    elif value.type == "character":
        distinct = np.array([None, *_read_strings(file)], object)
        value.values = distinct[_read_array(file, "<i4", length)].tolist()
    elif value.type in LISTS:
        value.values = [_read(file) for _ in range(length)]
    elif value.type in CODE:
        (value.values,) = _read_strings(file)
    if attribute_count:
        found = value.attributes = {name: _read(file) for name in _read_strings(file)}
        value.estimates = found.pop("pykit:estimates", None)
        if printed := found.pop("pykit:printed", None):
            value.printed = "\n".join(printed.values)
        if handle := found.pop("pykit:handle", None):
            value.handle = int(handle.values[0])
    return value


def _read_array(file: IO[bytes], dtype: str, length: int) -> np.ndarray:
    array = np.empty(length, dtype)
    if file.readinto(array.data) != array.nbytes:  # type: ignore[attr-defined]
        raise EOFError
    return array


def _read_strings(file: IO[bytes]) -> list[str]:
    data = _read_array(file, "u1", int(_read_array(file, "<f8", 1)[0]))
    return decoded(data.data).split("\0")[:-1]


def _write(value: RValue, file: IO[bytes]) -> None:
    attributes = dict(value.attributes)
    if value.estimates is not None:
        attributes["pykit:estimates"] = value.estimates
    if value.printed is not None:
        attributes["pykit:printed"] = texts([value.printed])
    if value.handle is not None:
        attributes["pykit:handle"] = numbers(value.handle)
    length = 0 if value.values is None or value.type in CODE else len(value.values)
    file.write(struct.pack("<3d", _TYPES.index(value.type), length, len(attributes)))
    if value.type in DTYPES:
        file.write(np.ascontiguousarray(value.values, DTYPES[value.type]).data)
    elif value.type == "character":
        places: dict[str | None, int] = {None: 0}
        codes = [places.setdefault(text, len(places)) for text in value.values]
        _write_strings((text for text in places if text is not None), file)
        file.write(np.array(codes, "<i4").data)
    elif value.type in LISTS:
        for item in value.values:
            _write(item, file)
    elif value.type in CODE:
        _write_strings([value.values], file)
    if attributes:
        _write_strings(attributes, file)
        for item in attributes.values():
            _write(item, file)


def _write_strings(strings: Iterable[str], file: IO[bytes]) -> None:
    ended = [*strings, ""]
    data = encoded("\0".join(ended))
    if data.count(0) != len(ended) - 1:
        culprit = next(text for text in ended if "\0" in text)
        raise InputError(f"R's text cannot hold the NUL character, which is in {culprit[:40]!r}")
    file.write(struct.pack("<d", len(data)))
    file.write(data)
