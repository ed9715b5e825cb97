"""Which operands are R's integers, whose arithmetic overflows to NA.

A port holds ``n * 1000`` as whole numbers too, so only the recording can tell.
"""

from __future__ import annotations

import ast

from pykit.migration.record.syntax import Call, assigned_in, is_call, walk
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, node_of
from pykit.migration.translate.scope import current


def is_integer(x: Code) -> bool:
    """A count, or a variable or a column that R held as integers before this statement."""
    scope = current()
    types = scope.script.types
    match node_of(x):
        case ast.Call(ast.Name("len")) | ast.Subscript(ast.Attribute(_, "shape")):
            return True
        case ast.Call(ast.Attribute(ast.Name("base"), name)) if name.endswith("_integers"):
            return True
        case ast.Name(name) if not scope.in_function and name not in scope.locals:
            return types.get(name) == {"": "integer"} and name not in _redefined()
        case ast.Subscript(frame, ast.Constant(str(name))) if not scope.in_function:
            own = types.get(ast.unparse(frame))
            # A step of a pipeline is no variable, so all tables with that column must agree.
            held = {table[name] for table in ([own] if own else types.values()) if name in table}
            return held == {"integer"} and not {name, ast.unparse(frame)} & _redefined(name)
    return False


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


def may_overflow(a: Code, sign: str, b: Code) -> bool:
    """Any product of integers, and a sum of two columns or vectors of them."""
    if not (sign == "*" or (sign == "+" and kinds.is_vector(a) and kinds.is_vector(b))):
        return False
    return all(kinds.holds(x, "iuf") and is_integer(x) for x in (a, b))
