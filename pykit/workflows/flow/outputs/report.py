"""report.html: what goes into the template."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.report.pages import number, render_page
from pykit.spatial.maps.palettes import level_colours
from pykit.workflows.flow.density.forecast import METHODS, held_out
from pykit.workflows.flow.outputs import charts
from pykit.workflows.flow.outputs.findings import (
    findings,
    forecast_finding,
    net_by_slot,
    place,
    replay_finding,
)
from pykit.workflows.flow.outputs.maps import MOST_ROUTES, Atlas, busiest_routes
from pykit.workflows.flow.run import THIN_PEAK, Run
from pykit.workflows.flow.trips.events import KIND_PALETTES
from pykit.workflows.saving import Record

_TEMPLATE = Path(__file__).with_name("report.html")
_LISTED = 8


def render_report(run: Run, record: Record, tables: Mapping[str, Any]) -> str:
    replay, districts, errors = tables["replay"], tables["districts"], tables["forecast_errors"]
    return render_page(
        _TEMPLATE,
        record=record,
        tables=tables,
        run=run,
        settings=run.settings,
        findings=[f for f in (*findings(run, replay), forecast_finding(errors)) if f],
        atlas=Atlas(run),
        charts=charts,
        colours=list(map(level_colours, KIND_PALETTES, run.settings.levels)),
        by_slot=_by_slot(run),
        best_paid=_best_paid(run),
        routes=_routes(run),
        errors=_errors(errors),
        held_out=run.periods.starts()[held_out(run.periods, run.next_period)],
        districts=None if districts is None else _districts(districts),
        replay=None if replay is None else _replay(replay),
        replay_finding=None if replay is None else replay_finding(replay),
        reasons=pd.DataFrame(run.rows.tally().items(), columns=["Reason", "Rows"]),
        thin_peak=THIN_PEAK,
        most_routes=MOST_ROUTES,
    )


def _by_slot(run: Run) -> pd.DataFrame:
    slots, count, paid = run.periods.slots(), run.periods.a_day, run.payments
    checkouts = run.flows.counts[0].sum(axis=1)
    table = {
        "Time of day": [run.periods.slot_label(slot) for slot in range(count)],
        "Check-outs": np.bincount(slots, checkouts, count).astype(int),
        "Largest daily loss": 0.0 - net_by_slot(run).min(axis=1, initial=0).round(1),
        "Points paid": np.bincount(slots[paid.period], paid.amount, count),
    }
    return pd.DataFrame(table)


def _best_paid(run: Run) -> pd.DataFrame:
    paid, count = run.payments, len(run.site.cells)
    checkout, checkin = (
        np.bincount(paid.cell, paid.amount * (paid.kind == kind), count) for kind in (0, 1)
    )
    total = checkout + checkin
    cells = [cell for cell in np.argsort(-total, kind="stable")[:_LISTED] if total[cell]]
    return pd.DataFrame(
        {
            "Cell": [place(run, cell) for cell in cells],
            "To check-outs": checkout[cells],
            "To check-ins": checkin[cells],
        }
    )


def _routes(run: Run) -> pd.DataFrame:
    routes = list(busiest_routes([move for _, move in run.ledger.moves]).items())[:_LISTED]
    km = run.site.places / 1000
    rows = [
        (place(run, start), place(run, end), np.linalg.norm(km[start] - km[end]), bikes)
        for (start, end), bikes in routes
    ]
    return pd.DataFrame(rows, columns=["From", "To", "km", "Bicycles"])


def _errors(errors: pd.DataFrame) -> pd.DataFrame | None:
    """Both kinds of event together, and each method beside the paper's rule."""
    if errors.empty:
        return None
    methods = errors.assign(mse=errors["rmse"] ** 2).groupby("method", sort=False)
    mae, rmse = methods["mae"].mean(), np.sqrt(methods["mse"].mean())
    names = "Forecast", "Previous period (the paper's rule)", "Same period a day earlier"
    return pd.DataFrame(
        {
            "Method": pd.Series(names, METHODS),
            "Mean absolute error": mae,
            "Root mean square error": rmse,
            "Against the paper's rule": (rmse / (rmse[METHODS[1]] or np.nan) - 1).drop(METHODS[1]),
        },
        index=METHODS,
    )


def _districts(districts: pd.DataFrame) -> pd.DataFrame:
    names = {
        "district": "District",
        "checkouts": "Check-outs",
        "checkins": "Check-ins",
        "net": "Bicycles gained",
        "total": "Points paid",
    }
    busiest = districts.sort_values("checkouts", ascending=False, kind="stable")
    return busiest[list(names)].rename(columns=names)


def _replay(replay: pd.DataFrame) -> pd.DataFrame:
    def interval(mean: float, low: float, high: float) -> str:
        mean_, low_, high_ = (number(value, 0 if high >= 100 else 1) for value in (mean, low, high))
        return mean_.removesuffix(".0") if low_ == high_ else f"{mean_} ({low_}–{high_})"

    responds = replay["policy"].isin(["incentives", "both"])
    table = {
        "Policy": replay["policy"],
        "Riders who respond": replay["response"].map("{:.0%}".format).where(responds, ""),
    }
    for measure, name in charts.MEASURE_NAMES.items():
        table[name] = list(map(interval, *(replay[measure + e] for e in ("", "_low", "_high"))))
    return pd.DataFrame(table)
