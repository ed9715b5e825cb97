"""Maps of levels, by cell or by district."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.arguments import floats, one_of
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Quantity, Result
from pykit.io.geometry import read_geometry
from pykit.report.folders import whole_file
from pykit.spatial.geometry.projection import Projection
from pykit.spatial.geometry.window_sources import reprojected
from pykit.spatial.maps.levels.classes import Grading
from pykit.spatial.maps.mappable import Mappable
from pykit.spatial.maps.palettes import INK, LINE
from pykit.spatial.maps.sheet import Layer, MapSheet, broken_line, graded_sheets, rings_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choropleth(Result):
    """A graded map, which shows itself in a notebook.

    Attributes
    ----------
    grading : Grading
    levels : ndarray
        The level drawn in each cell or district; 0 where there is no value. Those of several
        panels are joined end to end.
    """

    sheet: MapSheet
    levels: np.ndarray
    write: Callable[[list[MapSheet], str | Path], None]
    other_panels: tuple[MapSheet, ...] = ()

    @property
    def grading(self) -> Grading:
        return self.sheet.grading

    @property
    def breaks(self) -> np.ndarray:
        return self.grading.breaks

    def save(self, path: str | Path) -> None:
        """Write PNG, SVG or PDF, by the name's ending, drawn by the engine that ran."""
        self.write([self.sheet, *self.other_panels], path)

    def plot(self, *, ax: Any = None) -> Any:
        """Draw the map with matplotlib, whichever engine ran; return its axes, or each panel's."""
        from pykit.spatial.maps.figures import draw_maps

        return draw_maps([self.sheet, *self.other_panels], ax)

    def headline(self) -> str:
        parts = "cells" if self.sheet.source.grid else "districts"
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


def _in_r(function: str, sheet: MapSheet, **arguments: Any) -> Any:
    grading = sheet.grading
    return RScript("spatial/grade", "spatial/patterns", "spatial/choropleth").call(
        function,
        values=sheet.source.values,
        breaks=grading.breaks,
        closure=grading.closure,
        **arguments,
    )


def _save_in_r(sheets: list[MapSheet], path: str | Path) -> None:
    sheet, kind = sheets[0], Path(path).suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"path must end in .png, .svg or .pdf; got {path}")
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
        "districts": [[ring[:-1] for ring in rings_of(shape)] for shape in sheet.source.shapes],
    }
    # R's devices only warn when a disk is full, so Python writes the file itself.
    content = _in_r("draw_choropleth", sheet, page=page, kind=kind)
    with whole_file(path) as draft:
        draft.write_bytes(content.astype(np.uint8).tobytes())


def _save(sheets: list[MapSheet], path: str | Path) -> None:
    from pykit.spatial.maps.figures import save_maps

    save_maps(sheets, path)


def _natively(sheets: list[MapSheet], ax: Any) -> tuple[np.ndarray, Any]:
    levels = [sheet.levels for sheet in sheets]
    return np.concatenate(levels, axis=None) if sheets[1:] else levels[0], _save


def _beyond_r(sheets: list[MapSheet], ax: Any) -> str | None:
    return "only matplotlib draws panels, or on ax" if sheets[1:] or ax is not None else None


CHOROPLETH = Method(
    "choropleth",
    r_engine(
        lambda sheets, _: (_in_r("map_levels", sheets[0]), _save_in_r),
        "classInt",
        "spatstat.geom",
        steps=lambda sheets, _: (
            sheets[0].source.values.size * (100 if sheets[0].source.grid else 5e4)
        ),
        refuses=_beyond_r,
    ),
    native_engine(_natively),
)


@CHOROPLETH
def choropleth(
    source: Any,
    grading: Grading | str | list[Any] | None = None,
    *,
    column: Any = None,
    ax: Any = None,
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
    source : Surface, the result of `by_district`, or a GeoDataFrame of polygons
        A list of them, or a dict by title, is drawn as panels with one scale and one legend.
    grading : Grading, optional
        Give several maps one grading of their pooled values to make them comparable.
    column : str or list, optional
        The GeoDataFrame's column to map, or several as panels. It may take `grading`'s place.
    ax : matplotlib axes, optional
        Draw on these at once; for panels, one to divide or one for each.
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

    Notes
    -----
    Panels, and maps on `ax`, are drawn natively. In a loop in a notebook, call `plot()` to show
    each map.

    Examples
    --------
    >>> import pykit as pk
    >>> surface = pk.kde(pk.Points([2, 3, 8], [2, 3, 6], window=(0, 0, 10, 8)), sigma=1)
    >>> drawn = pk.choropleth(surface, pk.grade(surface, classes=5), path="map.png")
    >>> drawn.levels.shape, int(drawn.levels.max())
    ((128, 128), 5)
    """
    if isinstance(grading, str | list):
        grading, column = None, grading
    if isinstance(column, list) and hasattr(source, "geometry"):
        source, units = {name: _layer(source, name) for name in column}, units or "value"
    several = isinstance(source, list | tuple | Mapping) and len(source)
    sources = (source.values() if isinstance(source, Mapping) else source) if several else [source]
    titles: Any = title
    if isinstance(source, Mapping):
        titles = [str(name) if title is None else f"{title}: {name}" for name in source]
    look = {"palette": palette, "title": titles, "units": units, "outlines": outlines}
    layers = [each if isinstance(each, Layer) else _layer(each, column) for each in sources]
    first, *rest = graded_sheets(
        layers, grading, classes=classes, style=style, engine=engine, **look
    )
    (levels, write), ran = CHOROPLETH.run(engine, [first, *rest], ax)
    record = ran.record(**first.grading.settings, palette=palette, units=first.units)
    drawn = Choropleth(**record, sheet=first, other_panels=tuple(rest), levels=levels, write=write)
    if ax is not None:
        drawn.plot(ax=ax)
    if path is not None:
        drawn.save(path)
    return drawn


def _layer(source: Any, column: Any) -> Layer:
    if isinstance(source, Mappable) and column is None:
        return source.layer()
    if not hasattr(source, "geometry") or column is None:
        raise InputError(
            "source must be a surface, the result of by_district, or a GeoDataFrame with column=; "
            f"got {type(source).__name__} with column={column!r}"
        )
    if column not in source:
        one_of("column", column, [str(name) for name in source])
    if (flat := ~(shapely.area(shapely.make_valid(np.asarray(source.geometry))) > 0)).any():
        raise InputError(
            f"source has {flat.sum():,} row(s) without a polygon, first row {flat.argmax()}"
        )
    areas = read_geometry(source)
    shapes, crs, plane = areas.shapes, areas.crs, None
    if crs is not None and crs.is_geographic:
        lon, lat = shapely.get_coordinates(shapes).T
        plane = Projection.around(lon, lat, crs)
        shapes, crs = reprojected(shapes, crs, plane.crs), plane.crs
    values = floats(f"column {column!r}", source[column], missing=True).copy()
    # Rows with no column of names are numbered, and those numbers are not worth drawing.
    names = areas.names if areas.attributes.isin(areas.names).any(axis=None) else ()
    return Layer(values, str(column), False, False, crs, plane, shapes=shapes, names=names)
