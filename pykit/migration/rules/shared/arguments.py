"""Reading the arguments of a call, and what the statement around it does with its value."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pykit.bridge.values import RObject
from pykit.migration.record.syntax import LEFT_OUT, Call, Constant, Syntax, is_call
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.scope import UNKNOWN, current, entered, translate, value

# How a part is taken from a result; None for one that has no rule.
Part = Callable[[Code], Any] | None


def chosen(given: Any, choices: Sequence[str]) -> str:
    """The choice that a written name, or its start, stands for. None stands for the first."""
    name = literal(given)
    if name is None or name == list(choices) or name in choices:
        return name if isinstance(name, str) else choices[0]
    fits = [choice for choice in choices if isinstance(name, str) and choice.startswith(name)]
    if len(fits) != 1:
        raise NoRule(f"its rule does not cover {name!r}")
    return fits[0]


def choice_of(given: Any, choices: Sequence[str], default: str | None = None) -> Any:
    """As `chosen`, but None for the default, and the code itself for a name that is computed."""
    if not is_literal(given):
        return given
    name = chosen(given, choices)
    return None if name == (default or choices[0]) else name


def only(given: Any, name: str, *allowed: Any) -> None:
    if given is not None and literal(given) not in allowed:
        raise NoRule(f"its rule does not take {name} = {given!r}")


def unless(item: Any, default: Any) -> Any:
    """None, which leaves a keyword out, for an argument that has its default value."""
    usual = is_literal(item) and type(literal(item)) is type(default) and literal(item) == default
    return None if usual else as_list(item)


def operand(syntax: Syntax, columns_of: Code | None = None) -> Code:
    """The code for an argument that was taken unevaluated for the sake of its name."""
    found = translate(syntax, columns_of=columns_of)
    if isinstance(held := value(found), RObject):
        raise NoRule(f"its argument is an R {held.classes[0]}, which only R can compute with")
    return found


def looked_at(syntax: Syntax) -> Any:
    """The code for an argument, only to tell its kind: nothing is put before the statement."""
    scope = current()
    with entered(scope.within(before=[], values=dict(scope.values))), contextlib.suppress(NoRule):
        item = translate(syntax)
        value(item)
        return item
    return UNKNOWN


def is_whole_value(*names: str) -> bool:
    """Whether the statement assigns or shows the very result of one of these functions."""
    whole = current().script.whole_statement
    if isinstance(whole, Call) and whole.name in ("<-", "=", "print"):
        whole = whole.operands[-1]
    return isinstance(whole, Call) and whole.name in names


def is_assigned(*names: str) -> bool:
    whole = current().script.whole_statement or LEFT_OUT
    return is_whole_value(*names) and is_call(whole, "<-", "=")


def formula_terms(side: Syntax) -> list[Syntax]:
    """The variables on one side of a formula."""
    if isinstance(side, Call) and side.name in ("+", "*", ":", "("):
        return list(dict.fromkeys(term for part in side.operands for term in formula_terms(part)))
    if is_call(side, "-", "/", "^", "|", "%in%"):
        raise NoRule("its formula is more than a list of variables")
    return [] if isinstance(side, Constant) else [side]


def part_of(x: Code, name: str, parts: Mapping[str, Part], *, shortened: bool) -> Code:
    """The part of a result that `name` spells, or with `shortened` starts, as for ``$``."""
    fits = [name] if name in parts else [n for n in parts if shortened and n.startswith(name)]
    if len(fits) != 1 or (take := parts[fits[0]]) is None:
        raise NoRule(f"its rule does not cover the part {name}")
    return take(x)
