"""What a spatstat user may try by habit or by mistake."""

import numpy as np
import pandas as pd
import pytest
import shapely

import pykit as pk
from pykit.spatial.geometry.window import Unit

PLOT = pk.Window((0, 0, 10, 10))
POINTS = pk.random_points(200, PLOT, seed=1)
TYPED = POINTS.with_marks(np.resize(list("abbb"), 200))
EAST = pk.Surface.of(lambda x, y: x, PLOT, shape=10)


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
def test_bands_count_no_point_beyond_their_breaks_or_far_off_the_covariate(engine):
    with pytest.warns(UserWarning, match="none of the bands"):
        test = pk.band_test(POINTS, EAST, [0, 2, 5], engine=engine)
    np.testing.assert_array_equal(test.counts, np.histogram(POINTS.x, [0, 2, 5])[0])
    west = pk.Surface.of(lambda x, y: x, pk.Window((0, 0, 5, 10)), shape=500)
    with pytest.warns(UserWarning, match="none of the bands"):
        test = pk.band_test(POINTS, west, 2, engine=engine)
    assert (POINTS.x < 5).sum() <= test.counts.sum() <= (POINTS.x < 5.05).sum()


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda: pk.cross_k(TYPED, "b"), "give both types"),
        (lambda: pk.cross_k(POINTS.with_marks(POINTS.x)), "a mark of its own"),
        (lambda: pk.envelope(POINTS, null="relabel"), "needs points with marks"),
        (lambda: pk.envelope(TYPED, pk.ripley_l, null="relabel"), "tests nothing"),
        (lambda: pk.envelope(POINTS, pk.inhomogeneous_k, intensity=POINTS.x), "Surface or a"),
        (lambda: pk.inhomogeneous_k(POINTS, np.where(POINTS.x < 5, np.nan, 1)), "no value at"),
        (lambda: pk.poisson_points(EAST - 1), "falls to -0.5"),
    ],
)
def test_a_slip_is_named(slip, words):
    with pytest.raises(pk.InputError, match=words):
        slip()


def test_a_model_serves_as_the_null_and_a_split_pattern_as_a_batch():
    model, few = pk.poisson_model(POINTS, ["x"], engine="native"), {"simulations": 2, "seed": 1}
    bands = [pk.envelope(POINTS, null=null, **few).upper for null in (model, model.simulate)]
    np.testing.assert_array_equal(*bands)
    batch = pk.kde_batch(TYPED.split(), sigma=1, shape=8, engine="native")
    alone = pk.kde(TYPED.split()["b"], sigma=1, shape=8, engine="native")
    np.testing.assert_allclose(batch.values[1], alone.values)


def test_cross_type_results_name_their_types():
    options = {"first": "b", "second": "a", "engine": "native"}
    assert "Lcross (b to a)" in repr(pk.cross_l(TYPED, **options))
    assert "(b to a)" in repr(pk.envelope(TYPED, pk.cross_l, simulations=2, **options))


def test_points_in_degrees_are_cut_by_a_frame_and_not_emptied_by_bounds():
    gpd = pytest.importorskip("geopandas")
    points = pk.Points.from_lonlat(121 + POINTS.x / 100, 31 + POINTS.y / 100)
    west = (121, 31, 121.05, 31.1)
    part = points.within(gpd.GeoDataFrame(geometry=[shapely.box(*west)], crs=4326))
    np.testing.assert_array_equal(part.x, points.x[POINTS.x < 5])
    with pytest.raises(pk.InputError, match="looks like degrees"):
        points.within(west)


def test_marks_are_drawn_with_the_rarer_type_on_top():
    rare, common = TYPED.plot().collections
    assert rare.get_label() == "a" and rare.get_zorder() > common.get_zorder()
    assert TYPED.summary()["points"].tolist() == [50, 150]
    gappy = POINTS.with_marks(pd.Categorical(["a", None] * 100)).plot()
    assert sum(len(dots.get_offsets()) for dots in gappy.collections) == 200
    valued = POINTS.with_marks(POINTS.y).plot().collections[0]
    np.testing.assert_array_equal(valued.get_array(), POINTS.y)


def test_a_map_is_in_the_unit_that_its_window_names():
    window = pk.Window((0, 0, 10, 10), unit=Unit("foot", "feet", 10))
    surface = pk.kde(POINTS.within(window), sigma=1, shape=8, engine="native")
    sheet = pk.choropleth(surface, engine="native").sheet
    assert (sheet.units, sheet.scale) == ("points per unit area", 1)
    assert sheet.scale_bar == (2, "20 feet") and sheet.axes[0].title == "x (10 feet)"
    metric = POINTS.within(pk.Window((0, 0, 10, 10), unit=Unit("km", "km")))
    surface = pk.kde(metric, sigma=1, shape=8, engine="native")
    assert pk.choropleth(surface, engine="native").sheet.units == "points per square km"


def test_too_few_simulations_for_r_run_natively():
    assert pk.envelope(POINTS, simulations=2, seed=1).engine == "native"
