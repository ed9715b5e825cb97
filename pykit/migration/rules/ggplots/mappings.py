"""``aes``. A column is its name, and an expression in the columns is Python in a string."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy
import pandas

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Argument,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    is_call,
    walk,
    word,
)
from pykit.migration.rules.ggplots.arguments import aesthetic, p9
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_identifier,
    node_of,
    variable,
)
from pykit.migration.translate.names import BUILTINS, IMPORTS, STREAM, base
from pykit.migration.translate.rule import match, rule
from pykit.migration.translate.scope import current, loop_variables, translate, value

_MODULES = ("np", "pd", "base", "stats", "special")
_OWN = ("Q", "factor", "reorder")
_PASSED_OVER = ("hjust", "vjust", "fontface", "family", "text", "frame", "order", "lineheight")
# What plotnine takes for the mark of a statistic's result, even within a name or a string.
_MARKED = re.compile(r"\bstat\(|\.\.(\w+)\.\.")
_COMPUTED = ("count", "density", "prop", "ncount", "ndensity", "scaled", "width", "n", "x", "y")
_data: ContextVar[Any] = ContextVar("the data of the plot", default=None)


@contextlib.contextmanager
def on_data(data: Any) -> Iterator[None]:
    """Mappings in this block are of the columns of `data`, if it is a frame."""
    token = _data.set(data if isinstance(data, pandas.DataFrame) else _data.get())
    try:
        yield
    finally:
        _data.reset(token)


def columns() -> Any:
    return () if _data.get() is None else _data.get().columns


def column(name: str) -> Code:
    """plotnine would evaluate the name if the column were missing, so it must be harmless."""
    harmless = re.fullmatch(r"[^\W\d][\w. ]*", name) and not _MARKED.search(name)
    return code(name) if harmless else base.column(name)


def mapped(syntax: Syntax, *, only_columns: bool = False) -> Code:
    """What `syntax` is mapped as."""
    scope = current()
    if is_call(syntax, "("):
        return mapped(syntax.operands[0], only_columns=only_columns)  # type: ignore[attr-defined]
    if isinstance(syntax, Call) and syntax.operands[:1] == [Name(".data")]:
        name = syntax.operands[1]
        return column(word(name) or "") if syntax.name == "$" else base.column(translate(name))
    if isinstance(syntax, Name) and syntax.name in columns():
        return column(syntax.name)
    if any(map(_is_computed, walk(syntax))):
        sample = pandas.DataFrame({name: numpy.array([1.0, 2.0]) for name in _COMPUTED})
        return p9.after_stat(_text(_unmarked(syntax), sample))
    if isinstance(syntax, Name):
        if not scope.has(syntax.name) and syntax.name not in scope.script.meanings.data:
            return column(syntax.name)
        is_global = not scope.in_function and syntax.name not in {*scope.locals, *scope.aliases}
        if is_global and repr(found := translate(syntax)) not in columns() and not only_columns:
            return code(repr(found))
    names = {part.name for part in walk(syntax) if isinstance(part, Name)}
    if any(name in columns() for name in names) and (text := _text(syntax, _data.get())):
        if not scope.in_function and names & _items_of_mapping() - set(columns()):
            raise NoRule("its mapping uses an item that Python will have moved on from")
        return code(text)
    if only_columns:
        raise NoRule("its rule needs columns of the plot's data")
    found = translate(syntax)
    _refuse_draws(found)
    return code([found]) if kinds.is_string(found) else as_list(found)


def _items_of_mapping() -> set[str]:
    """The parameters of the functions that make what the statement keeps, as in ``lapply``."""
    whole = current().script.whole_statement or LEFT_OUT
    if not is_call(whole, "<-", "="):
        return set()
    functions = (part for part in walk(whole) if isinstance(part, Definition))
    return {".x", ".y", *(name for one in functions for name, _ in one.parameters)}


def _is_computed(syntax: Syntax) -> bool:
    dotted = isinstance(syntax, Name) and re.fullmatch(r"\.\.\w+\.\.", syntax.name)
    return bool(dotted) or is_call(syntax, "after_stat", "stat")


def _unmarked(syntax: Syntax) -> Syntax:
    if not isinstance(syntax, Call):
        return Name(syntax.name.strip(".")) if _is_computed(syntax) else syntax  # type: ignore[attr-defined]
    if _is_computed(syntax):
        return _unmarked(syntax.operands[0])
    return Call(syntax.function, tuple((name, _unmarked(item)) for name, item in syntax.arguments))


def _refuse_draws(found: Code) -> None:
    if any(isinstance(n, ast.Name) and n.id == STREAM for n in ast.walk(node_of(found))):
        raise NoRule("a mapping draws random numbers")


def _text(syntax: Syntax, data: pandas.DataFrame) -> str | None:
    """The expression, with each column as a variable. None if it turns out to use no column."""
    with loop_variables(rows=data) as (rows,):
        found = translate(syntax, columns_of=rows)
    _refuse_draws(found)
    tree = ast.parse(repr(found), mode="eval")
    free = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if repr(rows) not in free:
        return None
    if free & {*data.columns, "Q", *(IMPORTS.keys() - set(_MODULES))} - {repr(rows)}:
        raise NoRule("a name in its mapping would mean two things")

    class Bare(ast.NodeTransformer):
        def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
            match node:
                case ast.Subscript(ast.Name(owner), ast.Constant(str(name))) if owner == repr(rows):
                    plain = name.isascii() and is_identifier(name) and name not in BUILTINS
                    return node_of(variable(name) if plain else variable("Q")(name))
            return self.generic_visit(node)

    text = ast.unparse(Bare().visit(tree))
    for name in _OWN[1:]:
        if name not in data and name not in free and not current().has(name):
            text = re.sub(rf"^base\.{name}\(", f"{name}(", text)
    # Only a string can hold such a mark, so an escape hides it.
    return _MARKED.sub(lambda mark: f"{mark[0][:-1]}\\x{ord(mark[0][-1]):x}", text)


def _aes(dots: Sequence[Argument], how: Any) -> Code:
    matched, rest = match(dots, ("x", "y", "..."), ("x", "y"))
    given: dict[str, Any] = {}
    for name, item in [*matched.items(), *rest]:
        if item == LEFT_OUT or name in _PASSED_OVER:
            continue
        if name is None:
            raise NoRule("its rule needs a name for each aesthetic after x and y")
        given[aesthetic(name)] = how(item) if item != Constant(None, "NULL") else code(None)
    if {"x", "y"} <= given.keys():
        return p9.aes(given.pop("x"), given.pop("y"), **given)
    return p9.aes(**given)


@rule("ggplot2::aes")
def aes(dots: SyntaxPairs) -> Code:
    return _aes(dots, mapped)


@rule("ggplot2::aes_string")
def aes_string(dots: SyntaxPairs) -> Code:
    def named(syntax: Syntax) -> Code:
        name = translate(syntax)
        if not kinds.is_string(name) or value(name) not in columns():
            raise NoRule("its rule needs each string to be the name of a column")
        return column(syntax.value) if isinstance(syntax, Constant) else base.column(name)

    return _aes(dots, named)
