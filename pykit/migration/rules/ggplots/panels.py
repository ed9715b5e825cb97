"""Facets and coordinates."""

from __future__ import annotations

import ast
import functools
import re
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, is_call, word
from pykit.migration.rules.ggplots.arguments import NULL, gg, p9, pair, taken
from pykit.migration.rules.ggplots.mappings import mapped
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.translate.code import Code, NoRule, code, literal, node_of
from pykit.migration.translate.names import base

_PASSED_OVER = "strip.position switch axes axis.labels"


def _variables(syntax: Syntax) -> list[str]:
    if syntax in (NULL, Name(".")):
        return []
    if isinstance(syntax, Call) and syntax.name in ("~", "+", "*", "vars", "c", "("):
        return [name for part in syntax.operands for name in _variables(part)]
    if isinstance(syntax, Constant):
        if not (found := re.fullmatch(r"\s*~?\s*([\w.]+)\s*", str(syntax.value))):
            raise NoRule("its rule needs a formula, or the names of columns")
        syntax = Name(found[1])
    variable = mapped(syntax, only_columns=True)
    match node_of(variable):
        case ast.Call(_, [ast.Constant(name)]):
            return [f"Q({name!r})"]
    return [literal(variable)]


def _written(names: list[str]) -> Any:
    """plotnine reads a lone string as a formula."""
    return names[0] if len(names) == 1 and re.fullmatch(r"[\w.]+", names[0]) else names or None


def _options(passed: Passed, *names: str) -> dict[str, Any]:
    labeller = passed.named.pop("labeller", NULL)
    if (word(labeller) or "label_value") not in ("label_value", "label_both", "label_parsed"):
        raise NoRule("there is no rule for this labeller")
    found = taken(passed, ("scales", "drop", "as.table", *names))
    if isinstance(labeller, Call):
        found["labeller"] = _relabelling(passed, labeller)
    return found | ({"labeller": "label_both"} if word(labeller) == "label_both" else {})


def _relabelling(passed: Passed, labeller: Call) -> Code:
    if not is_call(labeller, "labeller", "as_labeller") or len(labeller.arguments) != 1:
        raise NoRule("there is no rule for this labeller")
    return base.by_level(passed.code(labeller.operands[0]))


@gg("facet_wrap", formals="facets nrow ncol scales", passing_over=_PASSED_OVER)
def facet_wrap(passed: Passed) -> Code:
    names = _variables(passed.named.pop("facets", NULL))
    return p9.facet_wrap(code(_written(names)), **_options(passed, "nrow", "ncol", "dir"))


@gg("facet_grid", formals="rows cols scales space", passing_over=_PASSED_OVER)
def facet_grid(passed: Passed) -> Code:
    rows = passed.named.pop("rows", None) or passed.named.pop("facets", NULL)
    cols = passed.named.pop("cols", NULL)
    if passed.flag("margins"):
        raise NoRule("its rule draws no margins")
    if isinstance(rows, Call) and rows.name == "~":
        rows, cols = [NULL, *rows.operands][-2:]
    sides = {"rows": _written(_variables(rows)), "cols": _written(_variables(cols))}
    return p9.facet_grid(**sides, **_options(passed, "space"))


def _coordinates(passed: Passed, name: str) -> Code:
    limits = {axis: pair(passed.take(axis)) for axis in ("xlim", "ylim")}
    return getattr(p9, name)(**taken(passed, ("ratio", "expand")), **limits)


for _r_name, _name, _formals in (
    ("coord_cartesian", "coord_cartesian", "xlim ylim expand"),
    ("coord_flip", "coord_flip", "xlim ylim expand"),
    ("coord_fixed", "coord_fixed", "ratio xlim ylim expand"),
    ("coord_equal", "coord_fixed", "ratio xlim ylim expand"),
):
    gg(_r_name, formals=_formals, passing_over="clip default")(
        functools.partial(_coordinates, name=_name)
    )


@gg("coord_polar", formals="theta start direction", passing_over="clip")
def coord_polar(passed: Passed) -> Code:
    return base.coord_polar(**taken(passed, ("theta", "start", "direction")))
