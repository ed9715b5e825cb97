"""Functions that are given as arguments."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import Any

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
)
from pykit.migration.translate.code import (
    Code,
    NoRule,
    code,
    lambda_,
    node_of,
)
from pykit.migration.translate.definitions import OwnFunction, own_function
from pykit.migration.translate.quoting import unquoted
from pykit.migration.translate.rule import DOTS, Given, match
from pykit.migration.translate.scope import (
    UNKNOWN,
    current,
    emit,
    entered,
    holding,
    spare,
)

_STATEMENTS = ("<-", "=", "<<-", "for", "while", "repeat", "return", "stop", "try", "tryCatch")


class Function:
    """A function given as an argument: by name, as a string, or written in place.

    Calling it with code gives the code for that call. Make it before entering `loop_variables`,
    so that a body of several statements has a place for its ``def``.
    """

    def __init__(self, syntax: Syntax, *, in_place: bool = True) -> None:
        while is_call(syntax, "("):
            syntax = syntax.operands[0]  # type: ignore[attr-defined]
        self.syntax = Name(syntax.value) if isinstance(syntax, Constant) else syntax
        self._own: OwnFunction | None = None
        if isinstance(syntax, Definition) and not (in_place and _only_expression(syntax)):
            scope = current()
            name = repr(spare("step"))
            scope.locals.add(name)
            self._own = OwnFunction(name, syntax, scope.within(), scope.script.comments)
            emit(self._own.node)

    @property
    def name(self) -> str | None:
        """The name of a package's function, such as "mean"; None for the script's own."""
        name = self.syntax.name if isinstance(self.syntax, Name) else None
        return None if name is None or own_function(name) or name in current().locals else name

    def applied(self, arguments: Sequence[Argument]) -> Syntax:
        if self._own:
            return Given(self._own.call(arguments))
        if not isinstance(self.syntax, Definition):
            return Call(self.syntax, tuple(arguments))
        scope, formals = current(), [name for name, _ in self.syntax.parameters]
        leading = formals[: formals.index(DOTS)] if DOTS in formals else formals
        matched, dots = match(arguments, formals, leading)
        given = {n: matched.get(n, default) for n, default in self.syntax.parameters if n != DOTS}
        aliases: dict[str, Any] = {n: scope.translate(v) for n, v in given.items() if v != LEFT_OUT}
        with entered(scope.within(aliases=scope.aliases | aliases | {DOTS: dots})):
            return Given(scope.translate(_only_expression(self.syntax)))

    def __call__(self, *operands: Any, dots: Sequence[tuple[str | None, Any]] = ()) -> Code:
        """The code for a call on `operands`, then on the further arguments in `dots`."""
        pairs = [*((None, operand) for operand in operands), *dots]
        arguments = [(n, v if isinstance(v, Syntax) else Given(code(v))) for n, v in pairs]
        return current().translate(self.applied(arguments))

    def taking(self, *samples: Any, dots: Sequence[tuple[str | None, Any]] = ()) -> Code:
        """A Python function of values like `samples`: its name if it has one, else a lambda."""
        with self.variables(*samples) as variables:
            body = self(*variables, dots=dots)
        match node_of(body):
            case ast.Call(function, given, []) if list(map(ast.unparse, given)) == list(
                map(repr, variables)
            ) and not any(repr(v) in ast.unparse(function).split(".") for v in variables):
                return Code(function)
        return lambda_(variables, body)

    def variables(self, *samples: Any, fallback: str = "x") -> Any:
        """`loop_variables` for its arguments, under its own names for them where it has any."""
        own = [n for n, _ in getattr(self.syntax, "parameters", ()) if n != DOTS][: len(samples)]
        scope = current()
        # A name that an alias mentions, or that an outer loop has, must stay visible.
        busy = scope.locals | {
            w for a in scope.aliases.values() for w in re.findall(r"\w+", repr(a))
        }
        names = [n if n not in busy else repr(spare(n)) for n in map(scope.script.names, own)]
        while len(names) < len(samples):
            names.append(scope.script.names.spare(fallback, scope.locals | set(names)))
        return holding(dict(zip(names, samples, strict=True)))

    def as_value(self) -> Code:
        if self._own:
            return self._own.as_value()
        parameters = getattr(self.syntax, "parameters", [("x", LEFT_OUT)])
        if any(name == DOTS or default != LEFT_OUT for name, default in parameters):
            raise NoRule("a function with defaults is used as a value")
        return self.taking(*[UNKNOWN] * len(parameters))


def _only_expression(definition: Definition) -> Syntax | None:
    """The body, if it is one expression that can be written in place."""
    body = definition.body
    while isinstance(body, Call) and body.name in ("{", "return") and len(body.arguments) == 1:
        body = body.operands[0]
    parts = walk(body, into_functions=False)
    # A function that is made in a comprehension would see only its variable's last value.
    if isinstance(body, Definition) or any(is_call(part, "{", *_STATEMENTS) for part in parts):
        return None
    return None if unquoted(definition)[0] != definition else body
