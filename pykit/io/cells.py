"""Turning columns of text into numbers, truth values and labels, alike for a whole file."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.errors import InputError
from pykit.io.values import PLAIN_NUMBER, count, filled, matches, relabel, to_texts

_SPELLINGS = [
    *("", "NA", "N/A", "N.A.", "<NA>", "NaN", "NaT", "Null", "(null)", "Nil", "None", "Missing"),
    *("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", r"\N", ".", "..", "?"),
    *("-", "--", "–", "—"),
]
MISSING = frozenset(case(word) for word in _SPELLINGS for case in (str, str.lower, str.upper))
# Among labels these can be answers, as in "None, Some, Many".
_ANSWERS = frozenset(word for word in MISSING if word.lower() in ("none", "nil", "missing"))

_GLANCE = 1000  # cells that tell a column of words from one that may hold numbers
_EXACT_INTEGERS = 2**53
_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
_SPACING = " \u00a0\u202f'’"
_CURRENCY = r"^([+-]?)[$€£¥￥]\s*|[\s\x{a0}]*[$€£¥￥元]$"
_NUMERAL = r"(?i)^[+\-−]?[$€£¥￥]?\s*-?[.,]?\d[\d.,\s\x{a0}\x{202f}'’]*(e[+-]?\d+)?[$€£¥￥元]?$"
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_LEADING_ZERO = r"^0\d+$"


def _number_with(mark: str) -> str:
    point, group = re.escape(mark), f"[{_OTHER_MARK[mark]}{_SPACING}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return rf"(?i)^[+-]?({whole}({point}\d*)?|{point}\d+)(e[+-]?\d+)?$"


class CellReader:
    """Types the batches of one table, remembering what the earlier ones settled.

    `delimiter` is that of a text file, which hints at its decimal mark.
    """

    def __init__(self, decimal: str | None = None, delimiter: str | None = None) -> None:
        if decimal is not None and decimal.lower() not in _MARKS:
            raise InputError(f"decimal (--decimal) must be '.' or ','; got {decimal!r}")
        self._stated_mark = _MARKS[decimal.lower()] if decimal else None
        self._delimiter = delimiter
        self._marks: dict[str, str] = {}  # the decimal mark that each column has shown
        self._labels: dict[str, frozenset[str]] = {}  # each text column's spellings of missing
        self._numeric: set[str] = set()
        self._missing_numbers: set[str] = set()  # how this file spells a missing number

    def read(self, batch: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
        """The wanted columns, typed. The other columns only serve as evidence."""
        texts = {name: to_texts(batch[name]) for name in wanted if _is_text(batch[name])}
        if texts and not (self._labels or self._numeric):
            self._survey(batch)
        return pd.DataFrame(
            {
                name: self._column(name, texts[name]) if name in texts else _typed(batch[name])
                for name in wanted
            },
            copy=False,
        )

    def _survey(self, batch: pd.DataFrame) -> None:
        """Learn the file's decimal mark and spellings of missing from its columns of numbers."""
        spread = batch.iloc[:: max(1, len(batch) // _GLANCE)]
        for name, column in spread.items():
            if _is_text(column):
                texts = pc.unique(to_texts(column))
                present = _without(texts, MISSING).drop_null()
                if len(present) and count(matches(present, _NUMERAL)) == len(present):
                    self._missing_numbers |= _spellings_in(texts)
                    self._learn_mark(name, present)

    def _column(self, name: str, texts: pa.Array) -> pd.Series:
        if name in self._labels:
            return _without(texts, self._labels[name]).to_pandas()
        present = _without(texts, MISSING)
        glance = _glance(present)
        if len(glance) and count(matches(glance, r"(?i)^(true|false)$")) == len(glance):
            if count(matches(present, r"(?i)^(true|false)$")) == filled(present):
                return _typed(present.cast(pa.bool_()).to_pandas())
        numerals = count(matches(glance, f"{_NUMERAL}|{PLAIN_NUMBER}"))
        if name in self._numeric or 2 * numerals > len(glance):
            if (numbers := self._numbers(name, present, glance)) is not None:
                self._numeric.add(name)
                return numbers
        missing = self._missing_among_labels(texts, glance)
        if missing == MISSING and not len(glance):
            return pd.Series(np.full(len(texts), np.nan))
        self._labels[name] = missing
        return (present if missing == MISSING else _without(texts, missing)).to_pandas()

    def _missing_among_labels(self, texts: pa.Array, labels: pa.Array) -> frozenset[str]:
        """The spellings that mean missing here: "None" and "NA" can be labels themselves."""
        if not len(labels):
            return MISSING
        found = _spellings_in(texts)
        others_mark_missing = bool(found & {"", "NA"}) or texts.null_count > 0
        answers = _ANSWERS if others_mark_missing else _ANSWERS - self._missing_numbers
        codes = pc.unique(labels)
        if (
            count(matches(codes, r"^[A-Z]{2,5}$")) == len(codes)
            and count(matches(codes, r"^[A-Z]{2}$|^(APAC|EMEA|LATAM)$"))
            and not count(matches(codes, r"^(YES|MALE|TRUE|FALSE)$"))
            and ("" in found or "NA" not in self._missing_numbers)
        ):
            answers |= {"NA"}  # North America or Namibia, among other codes
        return MISSING - (answers & found) if found & answers else MISSING

    def _numbers(self, name: str, texts: pa.Array, glance: pa.Array) -> pd.Series | None:
        """Numbers; or text with the numbers spelled plainly, where a few cells are none."""
        plain = count(matches(glance, PLAIN_NUMBER)) == len(glance)
        self._learn_mark(name, glance)
        if plain and self._marks.get(name) == "." and count(matches(glance, r"\.")):
            try:
                return _floats(texts)
            except pa.ArrowInvalid:
                pass
        if not count(matches(texts, r"[^\d-]|.-|^-$")):
            return self._integers(name, texts)
        bare = pc.replace_substring_regex(pc.replace_substring(texts, "−", "-"), _CURRENCY, r"\1")
        self._learn_mark(name, bare)
        mark = self._mark_for(name, bare)
        readable = pc.or_(
            matches(bare, _number_with(mark)), matches(bare, r"(?i)^[+-]?inf(inity)?$")
        )
        if name not in self._numeric and _has_lists(bare.filter(pc.invert(readable))):
            return None
        spelled = pc.replace_substring_regex(bare, f"[{_OTHER_MARK[mark]}{_SPACING}]|^\\+", "")
        spelled = pc.if_else(readable, pc.replace_substring(spelled, ",", "."), texts)
        if count(readable) < filled(texts):
            mostly = name in self._numeric or 2 * count(readable) > filled(texts)
            return spelled.to_pandas() if mostly else None
        if count(matches(spelled, r"[^\d-]")):
            return _floats(spelled)
        return self._integers(name, spelled)

    def _integers(self, name: str, texts: pa.Array) -> pd.Series | None:
        """Integers with every digit, or None for identifiers that no integer can hold."""
        try:
            integers = texts.cast(pa.int64())
        except pa.ArrowInvalid:
            return texts.to_pandas() if name in self._numeric else None
        if count(matches(texts, _LEADING_ZERO)):
            return texts.to_pandas() if name in self._numeric else None
        return _typed(integers.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get))

    def _learn_mark(self, name: str, texts: pa.Array) -> None:
        if self._stated_mark:
            self._marks[name] = self._stated_mark
        elif name not in self._marks:
            point, comma = (matches(texts, _number_with(mark)) for mark in ".,")
            votes = count(pc.and_not(point, comma)) - count(pc.and_not(comma, point))
            if votes:
                self._marks[name] = "." if votes > 0 else ","

    def _mark_for(self, name: str, texts: pa.Array) -> str:
        """The decimal mark of a column, which may hold only the likes of 1.234 or 1,234."""
        if name in self._marks:
            return self._marks[name]
        doubtful = texts.filter(matches(texts, _EITHER_WAY))
        if not len(doubtful):
            return "."
        example = doubtful[0].as_py()
        seen = example[-4]
        # Decimals are written either all to one length or with no closing zeros.
        some_short = count(matches(texts, r"^[+-]?[1-9]\d{0,2}$")) > 0
        round_thousands = count(matches(doubtful, "00$")) == len(doubtful) > 2
        if len(shown := set(self._marks.values())) == 1:
            mark = shown.pop()
        elif seen == "." and self._delimiter != ";":
            mark = "."
        elif round_thousands or (some_short and count(matches(doubtful, "0$"))):
            mark = _OTHER_MARK[seen]
        elif seen == "," and self._delimiter == ";":
            mark = ","
        else:
            raise InputError(
                f"{example} in column {name!r} could be {example.replace(seen, '')} or a decimal "
                "fraction; name the decimal mark with --decimal point or --decimal comma"
            )
        self._marks[name] = mark
        return mark


def is_missing_or_number(cell: str) -> bool:
    return cell.strip() in MISSING or bool(
        re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", cell.strip())
    )


def _is_text(column: pd.Series) -> bool:
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column)
        return kind in ("string", "mixed", "mixed-integer", "decimal", "date", "time", "empty")
    return pd.api.types.is_string_dtype(column.dtype)


def _typed(column: pd.Series) -> pd.Series:
    """A column that has a type, in the plainest form that keeps its values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.cat.categories)
        stripped = [
            (level.strip() or None) if isinstance(level, str) else level for level in levels
        ]
        return column if stripped == levels else relabel(column, stripped)
    if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
        column = column.convert_dtypes(dtype_backend="numpy_nullable")
    if isinstance(column.dtype, np.dtype) or column.dtype.kind not in "biuf":
        return column
    if not column.hasnans:
        return column.astype(column.dtype.numpy_dtype)
    if column.dtype.kind == "b" or (
        column.dtype.kind != "f" and (column.abs() > _EXACT_INTEGERS).any()
    ):
        return column
    return column.astype(float)


def _floats(texts: pa.Array) -> pd.Series:
    return pd.Series(texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True))


def _glance(texts: pa.Array) -> pa.Array:
    present = texts.drop_null()
    return present.take(np.arange(0, len(present), max(1, len(present) // _GLANCE)))


def _among(texts: pa.Array, spellings: frozenset[str]) -> pa.Array:
    return pc.is_in(texts, pa.array(spellings, texts.type))


def _without(texts: pa.Array, spellings: frozenset[str]) -> pa.Array:
    unwanted = _among(texts, spellings)
    return pc.if_else(unwanted, None, texts) if count(unwanted) else texts


def _spellings_in(texts: pa.Array) -> set[str]:
    return set(pc.unique(texts.filter(_among(texts, MISSING))).to_pylist())


def _has_lists(texts: pa.Array) -> bool:
    """Whether there are multiple choices such as 1,3,4, beside which 1,3 is no fraction."""
    return count(matches(texts, r"^\d{1,2}(, ?\d{1,2})+$")) > 0
