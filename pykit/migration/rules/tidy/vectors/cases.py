"""dplyr's functions that choose values by conditions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax
from pykit.migration.rules.base.operators import where_true
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.shared.operands import LIKE_ANY, ROW_FOR_ROW, is_numeric, is_plain
from pykit.migration.rules.tidy.across import as_across
from pykit.migration.rules.tidy.chains import Groups, exported, rows_in_hand, uses, written
from pykit.migration.rules.tidy.selection import EVERYTHING, selection
from pykit.migration.rules.tidy.tables.columns import taken
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, items
from pykit.migration.translate.names import base, py, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import translate

ROW_FOR_ROW |= {"if_else", "na_if", "replace_na", "case_match", "recode", "recode_factor"}
ROW_FOR_ROW |= {"map_values", "fillna"}
LIKE_ANY |= {"coalesce", "case_when"}


def _sides(dots: SyntaxPairs) -> list[tuple[Syntax, Code]]:
    formulas = [item for _, item in written(dots)]
    if not all(isinstance(f, Call) and f.name == "~" and len(f.arguments) == 2 for f in formulas):
        raise NoRule("its cases are not written out")
    return [(f.operands[0], translate(f.operands[1])) for f in formulas]  # type: ignore[attr-defined]


@exported("case_when")
def case_when(dots: SyntaxPairs, *, _default: Code | None = None) -> Code | None:
    cases = _sides(dots)
    if len(cases) > 1 and cases[-1][0] in (Constant(True, "logical"), Name("T")):
        _default = cases.pop()[1]
    pairs = [(where_true(translate(test)), outcome) for test, outcome in cases]
    return base.case_when(*pairs, default=_default) if pairs else None


@exported("case_match")
def case_match(_x: Code, dots: SyntaxPairs, *, _default: Code | None = None) -> Code:
    pairs = [(as_list(translate(old)), outcome) for old, outcome in _sides(dots)]
    return base.case_match(_x, *pairs, default=_default)


@exported("if_else")
def if_else(condition: Code, true: Code, false: Code, missing: Code | None = None) -> Code:
    return base.if_else(condition, true, false, missing=missing)


def _replacements(x: Code, dots: list[tuple[str | None, Code]]) -> dict[Any, Code]:
    if not dots or not kinds.holds(x, "iufTC") or not all(kinds.is_scalar(v) for _, v in dots):
        raise NoRule("its replacements are not written out")
    if kinds.holds(x, "iuf"):
        numbers = [float(old) if old else at for at, (old, _) in enumerate(dots, 1)]
        olds: list[Any] = [int(n) if n == int(n) else n for n in numbers]
    elif None in (olds := [old for old, _ in dots]):
        raise NoRule("a replacement has no name")
    if len(set(olds)) < len(olds):
        raise NoRule("a value has two replacements")
    return dict(zip(olds, (new for _, new in dots), strict=True))


@exported("recode")
def recode(
    _x: Code,
    dots: list[tuple[str | None, Code]],
    *,
    _default: Code | None = None,
    _missing: Code | None = None,
) -> Code:
    return base.recode(_x, _replacements(_x, dots), default=_default, missing=_missing)


@exported("recode_factor")
def recode_factor(
    _x: Code,
    dots: list[tuple[str | None, Code]],
    *,
    _default: Code | None = None,
    _ordered: Code | None = None,
) -> Code:
    return base.recode_factor(_x, _replacements(_x, dots), default=_default, ordered=_ordered)


@rule("dplyr::coalesce", "data.table::fcoalesce")
def coalesce(*values: Code) -> Code | None:
    if not values or not all(is_plain(x) and not kinds.is_frame(x) for x in values):
        return None
    first, last = values[0], values[-1]
    if len(values) == 2 and kinds.is_series(first) and is_numeric(first) and kinds.is_number(last):
        return first.fillna(last)
    return base.coalesce(*values)


exported("na_if")(lambda x, y: None if kinds.is_frame(x) else base.na_if(x, y))


@exported("between", "dplyr", "data.table")
def between(x: Code, left: Code, right: Code) -> Code | None:
    if uses(x, rng):
        return None
    return translate(of_base("&", of_base(">=", x, left), of_base("<=", x, right)))


@exported("near")
def near(x: Code, y: Code, tol: Code | float = 2**-26) -> Code:
    return translate(of_base("<", of_base("abs", of_base("-", x, y)), tol))


def _over_columns(name: str, sign: str) -> Callable[..., Code]:
    def translated(dots: SyntaxPairs) -> Code:
        frame = rows_in_hand()
        across = as_across(Call(Name(name), tuple(dots)), frame, Groups())
        if across is None or not across.made():
            raise NoRule("it has no columns to test")
        if across.is_general(frame):
            found = base.across(frame, *across.arguments(frame)).values()
            return base.reduce(base.either if sign == "|" else base.both, py.list(found))
        tests = [item for _, item in across.spelled_out()]
        return translate(functools.reduce(lambda a, b: of_base(sign, a, b), tests))

    return translated


exported("if_any")(_over_columns("if_any", "|"))
exported("if_all")(_over_columns("if_all", "&"))


@exported("c_across")
def c_across(cols: Syntax = EVERYTHING) -> Code:
    frame = rows_in_hand()
    return base.unlist(base.select(frame, *selection(frame, cols).choices), use_names=False)


def _picked(name: str) -> Callable[..., Code | None]:
    """``across`` inside an expression, as in ``rowSums(across(a:c))``, is a frame."""

    def translated(dots: SyntaxPairs) -> Code | None:
        frame = rows_in_hand()
        if (across := as_across(Call(Name(name), tuple(dots)), frame, Groups())) is None:
            return None
        if name == "pick" or len(dots) == 1:
            return taken(frame, across.columns)
        return base.tibble(base.across(frame, *across.arguments(frame)))

    return translated


exported("across")(_picked("across"))
exported("pick")(_picked("pick"))


@exported("fifelse", "data.table")
def fast_if_else(test: Code, yes: Code, no: Code, na: Code | None = None) -> Code:
    return if_else(test, yes, no, na)


@exported("fcase", "data.table")
def fast_case(*cases: Code, default: Code | None = None) -> Code:
    return base.case_when(
        *zip(map(where_true, cases[::2]), cases[1::2], strict=True), default=default
    )


@rule("data.table::%between%")
def between_ends(x: Code, y: Code) -> Code | None:
    return between(x, *ends) if len(ends := items(y) or ()) == 2 else None


rule("data.table::%like%")(lambda vector, pattern: translate(of_base("grepl", pattern, vector)))
rule("data.table::%chin%")(lambda x, table: translate(of_base("%in%", x, table)))
