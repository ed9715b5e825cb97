"""Regular time series of one variable."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Constant, Syntax
from pykit.migration.rules.base.parts.taking import of_vector
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.shared.arguments import looked_at, unless
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules, call_of, of_base
from pykit.migration.rules.shared.operands import rows_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, code
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import translate, value


@rule("stats::ts")
def ts(
    data: Code, start: Code | None = None, end: Code | None = None, frequency: Code | None = None
) -> Code | None:
    if kinds.is_frame(data) and value(data).shape[1] == 1:
        data = data.iloc[:, 0]
    if not (kinds.is_vector(data) and kinds.holds(data, "iuf")):
        return None
    return base.ts(data, start=as_list(start), end=as_list(end), frequency=unless(frequency, 1))


@rule("stats::as.ts")
def as_ts(x: Code) -> Code | None:
    return x if kinds.is_ts(x) else ts(x)


@rule("stats::is.ts")
def is_ts(x: Code) -> bool | None:
    return kinds.is_ts(x) if kinds.is_known(x) else None


def _on_values(function: str, x: Code) -> Any:
    return by_rules(function, x.to_numpy())


def _of_series(name: str, build: Callable[[Code], Any]) -> None:
    rule(name, first=True)(lambda x: build(x) if kinds.is_ts(x) else None)


for _name in ("frequency", "time", "cycle"):
    _of_series(f"stats::{_name}", getattr(base, _name))
_of_series("stats::start", lambda x: base.period_at(x, 0))
_of_series("stats::end", lambda x: base.period_at(x, -1))
_of_series("stats::deltat", lambda x: 1 / base.frequency(x))
_of_series("base::class", lambda x: code("ts"))
for _name in ("cumsum", "cumprod", "cummax", "cummin", "rev", "sort", "c"):
    _of_series(f"base::{_name}", functools.partial(_on_values, f"base::{_name}"))


@rule("stats::window")
def window(x: Code, start: Code | None = None, end: Code | None = None) -> Code | None:
    return base.window(x, start=as_list(start), end=as_list(end)) if kinds.is_ts(x) else None


@rule("stats::lag")
def lag(x: Code, k: Code | int = 1) -> Code | None:
    return base.earlier(x, k) if kinds.is_ts(x) else None


@rule("stats::aggregate", first=True)
def aggregate(x: Syntax, nfrequency: Syntax | None = None, FUN: Syntax | None = None) -> Any:
    if not kinds.is_ts(series := looked_at(x)):
        return None
    function = Function(FUN or of_base("sum").function).taking(series.to_numpy())
    return base.coarser(translate(x), function, per_unit=nfrequency and translate(nfrequency))


@rule("base::[", first=True)
def part(x: Code, i: Code) -> Code | None:
    return of_vector(x.to_numpy(), i) if kinds.is_ts(x) else None


def _in_common(sign: str) -> Callable[..., Any]:
    """R combines two series over the times that both have."""

    def translated(e1: Code, e2: Code) -> Any:
        if not (kinds.is_ts(e1) and kinds.is_ts(e2)) or rows_of(e1) == rows_of(e2):
            return None
        sides = base.overlap(e1, e2), base.overlap(e2, e1).to_numpy()
        return by_rules(f"base::{sign}", *sides)

    return translated


for _sign in ("+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!="):
    rule(f"base::{_sign}", first=True)(_in_common(_sign))


def _drawing(function: str, *labelled: str) -> Callable[..., Any]:
    """A series is drawn as a line over its times."""

    def translated(x: Syntax, dots: SyntaxPairs) -> Any:
        if not kinds.is_ts(looked_at(x)) or not all(name and name != "y" for name, _ in dots):
            return None
        usual = {"type": "l", "xlab": "Time", "ylab": spelling(x)}
        styles = {name: Constant(usual[name], "character") for name in labelled} | dict(dots)
        series = held(translate(x), "series")
        sides = series.index.to_numpy(), series.to_numpy()
        return evaluated(call_of(function, *sides, dots=list(styles.items())))

    return translated


rule("base::plot", "stats::plot.ts", first=True)(_drawing("base::plot", "type", "xlab", "ylab"))
rule("graphics::lines", first=True)(_drawing("graphics::lines"))
rule("graphics::points", first=True)(_drawing("graphics::points"))
