"""Polygons from files, GeoDataFrames and shapely."""

from __future__ import annotations

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
from shapely.geometry import shape

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.columns import choose, tidy_headers, words
from pykit.io.sources import zip_members
from pykit.io.text import existing_path, find_encoding, read_text, reading

if TYPE_CHECKING:
    from pyproj import CRS

_POLYGONAL = ("Polygon", "MultiPolygon")
_ZIPPED = (".shp", ".gpkg", ".geojson")
_NAME_WORDS = {"name", "nom", "nombre", "名称", "label", "title"}


@dataclass(frozen=True, eq=False, repr=False)
class Areas:
    """Valid polygons, each with a distinct name and a row of attributes.

    `crs` is None only for a geometry made in Python with no CRS, whose units are the caller's.
    """

    shapes: np.ndarray
    names: list[str]
    crs: CRS | None
    attributes: pd.DataFrame

    def __len__(self) -> int:
        return len(self.shapes)

    def __repr__(self) -> str:
        shown = ", ".join(self.names[:5]) + (", …" if len(self) > 5 else "")
        return f"Areas: {len(self)} in {self.crs.name if self.crs else 'no CRS'} ({shown})"


def read_geometry(
    source: Any, *, crs: Any = None, layer: str | None = None, encoding: str | None = None
) -> Areas:
    """Read polygons with their names and coordinate reference system.

    Parameters
    ----------
    source : path, GeoDataFrame, GeoJSON mapping, or one or more shapely geometries
        A file may be GeoJSON, a GeoPackage, a shapefile (zipped too) or another that GDAL reads.
    crs : str or pyproj.CRS, optional
        The CRS of a source that states none, such as "EPSG:32651". Such a file is otherwise
        taken to be in longitude and latitude if its coordinates allow, and refused if not.
    layer : str, optional
        The layer of a file that has several with polygons.
    encoding : str, optional
        The encoding of a shapefile that has no .cpg file. Other sources state their own.

    Returns
    -------
    Areas
        `shapes`, `names`, `crs` and `attributes`, one for each feature that has an area.
        Outlines that cross themselves are repaired. Coordinates are not changed.

    Examples
    --------
    >>> import pykit as pk, shapely
    >>> areas = pk.read_geometry(shapely.box(0, 0, 500, 500), crs="EPSG:32651")
    >>> areas.names, areas.crs.name
    (['Area 1'], 'WGS 84 / UTM zone 51N')
    """
    if isinstance(source, Areas):
        shapes, attributes, stated = source.shapes, source.attributes, source.crs
    elif isinstance(source, str | PathLike):
        with reading(source):
            shapes, attributes, stated = _from_file(existing_path(source), layer, encoding)
    else:
        with reading("the geometry"):
            shapes, attributes, stated = _from_object(source)
    label = Path(source).name if isinstance(source, str | PathLike) else "the geometry"
    shapes = np.array([_polygons(item) for item in shapes], dtype=object)
    has_area = shapely.area(shapes) > 0
    if not has_area.any():
        raise InputError(f"{label} holds no polygon with an area")
    shapes, attributes = shapes[has_area], attributes.loc[has_area].reset_index(drop=True)
    system = _reference_system(shapes, stated, crs, label, isinstance(source, str | PathLike))
    return Areas(shapes, _names(attributes), system, attributes)


def _from_file(
    path: Path, layer: str | None, encoding: str | None
) -> tuple[Any, pd.DataFrame, Any]:
    if path.suffix.lower() in (".geojson", ".json"):
        return _from_geojson(json.loads(read_text(path)))
    import pyogrio

    address = str(path)
    parts = [part.name for part in path.parent.iterdir() if part.stem == path.stem]
    if path.is_dir():
        parts = [part.name for part in path.iterdir()]
    elif path.suffix.lower() == ".zip":
        parts = zip_members(path, ("",))
        # GDAL looks only at the top of a zip, and shapefiles are often zipped in their folder.
        if len(inside := zip_members(path, _ZIPPED)) == 1:
            address = f"/vsizip/{path.resolve()}/{inside[0]}"
    layers = [
        name
        for name, kind in pyogrio.list_layers(address)
        if kind and "Point" not in kind and "Line" not in kind
    ]
    if not layers:
        raise InputError(f"{path.name} holds no polygon with an area")
    if layer is None and len(layers) > 1:
        raise InputError(
            f"{path.name} has several layers of polygons, {', '.join(layers)}; "
            "save one by itself, or pass layer= to read_geometry"
        )
    layer = choose(layers, layer, "layer", path)
    names = {Path(part).name.lower() for part in parts}
    undeclared = f"{layer.lower()}.dbf" in names and f"{layer.lower()}.cpg" not in names
    undeclared &= path.suffix.lower() in ("", ".shp", ".zip")
    about, _, shapes, fields = pyogrio.raw.read(
        address, layer=layer, encoding=encoding if undeclared else None
    )
    attributes = pd.DataFrame(dict(zip(about["fields"], fields, strict=True)), range(len(shapes)))
    if undeclared and not encoding:
        # With no code page to go by, GDAL gives each byte as the Latin-1 letter of that number.
        text = attributes.select_dtypes(exclude="number").to_csv(index=False)
        if "\x7f" < max(text, default="") <= "\xff":
            return _from_file(path, layer, find_encoding(text.encode("latin-1"), path.name))
    return shapely.from_wkb(shapes), attributes, about["crs"]


def _from_geojson(content: dict[str, Any]) -> tuple[Any, pd.DataFrame, Any]:
    features = content.get(
        "features", [content if "geometry" in content else {"geometry": content}]
    )
    shapes = [shape(item["geometry"]) if item.get("geometry") else None for item in features]
    attributes = pd.DataFrame(
        [item.get("properties") or {} for item in features], range(len(shapes))
    )
    return shapes, attributes, (content.get("crs") or {}).get("properties", {}).get("name")


def _from_object(source: Any) -> tuple[Any, pd.DataFrame, Any]:
    if isinstance(source, dict):
        return _from_geojson(source)
    if isinstance(source, pd.DataFrame) and hasattr(source, "crs"):
        attributes = pd.DataFrame(source.drop(columns=source.geometry.name))
        return (
            list(source.geometry),
            attributes.reset_index(drop=source.index.name is None),
            source.crs,
        )
    shapes = list(source) if np.iterable(source) else [source]
    if not all(item is None or isinstance(item, shapely.Geometry) for item in shapes):
        raise InputError(
            "polygons must be a path, a GeoDataFrame or shapely geometry; "
            f"got {type(source).__name__}"
        )
    return shapes, pd.DataFrame(index=range(len(shapes))), getattr(source, "crs", None)


def _polygons(geometry: shapely.Geometry | None) -> shapely.Geometry:
    if geometry is None:
        return shapely.Polygon()
    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    if geometry.geom_type == "GeometryCollection":
        geometry = shapely.union_all([_polygons(part) for part in geometry.geoms])
    return shapely.force_2d(geometry) if geometry.geom_type in _POLYGONAL else shapely.Polygon()


def _reference_system(
    shapes: np.ndarray, stated: Any, given: Any, label: str, is_file: bool
) -> CRS | None:
    if stated is None and given is None and not is_file:
        return None
    west, south, east, north = shapely.total_bounds(shapes)
    in_degrees = -180.001 <= west <= east <= 360 and -90 <= south <= north <= 90
    system = to_crs(next(name for name in (stated, given, "EPSG:4326") if name is not None))
    if system.is_geographic and not in_degrees and given is not None:
        system = to_crs(given)  # the file's own claim cannot be true
    if system.is_geographic and not in_degrees:
        if max(abs(west), abs(east)) <= 90 and max(abs(south), abs(north)) <= 180:
            raise InputError(f"{label} seems to have latitude before longitude; swap them")
        raise InputError(
            f"{label} has coordinates such as {west:.0f}, {south:.0f}, which are not degrees; "
            f"name its CRS, such as {option('crs', 'EPSG:32651')}"
        )
    return system


def to_crs(crs: Any) -> CRS:
    import pyproj

    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{option('crs')} must name a CRS, such as EPSG:32651; got {crs!r}"
        ) from None


def _names(attributes: pd.DataFrame) -> list[str]:
    """From the column that best tells the areas apart in words, preferring one called name."""
    best, best_score = pd.Series("", attributes.index, dtype="str"), (False, False, 0.0)
    for header, column in attributes.items():
        texts = column.astype("str").str.strip().fillna("")
        distinct = texts[texts.str.contains(r"^[^\[{]") & (texts.str.len() < 80)].nunique()
        wordy = column.dtype.kind == "O" and not texts.str.fullmatch(r"[\d.\-: ]*").all()
        named = bool(_NAME_WORDS & set(words(header))) and 2 * distinct > len(texts)
        score = (named, wordy and 2 * distinct > len(texts), distinct)
        if (score[0] or score[1]) and score > best_score:
            best, best_score = texts, score
    return tidy_headers(name or f"Area {place}" for place, name in enumerate(best, 1))
