"""The analysis of a time series."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, is_call
from pykit.migration.rules.graphics.arguments import AXES, LINE, SERIES, Passed, drawing, nothing
from pykit.migration.rules.graphics.formulas import term
from pykit.migration.rules.graphics.plots import PLOT, with_captions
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
twin(
    "tseries::adf.test",
    "adf_test",
    "x alternative k",
    applies=kinds.is_vector,
    alternative=("stationary", "explosive"),
)
twin(
    "zoo::na.approx",
    "interpolate_gaps",
    "object * na_rm:trim",
    applies=lambda x: kinds.is_vector(x) and kinds.holds(x, "iuf") and not kinds.is_ts(x),
)


@drawing("stats::ts.plot", formals="...")
def plot_series(passed: Passed) -> Any:
    if is_call(settings := passed.named.get("gpars", LEFT_OUT), "list"):
        del passed.named["gpars"]
        passed.named |= dict(settings.arguments)  # type: ignore[attr-defined]
    series = [term(passed, item) for item in passed.unnamed]
    passed.unnamed = []
    if not series or not all(kinds.is_vector(one.code) for one in series):
        return None
    captions = {} if series[1:] else {"ylabel": series[0].caption}
    options = with_captions(passed.options(AXES, SERIES), **captions)
    return nothing(base.plot_series(*(one.code for one in series), **options))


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
