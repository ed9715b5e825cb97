""".rds and .RData files.

rdata parses them. Only the chosen table is converted, so what lies beside it does not matter.
"""

from __future__ import annotations

import bz2
import gzip
import lzma
import re
import sys
import warnings
import zoneinfo
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values.times import SECONDS_BY_UNIT
from pykit.core.notices import warn
from pykit.io.columns import choose, tidy_headers
from pykit.io.formats.labelled import with_labels
from pykit.io.values import relabel

_ATOMIC = ("LGL", "INT", "REAL", "CPLX", "STR")
_LATIN1, _UTF8 = 4, 8  # flags on a string
_UNPACK: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZ": bz2.decompress,
    b"\xfd7": lzma.decompress,
}
# rdata refuses some types that fits and functions hold, so each is read as one of the same layout:
# an unbound value or the base namespace as the global environment, a package as a namespace, and
# raw bytes as a string. The numbers are those of R Internals, "Serialization Formats".
_STAND_INS = {252: 253, 250: 253, 248: 249, 24: 9}
_BYTECODE = {2, 6, 21, 239, 240, 243, 244}  # in byte code, no flags follow these types
_DEEPEST = 100_000  # rdata recurses once for each object of a workspace


@dataclass
class Node:
    """A parsed R object, and the encoding of its strings that state none."""

    raw: Any
    encoding: str

    @property
    def kind(self) -> str:
        return self.raw.info.type.name

    @cached_property
    def attributes(self) -> dict[str, Node]:
        return self.pairs(self.raw.attributes)

    def pairs(self, link: Any) -> dict[str, Node]:
        found = {}
        while link is not None and link.info.type.name == "LIST":
            symbol = link.tag.referenced_object or link.tag
            found[str(self._text(symbol.value))] = Node(link.value[0], self.encoding)
            link = link.value[1]
        return found

    @cached_property
    def values(self) -> Any:
        if self.kind == "STR":
            return [self._text(item) for item in self.raw.value]
        if self.kind == "VEC":
            return [Node(item, self.encoding) for item in self.raw.value]
        return self.raw.value if self.kind in _ATOMIC else []

    def get(self, attribute: str) -> list[Any]:
        return list(self.attributes[attribute].values) if attribute in self.attributes else []

    def named(self) -> list[tuple[str, Any]]:
        names = self.get("names") or [None] * len(self.values)
        return [(name or "", value) for name, value in zip(names, self.values, strict=True)]

    def _text(self, string: Any) -> str | None:
        flags = string.info.gp
        encoding = "utf-8" if flags & _UTF8 else "cp1252" if flags & _LATIN1 else self.encoding
        return None if string.value is None else string.value.decode(encoding)


def parse_r(path: Path, encoding: str | None = None) -> Node:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the file's ending, and parts of functions
        parsed = _parse(path.read_bytes())
    native = (parsed.extra.encoding or "").replace("ANSI_X3.4-1968", "") or "utf-8"
    return Node(parsed.object, encoding or native)


def read_r(path: Path, name: str | None, encoding: str | None) -> pd.DataFrame:
    top = parse_r(path, encoding)
    objects = top.pairs(top.raw) or {path.stem: top}
    if top.kind == "VEC" and not _is_table(top):
        objects = {key or str(place): item for place, (key, item) in enumerate(top.named(), 1)}
    tables = {key: item for key, item in objects.items() if _is_table(item)}
    columns = list(_columns("", tables[choose(tables, name, "data frame", path)]))
    names = tidy_headers(key for key, _ in columns)
    return pd.DataFrame({key: column for key, (_, column) in zip(names, columns, strict=True)})


def _parse(data: bytes) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, _ascii, _xdr

    data = _UNPACK.get(data[:2], bytes)(data)
    if not (start := re.match(rb"(?:RD[XA]\d\r?\n)?([XA])\r?\n", data)):
        raise ValueError("it is not a file that saveRDS() or save() wrote")
    base: Any = _xdr.ParserXDR if start[1] == b"X" else _ascii.ParserASCII

    class Parser(base):
        at_flags = False

        def parse_int(self) -> int:
            value, at_flags, self.at_flags = super().parse_int(), self.at_flags, False
            kind = value & 255
            return value - kind + _STAND_INS.get(kind, kind) if at_flags else value

        def parse_R_object(self, seen: Any = None, shared: Any = None, info_int: Any = None) -> Any:
            if info_int in _BYTECODE:
                return super().parse_R_object(seen, shared, info_int)
            self.at_flags = True
            return super().parse_R_object(seen)  # an object within byte code stands by itself

    body = memoryview(data)[start.end() :]
    parser = Parser(body, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP)
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(depth, _DEEPEST))
    try:
        return parser.parse_all()
    finally:
        sys.setrecursionlimit(depth)


def _is_table(node: Node) -> bool:
    return "data.frame" in node.get("class") or (node.kind in _ATOMIC and len(node.get("dim")) == 2)


def _columns(name: str, node: Node) -> Iterator[tuple[str, pd.Series]]:
    """The flat columns of a table, or of one of its columns, named as R prints them."""
    classes, prefix = node.get("class"), name and f"{name}."
    if "data.frame" in classes:
        for key, column in node.named():
            yield from _columns(prefix + key, column)
    elif _is_table(node):
        (rows, width), cells = node.get("dim"), _vector(node)
        labels = node.get("dimnames")[1].values if node.get("dimnames") else []
        for place in range(width):
            label = labels[place] if labels else f"{'' if name else 'V'}{place + 1}"
            column = cells[place * rows : (place + 1) * rows].reset_index(drop=True)
            yield name if name and width == 1 else f"{prefix}{label}", column
    elif node.kind in _ATOMIC:
        yield name, _vector(node)
    elif "POSIXlt" in classes:
        yield name, _clock_times(node)
    elif "sfc_POINT" in classes:
        system = dict(crs.named()).get("wkt") if (crs := node.attributes.get("crs")) else None
        degrees = system and str(system.values[0]).startswith("GEOG")
        for axis, key in enumerate(("lon", "lat") if degrees else ("x", "y")):
            yield key, pd.Series([point.values[axis] for point in node.values], dtype=float)
    elif _lists_answers(node):
        answers = (map(str, _vector(item).dropna()) for item in node.values)
        yield name, pd.Series(["; ".join(a.removesuffix(".0") for a in row) for row in answers])
    else:
        warn(f"column {name!r} is left out: it holds shapes or other objects, not values")


def _lists_answers(node: Node) -> bool:
    plain = all(item.kind in (*_ATOMIC, "NILVALUE") for item in node.values)
    return node.kind == "VEC" and plain and "sfc" not in node.get("class")


def _vector(node: Node) -> pd.Series:
    classes = node.get("class")
    if node.kind not in ("LGL", "INT"):
        column = pd.Series(node.values, dtype="str" if node.kind == "STR" else None)
    else:
        column = pd.Series(
            np.ma.getdata(node.values), dtype="boolean" if node.kind == "LGL" else "Int64"
        )
        column = column.mask(np.ma.getmaskarray(node.values))
    if "factor" in classes:
        levels = node.get("levels")
        codes = column.fillna(0).to_numpy(int) - 1
        factor = pd.Categorical.from_codes(codes, range(len(levels)), "ordered" in classes)
        return relabel(pd.Series(factor), levels)
    if "integer64" in classes:  # the bits of a double, of which the lowest integer is NA
        whole = column.to_numpy().view("int64")
        return pd.Series(pd.arrays.IntegerArray(whole.copy(), whole == np.iinfo("int64").min))
    if {"Date", "POSIXct", "difftime"} & set(classes):
        unit = "days" if "Date" in classes else (node.get("units") or ["secs"])[0]
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            micro = np.rint(column.to_numpy(float, na_value=np.nan) * SECONDS_BY_UNIT[unit] * 1e6)
        spans = pd.Series(np.where(np.isfinite(micro), micro, np.nan).astype("m8[us]"))
        if "difftime" in classes:
            return spans
        times = spans + np.datetime64(0, "us")
        return (
            times
            if "Date" in classes
            else times.dt.tz_localize("UTC").dt.tz_convert(_zone(node) or "UTC")
        )
    if declared := node.get("na_values"):
        column = column.mask(column.isin(declared))
    if declared := node.get("na_range"):
        column = column.mask(column.between(*declared).fillna(False))
    labels = node.attributes.get("labels") or node.attributes.get("value.labels")
    if labels and labels.kind in _ATOMIC and labels.get("names"):
        codes = _vector(labels) if node.kind == "STR" else pd.to_numeric(_vector(labels))
        named = zip(codes, labels.get("names"), strict=True)
        return with_labels(column, {code: label for code, label in named if pd.notna(code)})
    return column


def _clock_times(node: Node) -> pd.Series:
    field = pd.DataFrame({key: _vector(part) for key, part in node.named() if part.kind != "STR"})
    field = field.astype(float)
    day = {"year": field["year"] + 1900, "month": field["mon"] + 1, "day": field["mday"]}
    seconds = field["hour"] * 3600 + field["min"] * 60 + field["sec"]
    times = pd.to_datetime(pd.DataFrame(day)) + pd.to_timedelta(seconds, unit="s").dt.round("us")
    summer = (field["isdst"] > 0).to_numpy()
    return times.dt.as_unit("us").dt.tz_localize(_zone(node), summer, "shift_forward")


def _zone(node: Node) -> zoneinfo.ZoneInfo | None:
    try:
        return zoneinfo.ZoneInfo(node.get("tzone")[0])
    except (LookupError, ValueError, TypeError):  # none, the writer's own, or one such as UTC+3
        return None
