"""The two sides of a plot's formula, as columns."""

from __future__ import annotations

from dataclasses import dataclass

from pykit.migration.record.syntax import Call, Name, Syntax, is_call
from pykit.migration.rules.graphics.arguments import Passed, caption
from pykit.migration.rules.shared.arguments import formula_terms
from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.translate.code import Code, NoRule
from pykit.migration.translate.kinds import is_frame
from pykit.migration.translate.scope import named, value


@dataclass
class Term:
    code: Code
    caption: str | None


def has_formula(passed: Passed, name: str) -> bool:
    """Whether this argument, or one called `formula`, is a formula that is written out."""
    if "formula" in passed:
        if name in passed:
            passed.named.setdefault("data", passed.named[name])
        passed.named[name] = passed.named.pop("formula")
    return name in passed and is_call(passed.named[name], "~")


def term(passed: Passed, syntax: Syntax) -> Term:
    while is_call(syntax, "I", "("):
        syntax = syntax.operands[0]  # type: ignore[attr-defined]
    found = passed.code(syntax)
    return Term(found, caption(syntax, found))


def sides(passed: Passed, name: str, second: str = "data") -> tuple[Term | None, list[Term]]:
    """The response and the terms. The formula's `data` may be in the place of `second`."""
    formula = passed.named.pop(name)
    assert isinstance(formula, Call)
    data = passed.take("data" if "data" in passed else second)
    if "subset" in passed:
        if data is None:
            raise NoRule("its rule takes a subset only of a data frame")
        data = by_rules("base::subset", data, passed.named.pop("subset"))
    passed.data = None if data is None else named(data, "shown")
    *left, right = formula.operands
    terms = formula_terms(right)
    if Name(".") in terms:
        if not is_frame(passed.data):
            raise NoRule("the columns of the table are not known")
        terms = [Name(column) for column in value(passed.data) if Name(column) not in left]
    return term(passed, left[0]) if left else None, [term(passed, each) for each in terms]
