"""What the rules for frames share: handing arguments on, and the names that R makes up."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import Callable
from typing import Any

import pykit.base
from pykit.bridge.values import RObject
from pykit.migration.record.syntax import Call, Name, Syntax, is_call
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.quoting import spelling as spelling
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import UNKNOWN, current, entered, translate, value

Parameter = inspect.Parameter


def passes(
    names: str,
    function: str,
    formals: str,
    *,
    leading: int = 1,
    idle: str = "",
    usual: dict[str, Any] | None = None,
    renamed: dict[str, str] | None = None,
    when: Callable[..., Any] | None = None,
    effect: bool = False,
) -> None:
    """Make R's functions calls of ``base.function``, with the same arguments in Python's spelling.

    `formals` are the R arguments that it honours, in R's order; those after a ``*`` go by name.
    The `leading` ones are written without their names. `idle` ones change no result. An argument
    is not written if it has the default value of `function`, or the value that `usual` gives.
    `when` takes the leading arguments, and says whether the rule applies.
    """
    ordered, _, by_name = (part.replace(".", "_").split() for part in formals.partition("*"))
    ignored = idle.replace(".", "_").split()
    by_name += [name for name in ignored if name not in ordered]

    def translation(*args: Any, **kwargs: Any) -> Any:
        if when and not when(*args[:leading]):
            return None
        own = inspect.signature(getattr(pykit.base, function)).parameters
        defaults = {name: p.default for name, p in own.items()} | (usual or {})
        keywords = {}
        for name, item in (
            dict(zip(ordered[leading:], args[leading:], strict=True)) | kwargs
        ).items():
            key = (renamed or {}).get(name, re.sub(r"(?<=[a-z])([A-Z]+)", r"_\1", name).lower())
            if item is None or name in ignored or _is_written_as(item, defaults.get(key, ...)):
                continue
            if key in keywords:
                raise NoRule(f"two of its arguments give the {key}")
            keywords[key] = as_list(item)
        first = [as_list(item) if at else item for at, item in enumerate(args[:leading])]
        while first and first[-1] is None:
            first.pop()
        call = getattr(base, function)(*first, **keywords)
        return Effect(call) if effect else call

    translation.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in ordered]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in by_name]
    )
    rule(*names.split())(translation)


def _is_written_as(item: Code, default: Any) -> bool:
    return is_literal(item) and type(literal(item)) is type(default) and literal(item) == default


def unless(item: Any, default: Any) -> Any:
    """None, which leaves a keyword out, for an argument that has its default value."""
    return None if item is None or _is_written_as(item, default) else as_list(item)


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
    return is_whole_value(*names) and is_call(
        current().script.whole_statement or Name(""), "<-", "="
    )
