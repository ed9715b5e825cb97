"""The rates of check-outs and check-ins, a batch of periods at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import kde_batch
from pykit.workflows.flow.density.site import onto
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.trips.events import KINDS, Events, EventStore, Piece, events_in

# Below this share of a surface's peak, engines differ on whether a cell is empty.
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Estimator:
    """The run's kernel estimate, in trips a cell and period."""

    grid: Grid
    settings: Settings
    engine: str

    def surfaces(self, sets: Sequence[Events]) -> np.ndarray:
        """(sets, the grid's cells)."""
        batch = kde_batch(
            self._points(sets), grid=self.grid, engine=self.engine, **self.settings.bandwidth
        )
        rates = batch.values.reshape(len(sets), -1) * self.settings.rate_unit
        rates[rates < _NEGLIGIBLE * rates.max(axis=1, keepdims=True)] = 0
        return rates

    def at(
        self, sets: Sequence[Events], places: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> list[np.ndarray]:
        """Each set's rate at its own (x, y)."""
        if not sets:
            return []
        batch = kde_batch(
            self._points(sets), at=places, shape=1, engine=self.engine, **self.settings.bandwidth
        )
        return [np.maximum(values, 0) * self.settings.rate_unit for values in batch.at_values]

    def _points(self, sets: Sequence[Events]) -> list[Points]:
        window = Window.rectangle(self.grid.bounds)
        return [Points(*onto(self.grid, e.x, e.y), window=window) for e in sets]


class Flows(NamedTuple):
    """Estimated `rates` and actual `counts`, each (2, periods, cells), in a grid's `cells`."""

    cells: np.ndarray
    rates: np.ndarray
    counts: np.ndarray


def estimate_batch(pieces: list[Piece], periods: Sequence[int], estimator: Estimator) -> Flows:
    grid = estimator.grid
    sets = [events_in(pieces, kind, period) for kind in KINDS for period in periods]
    rates = estimator.surfaces(sets)
    counts = np.array(
        [np.bincount(grid.cell_of(*onto(grid, e.x, e.y)), minlength=grid.size) for e in sets],
        np.int32,
    )
    cells = np.flatnonzero(rates.any(axis=0) | counts.any(axis=0))
    shape = len(KINDS), len(periods), len(cells)
    return Flows(cells, rates[:, cells].reshape(shape), counts[:, cells].reshape(shape))


def estimate_flows(store: EventStore, estimator: Estimator) -> Flows:
    batches = list(store.batches(estimator.grid.size))
    jobs = [(store.holding(periods), periods, estimator) for periods in batches]
    parts = store.runner.on(estimator.engine).fetch(estimate_batch, jobs, "Estimating rates")
    cells = np.unique(np.concatenate([part.cells for part in parts]))
    shape = len(KINDS), batches[-1].stop, len(cells)
    flows = Flows(cells, np.zeros(shape), np.zeros(shape, np.int32))
    for periods, part in zip(batches, parts, strict=True):
        where = np.s_[:, periods.start : periods.stop, np.searchsorted(cells, part.cells)]
        flows.rates[where], flows.counts[where] = part.rates, part.counts
    return flows
