"""What `flow_control` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.progress import track
from pykit.core.result import Quantity, Result
from pykit.parity.crosscheck import Crosscheck
from pykit.report.words import counted
from pykit.spatial.maps.levels.grade import grade
from pykit.spatial.maps.surface import Surface
from pykit.workflows.checks import Checks
from pykit.workflows.flow.outputs import tables
from pykit.workflows.flow.outputs.typical import typical_table
from pykit.workflows.flow.quote import History, Quote, period_of, quote_event
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import CHECKIN, CHECKOUT, KIND_NAMES, KIND_PALETTES
from pykit.workflows.saving import Record, save_run

_TABLES = (
    "cells",
    "levels",
    "periods",
    "stock",
    "dispatch",
    "routes",
    "forecast",
    "forecast_errors",
    "typical_day",
)


def file_names(*, districts: bool) -> list[str]:
    names = [*_TABLES, *["districts"] * districts, "stations", "replay", "incentives", "rejected"]
    return [*(f"{name}.csv" for name in names), "report.html", "summary.json"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FlowControl(Result):
    """Rates, prices, stock and trucks for some trips. Each table is saved under its own name.

    Attributes
    ----------
    trips : int
        The rows that were used. With `rejected` they make up the input.
    incentives, rejected : DataFrame
        A row for each used and each unused input row; `row` counts from 1.
    cells, levels, stock, periods : DataFrame
        Rates, levels and prices by cell, the levels' thresholds, the ledger, and totals.
    routes, dispatch : DataFrame
        Each truck's calls in driving order, and the moves from place to place that they make.
    typical_day : DataFrame
        Each place's mean check-outs and check-ins, by kind of day and time of day.
    forecast, forecast_errors : DataFrame
        The next period's rates by cell, and the errors on held-out days.
    districts, stations, replay : DataFrame or None
        With polygons as `area`; with stations; and up to a million trips, or with `simulate`.
    check : Crosscheck or None
        With `check`. `checks.not_checked` names the parts that it does not cover.
    engines : dict
        Each method's engine. `engine` is that of the density estimate.
    """

    replay: pd.DataFrame | None
    _record: Record
    _run: Run
    _history: History

    @property
    def trips(self) -> int:
        return self._run.rows.used

    @property
    def engines(self) -> Mapping[str, str]:
        return dict(self._run.engines.used)

    @property
    def synthetic(self) -> bool:
        return self._record.synthetic

    @property
    def checks(self) -> Checks:
        return self._record.checks

    @property
    def check(self) -> Crosscheck | None:
        return next(iter(self.checks.values()), None)

    @cached_property
    def incentives(self) -> pd.DataFrame:
        return pd.concat(tables.incentives(self._run), ignore_index=True)

    @cached_property
    def rejected(self) -> pd.DataFrame:
        return pd.concat(tables.rejected(self._run), ignore_index=True).astype({"reason": "str"})

    @property
    def cells(self) -> pd.DataFrame:
        return tables.cells(self._run)

    @property
    def levels(self) -> pd.DataFrame:
        return tables.levels(self._run)

    @property
    def periods(self) -> pd.DataFrame:
        return tables.periods(self._run)

    @property
    def stock(self) -> pd.DataFrame:
        return tables.stock(self._run)

    @property
    def dispatch(self) -> pd.DataFrame:
        return tables.dispatch(self._run)

    @property
    def typical_day(self) -> pd.DataFrame:
        return typical_table(self._run)

    @property
    def routes(self) -> pd.DataFrame:
        return tables.routes(self._run)

    @property
    def stations(self) -> pd.DataFrame | None:
        return tables.stations(self._run)

    @property
    def districts(self) -> pd.DataFrame | None:
        return tables.districts(self._run)

    @property
    def forecast(self) -> pd.DataFrame:
        return tables.forecast(self._run)

    @property
    def forecast_errors(self) -> pd.DataFrame:
        return tables.errors(self._run)

    def quote(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        time: Any = None,
        end_time: Any = None,
        *,
        order: int | None = None,
    ) -> Quote:
        """Price a trip not yet taken, from and to a (longitude, latitude).

        `time` is by default in the period after the last check-out, and `end_time` is `time`.
        Each end comes next after those recorded in its cell and period so far, or `order`-th.
        """
        run, history = self._run, self._history
        checkout = quote_event(run, history, CHECKOUT, start, time, order)
        checkin = quote_event(run, history, CHECKIN, end, end_time or time, order)
        return Quote(checkout, checkin, checkout + checkin)

    def surface(self, kind: str = "checkouts", time: Any = None) -> Surface:
        """The rates of "checkouts" or "checkins" in the period of `time`, or the busiest."""
        rates = self._run.flows.rates[_kind(kind), self._period(time)]
        return self._run.surface(rates, kind.replace("check", "check-"))

    def plot(self, kind: str = "checkouts", time: Any = None, *, ax: Any = None) -> Any:
        """Draw that surface's levels: purple for check-outs and orange for check-ins."""
        from pykit.spatial.maps.choropleth import choropleth

        period, surface = self._period(time), self.surface(kind, time)
        breaks = self._run.levels.breaks[_kind(kind)][period]
        return choropleth(
            surface,
            grade(surface, breaks=breaks, engine="native"),
            palette=KIND_PALETTES[_kind(kind)],
            title="Synthetic trips, " * self.synthetic + self._run.periods.labels()[period],
            units=f"{surface.name} a cell",
            engine="native",
        ).plot(ax=ax)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the tables, `report.html` and `summary.json`, whole or not at all, in `folder`."""
        from pykit.workflows.flow.outputs.report import render_report

        run = self._run
        whole = {
            name: getattr(self, name) for name in (*_TABLES, "districts", "stations", "replay")
        }
        in_parts = {
            "incentives": track(tables.incentives(run), "Writing", self.trips, size=len),
            "rejected": tables.rejected(run),
        }
        return save_run(
            folder,
            self._record,
            page=render_report(run, self._record, whole),
            summary=self._summary(),
            tables=whole | in_parts,
        )

    def headline(self) -> str:
        run = self._run
        title = (
            f"Flow control of {counted(self.trips, 'synthetic ' * self.synthetic + 'trip')} "
            f"({run.rows.rejected:,} rejected) in {counted(run.periods.count, 'period')}, "
            f"{run.span}"
        )
        lines = [title, f"Engines: {run.engines}", *self._record.findings, *self.checks.lines()]
        return "\n".join(lines)

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        return self.incentives.copy()

    def quantities(self) -> dict[str, Quantity]:
        return {
            "cells": Quantity(self._run.flows.rates, "surface"),
            "levels": Quantity(self._run.levels.levels, "exact"),
            "incentives": Quantity(self.incentives["total"].to_numpy(), "surface"),
            "stock": Quantity(self._run.ledger.closing, "exact"),
        }

    def _period(self, time: Any) -> int:
        run = self._run
        return run.busiest if time is None else period_of(run, self._history.clock(time))

    def _summary(self) -> dict[str, Any]:
        run, dispatch = self._run, self.dispatch
        return {
            "trips": self.trips,
            "periods": run.periods.count,
            "first_period": run.periods.starts()[0],
            "thin_periods": np.count_nonzero(run.thin),
            "trips_paid": run.trips_paid,
            "incentives_paid": run.payments.amount.sum(),
            "starting_stock": run.fleet.start.sum(),
            "shortfall": run.ledger.shortfall.sum(),
            "bikes_trucked": dispatch["bikes"].sum(),
            "bike_km": dispatch["bikes"] @ dispatch["km"],
            "forecast_errors": self.forecast_errors.to_dict("records"),
            "replay": None if self.replay is None else self.replay.to_dict("records"),
        }


def _kind(name: str) -> int:
    names = [f"{kind}s" for kind in KIND_NAMES]
    return names.index(one_of("kind", name, names))
