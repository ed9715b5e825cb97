import json
import pickle

import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.projection import Projection
from pykit.spatial.geometry.window import Window
from tests.spatial.patterns import random_polygon

LON, LAT = np.random.default_rng(0).uniform((121.2, 31.0), (121.7, 31.4), (200, 2)).T
DISTRICT = shapely.Polygon([(121.3, 31.1), (121.6, 31.05), (121.55, 31.35), (121.35, 31.3)])


@given(st.integers(-18_000, 18_000), st.integers(-8500, 8500))
def test_projection_is_the_one_that_its_crs_names(east, north):
    lon0, lat0 = east / 100, north / 100
    plane = Projection(lon0, lat0)
    lon, lat = lon0 + 10 * (LON - 121.45), lat0 + 10 * (LAT - 31.2)
    x, y = plane.to_metres(lon, lat)
    np.testing.assert_allclose([x, y], pyproj.Proj(plane.crs)(lon, lat), rtol=0, atol=1e-4)
    np.testing.assert_allclose(plane.to_lonlat(x, y)[1], lat, rtol=0, atol=1e-7)


def test_distances_over_a_city_are_geodesic():
    points = pk.Points.from_lonlat(LON, LAT)
    true = pyproj.Geod(ellps="WGS84").inv(LON[1:], LAT[1:], LON[:-1], LAT[:-1])[2]
    np.testing.assert_allclose(np.hypot(np.diff(points.x), np.diff(points.y)), true, rtol=1e-5)


def test_points_across_the_date_line_stay_close():
    points = pk.Points.from_lonlat([179.99, -179.99], [-17, -17.01])
    assert points.window.sides[0] == pytest.approx(2130, abs=5)


def test_the_datum_is_kept():
    assert pk.Points.from_lonlat(LON, LAT, crs="EPSG:4490").crs.geodetic_crs.to_epsg() == 4490


def test_a_stray_on_another_continent_is_named():
    with pytest.warns(pk.PykitWarning, match="strays"):
        pk.Points.from_lonlat(np.append(LON, 0), np.append(LAT, 0))


def test_swapped_degrees_are_named():
    with pytest.raises(pk.InputError, match="swapped"):
        pk.Points.from_lonlat(LAT, LON)
    with pytest.raises(pk.InputError, match="swapped"):
        pk.Points.from_lonlat([41.9], [-87.6], window=(-88, 41, -87, 42))


def test_points_outside_are_counted_and_kept():
    with pytest.warns(pk.PykitWarning, match="1 of 3 points") as caught:
        points = pk.Points([1, 9, 4], [1, 1, 4], [1, 2, 3], window=(0, 0, 4, 4))
    assert points.outside.to_dict("index") == {1: {"x": 9, "y": 1, "weights": 2}}
    assert points.to_frame().index.tolist() == [0, 2]
    assert points.total == 4
    assert caught[0].filename == __file__


def test_points_neither_change_nor_follow_their_input():
    x = np.array([1.0, 2.0])
    points = pickle.loads(pickle.dumps(original := pk.Points(x, x, x)))
    x[0] = 7
    assert original.x[0] == original.weights[0] == points.x[0] == 1
    with pytest.raises(AttributeError):
        points.x = x


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "needs a window"),
        (([1, np.nan], [1, 2]), "x has 1 missing"),
        (([1, 2], [np.inf, 2]), "y has 1 missing"),
        (([1, 2], [1]), "equally long"),
        (([1, 2], [1, 2], [1, -1]), "weights must not be negative"),
        (([1], [1], None, (0, 4, 0, 4)), "xmin, ymin, xmax, ymax"),
        (([1], [1], None, shapely.LineString([(0, 0), (1, 1)])), "polygon"),
        (([1], [1], None, 3), "window must be"),
        (([1, 2, 3],), "two columns"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(pk.InputError, match=message):
        pk.Points(*arguments)


@pytest.mark.filterwarnings("ignore::pykit.core.errors.PykitWarning")
@pytest.mark.parametrize("source", ["shapely", "frame", "a.geojson", "a.gpkg", "a.shp"])
def test_a_polygon_from_any_source_holds_the_same_points(source, tmp_path):
    geopandas = pytest.importorskip("geopandas")
    frame = geopandas.GeoDataFrame(geometry=[DISTRICT], crs=4326)
    window = {"shapely": DISTRICT, "frame": frame.to_crs(32651)}.get(source, tmp_path / source)
    if "." in source:
        (frame if "json" in source else frame.to_crs(32651)).to_file(window)
    points = pk.Points.from_lonlat(LON, LAT, window=window)
    assert len(points) == shapely.contains_xy(DISTRICT, LON, LAT).sum() == 200 - len(points.outside)
    true = abs(pyproj.Geod(ellps="WGS84").geometry_area_perimeter(DISTRICT)[0])
    assert points.window.area == pytest.approx(true, rel=1e-3)


def test_a_geodataframe_brings_its_crs():
    geopandas = pytest.importorskip("geopandas")
    frame = geopandas.GeoDataFrame({"w": LAT}, geometry=shapely.points(LON, LAT), crs=4326)
    np.testing.assert_array_equal(pk.Points(frame).x, pk.Points.from_lonlat(LON, LAT).x)
    projected = pk.Points(frame.to_crs(32651), weights="w")
    assert pk.kde(projected, engine="native").crs.to_epsg() == 32651
    np.testing.assert_array_equal(projected.weights, LAT)
    with pytest.raises(pk.InputError, match="single points"):
        pk.Points(geopandas.GeoDataFrame(geometry=[DISTRICT], crs=4326))


def test_a_window_in_degrees_needs_points_with_a_crs(tmp_path):
    (path := tmp_path / "a.geojson").write_text(json.dumps(DISTRICT.__geo_interface__))
    with pytest.raises(pk.InputError, match="from_lonlat"):
        pk.Points(LON, LAT, window=path)


def test_patterns_in_one_box_of_degrees_share_a_plane():
    box = (121.2, 31.0, 121.7, 31.4)
    corners = pk.Points.from_lonlat([121.2, 121.45, 121.7], [31.0, 31.0, 31.4], window=box)
    assert corners.window == pk.Points.from_lonlat(LON, LAT, window=box).window
    assert corners.window.is_rectangle
    assert corners.window.contains(corners.x, corners.y).all()


def test_a_crossed_polygon_is_mended_and_a_box_is_a_rectangle():
    assert Window.from_shapes(shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])).area == 2
    assert Window.from_shapes([shapely.box(0, 0, 1, 1), shapely.box(1, 0, 2, 1)]).is_rectangle


@given(st.integers(0, 1000))
def test_the_mask_holds_the_centres_that_are_inside(seed):
    window = Window.from_shapes(random_polygon(seed))
    grid = Grid.over(window.bounds, cell=0.7)
    np.testing.assert_array_equal(window.raster(grid).ravel(), window.contains(*grid.centres()))


@given(st.floats(1, 1e5), st.floats(-5e6, 5e6))
def test_cells_are_exact_and_cover_the_window(width, west):
    grid = Grid.over((west, 0, west + width, 1100), cell=550)
    assert (grid.dx, grid.dy, grid.shape[0]) == (550, 550, 2)
    last = grid.size - 1
    assert grid.cell_of([west, west + width, west - 600], [0, 1100, 0]).tolist() == [0, last, -1]


@pytest.mark.parametrize("east", [-179.9, 180.1])
@pytest.mark.parametrize(
    "window",
    [
        (179.8, -17, 180.2, -16.6),
        (-180.0, -17, -179.8, -16.6),
        [shapely.box(179.8, -17, 180, -16.6), shapely.box(-180, -17, -179.8, -16.6)],
    ],
)
def test_a_window_at_the_date_line_holds_either_spelling_of_a_longitude(window, east):
    assert len(pk.Points.from_lonlat([east], [-16.8], window=window)) == 1


@pytest.mark.parametrize(("crs", "lon", "lat"), [(32632, 9, 60), (3460, 180, -17)])
def test_a_projected_window_keeps_its_course_in_degrees(crs, lon, lat):
    plane = pyproj.Proj(crs)
    x, y = plane(lon, lat)
    window = pk.read_geometry(shapely.box(x - 4e4, y - 4e4, x + 4e4, y + 4e4), crs=crs)
    # A metre inside and outside the middles of its long edges, and its centre.
    places = plane(np.full(5, x + 9), y + np.array([-40001, -39999, 0, 39999, 40001]), inverse=True)
    with pytest.warns(pk.PykitWarning, match="2 of 5"):
        points = pk.Points.from_lonlat(*places, window=window, crs=plane.crs.geodetic_crs)
    assert points.outside.index.tolist() == [0, 4]
    assert points.window.area == pytest.approx(8e4**2, rel=2e-3)


def test_a_file_in_metres_without_a_crs_takes_that_of_the_points(tmp_path):
    square = shapely.box(5e5, 5e6, 501_000, 5_001_000) - shapely.box(5e5, 5e6, 500_100, 5_000_100)
    (path := tmp_path / "window.geojson").write_text(shapely.to_geojson(square))
    for window in (path, json.loads(path.read_text())):
        points = pk.Points([500_500], [5_000_500], window=window, crs="EPSG:32632")
        assert points.window.area == 990_000


def test_grads_are_not_taken_for_degrees():
    with pytest.raises(pk.InputError, match="crs must be in degrees"):
        pk.Points([1, 2], [54, 55], crs="EPSG:4807")


def test_degrees_are_refused_under_distances_in_metres():
    with pytest.raises(pk.InputError, match="from_lonlat"):
        pk.ripley_k(pk.Points(LON, LAT), rmax=787)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(pk.PykitWarning) as caught:
        points = pk.Points.from_lonlat([*LON, *LON], [*LAT, *LAT], window=DISTRICT)
        pk.kde(points, sigma="diggle", shape=4, engine="native")
    assert [warning.filename for warning in caught] == [__file__] * 3
