"""The recorded trips played again under no control, incentives, trucks and both."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.progress import track
from pykit.workflows.flow.advice.stock import NORMAL, Dispatcher, Fleet
from pykit.workflows.flow.density.site import Site, onto
from pykit.workflows.flow.replay.replay_kernels import play_events
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.trips.events import KINDS, Piece, events_in

MAX_REPLAY_TRIPS = 5_000_000
MEASURES = ("unmet_checkouts", "out_of_bounds", "bike_km", "incentives_paid")
POLICIES = {  # name: (incentives, trucks)
    "no control": (False, False),
    "trucks": (False, True),
    "incentives": (True, False),
    "both": (True, True),
}


class Script(NamedTuple):
    """One period's events of both kinds, in the order in which they happened."""

    trip: np.ndarray
    kind: np.ndarray
    home: np.ndarray
    x: np.ndarray
    y: np.ndarray


def require_replayable(trips: int) -> None:
    if trips > MAX_REPLAY_TRIPS:
        raise InputError(
            f"the replay takes up to {MAX_REPLAY_TRIPS:,} trips, got {trips:,}; "
            f"use fewer days or a smaller {option('area')}, or leave out {option('simulate', True)}"
        )


@dataclass(frozen=True)
class Replay:
    """`first_offers` (2, periods, cells) is the reward for the first event of a cell and period."""

    scripts: list[Script]
    first_offers: np.ndarray
    fleet: Fleet
    neighbours: np.ndarray
    rows: int
    periods_in_service: int  # after these, the last trips are only coming in
    settings: Settings

    @classmethod
    def of(cls, run: Run, pieces: list[Piece]) -> Replay:
        scripts = [_script(pieces, period, run.site) for period in range(run.periods.count)]
        neighbours, rows = run.site.neighbours(run.settings.radius), len(run.rows.reasons)
        offers = run.first_offers()
        return cls(scripts, offers, run.fleet, neighbours, rows, run.next_period, run.settings)

    def play(
        self, incentives: bool, trucks: bool, response: float, seed: int
    ) -> tuple[dict[str, float], np.ndarray]:
        """The `MEASURES` of one run, and the stock at its end."""
        fleet = self.fleet
        # A seed gives each rider one draw, so a higher response only adds riders.
        willing = np.random.default_rng(seed).random(self.rows) < response
        lost = np.zeros(self.rows, bool)
        stock, dispatcher = fleet.start.copy(), Dispatcher(fleet)
        totals = np.zeros(len(MEASURES))
        for period, script in enumerate(self.scripts):
            offers = np.ascontiguousarray(self.first_offers[:, period] * incentives)
            if self.settings.trigger == "stock":
                offers *= fleet.incentives_on(period, stock)
            counts = np.zeros(offers.shape, np.int64)
            ground = fleet.places, self.neighbours, self.settings.radius
            unmet, paid = play_events(*script, willing, lost, stock, offers, counts, *ground)
            if period >= self.periods_in_service:
                totals[-1] += paid
                continue
            out_of_bounds, km = np.count_nonzero(fleet.states(stock) != NORMAL), 0.0
            if trucks:
                moves, change = dispatcher.review(period, stock, *counts)
                stock += change
                km = sum(move.bikes * move.km for move in moves)
            totals += np.array([unmet, out_of_bounds, km, paid])
        return dict(zip(MEASURES, totals.tolist(), strict=True)), stock

    def compare(self) -> pd.DataFrame:
        """A row for each policy and response: each measure's mean, lowest and highest run."""
        runs = [
            (policy, response, seed)
            for policy, (incentives, _) in POLICIES.items()
            for response in (self.settings.response if incentives else (0.0,))
            # Chance enters only through who responds.
            for seed in range(self.settings.seeds if 0 < response < 1 else 1)
        ]
        rows = [
            {"policy": policy, "response": response}
            | self.play(*POLICIES[policy], response, seed)[0]
            for policy, response, seed in track(runs, "Replaying")
        ]
        groups = pd.DataFrame(rows).groupby(["policy", "response"], sort=False)
        spread = (("", "mean"), ("_low", "min"), ("_high", "max"))
        columns = {name + end: (name, how) for name in MEASURES for end, how in spread}
        return groups.agg(**columns).reset_index()


def _script(pieces: list[Piece], period: int, site: Site) -> Script:
    both = [events_in(pieces, kind, period) for kind in KINDS]
    trip, time, x, y, _ = map(np.concatenate, zip(*both, strict=True))
    kind = np.repeat(KINDS, [len(events.trip) for events in both])
    order = np.lexsort((kind, trip, time))
    x, y = onto(site.grid, x[order], y[order])
    return Script(trip[order].astype(np.int64), kind[order], site.position(x, y), x, y)
