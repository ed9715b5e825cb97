"""Base graphics of sf's tables and shapes."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.frames.packages.sf import has_shapes
from pykit.migration.rules.graphics.arguments import ADD, FILL, POINT, Passed, nothing
from pykit.migration.rules.shared.arguments import looked_at
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NoRule
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value


@rule("base::plot", "sf::plot", first=True)
def plot(dots: list[tuple[str | None, Syntax]]) -> Any:
    passed = Passed(dots, "x")
    if "x" not in passed or not has_shapes(looked_at(passed.named["x"])):
        return None
    x = passed.need("x")
    passed.ignore("reset", "key.pos", "graticule")
    names = (
        [name for name in value(x) if name != value(x).geometry.name] if kinds.is_frame(x) else []
    )
    if names[1:] and "add" not in passed:
        raise NoRule("it draws a map of each of several columns")
    options = passed.options(
        {"main": "title", "lwd": "linewidth", "xlim": "xlim", "ylim": "ylim"}, ADD, POINT, FILL
    )
    passed.finish()
    return nothing(base.plot_shapes(x, *([] if "color" in options else names[:1]), **options))
