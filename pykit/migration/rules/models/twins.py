"""Rules for R functions that have a twin in `pykit.base`, written as a list of parameters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from pykit.migration.rules.clusters.operands import chosen, is_a
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import DOTS, Parameter, r_name, rule

Arguments = dict[str, Any]
__all__ = ["Arguments", "chosen", "is_a", "twin", "with_parameters"]


def with_parameters(function: Callable[..., Any], *names: str) -> Callable[..., Any]:
    """Give a rule that takes ``*given`` these R parameters, each None if it is left out."""
    parameters = [
        Parameter("ignored", Parameter.VAR_KEYWORD, annotation="Syntax")
        if name == DOTS
        else Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None)
        for name in names
    ]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function


def twin(
    names: str,
    function: str,
    parameters: str,
    *,
    unnamed: int = 1,
    applies: Callable[[Any], bool] = lambda first: True,
    adapt: Callable[[Arguments], None] | None = None,
    **choices: Sequence[str],
) -> None:
    """Let the R functions `names` be this function of `base`, where the first argument `applies`.

    `parameters` lists R's in order: ``na_rm:skipna`` where Python's name is another, and
    ``exact=False`` for one that is honoured only at that value; ``use=*`` is one that R itself
    ignores, and a last ``...`` says that it ignores all that are not listed. `choices` gives the
    names that may be shortened, the default first. `adapt` may change the arguments.
    """
    specs = parameters.removesuffix(DOTS).split()
    r_names = [spec.partition(":")[0].partition("=")[0] for spec in specs]
    ours = [spec.rpartition(":")[2] for spec in specs]

    def translated(*given: Code | None, **ignored: Any) -> Code | None:
        if not applies(given[0]):
            return None
        arguments: Arguments = {}
        for r_own, name, item in zip(r_names, ours, given, strict=True):
            if item is not None and "=" in name:
                honoured = name.partition("=")[2]
                if honoured != "*" and not (is_literal(item) and str(literal(item)) == honoured):
                    raise NoRule(f"its rule does not take the argument {r_name(r_own)}")
            elif name in choices and is_literal(item):
                choice = chosen(item, choices[name])
                arguments[name] = None if choice == choices[name][0] else choice
            else:
                arguments[name] = as_list(item)
        if adapt:
            adapt(arguments)
        leading = []
        for name in ours[:unnamed]:
            if arguments.get(name) is None:
                break
            leading.append(arguments.pop(name))
        return getattr(base, function)(*leading, **arguments)

    dots = [DOTS] * parameters.endswith(DOTS)
    rule(*names.split(), first=True)(with_parameters(translated, *r_names, *dots))
