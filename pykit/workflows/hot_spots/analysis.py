"""The hot-spot analysis behind ``pykit kde``."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of, whole
from pykit.core.errors import InputError, PykitWarning
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.columns import find_column
from pykit.spatial.bandwidth.bandwidth import SELECTORS, Bandwidth, bandwidth
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.adaptive import AdaptiveIntensity, abramson_sigmas, adaptive_kde
from pykit.spatial.kde.intensity import Intensity
from pykit.spatial.kde.kde import KDE, kde
from pykit.spatial.maps.choropleth import Choropleth, choropleth
from pykit.spatial.maps.districts import Districts, by_district, district_of
from pykit.spatial.maps.levels.grade import MAX_CLASSES, STYLES, grade
from pykit.spatial.maps.palettes import PALETTES
from pykit.spatial.maps.sheet import AreaUnit
from pykit.spatial.maps.zones import Zones, zones
from pykit.spatial.simulation.envelope import MAX_SIMULATIONS
from pykit.spatial.smoothing.smoother import Smoother
from pykit.workflows.checks import Checks, require_r
from pykit.workflows.engines import Engines
from pykit.workflows.hot_spots.chance import LEVEL, Chance, by_chance
from pykit.workflows.hot_spots.groups import groups_of
from pykit.workflows.hot_spots.point_table import PointTable, read_points
from pykit.workflows.saving import Record, paths_among

# The hot spots are the zones of the highest level at which they hold this share of the mass.
HOT_SHARE = 0.1
_CELLS_A_SIDE = (150, 600)
_MARGIN_SIGMAS = 3.5
_MASS_SLACK = 0.05
# With an edge correction or this many points, adaptive bandwidths are rounded to so many steps.
_MANY_POINTS, _BANDWIDTH_STEPS = 20_000, 32
_METHODS = ("kde", "adaptive_kde", "bandwidth", "grade", "choropleth")


@dataclass(frozen=True, kw_only=True, eq=False)
class HotSpots:
    """The analysis. `notes` are the warnings that it gave."""

    path: Path
    area: Path | None
    table: PointTable
    surface: Intensity | AdaptiveIntensity
    smoother: Smoother
    chance: Chance | None
    groups: dict[str, Any]
    map: Choropleth
    zones: Zones
    districts: Districts | None
    selected: Bandwidth | None
    engines: Engines
    checks: Checks
    settings: dict[str, Any]
    notes: list[str]

    @cached_property
    def hottest(self) -> pd.DataFrame:
        """The rows of `zones` that are the hot spots, the highest peak first.

        `points` counts those that lie in each, and `share` is their part of the total weight.
        `district` holds the peak, and `p_value` says how often chance gives one as high.
        """
        table = self.zones.table
        held = table.groupby("level")["mass"].sum()
        enough = held.index[held >= HOT_SHARE * self.surface.mass]
        hot = table[table["level"] == (enough.min() if len(enough) else held.index.max())]
        points = self.surface.points
        zone = district_of(points.x, points.y, self.zones.shapes[hot.index]) + 1
        x, y = hot["x"].to_numpy(), hot["y"].to_numpy()
        if self.districts is not None:
            names = np.append(self.districts.table["district"].to_numpy(object), "")
            hot = hot.assign(district=names[district_of(x, y, self.districts.shapes)])
        if self.chance is not None:
            hot = hot.assign(p_value=self.chance.p_values(x, y))
        return hot.assign(
            points=np.bincount(zone, minlength=len(hot) + 1)[1:],
            share=np.bincount(zone, points.weights, len(hot) + 1)[1:] / points.total,
        )

    @property
    def record(self) -> Record:
        return Record(
            command="kde",
            sources=[self.path.name],
            inputs=paths_among(self.path, self.area),
            rows=len(self.surface.points),
            rejected=self.table.rejected["reason"].value_counts().to_dict(),
            findings=[self.finding, *filter(None, [self.significance]), *self.notes],
            settings=self.settings,
            engines=self.engines,
            checks=self.checks,
        )

    @property
    def finding(self) -> str:
        hot, surface = self.hottest, self.surface
        if _too_coarse(surface, self.smoother):
            return "The kernel is too narrow for these cells, so the map is not to be trusted."
        if self.settings["levels"] == 1:
            return "One level can show no hot spots."
        if hot.empty or self.map.grading.classes == 1:
            return "The surface is flat, so it has no hot spots."
        unit, size = AreaUnit.of(surface.crs)
        area = f"{hot['area'].sum() / size:,.4g} {'square units' if surface.crs is None else unit}"
        return (
            f"{len(hot):,} hot spot{' holds' if len(hot) == 1 else 's hold'} "
            f"{hot['share'].sum():.0%} of the "
            f"{'points' if surface.points.weights is None else 'weight'} on {area}, "
            f"{hot['cells'].sum() / np.isfinite(surface.values).sum():.1%} of the map."
        )

    @property
    def significance(self) -> str:
        if self.chance is None or not self.finding[0].isdigit():
            return ""
        real, count = int((self.hottest["p_value"] <= LEVEL).sum()), len(self.chance.peaks)
        area = "their bounding box" if self.area is None else "the study area"
        return (
            f"{f'{real:,} of {len(self.hottest):,}' if real else 'None'} "
            f"{'exceeds' if real < 2 else 'exceed'} chance at the {LEVEL:.0%} level, against "
            f"{count:,} random scatterings of the points over {area}."
        )

    @property
    def unit(self) -> str:
        return {None: "units", "metre": "m"}.get(self.surface.unit, str(self.surface.unit))

    @property
    def kernel(self) -> str:
        """In words, with its unit."""
        words = re.sub(r"\b((?:sigma|radius) [^,]+)", rf"\1 {self.unit}", str(self.smoother))
        if isinstance(self.surface, AdaptiveIntensity):
            sigmas = self.surface.sigmas
            words += f", adapted from {sigmas.min():.5g} to {sigmas.max():.5g} {self.unit}"
        return words

    def headline(self) -> str:
        used, rejected = len(self.surface.points), len(self.table.rejected)
        return "\n".join(
            [
                f"{used:,} point{'s' * (used != 1)} used, {rejected:,} rejected. "
                f"{self.kernel}; cells of {self.surface.grid.dx:g} {self.unit}",
                f"{self.finding} {self.significance}".strip(),
                f"Engines: {self.engines}",
                *(f"Note: {note}" for note in self.notes),
                *self.checks.lines(),
            ]
        )


def hot_spots(table: pd.DataFrame, path: Path, **options: Any) -> HotSpots:
    """Analyse a tidy table with the options of ``pykit kde``; warnings become `notes`."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PykitWarning)
        found = _analyse(table, path, **options)
    return replace(found, notes=list(dict.fromkeys(str(warning.message) for warning in caught)))


def _analyse(
    frame: pd.DataFrame,
    path: Path,
    *,
    area: Path | None,
    kernel: str | None,
    sigma: str | None,
    radius: float | None,
    cell: float | None,
    edge: str,
    adaptive: bool,
    by: str | None,
    period: str | None,
    simulations: int | None,
    levels: int,
    style: str,
    palette: str,
    engine: str,
    check: bool,
    **reading: Any,
) -> HotSpots:
    whole(option("levels"), levels, maximum=MAX_CLASSES)
    one_of(option("style"), style, [name for name in STYLES if name != "fixed"])
    one_of(option("palette"), palette, PALETTES)
    if sigma is not None and radius is not None:
        raise InputError(f"give {option('sigma')} or {option('radius')}, not both")
    if adaptive and (radius is not None or kernel not in (None, "gaussian")):
        raise InputError(
            f"{option('adaptive', True)} takes a Gaussian kernel and {option('sigma')}"
        )
    if period is not None and by is None:
        raise InputError(f"{option('period')} needs {option('by')} with a column of times")
    if simulations:
        whole(option("simulations"), simulations, minimum=19, maximum=MAX_SIMULATIONS)
    engines, checks = Engines(engine, _METHODS), Checks()
    if check:
        require_r(KDE)
    table = read_points(frame, area=area, **reading)
    by = None if by is None else find_column(frame, by)
    kinds = None if by is None else groups_of(frame[by].iloc[table.rows], period)

    def run(method: Any, *arguments: Any, **options: Any) -> Any:
        result = engines.run(method, *arguments, **options)
        if check:
            checks.run(method.__name__, method, *arguments, **options)
        return result

    width = _number_or_selector(sigma or "scott") if radius is None else None
    selector = width if isinstance(width, str) else None
    selected = None
    if selector:
        if not (np.ptp(table.points.x) and np.ptp(table.points.y)):
            raise InputError(
                f"the points share one x or y, so give {option('sigma')} or {option('radius')} "
                "as a number"
            )
        selected = run(bandwidth, table.points, selector, isotropic=selector == "scott")
        width = selected.sigma
    kernel = kernel or ("gaussian" if radius is None else "quartic")
    smoother = Smoother.of(kernel, width, radius)
    points = table.points
    sigmas = abramson_sigmas(points, width) if adaptive else None
    if table.areas is None and edge == "none":
        margin = smoother.radius or _MARGIN_SIGMAS * smoother.sx
        points = _with_margin(table, margin if sigmas is None else max(margin, 2 * sigmas.max()))
    cell = (
        _round_cell(points.window, smoother.sx if sigmas is None else sigmas.min())
        if cell is None
        else cell
    )
    steps = _BANDWIDTH_STEPS if edge != "none" or len(points) > _MANY_POINTS else None

    def smooth(rows: Any, run: Any) -> Any:
        part, grid = points if rows is None else points.select(rows), {"cell": cell, "edge": edge}
        if sigmas is None or not len(part):
            return run(kde, part, kernel=kernel, sigma=width, radius=radius, **grid)
        own = sigmas if rows is None else sigmas[rows]
        return run(adaptive_kde, part, sigmas=own, groups=steps, **grid)

    surface = smooth(None, run)
    _check_mass(surface, smoother)
    groups = {}
    if kinds is not None:
        groups = {name: smooth(kinds == name, engines.run) for name in kinds.categories}
    chance = by_chance(points, table.points.window, smoother, surface.grid, simulations)
    grading = run(grade, surface, levels, style=style)
    districts = None
    if table.areas is not None and len(table.areas) > 1:
        districts = by_district(points, table.areas)
    drawn = run(choropleth, surface, grading, palette=palette, outlines=districts)
    if check:
        own = [
            "reading and rejecting rows",
            "the zones",
            *["the districts"] * (districts is not None),
            *["the test against chance"] * (chance is not None),
            *["the groups' maps"] * bool(groups),
        ]
        checks.skip("; ".join(own))
    return HotSpots(
        path=path,
        area=area,
        table=table,
        surface=surface,
        smoother=smoother,
        chance=chance,
        groups=groups,
        map=drawn,
        zones=zones(surface, grading, levels=range(1, max(grading.classes, 2)), nested=True),
        districts=districts,
        selected=selected,
        engines=engines,
        checks=checks,
        settings={
            "columns": table.columns,
            "area": None if area is None else area.name,
            "crs": None if surface.crs is None else surface.crs.name,
            "selector": selector,
            **{name: getattr(smoother, name) for name in ("kernel", "sigma", "radius")},
            "edge": edge,
            "adaptive": adaptive,
            "by": by,
            "period": period,
            "simulations": 0 if chance is None else len(chance.peaks),
            "cell": cell,
            "levels": levels,
            "style": style,
            "palette": palette,
        },
        notes=[],
    )


def _number_or_selector(sigma: str) -> float | str:
    try:
        return float(sigma)
    except ValueError:
        return one_of(f"{option('sigma')}, unless a number,", sigma.lower(), SELECTORS)


def _with_margin(table: PointTable, margin: float) -> Points:
    """In a window wide enough to hold the kernels of the outermost points."""
    points = table.points
    low, high = [points.x.min(), points.y.min()], [points.x.max(), points.y.max()]
    window = Window.rectangle([*np.subtract(low, margin), *np.add(high, margin)])
    if table.degrees is None:
        return Points(
            points.x, points.y, points.weights, window, crs=points.crs, planar=table.planar
        )
    return Points.from_lonlat(*table.degrees, points.weights, window, projection=points.projection)


def _round_cell(window: Window, sigma: float) -> float:
    """A round size of about half a sigma, within bounds on the number of cells."""
    largest, least = (max(window.sides) / cells for cells in _CELLS_A_SIDE)
    sizes = np.outer(10.0 ** (np.floor(np.log10(least)) + np.arange(2)), [1, 2, 2.5, 5]).ravel()
    sizes = sizes[sizes >= least]
    return float(f"{sizes[sizes <= min(sigma / 2, largest)].max(initial=sizes[0]):.2g}")


def _too_coarse(surface: Any, smoother: Smoother) -> bool:
    """Whether the cells' centres miss or overweight the kernels."""
    narrow = surface.grid.dx > 2 * smoother.sx
    return bool(narrow and abs(surface.mass_share - 1) > _MASS_SLACK)


def _check_mass(surface: Any, smoother: Smoother) -> None:
    if abs(surface.mass_share - 1) > _MASS_SLACK:
        advice = f"the rest spills out of the area, and {option('edge', 'diggle')} keeps it"
        if surface.grid.dx > smoother.sx:
            advice = f"use a smaller {option('cell')} or a wider kernel"
        elif surface.settings["edge"] != "none":
            return
        warn(f"The cells hold {surface.mass_share:.0%} of the points' mass; {advice}")
