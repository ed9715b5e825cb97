"""The control loop from events to prices, and all that it leaves behind."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pykit.cluster.dbscan.dbscan import DBSCAN
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.resources import require_memory
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import KDE_BATCH
from pykit.spatial.maps.levels.grade import GRADE
from pykit.spatial.maps.surface import Surface
from pykit.workflows.engines import Engines
from pykit.workflows.flow.advice.incentives import price
from pykit.workflows.flow.advice.ledger import Ledger, keep_ledger
from pykit.workflows.flow.advice.plan import Planner
from pykit.workflows.flow.advice.pricing import Payments, Tariff, price_events
from pykit.workflows.flow.density.forecast import forecast_rates
from pykit.workflows.flow.density.levels import Levels, grade_rates
from pykit.workflows.flow.density.rates import Estimator, Flows, estimate_flows
from pykit.workflows.flow.density.site import Site, lay_grid
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.stock.limits import Fleet, stock_limits
from pykit.workflows.flow.stock.places import Places, find_places
from pykit.workflows.flow.stock.starting import starting_stock
from pykit.workflows.flow.trips.area import Area
from pykit.workflows.flow.trips.events import CHECKOUT, EventStore
from pykit.workflows.flow.trips.intake import Intake, Rows

# With fewer trips than this in its busiest cell, a period's rates are uncertain by over a level.
THIN_PEAK = 30


@dataclass(frozen=True)
class Run:
    """Everything here is the whole input's. An `area` only selects from it, by `inside`."""

    settings: Settings
    engines: Engines
    rows: Rows
    periods: Periods
    spans: list[str]
    area: Area | None
    window: Window
    by_district: np.ndarray
    site: Site
    estimator: Estimator
    flows: Flows
    levels: Levels
    tariff: Tariff  # runs one period past the data
    places: Places
    planner: Planner
    fleet: Fleet
    ledger: Ledger
    payments: Payments

    @cached_property
    def forecasts(self) -> np.ndarray:
        if self.tariff.forecasts is not None:
            return self.tariff.forecasts
        return _forecasts(self.flows.rates, self.periods, self.settings)

    @cached_property
    def thin(self) -> np.ndarray:
        return self.flows.rates.max(axis=(0, 2)) < THIN_PEAK * self.settings.scale

    @property
    def next_period(self) -> int:
        """The period after the last check-out's."""
        return self.planner.next_period

    @property
    def next_visit(self) -> pd.Timestamp:
        """The first midnight after the last check-out."""
        return self.periods.starts(ahead=self.periods.a_day)[self.planner.last_visit]

    @cached_property
    def cell_names(self) -> np.ndarray:
        """Each cell's busiest station, or else its district, or ""."""
        places, area = self.places, self.area
        names = np.full(len(self.site.cells), "", object)
        if area:
            names = area.names_of(area.district_of(*self.site.lonlat))
        order = np.argsort(places.counts.sum(axis=(0, 1)), kind="stable")
        order = order[(places.station & (places.cell >= 0))[order]]
        names[places.cell[order]] = places.names[order]
        return names

    @property
    def span(self) -> str:
        """The days of the first and the last check-out, in words."""
        days = self.periods.starts()[[0, max(self.next_period - 1, 0)]]
        return " to ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in days))

    @property
    def busiest(self) -> int:
        return int((self.flows.counts.sum(axis=0) @ self.site.inside).argmax())

    @property
    def trips_paid(self) -> int:
        return int(np.count_nonzero(np.diff(self.payments.trip, prepend=-1)))

    def surface(self, values: np.ndarray, name: str) -> Surface:
        """Values by cell as a surface, to draw or export."""
        site, grid, values = self.site, self.site.grid, self.site.raster(values)
        if site.mask is not None:
            rows, columns = np.nonzero(site.mask)
            values = values[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
            xmin, ymin = grid.xmin + columns.min() * grid.dx, grid.ymin + rows.min() * grid.dy
            grid = replace(grid, xmin=xmin, ymin=ymin, shape=values.shape)
        return Surface(
            engine=self.estimator.engine,
            versions=self.engines.versions,
            settings=self.settings.bandwidth,
            values=values,
            grid=grid,
            window=self.window,
            crs=site.projection.crs,
            projection=site.projection,
            name=name,
            per_area=False,
        )

    def first_offers(self) -> np.ndarray:
        """(2, periods + 1, cells): the formula's price for the first event at a cell's centre."""
        rates = self.tariff.forecasts
        if rates is None:
            rates = _a_period_later(self.flows.rates)
        return price(rates, self.tariff.thresholds, 1)

    def cell_offers(self) -> np.ndarray:
        """The same where the trigger lets any place in the cell pay."""
        return self.first_offers() * _paying(self.tariff, self.places)

    def place_offers(self) -> np.ndarray:
        cell = self.places.cell
        return self.first_offers()[:, :, cell] * ((self.tariff.wanted > 0) & (cell >= 0))


def run_loop(
    intake: Intake,
    area: Area | None,
    stock: int | pd.DataFrame | None,
    settings: Settings,
    engines: Engines,
) -> Run:
    periods, store = intake.periods, intake.store
    window = Window.from_shapes(area.in_metres(intake.projection)) if area else None
    grid = lay_grid(intake.bounds, settings.cell, settings.reach, periods.count)
    mask = window.mask(grid) if window else None
    if mask is not None and not mask.any():
        raise InputError(
            f"no cell has its centre in the study area; use a smaller {option('cell')}"
        )

    steps = _steps_in_r(store, grid, settings)
    kde, grade = engines.settle("kde", KDE_BATCH, steps), engines.settle("grade", GRADE, steps)
    dbscan = engines.settle("dbscan", DBSCAN)
    estimator = Estimator(grid, settings, kde)
    flows = estimate_flows(store, estimator)
    site = Site(intake.projection, grid, flows.cells, mask)
    levels = grade_rates(flows.rates, settings, grade)

    parked = stock if isinstance(stock, pd.DataFrame) else None
    places = find_places(intake, site, flows.counts, parked, area)
    require_memory(
        180 * periods.count * len(places.cell),  # measured: the ledger, forecasts and prices
        f"{len(places.cell):,} places in each of {periods.count:,} periods",
        f"use a larger {option('cell')}, a longer {option('period')} or fewer days",
    )
    start, warm_up = starting_stock(stock, places, flows.rates[CHECKOUT] / settings.scale, periods)
    fleet = Fleet(start, stock_limits(start, settings.stock_limits), warm_up)
    planner = Planner(places, fleet, periods, settings, dbscan)
    ledger = keep_ledger(planner)

    forecasts = None
    if settings.rates == "forecast":
        forecasts = _forecasts(flows.rates, periods, settings)
        thresholds = grade_rates(forecasts, settings, grade).thresholds()
    else:
        thresholds = _a_period_later(levels.thresholds())
    priced = (thresholds > 0)[:, :, places.cell]
    wanted = [
        planner.wanted(period, ledger.opening[period].astype(np.int64), priced[:, period])
        for period in range(periods.count + 1)
    ]
    tariff = Tariff(thresholds, forecasts, np.stack(wanted, axis=1))
    # Cells that pay nowhere need no rates at their events.
    paying = replace(tariff, thresholds=thresholds * _paying(tariff, places))

    return Run(
        settings=settings,
        engines=engines,
        rows=intake.rows,
        periods=periods,
        spans=intake.spans,
        area=area,
        window=window or Window.rectangle(grid.bounds),
        by_district=intake.by_district,
        site=site,
        estimator=estimator,
        flows=flows,
        levels=levels,
        tariff=tariff,
        places=places,
        planner=planner,
        fleet=fleet,
        ledger=ledger,
        payments=price_events(store, paying, places.finder, estimator),
    )


def _paying(tariff: Tariff, places: Places) -> np.ndarray:
    """(2, periods + 1, cells): whether the trigger is on at any place in the cell."""
    if not places.docked:
        return tariff.wanted > 0
    paying = np.zeros(tariff.thresholds.shape, bool)
    kind, period, place = np.nonzero(tariff.wanted * (places.cell >= 0))
    paying[kind, period, places.cell[place]] = True
    return paying


def _steps_in_r(store: EventStore, grid: Grid, settings: Settings) -> float:
    """Roughly R's work: a call a surface, each cell, and each event's cells in reach."""
    if not store.runner.local:
        return math.inf
    in_reach = max(math.pi * (settings.reach / settings.cell) ** 2, 6.5)
    return store.counts.size * (4e5 + 10 * grid.size) + 77 * in_reach * store.counts.sum()


def _a_period_later(values: np.ndarray) -> np.ndarray:
    return np.pad(values, ((0, 0), (1, 0), (0, 0)))


def _forecasts(rates: np.ndarray, periods: Periods, settings: Settings) -> np.ndarray:
    return np.stack([forecast_rates(kind, periods, trip=settings.scale) for kind in rates])
