"""The average weekday and weekend day, by time of day and place."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.workflows.flow.periods import HOUR, Periods
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import CHECKIN, CHECKOUT

DAY_KINDS = ("weekday", "weekend")
_MORNING = 8 * HOUR


class Typical(NamedTuple):
    """`counts` is (2, places): the mean check-outs and check-ins over that many `days`."""

    day: str
    time: str
    days: int
    morning: bool
    counts: np.ndarray

    @property
    def net(self) -> np.ndarray:
        return self.counts[CHECKIN] - self.counts[CHECKOUT]


def typical_day(run: Run) -> list[Typical]:
    """Days with no trips are left out, and periods under an hour are joined to an hour or more."""
    periods, counts = run.periods, run.places.counts
    joined = periods.fewest_lasting(HOUR)
    longer = Periods(joined * periods.length, 0, 0)
    number = (periods.first + np.arange(periods.count)) // joined
    day, slot = np.divmod(number, longer.a_day)
    in_service = np.isin(day, day[counts[CHECKOUT].any(axis=1)])
    in_service &= number <= number[run.next_period - 1]
    weekend = periods.weekends()
    found = []
    for kind, name in enumerate(DAY_KINDS):
        for at in range(longer.a_day):
            rows = in_service & (weekend == kind) & (slot == at)
            if days := len(np.unique(day[rows])):
                mean = counts[:, rows].sum(axis=1) * run.places.inside / days
                morning = at == _MORNING // longer.length
                found.append(Typical(name, longer.slot_label(at), days, morning, mean))
    return found


def typical_table(run: Run) -> pd.DataFrame:
    found, places = typical_day(run), run.places
    counts = np.reshape([one.counts for one in found], (len(found), 2, len(places.names)))
    row, place = np.nonzero(counts.any(axis=1))
    checkouts, checkins = counts[row, :, place].T
    when = pd.DataFrame([one[:3] for one in found], columns=["day", "time", "days"])
    return (
        when.take(row)
        .reset_index(drop=True)
        .assign(
            name=pd.array(places.names[place], "str"),
            lon=places.lonlat[0, place],
            lat=places.lonlat[1, place],
            checkouts=checkouts,
            checkins=checkins,
            net=checkins - checkouts,
        )
    )
