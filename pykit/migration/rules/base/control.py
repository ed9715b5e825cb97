"""What the language's own constructs need: conditions, sequences to loop over, and printing."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Syntax, is_call
from pykit.migration.translate.code import Code, choice, plus
from pykit.migration.translate.kinds import is_scalar
from pykit.migration.translate.names import py
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import translate
from pykit.migration.translate.statements import CONDITION, ELEMENTS, SHOW


@rule(CONDITION)
def condition(test: Syntax) -> Code:
    return translate(test)


@rule(ELEMENTS)
def elements(sequence: Syntax) -> Code | None:
    if isinstance(sequence, Call) and is_call(sequence, ":"):
        first, last = map(translate, sequence.operands)
        return py.range(first, plus(last, 1))
    values = translate(sequence)
    return None if is_scalar(values) else values


@rule(SHOW, "base::print")
def show(x: Code) -> Effect:
    return Effect(py.print(x))


@rule("base::(")
def parentheses(x: Code) -> Code:
    return x


@rule("base::if")
def if_else(test: Syntax, yes: Syntax, no: Syntax) -> Any:
    return choice(condition(test), translate(yes), translate(no))
