"""lubridate."""

from __future__ import annotations

import re
from collections.abc import Callable

from pykit.migration.record.syntax import Call, Constant, Syntax
from pykit.migration.rules.shared.arguments import operand
from pykit.migration.rules.shared.operands import LIKE_ANY
from pykit.migration.rules.shared.twins import direct
from pykit.migration.rules.text.dates import is_time, zone_of
from pykit.migration.rules.tidy.chains import called, exported
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code, is_literal, literal
from pykit.migration.translate.names import base, np, pd
from pykit.migration.translate.rule import match, rule

_FIELDS = {
    **{name: name for name in ("year", "day", "hour", "minute", "second", "quarter")},
    "mday": "day",
    "yday": "day_of_year",
}
_WEEKLY = ("week", "isoweek", "isoyear")
_SPANS = ("weeks", "days", "hours", "minutes", "seconds")
_MONTHS = {"base::months": 1, "lubridate::years": 12}
_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")

LIKE_ANY |= {"parse_date", "make_date", "date_part", "month_label", "weekday", "floor_date"}
LIKE_ANY |= {"add_months"}


def _parsing(order: str) -> Callable[..., Code]:
    def translated(x: Code, *, tz: Code | None = None, quiet: Code | None = None) -> Code:
        return base.parse_date(x, order, tz=tz)

    return translated


for _date in ("ymd", "ydm", "mdy", "dmy", "myd", "dym", "ym", "my"):
    exported(_date, "lubridate")(_parsing(_date))
for _date in ("ymd", "mdy", "dmy"):
    for _time in ("hms", "hm", "h"):
        exported(f"{_date}_{_time}", "lubridate")(_parsing(_date + _time.upper()))


def _field(x: Code, part: str) -> Code | None:
    if not (is_time(x) or kinds.holds(x, "TC")):
        return None
    plain = is_time(x) and kinds.is_series(x) and part not in ("second", *_WEEKLY)
    return getattr(x.dt, part) if plain else base.date_part(x, part)


def _of_field(part: str) -> Callable[..., Code | None]:
    return lambda x: _field(x, part)


for _name, _part in (_FIELDS | {name: name for name in _WEEKLY}).items():
    exported(_name, "lubridate")(_of_field(_part))
for _name in ("year", "month", "mday", "yday", "hour", "minute", "quarter"):
    exported(_name, "data.table")(_of_field(_FIELDS.get(_name, _name)))


@exported("month", "lubridate")
def month(x: Code, label: Code | bool = False, abbr: Code | None = None) -> Code | None:
    return base.month_label(x, abbr=abbr) if label else _field(x, "month")


@exported("as_date date", "lubridate")
def as_date(x: Code, *, format_: Code | None = None) -> Code:
    if format_ is None and kinds.holds(x, "TC"):
        return base.as_date(base.parse_date(base.str_sub(x, 1, 10), "ymd"))
    return base.as_date(x, *([] if format_ is None else [format_]))


@exported("as_datetime", "lubridate")
def as_datetime(x: Code, *, tz: Code | str = "UTC") -> Code:
    if kinds.holds(x, "iuf"):
        x = pd.to_datetime(x, unit="s", utc=True)
    return base.as_time(x, tz=tz)


@exported("floor_date", "lubridate")
def floor_date(x: Code, unit: Code, week_start: Code | None = None) -> Code | None:
    if literal(unit).removesuffix("s") not in _UNITS or not is_time(x):
        return None
    return base.floor_date(x, unit, week_start=week_start)


@exported("parse_date_time", "lubridate")
def parse_date_time(x: Code, orders: Code, tz: Code | str = "UTC") -> Code | None:
    order = re.sub(r"[^a-zA-Z]", "", str(literal(orders))).replace("Y", "y")
    fits = kinds.is_string(orders) and re.fullmatch("(ymd|mdy|dmy)(H|HM|HMS)?", order)
    return base.parse_date(x, order, tz=tz) if fits else None


def _ends(interval: Syntax) -> list[Code] | None:
    if called(interval) not in ("lubridate::interval", "lubridate::%--%"):
        return None
    given, _ = match(interval.arguments, ["start", "end"], ["start", "end"])  # type: ignore[attr-defined]
    ends = [operand(given[name]) for name in ("start", "end") if name in given]
    return ends if len(ends) == 2 and all(map(is_time, ends)) else None


@exported("time_length", "lubridate")
def time_length(x: Syntax, unit: Code | str = "second") -> Code | None:
    return _length(x, literal(unit))


def _length(x: Syntax, unit: str, roll_back: bool | None = None) -> Code | None:
    name = unit.removesuffix("s")
    if not (ends := _ends(x)):
        return None
    if name in ("year", "month"):
        return base.calendar_span(*ends, name, roll_back=roll_back)
    short = {"second": "secs", "minute": "mins"}.get(name, f"{name}s")
    return base.difftime(ends[1], ends[0], short) if name in _UNITS[:5] else None


def _in_periods(whole: bool) -> Callable[..., Code | None]:
    """``interval(a, b) / years(1)``, and its kin."""

    def translated(e1: Syntax, e2: Syntax) -> Code | None:
        unit = called(e2).partition("::")[2]
        if unit not in (*_SPANS, "months", "years") or e2.operands != [Constant(1.0, "double")]:  # type: ignore[attr-defined]
            return None
        if unit == "months" and not whole:
            return None  # lubridate's share of a month follows no rule of the calendar
        found = _length(e1, unit, roll_back=True)
        return np.trunc(found) if whole and found is not None else found

    return translated


rule("base::/", first=True)(_in_periods(False))
rule("base::%/%", first=True)(_in_periods(True))


def _span(unit: str) -> Callable[..., Code]:
    def translated(x: Code | int = 1) -> Code:
        if kinds.is_number(x) and kinds.is_complete(x):
            return pd.Timedelta(**{unit: x})
        return pd.to_timedelta(x, unit="W" if unit == "weeks" else unit)

    return translated


def _moving(sign: str, *, roll_back: bool = False) -> Callable[..., Code | None]:
    """A period is translated only where it is added to a time, or taken from one."""

    def translated(e1: Syntax, e2: Syntax | None = None) -> Code | None:
        name = called(e2) if e2 else ""
        unit = name.removeprefix("lubridate::")
        if not isinstance(e2, Call) or len(e2.arguments) != 1:
            return None
        if unit not in _SPANS and name not in _MONTHS:
            return None
        time, amount = operand(e1), operand(e2.operands[0])
        if not is_time(time) or not kinds.holds(amount, "iuf"):
            return None
        if zone_of(time) not in (None, "UTC"):
            raise NoRule("a period goes by the clock, which in this zone may change")
        if unit in _SPANS:
            return time + _span(unit)(amount) if sign == "+" else time - _span(unit)(amount)
        months = (
            amount
            if _MONTHS[name] == 1
            else (code(12 * literal(amount)) if is_literal(amount) else 12 * amount)
        )
        later = base.add_months(
            time, months if sign == "+" else -months, roll_back=roll_back or None
        )
        return later if kinds.is_number(amount) else None

    return translated


for _sign in "+-":
    rule(f"base::{_sign}", first=True)(_moving(_sign))
    rule(f"lubridate::%m{_sign}%")(_moving(_sign, roll_back=True))
direct("lubridate::wday", "weekday")
direct("lubridate::make_date", "make_date", unnamed=3)
exported("today", "lubridate")(lambda: pd.Timestamp.now().normalize())
exported("now", "lubridate")(lambda: pd.Timestamp.now())
