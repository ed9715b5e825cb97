"""Arithmetic, comparison and logic."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from pykit.migration.translate.code import Code, node_of
from pykit.migration.translate.kinds import is_complete
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule

_ARITHMETIC = {"*": operator.mul, "/": operator.truediv, "^": operator.pow}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def _arithmetic(operate: Callable[..., Any]) -> Callable[..., Code]:
    return lambda e1, e2: operate(e1, e2)


def _comparison(compare: Callable[..., Any]) -> Callable[..., Code]:
    return lambda e1, e2: compare(*(x if is_complete(x) else base.nullable(x) for x in (e1, e2)))


for _name, _operate in (_ARITHMETIC | {"&": operator.and_, "|": operator.or_}).items():
    rule(f"base::{_name}")(_arithmetic(_operate))
for _name, _operate in _COMPARISONS.items():
    rule(f"base::{_name}")(_comparison(_operate))


@rule("base::+")
def add(e1: Code, e2: Code | None = None) -> Code:
    return e1 if e2 is None else e1 + e2


@rule("base::-")
def subtract(e1: Code, e2: Code | None = None) -> Code:
    return -e1 if e2 is None else e1 - e2


def where_true(test: Code) -> Code:
    """Code that is True just where R's `test` is TRUE, and False for NA: a filter's mask."""

    def plain(node: ast.expr) -> Code:
        match node:
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
                return Code(ast.BinOp(node_of(plain(left)), sign, node_of(plain(right))))
            case ast.Compare(left, [sign], [right]) if not isinstance(sign, ast.NotEq):
                return Code(ast.Compare(_bare(left), [sign], [_bare(right)]))
        return Code(node) if is_complete(Code(node)) else base.is_true(Code(node))

    return plain(node_of(test))


def _bare(node: ast.expr) -> ast.expr:
    wrapped = isinstance(node, ast.Call) and ast.unparse(node.func) == "base.nullable"
    return node.args[0] if wrapped else node  # type: ignore[attr-defined]
