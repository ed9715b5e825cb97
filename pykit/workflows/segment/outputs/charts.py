"""The report's plotly charts, as plain dictionaries, which take no time to build."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.palette import colour
from pykit.report.colours import COLOURS
from pykit.report.pages import plain
from pykit.report.words import shortened
from pykit.workflows.segment.fitting.solution import Solution
from pykit.workflows.segment.outputs.portraits import heading
from pykit.workflows.segment.outputs.views import Scatter, silhouette_outlines

Chart = dict[str, Any]

_GREY = "#aab2bd"
_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0, "itemsizing": "constant"}


def silhouette_by_k(scores: pd.DataFrame, chosen: int) -> Chart:
    ks, traces = scores["k"].tolist(), []
    if "tested" in scores:
        spread = {
            "type": "data",
            "array": (scores["chance_high"] - scores["chance"]).tolist(),
            "arrayminus": (scores["chance"] - scores["chance_low"]).tolist(),
        }
        traces.append(_line(ks, scores["chance"], "Shuffled", _GREY) | {"error_y": spread})
    traces.append(_line(ks, scores["silhouette"], "Survey", COLOURS[0]))
    return _by_k(traces, chosen, {"title": {"text": "Mean silhouette"}, "rangemode": "tozero"})


def elbow_chart(scores: pd.DataFrame, chosen: int) -> Chart:
    trace = _line(scores["k"].tolist(), scores["sse"], "Sum of squares", COLOURS[0])
    return _by_k([trace], chosen, {"title": {"text": "Sum of squares within segments"}})


def gap_chart(gap: pd.DataFrame, chosen: int) -> Chart:
    trace = _line(gap.index.tolist(), gap["gap"], "Gap", COLOURS[0])
    trace["error_y"] = {"type": "data", "array": gap["gap_se"].tolist()}
    return _by_k([trace], chosen, {"title": {"text": "Gap statistic"}})


def silhouette_plot(layer: Solution, k: int) -> Chart:
    traces = [
        {
            "x": [0, *widths.round(4).tolist(), 0],
            "y": [shares[0], *shares.round(4).tolist(), shares[-1]],
            "name": heading(segment, {}),
            "mode": "none",
            "fill": "toself",
            "fillcolor": colour(segment),
        }
        for segment, (widths, shares) in silhouette_outlines(layer, k).items()
    ]
    mean = layer.scores.set_index("k")["silhouette"][k]
    lowest = min(0, *(widths.min() for widths in layer.widths.values()))
    highest = max(0.1, *(widths.max() for widths in layer.widths.values()))
    layout = {
        "title": {"text": f"k = {k}: mean {mean:.3f}", "font": {"size": 14}},
        "height": 260,
        "showlegend": False,
        "margin": {"l": 10, "r": 10, "t": 36, "b": 28},
        "xaxis": {"range": [lowest - 0.02, highest + 0.02]},
        "yaxis": {"visible": False, "autorange": "reversed"},
        "shapes": [_upright(mean)],
    }
    return {"data": traces, "layout": layout}


def scatter_chart(scatter: Scatter) -> Chart:
    traces = [
        {
            "x": _rounded(scatter.points[scatter.labels == segment, 0]),
            "y": _rounded(scatter.points[scatter.labels == segment, 1]),
            "name": _label(heading(segment, scatter.names)),
            "mode": "markers",
            "hoverinfo": "name",
            "marker": {"color": colour(segment), "size": 5, "opacity": 0.65},
        }
        for segment in np.unique(scatter.labels).tolist()
    ]
    layout: Chart = {"legend": _LEGEND, "height": 460}
    for axis, title, levels in zip(("xaxis", "yaxis"), scatter.titles, scatter.levels, strict=True):
        layout[axis] = {"title": {"text": _label(title)}, "zeroline": False}
        if levels:
            layout[axis] |= _ticks(levels)
    return {"data": traces, "layout": layout}


def bars(names: list[str], series: dict[str, Any], title: str, form: str = ".0%") -> Chart:
    """Horizontal bars, the first name on top. Of two series, the first is grey."""
    colours = [_GREY, COLOURS[0]][-len(series) :]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(names))),
            "x": list(values),
            "name": name,
            "marker": {"color": shade},
            "texttemplate": f"%{{x:{form}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for (name, values), shade in zip(series.items(), colours, strict=True)
    ]
    layout = {
        "height": 110 + (8 + 16 * len(series)) * len(names),
        "margin": {"l": 10, "r": 50, "t": 30, "b": 45},
        "legend": _LEGEND,
        "xaxis": {"title": {"text": title}, "tickformat": form.replace(".1%", ".0%")},
        "yaxis": {
            **_ticks(names),
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
    }
    return {"data": traces, "layout": layout}


def _ticks(names: list[str] | tuple[str, ...]) -> Chart:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [_label(name) for name in names],
        "ticklabelstandoff": 6,
    }


def _label(text: str) -> str:
    return plain(shortened(text))


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _line(ks: list[int], values: pd.Series, name: str, shade: str) -> Chart:
    style = {"mode": "lines+markers", "line": {"color": shade}}
    return {"x": ks, "y": values.tolist(), "name": name, **style}


def _upright(x: float) -> Chart:
    line = {"color": "#5b6675", "dash": "dash", "width": 1}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _by_k(traces: list[Chart], chosen: int, y_axis: Chart) -> Chart:
    layout = {
        "height": 340,
        "legend": _LEGEND | {"traceorder": "reversed"},
        "xaxis": {"title": {"text": "Number of segments, k"}, "dtick": 1},
        "yaxis": y_axis,
        "shapes": [_upright(chosen)],
    }
    return {"data": traces, "layout": layout}
