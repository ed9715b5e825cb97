"""The plan: which bicycles the trucks move each night, and where riders are paid."""

from __future__ import annotations

import numpy as np

from pykit.workflows.flow.advice.incentives import LAST_PAID_ORDER
from pykit.workflows.flow.advice.outlook import outlooks
from pykit.workflows.flow.advice.plan_kernels import choose_moves, count_wanted, pooled
from pykit.workflows.flow.advice.routes import NO_VISIT, Trucks, Visit
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.stock.limits import NORMAL, Fleet
from pykit.workflows.flow.stock.places import Places
from pykit.workflows.flow.trips.events import CHECKOUT

MOVED_SHARE = 0.095  # of the day's trips: the most that the following night moves
LEAST_GAIN = 0.025  # the failures that moving a bicycle must be expected to prevent
FIRST_NIGHT_GAIN = 0.5  # asked on top after one day, which says little; it fades within days
LOADS_A_SHIFT = 5
# What riders must be expected to gain over the places around: failures prevented, and bicycles.
LEAST_WORTH, LEAST_BIKES = 0.01, 0.3
ALWAYS = LAST_PAID_ORDER


class Planner:
    """Advice for a period from its opening stock, and from the trips of earlier periods only."""

    def __init__(
        self, places: Places, fleet: Fleet, periods: Periods, settings: Settings, engine: str
    ) -> None:
        self.places, self.fleet, self.periods = places, fleet, periods
        self.trigger = settings.trigger
        self.trucks = Trucks(
            settings.trucks, settings.truck_capacity, places.xy, settings.cell, engine
        )
        self.checkouts = places.counts[CHECKOUT].sum(axis=1)
        self.next_period = int(np.flatnonzero(self.checkouts).max(initial=-1)) + 1
        self.last_visit = self.next_period + -(periods.first + self.next_period) % periods.a_day

        self.walks = first, to, metres = places.walks(settings.radius)
        # Riders start anywhere in a cell, so a neighbour near the end of a walk serves only some.
        weight = np.clip(0.5 + (settings.radius - metres) / settings.cell, 0, 1)
        stations = places.station[to] & np.repeat(places.station, np.diff(first))
        weight[stations] = metres[stations] <= settings.radius
        weight[first[:-1]] = 1
        self.reach = np.append(0, np.cumsum(weight > 0))[first], to[weight > 0], weight[weight > 0]
        last = max(self.last_visit, periods.count)
        self.outlooks = outlooks(places.counts, periods, self.reach, last)

        shortage, *_, oversupply = settings.stock_limits or (0, np.inf)
        floor = np.full(len(places.xy), float(shortage))
        ceiling = np.fmin(places.capacity, oversupply)
        self.ground = *self.reach, floor, ceiling, places.capacity
        # A place is in the list because of some trip, and must stay unknown until that trip.
        used = places.counts.any(axis=0)
        self.known_from = np.where(used.any(axis=0), used.argmax(axis=0) + 1, last + 1)
        self.known_from[: places.finder.listed] = 0
        if fleet.warm_up:
            self.known_from[fleet.start > 0] = 0
        self.known_from = np.maximum(self.known_from, places.open_from)

    def visit(self, period: int, stock: np.ndarray) -> Visit:
        """The trucks that set out as `period` opens, which they do only at midnight."""
        a_day, trucks = self.periods.a_day, self.trucks
        at_midnight = (self.periods.first + period) % a_day == 0
        if not at_midnight or not self.fleet.warm_up <= period <= self.last_visit:
            return NO_VISIT
        allowed = int(MOVED_SHARE * self.checkouts[max(period - a_day, 0) : period].sum())
        most = min(allowed, trucks.count * trucks.capacity * LOADS_A_SHIFT)
        known, near = self._known(period, stock)
        outlook = self.outlooks[period]
        days = max((period - max(self.fleet.warm_up - a_day, 0)) / a_day, 1)
        gain = LEAST_GAIN + FIRST_NIGHT_GAIN / days**3
        return trucks.route(*choose_moves(stock, near, known, outlook, self.ground, most, gain))

    def wanted(self, period: int, stock: np.ndarray, priced: np.ndarray) -> np.ndarray:
        """(2, places): how many of the period's check-outs and check-ins may be paid.

        `priced` marks the (2, places) at which the paper's formula gives anything.
        """
        if self.trigger == "rate" or period < self.fleet.warm_up:
            return np.full(priced.shape, ALWAYS * (self.trigger == "rate"), np.int8)
        if self.trigger == "stock":
            states = np.where(period < self.places.open_from, NORMAL, self.fleet.states(stock))
            return ALWAYS * np.stack([states > NORMAL, states < NORMAL]).astype(np.int8)
        known, near = self._known(period, stock)
        outlook = self.outlooks[period]
        limits = ALWAYS, LEAST_WORTH, LEAST_BIKES
        return count_wanted(stock, near, priced & known, outlook, self.ground, *limits)

    def _known(self, period: int, stock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known = self.known_from <= period
        return known, pooled((stock * known)[None].astype(float), *self.reach)[0]
