"""Which operands are R's integers, whose arithmetic overflows to NA and which have no exponent.

A port holds ``n * 1000`` as whole numbers too, so only the recording can tell.
"""

from __future__ import annotations

import ast

from pykit.base.vectors.arithmetic import LARGEST_INTEGER
from pykit.migration.record.syntax import Call, assigned_in, is_call, walk
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import Code, code, is_literal, literal, node_of
from pykit.migration.translate.names import py
from pykit.migration.translate.scope import current, value

# From here on R may write a round double with an exponent.
PLAIN_BELOW = 100_000
# A term below this is taken to carry no sum beyond the largest integer.
_SMALL = 1_000_000


def is_integer(x: Code) -> bool:
    return r_type(x) == "integer"


def r_type(x: Code) -> str | None:
    """R's type of a literal, a count, an earlier variable or column, or arithmetic on them."""
    scope = current()
    types = scope.script.types
    match node := node_of(x):
        case ast.Constant():
            return getattr(node, "r_type", None)
        case ast.Call(ast.Name("len")) | ast.Subscript(ast.Attribute(_, "shape")):
            return "integer"
        case ast.Call(ast.Attribute(ast.Name("base"), name)) if name.endswith("_integers"):
            return "integer"
        case ast.UnaryOp(ast.USub(), operand):
            return r_type(Code(operand))
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv(), right):
            sides = {r_type(Code(left)), r_type(Code(right))}
            return "double" if "double" in sides else "integer" if sides == {"integer"} else None
        case ast.Name(name) if not scope.in_function and name not in scope.locals:
            return None if name in _redefined() else types.get(name, {}).get("")
        case ast.Subscript(frame, ast.Constant(str(name))) if not scope.in_function:
            own = types.get(ast.unparse(frame))
            # A step of a pipeline is no variable, so all tables with that column must agree.
            held = {table[name] for table in ([own] if own else types.values()) if name in table}
            if len(held) == 1 and not {name, ast.unparse(frame)} & _redefined(name):
                return held.pop()
    return None


def _redefined(column: str | None = None) -> set[str]:
    """The variables that the statement assigns before its end, and `column` if it makes one."""
    script = current().script
    whole = script.whole_statement
    if isinstance(whole, Call) and is_call(whole, "<-", "="):
        whole = whole.operands[1]
    parts = [] if whole is None else list(walk(whole))
    named = {name for part in parts if isinstance(part, Call) for name, _ in part.arguments}
    assigned = set() if whole is None else assigned_in(whole)
    return {*map(script.names, assigned), *assigned, *({column} & named if column else ())}


def _is_below(x: Code, limit: float) -> bool:
    if is_literal(x) and kinds.is_number(x):
        return abs(literal(x)) < limit
    return max(map(abs, bounds(x))) < limit


def may_overflow(a: Code, sign: str, b: Code) -> bool:
    """A product of integers, and a sum or a difference with a vector or a large literal."""
    if sign not in ("+", "-", "*"):
        return False
    if not all(kinds.holds(x, "iuf") and is_integer(x) for x in (a, b)):
        return False
    if sign == "*":
        return not _is_below(a * b, LARGEST_INTEGER)
    is_large = any(kinds.is_vector(x) or is_literal(x) for x in (a, b))
    return is_large and not any(_is_below(x, _SMALL) for x in (a, b))


def is_written_plainly(x: Code) -> bool:
    """Whether R writes this whole number without an exponent, as far as its type is known."""
    if _is_below(x, PLAIN_BELOW):
        return True
    return is_integer(x) or (r_type(x) is None and abs(value(x)) < PLAIN_BELOW)


def as_written(x: Code) -> Code:
    """`x` in a type that `base` writes as R does: 100000 for an integer, and 1e+05 for a double."""
    # Counts are floats only on data that have an NA.
    is_whole = kinds.is_count(x) if isinstance(node_of(x), ast.BinOp) else kinds.holds(x, "iu")
    if not is_whole or _is_below(x, PLAIN_BELOW) or kinds.is_frame(x):
        return x
    if type(value(x)) is int:
        if not (is_integer(x) and kinds.is_complete(x)):
            return x
        return code(str(literal(x))) if is_literal(x) else py.str(x)
    if r_type(x) != "double":
        return x
    return py.float(x) if kinds.is_scalar(x) else x.astype(py.float)
