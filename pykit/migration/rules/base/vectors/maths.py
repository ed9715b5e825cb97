"""Functions of each number, and summaries of many."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.base.operators import as_number, by_position, where_true
from pykit.migration.rules.shared.integers import is_integer
from pykit.migration.rules.shared.operands import (
    in_loop,
    is_cautious,
    is_numeric,
    is_plain,
    is_two_way,
    may_be_caught,
    needs_exact_sums,
)
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import Code, as_list, is_literal, literal
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, math, np, py, special
from pykit.migration.translate.rule import rule

_SAME_NAME = (
    *("sqrt", "exp", "expm1", "log2", "log10", "log1p", "floor", "trunc", "sign"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
)
_IN_MATH = ("sqrt", "exp", "log", "floor", "ceil", "sin", "cos")
_OF_EACH = {
    **{name: getattr(np, name) for name in _SAME_NAME},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _SAME_NAME[-6:]},
    "ceiling": np.ceil,
    "Re": np.real,
    "Im": np.imag,
    "Mod": np.abs,
    "Arg": np.angle,
    "Conj": np.conj,
    "gamma": special.gamma,
    "lgamma": special.gammaln,
    "digamma": special.digamma,
}


def _is_number_like(x: Code) -> bool:
    return is_plain(x) and not holds(x, "TCMm") and not (kinds.is_list(x) or kinds.is_dict(x))


def _of_each(function: Code) -> Callable[..., Code | None]:
    def translated(x: Code) -> Code | None:
        # Simulations call these on single numbers, where NumPy is slow.
        name = repr(function).removeprefix("np.")
        is_plain_number = kinds.is_number(x) and is_complete(x) and not is_cautious()
        # Python's own raise an error where R's give NaN or -Inf.
        if is_plain_number and name in ("sqrt", "log") and bounds(x).floor <= 0:
            is_plain_number = in_loop() and not kinds.is_whole(x)
        is_plain_number &= is_literal(x) or not may_be_caught()
        # A count may be 0, by which Python's own floats refuse to divide.
        if name in _IN_MATH and is_plain_number and bounds(x)[:2] != (1, float("inf")):
            return getattr(math, name)(x)
        return function(as_number(x)) if _is_number_like(x) else None

    return translated


def _of_two(function: Code, a: Code, b: Code) -> Code | None:
    if not (_is_number_like(a) and _is_number_like(b)):
        return None
    return function(*(by_position(a, b) or (base.recycle(a, b), base.recycle(b, a))))


for _name, _function in _OF_EACH.items():
    rule(f"base::{_name}")(_of_each(_function))
rule("base::atan2")(lambda y, x: _of_two(np.arctan2, y, x))
rule("base::beta")(lambda a, b: _of_two(special.beta, a, b))
rule("base::lbeta")(lambda a, b: _of_two(special.betaln, a, b))
rule("base::choose")(lambda n, k: _of_two(base.choose, n, k))
rule("base::factorial")(lambda x: special.gamma(x + 1) if _is_number_like(x) else None)
rule("base::lfactorial")(lambda x: special.gammaln(x + 1) if _is_number_like(x) else None)
rule("base::trigamma")(lambda x: special.polygamma(1, x) if is_numeric(x) else None)


@rule("base::abs")
def absolute(x: Code) -> Code | None:
    if not (_is_number_like(x) or holds(x, "m")):
        return None
    return py.abs(as_number(x))


@rule("base::log")
def log(x: Code, base: Code | None = None) -> Code | None:
    if not _is_number_like(x):
        return None
    if base is None:
        return _of_each(np.log)(x)
    if is_literal(base) and literal(base) in (2, 10):
        return getattr(np, f"log{literal(base)}")(as_number(x))
    return np.log(as_number(x)) / np.log(base) if is_scalar(base) else None


@rule("base::round")
def round_(x: Code, digits: Code | None = None) -> Code | None:
    if not _is_number_like(x):
        return None
    if is_numeric(x) and (digits is None or repr(digits) == "0"):
        return np.round(x)
    return base.round(x) if digits is None else base.round(x, digits)


def _running(name: str, step: Code) -> Callable[..., Code | None]:
    def translated(x: Code) -> Code | None:
        if name == "cumsum" and kinds.is_vector(x) and is_numeric(x) and is_integer(x):
            return base.cumsum_integers(x)
        # R adds in extended precision, which decides tests such as ``cumsum(p) >= 0.8``.
        is_exact = name in ("cummin", "cummax") or (
            name == "cumsum" and (is_complete(x) or holds(x, "iu"))
        )
        if is_exact and name == "cumsum" and is_numeric(x) and kinds.is_array(x):
            return np.cumsum(x)
        if is_exact and kinds.is_series(x) and is_numeric(x):
            return getattr(x, name)(skipna=False)
        if not _is_number_like(x):
            return None
        return base.accumulate(base.as_vector(x) if kinds.is_named_matrix(x) else x, step)

    return translated


for _name, _step in {
    "sum": np.add,
    "prod": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}.items():
    rule(f"base::cum{_name}")(_running(f"cum{_name}", _step))


@rule("base::diff")
def diff(x: Code, lag: Code | None = None, differences: Code | None = None) -> Code | None:
    if lag is None and differences is None and kinds.is_array(x) and is_numeric(x):
        return np.diff(x)
    usable = is_plain(x) and not kinds.is_data_frame(x)
    return base.diff(x, lag=lag, differences=differences) if usable else None


def _summary(method: str, x: Code, na_rm: Any) -> Code | None:
    """pandas' or NumPy's own summary of a vector of numbers, if that is what `x` is."""
    if not is_literal(na_rm) or not (is_numeric(x) or (holds(x, "b") and is_complete(x))):
        return None
    if needs_exact_sums() and holds(x, "iuf") and method != "median":
        return None
    if kinds.is_series(x):
        return getattr(x, method)(skipna=None if na_rm or holds(x, "b") else False)
    if not (kinds.is_array(x) or kinds.is_matrix(x)):
        return None
    ddof = 1 if method in ("std", "var") else None
    if na_rm and not holds(x, "b"):
        return getattr(np, f"nan{method}")(x, ddof=ddof)
    return np.median(x) if method == "median" else getattr(x, method)(ddof=ddof)


def _or_general(found: Code | None, function: Code, *operands: Code, **options: Any) -> Code | None:
    if found is not None or not all(map(is_plain, operands)):
        return found
    return function(*operands, **{k: v for k, v in options.items() if v is not False})


@rule("base::sum")
def sum_(*values: Code, na_rm: Code | bool = False) -> Code | None:
    if len(values) != 1:
        return _or_general(None, base.sum, *values, na_rm=na_rm) if values else None
    (x,) = values
    if holds(x, "b") and kinds.is_vector(x) and is_literal(na_rm) and na_rm:
        return where_true(x).sum()
    return _or_general(_summary("sum", x, na_rm), base.sum, x, na_rm=na_rm)


@rule("base::mean")
def mean(
    x: Code, trim: Code | None = None, na_rm: Code | bool = False, **idle: Syntax
) -> Code | None:
    """R passes over other arguments, such as a misspelt `na.rm`."""
    if kinds.is_data_frame(x) or kinds.is_list(x) or kinds.is_dict(x):
        return None
    plain = _summary("mean", x, na_rm) if trim is None else None
    return _or_general(plain, base.mean, x, trim=trim, na_rm=na_rm)


@rule("stats::median")
def median(x: Code, na_rm: Code | bool = False, **idle: Syntax) -> Code | None:
    return _or_general(_summary("median", x, na_rm), base.median, x, na_rm=na_rm)


@rule("stats::sd")
def sd(x: Code, na_rm: Code | bool = False) -> Code | None:
    return _or_general(_summary("std", x, na_rm), base.sd, x, na_rm=na_rm)


@rule("stats::var")
def var(
    x: Code, y: Code | None = None, na_rm: Code | bool = False, use: Code | None = None
) -> Code | None:
    plain = _summary("var", x, na_rm) if y is None and use is None and not is_two_way(x) else None
    use = use if use is not None else "na.or.complete" if na_rm else None  # type: ignore[assignment]
    return _or_general(plain, base.cov, x, *([] if y is None else [y]), use=use)


def _extreme(name: str) -> Callable[..., Code | None]:
    def translated(*values: Code, na_rm: Code | bool = False) -> Code | None:
        plain = None
        if values and all(is_numeric(x) and is_complete(x) for x in values):
            if len(values) > 1 and all(map(is_scalar, values)):
                plain = getattr(py, name)(*values)
            elif len(values) == 1 and is_literal(values[0]) and not is_scalar(values[0]):
                plain = getattr(py, name)(as_list(values[0]))
            elif len(values) == 1 and (kinds.is_vector(values[0]) or kinds.is_matrix(values[0])):
                is_sure = not (is_cautious() or kinds.is_series(values[0]))
                plain = getattr(values[0], name)() if is_sure else None
        return _or_general(plain, getattr(base, name), *values, na_rm=na_rm)

    return translated


def _parallel(plain: Code, general: Code) -> Callable[..., Code | None]:
    def translated(*values: Code, na_rm: Code | bool = False) -> Code | None:
        pair = by_position(*values) if len(values) == 2 and all(map(is_numeric, values)) else None
        found = plain(*pair) if pair and na_rm is False else None
        return _or_general(found, general, *values, na_rm=na_rm)

    return translated


def _whether(method: str) -> Callable[..., Code | None]:
    def translated(*tests: Code, na_rm: Code | bool = False) -> Code | None:
        sure = len(tests) == 1 and kinds.is_vector(tests[0]) and is_complete(tests[0])
        plain = getattr(tests[0], method)() if sure and holds(tests[0], "b") else None
        return _or_general(plain, getattr(base, f"{method}_true"), *tests, na_rm=na_rm)

    return translated


for _name in ("min", "max"):
    rule(f"base::{_name}")(_extreme(_name))
    rule(f"base::p{_name}")(_parallel(getattr(np, f"{_name}imum"), getattr(base, f"p{_name}")))
for _name in ("any", "all"):
    rule(f"base::{_name}")(_whether(_name))
direct("base::signif", "signif", unnamed=2)
direct("base::prod", "prod")
direct("base::range", "range")
direct("stats::quantile", "quantile", unnamed=2)
direct("stats::IQR", "iqr")
direct("stats::mad", "mad")
direct("stats::fivenum", "fivenum")
direct("stats::weighted.mean", "weighted_mean", unnamed=2)
direct("stats::cor", "cor", unnamed=2)
direct("stats::cov", "cov", unnamed=2)
direct("stats::cov2cor", "cov2cor")
direct("stats::mahalanobis", "mahalanobis")

kinds.KEEPS_COMPLETE |= {f"np.{name}" for name in ("round", "ceil", "trunc", "sign", "sin", "cos")}
kinds.KEEPS_COMPLETE |= {"np.minimum", "np.maximum", "np.diff", "min", "max", "float"}
kinds.KEEPS_COMPLETE |= {"base.sum", "base.min", "base.max", "base.round", "base.range"}
kinds.KEEPS_COMPLETE |= {"np.sqrt", "np.log", "np.median", *(f"math.{name}" for name in _IN_MATH)}
