"""The files that ``pykit kde`` writes."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from markupsafe import Markup

from pykit.report import pages
from pykit.report.folders import result_folder
from pykit.report.writers import write_csv, write_json
from pykit.spatial.bandwidth.bandwidth import Bandwidth
from pykit.spatial.geometry.grid import Bounds
from pykit.spatial.maps.interactive import chart_of, outline_trace
from pykit.spatial.maps.palettes import INK, accent
from pykit.spatial.maps.sheet import AreaUnit
from pykit.workflows.hot_spots.hot_spots import HOT_SHARE, HotSpots

FILES = (
    "report.html",
    "summary.json",
    "map.png",
    "cells.csv",
    "levels.csv",
    "zones.csv",
    "zones.geojson",
    "rejected.csv",
)
SUMMARY_VERSION = 1
MOST_INTERACTIVE_CELLS = 400_000
_LISTED = 15
_PLACE = ("lon", "lat", "x", "y")


def save(spots: HotSpots, path: str | Path, checks: Sequence[Any] = ()) -> None:
    """Write the report and its tables, all or none. `checks` are the crosschecks to show."""
    surface, grading = spots.surface, spots.map.grading
    cells = surface.to_frame()
    with result_folder(path, command="kde") as folder:
        spots.map.save(folder / "map.png")
        write_csv(cells.assign(level=grading.level(cells["value"])), folder / "cells.csv")
        write_csv(grading.to_frame().drop(columns="range"), folder / "levels.csv")
        write_csv(spots.table.rejected, folder / "rejected.csv")
        for name, regions in (("zones", spots.zones), ("districts", spots.districts)):
            if regions is not None:
                write_csv(regions.table, folder / f"{name}.csv")
                regions.to_geojson(folder / f"{name}.geojson")
        if importlib.util.find_spec("rasterio"):
            surface.to_geotiff(folder / "surface.tif")
        write_json(_summary(spots, checks), folder / "summary.json")
        (folder / "report.html").write_text(_page(spots, checks), encoding="utf-8")


def _summary(spots: HotSpots, checks: Sequence[Any]) -> dict[str, Any]:
    surface, rejected = spots.surface, spots.table.rejected
    return {
        "version": SUMMARY_VERSION,
        "rows": len(surface.points) + len(rejected),
        "points": len(surface.points),
        "rejected": len(rejected),
        "reasons": rejected["reason"].value_counts().to_dict(),
        "engine": surface.engine,
        "engines": spots.engines,
        "sigma": surface.sigma,
        "shape": surface.grid.shape,
        "mass_share": surface.mass_share,
        "peak": np.nanmax(surface.values),
        "breaks": spots.map.breaks,
        "hot_spots": spots.hottest.head(_LISTED).to_dict("records"),
        "check": {check.method: check.verdict for check in checks} or None,
        "notes": spots.notes,
        "crs": None if surface.crs is None else surface.crs.to_wkt(),
        "settings": spots.settings,
        "versions": _versions(spots),
    }


def _versions(spots: HotSpots) -> dict[str, str]:
    return {name: v for result in spots.results.values() for name, v in result.versions.items()}


def _page(spots: HotSpots, checks: Sequence[Any]) -> str:
    surface, sheet = spots.surface, spots.map.sheet
    curve = None
    if isinstance(selected := spots.results.get("bandwidth"), Bandwidth) and len(selected.sigmas):
        curve = pages.image(selected.plot(), "The selector's criterion")
    reasons = spots.table.rejected["reason"].value_counts()
    return pages.render_page(
        Path(__file__).with_name("hot_spots.html"),
        spots=spots,
        surface=surface,
        units=sheet.units,
        length={None: "", "metre": " m"}.get(surface.unit, f" {surface.unit}"),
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
        checks=checks,
        settings={**spots.settings, "engines": spots.engines},
        versions=_versions(spots),
    )


def _map(spots: HotSpots) -> Markup:
    sheet, hot = replace(spots.map.sheet, view=_busy_part(spots)), spots.hottest
    if spots.surface.grid.size > MOST_INTERACTIVE_CELLS:
        return pages.image(replace(spots.map, sheet=sheet).plot(), "Map of the levels")
    figure = chart_of(sheet)
    colour = accent(spots.settings["palette"])
    figure.add_trace(
        outline_trace(spots.zones.shapes[hot.index], line_color=colour, line_width=1.4)
    )
    for rank, (x, y) in enumerate(hot[["x", "y"]].head(_LISTED).to_numpy(), 1):
        tag = {"bgcolor": "rgba(255,255,255,0.85)", "font": {"color": INK, "size": 11}}
        figure.add_annotation(x=x, y=y, text=str(rank), ax=14, ay=-16, arrowcolor=colour, **tag)
    frame = Markup('<div style="max-width: {:.0f}px">{}</div>')
    return frame.format(102 * sheet.inches[0], pages.chart(figure, id="surface"))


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
    return {"area" if spots.surface.crs is None else f"area, {unit}": areas / size}


def _hottest(spots: HotSpots) -> Markup:
    hot, sheet = spots.hottest.head(_LISTED), spots.map.sheet
    place = [name for name in _PLACE if name in hot][:2]
    table = pd.DataFrame(
        {
            "hot spot": np.arange(1, len(hot) + 1),
            "zone": hot["zone"],
            **_area_column(spots, hot["area"]),
            "mass": hot["mass"],
            "share": hot["mass"] / spots.surface.points.total,
            f"peak, {sheet.units}": hot["peak"] * sheet.scale,
            **hot[place],
        }
    )
    degrees, plane = "{:.4f}", "{:,.7g}"
    formats = {
        "share": "{:.1%}",
        **dict(zip(_PLACE, (degrees, degrees, plane, plane), strict=True)),
    }
    return pages.table(table, formats=formats)


def _levels(spots: HotSpots) -> Markup:
    surface, legend = spots.surface, spots.map.to_frame()
    mass = np.bincount(
        spots.map.levels.ravel(), np.nan_to_num(surface.values).ravel(), len(legend) + 1
    )[1:]
    table = pd.DataFrame(
        {
            "level": legend["level"],
            spots.map.sheet.units: legend["range"],
            **_area_column(spots, legend["count"] * surface.cell_area),
            "of the map": legend["count"] / legend["count"].sum(),
            "of the mass": mass * surface.cell_area / surface.points.total,
        }
    )
    return pages.table(table, formats={"of the map": "{:.1%}", "of the mass": "{:.1%}"})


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
    classes = min(len(table), 5)
    figure = spots.districts.plot(
        classes=classes, style="fisher", palette=spots.settings["palette"]
    )
    return pages.image(figure, "Map of the districts"), pages.table(table)
