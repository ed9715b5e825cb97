"""A script's own S3 classes of lists, with their generics and methods."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.base.vectors.classes import Classed
from pykit.migration.record.syntax import LEFT_OUT, Call, Constant, Name, call, word
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.expressions import InnerCall
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import DOTS, Effect, Given, rule
from pykit.migration.translate.scope import UNKNOWN, Unsettled, current, named, translate, value
from pykit.migration.translate.statements import SHOW, construct, statement


@rule("base::class<-")
def set_class(x: Code, value: Code) -> Code | None:
    fits = kinds.is_bare_dict(x) and kinds.holds(value, "T")
    return base.Classed(x, as_list(value)) if fits else None


@construct("UseMethod")
def use_method(dispatching: Call, **how: Any) -> list[ast.stmt]:
    """A choice among the methods that the script has defined by now."""
    scope, start = current(), f"{word(dispatching.operands[0])}."
    classes = [
        name.removeprefix(start) for name in scope.script.functions if name.startswith(start)
    ]
    if not (classes and scope.defaults and len(dispatching.arguments) == 1):
        raise InnerCall("base::UseMethod: the script defines no method for it")
    first, *others = scope.defaults
    if any(scope.defaults[name] != LEFT_OUT for name in others):
        raise InnerCall("base::UseMethod: its generic has defaults, which a method does not get")
    subject = translate(Name(first))
    # Each method is written for any value, since this one may be of another method's class.
    scope.bind(repr(subject), Unsettled(UNKNOWN))
    given = [(None, Name(first)), *((None if n == DOTS else n, Name(n)) for n in others)]
    cases = {name: Call(Name(start + name), tuple(given)) for name in classes}
    otherwise = cases.pop(
        "default", call("stop", Constant(f"{start[:-1]} has no method for this class", "character"))
    )
    chosen = named(base.first_class(base.class_of(subject), list(cases)), "method")
    scope.bind(repr(chosen), "")
    scope.script.complete.add(repr(chosen))
    for name, method in reversed(cases.items()):
        otherwise = of_base("if", chosen == name, method, otherwise)
    return statement(otherwise, **how)


def _by_method(generic: str) -> Callable[..., Any]:
    def translated(x: Code, dots: SyntaxPairs) -> Code | Effect | None:
        classes = held.classes if isinstance(held := value(x), Classed) else ()
        for own in filter(None, (own_function(f"{generic}.{name}") for name in classes)):
            found = own.call([(None, Given(x)), *dots])
            return Effect.unseen(found) if generic in ("print", "plot") else found
        return None

    return translated


rule(SHOW, first=True)(_by_method("print"))
for _generic in (
    "print",
    "plot",
    "summary",
    "format",
    "toString",
    "length",
    "mean",
    "as.character",
):
    rule(f"base::{_generic}", first=True)(_by_method(_generic))
