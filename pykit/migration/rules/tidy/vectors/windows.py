"""dplyr's ranks, neighbours and single elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.shared.arguments import chosen, operand
from pykit.migration.rules.shared.operands import ROW_FOR_ROW, is_numeric, is_plain, whole
from pykit.migration.rules.shared.twins import direct
from pykit.migration.rules.tidy.chains import called, exported, rows_in_hand
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, code, literal
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np, pd, py
from pykit.migration.translate.rule import rule

ROW_FOR_ROW |= {"lag", "lead", "ranks", "percent_rank", "cume_dist", "ntile", "cummean"}
ROW_FOR_ROW |= {"run_numbers", "ffill", "bfill"}
# pandas' running variance is left out: it carries rounding from one window to the next.
_ROLLING = {name: name for name in ("mean", "sum", "min", "max", "median")}


def _is_number_column(x: Code) -> bool:
    return kinds.is_series(x) and is_numeric(x)


def _neighbour(name: str) -> Callable[..., Code | None]:
    def translated(x: Code, n: Code | None = None, default: Code | None = None) -> Code | None:
        if not (kinds.is_vector(x) or kinds.is_scalar(x)):
            return None
        if default is not None or not (kinds.is_series(x) and kinds.holds(x, "iufMTC")):
            return getattr(base, name)(x, n=n, default=default)
        steps = whole(1 if n is None else n)
        return x.shift(-steps) if name == "lead" else x.shift(*[steps] * (n is not None))

    return translated


exported("lag")(_neighbour("lag"))
exported("lead")(_neighbour("lead"))


def _ordered(x: Syntax) -> tuple[Code, bool | None]:
    """The values to rank, and False if they are wanted from the top."""
    falling = called(x) in ("dplyr::desc", "plyr::desc")
    return operand(x.operands[0] if falling else x), False if falling else None  # type: ignore[attr-defined]


def _ranking(method: str) -> Callable[..., Code | None]:
    def translated(x: Syntax | None = None) -> Code | None:
        if x is None:
            return np.arange(1, py.len(rows_in_hand()) + 1)
        values, ascending = _ordered(x)
        if _is_number_column(values):
            return values.rank(method=method, ascending=ascending)
        return None if kinds.is_frame(values) else base.ranks(values, method, ascending=ascending)

    return translated


def _share(function: Code) -> Callable[..., Code]:
    def translated(x: Syntax) -> Code:
        values, ascending = _ordered(x)
        return function(values, ascending=ascending)

    return translated


for _name, _method in {"row_number": "first", "min_rank": "min", "dense_rank": "dense"}.items():
    exported(_name)(_ranking(_method))
exported("percent_rank")(_share(base.percent_rank))
exported("cume_dist")(_share(base.cume_dist))


@exported("ntile")
def ntile(x: Syntax | None = None, n: Code | None = None) -> Code | None:
    if n is None:
        return None
    values, ascending = (np.arange(py.len(rows_in_hand())), None) if x is None else _ordered(x)
    return base.ntile(values, n, ascending=ascending)


@exported("desc", "dplyr", "plyr")
def desc(x: Code) -> Code | None:
    return -x if is_numeric(x) else None


@exported("nth")
def nth(
    x: Code,
    n: Code,
    order_by: Code | None = None,
    default: Code | None = None,
    na_rm: Code | None = None,
) -> Code | None:
    if not (kinds.is_vector(x) or kinds.is_scalar(x)):
        return None
    return base.nth(x, n, order_by=order_by, default=default, na_rm=na_rm)


def _end(place: int) -> Callable[..., Code | None]:
    return lambda x, order_by=None, default=None, na_rm=None: nth(
        x, code(place), order_by, default, na_rm
    )


exported("first")(_end(1))
exported("last")(_end(-1))
direct("dplyr::cummean", "cummean")


@exported("n_distinct")
def n_distinct(*values: Code, na_rm: Code | bool = False) -> Code | None:
    if len(values) == 1 and kinds.is_series(values[0]):
        return values[0].nunique(dropna=None if na_rm else False)
    return (
        base.n_distinct(*values, na_rm=bool(na_rm) or None) if all(map(is_plain, values)) else None
    )


rule("dplyr::consecutive_id", "data.table::rleid")(
    lambda x: base.run_numbers(x) if kinds.is_vector(x) else None
)


@exported("shift", "data.table")
def shift(
    x: Code, n: Code | None = None, fill: Code | None = None, type: Code | str = "lag"
) -> Code | None:
    if literal(type) not in ("lag", "lead") or not (n is None or kinds.is_number(n)):
        return None
    return _neighbour(literal(type))(x, n, fill)


def _rolled(method: str, x: Code, width: Code, fill: Code | None, align: Any) -> Code | None:
    """Only with NA for `fill`, which keeps the length."""
    if not (kinds.is_vector(x) and is_numeric(x) and repr(fill) == "np.nan"):
        return None
    size = int(literal(width))
    found = getattr((x if kinds.is_series(x) else pd.Series(x)).rolling(size), method)()
    ahead = {"right": None, "center": -(size // 2), "left": 1 - size}
    steps = ahead[chosen(align, tuple(ahead))]
    return found if steps is None else found.shift(steps)


def _rolling(method: str, usual: str) -> Callable[..., Code | None]:
    return lambda x, k, fill, *, align=usual: _rolled(method, x, k, fill, align)


def _applying(usual: str) -> Callable[..., Code | None]:
    def translated(
        data: Code, width: Code, FUN: Function, *, fill: Code, align: Code | str = usual
    ) -> Code | None:
        method = _ROLLING.get(FUN.name or "")
        return _rolled(method, data, width, fill, align) if method else None

    return translated


def _fast_rolling(method: str) -> Callable[..., Code | None]:
    return lambda x, n, fill=np.nan, *, align="right": _rolled(method, x, n, fill, align)


for _ending, _align in {"": "center", "r": "right"}.items():
    exported(f"rollapply{_ending}", "zoo")(_applying(_align))
    for _method in ("mean", "sum"):
        exported(f"roll{_method}{_ending}", "zoo")(_rolling(_method, _align))
for _method in ("mean", "sum"):
    exported(f"froll{_method}", "data.table")(_fast_rolling(_method))


@exported("na.locf", "zoo")
def carried(object: Code, na_rm: Code | bool = True, fromLast: Code | bool = False) -> Code | None:
    if not kinds.is_series(object) or kinds.is_ts(object) or kinds.holds(object, "b"):
        return None
    filled = object.bfill() if fromLast else object.ffill()
    return filled.dropna() if na_rm else filled


@exported("nafill", "data.table")
def filled(x: Code, type: Code | None = None, fill: Code | None = None) -> Code | None:
    how = chosen(type, ("const", "locf", "nocb"))
    if not _is_number_column(x) or kinds.is_named(x) or (how == "const") == (fill is None):
        return None
    if how == "const":  # R truncates a fraction for a column of integers
        return x.fillna(fill) if kinds.is_whole(fill) else None
    return x.ffill() if how == "locf" else x.bfill()
