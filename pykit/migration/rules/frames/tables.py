"""Tables of counts, and classes of numbers."""

from __future__ import annotations

from typing import Any

import pandas

from pykit.base.frames.columns import listed
from pykit.migration.record.syntax import LEFT_OUT, Name, Syntax
from pykit.migration.rules.shared.arguments import chosen, operand, unless
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule

kinds.CLASSES_MADE |= {"as_table": ("table",), "table_rows": ("data.frame",)}


@rule("base::table")
def table(
    dots: SyntaxPairs,
    *,
    useNA: Code | None = None,
    exclude: Code | None = None,
    dnn: Code | None = None,
) -> Code | None:
    factors: list[Any] = [operand(item) for _, item in dots]
    if not factors or any(map(kinds.is_list, factors)):
        return None
    names = [name or (item.name if isinstance(item, Name) else "") for name, item in dots]
    if len(factors) == 1 and (kinds.is_data_frame(factors[0]) or kinds.is_dict(factors[0])):
        names = []
    else:
        factors = [x.to_numpy() if kinds.is_frame(x) else x for x in factors]
    if dnn is None and names and all(names) and len(set(names)) == len(names):
        factors, names = [dict(zip(names, factors, strict=True))], []
    use_na = None if useNA is None else chosen(useNA, ("no", "ifany", "always"))
    left_out = None if exclude is None else listed(literal(exclude))
    if left_out is not None and use_na is None and not pandas.isna(left_out).any():
        use_na = "ifany"
    elif left_out and pandas.isna(left_out).any() and use_na not in (None, "no"):
        return None
    return base.table(
        *factors,
        names=as_list(dnn) if dnn is not None else names if any(names) else None,
        use_na=unless(use_na, "no"),
        exclude=[item for item in left_out or () if not pandas.isna(item)] or None,
    )


def _is_numbers(x: Code) -> bool:
    return kinds.holds(x, "iuf")


twin("base::prop.table base::proportions", "proportions", "x margin", applies=_is_numbers)
twin("base::margin.table base::marginSums", "margin_sums", "x margin", applies=_is_numbers)
twin("stats::addmargins", "add_margins", "A margin", applies=_is_numbers)
twin("base::as.table", "as_table", "x", applies=_is_numbers)
twin(
    "base::cut",
    "cut",
    "x breaks labels include_lowest right dig_lab ordered_result",
    unnamed=2,
    applies=(_is_numbers, _is_numbers),
)
twin(
    "base::findInterval",
    "find_interval",
    "x vec rightmost_closed all_inside left_open",
    unnamed=2,
    applies=_is_numbers,
)


@rule("stats::ftable")
def flat_table(x: Code) -> Code | None:
    return base.flat_table(x) if kinds.is_table(x) else None


@rule("base::[", first=True)
def table_part(x: Code, *places: Syntax) -> Code | None:
    if len(places) < 3 or not kinds.is_series(x):
        return None
    return base.table_part(x, *(None if at == LEFT_OUT else as_list(operand(at)) for at in places))
