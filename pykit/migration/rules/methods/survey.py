"""The survey package: designs, their weights, and estimates on them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, is_call, word
from pykit.migration.rules.graphics.arguments import Passed, drawing
from pykit.migration.rules.graphics.plots import histogram_options
from pykit.migration.rules.models.formulas import is_formula, variables_of
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, literal
from pykit.migration.translate.names import base, np
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import current, translate, value

_LONELY = "survey.lonely.psu"


def _outside(frame: Code, *formulas: Code | None) -> dict[str, Code] | None:
    """What these formulas use that is not in the frame."""
    found = [variables_of(formula, frame) for formula in formulas if is_formula(formula)]
    return {name: item for one in found for name, item in one.items()} or None


@rule("base::options", first=True)
def lonely_clusters(**named: Code) -> Effect | None:
    if set(named) != {_LONELY}:
        return None
    if "survey design" in current().script.notes and literal(named[_LONELY]) != _lonely():
        raise NoRule("it changes how lonely clusters count in designs that exist already")
    current().script.notes[_LONELY] = literal(named[_LONELY])
    return Effect()


def _lonely() -> str:
    return current().script.notes.get(_LONELY, "fail")


@rule("survey::svydesign")
def svydesign(
    ids: Code,
    probs: Code | None = None,
    strata: Code | None = None,
    *,
    fpc: Code | None = None,
    data: Code,
    nest: Syntax | None = None,
    weights: Code | None = None,
) -> Code | None:
    if not kinds.is_frame(data):
        return None
    current().script.notes["survey design"] = True
    parts = {"ids": ids, "strata": strata, "weights": weights, "probs": probs, "fpc": fpc}
    given = {
        name: x
        for name, x in parts.items()
        if repr(x).replace(" ", "") not in ("'~1'", "'~0'", "None")
    }
    lonely = None if _lonely() == "fail" else _lonely()
    return base.svydesign(data, **given, lonely=lonely, variables=_outside(data, *given.values()))


@rule("base::subset", first=True)
def domain(x: Code, subset: Syntax) -> Code | None:
    return x.subset(translate(subset, columns_of=x.frame)) if is_a(x, "SurveyDesign") else None


@rule("stats::update", "base::transform", first=True)
def with_columns(object: Code, **named: Syntax) -> Code | None:
    if not is_a(object, "SurveyDesign"):
        return None
    for name, syntax in named.items():
        object = object.assign(**{name: translate(syntax, columns_of=object.frame)})
    return object


@rule("survey::rake")
def rake(
    design: Code, sample_margins: Code, population_margins: Code, control: Syntax | None = None
) -> Code | None:
    if control is not None and not is_call(control, "list"):
        return None
    settings = {
        name: translate(item)
        for name, item in getattr(control, "arguments", ())
        if name in ("maxit", "epsilon")
    }
    return base.rake_design(design, sample_margins, population_margins, **settings)


rule("survey::postStratify")(
    lambda design, strata, population: base.post_stratify(design, strata, population)
)


@rule("survey::calibrate")
def calibrate(
    design: Code,
    formula: Code,
    population: Code,
    *,
    bounds: Code | None = None,
    calfun: Syntax | None = None,
) -> Code | None:
    kind = calfun and (word(calfun) or "").removeprefix("cal.")
    return (
        base.calibrate(design, formula, population, calfun=kind, bounds=as_list(bounds))
        if is_formula(formula)
        else None
    )


@rule("survey::trimWeights")
def trim(
    design: Code, upper: Code | None = None, lower: Code | None = None, strict: Any = False
) -> Code:
    return design.trim(lower=lower, upper=upper, strict=None if strict else False)


rule("stats::weights", first=True)(
    lambda object: base.sampling_weights(object) if is_a(object, "SurveyDesign") else None
)
rule("survey::degf")(lambda design: design.degrees_of_freedom())


def _averaging(function: Code) -> Callable[..., Code]:
    def estimate(
        x: Code, design: Code, na_rm: Any = False, deff: Any = False, **idle: Syntax
    ) -> Code:
        if unknown := idle.keys() - {"cv", "ci", "se", "vartype"}:  # survey ignores these here
            raise NoRule(f"its rule does not take the argument {min(unknown)}")
        if literal(deff) not in (True, False):
            raise NoRule("its design effect is against sampling with replacement")
        return function(x, design, na_rm=bool(na_rm) or None, variables=_outside(design.frame, x))

    return estimate


rule("survey::svymean")(_averaging(base.svymean))
rule("survey::svytotal")(_averaging(base.svytotal))


@rule("survey::svyratio")
def svyratio(numerator: Code, denominator: Code, design: Code, *, na_rm: Any = False) -> Code:
    variables = _outside(design.frame, numerator, denominator)
    return base.svyratio(
        numerator, denominator, design, na_rm=bool(na_rm) or None, variables=variables
    )


@rule("survey::svyquantile")
def svyquantile(
    x: Code,
    design: Code,
    quantiles: Code,
    alpha: Code | None = None,
    *,
    na_rm: Any = False,
    ci: Any = True,
) -> Code:
    return base.svyquantile(
        x, design, as_list(quantiles), alpha=alpha, variables=_outside(design.frame, x)
    )


@rule("survey::svyciprop")
def svyciprop(
    formula: Code, design: Code, method: Code | None = None, level: Code | None = None
) -> Code | None:
    if method is not None and "likelihood".startswith(literal(method)):
        return None
    return base.svyciprop(
        formula, design, method=method, level=level, variables=_outside(design.frame, formula)
    )


@rule("survey::svyby")
def svyby(
    formula: Code,
    by: Code,
    design: Code,
    FUN: Syntax,
    *,
    na_rm: Any = False,
    deff: Any = False,
    vartype: Code | None = None,
) -> Code | None:
    name = Call(FUN, ()).name
    if name not in ("svymean", "svytotal"):
        return None
    how = {"na_rm": bool(na_rm) or None, "vartype": as_list(vartype), "deff": bool(deff) or None}
    return base.svyby(
        formula, by, design, name[3:], **how, variables=_outside(design.frame, formula, by)
    )


@rule("survey::svytable")
def svytable(formula: Code, design: Code, Ntotal: Code | None = None) -> Code | None:
    if not is_formula(formula) or not value(formula).lstrip().startswith("~"):
        return None
    return base.svytable(formula, design, total=Ntotal, variables=_outside(design.frame, formula))


@rule("survey::svychisq")
def svychisq(formula: Code, design: Code, statistic: Any = "F") -> Code | None:
    if literal(statistic) not in ("F", "Chisq"):
        return None
    return base.svychisq(formula, design, statistic, variables=_outside(design.frame, formula))


rule("survey::svyttest")(
    lambda formula, design: base.svyttest(
        formula, design, variables=_outside(design.frame, formula)
    )
)


@rule("survey::svyglm")
def svyglm(formula: Code, design: Code, *, family: Syntax = Name("gaussian")) -> Code | None:  # noqa: B008
    name = family.name if isinstance(family, Call) and not family.arguments else word(family)
    if (kind := (name or "").removeprefix("quasi")) not in ("gaussian", "binomial", "poisson"):
        return None
    return base.svyglm(
        formula, design, *[kind] * (kind != "gaussian"), variables=_outside(design.frame, formula)
    )


def _part(of_estimates: str, of_fit: str | None = None) -> Callable[..., Code | None]:
    def part(object: Code) -> Code | None:
        if is_a(object, "SurveyEstimates"):
            return base.survey_figures(object, *[of_estimates] * (of_estimates != "estimates"))
        return getattr(object, of_fit) if of_fit and is_a(object, "SurveyFit") else None

    return part


rule("stats::coef", "stats::coefficients", first=True)(_part("estimates", "coefficients"))
rule("survey::SE")(_part("std_errors", "std_errors"))
rule("survey::deff")(_part("design_effects"))
rule("survey::cv")(
    lambda object: (
        object.std_errors / base.survey_figures(object) if is_a(object, "SurveyEstimates") else None
    )
)
rule("base::as.numeric", "base::as.vector", first=True)(
    lambda x: np.array(x.estimates) if is_a(x, "SurveyEstimates") else None
)
rule("base::summary", first=True)(
    lambda object: object if is_a(object, "SurveyFit", "SurveyDesign") else None
)


def _estimates(x: Code, *statistics: str) -> bool:
    return is_a(x, "SurveyEstimates") and value(x).statistic in statistics


rule("stats::vcov")(
    lambda object: base.survey_covariance(object) if _estimates(object, "mean", "total") else None
)
rule("stats::predict")(
    lambda object, total: base.ratio_total(object, total) if _estimates(object, "ratio") else None
)


@drawing("survey::svyhist", formals="formula design breaks")
def svyhist(passed: Passed) -> Effect:
    formula, design = passed.need("formula"), passed.need("design")
    options = passed.options({"breaks": "bins"}) | histogram_options(passed)
    return Effect(
        base.svyhist(formula, design, **options, variables=_outside(design.frame, formula))
    )


@rule("stats::confint", first=True)
def confint(object: Code, *, level: Code | None = None, df: Code | None = None) -> Code | None:
    return (
        base.survey_intervals(object, level=level, df=df)
        if is_a(object, "SurveyEstimates", "SurveyFit")
        else None
    )


@rule("base::$", first=True)
def field(x: Code, name: Syntax) -> Code | None:
    fields = {"p.value": "p_value", "statistic": "statistic"}
    return (
        getattr(x, fields[word(name) or ""])
        if is_a(x, "SurveyTest") and word(name) in fields
        else None
    )


kinds.CLASSES_MADE |= {
    "svytable": ("table",),
    "svyby": ("data.frame",),
    "survey_intervals": (),
    "survey_covariance": (),
}
