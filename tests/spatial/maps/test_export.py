import json

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import shapely

import pykit as pk
from pykit.spatial.maps.export import write_features

# Tokyo's old datum lies 450 m from WGS 84, so a shift of datum would show.
PLACES = [
    ("EPSG:4326", "EPSG:4326", 121.45, 31.22),
    ("EPSG:4301", "EPSG:4301", 139.7, 35.68),
    ("EPSG:27700", "EPSG:4277", 530_000, 180_000),
]


def spike(crs, x, y):
    step = 0.01 if abs(x) < 181 else 1000
    points = pk.Points([x, x - step, x + 2 * step], [y, y - 2 * step, y + step], [9, 0, 0], crs=crs)
    return pk.kde(points, sigma=150, cell=100, engine="native")


@pytest.mark.parametrize(("crs", "datum", "x", "y"), PLACES)
def test_geojson_is_in_wgs_84(tmp_path, crs, datum, x, y):
    surface = spike(crs, x, y)
    grading = pk.grade(surface, 4, engine="native")
    surface.to_geojson(tmp_path / "cells.geojson", grading=grading)
    pk.zones(surface, grading).to_geojson(tmp_path / "zones.geojson")
    place = shapely.Point(pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y))
    for name, column in (("cells", "value"), ("zones", "peak")):
        frame = geopandas.read_file(tmp_path / f"{name}.geojson")
        assert "crs" not in json.loads((tmp_path / f"{name}.geojson").read_text())
        top = frame.loc[frame[column].idxmax()]
        assert (top[column], top["level"]) == (surface.values.max(), 1)
        assert top.geometry.distance(place) < 1e-8
        assert top.geometry.exterior.is_ccw


@pytest.mark.parametrize(("crs", "datum", "x", "y"), PLACES)
def test_geotiff_puts_each_value_in_its_place(tmp_path, crs, datum, x, y):
    surface = spike(crs, x, y)
    surface.to_geotiff(tmp_path / "surface.tif")
    with rasterio.open(tmp_path / "surface.tif") as raster:
        stored = pyproj.CRS(raster.crs.to_wkt())
        assert stored.geodetic_crs.equals(datum, ignore_axis_order=True)
        np.testing.assert_array_equal(raster.read(1)[::-1], surface.values)
        where = pyproj.Transformer.from_crs(crs, stored, always_xy=True).transform(x, y)
        assert next(raster.sample([where]))[0] == pytest.approx(surface.values.max())


def test_cells_on_the_date_line_are_cut_there(tmp_path):
    points = pk.Points.from_lonlat([179.99, -179.99], [-17.0, -17.01])
    pk.kde(points, sigma=300, shape=5, engine="native").to_geojson(tmp_path / "cells.geojson")
    cells = geopandas.read_file(tmp_path / "cells.geojson")
    west, _, east, _ = shapely.bounds(shapely.get_parts(cells.geometry.values)).T
    assert (len(cells), len(west), west.min(), east.max()) == (25, 30, -180, 180)
    assert (east - west).max() < 0.005


def test_districts_without_a_crs_or_a_value_are_strict_json(tmp_path):
    points = pk.Points([1, 3], [1, 3])
    districts = pk.by_district(points, [shapely.box(0, 0, 4, 4), shapely.box(5, 5, 6, 6)])
    with pytest.warns(pk.PykitWarning, match="no CRS"):
        districts.to_geojson(tmp_path / "districts.geojson")
    near, far = json.loads((tmp_path / "districts.geojson").read_text())["features"]
    assert (near["properties"]["points"], far["properties"]["value"]) == (2, None)
    assert shapely.geometry.shape(far["geometry"]).bounds == (5, 5, 6, 6)
    assert districts.to_geopandas().area.tolist() == [16, 1]


@pytest.mark.filterwarnings("ignore:the window reaches")
def test_cells_off_the_globe_have_no_geometry(tmp_path):
    points = pk.Points.from_lonlat(
        *np.random.default_rng(0).uniform((-180, -80), (180, 80), (99, 2)).T
    )
    with pytest.warns(pk.PykitWarning, match="off the globe"):
        pk.kde(points, shape=8, engine="native").to_geojson(tmp_path / "cells.geojson")
    shapes = [
        cell["geometry"]
        for cell in json.loads((tmp_path / "cells.geojson").read_text())["features"]
    ]
    assert None in shapes
    corners = shapely.get_coordinates([shapely.geometry.shape(shape) for shape in shapes if shape])
    assert (np.abs(corners) <= (180, 90)).all()


def test_names_and_tiny_values_are_written_as_they_are(tmp_path):
    name, box = '静安区 "a"', shapely.box(5e5, 5e6, 9e5, 6e6)
    frame = geopandas.GeoDataFrame({"name": [name]}, geometry=[box], crs=32632)
    points = pk.Points([6e5], [5.5e6], [1 / 3], window=box, crs=32632)
    pk.by_district(points, frame).to_geojson(path := tmp_path / "a.geojson")
    found = json.loads(path.read_text(encoding="utf-8"))["features"][0]["properties"]
    assert (found["district"], found["value"]) == (name, pytest.approx(1 / 12e11, rel=1e-14, abs=0))


def test_shapes_of_every_kind_keep_their_rows_and_columns_their_types(tmp_path):
    ring = shapely.box(0, 0, 4, 4) - shapely.box(1, 1, 2, 2)
    pair = shapely.box(5, 0, 6, 1) | shapely.box(7, 0, 8, 1)
    shapes = np.array([ring, shapely.box(0, 5, 1, 6), pair, shapely.box(2, 5, 3, 6)])
    table = pd.DataFrame({"name": ["a", None, 'c"\n', ""], "x": [2, 1e-300, np.inf, 1e22], "n": 1})
    write_features(shapes, table, pyproj.CRS(4326), path := tmp_path / "a.geojson")
    features = json.loads(path.read_text())["features"]
    assert shapely.equals([shapely.geometry.shape(f["geometry"]) for f in features], shapes).all()
    assert repr([list(f["properties"].values()) for f in features]) == repr(
        [["a", 2.0, 1], [None, 1e-300, 1], ['c"\n', None, 1], ["", 1e22, 1]]
    )
    write_features(shapes[:0], table[:0], pyproj.CRS(4326), path)
    assert json.loads(path.read_text())["features"] == []
