"""Summaries and tables by group."""

from __future__ import annotations

from typing import Any

import pandas

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, is_call, word
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.frames.columns import subset as rows_where
from pykit.migration.rules.shared.arguments import formula_terms, operand
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.integers import is_integer
from pykit.migration.rules.shared.operands import are_named_by_data
from pykit.migration.rules.shared.twins import Arguments, twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code, same
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import UNKNOWN, current, kind_of, value

_DOT = Name(".")


def _sides(formula: Call, data: Code | None) -> tuple[dict[str, Code], dict[str, Code]]:
    """The columns on the left and on the right by name. A dot is those not on the other side."""
    *response, right = formula.operands
    left: SyntaxPairs = [(None, item) for item in response]
    if response and isinstance(response[0], Call) and response[0].name == "cbind":
        left = [
            (name or (None if isinstance(item, Name) else f"V{at + 1}"), item)
            for at, (name, item) in enumerate(response[0].arguments)
        ]
    sides: list[SyntaxPairs] = [left, [(None, item) for item in formula_terms(right)]]
    a, b = ({n or spelling(i): operand(i, data) for n, i in side if i != _DOT} for side in sides)
    for side, found in zip(sides, (a, b), strict=True):
        if (None, _DOT) in side and data is not None:
            if are_named_by_data(value(data)):
                raise NoRule("its dot stands for columns that other data may name otherwise")
            found |= {name: data[name] for name in value(data) if name not in a | b}
    if not all(map(kinds.is_vector, (a | b).values())):
        raise NoRule("a variable of its formula is not a vector")
    if len(a) > 1 and not all(kinds.holds(item, "biuf") for item in a.values()):
        raise NoRule("it binds columns that are not numbers")
    return a, b


def _together(columns: dict[str, Code], data: Code | None) -> Code:
    own = data is not None and all(same(item, data[name]) for name, item in columns.items())
    return data[list(columns)] if own and data is not None else code(columns)


def group_sample(columns: Any) -> Any:
    """A group's values, as a function of them gets them."""
    found = [pandas.Series(getattr(c, "array", c)) for _, c in value(columns).items()]
    sorts = {kind_of(c).replace(" i ", " f ") for c in found}
    return max(found, key=lambda c: c.dtype.kind == "f") if len(sorts) == 1 else UNKNOWN


def _rows(data: Syntax | None, subset: Syntax | None) -> Code | None:
    table = None if data is None else operand(data)
    if table is not None and not kinds.is_data_frame(table):
        raise NoRule("its data are not a data frame")
    if subset and table is None:
        raise NoRule("it takes a subset of variables that are in no frame")
    return None if table is None else held(rows_where(table, subset) if subset else table)


@rule("stats::aggregate", "stats::aggregate.data.frame")
def aggregate(
    x: Syntax | None = None,
    by: Syntax | None = None,
    FUN: Function | None = None,
    dots: SyntaxPairs = (),
) -> Code | None:
    options = dict(dots)
    x, data, subset = (
        x or options.pop("formula", None),
        options.pop("data", None),
        options.pop("subset", None),
    )
    if data is not None and FUN is None and by is not None and not is_call(by, "~"):
        FUN, by = Function(by), None
    if by is not None and is_call(by, "~"):
        x, by = by, x
    keeps_missing = (action := options.pop("na.action", Name("na.omit"))) != Name("na.omit")
    if x is None or FUN is None or {"simplify", "drop"} & options.keys():
        return None
    if keeps_missing and action not in (Name("na.pass"), Constant(None, "NULL")):
        return None
    further = [(name, item) for name, item in dots if name in options]
    if isinstance(x, Call) and x.name == "~":
        table = _rows(data or by, subset)
        values, groups = (_together(side, table) for side in _sides(x, table))
        complete = not keeps_missing or None
    elif by is not None and data is None and subset is None:
        values, groups, complete = operand(x), _groups(by), None
        if kinds.is_vector(values):
            values = code({"x": values})
        elif kinds.is_matrix(values):
            values = base.as_frame(values)
        elif not kinds.is_frame(values):
            return None
    else:
        return None
    found = base.aggregate(
        values, groups, FUN.taking(group_sample(values), dots=further), complete=complete
    )
    if kinds.is_frame(found):
        _matrix_columns().update(set(value(values)) - set(value(found)))
    return found


def _matrix_columns() -> set[str]:
    """R keeps a function's several values in one column, where Python has a column of each."""
    return current().script.notes.setdefault("matrix columns", set())


@rule("base::$", first=True)
def matrix_column(x: Code, name: Syntax) -> Code | None:
    label = word(name) or ""
    if label not in _matrix_columns() or not kinds.is_data_frame(x) or label in value(x):
        return None
    is_spread = any(own.startswith(f"{label}.") for own in value(x))
    return base.matrix_column(x, label) if is_spread else None


def _groups(by: Syntax) -> Code:
    if isinstance(by, Call) and by.name == "list":
        given = enumerate(by.arguments, 1)
        return code({name or f"Group.{at}": operand(item) for at, (name, item) in given})
    if kinds.is_frame(groups := operand(by)) or kinds.is_dict(groups):
        return groups
    raise NoRule("the names of its groups are not known")


@rule("base::by")
def by(data: Code, INDICES: Code, FUN: Function, dots: SyntaxPairs) -> Code | None:
    if not (kinds.is_data_frame(data) or kinds.is_vector(data)):
        return None
    sample = data if kinds.is_frame(data) else group_sample({"x": value(data)})
    return base.by(data, INDICES, FUN.taking(sample, dots=dots))


@rule("stats::ave")
def ave(x: Code, *groups: Code, FUN: Function | None = None) -> Code | None:
    if not all(map(kinds.is_vector, (x, *groups))):
        return None
    return base.ave(x, *groups, function=FUN and FUN.taking(group_sample({"x": value(x)})))


@rule("stats::xtabs")
def xtabs(formula: Syntax, data: Syntax | None = None, subset: Syntax | None = None) -> Code | None:
    if not (isinstance(formula, Call) and formula.name == "~"):
        return None
    table = _rows(data, subset)
    weights, factors = _sides(formula, table)
    if len(weights) > 1:
        return None
    return base.table(_together(factors, table), weights=next(iter(weights.values()), None))


twin("utils::stack", "stack", "x", applies=lambda x: kinds.is_data_frame(x) or kinds.is_dict(x))
kinds.CLASSES_MADE |= {"stack": ("data.frame",), "matrix_column": ()}


def _note_integers(arguments: Arguments) -> None:
    x = arguments["x"]
    columns = [name for name in value(x) if is_integer(x[name])] if kinds.is_data_frame(x) else []
    arguments["integers"] = columns or is_integer(code(x)) or None


twin(
    "base::rowsum",
    "group_sums",
    "x group * na_rm",
    unnamed=2,
    applies=lambda x: kinds.holds(x, "iuf"),
    adapt=_note_integers,
)
