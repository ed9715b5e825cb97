"""Turning columns of text into numbers, truth values and labels, alike for a whole file."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.io.numerals import NumberReader, count_numerals
from pykit.io.values import all_match, count, matches, normalise, relabel, to_texts

_SPELLINGS = [
    *("", "NA", "N/A", "N.A.", "<NA>", "NaN", "NaT", "Null", "(null)", "Nil", "None", "Missing"),
    *("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", r"\N", ".", "..", "?"),
    *("-", "--", "–", "—"),
]
MISSING = frozenset(case(word) for word in _SPELLINGS for case in (str, str.lower, str.upper))
# Among labels these can be answers, as in "None, Some, Many".
_ANSWERS = frozenset(word for word in MISSING if word.lower() in ("none", "nil", "missing"))

_SAMPLED_CELLS = 1000  # enough to tell a column of words from one that may hold numbers
_EXACT_INTEGERS = 2**53
_TRUTH = r"(?i)^(true|false)$"


class CellReader:
    """Types the batches of one table, keeping to what the earlier ones settled."""

    def __init__(self, decimal: str | None = None, delimiter: str | None = None) -> None:
        self._numbers = NumberReader(decimal, delimiter)
        self._labels: dict[str, frozenset[str]] = {}  # each text column's spellings of missing
        self._missing_numbers: set[str] | None = None  # how this file spells a missing number

    def read(self, batch: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
        """The wanted columns, typed. The other columns only serve as evidence."""
        if self._missing_numbers is None:
            self._missing_numbers = self._survey(batch)
        columns = {name: batch[name] for name in wanted}
        for name, column in columns.items():
            typed = self._from_text(name, to_texts(column)) if _is_text(column) else column
            columns[name] = _plainest(typed)
        return pd.DataFrame(columns, copy=False)

    def _survey(self, batch: pd.DataFrame) -> set[str]:
        """Learn decimal marks from the columns of numbers, and return their words for missing."""
        spellings = set()
        for name, column in batch.iloc[:: max(1, len(batch) // _SAMPLED_CELLS)].items():
            if _is_text(column):
                texts = pc.unique(to_texts(column))
                present = _without(texts, MISSING).drop_null()
                if 0 < len(present) == count_numerals(present):
                    spellings |= _spellings_in(texts)
                    self._numbers.learn(name, present)
        return spellings

    def _from_text(self, name: str, texts: pa.Array) -> pd.Series:
        if name not in self._labels:
            present = _without(texts, MISSING)
            sample = _sample(present)
            if not len(sample):
                return pd.Series(np.full(len(texts), np.nan))
            if all_match(sample, _TRUTH) and all_match(present, _TRUTH):
                return present.cast(pa.bool_()).to_pandas()
            numeric = name in self._numbers.columns or 2 * count_numerals(sample) > len(sample)
            if numeric and (numbers := self._numbers.read(name, present, sample)) is not None:
                return numbers
            self._labels[name] = MISSING - self._labels_like_missing(texts, sample)
        return normalise(_without(texts, self._labels[name]), "NFC").to_pandas()

    def _labels_like_missing(self, texts: pa.Array, labels: pa.Array) -> frozenset[str]:
        """Those of "None", "NA" and the like that this column shows to be labels."""
        found = _spellings_in(texts)
        gaps = "" in found or texts.null_count > 0
        # A file that writes None for a missing number writes it for a missing label too.
        used_for_missing = set() if gaps else self._missing_numbers or set()
        answers = _ANSWERS if "NA" in found else _ANSWERS - used_for_missing
        if "NA" not in used_for_missing and _are_place_codes(labels):
            return answers | {"NA"}
        return answers


def _are_place_codes(labels: pa.Array) -> bool:
    """Whether NA would be North America or Namibia among these."""
    return (
        all_match(labels, r"^[A-Z]{2,5}$")
        and count(matches(labels, r"^[A-Z]{2}$|^(APAC|EMEA|LATAM)$")) > 0
        and not count(matches(labels, r"^(YES|MALE)$"))
    )


def _is_text(column: pd.Series) -> bool:
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column)
        return kind in ("string", "mixed", "mixed-integer", "decimal", "date", "time", "empty")
    return pd.api.types.is_string_dtype(column.dtype)


def _plainest(column: pd.Series) -> pd.Series:
    """A column in the plainest type that keeps its values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.cat.categories)
        tidy = [(level.strip() or None) if isinstance(level, str) else level for level in levels]
        return column if tidy == levels else relabel(column, tidy)
    if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
        column = column.convert_dtypes(dtype_backend="numpy_nullable")
    kind = column.dtype.kind
    if isinstance(column.dtype, np.dtype) or kind not in "biuf":
        return column
    if not column.hasnans:
        return column.astype(column.dtype.numpy_dtype)
    if kind == "b" or (kind != "f" and (column.abs() > _EXACT_INTEGERS).any()):
        return column
    return column.astype(float)


def _sample(texts: pa.Array) -> pa.Array:
    present = texts.drop_null()
    return present.take(np.arange(0, len(present), max(1, len(present) // _SAMPLED_CELLS)))


def _among(texts: pa.Array, spellings: frozenset[str]) -> pa.Array:
    return pc.is_in(texts, pa.array(spellings, texts.type))


def _without(texts: pa.Array, spellings: frozenset[str]) -> pa.Array:
    unwanted = _among(texts, spellings)
    return pc.if_else(unwanted, None, texts) if count(unwanted) else texts


def _spellings_in(texts: pa.Array) -> set[str]:
    return set(pc.unique(texts.filter(_among(texts, MISSING))).to_pylist())
