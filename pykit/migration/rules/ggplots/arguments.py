"""The arguments of ggplot2's functions, and plotnine's for them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pykit.base
from pykit.base.text.elements import texts_of
from pykit.migration.record.syntax import Call, Constant, Syntax, is_call
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    items,
    literal,
    variable,
)
from pykit.migration.translate.names import IMPORTS, base, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, value

NULL = Constant(None, "NULL")
POINTS_PER_MM = 2.845
_SYNONYMS = {"colour": "color", "col": "color", "pch": "shape", "cex": "size", "lty": "linetype"}
_SYNONYMS |= {"lwd": "size", "linewidth": "size", "srt": "angle", "bg": "fill", "fg": "color"}
_SYNONYMS |= {"min": "ymin", "max": "ymax"}
Options = dict[str, Any]


class _Plotnine:
    def __getattr__(self, name: str) -> Code:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in IMPORTS:
            raise NoRule(f"plotnine has no {name}")
        return variable(name)


p9 = _Plotnine()


def is_from(x: Any, *classes: str) -> bool:
    """Whether it is of one of these classes of plotnine's."""
    lineage = type(value(x)).__mro__
    return any(k.__name__ in classes and k.__module__.startswith("plotnine") for k in lineage)


def is_plot(x: Any) -> bool:
    return is_from(x, "ggplot", "Compose") or is_a(x, "PairPlots")


def aesthetic(name: str) -> str:
    return _SYNONYMS.get(name, name)


def gg(*names: str, formals: str, passing_over: str = "") -> Callable[[Any], Any]:
    """Make a function of `Passed` the rule for these, of ggplot2 unless they name a package.

    It declines if an argument is left that is not among those for `passing_over`.
    """

    def register(function: Callable[[Passed], Any]) -> Any:
        def apply(dots: SyntaxPairs) -> Any:
            passed = Passed(dots, formals)
            found = function(passed)
            passed.ignore(*passing_over.split())
            if found is not None and (passed.unnamed or passed.named):
                left = f"the argument {min(passed.named)}" if passed.named else "so many arguments"
                raise NoRule(f"its rule does not take {left}")
            return found

        rule(*(name if "::" in name else f"ggplot2::{name}" for name in names))(apply)
        return function

    return register


def styling(passed: Passed, table: Mapping[str, Callable[[Code], Options]]) -> Options:
    """The options for arguments that change only the look. One with no rule is passed over."""
    found: Options = {}
    for name in [name for name in passed.named if aesthetic(name) in table]:
        before = current().before
        count = len(before or ())
        try:
            if (given := passed.take(name)) is not None:
                found |= table[aesthetic(name)](given)
        except NoRule:
            del (before or [])[count:]
    return found


def taken(passed: Passed, names: Collection[str]) -> Options:
    """Arguments that plotnine takes as they are, with ``_`` for ``.``."""
    wanted = [name for name in passed.named if name in names]
    return {name.replace(".", "_"): as_list(passed.take(name)) for name in wanted}


def listed(given: Code | None) -> Code | None:
    """A vector as a list, which is all that plotnine's scales take."""
    if given is None or items(given) is not None:
        return as_list(given)
    return code([given]) if kinds.is_scalar(given) else py.list(given)


def texts(given: Code) -> Code | None:
    if is_literal(given):
        return code([text or "NA" for text in texts_of(literal(given))])
    if items(given) is not None and all(map(kinds.is_string, items(given) or ())):
        return as_list(given)
    return listed(given if kinds.holds(given, "T") else base.as_text(given))


def pair(given: Code | None) -> Code | None:
    """Limits, of which one that is NA is left to the data."""
    if given is None or (ends := items(given)) is None:
        return listed(given)
    return code(tuple(None if repr(end) == "np.nan" else end for end in ends))


def converted(function: str, given: Code) -> Any:
    """R's colours, symbols or line types as matplotlib's, at once if they are written out."""
    if is_literal(given) and not (function == "colors" and isinstance(literal(given), int)):
        return getattr(pykit.base, function)(literal(given))
    return getattr(base, function)(as_list(given))


CONVERTERS = {"color": "colors", "fill": "colors", "shape": "markers", "linetype": "line_styles"}


def _converting(name: str, given: Code) -> Options:
    return {name: converted(CONVERTERS[name.removeprefix("outlier_")], given)}


def converting(name: str) -> Callable[[Code], Options]:
    return functools.partial(_converting, name)


def renamed(name: str) -> Callable[[Code], Options]:
    return lambda given: {name: as_list(given)}


def side(name: str, low: str, high: str) -> Callable[[Code], Options]:
    def option(given: Code) -> Options:
        at = literal(given)
        if isinstance(at, str | list):
            return {name: at} if at in (low, high) else {}
        return {name: low if at < 0.3 else high if at > 0.7 else "center"}

    return option


def face(weight: str, style: str) -> Callable[[Code], Options]:
    def option(given: Code) -> Options:
        text = str(literal(given))
        text = {"2": "bold", "3": "italic", "4": "bold.italic"}.get(text, text)
        return {name: look for name, look in ((weight, "bold"), (style, "italic")) if look in text}

    return option


def title(passed: Passed, name: str) -> Code | None:
    """NULL takes the label away, and ``waiver()`` leaves it."""
    if is_call(passed.named.get(name), "waiver", "element_blank") or passed.named.get(name) == NULL:  # type: ignore[arg-type]
        return None if is_call(passed.named.pop(name), "waiver") else code("")
    return passed.text(name)


def arguments_of(syntax: Syntax | None, formals: str) -> Passed:
    return Passed(syntax.arguments if isinstance(syntax, Call) else (), formals)
