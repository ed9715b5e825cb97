"""The table of rules, and the matching of a call's arguments to a rule's.

A rule is a function with the R function's own arguments, `.` spelt `_`. It gets each as `Code`,
or as `Syntax` or a `Function` where it is annotated so, and returns one of:

- code, for a call that has a value;
- `Effect`, for a call that is made for what it does;
- None, or raises `NoRule`, where it does not apply. The next rule of that name is then tried.

An argument that a rule does not list means that it does not apply. ``*values`` takes R's unnamed
dots and ``**named`` the named ones; a parameter called `dots` takes both, as pairs in order.
"""

from __future__ import annotations

import ast
import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Argument, Syntax
from pykit.migration.translate.code import Code, NoRule, code, node_of

DOTS = "..."
Parameter = inspect.Parameter


class Effect:
    """Statements that stand for a call. `value` is code for what R returns unseen, if known."""

    def __init__(self, *steps: Code | ast.stmt | None, value: Code | None = None) -> None:
        self.statements = [
            ast.Expr(node_of(step)) if isinstance(step, Code) else step
            for step in steps
            if step is not None
        ]
        self.value = value

    @classmethod
    def unseen(cls, call: Code) -> Effect:
        """A call that both has the effect and gives the value."""
        return cls(call, value=call)

    @property
    def before_value(self) -> list[ast.stmt]:
        """The statements that are still needed where the value is used."""
        own = None if self.value is None else node_of(self.value)
        return [s for s in self.statements if not (isinstance(s, ast.Expr) and s.value is own)]


@dataclass(frozen=True, eq=False)
class Given(Syntax):
    """Syntax that is translated already."""

    code: Code


@dataclass(frozen=True)
class Rule:
    """`opaque` rules also take objects that only R can compute with."""

    function: Callable[..., Any]
    opaque: bool = False

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        return list(inspect.signature(self.function).parameters.values())

    @functools.cached_property
    def formals(self) -> list[str]:
        """Its parameters as R would list them. Those after `DOTS` go by their whole name only."""
        names = [
            DOTS
            if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) or p.name == "dots"
            else r_name(p.name)
            for p in self.parameters
        ]
        return list(dict.fromkeys(names))

    def apply(
        self, arguments: Sequence[Argument], r_formals: Collection[str], prepare: Callable[..., Any]
    ) -> Any:
        """Call the rule. `prepare(syntax, annotation)` gives what it is handed for an argument."""
        by_position = [r_name(p.name) for p in self.parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
        if "dots" in by_position:
            by_position = by_position[: by_position.index("dots")]
        spelled = [(name and _spelled(name, self.formals), value) for name, value in arguments]
        matched, dots = match(spelled, self.formals, by_position, r_formals)
        args: list[Any] = []
        kwargs: dict[str, Any] = {}
        for p in self.parameters:
            annotation = str(p.annotation)
            if p.name == "dots":
                given: Any = [(name, prepare(item, annotation)) for name, item in dots]
                dots = []
            elif p.kind is p.VAR_POSITIONAL:
                args += [prepare(item, annotation) for name, item in dots if name is None]
                dots = [pair for pair in dots if pair[0] is not None]
                continue
            elif p.kind is p.VAR_KEYWORD:
                kwargs |= {name: prepare(item, annotation) for name, item in dots if name}
                dots = [pair for pair in dots if pair[0] is None]
                continue
            elif matched.get(r_name(p.name), LEFT_OUT) != LEFT_OUT:
                given = prepare(matched[r_name(p.name)], annotation)
            elif (given := p.default) is p.empty:
                raise NoRule(f"its rule needs the argument {r_name(p.name)}")
            if p.kind is p.KEYWORD_ONLY:
                kwargs[p.name] = given
            else:
                args.append(given)
        if dots:
            raise NoRule(_not_honoured(dots[0][0]))
        result = self.function(*args, **kwargs)
        if result is None:
            raise NoRule("its rule does not cover values of this kind")
        return result if isinstance(result, Effect) else code(result)


RULES: dict[str, list[Rule]] = defaultdict(list)


def rule(
    *names: str, opaque: bool = False, first: bool = False
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function the rule for these R functions, each named as ``package::function``.

    A rule for one class of a generic goes `first`, ahead of the rule for any value.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in names:
            RULES[name].insert(0 if first else len(RULES[name]), Rule(function, opaque))
        return function

    return register


def r_name(parameter: str) -> str:
    return parameter.rstrip("_").replace("_", ".")


def _spelled(name: str, formals: Collection[str]) -> str:
    dotted = name.replace("_", ".").rstrip(".")
    return dotted if dotted in formals else name


def match(
    arguments: Sequence[Argument],
    formals: Sequence[str],
    by_position: Sequence[str],
    never_shortened: Collection[str] = (),
) -> tuple[dict[str, Syntax], list[Argument]]:
    """R's matching: by whole name, then by the start of a name, then by position."""
    matched = {name: item for name, item in arguments if name and name in formals}
    before_dots = formals[: formals.index(DOTS)] if DOTS in formals else formals
    shortenable = before_dots if DOTS in never_shortened or not never_shortened else formals
    rest: list[Argument] = []
    for name, item in arguments:
        if name in matched and name in formals:
            continue
        fits = [f for f in shortenable if name and f.startswith(name) and f not in matched]
        if len(fits) == 1 and name not in never_shortened:
            matched[fits[0]] = item
        else:
            rest.append((name, item))
    free = [name for name in by_position if name not in matched]
    dots: list[Argument] = []
    for name, item in rest:
        if name is None and free:
            matched[free.pop(0)] = item
        elif DOTS in formals:
            dots.append((name, item))
        elif item != LEFT_OUT:
            raise NoRule(_not_honoured(name))
    return matched, dots


def _not_honoured(name: str | None) -> str:
    return f"its rule does not take {f'the argument {name}' if name else 'so many arguments'}"
