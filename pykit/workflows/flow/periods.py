"""Clock periods, counted from midnight."""

from __future__ import annotations

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pykit.core.arguments import positive
from pykit.core.errors import InputError

# Times are whole microseconds since 1970.
MINUTE = 60_000_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def period_length(period: float | str | datetime.timedelta) -> int:
    """Microseconds in a period given as hours, or as a duration such as "30min"."""
    try:
        try:
            hours = float(period)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            hours = pd.Timedelta(period) / pd.Timedelta(hours=1)
    except (TypeError, ValueError):
        raise InputError(
            f'period must be a number of hours or a duration such as "30min", got {period!r}'
        ) from None
    length = round(positive("period", hours) * HOUR)
    if length < MINUTE or length % MINUTE or DAY % length:
        raise InputError(
            f"period must be whole minutes that divide a day, such as 6 hours; got {period!r}"
        )
    return length


def is_weekend(days: np.ndarray) -> np.ndarray:
    """1 or 0 for each of some days since 1970, which began on a Thursday."""
    return ((days + 3) % 7 >= 5).astype(int)


@dataclass(frozen=True)
class Periods:
    """`count` consecutive periods on the local clock, from the `first`-th since 1970."""

    length: int
    first: int
    count: int

    @property
    def a_day(self) -> int:
        return DAY // self.length

    def starts(self, *, ahead: int = 0) -> pd.DatetimeIndex:
        """When each period begins, and the `ahead` periods after the last."""
        numbers = self.first + np.arange(self.count + ahead)
        return pd.DatetimeIndex((numbers * self.length).astype("datetime64[us]"))

    def slots(self, *, ahead: int = 0) -> np.ndarray:
        """Each period's place in its day, from 0."""
        return (self.first + np.arange(self.count + ahead)) % self.a_day

    def weekends(self, *, ahead: int = 0) -> np.ndarray:
        return is_weekend((self.first + np.arange(self.count + ahead)) // self.a_day)

    def fewest_lasting(self, length: int) -> int:
        """The fewest periods that divide a day, and last at least `length`."""
        fits = (n for n in range(1, self.a_day + 1) if self.a_day % n == 0)
        return next(n for n in fits if n * self.length >= length)

    def slot_label(self, slot: int) -> str:
        minutes = (slot * self.length // MINUTE, (slot + 1) * self.length // MINUTE)
        return "–".join(f"{minute // 60:02}:{minute % 60:02}" for minute in minutes)

    def labels(self) -> list[str]:
        return [
            f"{start:%a} {start.day} {start:%b %Y}, {self.slot_label(slot)}"
            for start, slot in zip(self.starts(), self.slots(), strict=True)
        ]
