"""Classifiers, and the curves by which they are scored."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.graphics.arguments import (
    ADD,
    AXES,
    LINE,
    TITLES,
    Passed,
    drawing,
    nothing,
)
from pykit.migration.rules.graphics.plots import PLOT
from pykit.migration.rules.models.formulas import is_formula, variables_of
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, literal
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, value

_MEASURES = ("cutoff", "tpr", "sens", "rec", "fpr", "spec", "prec", "acc", "auc")


@rule("class::knn")
def knn(
    train: Code, test: Code, cl: Code, k: Code | None = None, *, prob: Any = False
) -> Code | None:
    """The shares of the votes are an attribute, which only some scripts go on to read."""
    is_read = prob and current().script.used_later & {"attr", "attributes"}
    return None if is_read else base.knn(rng, train, test, cl, k=k)


@rule("e1071::naiveBayes")
def naive_bayes(
    x: Code | None = None,
    y: Code | None = None,
    laplace: Code | None = None,
    *,
    formula: Code | None = None,
    data: Code | None = None,
    usekernel: Syntax | None = None,
) -> Code | None:
    """R ignores `usekernel`, which is another package's."""
    x = formula if x is None else x
    if not is_formula(x):
        return base.naive_bayes(x, y, laplace=laplace) if kinds.is_data_frame(x) else None
    data = y if data is None else data
    if not kinds.is_data_frame(data) or "(" in value(x) or variables_of(x, data):
        return None
    return base.naive_bayes(x, data=data, laplace=laplace)


@rule("stats::predict")
def predict(object: Code, newdata: Code, type: Code | None = None) -> Code | None:
    if not is_a(object, "NaiveBayes"):
        return None
    return object.predict(newdata, chances=chosen(type, ("class", "raw")) == "raw" or None)


@rule("flexclust::as.kcca")
def centroids(object: Code, data: Code) -> Code | None:
    return base.Centroids(rng, object.centres, data) if is_a(object, "KMeans") else None


@rule("stats::predict")
def nearest_centres(object: Code, newdata: Code | None = None) -> Code | None:
    return object.predict(*[newdata] * (newdata is not None)) if is_a(object, "Centroids") else None


def _curve(passed: Passed) -> Code:
    """The ROC curve that is given, or else that of a response and its scores."""
    x = passed.need(next((name for name in ("formula", "x") if name in passed), "response"))
    if is_a(x, "Roc"):
        return x
    scores, data = passed.take("predictor"), passed.take("data")
    passed.ignore("quiet", "auc")
    options = passed.options({"levels": "levels", "direction": "direction"})
    if not is_formula(x):
        return base.roc(x, scores, **options)
    data = scores if data is None else data
    return base.roc(x, data=variables_of(x, data) if data is None else data, **options)


def _plot(passed: Passed, curve: Code, **more: Any) -> Code:
    passed.ignore("grid", "print.auc.col", "identity.col")
    return curve.plot(
        **passed.options(
            {"print.auc": "annotated", "legacy.axes": "false_positives"}, TITLES, LINE, ADD
        ),
        **more,
    )


@drawing("pROC::roc", formals="response predictor", shown=True)
def roc(passed: Passed) -> Any:
    curve = _curve(passed)
    if passed.flag("plot"):
        return _plot(passed, curve)
    passed.ignore("legacy.axes", "print.auc")
    return curve


@drawing("pROC::auc", formals="response predictor", shown=True)
def area(passed: Passed) -> Any:
    return _curve(passed).auc


@drawing("pROC::ci.auc", "pROC::ci", formals="response predictor", shown=True)
def area_interval(passed: Passed) -> Any:
    return _curve(passed).interval(level=passed.take("conf.level"))


@rule("pROC::coords")
def best_thresholds(roc: Code, x: Code) -> Code | None:
    return roc.best() if is_a(roc, "Roc") and literal(x) == "best" else None


drawing("pROC::plot.roc", formals="x predictor")(lambda passed: _plot(passed, _curve(passed)))
rule("ROCR::prediction")(lambda predictions, labels: base.cutoffs(predictions, labels))


@drawing(*PLOT, formals="x")
def plot(passed: Passed) -> Any:
    x = passed.take("x")
    if x is not None and is_a(x, "Performance"):
        return nothing(x.plot(**passed.options(AXES, LINE, ADD)))
    return _plot(passed, x) if x is not None and is_a(x, "Roc") else None


@drawing("graphics::lines", formals="x")
def lines(passed: Passed) -> Any:
    return _plot(passed, x, add=True) if is_a(x := passed.need("x"), "Roc") else None


@rule("ROCR::performance")
def performance(prediction_obj: Code, measure: Code, x_measure: Code | None = None) -> Code | None:
    names = [literal(name) for name in (measure, x_measure) if name is not None]
    covered = is_a(prediction_obj, "Cutoffs") and set(names) <= set(_MEASURES)
    return prediction_obj.performance(*names) if covered else None


@rule("base::@", "methods::slot", first=True)
def slot(object: Code, name: Syntax) -> Any:
    if not is_a(object, "Performance") or word(name) not in ("x.values", "y.values"):
        return None
    return [getattr(object, str(word(name))[0])]


kinds.CLASSES_MADE["best"] = ("data.frame",)
