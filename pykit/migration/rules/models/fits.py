"""What is asked of a fitted model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.models.fitting import test_of
from pykit.migration.rules.models.parts import coefficients_of, fit_of
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, is_literal, literal
from pykit.migration.translate.names import base, np
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import named, translate

kinds.CLASSES_MADE |= dict.fromkeys(
    ("conf_int", "cov_params", "coefficient_table", "coefficient_tests", "predict", "vif"), ()
) | dict.fromkeys(("robust_covariance", "dfbetas"), ())
kinds.CLASSES_MADE |= dict.fromkeys(
    ("anova", "partial_anova", "drop1", "add1", "criteria", "likelihood_ratio_test"),
    ("data.frame",),
) | dict.fromkeys(("tidied", "glance", "augment"), ("tbl_df", "tbl", "data.frame"))


_PREDICTING = ("scale", "df", "terms", "na.action", "pred.var", "weights", "dispersion")


def is_fit(x: Any) -> bool:
    return is_a(x, "Fit")


def is_linear(x: Any) -> bool:
    return is_a(x, "LinearFit")


def _asking(take: Callable[[Code], Code]) -> Callable[..., Code | None]:
    return lambda object: take(object) if is_fit(object) else None


_QUESTIONS: dict[str, Callable[[Code], Code]] = {
    "stats::coef stats::coefficients": coefficients_of,
    "stats::fitted stats::fitted.values": lambda fit: fit.fittedvalues,
    "stats::deviance": lambda fit: fit.deviance,
    "stats::df.residual": lambda fit: fit.df_resid,
    "stats::nobs": lambda fit: fit.nobs,
    "stats::logLik": lambda fit: fit.llf,
    "stats::sigma": lambda fit: (
        fit.sigma if is_linear(fit) else np.sqrt(fit.deviance / fit.df_resid)
    ),
    "stats::vcov": lambda fit: fit.cov_params(),
    "stats::model.frame": lambda fit: fit.design.model_frame,
    "base::summary stats::summary.glm": lambda fit: fit.summary(),
    "stats::summary.lm": lambda fit: (
        base.lm(fit).summary() if is_a(fit, "VarianceFit") else fit.summary()
    ),
    "stats::summary.aov": lambda fit: (
        fit if is_a(fit, "VarianceFit") else base.aov(fit)
    ).summary(),
}
for _names, _take in _QUESTIONS.items():
    rule(*_names.split(), first=True)(_asking(_take))


@rule("stats::coef", "stats::coefficients")
def summary_coefficients(object: Code) -> Code | None:
    plain = is_a(object, "Summary") and not is_a(object, "VarianceSummary")
    return fit_of(object).coefficient_table if plain else None


@rule("stats::residuals", "stats::resid")
def residuals(object: Code, type: Code | None = None) -> Code | None:
    if not is_fit(object):
        return None
    kind = chosen(type, ("deviance", "pearson", "working", "response"))
    if is_linear(object):
        return object.resid if type is None or kind in ("working", "response") else object.wresid
    return getattr(object, f"resid_{kind}")


def _criterion(name: str) -> Callable[..., Code | None]:
    def criterion(*fits: Syntax) -> Code | None:
        given = [translate(fit) for fit in fits]
        if not all(map(is_fit, given)):
            return None
        if len(given) == 1:
            return getattr(given[0], name.lower())
        labels = [word(fit) for fit in fits]
        return base.criteria(dict(zip(labels, given, strict=True)), name) if all(labels) else None

    return criterion


rule("stats::AIC")(_criterion("AIC"))
rule("stats::BIC")(_criterion("BIC"))


@rule("stats::confint")
def confint(object: Code, parm: Code | None = None, level: Code | None = None) -> Code | None:
    if not is_fit(object):
        return None
    limits = object.conf_int(alpha=_alpha(level))
    if parm is None:
        return limits
    # Of a glm, R gives one coefficient's limits as a vector.
    rows = [parm] if kinds.is_scalar(parm) and is_linear(object) else as_list(parm)
    if kinds.holds(parm, "T"):
        return limits.loc[rows]
    return (
        limits.iloc[np.asarray(rows) - 1]
        if is_literal(parm) and literal(parm) not in (0, [])
        else None
    )


def _alpha(level: Code | None) -> Any:
    if not is_literal(level):
        return 1 - level  # type: ignore[operator]
    return None if literal(level) in (None, 0.95) else round(1 - literal(level), 12)


@rule("stats::confint.default")
def wald_limits(object: Code, *, level: Code | None = None) -> Code | None:
    return object.normal_limits(alpha=_alpha(level)) if is_fit(object) else None


@rule("stats::predict", "stats::predict.lm", "stats::predict.glm")
def predict(
    object: Code,
    newdata: Code | None = None,
    type: Code | None = None,
    se_fit: Code | None = None,
    interval: Code | None = None,
    level: Code | None = None,
    **ignored: Syntax,
) -> Code | None:
    """R ignores what it does not know, such as `data`, which scripts often give for `newdata`."""
    if not is_fit(object) or any(own.startswith(name) for name in ignored for own in _PREDICTING):
        return None
    rows = [] if kinds.is_null(newdata) else [newdata]
    se = True if se_fit else None
    if not is_linear(object):
        linear = chosen(type, ("link", "response")) == "link"
        return object.predict(*rows, which="linear" if linear else None, se=se)
    chosen(type, ("response",))
    kind = chosen(interval, ("none", "confidence", "prediction"))
    return object.predict(*rows, interval=None if kind == "none" else kind, level=level, se=se)


@rule("stats::anova")
def anova(object: Code, *others: Code, test: Code | None = None) -> Code | None:
    if not all(map(is_fit, fits := [object, *others])):
        return None
    if len(fits) == 1 and is_linear(fits[0]):
        return fits[0].anova()
    return base.anova(*fits, test=test_of(test))


@rule("car::Anova")
def partial_anova(mod: Code, *, type: Code | None = None) -> Code | None:
    kind = {None: 2, "II": 2, "2": 2, "III": 3, "3": 3}.get(
        type if type is None else str(literal(type))
    )
    return base.partial_anova(mod, kind=3 if kind == 3 else None) if is_fit(mod) and kind else None


@rule("lmtest::lrtest")
def likelihood_ratio_test(*fits: Code) -> Code | None:
    return base.likelihood_ratio_test(*fits) if len(fits) > 1 and all(map(is_fit, fits)) else None


@rule("lmtest::coeftest")
def coefficient_tests(x: Code, vcov: Syntax | None = None) -> Code | None:
    if not is_fit(x):
        return None
    if vcov is None:
        return base.coefficient_tests(x)
    x = named(x, "fit")
    covariance = base.robust_covariance(x) if word(vcov) == "vcovHC" else translate(vcov)
    return base.coefficient_tests(x, covariance) if kinds.is_frame(covariance) else None


def _is_tidied(x: Any) -> bool:
    return is_a(x, "Fit", "TestResult", "TukeyIntervals")


twin("stats::hatvalues", "hatvalues", "model", applies=is_fit)
twin(
    "stats::rstandard",
    "rstandard",
    "model infl=None type:kind",
    applies=is_fit,
    kind=("deviance", "pearson"),
)
twin("stats::rstudent", "rstudent", "model", applies=is_fit)
twin("MASS::studres", "rstudent", "object", applies=is_linear)
twin("MASS::stdres", "rstandard", "object", applies=is_linear)
twin("stats::cooks.distance", "cooks_distance", "model", applies=is_fit)
twin("stats::lm.influence stats::influence", "influence", "model", applies=is_linear)
rule("stats::dfbeta")(
    lambda model: base.influence(model)["coefficients"] if is_linear(model) else None
)
twin("stats::hat", "leverages", "x")
twin("stats::dffits", "dffits", "model", applies=is_linear)
twin("stats::dfbetas", "dfbetas", "model", applies=is_linear)
twin("stats::extractAIC", "extract_aic", "fit scale=0 k", applies=is_fit)
twin("stats::TukeyHSD", "tukey_hsd", "x which ordered=False conf_level:level", applies=is_linear)
twin("car::vif", "vif", "mod", applies=is_fit)
twin("car::ncvTest", "variance_score_test", "model", applies=is_linear)
twin(
    "lmtest::bptest", "breusch_pagan_test", "formula varformula=None studentize", applies=is_linear
)
twin(
    "lmtest::dwtest",
    "durbin_watson_test",
    "formula order_by=None alternative",
    applies=is_linear,
    alternative=("greater", "two.sided", "less"),
)
twin(
    "sandwich::vcovHC car::hccm",
    "robust_covariance",
    "x type:kind",
    applies=is_linear,
    kind=("HC3", "HC0", "HC1", "HC2"),
)
twin(
    "generics::tidy broom::tidy",
    "tidied",
    "x conf_int conf_level:level exponentiate",
    applies=_is_tidied,
)
twin("generics::glance broom::glance", "glance", "x", applies=is_fit)
twin("generics::augment broom::augment", "augment", "x", applies=is_fit)
