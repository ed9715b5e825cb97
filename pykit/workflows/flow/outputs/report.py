"""report.html: what goes into the template."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.report.pages import number, render_page
from pykit.spatial.maps.palettes import level_colours
from pykit.workflows.flow.density.forecast import METHODS
from pykit.workflows.flow.outputs.findings import findings, forecast_finding
from pykit.workflows.flow.outputs.maps import Atlas
from pykit.workflows.flow.run import THIN_PEAK, Run
from pykit.workflows.flow.trips.events import KIND_PALETTES
from pykit.workflows.saving import Record

_TEMPLATE = Path(__file__).with_name("templates") / "report.html"
_MEASURES = {
    "unmet_checkouts": "Unmet check-outs",
    "full_docks": "Returns to a full dock",
    "bikes_moved": "Bicycles trucked",
    "incentives_paid": "Points paid",
}
_DISTRICT_COLUMNS = {
    "district": "District",
    "checkouts": "Check-outs",
    "checkins": "Check-ins",
    "net": "Bicycles gained",
    "total": "Points paid",
}


def render_report(run: Run, record: Record, tables: Mapping[str, Any]) -> str:
    replay, districts, errors = tables["replay"], tables["districts"], tables["forecast_errors"]
    found = {f.topic: f for f in (*findings(run, replay), forecast_finding(errors)) if f}
    if districts is not None:
        districts = districts.sort_values("checkouts", ascending=False, kind="stable")
        districts = districts[list(_DISTRICT_COLUMNS)].rename(columns=_DISTRICT_COLUMNS)
    names = [
        *(name for name, table in tables.items() if table is not None),
        "incentives",
        "rejected",
    ]
    return render_page(
        _TEMPLATE,
        record=record,
        run=run,
        settings=run.settings,
        verdict=found.pop("Replay"),
        findings=list(found.values()),
        atlas=Atlas(run, tables["routes"]),
        colours=list(map(level_colours, KIND_PALETTES, run.settings.levels)),
        replay=None if replay is None else _replay(replay),
        districts=districts,
        errors=None if errors.empty else _errors(errors),
        reasons=pd.DataFrame(run.rows.tally().items(), columns=["Reason", "Rows"]),
        files=[*sorted(f"{name}.csv" for name in names), "summary.json"],
        thin_peak=THIN_PEAK,
    )


def _errors(errors: pd.DataFrame) -> pd.DataFrame:
    """Both kinds of event together."""
    methods = errors.assign(mse=errors["rmse"] ** 2).groupby("method", sort=False)
    names = "Forecast", "Previous period (the paper's rule)", "Same period a day earlier"
    columns = {
        "Method": pd.Series(names, METHODS),
        "Mean absolute error": methods["mae"].mean(),
        "Root mean square error": np.sqrt(methods["mse"].mean()),
    }
    return pd.DataFrame(columns, index=METHODS)


def _replay(replay: pd.DataFrame) -> pd.DataFrame:
    def interval(mean: float, low: float, high: float) -> str:
        mean_, low_, high_ = (number(value, 0 if high >= 100 else 1) for value in (mean, low, high))
        return mean_.removesuffix(".0") if low_ == high_ else f"{mean_} ({low_}–{high_})"

    responds = replay["policy"].isin(["incentives", "both"])
    failures = replay["unmet_checkouts"] + replay["full_docks"]
    controlled = replay["policy"] != "no control"
    table = {
        "Policy": replay["policy"],
        "Riders who respond": replay["response"].where(responds),
        "Change in failures": (failures / (failures[~controlled].sum() or np.nan) - 1)[controlled],
    }
    for measure, name in _MEASURES.items():
        if measure != "full_docks" or replay[measure].any():
            table[name] = list(map(interval, *(replay[measure + e] for e in ("", "_low", "_high"))))
    return pd.DataFrame(table, index=replay.index)
