"""Pictures of a matrix."""

from __future__ import annotations

import math
from typing import Any

from pykit.migration.rules.graphics.arguments import ADD, AXES, FILL, LINE, TITLES, Passed, drawing
from pykit.migration.rules.graphics.plots import is_data
from pykit.migration.rules.shared.arguments import choice_of, chosen, only
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect
from pykit.migration.translate.scope import named, value


def _grid(passed: Passed) -> list[Code] | None:
    """The heights, and then the places of their rows and columns if these are given."""
    if "z" in passed:
        return [
            passed.need("z"),
            *(passed.need(name) for name in "xy" if "x" in passed or "y" in passed),
        ]
    first = passed.need("x")
    if kinds.is_dict(first) and {"x", "y", "z"} <= value(first).keys():
        first = named(first, "surface")
        return [first["z"], first["x"], first["y"]]
    return [first] if kinds.is_matrix(first) or kinds.is_named_matrix(first) else None


@drawing("graphics::image", formals="x y z zlim xlim ylim col add xaxs yaxs xlab ylab breaks")
def image(passed: Passed) -> Code | None:
    grid = _grid(passed)
    passed.ignore("useRaster")
    own = {"col": "color", "zlim": "zlim", "breaks": "breaks"}
    return None if grid is None else base.image(*grid, **passed.options(own, AXES, ADD))


_LEVELS = {"levels": "levels", "nlevels": "count"}


@drawing(
    "graphics::contour", formals="x y z nlevels levels labels xlim ylim zlim labcex drawlabels"
)
def contour(passed: Passed) -> Code | None:
    grid = _grid(passed)
    passed.ignore("labcex", "method", "vfont")
    options = passed.options(_LEVELS, {"drawlabels": "labelled"}, AXES, LINE, ADD)
    return None if grid is None else base.contour(*grid, **options)


@drawing(
    "graphics::filled.contour", formals="x y z xlim ylim zlim levels nlevels color.palette col"
)
def filled_contour(passed: Passed) -> Code | None:
    grid = _grid(passed)
    passed.ignore("color.palette")
    options = passed.options(_LEVELS, {"col": "color"}, AXES)
    return None if grid is None else base.contour(*grid, filled=True, **options)


@drawing("graphics::persp", formals="x y z xlim ylim zlim xlab ylab zlab main sub theta phi")
def persp(passed: Passed) -> Any:
    grid = _grid(passed)
    passed.ignore(
        "r", "d", "scale", "expand", "ltheta", "lphi", "shade", "box", "nticks", "ticktype"
    )
    own = {name: name for name in ("theta", "phi", "xlim", "ylim", "zlim")} | {"zlab": "zlabel"}
    return None if grid is None else Effect(base.persp(*grid, **passed.options(own, TITLES, FILL)))


_GLYPHS = {"square": "circle", "pie": "circle", "shade": "color"}
_ORDERS = ("original", "AOE", "FPC", "hclust", "alphabet")
_LOOKS = (
    "tl.",
    "cl.",
    "number.",
    "addCoef.",
    "addgrid.",
    "outline",
    "shade.",
    "rect.",
    "insig",
    "sig.level",
)


@drawing(
    "corrplot::corrplot",
    formals="corr method type col col.lim is.corr bg title add diag outline mar",
)
def corrplot(passed: Passed) -> Effect:
    matrix = passed.need("corr")
    only(passed.take("add"), "add", False)
    method = chosen(passed.take("method"), ("circle", "ellipse", "number", "color", *_GLYPHS))
    method = _GLYPHS.get(method, method)
    part = choice_of(passed.flag("type", None), ("full", "upper", "lower"))
    options = {"part": part, "annotated": "addCoef.col" in passed or None}
    if "order" in passed:
        options["order"] = chosen(passed.take("order"), _ORDERS)
    own = {"hclust.method": "linkage", "diag": "diagonal", "is.corr": "bounded", "col": "color"}
    options |= passed.options(own, {"title": "title", "main": "title"})
    passed.ignore(*(name for name in list(passed.named) if name.startswith(_LOOKS)))
    return Effect(base.corrplot(matrix, *([] if method == "circle" else [method]), **options))


@drawing(
    "stats::heatmap",
    formals="x Rowv Colv distfun hclustfun symm revC scale na.rm margins labRow labCol main",
)
def heatmap(passed: Passed) -> Effect:
    options: dict[str, Any] = {}
    for name, option in (("Rowv", "cluster_rows"), ("Colv", "cluster_columns")):
        if (given := passed.flag(name, None)) is not None:
            if not (isinstance(given, float) and math.isnan(given)):
                raise NoRule(f"its rule takes only NA for {name}")
            options[option] = False
    passed.ignore("margins", "cexRow", "cexCol")
    if "scale" in passed:
        options["scale"] = chosen(passed.take("scale"), ("row", "column", "none"))
    own = {"labRow": "row_labels", "labCol": "column_labels", "col": "color"}
    return Effect(base.heatmap(passed.need("x"), **options, **passed.options(own, TITLES)))


@drawing("scatterplot3d::scatterplot3d", formals="x y z color pch main sub")
def scatter3d(passed: Passed) -> Any:
    given = [found for found in map(passed.take, "xyz") if found is not None]
    if len(given) == 2 or not all(map(is_data, given)) or passed.flag("type", "p") != "p":
        return None
    if len(given) == 1 and kinds.is_vector(given[0]):
        return None
    passed.ignore("angle", "highlight.3d", "grid", "box", "scale.y")
    options = passed.options(TITLES, {"zlab": "zlabel", "color": "color"})
    return Effect(base.scatter3d(*given, **options))
