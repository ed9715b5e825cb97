"""Times, however they are written."""

from __future__ import annotations

import zoneinfo
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.core.notices import notify_once
from pykit.core.options import option
from pykit.io import clock_text
from pykit.io.clock_text import DAY_FIRST, MONTH_FIRST, YEAR_FIRST, AmbiguousDates
from pykit.io.values import (
    PLAIN_NUMBER,
    count,
    joined,
    matches,
    to_numbers,
    to_text_chunks,
    to_texts,
)

_ORDERS = (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)
_EXCEL_DAYS = (10_000, 80_000)  # 1927 to 2119
_EXCEL_ZERO = np.datetime64("1899-12-30", "us")
_EPOCH_SECONDS = (1e8, 1e10)  # 1973 to 2286
_COMPACT = r"^(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?$"


def to_times(
    series: pd.Series, *, name: str, date_format: str | None = None, timezone: str | None = None
) -> pd.Series:
    """A column as times to the microsecond, NaT where it is missing or unreadable.

    Times with no offset stay naive clock times, also on daylight-saving days. Those with an
    offset, and epoch times, come back aware in `timezone`; with no `timezone` they are naive
    on the clock in which they are written. `date_format` is a strftime format, "day-first" or
    "month-first". For several batches or columns, get it once from `settle_date_format`.

    Raises `AmbiguousDates`, an `InputError`, if the day cannot be told from the month.

    >>> to_times(pd.Series(["2020-8-1 0:43:00", "8/13/2020 1:05 PM", "soon"]), name="start")
    0   2020-08-01 00:43:00
    1   2020-08-13 13:05:00
    2                   NaT
    dtype: datetime64[us]
    """
    zone = find_zone(timezone)
    if series.dtype.kind == "M":
        times = series.dt.as_unit("us")
        if times.dt.tz is None:
            return times
        if zone is None and str(times.dt.tz) == "UTC":
            _say_utc()
        return times.dt.tz_convert(zone) if zone else times
    clocks, offsets = _read(series, name, date_format)
    times = pd.Series(clocks, index=series.index, name=series.name)
    if offsets is None or np.isnan(offsets).all():
        return times
    if zone is None:
        low, high = np.nanmin(offsets), np.nanmax(offsets)
        if high - low > 60:  # more than daylight saving explains
            raise InputError(
                f"column {name!r} mixes offsets from UTC{low / 60:+g} to UTC{high / 60:+g}; "
                f"name the local zone, such as {option('timezone', 'Asia/Shanghai')}"
            )
        if low == high == 0:
            _say_utc()
        return times
    shifts = np.nan_to_num(offsets).astype("int64").astype("m8[m]")
    aware = (times - shifts).dt.tz_localize("UTC").dt.tz_convert(zone)
    local = np.isnan(offsets) & ~np.isnat(clocks)
    return aware.mask(local, localise(times, zone)) if local.any() else aware


def settle_date_format(columns: Iterable[pd.Series]) -> str | None:
    """One `date_format` for a file, from its time columns batch after batch.

    Pass a generator: it is read only until the order of day and month is proven or shown not
    to matter, which is usually at once. Raises `AmbiguousDates` if it never is.
    """
    doubt, counts = None, pd.Series(dtype=int)
    for column in columns:
        if column.dtype.kind == "O":
            counts = counts.add(clock_text.count_open_dates(to_texts(column)), fill_value=0)
        if counts.empty and column.notna().any():
            return None
        try:
            if order := clock_text.order_of(counts, str(column.name)):
                return order
        except AmbiguousDates as error:
            doubt = error
    if doubt:
        raise doubt
    return None


def join_date_time(dates: pd.Series, clocks: pd.Series) -> pd.Series:
    """One column for `to_times` from a column of dates and one of times of day.

    >>> join_date_time(pd.Series(["2020-08-01"]), pd.Series(["0:43"])).tolist()
    ['2020-08-01 0:43']
    """
    if dates.dtype.kind != "O":
        dates = to_times(dates, name=str(dates.name)).dt.strftime("%Y-%m-%d")
    days = to_texts(dates).to_pandas().str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "", regex=True)
    if clocks.dtype.kind in "iuf":
        values = to_numbers(clocks)
        if (values[np.isfinite(values)] > 1).any() or clocks.dtype.kind != "f":
            raise InputError(f"column {clocks.name!r} holds numbers, not times of day like 08:30")
        clocks = pd.Series(pd.to_timedelta(np.rint(values * 86_400), unit="s"))  # Excel's days
    if clocks.dtype.kind == "m":
        clocks = clocks + pd.Timestamp(0)
    if clocks.dtype.kind == "M":
        clocks = clocks.dt.strftime("%H:%M:%S.%f")
    both = days + " " + to_texts(clocks).to_pandas()
    return both.set_axis(dates.index).rename(dates.name)


def find_zone(timezone: str | None) -> zoneinfo.ZoneInfo | None:
    if timezone is None:
        return None
    try:
        return zoneinfo.ZoneInfo(timezone)
    except (KeyError, ValueError, OSError, TypeError):
        raise InputError(
            f"{option('timezone')} must be a zone's name, such as Asia/Shanghai; got {timezone!r}"
        ) from None


def localise(times: pd.Series, zone: object, summer: bool = True) -> pd.Series:
    return times.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")


def _say_utc() -> None:
    notify_once(f"Times and periods are in UTC. {option('timezone')} puts them on a local clock.")


def _read(
    series: pd.Series, name: str, date_format: str | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Clock times and their offsets from UTC in minutes."""
    stated = date_format is not None and date_format not in _ORDERS
    if stated and "%" not in str(date_format):
        raise InputError(
            f"{option('date_format')} must be {DAY_FIRST}, {MONTH_FIRST} or a format such as "
            f"'%d/%m/%Y %H:%M'; got {date_format!r}"
        )
    first = (series.dropna() if series.head(100).hasnans else series).head(100)
    head = pc.replace_substring_regex(to_texts(first), r"\.0$", "")
    numeric = 2 * count(matches(head, PLAIN_NUMBER)) > len(head)
    run_together = 2 * count(matches(head, _COMPACT)) > len(head) or (
        stated and str(date_format).replace("%", "").isalpha()
    )
    if numeric and not run_together:
        return _from_numbers(to_numbers(series))
    texts = to_text_chunks(series)
    if numeric:
        texts = pc.replace_substring_regex(texts, r"\.0$", "")
    if stated:
        return clock_text.parse_with_format(joined(texts), str(date_format))
    if found := clock_text.parse_iso(texts):
        return found
    texts = joined(texts)
    return clock_text.parse(
        texts, date_format or clock_text.order_of(clock_text.count_open_dates(texts), name)
    )


def _from_numbers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Excel's days, or epoch seconds to nanoseconds, by the size of a typical value."""
    positive = numbers[numbers > 0]
    typical = np.median(positive[:: len(positive) // 1000 + 1]) if len(positive) else 0
    if _EXCEL_DAYS[0] < typical < _EXCEL_DAYS[1]:
        days = np.where((numbers > _EXCEL_DAYS[0]) & (numbers < _EXCEL_DAYS[1]), numbers, np.nan)
        return _EXCEL_ZERO + np.rint(days * 86_400).astype("m8[s]"), None
    low, high = _EPOCH_SECONDS
    for ticks in (1, 1e3, 1e6, 1e9):
        if low < typical / ticks < high:
            sound = (numbers > low * ticks) & (numbers < high * ticks)
            micro = np.rint(np.where(sound, numbers, np.nan) * (1e6 / ticks))
            return micro.astype("m8[us]") + np.datetime64(0, "us"), np.zeros(len(numbers))
    return np.full(len(numbers), np.datetime64("NaT", "us")), None
