"""Training and scoring: caret's and caTools' helpers, discriminants and rotated components."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.models.formulas import data_of, is_formula, on_formula, variables_of
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, literal
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import rule

kinds.CLASSES_MADE |= dict.fromkeys(
    ("by_class", "means", "scaling", "loadings", "poly", "r", "p"), ()
)
kinds.CLASSES_MADE |= {"contrasts": (), "eigenvalues": ("data.frame",)}


@rule("caTools::sample.split")
def sample_split(Y: Code, SplitRatio: Code | None = None) -> Code:
    return base.sample_split(rng, Y, share=SplitRatio)


@rule("caret::createDataPartition")
def data_partition(
    y: Code, times: Code | int = 1, p: Code | None = None, list: Code | bool = True
) -> Any:
    if literal(times) != 1:
        return None
    rows = base.data_partition(rng, y, share=p)
    return {"Resample1": rows} if list else rows


@rule("caret::preProcess")
def scaler(x: Code, method: Code | None = None) -> Code | None:
    steps = ["center", "scale"] if method is None else literal(method)
    if not kinds.is_data_frame(x) or (steps != "range" and sorted(steps) != ["center", "scale"]):
        return None
    return base.scaler(x, to_range=steps == "range" or None)


@rule("stats::predict")
def predict(
    object: Code, newdata: Code | None = None, *, type: Syntax | None = None
) -> Code | None:
    """R ignores a `type` here."""
    if not is_a(object, "Scaler", "Grouped"):
        return None
    return object.predict() if newdata is None else object.predict(newdata)


@rule("caret::postResample")
def accuracy_of_numbers(pred: Code, obs: Code) -> Code | None:
    if not kinds.holds(obs, "iuf"):
        return None
    return base.regression_scores(pred, obs)


twin(
    "caret::confusionMatrix",
    "confusion_matrix",
    "data reference positive dnn=None prevalence=None mode=*",
    unnamed=2,
    applies=lambda x: kinds.is_factor(x) or kinds.is_table(x),
)
twin("caret::RMSE", "rmse", "pred obs", unnamed=2)
twin("caret::MAE", "mae", "pred obs", unnamed=2)
twin("caret::R2", "squared_correlation", "pred obs", unnamed=2)
for _name in ("rmse", "mse", "mae"):
    twin(f"Metrics::{_name}", _name, "actual predicted", unnamed=2)


def _discriminant(function: Code) -> Any:
    def fit(
        x: Code | None = None,
        grouping: Code | None = None,
        prior: Code | None = None,
        *,
        formula: Code | None = None,
        data: Code | None = None,
    ) -> Code | None:
        x = formula if x is None else x
        if not is_formula(x):
            return function(x, grouping, prior=as_list(prior))
        data = data_of(grouping if data is None else data)
        if (variables := variables_of(x, data)) and data is not None:
            return None
        return function(x, data=variables if data is None else data, prior=as_list(prior))

    return fit


rule("MASS::lda")(_discriminant(base.lda))
rule("MASS::qda")(_discriminant(base.qda))


@rule("stats::manova")
def manova(formula: Code, data: Code | None = None) -> Code:
    return on_formula(base.manova, formula, data)


@rule("base::summary", "stats::summary.manova", first=True)
def multivariate_tests(object: Code, test: Code | None = None) -> Code | None:
    if not is_a(object, "MultivariateFit"):
        return None
    return object.tests(chosen(test, ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")))


rule("stats::summary.aov")(
    lambda object: object.anovas() if is_a(object, "MultivariateFit") else None
)


@rule("psych::principal")
def principal(
    r: Code, nfactors: Code | int = 1, *, rotate: Code | None = None, scores: Code | bool = True
) -> Code | None:
    rotated = chosen(rotate, ("varimax", "none")) == "varimax"
    return base.principal(r, nfactors, rotate=None if rotated else False) if scores else None


twin("psych::KMO", "kmo", "r")
twin("psych::cortest.bartlett", "sphericity_test", "R n")
twin("psych::alpha", "cronbach_alpha", "x check_keys=False", applies=kinds.is_frame)
twin(
    "psych::corr.test",
    "correlation_tests",
    "x y=None use=pairwise method adjust:adjustment",
    applies=kinds.is_frame,
    method=("pearson", "spearman", "kendall"),
)


@rule("factoextra::get_eigenvalue", "factoextra::get_eig")
def eigenvalues(X: Code) -> Code | None:
    return X.eigenvalues if is_a(X, "Components") else None
