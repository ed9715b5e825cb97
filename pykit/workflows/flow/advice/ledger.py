"""The stock of each place, period by period, under the recorded trips and the advised trucks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pykit.workflows.flow.advice.plan import Planner
from pykit.workflows.flow.advice.routes import NO_VISIT, Visit
from pykit.workflows.flow.stock.ledger_kernels import take_nearest


@dataclass(frozen=True)
class Ledger:
    """Arrays of (periods, places); `opening` has a further row, for the period after the last.

    `shortfall` counts recorded check-outs that the ledger had no bicycle for, and `overflow`
    check-ins that it had no dock for. The nearest places make them good, by `lent`. `visits` are
    by the period in which the trucks set out, and `trucked` by the period before.
    """

    visits: dict[int, Visit]
    opening: np.ndarray
    closing: np.ndarray
    shortfall: np.ndarray
    overflow: np.ndarray
    lent: np.ndarray
    trucked: np.ndarray


def keep_ledger(planner: Planner) -> Ledger:
    places, count, stock = planner.places, planner.periods.count, planner.fleet.start
    opening = np.zeros((count + 1, len(stock)), np.int32)
    ledger = Ledger({}, opening, *np.zeros((5, count, len(stock)), np.int32))
    ground, docks = (places.xy, *planner.walks[:2]), np.isfinite(places.capacity)
    opening[0] = stock
    for period, (taken, returned) in enumerate(zip(*places.counts, strict=True)):
        balance = stock + returned - taken
        closing = np.clip(balance, 0, places.capacity).astype(np.int64)
        shortfall, overflow = np.maximum(closing - balance, 0), np.maximum(balance - closing, 0)
        lent = take_nearest(shortfall, closing * (planner.known_from <= period + 1), *ground)
        if overflow.any():
            in_service = docks & (places.open_from <= period + 1)
            room = np.where(in_service, places.capacity - closing + lent, 0).astype(np.int64)
            lent -= take_nearest(overflow, room, *ground)
        stock = closing - lent

        # Trips that stop before midnight still have the next night planned.
        night = period + 1 if period + 1 < count else max(planner.last_visit, count)
        if (visit := planner.visit(night, stock)) is not NO_VISIT:
            ledger.visits[night] = visit
            np.add.at(ledger.trucked[period], visit.calls["place"], -visit.calls["bikes"])
        opening[period + 1] = stock = stock + ledger.trucked[period]
        ledger.closing[period], ledger.lent[period] = closing, lent
        ledger.shortfall[period], ledger.overflow[period] = shortfall, overflow
    return ledger
