"""The engines compared on a run's own surfaces, levels, rates and prices."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result
from pykit.workflows.checks import Checks
from pykit.workflows.flow.advice.incentives import price
from pykit.workflows.flow.density.levels import grade_rates
from pykit.workflows.flow.density.site import onto
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import KIND_NAMES, KINDS, EventStore, Piece, events_in

# A larger run is checked on evenly spaced periods, and on some of each period's events.
CHECKED_EVENTS, CHECKED_CELL_PERIODS = 1_000_000, 4_000_000
CHECKED_PAIRS_A_PERIOD = 100_000_000  # of an event and a place, which R may hold in memory


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Stages(Result):
    """What one engine made of the checked periods."""

    found: dict[str, Quantity]

    def quantities(self) -> dict[str, Quantity]:
        return self.found

    def headline(self) -> str:
        return f"Flow control in {self.settings['periods']} periods ({self.engine})"

    def to_frame(self) -> pd.DataFrame:
        sizes = [np.size(quantity.values) for quantity in self.found.values()]
        return pd.DataFrame({"quantity": list(self.found), "values": sizes})


def check_engines(run: Run, store: EventStore, *, replay: bool) -> Checks:
    count = run.periods.count
    excess = max(
        store.sizes.sum() / CHECKED_EVENTS, run.site.grid.size * count / CHECKED_CELL_PERIODS, 1
    )
    busiest = int(store.counts.sum(axis=0).argmax())
    spaced = np.linspace(0, count, max(int(count / excess), 1), endpoint=False)
    periods = np.unique((busiest + spaced.astype(int)) % count).tolist()
    pieces = store.fetch({*periods, *(period + 1 for period in periods)})
    checks = Checks()
    checks.run("rates, levels and first prices", _checked_stages, run, pieces, periods)
    if len(periods) < count:
        checks.skip(f"{count - len(periods):,} of the {count:,} periods", "the run is too large")
    pairs = store.counts[:, :-1] * store.counts[:, 1:]
    if (pairs[:, [p for p in periods if p + 1 < count]] >= CHECKED_PAIRS_A_PERIOD).any():
        checks.skip("some prices in the busiest periods", "evenly spaced trips were taken")
    own = ["reading and rejecting trips", "the order of events in a cell", "the stock", "trucks"]
    own += ["the trigger"] * (run.settings.trigger != "rate") + ["the replay"] * replay
    own += ["the forecast" + " and the prices from it" * (run.settings.rates == "forecast")]
    checks.skip("; ".join(own))
    return checks


def _stages(engine: str, run: Run, pieces: list[Piece], periods: list[int]) -> dict[str, Quantity]:
    estimator, site = replace(run.estimator, engine=engine), run.site
    sets = [[events_in(pieces, kind, period) for period in periods] for kind in KINDS]
    surfaces = np.stack([estimator.surfaces(of_a_kind) for of_a_kind in sets])
    levels = grade_rates(surfaces[:, :, site.cells], run.settings, engine)
    thresholds = levels.thresholds()
    found: dict[str, Quantity] = {}
    for kind, name in enumerate(KIND_NAMES):
        following = [events_in(pieces, kind, period + 1) for period in periods]
        steps = [
            len(earlier.x) * len(later.x) // CHECKED_PAIRS_A_PERIOD + 1
            for earlier, later in zip(sets[kind], following, strict=True)
        ]
        sampled = (
            events.take(np.s_[::step]) for events, step in zip(following, steps, strict=True)
        )
        places = [onto(site.grid, events.x, events.y) for events in sampled]
        rates = np.concatenate(estimator.at(sets[kind], places))
        against = [thresholds[kind, row, site.position(*xy)] for row, xy in enumerate(places)]
        # All are rates or differences of rates, so each is judged against its peak.
        found |= {
            f"{name} surfaces": Quantity(surfaces[kind].ravel(), "surface"),
            f"{name} breaks": Quantity(levels.breaks[kind].ravel(), "surface"),
            f"{name} levels": Quantity(levels.levels[kind], "exact"),
            f"{name} rates at trips": Quantity(rates, "surface"),
            f"{name} first prices": Quantity(price(rates, np.concatenate(against), 1), "surface"),
        }
    return found


FLOW = Method(
    "flow_control",
    r_engine(partial(_stages, "r"), "spatstat.explore", "spatstat.geom", "classInt"),
    native_engine(partial(_stages, "native")),
)


@FLOW
def _checked_stages(run: Run, pieces: list[Piece], periods: list[int], *, engine: str) -> Stages:
    found, ran = FLOW.run(engine, run, pieces, periods)
    return Stages(found=found, **ran.record(periods=len(periods)))
