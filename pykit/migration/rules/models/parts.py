"""The parts of fits, summaries, tests and components."""

from __future__ import annotations

import ast
import operator
from typing import Any

from pykit.base.models.formulas.design import NAMED_BY_ROW
from pykit.base.models.outlines import outline_of
from pykit.migration.record.syntax import Constant, Syntax, read_by, word
from pykit.migration.rules.shared.arguments import Part, part_of
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, is_literal, literal, node_of
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import named, translate, value


def _parts(listed: str, **computed: Part) -> dict[str, Part]:
    """From ``name:attribute``, a name that is the attribute's too, or ``name:`` with no rule."""
    pairs = [item.partition(":") for item in listed.split()]
    found = {name: attribute if colon else name for name, colon, attribute in pairs}
    return {
        name: operator.attrgetter(path) if path else None for name, path in found.items()
    } | computed


def coefficients_of(fit: Code) -> Code:
    return fit.coefficients if is_a(fit, "VarianceFit") else fit.params


def fit_of(summary: Code) -> Code:
    match node_of(summary):
        case ast.Call(ast.Attribute(fit, "summary")):
            return Code(fit)
    return summary.fit


# All of R's names for each kind of object, since `$` takes the start of one.
_TEST = (
    "statistic parameter p.value:pvalue conf.int:interval estimate null.value: stderr alternative "
    "method data.name:"
)
_PARTS = {
    "LinearFit": _parts(
        "coefficients:params residuals:resid effects: rank fitted.values:fittedvalues "
        "assign:design.assign qr: df.residual:df_resid contrasts: xlevels: call: terms: model"
        ":design.model_frame"
    ),
    "GeneralisedFit": _parts(
        "coefficients:params residuals:resid_working fitted.values:fittedvalues effects: R: rank "
        "family: deviance aic null.deviance:null_deviance iter:scoring.iterations "
        "weights:scoring.weights prior.weights: df.residual:df_resid df.null:df_null "
        "y converged formula call: control: contrasts: data: model:design.model_frame",
        **{"linear.predictors": lambda fit: fit.predict(which="linear")},
    ),
    "ChiSquaredResult": _parts(f"{_TEST} observed expected residuals stdres:standard_residuals"),
    "TestResult": _parts(_TEST),
    "PairwiseResult": _parts("p.value:pvalue p.adjust.method:adjustment"),
    "Confusion": _parts("table overall byClass:by_class positive"),
    "Discriminant": _parts("prior counts means scaling svd N:n"),
    "Quadratic": _parts("prior counts means N:n"),
    "MultivariateTests": _parts("stats:table"),
    "RotatedComponents": _parts("values loadings communality uniquenesses weights scores"),
    "Density": _parts("x y bw n"),
    "Components": _parts(
        "sdev rotation center scale x:scores loadings:rotation scores n.obs:n importance"
    ),
}
_SUMMARY_PARTS = {
    "LinearFit": _parts(
        "call: residuals:wresid coefficients:coefficient_table sigma r.squared:rsquared "
        "adj.r.squared:rsquared_adj fstatistic:f_statistic aliased:",
        df=lambda fit: np.array([fit.rank, fit.df_resid, fit.params.size]),
        **{"cov.unscaled": lambda fit: fit.cov_params() / fit.scale},
    ),
    "GeneralisedFit": _parts(
        "coefficients:coefficient_table deviance aic df.residual:df_resid df.null:df_null df: "
        "null.deviance:null_deviance iter:scoring.iterations deviance.resid:resid_deviance "
        "dispersion:scale aliased: call: contrasts: cov.unscaled:",
        **{"cov.scaled": lambda fit: fit.cov_params()},
    ),
}
_BY_PLACE = {
    "LinearFit": ("coefficients", "residuals"),
    "GeneralisedFit": ("coefficients", "residuals", "fitted.values"),
    "Summary": ("call", "terms", "residuals", "coefficients"),
    "TestResult": ("statistic", "parameter", "p.value"),
}


def _part(x: Code, name: str | None, *, shortened: bool) -> Code | None:
    table = _PARTS
    if is_a(x, "Summary") and not is_a(x, "VarianceSummary"):
        x, table = fit_of(x), _SUMMARY_PARTS
    if is_a(x, "TukeyIntervals") and name in value(x):
        return x[name]
    parts = next((parts for owner, parts in table.items() if is_a(x, owner)), None)
    if is_a(x, "Parts") and name:
        parts, name = _parts(" ".join(value(x).parts)), name.lower().replace(".", "_")
    if parts is None or not name:
        return None
    return part_of(x, name, parts, shortened=shortened)


@rule("base::$", first=True)
def part(x: Code, name: Syntax) -> Code | None:
    return _part(x, word(name), shortened=True)


@rule("base::[[", first=True)
def element(x: Code, i: Code) -> Code | None:
    if not is_literal(i) or not kinds.is_scalar(i):
        return None
    if is_a(x, "VarianceSummary"):
        return fit_of(x).anova() if literal(i) == 1 else None
    if kinds.is_string(i):
        return only_number(x, i) if kinds.is_number(x) else _part(x, literal(i), shortened=False)
    names = next((names for owner, names in _BY_PLACE.items() if is_a(x, owner)), ())
    return _part(x, dict(enumerate(names, 1)).get(literal(i)), shortened=False)


@rule("base::[", "base::[[", first=True)
def only_number(x: Code, i: Syntax) -> Code | None:
    """R names a test's statistic, which here is a plain number."""
    match node_of(x):
        case ast.Attribute(test, "statistic" | "parameter" | "estimate"):
            plain = is_a(Code(test), "TestResult") and kinds.is_number(x)
            return x if plain and isinstance(i, Constant) and word(i) else None
    return None


@rule("base::with", first=True)
def among_parts(data: Code, expr: Syntax) -> Code | None:
    if not is_a(data, "Fit", "TestResult"):
        return None
    parts, used = next(p for owner, p in _PARTS.items() if is_a(data, owner)), read_by(expr)
    data = named(data, "fit")
    return translate(
        expr, **{name: _part(data, name, shortened=False) for name in used & parts.keys()}
    )


@rule("base::names", first=True)
def row_names(x: Code) -> Code | None:
    """R names a fit's residuals and the like by their rows."""
    marked = kinds.is_series(x) and NAMED_BY_ROW in value(x).attrs
    return base.rownames(x.to_frame()) if marked else None


@rule("base::class", first=True)
def class_of(x: Code) -> Any:
    classes = outline_of(value(x))[0]
    return (np.array(classes) if classes[1:] else classes[0]) if classes else None


@rule("base::names", first=True)
def names_of_parts(x: Code) -> Code | None:
    return base.part_names(x) if outline_of(value(x))[1] else None


@rule("base::length", first=True)
def count_of_parts(x: Code) -> Any:
    if is_a(x, "VarianceSummary"):
        return 1
    return None if (names := names_of_parts(x)) is None else py.len(names)


@rule("base::attributes", first=True)
def attributes(x: Code) -> Any:
    names = names_of_parts(x)
    return None if names is None else {"names": names, "class": class_of(x)}


kinds.CLASSES_MADE |= dict.fromkeys(("statistic", "parameter", "estimate", "interval"), ())
kinds.CLASSES_MADE |= dict.fromkeys(("rotation", "scores", "importance", "pvalue", "expected"), ())
kinds.CLASSES_MADE |= dict.fromkeys(("observed", "residuals", "standard_residuals"), ("table",))
kinds.CLASSES_MADE["model_frame"] = ("data.frame",)
