"""Bicycles in each cell, the four limits on them, and when a truck is called."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from pykit.workflows.flow.advice.dispatch import Move, plan_trucks

STATES = ("shortage", "low", "normal", "high", "oversupply")
SHORTAGE, LOW, NORMAL, HIGH, OVERSUPPLY = range(5)
LIMIT_SHARES = (0.25, 0.5, 1.5, 2.0)  # of the cell's starting stock
LEAST_ROOM = 2  # the two upper limits treat a smaller starting stock as this
FALSE_ALARM = 0.05  # the chance that noise alone marks any cell in a period
LEAST_NOISE = 3.0


@dataclass(frozen=True)
class Fleet:
    """The starting stock of each cell and the rules that keep it in bounds.

    `warm_up` periods went into estimating `start`, so nothing in them may be decided from it.
    """

    start: np.ndarray
    limits: np.ndarray  # (4, cells): shortage, lower, upper, oversupply
    places: np.ndarray
    cell: float
    warm_up: int
    noise: float | None
    engine: str

    def states(self, stock: np.ndarray) -> np.ndarray:
        shortage, lower, upper, oversupply = self.limits
        above = (stock > upper).astype(np.int8) + (stock > oversupply)
        return NORMAL + above - (stock < lower) - (stock < shortage)

    def incentives_on(self, period: int, stock: np.ndarray) -> np.ndarray:
        """(2, cells): whether a period that opens with `stock` pays check-outs and check-ins."""
        states = self.states(stock)
        return np.stack([states > NORMAL, states < NORMAL]) & (period >= self.warm_up)


def stock_limits(start: np.ndarray, given: tuple[float, ...] | None) -> np.ndarray:
    if given is not None:
        return np.outer(given, np.ones(len(start)))
    roomy = np.maximum(start, LEAST_ROOM)
    return np.array(LIMIT_SHARES)[:, None] * np.stack([start, start, roomy, roomy])


class Dispatcher:
    """Watches the flows period by period, and sends trucks where they are more than noise."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        _, lower, upper, _ = fleet.limits
        self.target = np.clip(fleet.start, np.ceil(lower), np.floor(upper)).astype(np.int64)
        self.net, self.events = np.zeros((2, len(fleet.start)), np.int64)
        self.seen = np.zeros(len(fleet.start), bool)

    def review(
        self, period: int, stock: np.ndarray, checkouts: np.ndarray, checkins: np.ndarray
    ) -> tuple[list[Move], np.ndarray]:
        """The moves after a period that closes with `stock`, and each cell's change of stock."""
        net, events = checkins - checkouts, checkins + checkouts
        self.net += net
        self.events += events
        self.seen |= events > 0
        if period + 1 < self.fleet.warm_up:
            return [], np.zeros_like(stock)
        states = self.fleet.states(stock)
        sign = (states == OVERSUPPLY).astype(np.int64) - (states == SHORTAGE)
        # The difference of two Poisson counts has their sum as its variance.
        z = self._noise()
        real = (sign * net > z * np.sqrt(events)) | (sign * self.net > z * np.sqrt(self.events))
        imbalance = np.where(real, stock - self.target, 0)
        moves, change = plan_trucks(
            imbalance, self.fleet.places, self.fleet.cell, engine=self.fleet.engine
        )
        restored = (change != 0) & (self.fleet.states(stock + change) == NORMAL)
        self.net[restored] = self.events[restored] = 0
        return moves, change

    def _noise(self) -> float:
        if self.fleet.noise is not None:
            return self.fleet.noise
        tests = 2 * max(int(self.seen.sum()), 1)
        return max(LEAST_NOISE, -NormalDist().inv_cdf(FALSE_ALARM / 2 / tests))


@dataclass(frozen=True)
class Ledger:
    """Arrays of (periods, cells). A period opens with the last one's `closing` plus `trucked`.

    `shortfall` counts recorded check-outs that the ledger had no bicycle for.
    """

    closing: np.ndarray
    shortfall: np.ndarray
    trucked: np.ndarray
    moves: list[tuple[int, Move]]

    def opening(self, period: int, start: np.ndarray) -> np.ndarray:
        return self.closing[period - 1] + self.trucked[period - 1] if period else start


def keep_ledger(fleet: Fleet, checkouts: np.ndarray, checkins: np.ndarray) -> Ledger:
    closing, shortfall, trucked = np.zeros((3, *checkouts.shape), np.int32)
    ledger, dispatcher = Ledger(closing, shortfall, trucked, []), Dispatcher(fleet)
    for period, (taken, returned) in enumerate(zip(checkouts, checkins, strict=True)):
        balance = ledger.opening(period, fleet.start) + returned - taken
        closing[period], shortfall[period] = np.maximum(balance, 0), np.maximum(-balance, 0)
        moves, trucked[period] = dispatcher.review(period, closing[period], taken, returned)
        ledger.moves.extend((period, move) for move in moves)
    return ledger
