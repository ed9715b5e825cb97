"""The report's charts over time and across rider responses, as plotly figures."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.spatial.maps.palettes import PALETTES
from pykit.workflows.flow.advice.stock import HIGH, LOW, OVERSUPPLY, SHORTAGE, STATES
from pykit.workflows.flow.run import Run

MEASURE_NAMES = {
    "unmet_checkouts": "Unmet check-outs",
    "out_of_bounds": "Cell-periods out of bounds",
    "bike_km": "Bicycle-km trucked",
    "incentives_paid": "Incentives paid",
}
_PURPLE, _ORANGE = PALETTES["purple"], PALETTES["orange"]
_POLICY_COLOURS = {
    "no control": "#777777",
    "trucks": "#e69f00",
    "incentives": "#009e73",
    "both": "#0072b2",
}


def incentives_over_time(run: Run) -> dict[str, Any]:
    paid = run.payments
    series = {
        name: (np.bincount(paid.period, paid.amount * (paid.kind == kind), run.periods.count), tone)
        for kind, (name, tone) in enumerate((("check-outs", _PURPLE[3]), ("check-ins", _ORANGE[2])))
    }
    return _stacked(run, series, "points paid")


def states_over_time(run: Run) -> dict[str, Any]:
    states = run.fleet.states(run.ledger.closing)
    tones = {SHORTAGE: _PURPLE[4], LOW: _PURPLE[2], HIGH: _ORANGE[1], OVERSUPPLY: _ORANGE[3]}
    series = {STATES[state]: ((states == state).sum(axis=1), tone) for state, tone in tones.items()}
    return _stacked(run, series, "cells out of bounds")


def replay_across_responses(replay: pd.DataFrame) -> dict[str, Any]:
    measures = ("unmet_checkouts", "out_of_bounds")
    responses = 100 * replay["response"].to_numpy()
    traces, layout = [], _frame(340)
    for index, measure in enumerate(measures):
        n = "2" * index
        for policy, rows in replay.groupby("policy", sort=False):
            mean, low, high = (rows[measure + end].to_numpy() for end in ("", "_low", "_high"))
            trace = {"x": 100 * rows["response"].to_numpy(), "y": mean, "mode": "lines+markers"}
            trace["error_y"] = {"array": high - mean, "arrayminus": mean - low, "thickness": 1}
            line = {"color": _POLICY_COLOURS[policy]}
            if policy in ("no control", "trucks"):
                trace = {"x": [0, responses.max()], "y": np.repeat(mean, 2), "mode": "lines"}
                line["dash"] = "dash" if policy == "trucks" else "dot"
            named = {"name": policy, "legendgroup": policy, "showlegend": not index, "line": line}
            traces.append(trace | named | {"xaxis": f"x{n}", "yaxis": f"y{n}"})
        layout[f"xaxis{n}"] = {
            "domain": [0.55 * index, 0.45 + 0.55 * index],
            "title": {"text": "riders who respond"},
            "ticksuffix": "%",
            "anchor": f"y{n}",
        }
        layout[f"yaxis{n}"] = _amount(MEASURE_NAMES[measure].lower()) | {"anchor": f"x{n}"}
    return {"data": traces, "layout": layout}


def _stacked(run: Run, series: dict[str, tuple[np.ndarray, str]], title: str) -> dict[str, Any]:
    milliseconds = run.periods.length / 1000
    times = {"x0": str(run.periods.starts()[0]), "dx": milliseconds, "offset": 0}
    traces = [
        {"type": "bar", "name": name, "y": values.astype(np.float32), "marker": {"color": colour}}
        | times
        for name, (values, colour) in series.items()
    ]
    span = [str(edge) for edge in run.periods.starts(ahead=1)[[0, -1]]]
    across = {"type": "date", "range": span, "ticks": "outside", "hoverformat": "%a %-d %b %H:%M"}
    axes = {"xaxis": across, "yaxis": _amount(title)}
    return {"data": traces, "layout": _frame(290) | axes | {"barmode": "stack", "bargap": 0.1}}


def _amount(title: str) -> dict[str, Any]:
    return {"title": {"text": title}, "rangemode": "tozero", "hoverformat": ",.4~r"}


def _frame(height: int) -> dict[str, Any]:
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}
    return {"height": height, "hovermode": "x unified", "legend": legend}
