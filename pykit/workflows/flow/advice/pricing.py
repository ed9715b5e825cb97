"""The price of every check-out and check-in, a batch of periods at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pykit.workflows.flow.advice.incentives import LAST_PAID_ORDER, price
from pykit.workflows.flow.density.rates import Estimator
from pykit.workflows.flow.stock.places import Finder
from pykit.workflows.flow.trips.area import OUTSIDE
from pykit.workflows.flow.trips.events import KINDS, Events, EventStore, Piece, events_in


@dataclass(frozen=True)
class Tariff:
    """What is known as each period opens, in arrays of (2, periods, cells).

    An event earns where its rate is below its cell's threshold. That rate is the cell's forecast
    if there are `forecasts`, and otherwise the previous period's estimate at the point itself.
    Only the first `wanted` events at a place are paid; that array is by place.
    """

    thresholds: np.ndarray
    forecasts: np.ndarray | None
    wanted: np.ndarray

    def during(self, periods: Sequence[int]) -> Tariff:
        rows = np.asarray(periods)
        forecasts = None if self.forecasts is None else self.forecasts[:, rows]
        return Tariff(self.thresholds[:, rows], forecasts, self.wanted[:, rows])


class Payments(NamedTuple):
    """One entry for each event that earns something."""

    trip: np.ndarray
    kind: np.ndarray
    period: np.ndarray
    cell: np.ndarray
    district: np.ndarray
    amount: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Payments]) -> Payments:
        nothing = (*(np.empty(0, np.int8),) * 5, np.empty(0))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class _Claims(NamedTuple):
    """Events of one kind and period that may earn. `row` is the period's place in the batch."""

    kind: int
    row: int
    events: Events
    cell: np.ndarray
    order: np.ndarray


def price_batch(
    pieces: list[Piece], periods: range, tariff: Tariff, finder: Finder, estimator: Estimator
) -> Payments:
    """`pieces` hold these periods and the one before; `tariff` is for these periods."""
    claims = [
        _claims(kind, row, events_in(pieces, kind, period), tariff, finder)
        for kind in KINDS
        for row, period in enumerate(periods)
        if tariff.thresholds[kind, row].any()
    ]
    claims = [claim for claim in claims if len(claim.cell)]
    if tariff.forecasts is None:
        earlier = [events_in(pieces, claim.kind, periods[claim.row] - 1) for claim in claims]
        rates = estimator.at(earlier, [(claim.events.x, claim.events.y) for claim in claims])
    else:
        rates = [tariff.forecasts[claim.kind, claim.row, claim.cell] for claim in claims]
    parts = []
    for (kind, row, events, cell, order), rate in zip(claims, rates, strict=True):
        amount = price(rate, tariff.thresholds[kind, row, cell], order)
        paid = np.flatnonzero(amount)
        kinds, period = (
            np.full(len(paid), kind, np.int8),
            np.full(len(paid), periods[row], np.int16),
        )
        where = cell[paid].astype(np.int32), events.district[paid]
        parts.append(Payments(events.trip[paid], kinds, period, *where, amount[paid]))
    return Payments.joined(parts)


def _claims(kind: int, row: int, events: Events, tariff: Tariff, finder: Finder) -> _Claims:
    """Only the first events in a cell with a threshold need a rate, which is the costly part."""
    cell = finder.site.position_of(events)
    rows = np.flatnonzero(tariff.thresholds[kind, row, cell])
    # Both sorts are stable, so events at one time stay in the order of the input.
    rows = rows[np.argsort(events.time[rows], kind="stable")]
    order = _turns(cell[rows])
    rows, order = rows[order <= LAST_PAID_ORDER], order[order <= LAST_PAID_ORDER]
    place = finder.places(events.take(rows))
    due = (_turns(place) <= tariff.wanted[kind, row, place]) & (events.district[rows] != OUTSIDE)
    return _Claims(kind, row, events.take(rows[due]), cell[rows[due]], order[due])


def _turns(groups: np.ndarray) -> np.ndarray:
    """Each item's turn in its group, from 1."""
    sizes, turns = np.bincount(groups), np.empty(len(groups), np.int64)
    order = np.argsort(groups.astype(np.min_scalar_type(len(sizes))), kind="stable")
    turns[order] = np.arange(1, len(groups) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return turns


def price_events(
    store: EventStore, tariff: Tariff, finder: Finder, estimator: Estimator
) -> Payments:
    """All payments, in order of trip and kind."""
    jobs = []
    for periods in store.batches(len(finder.site.cells)):
        pieces = store.holding(range(max(periods.start - 1, 0), periods.stop))
        jobs.append((pieces, periods, tariff.during(periods), finder, estimator))
    payments = Payments.joined(
        store.runner.on(estimator.engine).fetch(price_batch, jobs, "Pricing")
    )
    order = np.argsort(2 * payments.trip.astype(np.int64) + payments.kind)
    return Payments(*(column[order] for column in payments))
