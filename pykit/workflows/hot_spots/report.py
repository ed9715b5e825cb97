"""The files that ``pykit kde`` writes."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from markupsafe import Markup

from pykit.report import pages
from pykit.spatial.geometry.grid import Bounds
from pykit.spatial.maps.choropleth import Choropleth, choropleth
from pykit.spatial.maps.interactive import chart_content, outline_trace
from pykit.spatial.maps.palettes import INK, accent
from pykit.spatial.maps.sheet import AreaUnit
from pykit.workflows import aside
from pykit.workflows.hot_spots.analysis import HOT_SHARE, HotSpots
from pykit.workflows.hot_spots.groups import group_table
from pykit.workflows.saving import save_run

FILES = (
    "report.html",
    "summary.json",
    "map.png",
    "cells.csv",
    "levels.csv",
    "zones.csv",
    "rejected.csv",
)
MOST_INTERACTIVE_CELLS = 400_000
_LISTED = 15


def save(spots: HotSpots, folder: str | Path) -> None:
    """Write the report and its tables, all or none."""
    surface, grading = spots.surface, spots.map.grading
    draw = (
        aside.begun(spots.map.save, "map.png") if spots.map.engine == "native" else spots.map.save
    )
    cells = surface.to_frame()
    tables = {
        "cells": cells.assign(level=grading.level(cells["value"])),
        "levels": grading.to_frame().drop(columns="range"),
        "rejected": spots.table.rejected,
    }
    files: dict[str, Any] = {}
    for name, regions in (("zones", spots.zones), ("districts", spots.districts)):
        if regions is not None:
            tables[name] = regions.table
            if surface.crs is not None:  # GeoJSON is in longitude and latitude
                files[f"{name}.geojson"] = regions.to_geojson
    panels = None
    if spots.groups:
        style = {name: spots.settings[name] for name in ("style", "palette")}
        panels = choropleth(
            spots.groups, classes=spots.settings["levels"], **style, engine="native"
        )
        tables["groups"], files["groups.png"] = group_table(spots.groups), panels.save
    if importlib.util.find_spec("rasterio"):
        files["surface.tif"] = surface.to_geotiff
    files["map.png"] = draw  # last, to give it time
    save_run(
        folder,
        spots.record,
        page=_page(spots, panels, [*files, *(f"{name}.csv" for name in tables), "summary.json"]),
        summary=_summary(spots),
        tables=tables,
        files=files,
    )


def _summary(spots: HotSpots) -> dict[str, Any]:
    surface = spots.surface
    return {
        "points": len(surface.points),
        "sigma": spots.smoother.sigma,
        "shape": surface.grid.shape,
        "mass_share": surface.mass_share,
        "peak": np.nanmax(surface.values),
        "breaks": spots.map.breaks,
        "hot_spots": spots.hottest.head(_LISTED).to_dict("records"),
        "check": {part: check.verdict for part, check in spots.checks.items()} or None,
        "notes": spots.notes,
        "crs": None if surface.crs is None else surface.crs.to_wkt(),
    }


def _page(spots: HotSpots, panels: Choropleth | None, files: list[str]) -> str:
    surface, sheet = spots.surface, spots.map.sheet
    curve = None
    if spots.selected is not None and len(spots.selected.sigmas):
        curve = _picture(spots.selected.plot, (6.4, 3.8), "The selector's criterion")
    reasons = spots.table.rejected["reason"].value_counts()
    return pages.render_page(
        Path(__file__).with_name("report.html"),
        spots=spots,
        files=files,
        surface=surface,
        units=sheet.units,
        groups=None if panels is None else _groups(spots, panels),
        peak=np.nanmax(surface.values) * sheet.scale,
        hot_share=HOT_SHARE,
        map=_map(spots),
        zoomed=_busy_part(spots) is not None,
        hottest=_hottest(spots),
        listed=_LISTED,
        levels=_levels(spots),
        districts=_districts(spots),
        curve=curve,
        reasons=reasons.rename("rows").reset_index(),
        record=spots.record,
    )


def _map(spots: HotSpots) -> Markup:
    sheet, hot = replace(spots.map.sheet, view=_busy_part(spots)), spots.hottest
    if spots.surface.grid.size > MOST_INTERACTIVE_CELLS:
        return _picture(replace(spots.map, sheet=sheet).plot, sheet.inches, "Map of the levels")
    figure, colour = chart_content(sheet), accent(spots.settings["palette"])
    line = {"color": colour, "width": 1.4}
    figure["data"].append(outline_trace(spots.zones.shapes[hot.index], line=line))
    tag = {"bgcolor": "rgba(255,255,255,0.85)", "font": {"color": INK, "size": 11}}
    figure["layout"]["annotations"] = [
        {"x": x, "y": y, "text": str(rank), "ax": 14, "ay": -16, "arrowcolor": colour, **tag}
        for rank, (x, y) in enumerate(hot[["x", "y"]].head(_LISTED).to_numpy(), 1)
    ]
    frame = Markup('<div id="surface" style="max-width: {:.0f}px">{}</div>')
    return frame.format(102 * sheet.inches[0], pages.chart(figure))


def _busy_part(spots: HotSpots) -> Bounds | None:
    """A square around everything above the bottom level, if that is a small part of the map."""
    if not len(spots.zones):
        return None
    xmin, ymin, xmax, ymax = shapely.total_bounds(spots.zones.shapes).tolist()
    x, y = (xmin + xmax) / 2, (ymin + ymax) / 2
    half = max(xmax - xmin, ymax - ymin, 20 * spots.surface.grid.dx) * 0.75
    if 3 * half > min(spots.surface.window.sides):
        return None
    return x - half, y - half, x + half, y + half


def _area_column(spots: HotSpots, areas: Any) -> dict[str, Any]:
    unit, size = AreaUnit.of(spots.surface.crs)
    return {f"area, {'square units' if spots.surface.crs is None else unit}": areas / size}


def _hottest(spots: HotSpots) -> Markup:
    hot, sheet = spots.hottest.head(_LISTED), spots.map.sheet
    table = pd.DataFrame(
        {
            "hot spot": np.arange(1, len(hot) + 1),
            "zone": hot["zone"],
            **hot[[name for name in ("district",) if name in hot]],
            **_area_column(spots, hot["area"]),
            "points": hot["points"],
            "share": hot["share"],
            f"peak, {sheet.units}": hot["peak"] * sheet.scale,
            **({"p": hot["p_value"]} if "p_value" in hot else {}),
            **_placed(spots, hot),
        }
    )
    return pages.table(table, formats={"share": "{:.1%}", "p": "{:.2g}"})


def _placed(spots: HotSpots, table: pd.DataFrame) -> dict[str, Any]:
    """The columns of position as text, headed with their unit."""
    names, unit, form = ("x", "y"), spots.unit, "{:,.7g}"
    if "lon" in table:
        names, unit, form = ("lon", "lat"), "°", "{:.4f}"
    return {f"{name}, {unit}": table[name].map(form.format, na_action="ignore") for name in names}


def _groups(spots: HotSpots, panels: Choropleth) -> tuple[Markup, Markup]:
    from pykit.spatial.maps.figures import draw_maps, layout

    found, sheet = group_table(spots.groups), spots.map.sheet
    table = pd.DataFrame(
        {
            "group": found["group"],
            "points": found["points"],
            **({"weight": found["weight"]} if spots.surface.weighted else {}),
            f"peak, {sheet.units}": found["peak"] * sheet.scale,
            **_placed(spots, found),
        }
    )
    view, peaks = _busy_part(spots), found[["x", "y"]].dropna().to_numpy().T
    if view and not shapely.intersects_xy(shapely.box(*view), *peaks).all():
        view = None  # a small group may lie far from the crowd
    close = [replace(each, view=view) for each in (panels.sheet, *panels.other_panels)]
    picture = _picture(lambda ax: draw_maps(close, ax), layout(close)[:2], "A map of each group")
    return picture, pages.table(table)


def _levels(spots: HotSpots) -> Markup:
    surface, legend = spots.surface, spots.map.to_frame()
    points = surface.points
    level = spots.map.levels.ravel()[surface.grid.cell_of(points.x, points.y)]
    held = "of the points" if points.weights is None else "of the weight"
    table = pd.DataFrame(
        {
            "level": legend["level"],
            spots.map.sheet.units: legend["range"],
            **_area_column(spots, legend["count"] * surface.cell_area),
            "of the map": legend["count"] / legend["count"].sum(),
            held: np.bincount(level, points.weights, len(legend) + 1)[1:] / points.total,
        }
    )
    return pages.table(table, formats={"of the map": "{:.1%}", held: "{:.1%}"})


def _districts(spots: HotSpots) -> tuple[Markup, Markup] | None:
    if spots.districts is None:
        return None
    found, sheet = spots.districts.table.sort_values("value", ascending=False), spots.map.sheet
    table = pd.DataFrame(
        {
            "district": found["district"],
            "points": found["points"],
            **({"weight": found["mass"]} if spots.districts.weighted else {}),
            **_area_column(spots, found["area"]),
            sheet.units: found["value"] * sheet.scale,
        }
    )
    style = {"classes": min(len(table), 5), "style": "fisher", "palette": spots.settings["palette"]}
    plot = partial(spots.districts.plot, **style)
    return _picture(plot, sheet.inches, "Map of the districts"), pages.table(table)


def _picture(plot: Callable[..., Any], inches: Sequence[float], alt: str) -> Markup:
    from pykit.report.figures import figure_of

    return pages.image(figure_of(plot, *inches), alt)
