"""The control loop from events to prices, and all that it leaves behind."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pykit.cluster.dbscan.dbscan import DBSCAN
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import KDE_BATCH
from pykit.spatial.maps.levels.grade import GRADE
from pykit.spatial.maps.surface import Surface
from pykit.workflows.engines import Engines
from pykit.workflows.flow.advice.incentives import price
from pykit.workflows.flow.advice.pricing import Payments, Tariff, price_events
from pykit.workflows.flow.advice.starting_stock import Parked, starting_stock
from pykit.workflows.flow.advice.stock import Fleet, Ledger, keep_ledger, stock_limits
from pykit.workflows.flow.density.forecast import forecast_rates
from pykit.workflows.flow.density.levels import Levels, grade_rates
from pykit.workflows.flow.density.rates import Estimator, Flows, estimate_flows
from pykit.workflows.flow.density.site import Site, lay_grid
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.trips.area import Area
from pykit.workflows.flow.trips.events import CHECKOUT, EventStore
from pykit.workflows.flow.trips.intake import Intake, Rows

# With fewer trips than this in its busiest cell, a period's rates are uncertain by over a level.
THIN_PEAK = 30


@dataclass(frozen=True)
class Run:
    """`offered` is the tariff before the stock trigger. Both run one period past the data."""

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
    offered: Tariff
    tariff: Tariff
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
        return int(np.flatnonzero(self.flows.counts[CHECKOUT].any(axis=1)).max(initial=-1)) + 1

    @property
    def span(self) -> str:
        """The days of the first and the last check-out, in words."""
        days = self.periods.starts()[[0, max(self.next_period - 1, 0)]]
        return " to ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in days))

    @property
    def busiest(self) -> int:
        return int(self.flows.counts.sum(axis=(0, 2)).argmax())

    @property
    def trips_paid(self) -> int:
        return int(np.count_nonzero(np.diff(self.payments.trip, prepend=-1)))

    def surface(self, values: np.ndarray, name: str) -> Surface:
        """Values by cell as a surface, to draw or export."""
        site = self.site
        return Surface(
            engine=self.estimator.engine,
            versions=self.engines.versions,
            settings=self.settings.bandwidth,
            values=site.raster(values),
            grid=site.grid,
            window=self.window,
            crs=site.projection.crs,
            projection=site.projection,
            name=name,
            per_area=False,
        )

    def first_offers(self) -> np.ndarray:
        """(2, periods, cells): what the first event at each cell's centre would earn."""
        rates = _a_period_later(self.flows.rates)
        if self.offered.forecasts is not None:
            rates = self.offered.forecasts
        return price(rates, self.offered.thresholds, 1)[:, :-1]


def run_loop(
    intake: Intake,
    area: Area | None,
    stock: int | Parked | None,
    settings: Settings,
    engines: Engines,
) -> Run:
    periods, store = intake.periods, intake.store
    window = Window.from_shapes(area.in_metres()) if area else None
    outline = window.bounds if window else None
    grid = lay_grid(intake.bounds, outline, settings.cell, settings.reach, periods.count)
    mask = window.mask(grid) if window else None
    if mask is not None and not mask.any():
        raise InputError(
            f"no cell has its centre in the study area; use a smaller {option('cell')}"
        )

    steps = _steps_in_r(store, grid, settings)
    kde, grade = engines.settle("kde", KDE_BATCH, steps), engines.settle("grade", GRADE, steps)
    dbscan = engines.settle("dbscan", DBSCAN)
    estimator = Estimator(intake.projection, grid, settings, kde)
    flows = estimate_flows(store, estimator)
    site = Site(intake.projection, grid, flows.cells, mask)
    levels = grade_rates(flows.rates, site, settings, grade)

    start, warm_up = starting_stock(stock, flows, site, periods, settings.scale)
    limits = stock_limits(start, settings.stock_limits)
    fleet = Fleet(start, limits, site.places, settings.cell, warm_up, settings.noise, dbscan)
    ledger = keep_ledger(fleet, *flows.counts)

    if settings.rates == "forecast":
        forecasts = _forecasts(flows.rates, periods, settings)
        graded = grade_rates(forecasts, site, settings, grade)
        offered = Tariff(graded.thresholds(), forecasts)
    else:
        offered = Tariff(_a_period_later(levels.thresholds()), None)
    tariff = offered
    if settings.trigger == "stock":
        openings = (ledger.opening(period, start) for period in range(periods.count + 1))
        on = np.stack([fleet.incentives_on(*item) for item in enumerate(openings)], axis=1)
        tariff = Tariff(offered.thresholds * on, offered.forecasts)

    return Run(
        settings=settings,
        engines=engines,
        rows=intake.rows,
        periods=periods,
        spans=intake.spans,
        area=area,
        window=window if window and area and area.names else Window.rectangle(grid.bounds),
        by_district=intake.by_district,
        site=site,
        estimator=estimator,
        flows=flows,
        levels=levels,
        offered=offered,
        tariff=tariff,
        fleet=fleet,
        ledger=ledger,
        payments=price_events(store, tariff, site, estimator),
    )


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
