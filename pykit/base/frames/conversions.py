"""Columns of text as the numbers or logicals that R reads in them."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|0x[0-9a-f]+|inf|infinity|nan)$"
_LOGICAL, _TRUE = ("T", "F", "TRUE", "FALSE"), ("T", "TRUE")
TRUE_WORDS, FALSE_WORDS = ("T", "TRUE", "true", "True"), ("F", "FALSE", "false", "False")
_SAMPLE = 50


def as_numbers(cells: pd.Series, dec: str = ".") -> pd.Series | None:
    """The cells as numbers, a blank one as missing; None if any is not a number."""
    if len(cells) > _SAMPLE and as_numbers(cells.iloc[:_SAMPLE], dec) is None:
        return None
    if dec != ".":
        if cells.str.contains(".", regex=False).any():
            return None
        cells = cells.str.replace(dec, ".")
    try:
        text = pc.ascii_trim_whitespace(pa.array(cells, pa.large_string()))
    except UnicodeEncodeError:
        return None
    text = pc.if_else(pc.equal(text, ""), None, text)
    if pc.all(pc.match_substring_regex(text, _NUMBER)).as_py() is False:
        return None
    for kind in (pa.int32(), pa.float64()):
        with contextlib.suppress(pa.ArrowInvalid):
            numbers = text.cast(kind).to_numpy(zero_copy_only=False)
            return pd.Series(numbers.astype(int if numbers.dtype.kind == "i" else float))
    return pd.Series([_number(cell) for cell in text.to_pylist()], dtype=float)


def _number(cell: str | None) -> float:
    return np.nan if cell is None else float.fromhex(cell) if "x" in cell.lower() else float(cell)


def as_logicals(
    cells: pd.Series, words: Sequence[str] = _LOGICAL, true: Sequence[str] = _TRUE
) -> pd.Series | None:
    """The cells as logicals, a blank one as missing; None if any is not among `words`."""
    for part in (cells.iloc[:_SAMPLE], cells):
        missing = part.isna() | (part.str.strip() == "")
        if not (missing | part.isin(words)).all():
            return None
    values = cells.isin(true)
    return values.astype("boolean").mask(missing) if missing.any() else values


def converted(cells: pd.Series, dec: str = ".") -> pd.Series:
    """Text as logicals or as numbers, if all of it reads so."""
    found = as_logicals(cells)
    found = as_numbers(cells, dec) if found is None else found
    return cells if found is None else found
