"""Columns of numbers written as text, with either decimal mark."""

from __future__ import annotations

import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.io.values import PLAIN_NUMBER, all_match, count, filled, matches, normalise

_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
_SPACING = " '’"
_DECORATIONS = [
    ("−", "-"),
    (r"^([+(-]?)[$€£¥] ?| ?[$€£¥元%]$", r"\1"),
    (r"^\((\d+[.,][\d.,]+)\)$|^(\d+[.,][\d.,]+)-$", r"-\1\2"),  # negative, to an accountant
]
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_GROUPED_MONEY = r"^[+(-]?[$£¥] ?[1-9]\d{0,2},\d{3}"  # these currencies take a decimal point
_CHOICES = r"^\d{1,2}(, ?\d{1,2})+$"
_INFINITY = r"(?i)^[+-]?inf(inity)?$"


def _number_with(mark: str) -> str:
    point, group = re.escape(mark), f"[{_OTHER_MARK[mark]}{_SPACING}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return rf"(?i)^[+-]?({whole}({point}\d*)?|{point}\d+)(e[+-]?\d+)?$"


def count_numerals(texts: pa.Array) -> int:
    """How many of the texts are numbers in some spelling."""
    if all_match(texts, PLAIN_NUMBER):
        return filled(texts)
    return count(matches(_bare(texts), "|".join((*map(_number_with, ".,"), _INFINITY))))


class NumberReader:
    """Reads the numeric columns of one table, keeping the decimal mark that each has shown.

    `delimiter` is that of a text file, which hints at the mark.
    """

    def __init__(self, decimal: str | None, delimiter: str | None) -> None:
        if decimal is not None and decimal.lower() not in _MARKS:
            raise InputError(f"decimal (--decimal) must be point or comma; got {decimal!r}")
        self._stated = _MARKS[decimal.lower()] if decimal else None
        self._delimiter = delimiter
        self._marks: dict[str, str] = {}
        self.columns: set[str] = set()  # those that have held numbers

    def learn(self, name: str, texts: pa.Array) -> None:
        """Note the column's decimal mark, if these cells show it."""
        if self._stated:
            self._marks[name] = self._stated
        elif name not in self._marks:
            point, comma = (matches(_bare(texts), _number_with(mark)) for mark in ".,")
            if lead := count(pc.and_not(point, comma)) - count(pc.and_not(comma, point)):
                self._marks[name] = "." if lead > 0 else ","

    def read(self, name: str, texts: pa.Array, sample: pa.Array) -> pd.Series | None:
        """Numbers; or text with the numbers spelled plainly, where some cells are none.

        None for a column of identifiers or labels.
        """
        numbers = self._read(name, texts, sample)
        if numbers is not None:
            self.columns.add(name)
        elif name in self.columns:
            return texts.to_pandas()
        return numbers

    def _read(self, name: str, texts: pa.Array, sample: pa.Array) -> pd.Series | None:
        if self._marks.get(name) == "." and count(matches(sample, r"\.")):
            if all_match(sample, PLAIN_NUMBER):
                with suppress(pa.ArrowInvalid):
                    return _floats(texts)
        elif all_match(texts, r"^-?\d+$"):
            return _integers(texts)
        bare = _bare(texts)
        self.learn(name, bare)
        if bare is not texts and count(matches(texts, _GROUPED_MONEY)):
            self._marks.setdefault(name, ".")
        mark = self._marks.get(name) or self._settle(name, bare)
        readable = matches(bare, f"{_number_with(mark)}|{_INFINITY}")
        if name not in self.columns and mark == "," and self._holds_choices(bare, readable):
            del self._marks[name]
            return None
        plain = pc.replace_substring_regex(bare, rf"[{_OTHER_MARK[mark]}{_SPACING}]|^\+", "")
        plain = pc.if_else(readable, pc.replace_substring(plain, ",", "."), texts)
        if count(readable) < filled(texts):
            mostly = name in self.columns or 2 * count(readable) > filled(texts)
            return plain.to_pandas() if mostly else None
        return _integers(plain) if all_match(plain, r"^-?\d+$") else _floats(plain)

    def _holds_choices(self, texts: pa.Array, readable: pa.Array) -> bool:
        """Whether 1,3 is two answers: it is beside 1,3,4, or where fractions have points."""
        if "." in self._marks.values() and all_match(texts, rf"{_CHOICES}|^\d{{1,2}}$"):
            return True
        return count(pc.and_not(matches(texts, _CHOICES), readable)) > 0

    def _settle(self, name: str, texts: pa.Array) -> str:
        """The decimal mark of a column with none, or with only the likes of 1.234 or 1,234."""
        doubtful = texts.filter(matches(texts, _EITHER_WAY))
        if not len(doubtful):
            return "."
        example = doubtful[0].as_py()
        seen = example[-4]
        # Fractions are written either all to one length or with no closing zeros.
        uneven = count(matches(texts, r"^[+-]?[1-9]\d{0,2}$")) and count(matches(doubtful, "0$"))
        all_round = len(doubtful) > 2 and all_match(doubtful, "00$")
        if len(elsewhere := set(self._marks.values())) == 1:
            mark = elsewhere.pop()
        elif (seen == ",") == (self._delimiter == ";"):
            mark = seen  # the usual mark for such a file
        elif uneven or all_round:
            mark = _OTHER_MARK[seen]
        else:
            raise InputError(
                f"{example} in column {name!r} could be {example.replace(seen, '')} or a decimal "
                "fraction; name the decimal mark with --decimal point or --decimal comma"
            )
        self._marks[name] = mark
        return mark


def _bare(texts: pa.Array) -> pa.Array:
    """Without signs of currency or per cent, and with plain digits and minus signs."""
    if not count(matches(texts, r"[^\w .,+-]|-$")):
        return texts
    texts = normalise(texts, "NFKC")
    for pattern, replacement in _DECORATIONS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _floats(texts: pa.Array) -> pd.Series:
    numbers = texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    return pd.Series(numbers, copy=False)


def _integers(texts: pa.Array) -> pd.Series | None:
    """Integers with every digit; None for identifiers with leading zeros or too many digits."""
    if count(matches(texts, r"^0\d")):
        return None
    try:
        return texts.cast(pa.int64()).to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    except pa.ArrowInvalid:
        return None
