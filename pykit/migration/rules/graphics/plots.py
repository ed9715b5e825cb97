"""``plot`` by the class of its argument, and the other plots of one thing against another."""

from __future__ import annotations

import ast
from typing import Any

import numpy

from pykit.migration.record.syntax import (
    Argument,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    call,
    word,
)
from pykit.migration.rules.graphics.arguments import (
    ADD,
    AXES,
    CHART_AXES,
    FILL,
    LINE,
    POINT,
    SERIES,
    TITLES,
    Options,
    Passed,
    caption,
    drawing,
    nothing,
)
from pykit.migration.rules.graphics.formulas import Term, has_formula, sides, term
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    lambda_,
    literal,
    node_of,
    same,
    variable,
)
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.names import base, plt
from pykit.migration.translate.rule import Given
from pykit.migration.translate.scope import UNKNOWN, current, holding, translate, value

PLOT = ("base::plot", "graphics::plot", "graphics::plot.default")
_SAMPLE = numpy.linspace(0.1, 0.9, 5)


def is_data(x: Any) -> bool:
    """Numbers in some plain container, or something of which nothing is known yet."""
    simple = kinds.is_vector(x) or kinds.is_scalar(x) or kinds.is_matrix(x) or kinds.is_frame(x)
    return simple or value(x) is UNKNOWN or value(x) is None or isinstance(value(x), range)


def has_positions(x: Code) -> bool:
    return is_a(x, "Density") or (kinds.is_dict(x) and {"x", "y"} <= value(x).keys())


def with_captions(options: Options, **captions: str | None) -> Options:
    return options | {name: text for name, text in captions.items() if name not in options}


def is_box_styling(name: str) -> bool:
    parts = ("out", "med", "whisk", "staple", "box")
    return name.startswith(parts) and name.endswith(("col", "pch", "cex", "lty", "lwd", "bg"))


def _against(passed: Passed, x: Term, y: Term | None) -> Code:
    if y is None:
        two_columns = not (kinds.is_vector(x.code) or kinds.is_scalar(x.code))
        captions = {} if two_columns or kinds.is_factor(x.code) else {"ylabel": x.caption}
    else:
        captions = {"xlabel": x.caption, "ylabel": y.caption}
    if kinds.is_factor(x.code):
        passed.ignore("type")
        boxes = {
            "horizontal": "horizontal",
            "notch": "notch",
            "varwidth": "varwidth",
            "names": "labels",
            "outline": "showfliers",
        }
        passed.ignore(*filter(is_box_styling, list(passed.named)))
        options = passed.options(CHART_AXES, FILL, boxes if y else {})
    else:
        options = passed.options(AXES, SERIES)
        passed.ignore("add")  # which R does not heed here
        if "panel.first" in passed and getattr(passed.named["panel.first"], "name", "") == "grid":
            passed.ignore("panel.first")
    if (options.get("marker"), options.get("fillstyle")) == ("o", "none"):
        del options["marker"], options["fillstyle"]
    kind = options.pop("kind", "points")
    given = [x.code] if y is None else [x.code, y.code]
    return base.plot(
        *given, kind=None if kind == "points" else kind, **with_captions(options, **captions)
    )


def _spines(passed: Passed, x: Term, y: Term) -> Code:
    options = passed.options({"breaks": "bins", "col": "color"}, TITLES)
    options = with_captions(options, xlabel=x.caption, ylabel=y.caption)
    return base.spineplot(x.code, y.code, **options)


def _formula(passed: Passed) -> Any:
    response, terms = sides(passed, "x", "y")
    if response is None:
        if len(terms) > 2:
            return _pairs(passed, terms)
        return _against(passed, terms[0], terms[1] if terms[1:] else None)
    calls, named = [], passed.named
    for x in terms:
        passed.named = dict(named)
        draw = _spines if kinds.is_factor(response.code) else _against
        calls.append(draw(passed, x, response))
    return calls[0] if len(calls) == 1 else nothing(*calls)


def _is_function(syntax: Syntax) -> bool:
    if not isinstance(syntax, Name):
        return isinstance(syntax, Definition)
    scope = current()
    known = syntax.name in scope.script.meanings.functions and not scope.has(syntax.name)
    return bool(own_function(syntax.name)) or (
        known and syntax.name not in scope.script.meanings.data
    )


@drawing(*PLOT, formals="x y type xlim ylim log main sub xlab ylab ann axes frame.plot")
def plot(passed: Passed) -> Any:
    if has_formula(passed, "x"):
        return _formula(passed)
    if "x" not in passed:
        return None
    if _is_function(passed.named["x"]):
        for ours, theirs in (("from", "y"), ("to", "type")):
            if theirs in passed and not kinds.is_string(passed.code(passed.named[theirs])):
                passed.named[ours] = passed.named.pop(theirs)
        return _curve(passed, passed.named.pop("x"))
    x = term(passed, passed.named.pop("x"))
    if is_a(x.code, "Density"):
        passed.ignore("zero.line")
        return base.plot_density(x.code, **passed.options(AXES, SERIES))
    if is_a(x.code, "Ecdf"):
        return ecdf(passed, x.code)
    if is_histogram(x.code):
        return base.plot_histogram(x.code, **histogram_options(passed))
    if kinds.is_string(x.code) or not (is_data(x.code) or has_positions(x.code)):
        return None
    if passed.named.get("y", Constant(None, "NULL")) != Constant(None, "NULL"):
        return _against(passed, x, term(passed, passed.named.pop("y")))
    passed.ignore("y")
    if kinds.is_table(x.code):
        if kinds.is_frame(x.code):
            return mosaic(passed, x.code)
        return base.plot_table(x.code, **passed.options(AXES, SERIES))
    if kinds.is_data_frame(x.code):
        return _frame(passed, x)
    return _against(passed, x, None)


def _frame(passed: Passed, x: Term) -> Code:
    columns = value(x.code).shape[1]
    if columns > 2:
        return base.pairs(x.code, **_pairs_options(passed))
    if columns == 2:
        return _against(passed, x, None)
    if not kinds.holds(x.code, "iuf"):
        raise NoRule("there is no rule for a frame of one column that is not numbers")
    return base.stripchart(x.code, **passed.options(CHART_AXES, POINT))


def ecdf(passed: Passed, x: Code, **more: Any) -> Code:
    steps = {"verticals": "verticals", "do.points": "dots"}
    return base.plot_ecdf(
        x, **passed.options(AXES, ADD, LINE, {"pch": POINT["pch"]}, steps), **more
    )


def is_histogram(x: Code) -> bool:
    return kinds.is_dict(x) and {"breaks", "counts"} <= value(x).keys()


def histogram_options(passed: Passed) -> Options:
    def frequencies(given: Code) -> Options:
        return {"density": not literal(given)}

    passed.ignore_hatching()
    own = {"freq": frequencies, "probability": "density", "labels": "labels"}
    return passed.options(own, AXES, FILL, ADD)


def mosaic(passed: Passed, table: Code) -> Code | None:
    if not (kinds.is_frame(table) or kinds.is_matrix(table)) or kinds.is_data_frame(table):
        return None
    if "color" in passed and kinds.holds(passed.code(passed.named["color"]), "b"):
        passed.ignore("color")
    return base.mosaicplot(table, **passed.options(TITLES, {"col": "color", "color": "color"}))


def _curve(passed: Passed, expression: Syntax) -> Code:
    name = passed.flag("xname", "x")
    if isinstance(expression, Definition):
        name, expression = expression.parameters[0][0], expression.body
    elif isinstance(expression, Name) and expression.name != name:
        expression = call(expression.name, Name(name))
    with holding({current().script.names(name): _SAMPLE}) as (x,):
        function = lambda_([x], translate(expression, **{name: x}))
    start, stop = passed.take("from"), passed.take("to")
    options = passed.options({"n": "n"}, AXES, SERIES, ADD)
    if "add" not in options:
        options = with_captions(options, ylabel=caption(expression, NONE))
    if start is None:
        return base.curve(function, stop=stop, **options)
    return base.curve(function, start, *([] if stop is None else [stop]), **options)


@drawing("graphics::curve", formals="expr from to n add type xname xlab ylab log xlim")
def curve(passed: Passed) -> Code | None:
    return _curve(passed, passed.named.pop("expr")) if "expr" in passed else None


@drawing(
    "graphics::matplot", formals="x y type lty lwd lend pch col cex bg xlab ylab xlim ylim log"
)
def matplot(passed: Passed, **usual: Any) -> Code:
    given = [found for found in map(passed.take, "xy") if found is not None]
    return base.matplot(*given, **usual | passed.options(AXES, SERIES, ADD))


drawing("graphics::matlines", formals="x y type lty lwd pch col")(
    lambda passed: matplot(passed, kind="line", add=True)
)
drawing("graphics::matpoints", formals="x y type lty lwd pch col")(
    lambda passed: matplot(passed, add=True)
)


def _pairs_options(passed: Passed) -> Options:
    passed.ignore("gap", "cex.labels", "font.labels", "xlab", "ylab", "sub", "asp")
    styles = tuple((name, item) for name, item in passed.named.items() if name in SERIES)
    options = passed.options({"main": "title", "labels": "labels"}, SERIES)
    both = passed.named.pop("panel", None)
    for side in ("lower", "upper"):
        if (panel := passed.named.pop(f"{side}.panel", both)) == Constant(None, "NULL"):
            options[side] = NONE
        elif panel is not None and word(panel) == "panel.smooth":
            options[side] = base.smoothed_points
        elif panel is not None and word(panel) != "points":
            options[side] = _own_panel(panel, styles, "x", "y")
    if (panel := passed.named.pop("diag.panel", None)) is not None:
        options["diagonal"] = _own_panel(panel, styles, "x")
    return options


def _own_panel(function: Syntax, styles: tuple[Argument, ...], *names: str) -> Code:
    """It has R's `styles` written into it, and so passes over matplotlib's."""
    with holding(dict.fromkeys(names, _SAMPLE)) as columns:
        body = translate(Call(function, (*((None, Given(column)) for column in columns), *styles)))
    match node_of(body):
        case ast.Call(ast.Lambda() as own, given, []) if len(given) == len(names) and not styles:
            return Code(own)
    return lambda_([*columns, *[variable("**_")] * bool(styles and names[1:])], body)


def _pairs(passed: Passed, terms: list[Term]) -> Code:
    names = [each.caption or value(each.code).name for each in terms]
    columns = dict(zip(names, (each.code for each in terms), strict=True))
    if passed.data is not None and all(same(c, passed.data[name]) for name, c in columns.items()):
        return base.pairs(passed.data[names], **_pairs_options(passed))
    return base.pairs(columns, **_pairs_options(passed))


@drawing("graphics::pairs", formals="x labels panel")
def pairs(passed: Passed) -> Code | None:
    if has_formula(passed, "x"):
        response, terms = sides(passed, "x", "labels")
        return _pairs(passed, [response, *terms] if response else terms)
    x = passed.need("x")
    return base.pairs(x, **_pairs_options(passed)) if is_data(x) else None


@drawing(
    "stats::interaction.plot",
    formals="x.factor trace.factor response fun type legend trace.label fixed xlab ylab ylim",
)
def interaction_plot(passed: Passed) -> Code:
    x, trace, y = (
        term(passed, passed.named.pop(name)) for name in ("x.factor", "trace.factor", "response")
    )
    passed.ignore("fixed", "leg.bg", "leg.bty", "xtick")
    options = passed.options(
        {"legend": "legend", "trace.label": "legend_title"}, CHART_AXES, SERIES
    )
    if (summary := passed.named.pop("fun", Name("mean"))) != Name("mean"):
        with holding({"values": _SAMPLE}) as (values,):
            body = translate(Call(summary, ((None, Given(values)),)))
        options["summary"] = lambda_([values], body)
    captions = {"xlabel": x.caption, "ylabel": y.caption, "legend_title": trace.caption}
    return base.interaction_plot(x.code, trace.code, y.code, **with_captions(options, **captions))


@drawing("graphics::plot.new", "graphics::frame", formals="")
def plot_new(passed: Passed) -> Any:
    return nothing(base.new_panel(xlim=[0, 1], ylim=[0, 1], xticks=[], yticks=[], frame_on=False))


@drawing("graphics::plot.window", formals="xlim ylim")
def plot_window(passed: Passed) -> Any:
    passed.ignore("asp")
    return nothing(plt.xlim(passed.need("xlim")), plt.ylim(passed.need("ylim")))


@drawing("graphics::symbols", formals="x y circles squares inches add fg bg")
def symbols(passed: Passed) -> Code:
    given = [passed.need(name) for name in ("x", "y", "circles")]
    if (inches := passed.flag("inches", True)) is False:
        raise NoRule("its rule does not take circles in the units of the data")
    options = passed.options({"fg": "color", "bg": "markerfacecolor"}, AXES, ADD)
    return base.bubbles(*given, inches=None if inches is True else inches, **options)
