"""What the spatial rules share: spatstat's names for its functions, and its common arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pykit.migration.record.syntax import Definition, Name, Syntax
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code, is_literal, literal
from pykit.migration.translate.functions import own_function
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import current, value

# "auto" would start R.
NATIVE = {"engine": "native"}
_PACKAGES = (
    "spatstat.geom",
    "spatstat.explore",
    "spatstat.random",
    "spatstat.model",
    "spatstat.univar",
)
_CORRECTIONS = {"isotropic": "isotropic", "Ripley": "isotropic", "best": "isotropic"}
_CORRECTIONS |= {"translate": "translation", "translation": "translation", "trans": "translation"}
_CORRECTIONS |= {"border": "border", "none": "none", "bord.modif": "modified_border"}


def names_in_spatstat(names: str) -> list[str]:
    """Its functions move between its packages from one version to the next."""
    return [
        full
        for name in names.split()
        for full in ([name] if "::" in name else [f"{package}::{name}" for package in _PACKAGES])
    ]


def spatstat(names: str) -> Callable[[Callable[..., Any]], Any]:
    return rule(*names_in_spatstat(names), first=True)


def reading(names: str, formals: str) -> Callable[[Callable[[Passed, Code], Any]], Any]:
    """For a rule that gets the arguments and the first of them, and must take all the others."""

    def register(function: Callable[[Passed, Code], Any]) -> Any:
        @spatstat(names)
        def apply(dots: Sequence[tuple[str | None, Syntax]]) -> Any:
            before, result = current().before, None
            count, passed = len(before or ()), Passed(dots, formals)
            passed.ignore("verbose", "warn")
            try:
                found = function(passed, passed.need(formals.split()[0]))
                if found is not None and (passed.named or passed.unnamed):
                    left = next(iter(passed.named), None)
                    what = f"the argument {left}" if left else "so many arguments"
                    raise NoRule(f"its rule does not take {what}")
                result = found
            finally:
                if result is None and before:
                    del before[count:]  # the next rule translates the arguments anew
            return result

        return function

    return register


def pattern(x: Code) -> Code:
    """`x`, unless it is known to be something other than a point pattern."""
    if kinds.is_known(x) and not is_a(x, "Points"):
        raise NoRule("its rule does not cover values of this kind")
    return x


def is_image(x: Any) -> bool:
    return is_a(x, "Surface") and not is_a(x, "KsDensity")


def is_unmarked_model(x: Code) -> bool:
    return is_a(x, "PoissonModel") and value(x).types is None


def is_function(syntax: Syntax) -> bool:
    """Whether it is a function that the script writes out or has defined."""
    return isinstance(syntax, Definition) or (
        isinstance(syntax, Name) and bool(own_function(syntax.name))
    )


def holds_only(x: Any, *classes: str) -> bool:
    """Whether it is a split pattern, or a list of images."""
    parts = list(value(x).values()) if kinds.is_dict(x) else []
    own = [{kind.__name__ for kind in type(part).__mro__} for part in parts]
    return bool(parts) and all(names & set(classes) for names in own)


def window(x: Code) -> Code:
    if is_a(x, "Window"):
        return x
    return x.window if is_a(x, "Points", "Surface") else base.window_of(x)


def given(item: Code | None) -> Code | None:
    """None also for an argument that is written as NULL."""
    return None if item is None or (is_literal(item) and literal(item) is None) else item


def number(item: Code | None) -> Any:
    """A bandwidth or a distance as a plain value."""
    return item.sigma if item is not None and is_a(item, "Bandwidth") else as_list(given(item))


def shape(x: Code, eps: Code | None = None, dimyx: Code | None = None) -> Any:
    """The rows and columns of spatstat's raster; None for its usual 128 by 128."""
    if given(eps) is not None:
        return base.pixels_of(x, as_list(eps))
    return as_list(dimyx) if given(dimyx) is not None else current().script.notes.get("npixel")


def corrections(names: Code | None, known: dict[str, str] = _CORRECTIONS) -> Any:
    if names is None or (written := literal(names)) is None:
        return None
    if written == "good":
        return written
    listed = written if isinstance(written, list) else [written]
    found = list(dict.fromkeys(known[chosen(name, list(known))] for name in listed))
    return found if found[1:] else found[0]


@spatstat("spatstat.options")
def options(npixel: Code) -> Effect:
    scope, sides = current(), literal(npixel)
    if not scope.at_top:
        raise NoRule("its rule covers only a setting for the rest of the script")
    scope.script.notes["npixel"] = code(sides[::-1] if isinstance(sides, list) else sides)
    return Effect()
