"""The arguments of a plotting call, and their names in matplotlib.

A rule takes what it honours from `Passed`. If anything is left that is not mere styling, the rule
does not apply.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pykit.base.styles.colors import colors
from pykit.base.styles.symbols import FIRST_BORDERED, FIRST_SOLID, line_styles, marker_of
from pykit.migration.record.syntax import LEFT_OUT, Argument, Call, Constant, Name, Syntax
from pykit.migration.rules.graphics.plotmath import label
from pykit.migration.rules.shared.arguments import operand
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    items,
    literal,
    node_of,
)
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.kinds import is_series, is_string
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import DOTS, Effect, match, rule
from pykit.migration.translate.scope import value

# Graphical parameters that change only how a plot looks.
STYLING = re.compile(
    r"(cex|col|font|lwd|lty|pt|text|title|box)\..+|adj|ann|ask|bg|bty|cex|col|family|fg|font|lab"
    r"|las|lend|lheight|ljoin|lty|lwd|mai|mar|mex|mgp|oma|omi|pch|ps|pty|srt|tck|tcl|[xy]ax[pst]"
    r"|xpd|frame(\.plot)?|line|border|axes"
    # R warns that these are no graphical parameters, and goes on.
    r"|colou?r|size|fill|title|alpha|na\.rm|data|[xy]label"
)
_LONGEST_LABEL = 50
_KINDS = {"p": "points", "l": "line", "c": "line", "b": "both", "o": "both", "h": "spikes"}
_KINDS |= {"s": "steps", "S": "steps-pre", "n": "none"}
_SHADES = {name: name for name in ("viridis", "magma", "plasma", "inferno", "cividis")}
_SHADES |= {"hcl.colors": "viridis"}
SIDES = {1: "bottom", 2: "left", 3: "top", 4: "right"}

Options = dict[str, Any]
# For each of R's arguments: matplotlib's name for it, or what makes the options from its value.
Names = Mapping[str, Any]


class Passed:
    """A call's arguments. Those that follow a formula are looked up among the columns of `data`."""

    def __init__(self, arguments: Sequence[Argument], formals: str) -> None:
        names = [*formals.split(), *([] if DOTS in formals.split() else [DOTS])]
        matched, dots = match(arguments, names, names[: names.index(DOTS)])
        self.unnamed = [item for name, item in dots if name is None and item != LEFT_OUT]
        self.named = matched | {name: item for name, item in dots if name}
        self.named = {name: item for name, item in self.named.items() if item != LEFT_OUT}
        self.data: Code | None = None

    def __contains__(self, name: str) -> bool:
        return name in self.named

    def code(self, syntax: Syntax) -> Code:
        if (
            isinstance(syntax, Call)
            and syntax.name in _SHADES
            and syntax.arguments
            and not own_function(syntax.name)
        ):
            # Only near R's colours, so these have no rule outside a plot.
            return base.shades(self.code(syntax.operands[0]), _SHADES[syntax.name])
        return operand(syntax, self.data)

    def take(self, name: str) -> Code | None:
        """None if it is not given, or NULL."""
        syntax = self.named.pop(name, None)
        return None if syntax in (None, Constant(None, "NULL")) else self.code(syntax)

    def need(self, name: str) -> Code:
        if (found := self.take(name)) is None:
            raise NoRule(f"its rule needs the argument {name}")
        return found

    def flag(self, name: str, usual: Any = False) -> Any:
        """A value that must be written out."""
        return usual if (found := self.take(name)) is None else literal(found)

    def label(self, name: str) -> Code | None:
        if (syntax := self.named.get(name)) is None or not isinstance(syntax, Call):
            return as_list(self.take(name))
        del self.named[name]
        return as_list(label(syntax, self.code))

    def text(self, name: str) -> Code | None:
        """A label as one string."""
        found = self.label(name)
        return found if found is None or is_string(found) else base.label(found)

    def ignore(self, *names: str) -> None:
        for name in names:
            self.named.pop(name, None)

    def ignore_hatching(self) -> None:
        """One pattern for all becomes a plain fill. Several would tell groups apart."""
        for name in ("density", "angle"):
            if isinstance(self.named.get(name), Constant):
                del self.named[name]

    def options(self, *tables: Names) -> Options:
        """The options for those that are in these tables, in the script's order."""
        known = {name: how for table in tables for name, how in table.items()}
        found: Options = {}
        for name in [name for name in self.named if name in known]:
            how = known[name]
            given = self.label(name) if how in _LABELS else short_list(self.take(name))
            if given is not None:
                found |= {how: given} if isinstance(how, str) else how(given)
        return found

    def finish(self) -> None:
        if self.unnamed:
            raise NoRule("its rule does not take so many arguments")
        for name in self.named:
            if not STYLING.fullmatch(name):
                raise NoRule(f"its rule does not take the argument {name}")


def drawing(
    *names: str, formals: str, shown: bool = False
) -> Callable[[Callable[[Passed], Any]], Any]:
    """Make a function of `Passed` the rule for these. What it returns is unseen, or `shown`."""

    def register(function: Callable[[Passed], Any]) -> Any:
        def apply(dots: SyntaxPairs) -> Effect | Code | None:
            passed = Passed(dots, formals)
            if (found := function(passed)) is None:
                return None
            passed.finish()
            return found if shown or isinstance(found, Effect) else Effect.unseen(found)

        rule(*names)(apply)
        return function

    return register


def short_list(given: Code | None) -> Any:
    """A short vector that is written out, as a list."""
    if given is not None and (ends := re.fullmatch(r"np\.arange\((\d+), (\d+)\)", repr(given))):
        numbers = list(range(int(ends[1]), int(ends[2])))
        return code(numbers) if len(numbers) <= 5 else given
    return as_list(given)


def nothing(*steps: Code | None) -> Effect:
    """Calls that stand for one that returns NULL."""
    return Effect(*steps, value=code(None))


def caption(syntax: Syntax | None, given: Code | None) -> str | None:
    """What R would write on the axis of `given`. None for a column, which knows its name."""
    if given is None or (isinstance(node_of(given), ast.Subscript) and _is_column(given)):
        return None
    text = spelled(syntax)
    text = text if len(text) <= _LONGEST_LABEL and "\0" not in text else ""
    return text if text or is_series(given) else None


def spelled(syntax: Syntax | None) -> str:
    """Code as a short label, with columns by their bare names. A NUL marks what has no text."""
    if isinstance(syntax, Name):
        return syntax.name
    if isinstance(syntax, Constant):
        return f"{syntax.value:g}" if isinstance(syntax.value, float) else str(syntax.value)
    if not isinstance(syntax, Call) or not (name := syntax.name):
        return "\0"
    parts = [spelled(operand) for operand in syntax.operands]
    if name == "$":
        return parts[1]
    if name in ("[", "[["):
        return f"{parts[0]}[{', '.join(parts[1:])}]"
    if name == "(" or name[0].isalpha():
        return f"{name.strip('(')}({', '.join(parts)})"
    return (
        name + parts[0] if len(parts) == 1 else (name if name in ":^" else f" {name} ").join(parts)
    )


def _is_column(given: Code) -> bool:
    owner = value(Code(node_of(given).value))  # type: ignore[attr-defined]
    return (
        is_series(given) and getattr(owner, "ndim", 2) != 1 and isinstance(value(given).name, str)
    )


def is_written_out(options: Options) -> bool:
    """Whether each option is one value that is written out."""
    return all(is_literal(v) and not isinstance(literal(v), list) for v in options.values())


def for_pyplot(options: Options) -> Options:
    """Plain options with R's colours as matplotlib's. A number depends on the palette."""
    if "color" not in options:
        return options
    color = literal(options["color"])
    by_name = isinstance(color, str) and not color.isdigit()
    return options | {"color": colors(color) if by_name else base.colors(color)}


def _kind(given: Code) -> Options:
    letters = literal(given)
    kinds = [
        _KINDS.get(str(letter)[:1])
        for letter in (letters if isinstance(letters, list) else [letters])
    ]
    if None in kinds:
        raise NoRule(f"there is no rule for the type {letters!r}")
    return {"kind": kinds if isinstance(letters, list) else kinds[0]}


def _symbol(given: Code) -> Options:
    if is_literal(given) and isinstance(literal(given), int):
        marker, number = marker_of(literal(given))
        if literal(given) < FIRST_BORDERED:
            hollow = number < FIRST_SOLID and marker not in "+x"
            return {"marker": marker} | ({"fillstyle": "none"} if hollow else {})
    return {"symbol": given}


def _line_type(given: Code) -> Options:
    return {"linestyle": line_styles(literal(given)) if is_literal(given) else given}


def scaled(name: str, usual: float) -> Callable[[Code], Options]:
    """For a size that R gives as a multiple of the usual one."""

    def option(given: Code) -> Options:
        sizes = items(given)
        if is_literal(given) and sizes is None:
            return {name: max(round(usual * literal(given)), 1)}
        return {name: usual * given if sizes is None else [usual * size for size in sizes]}

    return option


def _scales(given: Code) -> Options:
    return {f"{axis}scale": "log" for axis in "xy" if axis in literal(given)}


def _if_literal(wanted: Any, **options: Any) -> Callable[[Code], Options]:
    return lambda given: options if is_literal(given) and literal(given) == wanted else {}


def _aspect(given: Code) -> Options:
    return {"aspect": given} if is_literal(given) and literal(given) > 0 else {}


def turned(given: Code) -> Options:
    return {"rotation": 90} if is_literal(given) and literal(given) in (2, 3) else {}


_LABELS = ("title", "subtitle", "xlabel", "ylabel", "zlabel", "labels")
TITLES: Names = {"main": "title", "sub": "subtitle", "xlab": "xlabel", "ylab": "ylabel"}
AXES: Names = {
    **TITLES,
    "xlim": "xlim",
    "ylim": "ylim",
    "log": _scales,
    "asp": _aspect,
    "xaxt": _if_literal("n", xticks=[]),
    "yaxt": _if_literal("n", yticks=[]),
    "axes": _if_literal(False, xticks=[], yticks=[], frame_on=False),
}
# For a chart whose ticks name its groups, and stay.
CHART_AXES: Names = {name: how for name, how in AXES.items() if name != "axes"}
ADD: Names = {"add": "add"}
LINE: Names = {"col": "color", "lty": _line_type, "lwd": "linewidth"}
POINT: Names = {
    "col": "color",
    "pch": _symbol,
    "cex": scaled("markersize", 6),
    "bg": "markerfacecolor",
}
SERIES: Names = {**LINE, **POINT, "type": _kind}
FILL: Names = {"col": "color", "border": "edgecolor"}
FONT: Names = {"col": "color", "cex": scaled("fontsize", 10)}
