"""The numbers that some code can give on any data, which tell when ``a:b`` counts up."""

from __future__ import annotations

import ast
import math
from typing import Any, NamedTuple

from pykit.migration.translate.code import node_of
from pykit.migration.translate.scope import current


class Bounds(NamedTuple):
    """`low` takes a size to be at least 1, as scripts do.

    `floor` lets a size be 0, but takes the computed end of ``a:b`` to be at least 1.
    """

    low: float
    high: float
    floor: float


ANY = Bounds(-math.inf, math.inf, -math.inf)
_SIZE, _POSITION = Bounds(1, math.inf, 0), Bounds(1, math.inf, 1)
_OF_FUNCTIONS = {
    **dict.fromkeys(("len", "base.length", "base.nrow", "base.nlevels"), _SIZE),
    **dict.fromkeys(("base.ncol", "base.order", "base.seq_of"), _POSITION),
    **dict.fromkeys(("base.which", "base.which_max", "base.which_min"), _POSITION),
    **dict.fromkeys(("np.flatnonzero", "rng.sample"), Bounds(0, math.inf, 0)),
}


def bounds(x: Any) -> Bounds:
    """The least and the greatest number in `x`."""
    return _of(node_of(x))


def _of(node: ast.expr) -> Bounds:
    match node:
        case ast.Constant(int() | float() as number):
            return Bounds(number, number, number)
        case ast.Name(name):
            return current().script.bounds.get(name, ANY)
        case ast.Subscript(ast.Attribute(_, "shape"), axis):
            return _POSITION if ast.unparse(axis) == "1" else _SIZE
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
    lows, highs, floors = zip(*map(_of, nodes), strict=True)
    return Bounds(min(lows), max(highs), min(floors))


def _combined(a: Bounds, sign: ast.operator, b: Bounds) -> Bounds:
    if isinstance(sign, ast.Add):
        return Bounds(a.low + b.low, a.high + b.high, a.floor + b.floor)
    if isinstance(sign, ast.Sub):
        return Bounds(a.low - b.high, a.high - b.floor, a.floor - b.high)
    if not (a.low > 0 and b.low > 0):
        return ANY
    floor = a.floor * b.floor if min(a.floor, b.floor) >= 0 else -math.inf
    return Bounds(a.low * b.low, a.high * b.high, floor)


def _of_call(name: str, arguments: list[ast.expr]) -> Bounds:
    match name, arguments:
        case "range" | "np.arange", [first, end]:
            return _of(first)._replace(high=_of(end).high - 1)
        case "base.seq" | "base.span", [_, _]:
            ends = (e.low if e.low == e.high else max(e.low, 1) for e in map(_of, arguments))
            return _spanning(arguments)._replace(floor=min(ends))
        case "base.pick" | "base.sample", [_, first, *_] if _of(first).low >= 1:
            return Bounds(1, _of(first).high, min(_of(first).floor, 1))
        case "int" | "np.array" | "np.sort" | "base.sort" | "base.unique", [first, *_]:
            return _of(first) if _of(first).low >= 1 else ANY
    return _OF_FUNCTIONS.get(name, ANY)
