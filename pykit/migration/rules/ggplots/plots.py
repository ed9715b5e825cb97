"""Making a plot, adding to it, putting several on a page, and showing and saving them."""

from __future__ import annotations

import ast
import functools
from typing import Any

from pykit.bridge.values import RObject
from pykit.migration.record.syntax import Call, Constant, Syntax, is_call, walk
from pykit.migration.rules.ggplots.arguments import NULL, gg, is_from, is_plot, taken
from pykit.migration.rules.ggplots.layers import frame
from pykit.migration.rules.ggplots.mappings import on_data
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.arguments import is_assigned, is_whole_value
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, is_variable, node_of, starred
from pykit.migration.translate.expressions import InnerCall, meaning
from pykit.migration.translate.names import Path, base, rng
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import current, translate, value
from pykit.migration.translate.statements import SHOW
from pykit.parity.pairs.plots import PARTS

_PACKAGES = ("ggplot2", "ggpubr", "ggthemes", "ggrepel", "ggsci", "viridis")
_ARRANGING = (
    "labels label_size align axis rel_widths rel_heights widths heights common.legend legend "
    "font.label scale hjust vjust"
)


@gg("ggplot", formals="data mapping")
def ggplot(passed: Passed) -> Code:
    """Any further argument is one that ggplot2 ignores."""
    data = frame(passed.take("data"))
    with on_data(value(data)):
        mapping = passed.take("mapping")
    passed.unnamed, passed.named = [], {}
    if data is None:
        return base.ggplot(mapping=mapping)
    return base.ggplot(*[data, mapping][: 1 if mapping is None else 2])


def _is_part(syntax: Syntax) -> bool:
    def is_ours(part: Syntax) -> bool:
        try:
            return isinstance(part, Call) and meaning(part.function)[0].split("::")[0] in _PACKAGES
        except NoRule:
            return False

    return any(map(is_ours, walk(syntax, into_functions=False)))


def _added(plot: Code, part: Code) -> Code | None:
    if is_plot(plot) and is_plot(part):
        return _side_by_side(plot, part, None)
    if is_plot(plot) or not kinds.is_known(plot) or is_from(plot, "theme"):
        return plot + as_list(part)
    return None


@rule("base::+", first=True)
def add_written(e1: Syntax, e2: Syntax) -> Code | None:
    """What is added may map the columns of the plot's data."""
    if is_call(e2, "plot_layout", "plot_annotation"):
        return _laid_out(translate(e1), e2)  # type: ignore[arg-type]
    if not _is_part(e2):
        return None
    plot = translate(e1)
    if hasattr(value(plot), "classes"):
        raise NoRule("its argument is an R plot, which only R can compute with")
    with on_data(value(plot).data if is_from(plot, "ggplot") else None):
        return _added(plot, translate(e2))


@rule("base::+")
def add_held(e1: Code, e2: Code) -> Code | None:
    return _added(e1, e2) if is_plot(e1) or is_from(e1, *PARTS) else None


def _side_by_side(left: Code, right: Code, ncol: int | None) -> Code:
    """A chain of one of patchwork's operators makes one grid."""
    match node_of(left):
        case ast.Call(ast.Attribute(_, "arrange_plots"), plots, options):
            shape = {o.arg or "": ast.literal_eval(o.value) for o in options}
            if shape == _shape(ncol):
                return base.arrange_plots(*map(Code, plots), right, **shape)
    return base.arrange_plots(left, right, **_shape(ncol))


def _shape(ncol: int | None) -> dict[Any, int]:
    return {} if ncol is None else {"ncol": 1} if ncol == 1 else {"nrow": 1}


def _laid_out(page: Code, layout: Call) -> Code | None:
    passed = Passed(layout.arguments, "ncol nrow" if layout.name == "plot_layout" else "title")
    if layout.name == "plot_annotation":
        titles = {name: passed.text(name) for name in ("title", "subtitle", "caption")}
        return (
            page.titled(*filter(lambda t: t is not None, titles.values()))
            if is_plot(page)
            else None
        )
    match node_of(page), taken(passed, ("ncol", "nrow")):
        case ast.Call(ast.Attribute(_, "arrange_plots"), plots), shape if shape:
            return base.arrange_plots(*map(Code, plots), **shape)
    return page if is_plot(page) else None


def _operator(e1: Code, e2: Code, *, ncol: int) -> Code | None:
    return _side_by_side(e1, e2, ncol) if is_plot(e1) and is_plot(e2) else None


rule("base::/")(lambda e1, e2: _operator(e1, e2, ncol=1))
rule("base::|")(lambda e1, e2: _operator(e1, e2, ncol=2))


@rule("base::&")
def add_to_all(e1: Code, e2: Code) -> Code | None:
    return e1 & e2 if is_from(e1, "Compose") else None


def _grid(passed: Passed, listed: str, **usual: int) -> Code:
    plots = [passed.code(item) for item in passed.unnamed]
    passed.unnamed = []
    if not all(is_plot(plot) or kinds.is_null(plot) for plot in plots):
        raise NoRule("its rule takes only the plots of ggplot2")
    if (more := passed.take(listed)) is not None:
        if kinds.is_list(more) and not all(is_plot(one) or one is None for one in value(more)):
            raise NoRule("its rule takes only the plots of ggplot2")
        plots.append(starred(more.values() if kinds.is_dict(more) else more))
    if not (shape := taken(passed, ("nrow", "ncol"))) and len(plots) <= 3 and more is None:
        shape = usual
    page = base.arrange_plots(*plots, **shape)
    titles = [passed.text(name) for name in ("top", "bottom") if name in passed]
    return page.titled(*titles) if titles else page


gg("cowplot::plot_grid", "ggpubr::ggarrange", formals="...", passing_over=_ARRANGING)(
    functools.partial(_grid, listed="plotlist")
)
gg("patchwork::wrap_plots", formals="...", passing_over="guides widths heights")(
    functools.partial(_grid, listed="plotlist")
)


@gg("gridExtra::grid.arrange", formals="...", passing_over="widths heights")
def grid_arrange(passed: Passed) -> Effect | None:
    return show(_grid(passed, "grobs", ncol=1))


@gg("gridExtra::arrangeGrob", formals="...", passing_over="widths heights")
def arrange_grob(passed: Passed) -> Code | None:
    """R prints such a page as a table of its parts."""
    is_printed = is_whole_value("arrangeGrob") and not is_assigned("arrangeGrob")
    return None if is_printed else _grid(passed, "grobs", ncol=1)


def _stream(plot: Code) -> Code | None:
    """R takes a number from its stream for each layer that is jittered."""
    return rng if is_plot(plot) and value(plot).jittered() else None


@rule(SHOW, "base::print", "base::plot", "graphics::plot", "methods::show", first=True)
def show(x: Code) -> Effect | None:
    if not is_plot(x):
        return None
    showing = x.show() if _stream(x) is None else x.show(rng)
    return Effect(showing, value=x if is_variable(x) else None)


@rule(SHOW, "base::print", first=True)
def show_each(x: Code) -> Effect | None:
    if type(held := value(x)) not in (list, dict):
        return None
    parts = list(held.values()) if isinstance(held, dict) else held
    if any(isinstance(part, RObject) and "ggplot" in part.classes for part in parts):
        raise InnerCall("it shows R's plots, which only R can draw")
    if not parts or not all(is_plot(part) for part in parts):
        return None
    jitters = any(part.jittered() for part in parts)
    return Effect(base.show_plots(x, rng=rng if jitters else None))


@rule("ggplot2::last_plot")
def last_plot() -> Code:
    if line := current().script.notes.get("last plot in R"):
        raise NoRule(f"the last plot is that of line {line}, which stays in R")
    return base.last_plot()


@gg(
    "ggsave",
    formals="filename plot device path",
    passing_over="bg limitsize type compression scale",
)
def ggsave(passed: Passed) -> Effect:
    plot = passed.take("plot")
    plot = last_plot() if plot is None else plot
    path = passed.need("file" if "file" in passed else "filename")
    if (folder := passed.take("path")) is not None:
        path = Path(folder) / path
    if isinstance(passed.named.get("dpi"), Constant) and passed.named["dpi"].type == "character":  # type: ignore[attr-defined]
        passed.ignore("dpi")
    device = passed.named.pop("device", NULL)
    kind = getattr(device, "value", None) or getattr(device, "name", "").removeprefix("cairo_")
    options = taken(passed, ("width", "height", "units", "dpi"))
    return Effect(base.ggsave(plot, path, **options, format=kind or None, rng=_stream(plot)))
