"""Graded maps drawn by plotly, for notebooks and reports. They need no network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from pykit.core.errors import InputError
from pykit.report.pages import plain
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.maps.palettes import INK, LINE
from pykit.spatial.maps.sheet import MapSheet, broken_line

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_EXPLORED_CELLS = 1_500_000


def chart_of(sheet: MapSheet) -> Figure:
    from plotly.graph_objects import Figure

    return Figure(chart_content(sheet))


def chart_content(sheet: MapSheet) -> dict[str, Any]:
    """The chart as a dictionary, which a page takes without importing plotly."""
    if (grid := sheet.source.grid) and grid.size > MAX_EXPLORED_CELLS:
        raise InputError(
            f"{grid.size:,} cells are above the limit of {MAX_EXPLORED_CELLS:,} for an "
            "interactive map; use larger cells, or choropleth"
        )
    fills = [_cells(sheet, grid)] if grid else _districts(sheet)
    traces = [*fills, outline_trace(sheet.outlines), *_legend(sheet)]
    return {"data": traces, "layout": _layout(sheet)}


def level_scale(colours: Sequence[str]) -> dict[str, Any]:
    """The settings that make a heatmap of levels from 1 show each in its own colour."""
    count = len(colours)
    steps = [[(i + end) / count, colour] for i, colour in enumerate(colours) for end in (0, 1)]
    return {"colorscale": steps, "zmin": 0.5, "zmax": count + 0.5}


def outline_trace(shapes: Any, **style: Any) -> dict[str, Any]:
    """The boundaries of some shapely polygons as one line."""
    x, y = broken_line(shapes).T
    line = {"color": LINE, "width": 0.8}
    plain_line = {"mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "x": x, "y": y, **plain_line, **style}


def _cells(sheet: MapSheet, grid: Grid) -> dict[str, Any]:
    surface, levels = sheet.source, sheet.levels
    layers, place = [surface.values * sheet.scale], "x %{x:,.6~r}, y %{y:,.6~r}"
    if surface.projection is not None:
        layers += surface.projection.to_lonlat(*np.meshgrid(grid.x, grid.y))
        place = "lon %{customdata[1]:.4f}, lat %{customdata[2]:.4f}"
    return {
        "type": "heatmap",
        "x0": grid.x[0],
        "dx": grid.dx,
        "y0": grid.y[0],
        "dy": grid.dy,
        "z": np.where(levels > 0, levels, np.nan).astype(np.float32),
        "customdata": np.stack(layers, axis=-1).astype(np.float32),
        "hovertemplate": f"<b>%{{customdata[0]:,.4~g}}</b> {plain(sheet.units)}<br>"
        f"level %{{z}}<br>{place}<extra></extra>",
        "hoverongaps": False,
        "showscale": False,
        **level_scale(sheet.colours),
    }


def _districts(sheet: MapSheet) -> list[dict[str, Any]]:
    districts, traces = sheet.source, []
    # A district inside another's hole is drawn after it, and so takes the hover.
    for index in np.argsort(-shapely.area(shapely.envelope(districts.shapes))):
        value = districts.values[index]
        level = sheet.grading.level(value)
        words = f"{value * sheet.scale:,.4g} {plain(sheet.units)}<br>level {level}"
        traces.append(
            outline_trace(
                districts.shapes[index],
                fill="toself",
                fillcolor=sheet.colours[level - 1] if level else "white",
                text=f"<b>{plain(districts.names[index])}</b><br>{words if level else 'no data'}",
                hoverinfo="text",
                hoveron="fills",
            )
        )
    return traces


def _legend(sheet: MapSheet) -> list[dict[str, Any]]:
    square = {"symbol": "square", "size": 14, "line": {"color": LINE, "width": 0.5}}
    nowhere = {"type": "scatter", "x": [None], "y": [None], "mode": "markers"}
    return [
        {**nowhere, "marker": {**square, "color": colour}, "name": words}
        for colour, words in sheet.legend
    ]


def _layout(sheet: MapSheet) -> dict[str, Any]:
    xmin, ymin, xmax, ymax = sheet.bounds
    frame = {"showgrid": False, "zeroline": False, "showline": True, "mirror": True}
    across, up = (
        {
            **frame,
            "linecolor": LINE,
            "title": {"text": axis.title},
            "tickvals": axis.at,
            "ticktext": axis.labels,
            "ticks": "outside",
            "range": span,
            "constrain": "domain",
        }
        for axis, span in zip(sheet.axes, ((xmin, xmax), (ymin, ymax)), strict=True)
    )
    layout = {
        "template": "none",
        "title": {"text": plain(sheet.title), "x": 0.02},
        "height": round(100 * sheet.inches[1]),
        "margin": {"l": 70, "r": 20, "t": 45 if sheet.title else 25, "b": 50},
        "xaxis": {**across, "constraintoward": "right"},
        "yaxis": {**up, "scaleanchor": "x"} if sheet.to_scale else up,
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}},
        "legend": {
            "title": {"text": plain(sheet.units)},
            "itemclick": False,
            "itemdoubleclick": False,
        },
    }
    if bar := sheet.scale_bar:
        x, y = xmin + 0.03 * (xmax - xmin), ymin + 0.03 * (ymax - ymin)
        line = {"type": "line", "x0": x, "x1": x + bar[0], "y0": y, "y1": y}
        label = {"text": bar[1], "yanchor": "bottom"}
        layout["shapes"] = [{**line, "line": {"color": INK, "width": 3}, "label": label}]
    return layout
