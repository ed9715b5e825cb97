"""The analysis of a time series."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.graphics.arguments import AXES, LINE, Passed, drawing, nothing
from pykit.migration.rules.graphics.plots import PLOT
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect

twin("stats::decompose", "decompose", "x type:kind", kind=("additive", "multiplicative"))
twin(
    "stats::filter",
    "moving_sum",
    "x filter method=convolution sides",
    unnamed=2,
    applies=kinds.is_vector,
)


def _autocorrelations(partial: bool | None) -> Any:
    def correlations(passed: Passed) -> Any:
        if not kinds.is_vector(x := passed.need("x")):
            return None
        found = base.acf(x, lags=passed.take("lag.max"), partial=partial)
        if not passed.flag("plot", True):
            return found
        return Effect.unseen(found.plot(**passed.options(AXES, LINE)))

    return correlations


drawing("stats::acf", formals="x lag.max type plot", shown=True)(_autocorrelations(None))
drawing("stats::pacf", formals="x lag.max plot", shown=True)(_autocorrelations(True))


@drawing(*PLOT, formals="x")
def plot(passed: Passed) -> Any:
    x = passed.take("x")
    if x is None or not is_a(x, "Autocorrelations", "Decomposition"):
        return None
    return nothing(x.plot(**passed.options(AXES, LINE) if is_a(x, "Autocorrelations") else {}))
