"""Which variables a statement may use and change, on any data. It errs towards too many."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Mapping, Sequence

from pykit.migration.piece import DROPPED, NEVER_CALLED, Piece, R
from pykit.migration.prove.housekeeping import called_in
from pykit.migration.record.syntax import (
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    assigned_in,
    is_call,
    read_by,
    walk,
    word,
)

_ANY_VARIABLE = {
    "get",
    "get0",
    "mget",
    "eval",
    "exists",
    "ls",
    "save.image",
    "source",
    "sys.source",
}
_CODE_IN_TEXT = {"as.formula", "formula", "reformulate", "glue", "str_glue", "sqldf", "aes_string"}


def defined_function(syntax: Syntax) -> str | None:
    """The name in ``name <- function(...)``."""
    if isinstance(syntax, Call) and is_call(syntax, "<-", "="):
        return word(syntax.operands[0]) if isinstance(syntax.operands[1], Definition) else None
    return None


def drop_uncalled(pieces: Sequence[Piece], names: Callable[[str], str]) -> None:
    """Drop the functions in R that nothing can call, so that no port starts R just for them.

    Any later statement in R might, by a name that it computes or as a package's method.
    """
    nodes = (part for piece in pieces for node in piece.nodes for part in ast.walk(node))
    in_python = {node.id for node in nodes if isinstance(node, ast.Name)}
    for piece in reversed(pieces):
        if piece.state == R:
            name = defined_function(piece.statement.syntax)
            if not name or names(name) in in_python:
                return
            piece.state, piece.reason, piece.fault = DROPPED, NEVER_CALLED, False


def reads_of(
    syntax: Syntax, makers: Mapping[str, Piece], looks_up_later: Collection[str]
) -> dict[str, Piece]:
    """The variables that `syntax` may use, each with its maker.

    `looks_up_later` are the functions, formulas and fits: using one uses what its code names.
    """
    found: dict[str, Piece] = {}
    waiting = [_named(syntax, makers, looks_up_later) | _perhaps_kept(syntax)]
    # A method is called without being named.
    waiting.append({n for n in looks_up_later if _is_method(n, makers[n], called_in(syntax))})
    while waiting:
        for name in sorted(waiting.pop() & makers.keys() - found.keys()):
            found[name] = makers[name]
            if name in looks_up_later:
                waiting.append(_named(makers[name].statement.syntax, makers, looks_up_later))
    return found


def _named(syntax: Syntax, makers: Mapping[str, Piece], functions: Collection[str]) -> set[str]:
    called = called_in(syntax)
    if called & _ANY_VARIABLE:
        return set(makers)
    parts = list(walk(syntax))
    strings = {p.value for p in parts if isinstance(p, Constant) and isinstance(p.value, str)}
    only_strings = strings - {p.name for p in parts if isinstance(p, Name)} - set(functions)
    if called & _CODE_IN_TEXT or "save" in called:
        return read_by(syntax).union(*(re.findall(r"[\w.]+", text) for text in strings))
    return (read_by(syntax) | {f"{name}<-" for name in called}) - only_strings


def _perhaps_kept(syntax: Syntax) -> set[str]:
    """What only a branch or a loop assigns may keep its earlier value."""
    uncertain = (
        part for part in walk(syntax, into_functions=False) if is_call(part, "if", "while")
    )
    return set().union(*map(assigned_in, uncertain))


def _is_method(name: str, maker: Piece, called: set[str]) -> bool:
    generics = {*called, "print", "format", "toString", "Ops"}
    is_function = defined_function(maker.statement.syntax) == name
    return is_function and any(name.startswith(f"{generic}.") for generic in generics)


def may_assign(syntax: Syntax, reads: Mapping[str, Piece]) -> set[str]:
    """With what the functions that it calls assign by ``<<-``."""
    if name := defined_function(syntax):
        return {name}
    code = [
        syntax,
        *(p.statement.syntax for p in reads.values() if defined_function(p.statement.syntax)),
    ]
    bodies = (part.body for one in code for part in walk(one) if isinstance(part, Definition))
    return assigned_in(syntax).union(*(assigned_in(body, ("<<-",)) for body in bodies))
