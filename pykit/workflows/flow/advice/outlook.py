"""How far each place's stock may fall or rise in the next 24 hours, judged from earlier trips."""

from __future__ import annotations

import numpy as np

from pykit.workflows.flow.advice.plan_kernels import look_ahead, pooled
from pykit.workflows.flow.periods import HOUR, Periods, is_weekend
from pykit.workflows.flow.trips.events import CHECKOUT

MEMORY_DAYS = 10.0  # a day's weight falls by e in this time
OTHER_KIND_OF_DAY = 0.4  # the weight of a weekday for a weekend, and the other way round
# Credited to every place in use, so that one with no check-out so far is not taken to have none.
UNSEEN_TRIPS = 2.5
SHORTEST_STEP = 3 * HOUR  # for which one outlook holds


def outlooks(
    counts: np.ndarray, periods: Periods, reach: tuple[np.ndarray, ...], stop: int
) -> list[np.ndarray]:
    """For each period up to `stop`, an array (5, places) made from the periods before it.

    Its rows: the place's share of the check-outs within a walk; the centre and the scale of the
    deepest deficit within that walk; and those of the place's own highest surplus.
    """
    step = periods.fewest_lasting(SHORTEST_STEP)
    a_day, places = periods.a_day // step, counts.shape[2]
    # Weighted sums by kind of day and time of day: check-outs and check-ins, own and pooled.
    sums, days = np.zeros((2, a_day, 4, places)), np.zeros((2, a_day))
    blend = np.array([[1, OTHER_KIND_OF_DAY], [OTHER_KIND_OF_DAY, 1]])
    fading, ahead = np.exp(-1 / MEMORY_DAYS), np.arange(a_day)
    in_use = np.zeros((2, places))  # own and pooled
    trips, totals = counts[CHECKOUT].sum(axis=1), np.zeros((2, a_day))  # the whole city's
    found: list[np.ndarray] = []
    for block in range(periods.first // step, (periods.first + stop) // step + 1):
        day, slot = np.divmod(block + ahead, a_day)
        weekend = is_weekend(day)
        weights = blend[weekend]
        weights /= np.maximum((weights * days[:, slot].T).sum(axis=1, keepdims=True), 1e-9)
        first, last = max(block * step - periods.first, 0), (block + 1) * step - periods.first
        # After a day busier than usual, as when snow has cleared, expect another.
        usual = (weights * totals[:, slot].T).sum()
        busier = max(trips[max(first - periods.a_day, 0) : first].sum() / (usual or 1), 1)
        seen = max(days.sum(), float(a_day))
        outlook = look_ahead(sums, slot, busier * weights, in_use * (UNSEEN_TRIPS / seen), seen)
        found += [outlook] * (last - first)

        own = counts[:, first:last].sum(axis=1, dtype=float)
        new = (own.any(axis=0) > in_use[:1]).astype(float)
        in_use += np.vstack([new, pooled(new, *reach)])
        for past in (sums, days, totals):
            past[:, slot[0]] *= fading
        totals[weekend[0], slot[0]] += trips[first:last].sum()
        sums[weekend[0], slot[0]] += np.vstack([own, pooled(own, *reach)])
        days[weekend[0], slot[0]] += 1
    return found
