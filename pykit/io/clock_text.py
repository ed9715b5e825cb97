"""Dates and times written as text. Dates are parsed by one order for a column."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.values import keep

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
_ORDERED = {
    DAY_FIRST: ["%d %m %Y", "%d %m %y"],
    MONTH_FIRST: ["%m %d %Y", "%m %d %y"],
    YEAR_FIRST: ["%y %m %d"],
}
# No text fits two of these formats in different ways.
_DATES = ["%Y %m %d", "%Y%m%d", "%Y %b %d"] + [
    f"{day} {year}" for year in ("%Y", "%y") for day in ("%d %b", "%b %d", "%d %B", "%B %d")
]
_CLOCK = (
    r"^(?P<h>\d\d?):(?P<m>[0-5]?\d)(?::(?P<s>[0-5]?\d|6[01])(?:[:.](?P<f>\d+))?)?"
    r" ?(?P<half>[AP]M)?$"
)
_HALVES = r"^(?P<date>.*?\d)(?:日\s*|[\sT,_]+)(?P<clock>(?:[上下]午 ?)?\d\d?[:.时]\d.*)$"
_COMPACT = r"^(\d{8})[T _]?(\d\d):?(\d\d):?(\d\d)?"
_ZONE = r"(?i)^(?P<clock>.*?)\s*(?P<zone>(?:Z|UTC|GMT)?(?:[+-]\d\d?:?(?:\d\d)?)?)(?: [A-Z]{2,3}T)?$"
_YEAR_LAST = r"^(?P<date>\d\d?[-/. ]\d\d?[-/. ](?:\d{4}|\d\d))(?:\D|$)"


class AmbiguousDates(InputError):
    """The dates do not tell the day from the month."""


def parse(texts: pa.Array, order: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each text's clock time, NaT if unreadable, and its offset in minutes, NaN if it has none."""
    # A month of trips has 31 dates and 86,400 times of day, so the two halves are parsed apart.
    halves = pc.split_pattern(
        pc.replace_substring(texts, "T", " ", max_replacements=1), " ", max_splits=1
    )
    halves = keep(halves, pc.equal(pc.list_value_length(halves), 2))
    times, offsets = _joined(pc.list_element(halves, 0), pc.list_element(halves, 1), order)
    if len(others := np.flatnonzero(np.isnat(times))):
        rest = pc.replace_substring_regex(texts.take(others), _COMPACT, r"\1 \2:\3:\4")
        dates, clocks = pc.extract_regex(rest, _HALVES).flatten()
        midnight = pa.scalar("0:00", rest.type)
        times[others], offsets[others] = _joined(
            pc.coalesce(dates, rest), clocks.fill_null(midnight), order
        )
    return times, offsets


def parse_iso(texts: pa.Array) -> tuple[np.ndarray, np.ndarray] | None:
    """As `parse` at Arrow's speed, if all are ISO times with no offset."""
    try:
        texts[:100].cast(pa.timestamp("us"))  # Arrow is slow to fail on many cells
        times = texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return times, np.broadcast_to(np.nan, len(texts))


def parse_with_format(texts: pa.Array, form: str) -> tuple[np.ndarray, np.ndarray]:
    """As `parse`, by a strftime format. Other cells follow its order of day and month."""
    day, month, year = (form.lower().find(f"%{code}") for code in "dmy")
    order = YEAR_FIRST if 0 <= year < month < day else DAY_FIRST if day < month else MONTH_FIRST
    times, offsets = parse(texts, order)
    if "%z" not in form.lower():
        try:
            stated = _by_formats(texts.to_pandas(), [form])
        except ValueError as error:
            raise InputError(f"{option('date_format', form)} is not valid: {error}") from None
        times = np.where(np.isnat(stated), times, stated)
    return times, offsets


def count_open_dates(texts: pa.Array) -> pd.Series:
    """How often each date occurs whose day, month and year could stand in several orders."""
    starts = pc.value_counts(pc.utf8_slice_codeunits(texts, 0, 11))
    dates = pc.extract_regex(starts.field("values"), _YEAR_LAST).flatten()[0].to_pandas()
    return starts.field("counts").to_pandas().groupby(dates).sum()


def order_of(counts: pd.Series, name: str) -> str | None:
    """The order that `count_open_dates`' dates prove; None where no date needs one."""
    if counts.empty:
        return None
    written, counts = counts.index.to_series().reset_index(drop=True), counts.to_numpy()
    days, months = (_dates(written, order) for order in (DAY_FIRST, MONTH_FIRST))
    first, _, last = (part for _, part in written.str.split(r"\D", expand=True).astype(int).items())
    choose = f"{option('date_format', DAY_FIRST)} or {option('date_format', MONTH_FIRST)}"
    if last.max() <= 31 and first.nunique() == 1 < last.nunique():
        raise AmbiguousDates(
            f"the year of {written[0]} in column {name!r} could be first or last; "
            f"give a format, such as {option('date_format', '%y/%m/%d %H:%M')}"
        )
    only_day, only_month = np.isnat(months) & ~np.isnat(days), np.isnat(days) & ~np.isnat(months)
    if only_day.any() and only_month.any():
        raise InputError(
            f"column {name!r} mixes day-first dates ({written[only_day.argmax()]}) and month-first "
            f"dates ({written[only_month.argmax()]}); correct them, or choose with {choose}"
        )
    order, proof = (MONTH_FIRST, only_month) if only_month.any() else (DAY_FIRST, only_day)
    both = ~np.isnat(days) & ~np.isnat(months)
    if order == DAY_FIRST and written.str.contains(".", regex=False).all():
        return order  # nobody puts the month first with points
    if not (either := both & (days != months)).any():
        return order if proof.any() else None
    reason = "no day is above 12"
    if proof.any():
        # A few dates prove nothing if they would also scatter the rest, since they may be slips.
        proven, other = (days, months) if order == DAY_FIRST else (months, days)
        scatter = np.ptp(proven[both | proof]) - np.ptp(other[both])
        if 4 * counts[proof].sum() > counts[both].sum() or scatter <= np.timedelta64(3, "D"):
            return order
        reason = (
            f"only a few dates such as {written[proof.argmax()]} are {order}, perhaps by a slip"
        )
    at = either.argmax()
    raise AmbiguousDates(
        f"{written[at]} in column {name!r} could be {pd.Timestamp(days[at]):%d %B %Y} or "
        f"{pd.Timestamp(months[at]):%d %B %Y}, as {reason}; give {choose}"
    )


def _joined(dates: pa.Array, clocks: pa.Array, order: str | None) -> tuple[np.ndarray, np.ndarray]:
    encoded = clocks.dictionary_encode(null_encoding="encode")
    spans, offsets = _spans(encoded.dictionary), np.full(len(encoded.dictionary), np.nan)
    if len(others := np.flatnonzero(np.isnat(spans))):
        written, zones = pc.extract_regex(encoded.dictionary.take(others), _ZONE).flatten()
        spans[others], offsets[others] = _spans(_respelled(written)), _once_each(zones, _offsets)
    codes = encoded.indices.to_numpy()
    return _once_each(dates, lambda texts: _dates(texts, order)) + spans[codes], offsets[codes]


def _once_each(texts: pa.Array, read: Callable[[pd.Series], np.ndarray]) -> np.ndarray:
    encoded = texts.dictionary_encode(null_encoding="encode")
    return read(encoded.dictionary.to_pandas().astype("str"))[encoded.indices.to_numpy()]


def _dates(texts: pd.Series, order: str | None) -> np.ndarray:
    texts = texts.str.replace(
        r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(st|nd|rd|th)", r"\2", regex=True
    )
    texts = (
        texts.str.replace(r"[-/.,年月日 ]+", " ", regex=True)
        .str.strip()
        .str.replace("Sept ", "Sep ")
    )
    texts = texts.where(texts.str.contains(r" |^\d{8}$"))
    return _by_formats(texts, _ORDERED[order or DAY_FIRST] + _DATES)


def _respelled(texts: pa.Array) -> pa.Array:
    texts = pc.ascii_upper(texts)
    for old, new in (
        (r"^上午(.*)", r"\1AM"),
        (r"^下午(.*)", r"\1PM"),
        (r"[\s\pZ]|[分秒]$|\.(M)\.?$", r"\1"),
        (r"[.,时分]", ":"),
        (":$", ""),
        (r"^0?0(:.*AM)$", r"12\1"),
    ):
        texts = pc.replace_substring_regex(texts, old, new)
    return pc.replace_substring_regex(texts, "^24(:0+)+$", "24:00")


def _spans(texts: pa.Array) -> np.ndarray:
    """Plainly written times of day, as time since midnight. 24:00 ends the day."""
    *whole, fraction, half = pc.extract_regex(texts, _CLOCK).flatten()
    hours, minutes, seconds, micro = (
        pc.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for digits in (*whole, pc.utf8_rpad(pc.utf8_slice_codeunits(fraction, 0, 6), 6, "0"))
    )
    morning, afternoon = (
        pc.equal(half, word).fill_null(False).to_numpy(zero_copy_only=False)
        for word in ("AM", "PM")
    )
    within = ((minutes * 60 + seconds) * 1e6) + micro
    day_ends = (hours == 24) & (within == 0) & ~afternoon
    valid = np.where(morning, (hours >= 1) & (hours <= 12), (hours < 24) | day_ends)
    hours = hours + 12 * (afternoon & (hours >= 1) & (hours < 12)) - 12 * (morning & (hours == 12))
    return np.where(valid, hours * 3.6e9 + within, np.nan).astype("m8[us]")


def _offsets(zones: pd.Series) -> np.ndarray:
    parts = zones.str.extract(r"([+-])(\d\d?):?(\d\d)?$")
    minutes = parts[1].astype(float) * 60 + parts[2].astype(float).fillna(0)
    minutes = minutes.mask(parts[0] == "-", -minutes)
    return minutes.mask(minutes.isna() & (zones.str.len() > 0), 0).to_numpy()


def _by_formats(texts: pd.Series, formats: Iterable[str]) -> np.ndarray:
    times = np.full(len(texts), np.datetime64("NaT", "us"))
    for form in formats:
        if (left := np.isnat(times) & texts.notna().to_numpy()).any():
            parsed = pd.to_datetime(texts[left], format=form, errors="coerce", cache=False)
            times[left] = parsed.to_numpy("M8[us]")
    return times
