"""Classification and regression trees."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Syntax, is_call, word
from pykit.migration.rules.graphics.arguments import Passed, drawing
from pykit.migration.rules.models.formulas import variables_of
from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import translate

_CONTROLS = {"cp", "minsplit", "minbucket", "maxdepth", "xval"}


@rule("rpart::rpart")
def rpart(
    formula: Code,
    data: Code,
    *,
    method: Code | None = None,
    parms: Syntax | None = None,
    control: Syntax | None = None,
    **settings: Syntax,
) -> Code | None:
    if control is not None:
        if settings or not (isinstance(control, Call) and is_call(control, "rpart.control")):
            return None
        settings = {str(name): item for name, item in control.arguments}
    if settings.keys() - _CONTROLS or not kinds.is_frame(data) or variables_of(formula, data):
        return None
    kind = None if method is None else chosen(method, ("anova", "class"))
    options = {name: translate(item) for name, item in settings.items()}
    index = dict(getattr(parms, "arguments", ()))
    if parms is not None and list(index) != ["split"]:
        return None
    information = parms and chosen(translate(index["split"]), ("gini", "information")) != "gini"
    return base.rpart(rng, formula, data, method=kind, information=information or None, **options)


@rule("stats::predict")
def predict(object: Code, newdata: Code | None = None, type: Code | None = None) -> Code | None:
    if not is_a(object, "DecisionTree"):
        return None
    classes = chosen(type, ("prob", "class")) == "class" or None
    return object.predict(*[newdata] * (newdata is not None), classes=classes)


@rule("rpart::prune", "rpart::prune.rpart")
def prune(tree: Code, cp: Code) -> Code | None:
    return tree.prune(cp) if is_a(tree, "DecisionTree") else None


@rule("base::$", first=True)
def part(x: Code, name: Syntax) -> Code | None:
    """The cross-validated errors stay in R: rounding settles too many ties in the folds' trees."""
    covered = is_a(x, "DecisionTree") and word(name) == "variable.importance"
    return x.variable_importance if covered else None


@drawing("rpart.plot::prp", "rpart.plot::rpart.plot", formals="x type extra")
def plot(passed: Passed) -> Any:
    """Their options choose the look of the boxes, and which of a node's figures are in them."""
    x, options = passed.need("x"), passed.options({"main": "title"})
    passed.ignore(*list(passed.named))
    return Effect(x.plot(**options)) if is_a(x, "DecisionTree") else None
