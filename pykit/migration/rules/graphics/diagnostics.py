"""Quantile plots, smoothers, and the plots of fits and principal components."""

from __future__ import annotations

from typing import Any

import numpy

from pykit.migration.record.syntax import Call
from pykit.migration.rules.graphics.arguments import (
    AXES,
    FILL,
    FONT,
    LINE,
    POINT,
    SERIES,
    Passed,
    drawing,
    nothing,
    short_list,
)
from pykit.migration.rules.graphics.formulas import term
from pykit.migration.rules.graphics.plots import PLOT, is_data, with_captions
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate.code import Code, NoRule, lambda_, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Given, rule
from pykit.migration.translate.scope import holding, translate


@rule("stats::ppoints")
def ppoints(n: Code, a: Code | None = None) -> Code:
    return base.ppoints(n, a=a)


@rule("stats::lowess")
def lowess(x: Code, y: Code | None = None, f: Code | None = None, iter: Code | None = None) -> Code:
    return base.lowess(*([x] if y is None else [x, y]), span=f, iterations=iter)


@drawing("stats::qqnorm", formals="y ylim main xlab ylab plot.it datax")
def qqnorm(passed: Passed) -> Code | None:
    y, options = (
        passed.need("y"),
        passed.options({"plot.it": "draw", "datax": "datax"}, AXES, SERIES),
    )
    return base.qqnorm(y, **options) if is_data(y) else None


@drawing("stats::qqline", formals="y datax distribution probs qtype")
def qqline(passed: Passed) -> Code:
    y, options = passed.need("y"), passed.options({"datax": "datax"}, LINE)
    passed.ignore("main", "xlab", "ylab")  # R does not heed these here
    if (distribution := passed.named.pop("distribution", None)) is not None:
        with holding({"p": numpy.array([0.25, 0.75])}) as (p,):
            options["quantile"] = lambda_([p], translate(Call(distribution, ((None, Given(p)),))))
    return base.qqline(y, **options)


@drawing("stats::qqplot", formals="x y plot.it xlab ylab")
def qqplot(passed: Passed) -> Code:
    x, y = (term(passed, passed.named.pop(name)) for name in "xy")
    options = passed.options({"plot.it": "draw"}, AXES, SERIES)
    return base.qqplot(x.code, y.code, **with_captions(options, xlabel=x.caption, ylabel=y.caption))


@drawing("graphics::panel.smooth", formals="x y col bg pch cex")
def panel_smooth(passed: Passed) -> Code:
    return base.smoothed_points(passed.need("x"), passed.need("y"), **passed.options(POINT))


@drawing(*PLOT, formals="x which")
def plot_result(passed: Passed) -> Any:
    if "x" not in passed or getattr(passed.named["x"], "name", None) == "~":
        return None
    x = passed.need("x")
    if is_a(x, "Components"):
        if "which" in passed:
            passed.named["npcs"] = passed.named.pop("which")
        return _scree(passed, x)
    if is_a(x, "TukeyIntervals"):
        return base.plot_intervals(x, **passed.options(LINE))
    if not is_a(x, "Fit"):
        return None
    which = short_list(passed.take("which"))
    if which is not None and 6 in numpy.ravel(literal(which)):
        raise NoRule("there is no rule for the sixth plot of a fit")
    passed.ignore("sub.caption", "caption", "sub")
    options = passed.options({"id.n": "labelled", "main": "title"}, POINT)
    return base.plot_fit(x, which=which, **options)


def _scree(passed: Passed, x: Code) -> Any:
    as_line = "lines".startswith(passed.flag("type", "barplot"))
    options = passed.options({"npcs": "count"}, AXES, {**LINE, **POINT} if as_line else FILL)
    return nothing(base.screeplot(x, as_line=as_line or None, **options))


@drawing("stats::screeplot", formals="x npcs type main")
def screeplot(passed: Passed) -> Any:
    return _scree(passed, x) if is_a(x := passed.need("x"), "Components") else None


@drawing("stats::biplot", formals="x choices scale pc.biplot")
def biplot(passed: Passed) -> Code | None:
    x, choices = passed.need("x"), short_list(passed.take("choices"))
    options = passed.options({"scale": "scale", "xlabs": "labels"}, FONT, AXES)
    passed.ignore("expand", "arrow.len")
    return base.biplot(x, choices=choices, **options) if is_a(x, "Components") else None
