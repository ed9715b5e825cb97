"""Base graphics of patterns, images and summary functions."""

from __future__ import annotations

from typing import Any

import numpy

from pykit.migration.record.syntax import Call, Name, is_call, walk, word
from pykit.migration.rules.graphics.arguments import (
    ADD,
    AXES,
    FILL,
    FONT,
    LINE,
    POINT,
    TITLES,
    Options,
    Passed,
    drawing,
    nothing,
)
from pykit.migration.rules.graphics.plots import PLOT
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import (
    holds_only,
    is_function,
    is_image,
    names_in_spatstat,
)
from pykit.migration.rules.spatial.parts import CURVES, curves_in
from pykit.migration.translate.code import Code, NoRule, lambda_
from pykit.migration.translate.names import base
from pykit.migration.translate.scope import emit, holding, named, translate, value

_MAP = {"main": "title", **ADD}
_SYMBOLS = {**POINT, "cols": "color", "chars": POINT["pch"]}
_COLOURS = {"col": "color", "zlim": "zlim"}
_MODEL_PIXELS = 40


def _pattern(passed: Passed, x: Code) -> Code:
    passed.ignore("legend", "leg.side", "leg.args", "maxsize", "markscale", "meansize")
    passed.ignore("xlab", "ylab", "xlim", "ylim")  # which R does not heed here
    own = {"use.marks": "marks", "which.marks": "marks"}
    return base.plot_pattern(x, **passed.options(_MAP, _SYMBOLS, own))


def _image(passed: Passed, x: Code) -> Code:
    passed.ignore("ribside", "ribsep", "ribwid", "ribargs", "useRaster", "box", "xlab", "ylab")
    return base.plot_image(x, **passed.options(_MAP, _COLOURS, {"ribbon": "key"}))


def _quadrats(passed: Passed, x: Code) -> Code:
    return base.plot_quadrats(x, **passed.options(_MAP, FONT))


def _formula(formula: Any, x: Code) -> Options:
    """``cbind(iso, theo) ~ r`` picks columns, and ``. - r ~ r`` transforms them all."""
    if not is_call(formula, "~") or len(formula.operands) != 2:
        raise NoRule("its rule needs the formula written out")
    left, right = formula.operands
    options: Options = {}
    columns = curves_in(x)
    if right != Name("r"):
        options["x"] = translate(right, **columns)
    if Name(".") not in list(walk(left)):
        picked = [word(name) for name in (left.operands if is_call(left, "cbind") else [left])]
        if not set(picked) <= columns.keys():
            raise NoRule("its rule takes columns, or an expression in the dot")
        options["columns"] = [CURVES[str(name)] for name in picked]
    elif isinstance(left, Call):
        with holding({"values": numpy.array(value(x).r)}) as (values,):
            options["y"] = lambda_([values], translate(left, **columns, **{".": values}))
    return options


def _curves(passed: Passed, x: Code) -> Code:
    passed.ignore("legendpos", "legendargs", "legendmath", "shadecol")
    formula = passed.named.pop("fmla", None) or passed.named.pop("y", None)
    options = {} if formula is None else _formula(formula, x := named(x, "curves"))
    return base.plot_curves(x, **options, **passed.options(AXES, ADD, LINE, {"legend": "legend"}))


def _ks_density(passed: Passed, x: Code) -> Code:
    display = passed.flag("display", "slice")
    if display not in ("slice", "filled.contour", "filled.contour2"):
        raise NoRule(f"its rule does not take display = {display!r}")
    own = {"cont": "percent", "drawlabels": "labelled"}
    return base.plot_kde(x, filled=display != "slice" or None, **passed.options(own, AXES, ADD))


def _line_density(passed: Passed, x: Code) -> Code:
    x = named(x, "density")
    options = {"ylabel": "Density function", **passed.options(AXES, LINE)}
    return base.plot(x.x, x.values, kind="line", **options)


def _model(passed: Passed, x: Code) -> Code:
    if passed.flag("se", True) or value(x).types is not None:
        raise NoRule("its rule draws one picture, so it needs se = FALSE and no marks")
    passed.ignore("pause")
    x = named(x, "fit")
    emit(_image(passed, x.predict(shape=_MODEL_PIXELS)))
    return base.plot_pattern(x.points, marks=False, add=True)


_PLOTS: dict[str, Any] = {
    "Points": _pattern,
    "Window": lambda passed, x: base.plot_window(x, **passed.options(_MAP, FILL)),
    "KsDensity": _ks_density,
    "LineDensity": _line_density,
    "CovariateEffect": lambda passed, x: x.plot(ax=base.new_panel(**passed.options(AXES))),
    "PoissonModel": _model,
    "Surface": _image,
    "QuadratCounts": _quadrats,
    "Curves": _curves,
    "Bandwidth": lambda passed, x: base.plot_bandwidth(x, **passed.options(AXES, LINE)),
}


def _drawn(passed: Passed) -> Any:
    """The first argument, unless it is a formula or a function."""
    syntax = passed.named.get("x")
    if syntax is None or is_call(syntax, "~") or is_function(syntax):
        return None
    return passed.need("x")


@drawing(*PLOT, *names_in_spatstat("plot.ppp plot.im plot.owin plot.fv"), formals="x y")
def plot(passed: Passed) -> Any:
    x = _drawn(passed)
    if holds_only(x, "Points") and "Simulation 1" not in value(x):  # R lays those out otherwise
        return nothing(base.plot_each(x, **passed.options({"main": "title"}, _SYMBOLS)))
    if holds_only(x, "Surface"):
        return nothing(base.plot_each(x, **passed.options({"main": "title"}, _COLOURS)))
    draw = next((_PLOTS[name] for name in _PLOTS if is_a(x, name)), None)
    if draw is not None and "y" in passed and not is_a(x, "Curves"):
        passed.named["main"] = passed.named.pop("y")
    return None if draw is None else nothing(draw(passed, x))


@drawing("graphics::image", *names_in_spatstat("image.im"), formals="x")
def image(passed: Passed) -> Any:
    x = _drawn(passed)
    return nothing(_image(passed, x)) if is_image(x) else None


@drawing("graphics::contour", *names_in_spatstat("contour.im"), formals="x")
def contour(passed: Passed) -> Any:
    if not is_image(x := _drawn(passed)):
        return None
    passed.ignore("labcex")
    own = {"levels": "levels", "nlevels": "count", "drawlabels": "labelled"}
    return nothing(base.plot_contours(x, **passed.options(own, _MAP, LINE)))


@drawing("graphics::persp", *names_in_spatstat("persp.im"), formals="x")
def persp(passed: Passed) -> Any:
    if not is_image(x := _drawn(passed)):
        return None
    passed.ignore("expand", "ltheta", "lphi", "shade", "box", "ticktype", "colmap", "scale")
    own = {"theta": "theta", "phi": "phi", "zlab": "zlabel"}
    return nothing(base.plot_relief(x, **passed.options(own, TITLES, FILL)))


@drawing("graphics::points", formals="x")
def points(passed: Passed) -> Any:
    if not is_a(x := _drawn(passed), "Points"):
        return None
    return nothing(base.plot_pattern(x, marks=False, add=True, **passed.options(POINT)))
