"""Fitting models, and changing their terms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.base.models.formulas.terms import update_formula
from pykit.migration.record.syntax import Call, Name, Syntax, is_call, word
from pykit.migration.rules.models.formulas import data_of, on_formula, variables_of
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, named, translate, value

_FAMILIES = (
    "gaussian",
    "binomial",
    "quasibinomial",
    "poisson",
    "quasipoisson",
    "Gamma",
    "inverse.gaussian",
)
_USUAL_LINKS = {("binomial", "logit"), ("poisson", "log"), ("gaussian", "identity")}


def _data_notes() -> dict[str | None, Syntax]:
    """For each fit's Python name, how the script wrote its data."""
    return current().script.notes.setdefault("data of fits", {})


def _fitted(function: Code, formula: Code, data: Syntax | None, **options: Any) -> Code:
    """`options` are syntax to be evaluated among the data's columns, or else code."""
    table = None if data is None else data_of(translate(data))
    if table is not None and any(isinstance(item, Syntax) for item in options.values()):
        table = named(table, "rows")
    statement, script = current().script.whole_statement, current().script
    if (
        isinstance(statement, Call)
        and statement.name in ("<-", "=")
        and word(statement.operands[0])
    ):
        name = script.names(word(statement.operands[0]) or "")
        direct = isinstance(data, Name) and is_call(statement.operands[1], "lm", "glm", "aov")
        _data_notes()[name] = data if direct else None  # type: ignore[assignment]
    return on_formula(function, formula, table, **_among_columns(options, table))


def _among_columns(options: dict[str, Any], table: Code | None) -> dict[str, Any]:
    return {
        name: as_list(translate(item, columns_of=table)) if isinstance(item, Syntax) else item
        for name, item in options.items()
    }


def require_omission(na_action: Syntax | None) -> None:
    na_action = na_action or current().script.notes.get("options", {}).get("na.action")
    if na_action is not None and word(na_action) not in ("na.omit", "na.fail"):
        raise NoRule("its rule takes only na.omit as na.action")


def _linear(function: Code) -> Callable[..., Code]:
    def fit(
        formula: Code,
        data: Syntax | None = None,
        subset: Syntax | None = None,
        weights: Syntax | None = None,
        na_action: Syntax | None = None,
        *,
        x: Syntax | None = None,
        y: Syntax | None = None,
        family: Syntax | None = None,
    ) -> Code:
        """`x` and `y` only keep copies of the data, and R disregards a `family`."""
        require_omission(na_action)
        if kinds.is_string(formula) and value(formula).startswith("cbind("):
            raise NoRule("its rule covers one response")
        return _fitted(function, formula, data, subset=subset, weights=weights)

    return fit


rule("stats::lm")(_linear(base.lm))
rule("stats::aov")(_linear(base.aov))


@rule("stats::aov")
def aov_of_fit(formula: Code) -> Code | None:
    return base.aov(formula) if is_a(formula, "LinearFit") else None


@rule("stats::glm")
def glm(
    formula: Code,
    family: Syntax | None = None,
    data: Syntax | None = None,
    weights: Syntax | None = None,
    subset: Syntax | None = None,
    na_action: Syntax | None = None,
    *,
    offset: Syntax | None = None,
    maxit: Code | None = None,
    control: Syntax | None = None,
) -> Code:
    if control is not None:
        settings = dict(getattr(control, "arguments", ()))
        if not is_call(control, "list", "glm.control") or list(settings) != ["maxit"]:
            raise NoRule("its rule takes only maxit as a control")
        maxit = translate(settings["maxit"])
    require_omission(na_action)
    name, link = "gaussian" if family is None else word(family), None
    if isinstance(family, Call) and len(family.arguments) < 2:
        name, link = family.name, next((word(item) or "" for item in family.operands), None)
    if name not in _FAMILIES or link == "" or current().has(link or name):
        raise NoRule("its rule needs one of R's own families, written out")
    link = None if (name, link) in _USUAL_LINKS else link
    options = {"weights": weights, "subset": subset, "offset": offset, "max_iterations": maxit}
    return _fitted(base.glm, formula, data, family=name, link=link, **options)


@rule("stats::update")
def update(
    object: Code,
    formula: Code | None = None,
    *,
    data: Code | None = None,
    subset: Syntax | None = None,
    weights: Syntax | None = None,
) -> Code | None:
    if not is_a(object, "Fit"):
        return None
    given = value(object).design.given
    # R looks the data up again by their name, and so sees what has changed in them since.
    if data is None and (written := _data_notes().get(repr(object))):
        data = translate(written)
    table = data if data is not None else object.design.given["data"]
    options = _among_columns({"subset": subset, "weights": weights}, table)
    if formula is None:
        return object.update(data=data, **options)
    variables = variables_of(code(update_formula(value(object).formula, value(formula))), table)
    if variables.keys() <= (given["variables"] or {}).keys():
        variables = {}
    return object.update(formula, data=data, variables=variables or None, **options)


def _formula(scope: Any) -> Any:
    return scope.formula if is_a(scope, "Fit") else scope


@rule("stats::step", "MASS::stepAIC")
def step(
    object: Code,
    scope: Syntax | None = None,
    *,
    direction: Code | None = None,
    trace: Code | None = None,
    k: Code | None = None,
    data: Code | None = None,
) -> Code | None:
    """R ignores `data`, and takes the fit's own."""
    if not is_a(object, "Fit"):
        return None
    bounds: dict[str | None, Syntax] = {} if scope is None else {"upper": scope}
    if isinstance(scope, Call) and scope.name == "list":
        bounds = dict(scope.arguments)
    if not bounds.keys() <= {"upper", "lower"}:
        return None
    limits = {str(name): _formula(translate(item)) for name, item in bounds.items()}
    way = chosen(direction, ("both", "backward", "forward"))
    if scope is None and direction is None:
        way = "backward"
    quiet = trace is not None and not trace
    options = {"direction": None if way == "both" else way, "trace": False if quiet else None}
    return base.step(object, **limits, k=k, **options)


def test_of(test: Code | None) -> str | None:
    name = None if test is None else chosen(test, ("Chisq", "LRT", "F"))
    return "Chisq" if name == "LRT" else name


@rule("stats::drop1")
def drop1(object: Code, *, test: Code | None = None, k: Code | None = None) -> Code | None:
    return base.drop1(object, test=test_of(test), k=k) if is_a(object, "Fit") else None


@rule("stats::add1")
def add1(
    object: Code, scope: Code, *, test: Code | None = None, k: Code | None = None
) -> Code | None:
    return (
        base.add1(object, _formula(scope), test=test_of(test), k=k) if is_a(object, "Fit") else None
    )
