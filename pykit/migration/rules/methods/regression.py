"""Checks of linear models, and local regression."""

from __future__ import annotations

import re
from typing import Any

from pykit.base.models.formulas.terms import terms_of
from pykit.migration.record.syntax import Syntax, call
from pykit.migration.rules.graphics.arguments import AXES, POINT, Passed, drawing, nothing
from pykit.migration.rules.graphics.formulas import term
from pykit.migration.rules.graphics.plots import is_data, with_captions
from pykit.migration.rules.models.fits import is_linear
from pykit.migration.rules.models.formulas import data_of, is_formula, on_formula, variables_of
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code, is_literal
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import translate, value

kinds.CLASSES_MADE |= {"linear_hypothesis": ("data.frame",), "eta_squared": ()}

twin(
    "car::linearHypothesis",
    "linear_hypothesis",
    "model hypothesis_matrix rhs test=F",
    unnamed=3,
    applies=is_linear,
)
twin("car::outlierTest", "outlier_test", "model", applies=is_linear)
twin("car::logit", "logit", "p percents adjust", applies=lambda p: kinds.holds(p, "iuf"))
twin("faraway::vif", "column_vif", "object", applies=is_linear)
twin("lsr::etaSquared", "eta_squared", "x type=2", applies=is_linear)
rule("car::durbinWatsonTest", "car::dwt")(
    lambda model: base.resampled_durbin_watson(rng, model) if is_linear(model) else None
)


twin(
    "stats::model.tables",
    "model_tables",
    "x type:kind",
    applies=is_linear,
    kind=("effects", "means"),
)
rule("base::summary", first=True)(lambda object: object if is_a(object, "Anovas") else None)


@rule("stats::aov")
def with_strata(formula: Code, data: Code | None = None) -> Code | None:
    parts = is_formula(formula) and re.fullmatch(r"(.*) \+ Error\((.*)\)", value(formula))
    if not parts or not is_literal(formula):
        return None
    variables = variables_of(code(f"{parts[1]} + {parts[2]}"), data := data_of(data))
    given = (variables, None) if data is None else (data, variables or None)
    return base.stratified_anova(parts[1], parts[2], given[0], variables=given[1])


@drawing("car::qqPlot", formals="x distribution", shown=True)
def quantile_plot(passed: Passed) -> Code | None:
    x = term(passed, passed.named.pop("x"))
    if not kinds.is_vector(x.code) or passed.flag("distribution", "norm") != "norm":
        return None
    options = passed.options({"col.lines": "line_color"}, AXES, POINT)
    return base.quantile_plot(x.code, **with_captions(options, ylabel=x.caption))


@rule("MASS::boxcox")
def boxcox(
    object: Code, lambda_: Code | None = None, plotit: Any = True, *, data: Syntax | None = None
) -> Any:
    if is_formula(object):
        object = translate(call("lm", Given(object), *filter(None, [data])))
    if not is_linear(object):
        return None
    found = base.boxcox(object, powers=as_list(lambda_), draw=None if plotit else False)
    return Effect.unseen(found) if plotit else found


def refuse_wide_span(span: Code | None) -> None:
    if span is not None and kinds.is_number(span) and value(span) > 1:
        raise NoRule("its rule does not take a span above 1")


@rule("stats::loess")
def loess(
    formula: Code, data: Code | None = None, *, span: Code | None = None, degree: Code | None = None
) -> Code | None:
    refuse_wide_span(span)
    fit = on_formula(base.loess, formula, data, span=span, degree=degree)
    if len(terms_of(value(formula), tuple(value(data)) if kinds.is_frame(data) else ()).terms) != 1:
        return None
    return fit


@rule("stats::predict")
def predict(object: Code, newdata: Code | None = None) -> Code | None:
    return object.predict(*[newdata] * (newdata is not None)) if is_a(object, "Loess") else None


def _part(name: str) -> Any:
    return lambda object: getattr(object, name) if is_a(object, "Loess") else None


rule("stats::fitted")(_part("fitted"))
rule("stats::residuals", "stats::resid")(_part("residuals"))


@drawing("stats::scatter.smooth", formals="x y span")
def scatter_smooth(passed: Passed) -> Any:
    given = [term(passed, passed.named.pop(name)) for name in "xy" if name in passed]
    if not all(is_data(each.code) and not isinstance(value(each.code), str) for each in given):
        return None
    captions = dict(zip(("ylabel", "xlabel"), (each.caption for each in given[::-1]), strict=False))
    options = with_captions(passed.options({"span": "span"}, AXES, POINT), **captions)
    return nothing(base.scatter_smooth(*(each.code for each in given), **options))
