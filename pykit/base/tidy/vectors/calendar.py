"""The functions of lubridate, on pandas' own dates and times."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import texts_of
from pykit.base.text.strings import month_abb, month_name
from pykit.base.values import flat, floats, in_step, is_one, like, sort_of
from pykit.core.arguments import one_of

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_MONTHS = {n.lower(): at for names in (month_abb, month_name) for at, n in enumerate(names, 1)}
_FIELDS = {
    "y": r"(?P<year>\d{4}|\d{2})",
    "m": rf"(?P<month>1[0-2]|0?[1-9]|{'|'.join(sorted(_MONTHS, key=len, reverse=True))})",
    "d": r"(?P<day>[12]\d|3[01]|0?[1-9])",
    "H": r"(?P<hour>2[0-4]|[01]?\d)",
    "M": r"(?P<minute>[0-5]?\d)",
    "S": r"(?P<second>[0-6]?\d(?:\.\d+)?)",
}
_ENDING = r"\s*(?P<half>[ap]m)?\s*(?:(?P<sign>[-+])(?P<east>\d\d):?(?P<more>\d\d)?)?\D*$"
_PERIODS = {"month": "M", "quarter": "Q", "year": "Y"}
_SPANS = {"second": "s", "minute": "min", "hour": "h", "day": "D"}


def _pattern(order: str) -> str:
    """Fields stand apart, or else run together at their full width."""
    parts = [_FIELDS[order[0]]]
    for letter in order[1:]:
        parts.append(rf"(?:\D+?|(?<=\d\d)(?=\d\d)|(?<=[a-z])|(?=[a-z])){_FIELDS[letter]}")
    return rf"(?i)^\D*?{''.join(parts)}{_ENDING if 'H' in order else r'[^0-9]*$'}"


def parse_date(x: Any, order: str, tz: str | None = None) -> Any:
    """Dates from text whose fields are in an order such as "dmy", or times for "ymdHMS".

    Whatever stands between the fields is passed over. Text that does not fit gives NA.
    """
    codes, distinct = pd.factorize(flat(x))
    fields = pd.Series(texts_of(distinct), dtype="str").str.extract(_pattern(order))
    numbers = fields.apply(pd.to_numeric, errors="coerce").astype(float)
    numbers["month"] = numbers["month"].fillna(fields["month"].str.lower().map(_MONTHS))
    numbers["year"] += (fields["year"].str.len() == 2) * np.where(numbers["year"] < 69, 2000, 1900)
    times = pd.Series(make_date(numbers["year"], numbers["month"], numbers.get("day", 1)))
    if "H" in order:
        half = fields["half"].str.lower()
        hours = numbers["hour"].where(half.isna(), numbers["hour"] % 12 + 12 * (half == "pm"))
        east = (60 * numbers["east"] + numbers["more"].fillna(0)).fillna(0)
        minutes = 60 * hours + numbers.get("minute", 0) - east.where(fields["sign"] != "-", -east)
        seconds = 60 * minutes + numbers.get("second", 0)
        times = (times + pd.to_timedelta(seconds, unit="s")).dt.as_unit("us")
    if "H" in order or tz:
        local = times.dt.tz_localize(tz or "UTC", ambiguous=True, nonexistent="NaT")
        if "sign" in fields:
            local = local.where(
                fields["sign"].isna(), times.dt.tz_localize("UTC").dt.tz_convert(local.dt.tz)
            )
        times = local
    return like(times.array.take(codes, allow_fill=True), x)


def make_date(year: Any = 1970, month: Any = 1, day: Any = 1) -> Any:
    """Dates from their parts; NA where there is no such day."""
    parts, shape = in_step(year, month, day)
    years, months, days = (pd.to_numeric(np.asarray(part), errors="coerce") for part in parts)
    real = (months >= 1) & (months <= 12) & (days >= 1) & ~np.isnan(years)
    starts = np.where(real, (years - 1970) * 12 + months - 1, 0).astype(int).astype("M8[M]")
    dates = starts.astype("M8[D]") + np.where(real, days - 1, 0).astype(int)
    dates[~real | (dates.astype("M8[M]") != starts)] = np.datetime64("NaT")
    return like(pd.array(dates.astype("M8[s]")), shape)


def _times(x: Any) -> pd.DatetimeIndex:
    values = flat(x)
    if sort_of(values) in ("text", "factor"):
        values = pd.to_datetime(np.asarray(values, object), format="ISO8601", errors="coerce")
    return pd.DatetimeIndex(values)


def date_part(x: Any, part: str) -> Any:
    """A field of each date, by pandas' name for it: "year", "day_of_year" and so on."""
    times = _times(x)
    if part == "second":
        return like(floats(times.second + times.microsecond / 1e6), x)
    if part == "week":
        return like(floats((times.day_of_year - 1) // 7 + 1), x)
    if part in ("isoweek", "isoyear"):
        return like(floats(times.isocalendar()[part[3:]]), x)
    return like(floats(getattr(times, part)), x)


def _labelled(numbers: np.ndarray, names: Any, x: Any) -> Any:
    codes = np.nan_to_num(numbers).astype(int) - 1
    labels = pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), ordered=True)
    return labels if is_one(x) else like(labels, x)


def month_label(x: Any, abbr: bool = True) -> Any:
    """The months of dates, or of numbers, as an ordered factor of their names."""
    numbers = floats(x if sort_of(flat(x)) == "number" else date_part(x, "month"))
    return _labelled(numbers, month_abb if abbr else month_name, x)


def weekday(x: Any, label: bool = False, abbr: bool = True, week_start: int = 7) -> Any:
    """The day of the week from 1, or its name. A week starts on Sunday (7) or Monday (1)."""
    numbers = (floats(_times(x).day_of_week) + 1 - week_start) % 7 + 1
    names = [day[:3] if abbr else day for day in np.roll(_DAYS, -int(week_start))]
    return _labelled(numbers, names, x) if label else like(numbers, x)


def floor_date(x: Any, unit: str = "second", week_start: int = 7) -> Any:
    """The start of the second, minute, hour, day, week, month, quarter or year of each time."""
    times = _times(x)
    name, local = unit.removesuffix("s"), times.tz_localize(None)
    if one_of("unit", name, (*_SPANS, "week", *_PERIODS)) in _SPANS:
        starts = local.floor(_SPANS[name])
    elif name == "week":
        starts = local.normalize() - pd.to_timedelta((local.day_of_week + 1 - week_start) % 7, "D")
    else:
        starts = local.to_period(_PERIODS[name]).start_time
    zoned = starts.as_unit(times.unit).tz_localize(times.tz, ambiguous=True, nonexistent="NaT")
    return like(zoned.array, x)


def monthly(start: Any, months: int, end: Any = None, periods: Any = None) -> pd.DatetimeIndex:
    """Dates so many months apart. A day that a month lacks runs over into the next."""
    start = pd.Timestamp(start)
    into_month = pd.DateOffset(days=start.day - 1)
    count = None if periods is None else int(periods)
    firsts = pd.date_range(start - into_month, end, count, pd.DateOffset(months=months))
    dates = firsts + into_month
    return dates if end is None else dates[dates <= end]


def add_months(x: Any, months: Any, roll_back: bool = False) -> Any:
    """So many months later. A day that the month lacks is NA, or with `roll_back` its last."""
    times = _times(x)
    later = times + pd.DateOffset(months=int(months))
    return like((later if roll_back else later.where(later.day == times.day)).array, x)


def calendar_span(start: Any, end: Any, unit: str, roll_back: bool = False) -> Any:
    """The "year"s or "month"s from `start` to `end`: whole ones, and the share of the next.

    An anniversary that a month lacks is the first of the next, or with `roll_back` its last.
    """
    size = 12 if unit == "year" else 1

    def anniversary(time: pd.Timestamp, months: int) -> pd.Timestamp:
        later = time + pd.DateOffset(months=months)
        return later + pd.Timedelta(days=int(later.day != time.day and not roll_back))

    def span(first: Any, last: Any) -> float:
        if pd.isna(first) or pd.isna(last):
            return np.nan
        count = (12 * (last.year - first.year) + last.month - first.month) // size
        marks = [anniversary(first, size * (count + step)) for step in (-1, 0, 1)]
        at = int(marks[1] <= last)
        return count - 1 + at + (last - marks[at]) / (marks[at + 1] - marks[at])

    (starts, ends), shape = in_step(start, end)
    return like(np.array(list(map(span, starts, ends)), float), shape)
