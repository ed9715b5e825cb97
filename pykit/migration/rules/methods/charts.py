"""Plots of three variables."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.graphics.arguments import TITLES, Passed, drawing
from pykit.migration.rules.graphics.plots import is_data
from pykit.migration.translate import kinds
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect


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
