"""Expressions within groups: in one pass of pandas' where it can, and else group by group."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, is_call, walk, word
from pykit.migration.rules.shared.integers import is_integer
from pykit.migration.rules.shared.operands import ROW_FOR_ROW, is_numeric
from pykit.migration.rules.tidy.chains import (
    Groups,
    called,
    column_in_data,
    inside,
    mentioned,
    of_frame,
    uses,
)
from pykit.migration.rules.tidy.selection import selection
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, node_of
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import Given, match
from pykit.migration.translate.scope import value

SUMMARIES = {
    **{f"base::{name}": name for name in ("mean", "sum", "min", "max")},
    "stats::median": "median",
    "stats::sd": "std",
    "stats::var": "var",
}
COUNTS = ("dplyr::n", "dplyr::n_distinct", "base::length")
_RUNNING = {f"base::{name}": name for name in ("cumsum", "cummin", "cummax")}
_RANKS = {"dplyr::min_rank": "min", "dplyr::dense_rank": "dense", "dplyr::row_number": "first"}
# Each row of their result depends on that row of their operands alone.
OF_EACH_ROW = {
    *("+", "-", "*", "/", "^", "%%", "%/%", "(", "<", "<=", ">", ">=", "==", "!=", "&", "|", "!"),
    *("~", "abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "round", "floor", "ceiling"),
    *("signif", "is.na", "ifelse", "if_else", "case_when", "coalesce", "between", "pmin", "pmax"),
    *("as.numeric", "as.integer", "as.character", "paste", "paste0", "year", "month", "day"),
    "fifelse",
}
# These ask about the group, though they name none of its columns.
_OF_THE_GROUP = ("n", "row_number", "ntile", "cur_group_id", "cur_group", "cur_group_rows")

ROW_FOR_ROW |= {
    "transform",
    "by_group",
    "by_row",
    "cumcount",
    "ngroup",
    "shift",
    "cummin",
    "cummax",
    "fillna",
}


@dataclass
class Aggregate:
    """A summary that pandas computes for all groups at once."""

    column: str
    method: str
    options: dict[str, Any] = field(default_factory=dict)
    # What R gives for a group with no numbers, where that is not NA.
    of_nothing: float | None = None


def aggregate(syntax: Syntax, frame: Code, groups: Groups) -> Aggregate | None:
    name = called(syntax)
    if name == "dplyr::n":
        return Aggregate(groups.keys[0], "size")
    if not name or (column := _column_in(syntax, frame)) is None:
        return None
    match syntax.arguments[1:]:  # type: ignore[attr-defined]
        case ():
            skips = False
        case (("na.rm" | "na_rm", Constant(bool() as skips)),):
            pass
        case (("na.rm" | "na_rm", Name("T" | "F" as letter)),):
            skips = letter == "T"
        case _:
            return None
    complete = kinds.is_complete(frame[column])
    options = {} if skips or complete else {"skipna": False}
    if name == "base::length":
        return Aggregate(column, "size")
    if name == "dplyr::n_distinct":
        return Aggregate(column, "nunique", {"dropna": False} if options else {})
    if name in ("dplyr::first", "dplyr::last"):
        return Aggregate(column, name.partition("::")[2], options)
    extreme = name in ("base::min", "base::max")
    if extreme and kinds.holds(frame[column], "M"):
        return Aggregate(column, SUMMARIES[name], options)
    counts = name in ("base::sum", "base::mean") and str(value(frame[column]).dtype) == "bool"
    if name not in SUMMARIES or not (
        is_numeric(frame[column]) or (counts and _is_flag(frame, column))
    ):
        return None
    endless = math.inf if name == "base::min" else -math.inf
    return Aggregate(
        column,
        SUMMARIES[name],
        {} if counts else options,
        endless if extreme and skips and not complete else None,
    )


def _is_flag(frame: Code, column: str) -> bool:
    """Whether the last step made this column of logicals, and made it with no NA."""
    made = {given.arg: given.value for given in getattr(node_of(frame), "keywords", ())}
    return column in made and kinds.is_complete(Code(getattr(made[column], "body", made[column])))


def _column_in(syntax: Syntax, frame: Code) -> str | None:
    """The column that is a call's first argument."""
    match syntax:
        case Call(_, ((None | "x", Name(name)), *_)) if name in value(frame):
            return name
        case Call(_, ((None | "x", first), *_)):
            return column_in_data(first)
    return None


def _window(syntax: Call, frame: Code, groups: Groups) -> Code | None:
    name, each = called(syntax), groups.of(frame)
    if found := aggregate(syntax, frame, groups):
        if found.method == "nunique" and found.options:
            return None
        spread = each[found.column].transform(found.method, **found.options)
        return spread if found.of_nothing is None else spread.fillna(found.of_nothing)
    if name == "dplyr::row_number" and not syntax.arguments:
        return each.cumcount() + 1
    if name == "dplyr::cur_group_id":
        return each.ngroup() + 1
    if len(syntax.arguments) != 1:
        return None
    falling = name in _RANKS and is_call(syntax.operands[0], "desc")
    column = _column_in(syntax.operands[0] if falling else syntax, frame)
    if column is None or not (is_numeric(frame[column]) or kinds.holds(frame[column], "M")):
        return None
    if name in _RANKS:
        return each[column].rank(method=_RANKS[name], ascending=False if falling else None)
    if name in _RUNNING and not (name == "base::cumsum" and is_integer(frame[column])):
        return getattr(each[column], _RUNNING[name])(skipna=False)
    shifts = {"dplyr::lag": each[column].shift(), "dplyr::lead": each[column].shift(-1)}
    shifts["data.table::shift"] = shifts["dplyr::lag"]
    return shifts.get(name)


def is_same_for_all(syntax: Syntax, frame: Code) -> bool:
    """Whether it asks nothing of the rows in hand, and draws no random numbers."""
    if mentioned(syntax, list(value(frame))) or any(
        is_call(p, *_OF_THE_GROUP) for p in walk(syntax)
    ):
        return False
    return not uses(inside(syntax, frame), rng)


def for_all_rows(syntax: Syntax, frame: Code, groups: Groups | None) -> Syntax | None:
    """What gives on the whole frame what `syntax` gives in each group; None if nothing does.

    Without `groups`, it must be an expression of each row alone.
    """
    if (isinstance(syntax, Name) and syntax.name in value(frame)) or column_in_data(syntax):
        return syntax
    if not is_call(syntax, "~") and is_same_for_all(syntax, frame):
        return syntax if kinds.is_scalar(inside(syntax, frame)) else None
    if not isinstance(syntax, Call):
        return None
    if not called(syntax):
        return _with_operands(syntax, frame, groups) if _is_of_each_row(syntax.name) else None
    if groups and not groups.rowwise and (found := _window(syntax, frame, groups)) is not None:
        return Given(found)
    if syntax.name == "%in%" and is_same_for_all(syntax.operands[1], frame):
        left = for_all_rows(syntax.operands[0], frame, groups)
        return left and Call(syntax.function, ((None, left), syntax.arguments[1]))
    if groups and groups.rowwise and (found := _along_row(syntax, frame)) is not None:
        return Given(found)
    if syntax.name not in OF_EACH_ROW or "collapse" in dict(syntax.arguments):
        return None
    if syntax.name == "ifelse" and _takes_first_row(syntax, frame):
        return None
    return _with_operands(syntax, frame, groups)


def _takes_first_row(choosing: Call, frame: Code) -> bool:
    """``ifelse`` gives one value for one test, however many its other arguments have."""
    given, _ = match(choosing.arguments, ["test", "yes", "no"], ["test", "yes", "no"])
    by_row = {name for name, item in given.items() if _differs_by_row(item, frame)}
    return bool(by_row) and "test" not in by_row


def _differs_by_row(syntax: Syntax, frame: Code) -> bool:
    if not isinstance(syntax, Call) or column_in_data(syntax):
        return bool(mentioned(syntax, list(value(frame))))
    if called(syntax) in (*SUMMARIES, *COUNTS, "dplyr::first", "dplyr::last"):
        return False
    return syntax.name == "row_number" or any(_differs_by_row(x, frame) for x in syntax.operands)


def _along_row(syntax: Call, frame: Code) -> Code | None:
    """``mean(c(a, b))`` and the like within each row."""
    method, options = SUMMARIES.get(called(syntax)), dict(syntax.arguments[1:])
    skips = options.get("na.rm") in (Name("T"), Constant(True, "logical"))
    if (
        not (method and syntax.arguments)
        or len(options) > skips
        or (skips and method in ("min", "max"))
    ):
        return None
    match syntax.operands[0]:
        case Call(name="c_across", operands=[chosen]):
            columns = base.select(frame, *selection(frame, chosen).choices)
        case Call(name="c", operands=parts) if all(
            isinstance(p, Name) and p.name in value(frame) for p in parts
        ):
            columns = frame[list(map(word, parts))]
        case _:
            return None
    return (
        getattr(columns, method)(axis=1, skipna=None if skips else False)
        if is_numeric(columns)
        else None
    )


def _is_of_each_row(name: str | None) -> bool:
    """Whether one of the script's functions only does arithmetic and the like on its arguments."""
    if not (own := name and own_function(name)):
        return False
    parameters = dict(own.definition.parameters)
    allowed = {*OF_EACH_ROW, *parameters, "{", "return"}
    names = {part.name for part in walk(own.definition) if isinstance(part, Name) and part.name}
    return names <= allowed and not any(map(own_function, names))


def _with_operands(syntax: Call, frame: Code, groups: Groups | None) -> Syntax | None:
    parts = [(name, for_all_rows(item, frame, groups)) for name, item in syntax.arguments]
    known = tuple((name, item) for name, item in parts if item is not None)
    return Call(syntax.function, known) if len(known) == len(parts) else None


def computed(syntax: Syntax, frame: Code, groups: Groups) -> Code:
    """The value of an expression for the rows of `frame`, each within its group."""
    if not (groups.keys or groups.rowwise):
        return inside(syntax, frame)
    if whole := for_all_rows(syntax, frame, groups):
        return inside(whole, frame)
    compute = of_frame(frame, lambda rows: inside(syntax, rows))
    if groups.rowwise:
        return base.by_row(frame, compute)
    return base.by_group(frame, groups.by, compute, sort=groups.options["sort"])
