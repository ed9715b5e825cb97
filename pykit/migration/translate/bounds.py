"""The numbers that some code can give on any data, which tell when ``a:b`` counts up."""

from __future__ import annotations

import ast
import math
from typing import Any

from pykit.migration.translate.code import node_of
from pykit.migration.translate.scope import current

Bounds = tuple[float, float]
ANY: Bounds = (-math.inf, math.inf)
# The least that these functions give. A size is taken to be at least 1, as scripts take it.
LEAST = {
    **dict.fromkeys(("len", "base.length", "base.nrow", "base.ncol", "base.nlevels"), 1),
    **dict.fromkeys(("base.order", "base.which", "base.which_max", "base.which_min"), 1),
    **dict.fromkeys(("np.flatnonzero", "rng.sample"), 0),
}


def bounds(x: Any) -> Bounds:
    """The least and the greatest number in `x`."""
    return _of(node_of(x))


def _of(node: ast.expr) -> Bounds:
    match node:
        case ast.Constant(int() | float() as number):
            return number, number
        case ast.Name(name):
            return current().script.bounds.get(name, ANY)
        case ast.Subscript(ast.Attribute(_, "shape")):
            return 1, math.inf
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as sign, right):
            return _combined(_of(left), sign, _of(right))
        case ast.List([_, *_] as elements):
            return _spanning(elements)
        case ast.Subscript(inner):
            return _of(inner)
        case ast.Call(function, arguments):
            return _of_call(ast.unparse(function), arguments)
    return ANY


def _spanning(nodes: list[ast.expr]) -> Bounds:
    lows, highs = zip(*map(_of, nodes), strict=True)
    return min(lows), max(highs)


def _combined(a: Bounds, sign: ast.operator, b: Bounds) -> Bounds:
    if isinstance(sign, ast.Mult):
        return (a[0] * b[0], a[1] * b[1]) if a[0] > 0 and b[0] > 0 else ANY
    return (a[0] + b[0], a[1] + b[1]) if isinstance(sign, ast.Add) else (a[0] - b[1], a[1] - b[0])


def _of_call(name: str, arguments: list[ast.expr]) -> Bounds:
    match name, arguments:
        case "range" | "np.arange", [first, end]:
            return _of(first)[0], _of(end)[1] - 1
        case "base.seq" | "base.span", [_, _]:
            return _spanning(arguments)
        case "base.pick" | "base.sample", [_, first, *_] if _of(first)[0] >= 1:
            return 1, _of(first)[1]
        case "int" | "np.array" | "np.sort" | "base.sort" | "base.unique", [first, *_]:
            return _of(first) if _of(first)[0] >= 1 else ANY
    return LEAST.get(name, -math.inf), math.inf
