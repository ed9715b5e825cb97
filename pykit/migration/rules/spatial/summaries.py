"""Quadrats, and Ripley's K with its kin."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.clusters.operands import choice_of, is_a, only
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.spatial.operands import (
    NATIVE,
    corrections,
    number,
    pattern,
    reading,
)
from pykit.migration.translate.code import Code
from pykit.migration.translate.names import pk
from pykit.migration.translate.scope import named


def _quadrats(passed: Passed) -> dict[str, Any]:
    only(passed.take("left.open"), "left.open", True)
    return {name: number(passed.take(name)) for name in ("nx", "ny", "xbreaks", "ybreaks")}


@reading("quadratcount quadratcount.ppp", "X nx ny")
def quadrat_counts(passed: Passed, x: Code) -> Any:
    return pk.quadrat_counts(pattern(x), **_quadrats(passed), **NATIVE)


@reading("quadrat.test quadrat.test.ppp quadrat.test.quadratcount", "X nx ny alternative method")
def quadrat_test(passed: Passed, x: Code) -> Any:
    if is_a(x, "QuadratCounts"):
        x = named(x, "quadrats")
        x, options = x.points, {"xbreaks": x.xbreaks, "ybreaks": x.ybreaks}
    else:
        options = _quadrats(passed)
    only(passed.take("method"), "method", "Chisq")
    only(passed.take("CR"), "CR", 1)
    side = choice_of(passed.take("alternative"), ("two.sided", "regular", "clustered"))
    return pk.quadrat_test(pattern(x), **options, alternative=side, **NATIVE)


def distances(passed: Passed) -> dict[str, Any]:
    return {name: number(passed.take(name)) for name in ("r", "rmax")}


def _ripley(name: str, method: Code) -> None:
    @reading(name, "X")
    def estimate(passed: Passed, x: Code) -> Any:
        only(passed.take("var.approx"), "var.approx", False)
        passed.ignore("ratio")
        how = corrections(passed.take("correction"))
        if how is None and "nlarge" in passed:
            only(passed.take("nlarge"), "nlarge", float("inf"))
            how = ["isotropic", "translation", "border"]
        return method(pattern(x), **distances(passed), correction=how, **NATIVE)


_ripley("Kest", pk.ripley_k)
_ripley("Lest", pk.ripley_l)
