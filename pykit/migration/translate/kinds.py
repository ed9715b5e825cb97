"""What an operand is, for rules to ask. Each answer is false where the operand is not known."""

from __future__ import annotations

import ast
import copy
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import is_times
from pykit.base.vectors.classes import Classed
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import Code, node_of
from pykit.migration.translate.scope import UNKNOWN, current, value

# Code that gives no NA if its operands hold none. Rules add to these.
KEEPS_COMPLETE = {"np.array", "np.abs", "abs", "np.exp", "np.sum", "np.cumsum", "np.floor"}
ALWAYS_COMPLETE = {"len", "range", "np.arange", "np.zeros", "np.ones", "pd.isna", "pd.notna"}
_TYPES = ("int", "float", "bool", "object")
_COMPLETE_METHODS = ("isna", "notna", "isin")
_KEEPING_METHODS = (
    "sum",
    "min",
    "max",
    "mean",
    "std",
    "var",
    "any",
    "all",
    "astype",
    "copy",
    "to_numpy",
    "reshape",
)
_COMPOUNDS = (
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.IfExp,
    ast.Compare,
    ast.List,
    ast.Tuple,
    ast.Dict,
)
# The classes of what these functions and methods give, where that is not their operand's.
CLASSES_MADE: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("T", "corr", "cov", "as_matrix", "matrix", "scale", "cor", "dot"), ()),
    "table": ("table",),
    **dict.fromkeys(("data_frame", "as_frame", "read_csv", "read_table"), ("data.frame",)),
    **dict.fromkeys(("bind_columns", "bind_rows", "merge", "aggregate"), ("data.frame",)),
}


def is_known(x: Any) -> bool:
    return value(x) is not UNKNOWN


def is_null(x: Any) -> bool:
    return value(x) is None


def is_frame(x: Any) -> bool:
    """A data frame, or a matrix with names."""
    return isinstance(value(x), pd.DataFrame)


class Classes(tuple[str, ...]):
    """R's classes for a table, with the columns that dplyr has grouped it by."""

    groups: tuple[str, ...]

    def __new__(cls, names: Iterable[str], groups: Iterable[str] = ()) -> Classes:
        made = super().__new__(cls, names)
        made.groups = tuple(groups)
        return made


def of_classes(x: Code, classes: tuple[str, ...]) -> Code:
    """The same code, known to have these classes in R."""
    marked = Code(copy.copy(node_of(x)))
    marked._value = x._value
    vars(marked._node).update(classes=classes, values_known=x._value)
    return marked


def r_classes(x: Any) -> tuple[str, ...] | None:
    """R's classes for a DataFrame or a Series, by the variable or call that it comes from."""
    scope, node = current(), node_of(x)
    while True:
        match node:
            case _ if hasattr(node, "classes"):
                return node.classes
            case ast.Name(name):
                return scope.script.classes.get(name)
            case ast.Attribute(inner, "T") if is_table(Code(inner)):
                return ("table",)
            case ast.Compare() | ast.Call(ast.Attribute(_, "isna" | "notna")) if is_frame(
                Code(node)
            ):
                return ()
            case ast.Attribute(_, name) | ast.Call(ast.Attribute(_, name)) if name in CLASSES_MADE:
                return CLASSES_MADE[name]
            case ast.BinOp(_, ast.MatMult()):
                return ()
            case ast.Call(ast.Attribute(ast.Name("base"), name), [first, *_]) if name.startswith(
                "with_"
            ) and is_matrix(Code(first)):
                return ()
            case ast.Call(ast.Attribute(ast.Name("base" | "np" | "pk")), [first, *_]):
                node = first
            case ast.BinOp(left, _, right):
                node = left if is_frame(Code(left)) or not is_frame(Code(right)) else right
            case ast.Call(inner) | ast.Attribute(inner) | ast.UnaryOp(_, inner):
                node = inner
            case ast.Subscript(inner) | ast.Compare(inner) if not is_dict(Code(inner)):
                node = inner
            case _:
                return None


def is_table(x: Any) -> bool:
    """A table of counts or shares. Those that `base.table` makes have a name on every axis."""
    if not (is_frame(x) or is_named(x)):
        return False
    if (classes := r_classes(x)) is None:
        return all(name is not None for axis in value(x).axes for name in axis.names)
    return "table" in classes


def is_data_frame(x: Any) -> bool:
    """A DataFrame that is not known to be a matrix or a table in R."""
    classes = r_classes(x)
    return is_frame(x) and (not is_table(x) if classes is None else "data.frame" in classes)


def is_named_matrix(x: Any) -> bool:
    """A DataFrame that is a matrix or a table in R."""
    return is_frame(x) and not is_data_frame(x)


def is_tibble(x: Any) -> bool:
    return is_frame(x) and "tbl_df" in (r_classes(x) or ())


def is_series(x: Any) -> bool:
    """A frame's column, or a vector with names."""
    return isinstance(value(x), pd.Series)


def is_named(x: Any) -> bool:
    """A vector with names. An index of whole numbers is only a frame's row numbers."""
    return is_series(x) and value(x).index.dtype.kind != "i" and not is_ts(x)


def is_ts(x: Any) -> bool:
    return is_series(x) and is_times(value(x).index)


def is_array(x: Any) -> bool:
    return isinstance(value(x), np.ndarray) and value(x).ndim == 1


def is_matrix(x: Any) -> bool:
    """A matrix without names."""
    return isinstance(value(x), np.ndarray) and value(x).ndim == 2


def is_factor(x: Any) -> bool:
    return isinstance(getattr(value(x), "dtype", None), pd.CategoricalDtype)


def is_vector(x: Any) -> bool:
    return is_array(x) or isinstance(
        value(x), pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    )


def is_list(x: Any) -> bool:
    return isinstance(value(x), list)


def is_dict(x: Any) -> bool:
    return isinstance(value(x), dict)


def is_bare_dict(x: Any) -> bool:
    """A list with names, and not one of the results that are kept as dicts."""
    return type(value(x)) in (dict, Classed)


def is_scalar(x: Any) -> bool:
    return (
        isinstance(value(x), numbers.Number | str | np.generic | pd.Timestamp | type(pd.NaT))
        or value(x) is pd.NA
    )


def is_number(x: Any) -> bool:
    """One number."""
    return is_scalar(x) and holds(x, "iuf")


def is_whole(x: Any) -> bool:
    """One number of a type that Python takes as a position."""
    return is_scalar(x) and holds(x, "iu")


def is_string(x: Any) -> bool:
    return isinstance(value(x), str)


def holds(x: Any, kinds: str) -> bool:
    """Whether its elements are of these NumPy kinds, with "T" for text and "C" for a factor."""
    held = value(x)
    if isinstance(held, pd.DataFrame):
        return all(_kind(dtype) in kinds for dtype in held.dtypes)
    if isinstance(held, numbers.Number | str):
        held = np.asarray(held)
    return hasattr(held, "dtype") and _kind(held.dtype) in kinds


def _kind(dtype: Any) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return "C"
    return "T" if dtype.kind in "OUT" else dtype.kind


def is_count(x: Any) -> bool:
    """Whole numbers, of any type. Unlike measurements, these may well be exactly 0."""
    return holds(x, "iu") or (holds(x, "f") and not (np.asarray(value(x), float) % 1 > 0).any())


def may_be_zero(x: Any) -> bool:
    return bounds(x).floor <= 0 <= bounds(x).high


def _may_make_nan(node: ast.AST) -> bool:
    """0/0, and the root or the logarithm of a count below 0."""
    match node:
        case ast.BinOp(left, ast.Div(), right):
            return may_be_zero(Code(left)) and may_be_zero(Code(right)) and is_count(Code(right))
        case ast.Call(ast.Attribute(ast.Name("np"), "sqrt" | "log"), [operand]):
            return bounds(Code(operand)).floor < 0 and is_count(Code(operand))
    return False


def is_complete(x: Any) -> bool:
    """Whether it can hold no NA on any data: it is made of constants, counts and random draws."""

    def complete(node: ast.AST) -> bool:
        return by_parts(node) and not _may_make_nan(node)

    def by_parts(node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(ast.Name("base"), "names" | "rownames" | "colnames"), [of]):
                named = Code(of)  # the data may name the elements of a vector or a table
                return is_known(named) and not (is_series(named) or is_table(named))
            case ast.Constant():
                return True
            case ast.Name(name):
                return (name in current().script.complete) or name in _TYPES
            case ast.Call(ast.Attribute(ast.Name("rng"), method), arguments, named):
                parameters = [*arguments[1:], *(keyword.value for keyword in named)]
                return method == "sample" or all(map(complete, parameters))
            case ast.Attribute(_, "shape" | "size"):
                return True
            case ast.Attribute(_, "ndim" | "columns" | "epsilon" | "pi" | "inf"):
                return True
            case ast.Attribute(owner, "T" | "iloc" | "array"):
                return complete(owner)
            case ast.Call(ast.Attribute(_, method)) if method in _COMPLETE_METHODS:
                return True
            case ast.Call(ast.Attribute(owner, method)) if method in _KEEPING_METHODS and complete(
                owner
            ):
                return True
            case ast.Compare(_, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
                return True
            case ast.Subscript(owner):
                return complete(owner)
            case ast.Call(function, arguments):
                name = ast.unparse(function)
                keeps = name in KEEPS_COMPLETE or name.startswith(("stats.", "special."))
                always = name in ALWAYS_COMPLETE or name in current().script.complete
                return always or (keeps and all(map(complete, [*arguments, *_options(node)])))
            case _ if isinstance(node, _COMPOUNDS):
                children = ast.iter_child_nodes(node)
                return all(complete(child) for child in children if isinstance(child, ast.expr))
        return False

    return complete(node_of(x))


def _options(call: ast.Call) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords]


def root_name(x: Code) -> str | None:
    """The variable at the root of ``frame["a"].iloc[0]`` and the like."""
    node = node_of(x)
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
