import numpy as np
import pytest
import shapely
from scipy import stats

import pykit as pk
from tests.spatial.patterns import DATA_SETS, SPATSTAT, data_set, random_points

pytestmark = pytest.mark.filterwarnings("ignore:some expected counts")
ELL = shapely.box(0, 0, 4, 4) - shapely.box(0, 0, 2, 2)


def test_a_quadrat_holds_its_right_and_upper_edges():
    points = pk.Points([0, 2, 2.1, 4], [0, 2, 2, 4], window=(0, 0, 4, 4))
    assert pk.quadrat_counts(points, nx=2, engine="native").counts.tolist() == [[2, 1], [0, 1]]


def test_no_point_on_a_polygons_edge_is_lost():
    points = pk.Points([2, 1, 2, 3, 2, 3], [1, 2, 2, 2, 3, 3], window=ELL)
    quadrats = pk.quadrat_counts(points, nx=2)
    assert quadrats.counts.tolist() == [[0, 3], [2, 1]]
    np.testing.assert_allclose(quadrats.areas, [[0, 4], [4, 4]], rtol=1e-8)
    assert len(quadrats.to_frame()) == len(quadrats.plot().texts) == 3


def test_the_test_is_pearsons():
    test = pk.quadrat_test(
        random_points(1, polygon=True), nx=3, alternative="clustered", engine="native"
    )
    table = test.to_frame()
    expected = stats.chisquare(table["count"], table["expected"])
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected), rel=1e-9, abs=0)


def test_small_expected_counts_warn():
    with pytest.warns(pk.PykitWarning, match="below 5"):
        pk.quadrat_test(random_points(1, 30), engine="native")


@pytest.mark.r
@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize("alternative", ["two.sided", "regular", "clustered"])
def test_spatstats_own_calls_on_its_own_data(name, alternative):
    options = {"nx": 4, "ny": 3, "alternative": alternative}
    ours = pk.quadrat_test(data_set(name), engine="native", **options)
    theirs = SPATSTAT.call("on_data_set", fun="quadrat.test", name=name, **options)
    np.testing.assert_allclose([ours.statistic, ours.df, ours.p_value], theirs, rtol=1e-9)


@pytest.mark.r
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [{"nx": 7, "ny": 4}, {"xbreaks": [0, 9.5, 30], "ny": 3}])
def test_engines_agree(seed, options):
    pk.crosscheck(pk.quadrat_test, random_points(seed, polygon=seed > 0), **options).assert_agrees()


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
@pytest.mark.parametrize(
    ("options", "message"),
    [({"nx": 1}, "two or more"), ({"nx": 5000}, "at most"), ({"xbreaks": [1, 9]}, "span")],
)
def test_every_engine_refuses_alike(options, message, engine):
    with pytest.raises(pk.InputError, match=message):
        pk.quadrat_test(random_points(1), engine=engine, **options)


def test_many_clipped_quadrats_are_not_left_to_r():
    assert pk.quadrat_counts(random_points(1, polygon=True), nx=20).engine == "native"


def test_a_pooled_test_adds_up_its_parts():
    parts = {"a": pk.random_points(90, seed=1), "b": pk.random_points(60, seed=2)}
    test = pk.pooled_quadrat_test(parts, nx=2, engine="native")
    assert (test.statistic, test.df) == (test.to_frame()["statistic"].sum(), 6)
    assert "df = 6" in repr(test) and [axes.get_title() for axes in test.plot()] == ["a", "b"]


def test_a_pooled_test_names_a_type_with_no_points():
    oaks = pk.random_points(90, seed=1)
    with pytest.raises(pk.InputError, match="no point is of the type 'ash'"):
        pk.pooled_quadrat_test({"oak": oaks, "ash": oaks.select(oaks.x < 0)}, nx=2)
