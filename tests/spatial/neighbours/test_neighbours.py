import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import pykit as pk
from pykit.spatial.neighbours.rasters import eroded_areas
from tests.spatial.patterns import (
    AWKWARD,
    assert_close,
    assert_engines_agree,
    awkward,
    data_set,
    random_points,
)


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_distances_and_clark_evans_agree_with_r(polygon):
    points = random_points(1, 150, polygon=polygon)
    assert_engines_agree(pk.nearest_neighbours, points, k=2)
    assert_engines_agree(pk.nearest_neighbours, points, random_points(2, 30))
    assert_engines_agree(pk.g_function, points, correction=["kaplan_meier", "border", "none"])
    for swept in (False, True):
        assert_engines_agree(pk.distance_map, points, swept=swept)
    for side in ("two.sided", "clustered", "regular"):
        assert_engines_agree(pk.clark_evans, points, alternative=side)


@pytest.mark.r
def test_g_f_and_j_agree_with_r_on_ties_and_duplicates():
    pines = data_set("swedishpines")
    for points in (pines, pines.select(np.r_[:71, :9]), random_points(3)):
        assert_engines_agree(pk.g_function, points)
        assert_engines_agree(pk.f_function, points, swept=True)
        assert_engines_agree(pk.j_function, points, swept=True)


@pytest.mark.r
@pytest.mark.parametrize("window", [(0.001, 0, 1, 0.992), (3, 7, 4, 7.992), (0.3, -2.2, 1.17, 5.1)])
def test_f_agrees_with_r_where_rounding_decides_which_pixels_are_on_a_break(window):
    assert_engines_agree(pk.f_function, pk.random_points(50, window=window, seed=1), swept=True)


def test_exact_distances_are_the_least_and_the_sweeps_never_less():
    points = random_points(4, polygon=True)
    exact, swept = (pk.distance_map(points, shape=40, swept=s, engine="native") for s in (0, 1))
    direct = cdist(np.column_stack(exact.grid.centres()), np.c_[points.x, points.y]).min(axis=1)
    assert_close(exact.values.ravel(), direct)
    assert (swept.values >= exact.values - 1e-12).all()


def test_f_at_the_border_is_a_share_of_the_inner_pixels():
    points = random_points(5, polygon=True)
    f = pk.f_function(points, r=np.linspace(0, 1, 11), shape=50, engine="native")
    x, y = points.window.centres(points.window.grid(shape=50))
    gaps = cdist(np.c_[x, y], np.c_[points.x, points.y]).min(axis=1)
    inner = points.window.to_edge(x, y) >= 0.6
    assert f.border[7] == pytest.approx((gaps[inner] < 0.7).mean(), abs=0.02)


def test_a_duplicate_is_a_neighbour_and_a_lone_point_has_none():
    found = pk.nearest_neighbours(pk.Points([1, 1, 5], [1, 1, 4]), engine="native")
    assert (found.values.tolist(), found.neighbours[:2].tolist()) == ([0, 0, 5], [1, 0])
    lone = pk.nearest_neighbours(pk.Points([1], [1]), engine="native")
    assert (lone.values[0], lone.neighbours[0]) == (np.inf, -1)


def test_results_print_and_plot():
    points = random_points(6, 60)
    for method in (pk.nearest_neighbours, pk.j_function, pk.clark_evans):
        result = method(points, engine="native")
        assert "native" in repr(result) and result.plot().has_data()


@pytest.mark.r
def test_on_polygons_the_sweeps_give_r_s_numbers():
    for points in (
        random_points(1, polygon=True),
        random_points(2, polygon=True),
        data_set("chorley"),
    ):
        for method in (pk.g_function, pk.f_function, pk.j_function, pk.distance_map):
            assert_engines_agree(method, points, swept=True)


def test_the_inner_area_of_a_polygon_is_its_erosion():
    window, r = random_points(1, polygon=True).window, np.linspace(0, 2, 5)
    eroded = [window.geometry.buffer(-each, quad_segs=200).area for each in r]
    np.testing.assert_allclose(eroded_areas(window, r, swept=False), eroded, rtol=1e-3)


@pytest.mark.parametrize("name", AWKWARD)
def test_the_nearest_are_found_however_the_points_lie(name):
    points, others = awkward(name), pk.random_points(200, (-3, -3, 4, 4), seed=1)
    gaps = cdist(*[np.c_[points.x, points.y]] * 2) + np.diag(np.full(len(points), np.inf))
    np.testing.assert_allclose(pk.nearest_neighbours(points, engine="native").values, gaps.min(1))
    across = cdist(np.c_[others.x, others.y], np.c_[points.x, points.y]).min(axis=1)
    np.testing.assert_allclose(
        pk.nearest_neighbours(others, points, engine="native").values, across
    )


@pytest.mark.r
def test_j_of_a_typed_pattern_reaches_as_far_as_its_commonest_type_needs():
    cells = data_set("amacrine")
    typed = cells.with_marks(pd.Categorical(["on"] * 152 + ["off"] * 142))
    assert pk.j_function(typed, engine="native").r[-1] == pytest.approx(0.196480771)
    assert pk.j_function(cells, engine="native").r[-1] < 0.15
