"""The values of a formula's variables, such as ``log(x)`` or ``poly(x, 2)``.

Numbers are float arrays, text an object array, and a matrix a DataFrame.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.logic import compare
from pykit.base.models.formulas.bases import LEARNERS
from pykit.base.models.formulas.notation import Applied, Literal, Node, Symbol
from pykit.base.vectors import statistics
from pykit.base.vectors.conversions import as_numeric
from pykit.base.vectors.factors import factor, relevel
from pykit.base.vectors.joining import ifelse
from pykit.core.errors import InputError

CONSTANTS = {"T": True, "F": False, "pi": np.pi}


def as_variable(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | Mapping) or callable(value):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return pd.DataFrame(value)
    if isinstance(dtype := getattr(value, "dtype", None), np.dtype) and dtype.kind in "iuf":
        return np.array(getattr(value, "values", value), float, ndmin=1)
    column = value if isinstance(value, pd.Series) else pd.Series(value)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    if column.dtype.kind == "b":
        return column.astype("boolean").array
    if column.dtype.kind in "Mm":
        return as_numeric(column.array)
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy(object, na_value=None)


def numbers(x: Any) -> np.ndarray:
    """A factor gives its codes from 1."""
    if isinstance(x, pd.Categorical):
        return as_numeric(x)
    if isinstance(x, pd.DataFrame | pd.arrays.BooleanArray):
        return x.to_numpy(float, na_value=np.nan)
    is_float = isinstance(x, np.ndarray) and x.dtype == float
    return x if is_float else np.asarray(pd.to_numeric(x, errors="coerce"), float)


def is_labels(x: Any) -> bool:
    """Whether it is text or a factor."""
    return x.ndim == 1 and x.dtype.kind == "O"


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: Any, **named: Any) -> Any:
        if any(map(is_labels, operands)):
            raise InputError("a formula does arithmetic on text or on a factor")
        with np.errstate(all="ignore"):
            return function(*map(numbers, operands), **named)

    return apply


def _factor(x: Any, levels: Any = None, labels: Any = None, ordered: Any = None) -> Any:
    return factor(x, levels, labels, ordered=None if ordered is None else bool(ordered[0]))


def _comparison(sign: str) -> Callable[[Any, Any], Any]:
    return lambda left, right: compare(left, sign, right)


def _summary(function: Callable[..., Any]) -> Callable[..., Any]:
    return _numeric(lambda x, na_rm=(False,): function(x, na_rm=bool(na_rm[0])))


_PLAIN = ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "floor")
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _PLAIN},
    "asin": np.arcsin,
    "log": lambda x, base=None: np.log(x) if base is None else np.log(x) / np.log(base),
    "+": lambda *x: functools.reduce(operator.add, x),
    "-": lambda x, y=None: -x if y is None else x - y,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "pmin": lambda *x: functools.reduce(np.minimum, x),
    "pmax": lambda *x: functools.reduce(np.maximum, x),
}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _numeric(function) for name, function in _ARITHMETIC.items()},
    **{sign: _comparison(sign) for sign in _COMPARISONS},
    **dict.fromkeys(("(", "I", "offset"), lambda x: x),
    **dict.fromkeys(("factor", "as.factor"), _factor),
    **dict.fromkeys(("ordered", "as.ordered"), functools.partial(_factor, ordered=[True])),
    "&": operator.and_,
    "|": operator.or_,
    "!": operator.invert,
    "c": lambda *x: np.concatenate(x),
    ":": lambda first, last: np.linspace(first[0], last[0], int(abs(last[0] - first[0])) + 1),
    "as.numeric": numbers,
    "relevel": lambda x, ref: relevel(x, ref[0]),
    "ifelse": ifelse,
    **{name: _summary(getattr(statistics, name)) for name in ("mean", "median", "sd")},
}
KNOWN = {*FUNCTIONS, *LEARNERS, "$", "cbind"}


class Variables:
    """Evaluates variables on the first of `sources` that has each name.

    A source may also hold a whole variable under its label, or a function under its name.
    `learnt` keeps what a basis such as ``poly`` took from the first data, for use on the next.
    """

    def __init__(self, sources: list[Any], learnt: dict[str, Any]) -> None:
        self._sources, self._learnt = sources, learnt

    def __call__(self, node: Node) -> Any:
        if isinstance(node, Literal):
            is_number = type(node.value) in (int, float)
            return as_variable(np.float64(node.value) if is_number else [node.value])
        label = node.name if isinstance(node, Symbol) else str(node)
        for source in self._sources:
            if label in source:
                return as_variable(source[label])
        if isinstance(node, Applied):
            return as_variable(self._applied(node))
        if label not in CONSTANTS:
            raise InputError(f"the formula names {label!r}, which is not in the data")
        return as_variable([CONSTANTS[label]])

    def _applied(self, node: Applied) -> Any:
        if node.function == "$":
            return Variables([self(node.operands[0])], {})(node.operands[1])
        if node.function == "cbind":
            names = [name or getattr(part, "name", "") for name, part in node.arguments]
            return pd.DataFrame(
                np.column_stack(np.broadcast_arrays(*(numbers(self(x)) for x in node.operands))),
                columns=names,
            )
        # Only a basis that is a variable in itself is carried over to new data.
        inner = Variables(self._sources, {})
        given = [inner(part) for name, part in node.arguments if not name]
        named = {name.replace(".", "_"): inner(part) for name, part in node.arguments if name}
        if node.function in LEARNERS:
            if str(node) not in self._learnt:
                self._learnt[str(node)] = LEARNERS[node.function](*map(numbers, given), **named)
            return self._learnt[str(node)](numbers(given[0]))
        own = next((s[node.function] for s in self._sources if node.function in s), None)
        if not callable(function := own if callable(own) else FUNCTIONS.get(node.function)):
            raise InputError(f"the formula calls {node.function}: pass it in `variables`")
        return function(*given, **named)
