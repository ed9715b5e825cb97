"""R's functions on strings, for any vector."""

from __future__ import annotations

import itertools
import string
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import each_text, leaves, shaped_like, texts_of

letters = np.array(list(string.ascii_lowercase), object)
LETTERS = np.array(list(string.ascii_uppercase), object)
_MONTHS = "January February March April May June July August September October November December"
month_name = np.array(_MONTHS.split(), object)
month_abb = np.array([month[:3] for month in month_name], object)


def nchar(x: Any) -> Any:
    """The number of characters of each element."""
    return each_text(x, len, kind=int)


def toupper(x: Any) -> Any:
    """Each element in capitals."""
    return each_text(x, lambda text: "".join(c if c == "ß" else c.upper() for c in text))


def tolower(x: Any) -> Any:
    """Each element in small letters."""
    return each_text(x, str.lower)


def trimws(x: Any, which: str = "both") -> Any:
    """Each element without the blanks at "both" ends, or on the "left" or the "right"."""
    strip = {"b": str.strip, "l": str.lstrip, "r": str.rstrip}[which[0]]
    return each_text(x, lambda text: strip(text, " \t\r\n"))


def starts_with(x: Any, prefix: str) -> Any:
    """Whether each element starts with `prefix`; NA where it is missing."""
    return _logical(each_text(x, lambda text: text.startswith(prefix), names=False, kind=bool))


def ends_with(x: Any, suffix: str) -> Any:
    """Whether each element ends with `suffix`; NA where it is missing."""
    return _logical(each_text(x, lambda text: text.endswith(suffix), names=False, kind=bool))


def _logical(found: Any) -> Any:
    if np.ndim(found) == 0:
        return found
    return found.astype("boolean") if isinstance(found, pd.Series) else pd.array(found, "boolean")


def substr(x: Any, start: Any, stop: Any = 1_000_000) -> Any:
    """The characters from `start` to `stop`, both counted from 1 and included."""
    rows = zip(texts_of(x), *(itertools.cycle(leaves(n)) for n in (start, stop)), strict=False)
    return shaped_like(x, [_between(*row) for row in rows])


def substring(x: Any, first: Any, last: Any = 1_000_000) -> Any:
    """`substr`, with the strings repeated if there are more bounds."""
    count = max(np.size(first), np.size(last))
    return substr(
        np.resize(np.array(texts_of(x), object), count) if 0 < np.size(x) < count else x,
        first,
        last,
    )


def _between(text: str | None, start: float, stop: float) -> str | None:
    if text is None or pd.isna(start) or pd.isna(stop):
        return None
    return text[max(int(start), 1) - 1 : max(int(stop), 0)]


def strrep(x: Any, times: int) -> Any:
    """Each element repeated."""
    return each_text(x, lambda text: text * int(times))


def chartr(old: str, new: str, x: Any) -> Any:
    """Each character of `old` replaced by the one at its place in `new`."""
    table = str.maketrans(old, new[: len(old)])
    return each_text(x, lambda text: text.translate(table))
