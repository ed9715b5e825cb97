"""Dates and times written as text, parsed a whole column at a time."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.io.values import all_match, count, keep, matches

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
NO_TIME = np.datetime64("NaT", "us")

_MONTHS = pa.array(
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
)
_ISO = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_OFFSET = (
    r"\s*(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?: [A-Z]{2,3}T)?"  # a name such as CST fits several zones, so the clock stands as written
)
_DATE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/.年 ]) ?"
    r"(?P<b>\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/.,月 ] ?(?P<c>\d{1,4})日?"
)
_CLOCK = (
    r"(?:[T\s,_]*?[T\s_](?P<early>上午|下午)? ?(?P<hour>\d\d?)[:.时](?P<minute>\d\d?)分?"
    r"(?:[:.]?(?P<second>\d\d?(?:[.,]\d+)?)秒?)?[\s\x{202f}\x{a0}]*(?P<late>[ap]\.?m\.?)?"
    f"{_OFFSET})?$"
)
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[T _]?(\d\d):?(\d\d):?(\d\d)?"
_YEAR_LAST = r"^(?P<a>\d\d?)(?P<mark>[-/. ])(?P<b>\d\d?)[-/. ](?P<c>\d{4}|\d\d)(?:\D|$)"


class AmbiguousDates(InputError):
    """Nothing in the dates tells the day from the month."""


def parse_iso(texts: pa.Array) -> tuple[np.ndarray, np.ndarray] | None:
    """As `parse_clocks` but at Arrow's speed, if all are ISO times with offsets of one length."""
    head = texts.slice(0, 100).drop_null()
    if not len(head) or not all_match(head, _ISO):
        return None
    offsets = np.broadcast_to(np.nan, len(texts))
    if size := len(re.sub(_ISO, "", head[0].as_py())):
        endings = pc.utf8_slice_codeunits(texts, -size).dictionary_encode(null_encoding="encode")
        known = _offsets(_fields(endings.dictionary, f"^{_OFFSET}$"))
        if np.isnan(known).sum() > endings.dictionary.null_count:
            return None
        offsets, texts = known[endings.indices], pc.utf8_slice_codeunits(texts, 0, -size)
    try:
        return texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False), offsets
    except pa.ArrowInvalid:
        return None


def parse_clocks(texts: pa.Array, order: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each text's clock time, NaT if unreadable, and its offset in minutes, NaN if it has none."""
    # A month of trips has 31 dates and 86,400 times of day, so the two halves are parsed apart.
    separator = "T" if count(matches(texts.slice(0, 100), r"\dT\d")) else " "
    halves = pc.split_pattern(texts, separator, max_splits=1)
    has_both = pc.equal(pc.list_value_length(halves), 2)
    halves = keep(halves, has_both)
    dates, _ = _parse_distinct(pc.list_element(halves, 0), order)
    times, offsets = _parse_distinct(pc.list_element(halves, 1), order, prefix="1970-01-01 ")
    clocks = dates + (times - np.datetime64("1970-01-01"))
    if len(others := np.flatnonzero(np.isnat(clocks))):
        clocks[others], offsets[others] = _parse_distinct(texts.take(others), order)
    return clocks, offsets


def _parse_distinct(
    texts: pa.Array, order: str | None, prefix: str = ""
) -> tuple[np.ndarray, np.ndarray]:
    encoded = texts.dictionary_encode(null_encoding="encode")
    clocks, offsets = _parse(pc.utf8_replace_slice(encoded.dictionary, 0, 0, prefix), order)
    codes = encoded.indices.to_numpy()
    return clocks[codes], offsets[codes]


def _parse(texts: pa.Array, order: str | None) -> tuple[np.ndarray, np.ndarray]:
    if count(matches(texts, r"^\d{8}")):
        texts = pc.replace_substring_regex(texts, _COMPACT, r"\1-\2-\3 \4:\5:\6")
        texts = pc.replace_substring_regex(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
        texts = pc.replace_substring_regex(texts, ":$", "")
    field = _fields(texts, _DATE + _CLOCK)
    year, month, day = _calendar_date(field, order)
    hour, minute = (np.nan_to_num(_numbers(field[name])) for name in ("hour", "minute"))
    second = np.nan_to_num(_numbers(pc.replace_substring(field["second"], ",", ".")))
    morning = _flags(field["late"], "(?i)^a") | _flags(field["early"], "上")
    afternoon = _flags(field["late"], "(?i)^p") | _flags(field["early"], "下")
    hour = np.where(morning & (hour == 12), 0, np.where(afternoon & (hour < 12), hour + 12, hour))
    seconds = hour * 3600 + minute * 60 + second

    valid = (month >= 1) & (month <= 12) & (day >= 1) & (year >= 1000)
    valid &= (minute < 60) & (second < 61) & (seconds <= 86_400)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("M8[M]")
    dates = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("int64")
    valid &= dates.astype("M8[M]") == months
    clocks = dates + np.rint(seconds * 1e6).astype("int64").astype("m8[us]")
    return np.where(valid, clocks, NO_TIME), _offsets(field)


def parse_with_format(texts: pa.Array, date_format: str) -> tuple[np.ndarray, np.ndarray]:
    """As `parse_clocks`, by a strftime format. Other cells follow its order of day and month."""
    clocks, offsets = parse_clocks(texts, order_in(date_format))
    if "%z" not in date_format.lower():
        try:
            stated = pd.to_datetime(texts.to_pandas(), format=date_format, errors="coerce")
        except ValueError as error:
            raise InputError(f"--date-format {date_format!r} is not valid: {error}") from None
        clocks = np.where(stated.isna(), clocks, stated.to_numpy("M8[us]"))
    return clocks, offsets


def order_in(date_format: str) -> str:
    day, month, year = (date_format.lower().find(f"%{code}") for code in "dmy")
    if 0 <= year < month < day:
        return YEAR_FIRST
    return DAY_FIRST if day < month else MONTH_FIRST


def order_of(texts: pa.Array, name: str) -> str | None:
    """The order that dates such as 13/08/2020 prove; None where no date needs one."""
    dates = pc.unique(pc.utf8_slice_codeunits(texts, 0, 11))
    dates = dates.filter(matches(dates, _YEAR_LAST))
    if not len(dates):
        return None
    a, mark, b, c = pc.extract_regex(dates, _YEAR_LAST).flatten()
    first, second, last = _numbers(a), _numbers(b), _numbers(c)
    example = dates[0].as_py().split(" ")[0] if mark[0].as_py() != " " else dates[0].as_py()
    day_first = (first > 12) & (first <= 31) & (second <= 12)
    month_first = (second > 12) & (second <= 31) & (first <= 12)
    if last.max() <= 31 and len(set(first)) == 1 and len(set(last)) > 1:
        raise AmbiguousDates(
            f"the year of {example} in column {name!r} could be first or last; "
            "give --date-format, such as '%y/%m/%d %H:%M'"
        )
    if day_first.any() and month_first.any():
        raise InputError(
            f"column {name!r} mixes day-first dates ({dates[day_first.argmax()].as_py().strip()}) "
            f"and month-first dates ({dates[month_first.argmax()].as_py().strip()}); correct them, "
            f"or choose with --date-format {DAY_FIRST} or {MONTH_FIRST}"
        )
    if month_first.any():
        return MONTH_FIRST
    if day_first.any() or _flags(mark, r"\.").all():  # nobody puts the month first with points
        return DAY_FIRST
    if (first == second).all():
        return None
    raise AmbiguousDates(
        f"{example} in column {name!r} could be day/month or month/day, as no day is above 12; "
        f"give --date-format {DAY_FIRST} or --date-format {MONTH_FIRST}"
    )


def _fields(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    parts = pc.extract_regex(texts, pattern)
    return dict(zip(parts.type.names, parts.flatten(), strict=True))


def _calendar_date(field: dict[str, pa.Array], order: str | None) -> tuple[np.ndarray, ...]:
    a, b, c = (_numbers(field[name]) for name in "abc")
    a_named, b_named = np.isnan(a), np.isnan(b)
    a = np.where(a_named, _month_numbers(field["a"]), a)
    b = np.where(b_named, _month_numbers(field["b"]), b)
    year_first = (a > 31) | ((order == YEAR_FIRST) & (c <= 31) & ~a_named)
    month_first = ~year_first & (a_named | (~b_named & (order == MONTH_FIRST)))
    year = np.where(year_first, a, c)
    year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))
    return year, np.where(month_first, a, b), np.where(year_first, c, np.where(month_first, b, a))


def _offsets(field: dict[str, pa.Array]) -> np.ndarray:
    size = _numbers(field["hours"]) * 60 + np.nan_to_num(_numbers(field["minutes"]))
    size = np.where(np.isnan(size) & _flags(field["utc"], "."), 0, size)
    return np.where(_flags(field["sign"], "-"), -size, size)


def _month_numbers(texts: pa.Array) -> np.ndarray:
    short = pc.ascii_lower(pc.utf8_slice_codeunits(texts, 0, 3))
    return pc.index_in(short, _MONTHS.cast(short.type)).to_numpy(zero_copy_only=False) + 1.0


def _numbers(texts: pa.Array) -> np.ndarray:
    digits = keep(texts, pc.ascii_is_decimal(pc.utf8_slice_codeunits(texts, 0, 1)))
    return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _flags(texts: pa.Array, pattern: str) -> np.ndarray:
    return matches(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def may_need_order(texts: pa.Array) -> bool:
    return count(matches(texts, _YEAR_LAST)) > 0
