"""Each period's rates by cell, forecast from the periods before it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pykit.workflows.flow.periods import Periods

HELD_OUT_SHARE = 0.25
LEAST_DAYS_TO_JUDGE = 3
METHODS = ("forecast", "previous period", "same period a day earlier")

_PREDICTORS = 5
# The fit is drawn towards equal weights by this share of the predictors' sum of squares, which
# settles it while they are still collinear, as before the first weekend.
_RIDGE = 1e-4
_STEADYING_TRIPS = 10.0


def forecast_rates(rates: np.ndarray, periods: Periods, *, trip: float = 1.0) -> np.ndarray:
    """Row t of the answer forecasts row t of `rates` (periods, cells) from earlier rows only.

    One further row forecasts the period after the last. `trip` is the rate that one trip adds.
    Until a whole day has been seen, the forecast is the previous period, as in the paper.
    """
    history = _History(periods, rates.shape[1], _STEADYING_TRIPS * trip)
    forecasts = np.zeros((len(rates) + 1, rates.shape[1]))
    # The triangular factor of all past [predictors, rate] rows gives their least-squares fit.
    factor = np.zeros((_PREDICTORS + 1, _PREDICTORS + 1))
    weights = np.full(_PREDICTORS, 1 / _PREDICTORS)
    for period in range(len(rates) + 1):
        seen_a_day = period >= periods.a_day
        if seen_a_day:
            predictors = history.predictors(period)
            if period % periods.a_day == 0 and factor[:, :-1].any():
                weights = _fit(factor)
            forecasts[period] = np.maximum(weights @ predictors, 0)
        elif period:
            forecasts[period] = rates[period - 1]
        if period < len(rates):
            if seen_a_day:
                seen = np.vstack([predictors, rates[period]]).T
                factor[:] = np.linalg.qr(np.vstack([factor, seen]), mode="r")
            history.add(period, rates[period])
    return forecasts


def _fit(factor: np.ndarray) -> np.ndarray:
    equal = np.column_stack([np.eye(_PREDICTORS), np.full(_PREDICTORS, 1 / _PREDICTORS)])
    rows = np.vstack([factor, equal * np.sqrt(_RIDGE * np.square(factor[:, :-1]).sum())])
    return np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=None)[0]


class _History:
    """Running sums of the rates by kind of day, time of day and cell."""

    def __init__(self, periods: Periods, cells: int, steadying: float) -> None:
        self.slots, self.a_day = periods.slots(ahead=1), periods.a_day
        self.kinds = periods.weekends(ahead=1)
        self.sums = np.zeros((2, self.a_day, cells))
        self.counts = np.zeros((2, self.a_day))
        self.overall = np.zeros(cells)
        self.totals: list[tuple[float, float]] = []  # the city's actual and usual rate
        self.steadying = steadying

    def add(self, period: int, rates: np.ndarray) -> None:
        if period >= self.a_day:
            self.totals.append((rates.sum(), self._usual(period).sum()))
        key = self.kinds[period], self.slots[period]
        self.sums[key] += rates
        self.counts[key] += 1
        self.overall += rates

    def predictors(self, period: int) -> np.ndarray:
        usual = self._usual(period)
        spread = self.overall * (usual.sum() / (self.overall.sum() or 1.0))
        blend = (usual + spread) / 2
        lately = [blend * self._busyness(span) for span in (1, self.a_day)]
        return np.stack([usual, self._any_day(period), spread, *lately])

    def _any_day(self, period: int) -> np.ndarray:
        slot = self.slots[period]
        return self.sums[:, slot].sum(axis=0) / self.counts[:, slot].sum()

    def _usual(self, period: int) -> np.ndarray:
        key = self.kinds[period], self.slots[period]
        return self.sums[key] / self.counts[key] if self.counts[key] else self._any_day(period)

    def _busyness(self, span: int) -> float:
        """The city's rate over the last `span` periods as a multiple of its usual one."""
        actual, usual = np.reshape(self.totals[-span:], (-1, 2)).sum(axis=0)
        return (actual + self.steadying) / (usual + self.steadying)


def held_out(periods: Periods, stop: int) -> range:
    """The last quarter of the days before period `stop`; none if there are too few days."""
    days = -(-stop // periods.a_day)
    if days < LEAST_DAYS_TO_JUDGE:
        return range(0)
    return range(stop - max(1, round(days * HELD_OUT_SHARE)) * periods.a_day, stop)


def forecast_errors(
    rates: np.ndarray, forecasts: np.ndarray, periods: Periods, judged: range
) -> pd.DataFrame:
    """Errors of the forecast and of two simple rules, in the units of `rates`."""
    rows = np.asarray(judged)
    actual = rates[rows]
    guesses = (forecasts[rows], rates[rows - 1], rates[rows - periods.a_day])
    errors = [np.abs(guess - actual) for guess in guesses]
    return pd.DataFrame(
        {
            "method": METHODS,
            "mae": [error.mean() for error in errors],
            "rmse": [np.sqrt(np.square(error).mean()) for error in errors],
        }
    )
