"""Arithmetic, comparison and logic."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.shared.integers import may_overflow
from pykit.migration.rules.shared.operands import (
    bare,
    in_loop,
    is_cautious,
    is_numeric,
    is_plain,
    is_two_way,
    may_be_caught,
    quick_column,
    rows_of,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import (
    Code,
    and_,
    as_list,
    code,
    in_,
    is_literal,
    lambda_,
    literal,
    node_of,
    not_,
    or_,
    variable,
)
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, entered, translate, value

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "%%": operator.mod,
    "%/%": operator.floordiv,
}
_OF_INTEGERS = {"*": base.multiply_integers, "+": base.add_integers, "-": base.subtract_integers}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_SPELLINGS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_OPPOSITES = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
# Code with one of these gives floats, even on data that are all whole numbers.
_FRACTIONS = re.compile(r" / |\d\.\d|\b(mean|median|std|sd|var|log|exp|sqrt|resid|predict)\b")


def by_position(a: Code, b: Code) -> tuple[Code, Code] | None:
    """The operands as Python's operators can take them; None if R would recycle one.

    Lengths that agree here and not on other data make NumPy and pandas raise an error.
    """
    if not (kinds.is_known(a) and kinds.is_known(b)) or kinds.is_null(a) or kinds.is_null(b):
        return None
    if is_scalar(a) or is_scalar(b):
        return a, b
    if is_cautious(2):
        return None
    shapes = numpy.shape(value(a)), numpy.shape(value(b))
    if shapes[0] == shapes[1]:
        indexed = [kinds.is_series(x) or kinds.is_frame(x) for x in (a, b)]
        if not all(indexed) or (kinds.is_series(a) and rows_of(a) == rows_of(b)):
            return a, b
        return (bare(a), b) if kinds.is_named(b) and not kinds.is_named(a) else (a, bare(b))
    if is_two_way(a) and shapes[1] == shapes[0][:1] and is_numeric(b):
        return a, bare(b)[:, None]
    if is_two_way(b) and shapes[0] == shapes[1][:1] and is_numeric(a):
        return bare(a)[:, None], b
    return None


def as_number(x: Code) -> Code:
    """A logical as 0 and 1, since NumPy adds logicals as "or". Anything else is unchanged."""
    if not holds(x, "b"):
        return x
    if is_complete(x) and not is_scalar(x):
        return x.astype(py.int)
    return py.int(x) if is_complete(x) else base.zero_one(x)


def _arithmetic(sign: str) -> Callable[..., Code | None]:
    def translated(e1: Code, e2: Code | None = None) -> Code | None:
        if e2 is None:
            usable = holds(e1, "biufm") or not kinds.is_known(e1)
            return None if not usable else as_number(e1) if sign == "+" else -as_number(e1)
        if not all(is_plain(x) and not holds(x, "TCMm") for x in (e1, e2)):
            return None
        if may_overflow(e1, sign, e2):
            return _OF_INTEGERS[sign](e1, e2)
        a, b = (quick_column(as_number(x)) for x in (e1, e2))
        if sign == "/" and _may_refuse_zero(a, b) and may_be_caught():
            return np.divide(a, b)
        if sign == "*":
            a, b = _multiplier(a, b), _multiplier(b, a)
        for one, other in ((a, b), (b, a)):
            plain = sign != "^" or (one is b and _is_literal_number(b) and literal(b) > 0)
            if plain and kinds.is_number(one) and not kinds.is_known(other) and not is_cautious(2):
                return _power(a, b) if sign == "^" else _ARITHMETIC[sign](a, b)
        plain = all(is_numeric(x) or holds(x, "c") for x in (a, b))
        pair = by_position(a, b) if plain and not _of_two_tables(e1, e2) else None
        if pair is None or (is_cautious(2) and not (_is_literal_number(b) and literal(b))):
            return base.calculate(e1, sign, e2)
        return _power(*pair) if sign == "^" else _ARITHMETIC[sign](*pair)

    return translated


def _may_refuse_zero(a: Code, b: Code) -> bool:
    """Python's own numbers raise an error when divided by 0."""
    return all(type(value(x)) in (int, float) for x in (a, b)) and kinds.may_be_zero(b)


def _of_two_tables(a: Code, b: Code) -> bool:
    """Columns of two tables may differ in length on other data, and R then recycles one."""
    tables = {rows_of(x) for x in (a, b) if kinds.is_series(x)}
    return len(tables) == 2 and all(
        t.isidentifier() and kinds.is_frame(variable(t)) for t in tables
    )


def _is_literal_number(x: Code) -> bool:
    return is_literal(x) and kinds.is_number(x)


def _multiplier(x: Code, other: Code) -> Code:
    """A large number as a float, or its product with a column of whole numbers could wrap round."""
    is_large = _is_literal_number(x) and abs(literal(x)) >= 1e5 and not is_literal(other)
    return code(float(literal(x))) if is_large else x


def _may_be_complex(a: Code, b: Code) -> bool:
    """To Python the root of one of its own numbers below 0 is complex, where R's is NaN."""
    is_root = holds(b, "f") and is_scalar(b) and type(value(a)) in (int, float)
    return is_root and bounds(a)[0] < 0 and not in_loop()


def _power(a: Code, b: Code) -> Code:
    """Whole numbers overflow, and NumPy refuses them a negative power. A column may be whole."""
    if _may_be_complex(a, b):
        return np.float_power(a, b)
    if _is_literal_number(b):
        is_float = holds(a, "f") and (is_complete(a) or bool(_FRACTIONS.search(repr(a))))
        is_small = 0 <= literal(b) <= 18 and (is_float or is_literal(a) or literal(b) < 2)
        is_small |= literal(b) in (2, 3) and max(map(abs, bounds(a))) < 1e6
        return a ** (b if is_small else code(float(literal(b))))
    if _is_literal_number(a):
        return code(float(literal(a))) ** b
    is_fraction = isinstance(node_of(b), ast.BinOp) and isinstance(node_of(b).op, ast.Div)  # type: ignore[attr-defined]
    if is_fraction or any(holds(x, "f") and is_complete(x) for x in (a, b)):
        return a**b
    return np.float_power(a, b)


def _comparison(sign: str) -> Callable[..., Code | None]:
    def translated(e1: Code, e2: Code) -> Code | None:
        if not (is_plain(e1) and is_plain(e2)):
            return None
        if (
            holds(e1, "TC")
            and _is_literal_number(e2)
            and kinds.is_whole(e2)
            and abs(literal(e2)) < 1e5
        ):
            e2 = code(str(literal(e2)))
        sorts = ["biuf", *(["TC"] if sign in ("==", "!=") else [])]
        alike = any(holds(e1, sort) and holds(e2, sort) for sort in sorts)
        pair = by_position(e1, e2) if alike else None
        if pair and all(map(is_complete, pair)) and not (holds(e1, "C") or holds(e2, "C")):
            return _COMPARISONS[sign](*pair)
        if not pair or is_two_way(e1) or is_two_way(e2):
            return base.compare(e1, sign, e2)
        return _COMPARISONS[sign](
            *(x if is_complete(x) and not holds(x, "C") else base.nullable(x) for x in pair)
        )

    return translated


def _logic(operate: Callable[..., Any], general: Code) -> Callable[..., Code | None]:
    def translated(e1: Code, e2: Code) -> Code | None:
        if not (is_plain(e1) and is_plain(e2)):
            return None
        simple = all(holds(x, "b") and (is_complete(x) or not is_two_way(x)) for x in (e1, e2))
        pair = by_position(e1, e2) if simple else None
        return operate(*pair) if pair else general(e1, e2)

    return translated


for _sign in _ARITHMETIC:
    rule(f"base::{_sign}")(_arithmetic(_sign))
for _sign in _COMPARISONS:
    rule(f"base::{_sign}")(_comparison(_sign))
rule("base::&")(_logic(operator.and_, base.both))
rule("base::|")(_logic(operator.or_, base.either))


@rule("base::!")
def negation(x: Code) -> Code | None:
    if not holds(x, "b") or ((is_scalar(x) or is_two_way(x)) and not is_complete(x)):
        return base.not_(x) if is_plain(x) else None
    match node_of(x):
        case ast.Call(ast.Attribute(owner, "isna"), arguments):
            return Code(owner).notna(*map(Code, arguments))
    return _opposite(x) if is_scalar(x) else ~x


def _opposite(test: Code) -> Code:
    match node_of(test):
        case ast.Compare(left, [sign], right) if type(sign) in _OPPOSITES:
            return Code(ast.Compare(left, [_OPPOSITES[type(sign)]()], right))
    return not_(test)


@rule("base::xor")
def exclusive_or(x: Code, y: Code) -> Code:
    return base.compare(base.not_(x), "!=", base.not_(y))


def _short_circuit(join: Callable[..., Code], general: Code) -> Callable[..., Code]:
    def translated(x: Syntax, y: Syntax) -> Code:
        a = translate(x)
        with entered(current().within(before=None)):
            b = translate(y)
        plain = all(holds(side, "b") and is_complete(side) for side in (a, b))
        return join(a, b) if plain else general(a, lambda_([], b))

    return translated


rule("base::&&")(_short_circuit(and_, base.and_then))
rule("base::||")(_short_circuit(or_, base.or_else))


@rule("base::%in%", "base::is.element")
def is_in(x: Code, table: Code) -> Code | None:
    if not (is_plain(x) and is_plain(table)):
        return None
    alike = any(holds(x, a) and holds(table, b) for a, b in (("iuf", "iuf"), ("TC", "T")))
    if alike and kinds.is_series(x) and is_literal(table) and is_complete(table):
        return x.isin([table] if is_scalar(table) else as_list(table))
    if alike and is_scalar(x) and is_complete(x) and is_literal(table) and not is_scalar(table):
        return in_(x, as_list(table))
    return base.is_in(x, as_list(table))


def where_true(test: Code) -> Code:
    """Code that is True just where R's `test` is TRUE, and False for NA: a filter's mask."""

    def plain(node: ast.expr) -> Code:
        match node:
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
                return Code(ast.BinOp(node_of(plain(left)), sign, node_of(plain(right))))
            case ast.Compare(left, [sign], [right]) if _is_false_for_na(sign, left, right):
                return Code(ast.Compare(_bare(left), [sign], [_bare(right)]))
        return Code(node) if is_complete(Code(node)) else base.is_true(Code(node))

    return plain(node_of(test))


def without_pandas(test: Code) -> Code:
    """A comparison that may give NA by `base.compare`, which takes a fraction of pandas' time."""
    match node_of(test):
        case ast.Compare(left, [sign], [right]) if (_bare(left), _bare(right)) != (left, right):
            return base.compare(Code(_bare(left)), _SPELLINGS[type(sign)], Code(_bare(right)))
    return test


def _is_false_for_na(sign: ast.cmpop, *sides: ast.expr) -> bool:
    """NaN is unequal to everything, pandas' logicals give NA, and two factors may not compare."""
    operands = [Code(_bare(side)) for side in sides]
    if isinstance(sign, ast.NotEq) or all(holds(x, "C") for x in operands):
        return False
    return all(
        is_complete(x) or holds(x, "iuf") or (holds(x, "TC") and not is_scalar(x)) for x in operands
    )


def _bare(node: ast.expr) -> ast.expr:
    wrapped = isinstance(node, ast.Call) and ast.unparse(node.func) == "base.nullable"
    return node.args[0] if wrapped else node  # type: ignore[attr-defined]


def as_condition(test: Code) -> Code:
    """A `test` that holds no NA, in Python's own two values."""
    match node_of(test):
        case ast.Compare(left, [sign], [right]) if is_scalar(test):
            return Code(ast.Compare(_bare(left), [sign], [_bare(right)]))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right) if is_scalar(test):
            join = and_ if isinstance(sign, ast.BitAnd) else or_
            return join(as_condition(Code(left)), as_condition(Code(right)))
        case ast.Call(ast.Attribute(ast.Name("base"), "not_"), [inner]):
            return _opposite(as_condition(Code(inner)))
        case ast.Call(
            ast.Attribute(ast.Name("base"), "and_then" | "or_else" as name),
            [left, ast.Lambda(_, right)],
        ):
            return _joined(and_ if name == "and_then" else or_, left, right)
        case ast.Call(ast.Attribute(ast.Name("base"), "both" | "either" as name), [left, right]):
            if is_scalar(test):
                return _joined(and_ if name == "both" else or_, left, right)
    return (
        test
        if is_scalar(test) or (is_complete(test) and not kinds.is_known(test))
        else base.holds(test)
    )


def _joined(join: Callable[..., Code], *sides: ast.expr) -> Code:
    """A side may be NA where the other decides, so neither may raise an error for one."""
    tests = [as_condition(Code(side)) for side in sides]
    lenient = [repr(test).startswith("base.holds(") for test in tests]
    return join(
        *(
            base.is_true(Code(s)) if soft else t
            for s, t, soft in zip(sides, tests, lenient, strict=True)
        )
    )
