"""The functions that the tidyverse takes as arguments, formulas among them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Definition,
    Name,
    Syntax,
    is_call,
    words_in,
)
from pykit.migration.rules.shared.calls import of_base
from pykit.migration.translate.code import Code
from pykit.migration.translate.functions import Function
from pykit.migration.translate.scope import UNKNOWN

_PLACES = (
    ((".x", ".", "..1"), ("x", "value", "item", "first")),
    ((".y", "..2"), ("y", "other", "second")),
    (("..3",), ("z", "third")),
)


def function_of(syntax: Syntax, count: int = 1) -> Function:
    return Function(as_function(syntax, count))


def as_function(syntax: Syntax, count: int = 1) -> Syntax:
    """A function of `count` arguments, which may be written as a formula such as ``~ .x + 1``."""
    if isinstance(syntax, Call) and syntax.name in ("negate", "Negate"):
        asked = Call(as_function(syntax.operands[0]), ((None, Name("item")),))
        return Definition((("item", LEFT_OUT),), of_base("!", asked))
    if not (isinstance(syntax, Call) and syntax.name == "~" and len(syntax.arguments) == 1):
        return syntax
    body, parameters = syntax.operands[0], []
    renamed: dict[str, Syntax] = {}
    for spellings, choices in _PLACES[:count]:
        name = next((name for name in choices if name not in words_in(body)), spellings[0])
        renamed |= dict.fromkeys(spellings, Name(name))
        parameters.append((name, LEFT_OUT))
    return Definition(tuple(parameters), substituted(body, renamed))


def substituted(syntax: Syntax, names: Mapping[str, Syntax]) -> Syntax:
    """`syntax` with these names replaced. An inner formula or pipe keeps its own dot."""
    if isinstance(syntax, Name):
        return names.get(syntax.name, syntax)
    if isinstance(syntax, Definition):
        free = {name: item for name, item in names.items() if name not in dict(syntax.parameters)}
        return Definition(syntax.parameters, substituted(syntax.body, free))
    if not isinstance(syntax, Call) or (syntax.name == "~" and len(syntax.arguments) == 1):
        return syntax
    dotless = {name: item for name, item in names.items() if name != "."}
    arguments = []
    for at, (name, item) in enumerate(syntax.arguments):
        own_dot = (at and syntax.name == "%>%") or (
            is_call(item, "~") and syntax.name != "case_when"
        )
        label = at and syntax.name == "$"
        arguments.append(
            (name, item if label else substituted(item, dotless if own_dot else names))
        )
    return Call(syntax.function, tuple(arguments), syntax.lines)


def for_all(function: Function, samples: Sequence[Any], dots: Sequence[Any] = ()) -> Code:
    """One Python function for values like each of `samples`."""
    typed = {str(getattr(sample, "dtype", type(sample))): sample for sample in samples}
    forms = [function.taking(sample, dots=dots) for sample in typed.values()]
    return forms[0] if len(set(map(repr, forms))) == 1 else function.taking(UNKNOWN, dots=dots)
