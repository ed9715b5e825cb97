"""Histograms, bars, boxes and pies."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, is_call
from pykit.migration.rules.graphics.additions import legend_place
from pykit.migration.rules.graphics.arguments import (
    ADD,
    CHART_AXES,
    FILL,
    POINT,
    Names,
    Options,
    Passed,
    drawing,
    turned,
)
from pykit.migration.rules.graphics.formulas import has_formula, sides, term
from pykit.migration.rules.graphics.plots import (
    histogram_options,
    is_box_styling,
    is_data,
    mosaic,
    with_captions,
)
from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import Given, rule
from pykit.migration.translate.scope import value

_HIST = (
    "x breaks freq probability include.lowest right fuzz density angle col border main "
    "xlim ylim xlab ylab axes plot labels nclass "
)
_BARPLOT = (
    "height width space names.arg legend.text beside horiz density angle col border main "
    "sub xlab ylab xlim ylim xpd log axes axisnames "
)
_BOX: Names = {
    "names": "labels",
    "range": "whis",
    "horizontal": "horizontal",
    "notch": "notch",
    "outline": "showfliers",
    "varwidth": "varwidth",
    "at": "positions",
    "boxwex": "width",
    "plot": "draw",
    "boxfill": "color",
}


@drawing("graphics::hist", "graphics::hist.default", formals=_HIST)
def hist(passed: Passed) -> Code | None:
    x = term(passed, passed.named.pop("x"))
    if not is_data(x.code) or kinds.holds(x.code, "M") or kinds.is_data_frame(x.code):
        return None
    if passed.flag("include.lowest", True) is not True:
        raise NoRule("its rule does not take include.lowest = FALSE")
    passed.ignore(*["nclass"] * ("breaks" in passed))
    bins = passed.options({"breaks": "bins", "nclass": "bins", "right": "right"})
    options = histogram_options(passed)
    passed.ignore("type", "warn.unused")
    if not passed.flag("plot", True):
        return base.histogram(x.code, **bins)
    return base.hist(
        x.code,
        **bins,
        **(options if "add" in options else with_captions(options, xlabel=x.caption)),
    )


@rule("base::pretty")
def pretty(x: Code, n: Code | None = None) -> Code | None:
    return base.pretty(x, n=n) if kinds.holds(x, "iuf") else None


def _bin_count(name: str) -> Any:
    return lambda x: base.bin_count(x, name)


for _name in ("Sturges", "scott", "FD"):
    rule(f"grDevices::nclass.{_name}")(_bin_count(_name.lower()))


def _legend_options(passed: Passed) -> Options:
    if (given := passed.named.pop("args.legend", None)) is None:
        return {}
    if not (isinstance(given, Call) and is_call(given, "list")):
        raise NoRule("its rule needs args.legend written out")
    inner = Passed(given.arguments, "x y")
    options = {"legend_title": inner.label("title"), "legend": inner.label("legend")}
    options["legend_at"] = legend_place(inner) if "x" in inner else None
    return {name: option for name, option in options.items() if option is not None}


@drawing("graphics::barplot", formals=_BARPLOT)
def barplot(passed: Passed) -> Code | None:
    by = None
    if has_formula(passed, "height"):
        response, terms = sides(passed, "height", "width")
        if response is None or len(terms) != 1 or not kinds.is_vector(response.code):
            return None
        passed.data, heights, by = None, response.code, terms[0].code
    else:
        heights = passed.need("height")
    if not is_data(heights):
        return None
    own = {"names.arg": "labels", "beside": "beside", "horiz": "horizontal", "las": turned}
    options = passed.options(own, {"width": "width", "space": "space"}, CHART_AXES, FILL, ADD)
    if "horizontal" in options:
        options.pop("rotation", None)
    if not passed.flag("axisnames", True):
        options["labels"] = []
    passed.ignore("inside", "type")
    passed.ignore_hatching()
    return base.barplot(
        heights,
        by=by,
        **options | {"legend": passed.label("legend.text")} | _legend_options(passed),
    )


def _samples(passed: Passed, horizontal: bool) -> tuple[list[Code], Options] | None:
    """What is to be drawn, from a formula or from samples, with the options that this implies."""
    if not has_formula(passed, "x"):
        x = term(passed, passed.named.pop("x"))
        if not (is_data(x.code) or kinds.is_list(x.code) or kinds.is_dict(x.code)):
            return None
        others, passed.unnamed = list(map(passed.code, passed.unnamed)), []
        text = "" if others else x.caption if kinds.is_vector(x.code) else None
        return [x.code, *others], {"xlabel" if horizontal else "ylabel": text}
    if passed.unnamed and "data" not in passed:
        passed.named["data"] = passed.unnamed.pop(0)
    response, terms = sides(passed, "x")
    passed.data = None
    if response is None:
        return None
    by = terms[0].code if len(terms) == 1 else [each.code for each in terms]
    captions = (terms[0].caption if len(terms) == 1 else None, response.caption)
    labels = zip(("xlabel", "ylabel"), captions[::-1] if horizontal else captions, strict=True)
    return [response.code], {"by": by, **dict(labels)}


@drawing("graphics::boxplot", formals="x ...")
def boxplot(passed: Passed) -> Code | None:
    options = passed.options({"horizontal": "horizontal"})
    horizontal = bool(options.get("horizontal", False))
    if (found := _samples(passed, horizontal)) is None:
        return None
    samples, implied = found
    passed.ignore("type", *filter(is_box_styling, list(passed.named)))
    options |= passed.options(_BOX, CHART_AXES, FILL, ADD, {} if horizontal else {"las": turned})
    if horizontal:
        # R's limits and scales are those of the plot before it is turned.
        turn = {"xlim": "ylim", "ylim": "xlim"}
        options = {turn.get(name, name): option for name, option in options.items()}
    return base.boxplot(*samples, by=implied.pop("by", None), **with_captions(options, **implied))


@rule("grDevices::boxplot.stats")
def boxplot_stats(x: Code, coef: Code | None = None) -> Code:
    return base.boxplot_stats(x, whis=coef)


@drawing("graphics::stripchart", formals="x ...")
def stripchart(passed: Passed) -> Code | None:
    vertical = bool(passed.flag("vertical", passed.flag("vert")))
    if (found := _samples(passed, not vertical)) is None or len(found[0]) > 1:
        return None
    (x,), implied = found
    own = {"group.names": "labels", "at": "positions", "jitter": "jitter"}
    options = passed.options(own, CHART_AXES, POINT, ADD) | {"vertical": vertical or None}
    if "jitter".startswith(method := passed.flag("method", "overplot")):
        options["rng"] = rng
    elif not "overplot".startswith(method):
        raise NoRule("there is no rule for stacked points")
    implied = {"by": implied.get("by")} if "add" in options else implied
    return base.stripchart(x, by=implied.pop("by", None), **with_captions(options, **implied))


@drawing(
    "graphics::pie",
    formals="x labels edges radius clockwise init.angle density angle col border lty main",
)
def pie(passed: Passed) -> Code:
    passed.ignore("edges", "radius", "xlab", "ylab")
    own = {"labels": "labels", "clockwise": "clockwise", "init.angle": "start"}
    return base.pie(
        passed.need("x"), **passed.options(own, {"main": "title", "sub": "subtitle"}, FILL)
    )


@drawing(
    "graphics::dotchart",
    formals="x labels groups gdata offset ann xaxt frame.plot log cex pt.cex pch gpch bg color",
)
def dotchart(passed: Passed) -> Code | None:
    x = passed.need("x")
    passed.ignore("lcolor", "cex")
    options = passed.options({"labels": "labels", "color": "color"}, CHART_AXES, POINT)
    return base.dotchart(x, **options) if kinds.is_vector(x) or kinds.is_scalar(x) else None


@drawing("graphics::mosaicplot", formals="x main sub xlab ylab sort off dir color shade")
def mosaicplot(passed: Passed) -> Code | None:
    if not has_formula(passed, "x"):
        return mosaic(passed, passed.need("x"))
    if "main" in passed and "data" not in passed:
        passed.named["data"] = passed.named.pop("main")
    response, terms = sides(passed, "x")
    both = [response, *terms] if response else terms
    if len(both) != 2:
        return None
    named = [(each.caption or value(each.code).name, Given(each.code)) for each in both]
    return mosaic(passed, by_rules("base::table", dots=named))


@rule("base::jitter")
def jitter(x: Code, factor: Code | None = None, amount: Code | None = None) -> Code | None:
    return base.jitter(rng, x, factor=factor, amount=amount) if kinds.holds(x, "iuf") else None
