from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk

pytestmark = pytest.mark.filterwarnings("ignore:.*outside the window")


def surface_of(values, cell=2.0):
    rows, columns = np.shape(values)
    points = pk.Points([1], [1], window=(0, 0, cell * columns, cell * rows))
    blank = pk.kde(points, sigma=1, cell=cell, engine="native")
    return replace(blank, values=np.array(values, float))


@given(st.integers(0, 10**6))
def test_district_totals_equal_shapelys_intersections(seed):
    random = np.random.default_rng(seed)
    surface = surface_of(np.where(random.random((5, 7)) < 0.1, np.nan, random.random((5, 7))))
    blobs = shapely.buffer(shapely.points(random.uniform(0, 11, (4, 2))), 4, quad_segs=2)
    shapes = [(blobs[0] | blobs[1]) - blobs[2].buffer(-2.5), blobs[3], shapely.box(2, -4, 6, 4)]
    x, y = surface.grid.centres()
    cells, values = shapely.box(x - 1, y - 1, x + 1, y + 1), surface.values.ravel()
    found = pk.by_district(surface, shapes).to_frame()
    for shape, row in zip(shapes, found.itertuples(), strict=True):
        areas = shapely.area(shapely.intersection(cells, shape)) * np.isfinite(values)
        assert row.mass == pytest.approx(np.nansum(areas * values))
        assert row.covered == pytest.approx(areas.sum() / shape.area)
        assert row.value == pytest.approx(row.mass / areas.sum())
        assert row.peak == values[areas > 1e-8].max()


def test_points_are_counted_once_over_the_area_observed():
    points = pk.Points([1, 5, 7], [1, 1, 1], weights=[1, 2, 4], window=(0, 0, 8, 2))
    found = pk.by_district(points, [shapely.box(x, 0, x + 5, 2) for x in (0, 5, 20)]).to_frame()
    assert found["points"].tolist() == [2, 1, 0]
    np.testing.assert_allclose(found["value"], [3 / 10, 4 / 6, np.nan])


def test_districts_elsewhere_are_refused():
    with pytest.raises(pk.InputError, match="no district meets"):
        pk.by_district(surface_of([[1.0]]), shapely.box(50, 50, 60, 60))


def test_shanghai_districts(real_data):
    lon, lat = pd.read_csv(real_data / "shanghai/all_trips_without_times.csv").to_numpy().T[:2]
    path = real_data / "shanghai/districts.geojson"
    points = pk.Points.from_lonlat(lon, lat)
    surface = pk.kde(points, kernel="quartic", radius=200, cell=100, engine="native")
    counted, smoothed = (
        pk.by_district(source, path).to_frame().set_index("district").loc["静安区"]
        for source in (points, surface)
    )
    areas = pk.read_geometry(path)
    inside = shapely.intersects_xy(areas.shapes[areas.names.index("静安区")], lon, lat).sum()
    assert counted["points"] == pytest.approx(inside, abs=3)
    assert smoothed["mass"] == pytest.approx(inside, rel=0.01)
    assert counted["area"] == pytest.approx(37e6, rel=0.01)


RING = [[0, 0, 0, 0, 0, 7], [0, 5, 5, 5, 6, 0], [0, 5, 9, 5, 0, 0], [0, 5, 5, 5, 0, np.nan]]


def test_zones_of_a_known_surface():
    surface = surface_of(RING)
    found = pk.zones(surface, pk.grade(surface, breaks=[0, 4, 8, 10]), levels=[1, 2])
    columns = ["level", "area", "peak", "mass", "x", "y"]
    assert found.to_frame()[columns].to_numpy().tolist() == [
        [1, 4, 9, 36, 5, 5],
        [2, 4, 7, 28, 11, 1],
        [2, 36, 6, 184, 9, 3],
    ]
    assert shapely.get_num_interior_rings(found.shapes).tolist() == [0, 0, 1]
    assert len(found.plot().lines) == 2


def test_nested_zones_take_in_the_levels_above():
    surface = surface_of(RING)
    found = pk.zones(
        surface, pk.grade(surface, breaks=[0, 4, 8, 10, 99]), levels=[1, 3], nested=True
    )
    assert found.to_frame()[["level", "peak", "mass"]].to_numpy().tolist() == [
        [3, 9, 220],
        [3, 7, 28],
    ]


@given(st.integers(0, 10**6))
def test_zones_are_valid_and_tile_the_surface(seed):
    surface = surface_of(np.random.default_rng(seed).integers(0, 3, (7, 9)))
    found = pk.zones(surface, classes=3)
    table = found.to_frame()
    assert shapely.is_valid(found.shapes).all()
    np.testing.assert_allclose(shapely.area(found.shapes), table["area"])
    assert shapely.contains_xy(found.shapes, table["x"], table["y"]).all()
    assert (table["area"].sum(), table["mass"].sum()) == (surface.window.area, surface.mass)


def test_a_level_that_does_not_exist_is_named():
    with pytest.raises(pk.InputError, match="levels"):
        pk.zones(surface_of(RING), classes=3, style="equal", levels=4)
