"""The recorded trips played again under no control, trucks, incentives and both."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.threads import run_each
from pykit.workflows.flow.advice.plan import ALWAYS
from pykit.workflows.flow.advice.routes import NO_VISIT
from pykit.workflows.flow.replay.replay_kernels import play_events
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.stock.limits import NORMAL
from pykit.workflows.flow.trips.events import KINDS, Events, Piece, events_in

# Every run up to the first size is replayed briefly; `simulate` allows the second.
BRIEF_REPLAY_TRIPS, MAX_REPLAY_TRIPS = 1_000_000, 5_000_000
BRIEF_SEEDS = 3
MEASURES = (
    "unmet_checkouts",
    "full_docks",
    "out_of_bounds",
    "bikes_moved",
    "bike_km",
    "incentives_paid",
)
POLICIES = {  # name: (incentives, trucks)
    "no control": (False, False),
    "trucks": (False, True),
    "incentives": (True, False),
    "both": (True, True),
}


class Script(NamedTuple):
    """One period's events of both kinds, in the order in which they happened."""

    clock: np.ndarray
    trip: np.ndarray
    kind: np.ndarray
    home: np.ndarray
    x: np.ndarray
    y: np.ndarray


def is_replayed(trips: int, simulate: bool) -> bool:
    if simulate and trips > MAX_REPLAY_TRIPS:
        raise InputError(
            f"the replay takes up to {MAX_REPLAY_TRIPS:,} trips, got {trips:,}; "
            f"use fewer days, or leave out {option('simulate', True)}"
        )
    return simulate or trips <= BRIEF_REPLAY_TRIPS


@dataclass(frozen=True)
class Replay:
    run: Run
    scripts: list[Script]
    # (2, periods, cells + 1): the first event's reward before the trigger; 0 off the map
    offers: np.ndarray

    @classmethod
    def of(cls, run: Run, pieces: list[Piece], zone: tzinfo | None) -> Replay:
        scripts = [_script(pieces, period, run, zone) for period in range(run.periods.count)]
        return cls(run, scripts, np.pad(run.first_offers(), ((0, 0), (0, 0), (0, 1))))

    def play(
        self, incentives: bool, trucks: bool, response: float, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """One run's (periods, `MEASURES`), and the bicycles at each place and on each truck."""
        run, planner, places = self.run, self.run.planner, self.run.places
        settings, rows = run.settings, len(run.rows.reasons)
        stock, aboard = run.fleet.start.copy(), np.zeros(settings.trucks + 1, np.int64)
        # A seed gives each rider one draw, so a higher response only adds riders.
        willing = np.random.default_rng(seed).random(rows) < response
        state = stock, aboard, willing, np.zeros(rows, bool)
        limits = settings.radius, settings.truck_capacity, ALWAYS
        ground = (places.xy, places.cell, places.capacity, *planner.walks[:2], *limits)
        wanted, totals = np.zeros((2, len(stock)), np.int8), np.zeros((len(self.scripts), 6))
        edges = (run.periods.first + np.arange(len(self.scripts) + 1)) * run.periods.length
        calls, times = NO_VISIT.calls, np.empty(0, np.int64)
        for period, script in enumerate(self.scripts):
            in_service, km, expected = period < run.next_period, 0.0, stock
            visit = planner.visit(period, stock) if trucks and in_service else NO_VISIT
            if visit is not NO_VISIT:
                calls = np.sort(visit.calls, order=["seconds", "truck"])
                times = edges[period] + calls["seconds"] * 1_000_000
                km = visit.calls["metres"] @ (visit.calls["load"] - visit.calls["bikes"]) / 1000
            offers = self.offers[:, period] * incentives
            if incentives:
                if len(calls):  # riders are not paid for what the trucks are about to do
                    change = np.bincount(calls["place"], calls["bikes"], len(stock))
                    expected = np.maximum(stock - change.astype(np.int64), 0)
                wanted = planner.wanted(period, expected, (offers > 0)[:, places.cell])
            due = np.searchsorted(times, edges[period + 1], side="right")
            fields = (calls[name][:due].copy() for name in ("truck", "place", "bikes"))
            shut = period < places.open_from
            unmet, full, moved, paid = play_events(
                tuple(script), (times[:due], *fields), state, offers, wanted, shut, ground
            )
            calls, times = calls[due:], times[due:]
            out_of_bounds = np.count_nonzero(run.fleet.states(stock) != NORMAL) * in_service
            totals[period] = unmet, full, out_of_bounds, moved, km, paid
        return totals, np.append(stock, aboard)

    def compare(self, seeds: int, *, both: bool, first: int = 0) -> pd.DataFrame:
        """Each policy's and response's mean, lowest and highest run, from period `first` on."""
        runs = [
            (policy, response, seed)
            for policy, (incentives, trucks) in POLICIES.items()
            if both or not (incentives and trucks)
            for response in (self.run.settings.response if incentives else (0.0,))
            # Chance enters only through who responds.
            for seed in range(seeds if 0 < response < 1 else 1)
        ]

        def row(run: tuple[str, float, int]) -> tuple[object, ...]:
            policy, response, seed = run
            totals, _ = self.play(*POLICIES[policy], response, seed)
            return policy, response, *totals[first:].sum(axis=0)

        rows = run_each(row, runs, "Replaying")
        keys = ["policy", "response"]
        groups = pd.DataFrame(rows, columns=[*keys, *MEASURES]).groupby(keys, sort=False)
        spread = {"": groups.mean(), "_low": groups.min(), "_high": groups.max()}
        columns = {name + end: spread[end][name] for name in MEASURES for end in spread}
        return pd.DataFrame(columns).reset_index()


def _script(pieces: list[Piece], period: int, run: Run, zone: tzinfo | None) -> Script:
    both = [events_in(pieces, kind, period) for kind in KINDS]
    events = Events(*map(np.concatenate, zip(*both, strict=True)))
    kind = np.repeat(KINDS, [len(side.trip) for side in both])
    order = np.lexsort((kind, events.trip, events.time))
    events = events.take(order)
    clock = events.time
    if zone:
        clock = pd.to_datetime(clock, unit="us", utc=True).tz_convert(zone).tz_localize(None)
        clock = clock.as_unit("us").asi8.copy()
    home = run.places.finder.places(events)
    return Script(clock, events.trip.astype(np.int64), kind[order], home, events.x, events.y)
