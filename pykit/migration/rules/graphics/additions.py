"""What is added to a plot: pyplot's own calls where one value each will do."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Call, Name, Syntax, is_call, walk, words_in
from pykit.migration.rules.graphics.arguments import (
    FILL,
    FONT,
    LINE,
    POINT,
    SERIES,
    SIDES,
    Options,
    Passed,
    drawing,
    for_pyplot,
    is_written_out,
    nothing,
    turned,
)
from pykit.migration.rules.graphics.formulas import has_formula, sides
from pykit.migration.rules.graphics.plotmath import label
from pykit.migration.rules.graphics.plots import (
    ecdf,
    has_positions,
    histogram_options,
    is_data,
    is_histogram,
)
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.names import base, plt
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import current, translate

_PLACES = {
    "bottomright": "lower right",
    "bottom": "lower center",
    "bottomleft": "lower left",
    "left": "center left",
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "right": "center right",
    "center": "center",
}
_BESIDE = {1: "below", 2: "left", 3: "above", 4: "right"}
_EVALUATORS = {"eval", "D", "deriv", "deriv3", "deparse", "all.vars", "as.formula", "do.call"}
# R does not heed these in what is added to a plot.
_UNHEEDED = ("xlim", "ylim", "xlab", "ylab", "main", "sub", "add", "asp")
_SHAPE = {**LINE, **FILL}


def _positions(passed: Passed) -> list[Code]:
    if has_formula(passed, "x"):
        response, terms = sides(passed, "x", "y")
        if response is None or len(terms) != 1:
            raise NoRule("its formula must have one term on each side")
        return [terms[0].code, response.code]
    return [as_list(given) for given in (passed.need("x"), passed.take("y")) if given is not None]


def _are_numbers(given: list[Code]) -> bool:
    def fits(x: Code) -> bool:
        return (kinds.is_vector(x) or kinds.is_scalar(x)) and kinds.holds(x, "iuf")

    return all(
        fits(x) or (is_literal(x) and not kinds.is_string(x)) or kinds.is_list(x) for x in given
    )


def _series(passed: Passed, usual: str) -> Any:
    given = _positions(passed)
    x = given[0]
    if is_a(x, "Ecdf"):
        return nothing(ecdf(passed, x, add=True))
    if is_histogram(x):
        return base.plot_histogram(x, **histogram_options(passed), add=True)
    if not (is_data(x) or has_positions(x) or kinds.is_list(x)):
        return None
    passed.ignore(*_UNHEEDED)
    options = passed.options(SERIES)
    if kinds.is_table(x) and len(given) == 1:
        return base.plot_table(x, **options, add=True)
    kind = options.pop("kind", usual)
    simple = is_written_out(options) and not options.keys() & {"symbol", "markerfacecolor"}
    if not (
        simple and len(given) == 2 and _are_numbers(given) and kind in ("points", "line", "both")
    ):
        function = base.lines if usual == "line" else base.points
        return function(*given, kind=None if kind == usual else kind, **options)
    marks: Options = {
        name: options.pop(name) for name in ("marker", "fillstyle", "markersize") if name in options
    }
    if kind == "line":
        return nothing(plt.plot(*given, **for_pyplot(options)))
    if kind == "points":
        options = {name: option for name, option in options.items() if name == "color"}
    marks = marks if "marker" in marks else {"marker": "o", "fillstyle": "none"} | marks
    shape = marks.pop("marker") + "-" * (kind == "both" and "linestyle" not in options)
    return nothing(plt.plot(*given, shape, **for_pyplot(options), **marks))


drawing("graphics::points", formals="x y type")(lambda passed: _series(passed, "points"))
drawing("graphics::lines", formals="x y type")(lambda passed: _series(passed, "line"))


@drawing("graphics::abline", formals="a b h v reg coef untf")
def abline(passed: Passed) -> Any:
    if isinstance(fit := passed.named.get("a"), Call) and fit.name == "lsfit":
        inner = Passed(fit.arguments, "x y")
        passed.named["a"] = Given(base.lm("y ~ x", {name: inner.need(name) for name in "xy"}))
        inner.finish()
    line = next((passed.take(name) for name in ("reg", "coef", "a") if name in passed), None)
    passed.ignore(*_UNHEEDED, "type")
    slope, h, v = map(passed.take, "bhv")
    if passed.flag("untf"):
        raise NoRule("its rule does not take untf = TRUE")
    if line is not None and not (is_data(line) or is_a(line, "Fit") or kinds.is_dict(line)):
        return None
    options, straight = passed.options(LINE), {"axhline": h, "axvline": v}
    straight = {name: at for name, at in straight.items() if at is not None}
    if line is None and is_written_out(options) and all(map(kinds.is_number, straight.values())):
        return nothing(
            *(getattr(plt, name)(at, **for_pyplot(options)) for name, at in straight.items())
        )
    given = [part for part in (line, slope) if part is not None]
    return base.abline(*given, h=as_list(h), v=as_list(v), **options)


def _ends(passed: Passed) -> list[Code]:
    x0, y0, x1, y1 = passed.need("x0"), passed.need("y0"), passed.take("x1"), passed.take("y1")
    return [as_list(end) for end in (x0, y0, x0 if x1 is None else x1, y0 if y1 is None else y1)]


@drawing("graphics::segments", formals="x0 y0 x1 y1 col lty lwd")
def segments(passed: Passed) -> Code:
    return base.segments(*_ends(passed), **passed.options(LINE))


@drawing("graphics::arrows", formals="x0 y0 x1 y1 length angle code col lty lwd")
def arrows(passed: Passed) -> Code:
    angle, heads = passed.take("angle"), passed.flag("code", 2)
    passed.ignore("length")
    style = ("-", "<-", "->", "<->")[heads]
    if angle is not None and is_literal(angle) and literal(angle) == 90:
        style = "|-|"
    return base.arrows(
        *_ends(passed), arrowstyle=None if style == "->" else style, **passed.options(LINE)
    )


@drawing("graphics::rect", formals="xleft ybottom xright ytop density angle col border lty lwd")
def rect(passed: Passed) -> Code:
    edges = [as_list(passed.need(name)) for name in ("xleft", "ybottom", "xright", "ytop")]
    passed.ignore_hatching()
    return base.rect(*edges, **passed.options(_SHAPE))


@drawing("graphics::polygon", formals="x y density angle border col lty")
def polygon(passed: Passed) -> Code:
    passed.ignore_hatching()
    return base.polygon(*_positions(passed), **passed.options(_SHAPE))


def _side(given: Code) -> Options:
    return {"side": _BESIDE.get(literal(given)) if is_written_out({"": given}) else given}


def _alignment(given: Code) -> Options:
    shares = literal(given) if is_literal(given) else []
    shares = shares if isinstance(shares, list) else [shares]
    words = {"ha": ("left", "center", "right"), "va": ("bottom", "center", "top")}
    pairs = zip(words.items(), shares, strict=False)
    return {name: three[(share > 0.25) + (share > 0.75)] for (name, three), share in pairs}


@drawing("graphics::text", formals="x y labels adj pos offset vfont cex col font")
def text(passed: Passed) -> Any:
    if "y" in passed and "labels" not in passed and not has_formula(passed, "x"):
        # With one argument for the positions, the second is the labels.
        first = passed.code(passed.named["x"])
        if not (kinds.is_vector(first) or kinds.is_scalar(first)):
            passed.named["labels"] = passed.named.pop("y")
    given = _positions(passed)
    if not (is_data(given[0]) or has_positions(given[0]) or kinds.is_list(given[0])):
        return None
    labels = passed.label("labels")
    passed.ignore("offset", "vfont", *_UNHEEDED)
    options = passed.options(FONT, {"pos": _side, "adj": _alignment, "srt": "rotation"})
    if "side" in options:
        options = {name: option for name, option in options.items() if name not in ("ha", "va")}
    elif (
        len(given) == 2
        and all(map(kinds.is_number, given))
        and kinds.is_string(labels)
        and is_written_out(options)
    ):
        return nothing(
            plt.text(*given, labels, **{"ha": "center", "va": "center"} | for_pyplot(options))
        )
    return base.annotate(*given, labels=labels, **options)


@drawing("graphics::title", formals="main sub xlab ylab line outer")
def title(passed: Passed) -> Any:
    outer, figure = passed.flag("outer"), plt.gcf()
    calls = {"main": plt.title, "xlab": plt.xlabel, "ylab": plt.ylabel}
    if outer:
        calls = {"main": plt.suptitle, "xlab": figure.supxlabel, "ylab": figure.supylabel}
    texts = {name: passed.text(name) for name in ("main", "xlab", "ylab", "sub")}
    if (subtitle := texts.pop("sub")) is not None:
        subtitle = base.margin_text(subtitle, "bottom", line=3)
    return nothing(
        *(calls[name](text) for name, text in texts.items() if text is not None), subtitle
    )


@drawing("graphics::mtext", formals="text side line outer at adj padj cex col font")
def mtext(passed: Passed) -> Any:
    side = SIDES[passed.flag("side", 3)]
    passed.ignore("padj")
    if passed.flag("outer"):
        passed.ignore("at")
        whole = {"top": plt.suptitle, "bottom": plt.gcf().supxlabel}.get(side, plt.gcf().supylabel)
        return nothing(whole(passed.text("text")))
    options = passed.options({"line": "line", "at": "at", "adj": "align"}, FONT)
    return base.margin_text(passed.label("text"), *([] if side == "top" else [side]), **options)


def legend_place(passed: Passed) -> Any:
    x = passed.need("x")
    if not kinds.is_string(x):
        return x, passed.need("y")
    passed.ignore("y")
    fitting = (place for name, place in _PLACES.items() if name.startswith(literal(x)))
    return _PLACES.get(literal(x)) or next(fitting) if is_literal(x) else "best"


@drawing("graphics::legend", formals="x y legend fill col border lty lwd pch")
def legend(passed: Passed) -> Any:
    labels = passed.label("legend" if "legend" in passed else "y")
    place = legend_place(passed)
    passed.ignore("inset", "xjust", "yjust", "x.intersp", "y.intersp", "seg.len", "merge", "cex")
    own = {"fill": "fill", "pch": POINT["pch"], "pt.bg": "markerfacecolor", "ncol": "ncols"}
    own |= {"title": "title", "text.col": "labelcolor"}
    options = passed.options(own, LINE)
    if passed.flag("horiz"):
        options["ncols"] = 99
    if passed.flag("bty", "o") == "n":
        options["frameon"] = False
    # R returns where it put the legend, which is layout.
    return Effect(base.legend(labels, place, **options))


@drawing("graphics::axis", formals="side at labels tick line pos outer font lty lwd")
def axis(passed: Passed) -> Any:
    side, at = SIDES[passed.flag("side")], as_list(passed.take("at"))
    passed.ignore("tick", "pos", "outer", "hadj", "padj", "gap.axis")
    if "lab" in passed:
        passed.named["labels"] = passed.named.pop("lab")
    options = passed.options(
        {"labels": "labels"}, {"las": turned} if side in ("bottom", "top") else {}
    )
    return Effect(base.axis(side, *([] if at is None else [at]), **options))


@drawing("graphics::grid", formals="nx ny col lty lwd equilogs")
def grid(passed: Passed) -> Any:
    passed.ignore("nx", "ny", "equilogs")
    return Effect(plt.grid(linestyle=":"))


@drawing("graphics::box", formals="which lty")
def box(passed: Passed) -> Any:
    passed.ignore("which")
    return nothing(plt.box(True))


@drawing("graphics::rug", formals="x ticksize side lwd col quiet")
def rug(passed: Passed) -> Any:
    side = SIDES[passed.flag("side", 1)]
    passed.ignore("ticksize", "quiet")
    return Effect(
        base.rug(
            passed.need("x"), side=None if side == "bottom" else side, color=passed.take("col")
        )
    )


def _is_made_text(whole: Syntax) -> bool:
    """R would write out the formula's code, not its label."""
    making = (p for p in walk(whole) if is_call(p, "as.character", "factor", "paste", "paste0"))
    return any("bquote" in words_in(part) for part in making)


def _stored_label(name: str) -> Any:
    def stored(dots: SyntaxPairs) -> Code | None:
        """A formula that is kept in a variable is a label, unless the script computes with code."""
        script = current().script
        if (script.used_later | words_in(script.whole_statement or LEFT_OUT)) & _EVALUATORS:
            return None
        if name == "bquote" and _is_made_text(script.whole_statement or LEFT_OUT):
            return None
        return label(Call(Name(name), tuple(dots)), translate)

    return stored


for _name in ("expression", "bquote"):
    rule(f"base::{_name}")(_stored_label(_name))
