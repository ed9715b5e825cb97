"""Check-outs and check-ins as compact arrays, filed by period."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pykit.workflows.flow.partitions import Runner

CHECKOUT, CHECKIN = KINDS = (0, 1)
KIND_NAMES = ("checkout", "checkin")
KIND_PALETTES = ("purple", "orange")

EVENTS_A_BATCH = 1_000_000
CELLS_A_BATCH = 4_000_000


class Events(NamedTuple):
    """Events of one kind, in input order. `trip` counts all input rows from 0.

    `district` is -1 outside the study area, and `station` where the trip names none.
    """

    trip: np.ndarray
    time: np.ndarray
    x: np.ndarray
    y: np.ndarray
    district: np.ndarray
    station: np.ndarray

    def take(self, which: np.ndarray | slice) -> Events:
        return Events(*(column[which] for column in self))


NO_EVENTS = Events(*(np.empty(0, kind) for kind in ("i4", "i8", "f8", "f8", "i2", "i1")))

# One partition's events by (kind, period).
Piece = dict[tuple[int, int], Events]


def file_by_period(kind: int, events: Events, period: np.ndarray) -> Piece:
    if (period[1:] < period[:-1]).any():
        # Narrow integers sort by radix, several times faster.
        order = np.argsort(period.astype(np.min_scalar_type(period.max())), kind="stable")
        events = events.take(order)
    counts = np.bincount(period)
    ends = np.cumsum(counts)
    return {
        (kind, int(p)): events.take(slice(ends[p] - counts[p], ends[p]))
        for p in np.flatnonzero(counts)
    }


def events_in(pieces: Iterable[Piece], kind: int, period: int) -> Events:
    parts = [piece[kind, period] for piece in pieces if (kind, period) in piece]
    if len(parts) < 2:
        return parts[0] if parts else NO_EVENTS
    return Events(*map(np.concatenate, zip(*parts, strict=True)))


def select(piece: Piece, periods: Container[int]) -> Piece:
    return {key: events for key, events in piece.items() if key[1] in periods}


@dataclass(frozen=True)
class EventStore:
    """Handles to every partition's `Piece`, and how many events each holds by kind and period."""

    runner: Runner
    pieces: list[Any]
    sizes: np.ndarray  # (partitions, 2, periods)

    @property
    def counts(self) -> np.ndarray:
        return self.sizes.sum(axis=0)

    def holding(self, periods: range) -> list[Any]:
        """Handles to the events of `periods`, for a job."""
        holders = np.flatnonzero(self.sizes[:, :, periods.start : periods.stop].any(axis=(1, 2)))
        return [self.runner.lazy(select, self.pieces[i], periods) for i in holders]

    def fetch(self, periods: Container[int]) -> list[Piece]:
        jobs = [(piece, periods) for piece in self.pieces]
        return self.runner.fetch(select, jobs, "Collecting trips")

    def batches(self, cells: int) -> Iterator[range]:
        """Runs of periods whose events, and whose surfaces of `cells`, fit in memory together."""
        first = held = 0
        for period, count in enumerate(self.counts.sum(axis=0)):
            surfaces = len(KINDS) * (period - first + 1) * cells
            if period > first and (held + count > EVENTS_A_BATCH or surfaces > CELLS_A_BATCH):
                yield range(first, period)
                first, held = period, 0
            held += count
        yield range(first, self.sizes.shape[2])
