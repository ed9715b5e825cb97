"""Rules for R functions that have a twin in `pykit.base`."""

from __future__ import annotations

import inspect
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import pykit.base
from pykit.migration.rules.shared.arguments import choice_of, unless
from pykit.migration.rules.shared.operands import is_plain
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import DOTS, Effect, Parameter, r_name, rule

Arguments = dict[str, Any]
Test = Callable[[Any], Any]


def with_parameters(function: Callable[..., Any], *names: str) -> Callable[..., Any]:
    """Give a rule that takes ``*given`` and ``**named`` these R parameters, None if left out.

    Those after a ``*`` go only by name.
    """
    last = names.index("*") if "*" in names else len(names)
    parameters = [
        Parameter("ignored", Parameter.VAR_KEYWORD, annotation="Syntax")
        if name == DOTS
        else Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if at < last else Parameter.KEYWORD_ONLY,
            default=None,
        )
        for at, name in enumerate(names)
        if name != "*"
    ]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function


def twin(
    names: str,
    function: str,
    parameters: str,
    *,
    unnamed: int = 1,
    applies: Test | tuple[Test, ...] = (),
    adapt: Callable[[Arguments], None] | None = None,
    usual: Arguments | None = None,
    effect: bool = False,
    **choices: Sequence[str],
) -> None:
    """Let the R functions `names` be this function of `base`, for arguments that pass `applies`.

    `parameters` lists R's in order, with ``_`` for ``.``; those after a ``*`` go only by name.
    ``na_rm:skipna`` gives Python's name where it is another, ``exact=False`` is honoured only at
    that value, ``quiet=*`` changes no result, and a last ``...`` says that R ignores any others.

    The first `unnamed` are written without their names, and none is written at Python's default
    or its `usual` value. `choices` gives the names that may be shortened, the default first.
    `adapt` may change the arguments.
    """
    specs = {re.split("[:=]", spec)[0]: spec for spec in parameters.split()}
    ours = {own: spec.rpartition(":")[2] for own, spec in specs.items() if own not in ("*", DOTS)}
    tests = applies if isinstance(applies, tuple) else (applies,)

    def translated(*args: Any, **named: Any) -> Code | Effect | None:
        given = named | dict(zip(ours, args, strict=False))
        if not all(test(given[own]) for test, own in zip(tests, ours, strict=False)):
            return None
        arguments: Arguments = {}
        for own, name in ours.items():
            item, (_, is_fixed, honoured) = given[own], name.partition("=")
            if is_fixed:
                if item is not None and honoured != "*" and not _is_written_as(item, honoured):
                    raise NoRule(f"its rule does not take the argument {r_name(own)}")
            elif item is not None and arguments.get(name) is not None:
                raise NoRule(f"two of its arguments give the {name}")
            elif item is not None or name not in arguments:
                arguments[name] = (
                    choice_of(item, choices[name]) if name in choices else as_list(item)
                )
        if adapt:
            adapt(arguments)
        first = itertools.takewhile(lambda name: arguments.get(name) is not None, ours.values())
        leading = [arguments.pop(name) for name in list(first)[:unnamed]]
        own_parameters = inspect.signature(getattr(pykit.base, function)).parameters
        defaults = {name: p.default for name, p in own_parameters.items()} | (usual or {})
        options = {name: unless(item, defaults.get(name, ...)) for name, item in arguments.items()}
        found = getattr(base, function)(*leading, **options)
        return Effect(found) if effect else found

    rule(*names.split(), first=True)(with_parameters(translated, *specs))


def _is_written_as(item: Code, text: str) -> bool:
    return is_literal(item) and str(literal(item)) == text


def direct(name: str, function: str, *, unnamed: int = 1, **renamed: str) -> None:
    """Let the R function `name` be the function of `pykit.base` that has the same arguments.

    The first `unnamed` are written without their names. `renamed` maps Python's names to R's.
    """
    own = list(inspect.signature(getattr(pykit.base, function)).parameters.values())
    listed = [
        inspect.Parameter(
            renamed.get(p.name, p.name), p.kind, default=p.empty if p.default is p.empty else None
        )
        for p in own
    ]
    signature = inspect.Signature(listed)

    def translated(*args: Any, **kwargs: Any) -> Code | None:
        given = signature.bind(*args, **kwargs).arguments
        leading: list[Any] = []
        options: dict[str, Any] = {}
        for at, (ours, theirs) in enumerate(zip(own, listed, strict=True)):
            item = given.get(theirs.name)
            if item is None:
                continue
            if ours.kind is ours.VAR_POSITIONAL:
                leading += item
            elif ours.kind is ours.VAR_KEYWORD:
                options |= item
            elif len(leading) == at and (at < unnamed or ours.default is ours.empty):
                leading.append(item)
            else:
                options[ours.name] = item
        if not all(map(is_plain, [*leading, *options.values()])):
            return None
        return getattr(base, function)(*leading, **{k: as_list(v) for k, v in options.items()})

    translated.__signature__ = signature  # type: ignore[attr-defined]
    rule(name)(translated)
