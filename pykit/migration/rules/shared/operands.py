"""What rules ask about their operands."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration.record.syntax import words_in
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, code, is_literal, items, literal, node_of
from pykit.migration.translate.names import base, py
from pykit.migration.translate.repetition import runs_often
from pykit.migration.translate.rule import DOTS
from pykit.migration.translate.scope import UNKNOWN, current, value

_NAMED_BY_DATA = "columns that the data name"
REGEX_SIGNS = re.compile(r"[\\.^$*+?{}\[\]|()]")
# These give a value for each row of their first operand, under the same index.
ROW_FOR_ROW = {
    *("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "floor", "ceil", "sin", "cos"),
    *("round", "astype", "isna", "notna", "isin", "mask", "cumsum", "nullable", "is_true"),
    *("as_numeric", "as_integer", "zero_one", "factor", "as_factor", "with_levels", "relevel"),
    *("ifelse", "replaced", "float_power", "rank", "not_", "droplevels", "reorder", "signif"),
    *("copy", "cumsum_integers", "accumulate"),
}
# These give their result the index of whichever operands have one.
LIKE_ANY = {
    *("paste", "paste0", "sprintf", "gsub", "sub", "grepl", "substr", "trimws", "as_text"),
    *("as_date", "as_time", "compare", "calculate", "both", "either", "cut", "is_na"),
    *("minimum", "maximum", "add_integers", "subtract_integers", "multiply_integers"),
}


def is_plain(x: Any) -> bool:
    """A vector, a matrix, a frame, a list or NULL; or a value whose kind is not settled."""
    held = value(x)
    containers = np.ndarray | pd.DataFrame | list | dict
    return (
        held is UNKNOWN
        or held is None
        or type(held) is list
        or kinds.is_bare_dict(x)
        or (isinstance(held, containers) and not isinstance(held, list | dict))
        or kinds.is_vector(x)
        or kinds.is_scalar(x)
    )


def is_numeric(x: Any) -> bool:
    """Numbers in NumPy's own types, on which Python's operators do what R's do."""
    held = value(x)
    types = held.dtypes if isinstance(held, pd.DataFrame) else [getattr(held, "dtype", None)]
    masked = any(isinstance(kind, pd.api.extensions.ExtensionDtype) for kind in types)
    return kinds.holds(x, "iuf") and not masked


def may_be_one_number(x: Any) -> bool:
    """A vector that other data may shrink to one number, which R then takes for a count."""
    return kinds.is_vector(x) and kinds.holds(x, "iuf") and items(x) is None


def is_two_way(x: Any) -> bool:
    return kinds.is_matrix(x) or kinds.is_frame(x)


def is_cautious(level: int = 1) -> bool:
    """Whether plainer translations have failed: at level 1 of indexing, at 2 of arithmetic."""
    return current().script.caution >= level


def needs_last_digit() -> bool:
    """Whether a decomposition follows, the signs of whose vectors hang on its input's rounding."""
    return "eigen" in current().script.used_later or is_cautious(2)


def needs_exact_sums() -> bool:
    """Whether sums must be in R's extended precision, as where they may tie."""
    script = current().script
    may_tie = script.ties_here or (script.ties_in_functions and current().in_function)
    return may_tie or needs_last_digit()


def whole(x: Any) -> Code:
    """Code for a count or a position, which Python wants as an int."""
    if is_literal(x) and kinds.is_number(x) and np.isfinite(literal(x)):
        return code(int(literal(x)))
    if kinds.is_whole(x) and kinds.is_complete(x):
        return code(x)
    return py.int(x if kinds.is_scalar(x) else base.first(x))


def rows_of(x: Code) -> str:
    """The frame or the Series whose index `x` has on any data."""
    match node_of(x):
        case ast.Subscript(ast.Call(ast.Attribute(owner, "groupby"))):
            return rows_of(Code(owner))
        case ast.Subscript(frame, key) if kinds.holds(Code(key), "T") or isinstance(key, ast.List):
            return rows_of(Code(frame)) if kinds.is_frame(Code(frame)) else repr(x)
        case ast.Subscript(ast.Attribute(frame, "iloc"), ast.Tuple([ast.Slice(None, None), _])):
            return rows_of(Code(frame))
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            indexed = kinds.is_series(Code(left)) or kinds.is_frame(Code(left))
            return rows_of(Code(left if indexed else right))
        case ast.UnaryOp(_, operand) | ast.Call(ast.Name("abs"), [operand]):
            return rows_of(Code(operand))
        case (
            ast.Call(ast.Attribute(ast.Attribute(owner, "str" | "dt")))
            | ast.Subscript(ast.Attribute(owner, "str"))
            | ast.Attribute(ast.Attribute(owner, "dt"))
            | ast.Call(ast.Attribute(owner, "groupby"))
        ):
            return rows_of(Code(owner))
        case ast.Call(ast.Attribute(ast.Name("base" | "np"), name), operands) if name in LIKE_ANY:
            parts = [part for one in operands for part in getattr(one, "elts", [one])]
            found = {rows_of(Code(one)) for one in parts if kinds.is_series(Code(one))}
            return found.pop() if len(found) == 1 else repr(x)
        case ast.Call(ast.Attribute(owner, name), arguments) if name in ROW_FOR_ROW:
            is_function = isinstance(owner, ast.Name) and owner.id in ("np", "base", "pd")
            return rows_of(Code(arguments[0] if is_function else owner))
    return repr(x)


def bare(x: Code) -> Code:
    """A Series' values without its index, so that they combine by position."""
    if not (kinds.is_series(x) or kinds.is_frame(x)):
        return x
    return x.to_numpy() if is_numeric(x) or kinds.is_frame(x) else x.array


def is_a(x: Any, *names: str) -> bool:
    """By the names of pykit's classes, so that other scripts load no kernels."""
    classes = type(value(x)).__mro__
    return any(c.__name__ in names and c.__module__.startswith("pykit.") for c in classes)


def is_text_column(x: Code) -> bool:
    return kinds.is_series(x) and not kinds.is_named(x) and value(x).dtype == "str"


def as_elements(x: Code) -> Code:
    """R goes through a matrix cell by cell, and through a data frame by its columns."""
    return base.as_vector(x) if kinds.is_named_matrix(x) else x


def in_loop() -> bool:
    """Whether the code may run many times, so that its speed on single numbers counts."""
    return current().in_function or not current().at_top


def quick_column(x: Code) -> Code:
    """A column of numbers as an array, where the code runs too often for pandas."""
    scope = current()
    if not (kinds.is_series(x) and is_numeric(x) and runs_often(scope)):
        return x
    # Where names mean a table's columns, the rule for the table may need their index.
    meant = (item for name, item in scope.aliases.items() if name != DOTS)
    if not all(kinds.is_scalar(item) or kinds.is_array(item) for item in meant):
        return x
    match node_of(x):
        case ast.Subscript(frame) if kinds.is_data_frame(Code(frame)):
            return x.to_numpy()  # the names are the frame's, and R's column has none
    # A fit marks its residuals and the like, whose rows' numbers are names in R.
    return x if kinds.is_named(x) or kinds.is_ts(x) or value(x).attrs else x.to_numpy()


def may_be_caught() -> bool:
    """Whether a handler may take an error of Python's, where R gives NaN, for one of R's."""
    script = current().script
    here = set() if script.whole_statement is None else words_in(script.whole_statement)
    return not {"try", "tryCatch"}.isdisjoint(here | script.used_later)


def widened(result: Code, x: Code) -> Code:
    """`result`, whose new columns are noted as named by the values in `x`."""
    if kinds.is_frame(result):
        notes, new = current().script.notes, set(value(result)) - set(value(x))
        notes[_NAMED_BY_DATA] = {*notes.get(_NAMED_BY_DATA, ()), *new}
    return result


def are_named_by_data(columns: Iterable[str]) -> bool:
    """Whether other data may give other columns than these, so that a port must not list them."""
    return not set(columns).isdisjoint(current().script.notes.get(_NAMED_BY_DATA, ()))
