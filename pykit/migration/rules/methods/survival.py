"""The survival package's curves, test and regression."""

from __future__ import annotations

import re
from typing import Any

from pykit.migration.rules.graphics.arguments import AXES, LINE, Passed, drawing
from pykit.migration.rules.graphics.plots import PLOT
from pykit.migration.rules.models.formulas import is_formula, on_formula
from pykit.migration.rules.shared.arguments import only
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import value

_SPECIAL = re.compile(r"\b(strata|cluster|tt|frailty|offset)\(|~.*(?<![\w.])\.(?![\w.])")


@rule("survival::Surv")
def surv(time: Code, time2: Code | None = None, *, event: Code | None = None) -> Code | None:
    status = time2 if event is None else event
    return (
        base.surv(time, status)
        if (time2 is None) != (event is None) and kinds.holds(status, "iufb")
        else None
    )


def _model(function: Code) -> Any:
    def fit(formula: Code, data: Code | None = None, *, rho: Code | None = None) -> Code | None:
        only(rho, "rho", 0)
        if not is_formula(formula) or _SPECIAL.search(value(formula)):
            return None
        return on_formula(function, formula, data)

    return fit


for _name in ("survfit", "survdiff", "coxph"):
    rule(f"survival::{_name}")(_model(getattr(base, _name)))


@rule("base::summary", first=True)
def summary(object: Code, *, times: Code | None = None) -> Code | None:
    if is_a(object, "SurvivalCurves"):
        return object.life_table(times=as_list(times))
    return object.tests() if is_a(object, "CoxFit") and times is None else None


rule("stats::coef", "stats::coefficients")(
    lambda object: object.coefficients if is_a(object, "CoxFit", "CoxSummary") else None
)


@drawing(*PLOT, formals="x")
def plot(passed: Passed) -> Any:
    if (x := passed.take("x")) is None or not is_a(x, "SurvivalCurves"):
        return None
    return Effect(x.plot(**passed.options({"conf.int": "limits"}, AXES, LINE)))
