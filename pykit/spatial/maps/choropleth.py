"""Maps of levels, by cell or by district."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.old_method import Method
from pykit.bridge.worker.client import RScript
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.report.folders import whole_file
from pykit.spatial.maps.districts import Districts
from pykit.spatial.maps.levels.grade import grading_for
from pykit.spatial.maps.levels.result import Grading
from pykit.spatial.maps.palettes import INK, LINE
from pykit.spatial.maps.sheet import MapSheet, broken_line, require_mappable, rings_of
from pykit.spatial.maps.surface import Surface

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHOROPLETH = Method("choropleth", ("r", "native"), ("classInt", "spatstat.geom"))
AUTO_R_CELLS = 2_000_000
AUTO_R_DISTRICTS = 4_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choropleth(Result):
    """A graded map, which shows itself in a notebook.

    Attributes
    ----------
    grading : Grading
    levels : ndarray
        The level drawn in each cell or district; 0 where there is no value.
    """

    sheet: MapSheet
    levels: np.ndarray

    @property
    def grading(self) -> Grading:
        return self.sheet.grading

    @property
    def breaks(self) -> np.ndarray:
        return self.grading.breaks

    def save(self, path: str | Path) -> None:
        """Write PNG, SVG or PDF, by the name's ending, drawn by the engine that ran."""
        if self.engine == "r":
            _save_in_r(self.sheet, path)
        else:
            from pykit.report.figures import save_figure

            save_figure(self.plot(), path)

    def plot(self) -> Figure:
        """The map as a matplotlib figure, whichever engine ran."""
        from pykit.spatial.maps.figures import draw_map

        return draw_map(self.sheet)

    def headline(self) -> str:
        parts = "cells" if isinstance(self.sheet.source, Surface) else "districts"
        return (
            f"Map of {np.count_nonzero(self.levels):,} {parts} in {self.grading.classes} levels, "
            f"{self.sheet.units} (engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        """The legend: each level's breaks, words, colour and number of cells or districts."""
        counts = np.bincount(self.levels.ravel(), minlength=self.grading.classes + 1)[1:]
        return self.grading.to_frame().assign(
            range=self.sheet.labels, count=counts, colour=self.sheet.colours
        )

    def summary(self) -> pd.DataFrame:
        return self.to_frame()[["level", "range", "count"]]

    def quantities(self) -> dict[str, Quantity]:
        return {"breaks": Quantity(self.breaks), "levels": Quantity(self.levels, "exact")}

    def _repr_html_(self) -> None:  # type: ignore[override]
        """Nothing, or a notebook would show the table in place of the picture."""

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(picture := Path(folder, "map.png"))
            return picture.read_bytes()


@CHOROPLETH
def choropleth(
    source: Surface | Districts,
    grading: Grading | None = None,
    *,
    path: str | Path | None = None,
    classes: int | None = None,
    style: str | None = None,
    palette: str = "purple",
    title: str | None = None,
    units: str | None = None,
    outlines: Any = None,
    engine: str = "auto",
) -> Choropleth:
    """Map the levels of a surface or of districts, with a legend, units and a scale bar.

    Parameters
    ----------
    source : Surface, or the result of `by_district`
    grading : Grading, optional
        Give several maps one grading of their pooled values to make them comparable.
    path : str or Path, optional
        A .png, .svg or .pdf file, which is written whole or not at all.
    classes, style : optional
        In place of `grading`; see `grade`. By default about eight "pretty" classes.
    palette : {"purple", "orange", "blue", "green", "grey", "orange-purple"}
    title : str, optional
    units : str, optional
        The legend's heading, for the values as they are. By default an intensity with a CRS
        is shown per km².
    outlines : optional
        Polygons to draw on top: zones, districts, or anything that `read_geometry` takes.
    engine : {"auto", "r", "native"}
        spatstat or matplotlib.

    Returns
    -------
    Choropleth
        It shows in a notebook, and has `save(path)` and `plot()`. `crosscheck` compares its
        breaks and the level of each cell. The time is linear in cells or vertices.

    Examples
    --------
    >>> import pykit as pk
    >>> surface = pk.kde(pk.Points([2, 3, 8], [2, 3, 6], window=(0, 0, 10, 8)), sigma=1)
    >>> drawn = pk.choropleth(surface, pk.grade(surface, classes=5), path="map.png")
    >>> drawn.levels.shape, int(drawn.levels.max())
    ((128, 128), 5)
    """
    require_mappable(source)
    most = AUTO_R_CELLS if isinstance(source, Surface) else AUTO_R_DISTRICTS
    asked, engine = engine, CHOROPLETH.choose(engine, suits_default=source.values.size <= most)
    grading = grading_for(source, grading, classes, style, asked if engine == "r" else engine)
    sheet = MapSheet.of(source, grading, palette, title, units, outlines)
    drawn = Choropleth(
        sheet=sheet,
        levels=_in_r("map_levels", sheet) if engine == "r" else grading.level(source),
        **CHOROPLETH.record(engine, **grading.settings, palette=palette, units=sheet.units),
    )
    if path is not None:
        drawn.save(path)
    return drawn


def _in_r(function: str, sheet: MapSheet, **arguments: Any) -> Any:
    grading = sheet.grading
    return RScript("grade", "patterns", "choropleth").call(
        function,
        values=sheet.source.values,
        breaks=grading.breaks,
        closure=grading.closure,
        **arguments,
    )


def _save_in_r(sheet: MapSheet, path: str | Path) -> None:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"path must end in .png, .svg or .pdf; got {path}")
    shapes = np.empty(0) if isinstance(sheet.source, Surface) else sheet.source.shapes
    bar = sheet.scale_bar
    page = {
        "inches": np.array(sheet.inches),
        "frame": np.array(sheet.bounds),
        "to_scale": sheet.to_scale,
        "title": sheet.title,
        "units": sheet.units,
        "colours": np.array(sheet.colours),
        "ink": INK,
        "line": LINE,
        "legend": pd.DataFrame(sheet.legend, columns=["colour", "words"]),
        "names": pd.DataFrame(names, columns=["x", "y", "name"])
        if (names := sheet.names)
        else None,
        "axes": [{**axis._asdict(), "labels": np.array(axis.labels)} for axis in sheet.axes],
        "bar": bar and {"length": bar[0], "label": bar[1]},
        "outlines": broken_line(sheet.outlines),
        "districts": [[ring[:-1] for ring in rings_of(shape)] for shape in shapes],
    }
    # R's devices only warn when a disk is full, so Python writes the file itself.
    content = _in_r("draw_choropleth", sheet, page=page, kind=kind)
    with whole_file(path) as draft:
        draft.write_bytes(content.astype(np.uint8).tobytes())
