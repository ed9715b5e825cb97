"""What the rules of the language's core ask about their operands, and a builder of plain rules."""

from __future__ import annotations

import ast
import inspect
from typing import Any

import numpy as np
import pandas as pd

import pykit.base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, code, is_literal, literal, node_of
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import UNKNOWN, current, value

# These give a value for each row of their first operand, under the same index.
ROW_FOR_ROW = {
    *("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "floor", "ceil", "sin", "cos"),
    *("round", "astype", "isna", "notna", "isin", "mask", "cumsum", "nullable", "is_true"),
    *("as_numeric", "as_integer", "zero_one", "factor", "as_factor", "with_levels", "relevel"),
    *(
        "ifelse",
        "replaced",
        "float_power",
        "rank",
        "not_",
        "droplevels",
        "reorder",
        "signif",
        "copy",
    ),
}
# These give their result the index of whichever operands have one.
LIKE_ANY = {
    *(
        "paste",
        "paste0",
        "sprintf",
        "gsub",
        "sub",
        "grepl",
        "substr",
        "trimws",
        "as_text",
        "as_date",
    ),
    *("as_time", "compare", "calculate", "both", "either", "minimum", "maximum", "cut", "is_na"),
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


def is_two_way(x: Any) -> bool:
    return kinds.is_matrix(x) or kinds.is_frame(x)


def is_cautious(level: int = 1) -> bool:
    """Whether plainer translations have failed: at level 1 of indexing, at 2 of arithmetic."""
    return current().script.caution >= level


def needs_last_digit() -> bool:
    """Whether a decomposition follows, the signs of whose vectors hang on its input's rounding."""
    return "eigen" in current().script.used_later or is_cautious(2)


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


def direct(name: str, function: str, *, unnamed: int = 1, **renamed: str) -> None:
    """Let the R function `name` be the function of `pykit.base` that has the same arguments.

    The first `unnamed` are written without their names. `renamed` maps Python's names to R's.
    """
    own = list(inspect.signature(getattr(pykit.base, function)).parameters.values())
    listed = [
        inspect.Parameter(
            renamed.get(p.name, p.name), p.kind, default=p.empty if p.default is p.empty else None
        )
        for p in own
    ]
    signature = inspect.Signature(listed)

    def translated(*args: Any, **kwargs: Any) -> Code | None:
        given = signature.bind(*args, **kwargs).arguments
        leading: list[Any] = []
        options: dict[str, Any] = {}
        for at, (ours, theirs) in enumerate(zip(own, listed, strict=True)):
            item = given.get(theirs.name)
            if item is None:
                continue
            if ours.kind is ours.VAR_POSITIONAL:
                leading += item
            elif ours.kind is ours.VAR_KEYWORD:
                options |= item
            elif len(leading) == at and (at < unnamed or ours.default is ours.empty):
                leading.append(item)
            else:
                options[ours.name] = item
        if not all(map(is_plain, [*leading, *options.values()])):
            return None
        return getattr(base, function)(*leading, **{k: as_list(v) for k, v in options.items()})

    translated.__signature__ = signature  # type: ignore[attr-defined]
    rule(name)(translated)
