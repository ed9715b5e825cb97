"""Pictures of a matrix."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.graphics.arguments import ADD, AXES, FILL, LINE, TITLES, Passed, drawing
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code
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
