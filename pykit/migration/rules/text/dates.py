"""Dates and times."""

from __future__ import annotations

import ast
import re
from typing import Any

import pandas as pd

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.shared.arguments import chosen, looked_at
from pykit.migration.rules.shared.operands import rows_of
from pykit.migration.translate import kinds, names
from pykit.migration.translate.code import Code, NoRule, code, literal, node_of, plus
from pykit.migration.translate.kinds import holds, is_number, is_scalar, is_series
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, translate, value

_UNITS = {"secs": "seconds", "mins": "minutes", "hours": "hours", "days": "days", "weeks": "weeks"}


def is_time(x: Any) -> bool:
    return isinstance(value(x), pd.Timestamp) or value(x) is pd.NaT or holds(x, "M")


def _is_duration(x: Any) -> bool:
    return isinstance(value(x), pd.Timedelta) or holds(x, "m")


def _times(x: Code) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([value(x)] if is_scalar(x) else value(x)).dropna()


def zone_of(x: Code) -> str | None:
    return None if (zone := _times(x).tz) is None else str(zone)


def _is_date(x: Code) -> bool:
    """As against a time of day, for which R counts in seconds."""
    return zone_of(x) is None and bool(_times(x).is_normalized)


@rule("base::as.Date", "zoo::as.Date")
def as_date(x: Code, format_: Code | None = None, *, origin: Code | None = None) -> Code:
    return base.as_date(x, *([] if format_ is None else [format_]), origin=origin)


@rule("base::as.POSIXct", "base::as.POSIXlt")
def as_time(x: Code, tz: Code | None = None, *, format_: Code | None = None) -> Code | None:
    if holds(x, "iuf"):
        return None
    return base.as_time(x, *([] if format_ is None else [format_]), tz=tz)


@rule("base::strptime")
def strptime(x: Code, format_: Code, tz: Code | None = None) -> Code:
    return base.as_time(x, format_, tz=tz)


@rule("base::format", "base::strftime", "base::as.character", "base::format.Date", first=True)
def format_time(x: Code, format_: Code) -> Code | None:
    if not is_time(x):
        return None
    plain = is_series(x) and not re.search("%[FTDOh]", literal(format_))
    return x.dt.strftime(format_) if plain else base.format_time(x, format_)


@rule("base::weekdays")
def weekdays(x: Code, abbreviate: Any = False) -> Code | None:
    return format_time(x, code("%a" if abbreviate else "%A"))


@rule("base::months")
def months(x: Code, abbreviate: Any = False) -> Code | None:
    return format_time(x, code("%b" if abbreviate else "%B"))


@rule("base::quarters")
def quarters(x: Code) -> Code | None:
    return base.paste0("Q", base.date_part(x, "quarter")) if is_time(x) else None


# The parts of a POSIXlt, each with what R adds to it.
_PARTS = {
    "year": ("year", -1900),
    "mon": ("month", -1),
    "mday": ("day", 0),
    "hour": ("hour", 0),
    "min": ("minute", 0),
    "sec": ("second", 0),
    "yday": ("day_of_year", -1),
}


@rule("base::$", first=True)
def part_of_time(x: Syntax, name: Syntax) -> Code | None:
    if word(name) not in (*_PARTS, "wday") or not is_time(looked_at(x)):
        return None
    if word(name) == "wday":
        return base.weekday(translate(x)) - 1
    part, offset = _PARTS[word(name) or ""]
    return plus(base.date_part(translate(x), part), offset)


@rule("base::cut", first=True)
def cut_times(x: Code, breaks: Code) -> Code | None:
    if not (is_time(x) and _is_date(x) and kinds.is_string(breaks)):
        return None
    unit = literal(breaks).removesuffix("s")
    return base.cut_dates(x, unit) if unit in ("day", "week", "month", "quarter", "year") else None


rule("base::Sys.time")(lambda: names.pd.Timestamp.now())
rule("base::Sys.Date")(lambda: names.pd.Timestamp.now().normalize())


def _span(time: Code, amount: Code) -> Code:
    unit = "days" if _is_date(time) else "seconds"
    return (
        names.pd.Timedelta(**{unit: amount})
        if is_number(amount)
        else names.pd.to_timedelta(amount, unit=unit)
    )


@rule("base::+", first=True)
def later(e1: Code, e2: Code) -> Code | None:
    return e1 + _span(e1, e2) if is_time(e1) and holds(e2, "iuf") else None


@rule("base::-", first=True)
def earlier(e1: Code, e2: Code) -> Code | None:
    if is_time(e1) and is_time(e2):
        return difftime(e1, e2, units=code("days") if _is_date(e1) and _is_date(e2) else None)
    return e1 - _span(e1, e2) if is_time(e1) and holds(e2, "iuf") else None


@rule("base::difftime")
def difftime(time1: Code, time2: Code, *, units: Code | None = None) -> Code | None:
    """A duration does not remember its unit, so the script's last one is taken for it."""
    unit = chosen(units, ("auto", *_UNITS))
    current().script.notes["time unit"] = unit
    if not (is_time(time1) and is_time(time2)):
        return None
    apart = is_series(time1) and is_series(time2) and rows_of(time1) != rows_of(time2)
    return time1 - (time2.array if apart else time2)


@rule("base::as.numeric", "base::as.double", first=True)
def as_number(x: Code, *, units: Code | None = None) -> Code | None:
    if is_time(x) and _is_date(x):
        return base.difftime(x, names.pd.Timestamp(0))
    if not _is_duration(x):
        return None
    unit = (
        current().script.notes.get("time unit") if units is None else chosen(units, tuple(_UNITS))
    )
    if unit in _UNITS:
        return x / names.pd.Timedelta(**{_UNITS[unit]: 1})
    if isinstance(node_of(x), ast.BinOp):
        return base.in_own_unit(x)
    if unit == "auto" or (pd.Series(value(x)).dropna() % pd.Timedelta(days=1)).any():
        raise NoRule("R chooses the unit of a time difference by its size")
    return x / names.pd.Timedelta(days=1)


@rule("base::as.integer", first=True)
def as_whole_number(x: Code, *, units: Code | None = None) -> Code | None:
    return base.as_integer(as_number(x, units=units)) if _is_duration(x) else None


@rule("base::seq", "base::seq.Date", first=True)
def sequence(
    from_: Code, to: Code | None = None, by: Code | None = None, *, length_out: Code | None = None
) -> Code | None:
    if not is_time(from_) or by is None:
        return None
    found = re.fullmatch(r"(\d+)? ?(day|week|month|year)s?|(\d+)", str(literal(by)))
    if not found:
        return None
    count, unit = int(found[1] or found[3] or 1), found[2]
    if unit in ("month", "year"):
        return base.monthly(
            from_, count * (12 if unit == "year" else 1), end=to, periods=length_out
        )
    unit = unit or ("day" if _is_date(from_) else "second")
    step = names.pd.Timedelta(**{f"{unit}s": count})
    if zone_of(from_) in (None, "UTC"):
        return names.pd.date_range(from_, end=to, periods=length_out, freq=step)
    raise NoRule("its steps may cross a change of the clocks")
