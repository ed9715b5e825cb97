import warnings
from dataclasses import replace

import numpy as np
import pytest

import pykit as pk
from tests.spatial.patterns import DATA_SETS, SPATSTAT, data_set, random_points, verdict

pytestmark = pytest.mark.filterwarnings("ignore:.*limit of its search", "ignore:duplicates")
IN_R = {"scott": "bw.scott", "diggle": "bw.diggle", "ppl": "bw.ppl", "cvl": "bw.CvL"}


@pytest.mark.r
@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize("selector", IN_R)
def test_spatstats_own_choice_on_its_own_data(name, selector):
    options = {"shortcut": True} if selector == "ppl" else {}  # not the default in spatstat 3.0
    theirs = SPATSTAT.call("on_data_set", fun=IN_R[selector], name=name, **options)
    ours = pk.bandwidth(data_set(name), selector, engine="native").sigma
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)


@pytest.mark.r
@pytest.mark.parametrize(
    ("selector", "ours", "theirs"),
    [
        ("scott", {"isotropic": True}, {"isotropic": True}),
        ("diggle", {"sigma_max": 0.1, "steps": 64}, {"hmax": 0.1, "nr": 64}),
        ("diggle", {"correction": "border", "steps": 65}, {"correction": "border", "nr": 65}),
        (
            "ppl",
            {"sigma_min": 0.02, "sigma_max": 0.2, "steps": 9},
            {"srange": (0.02, 0.2), "ns": 9},
        ),
        ("ppl", {"shortcut": False, "steps": 6}, {"shortcut": False, "ns": 6}),
        ("cvl", {"sigmas": (0.05, 0.1, 0.3)}, {"sigma": (0.05, 0.1, 0.3)}),
    ],
)
def test_the_arguments_of_each_selector(selector, ours, theirs):
    check = pk.crosscheck(pk.bandwidth, data_set("redwood"), selector, **ours)
    check.assert_agrees()
    expected = SPATSTAT.call("on_data_set", fun=IN_R[selector], name="redwood", **theirs)
    assert check.results["native"].sigma == pytest.approx(expected[0], rel=1e-12)


@pytest.mark.r
@pytest.mark.parametrize("selector", ["diggle", "ppl", "cvl"])
def test_curves_agree_in_polygons_and_when_refined(selector):
    weighted = selector == "ppl"
    pk.crosscheck(
        pk.bandwidth, random_points(5, 600, polygon=True, weighted=weighted), selector
    ).assert_agrees()
    steps = {"steps": 700} if selector == "diggle" else {}
    pk.crosscheck(pk.bandwidth, random_points(2), selector, refine=True, **steps).assert_agrees()


@pytest.mark.r
@pytest.mark.parametrize(
    ("n", "correction"), [(999, "isotropic"), (1000, "translation"), (3000, "border")]
)
def test_diggles_correction_depends_on_the_size(n, correction):
    points = pk.Points(np.random.default_rng(n).normal(size=(n, 2)))
    check = pk.crosscheck(pk.bandwidth, points, "diggle")
    check.assert_agrees()
    assert check.results["r"].settings["correction"] == correction


@pytest.mark.parametrize(("selector", "best"), [("ppl", np.argmax), ("cvl", np.argmin)])
def test_refining_finds_the_optimum_of_a_fine_search(selector, best):
    points = random_points(1)
    refined = pk.bandwidth(points, selector, refine=True, engine="native")
    around = refined.sigma * np.geomspace(0.7, 1.4, 140)
    fine = pk.bandwidth(points, selector, sigmas=around, engine="native")
    assert refined.sigma == pytest.approx(around[best(fine.criterion)], rel=0.01)


def test_refining_looks_past_a_limit():
    options = {"sigma_min": 0.1, "sigma_max": 0.4, "engine": "native"}
    assert pk.bandwidth(random_points(1), "ppl", **options).at_limit == "upper"
    refined = pk.bandwidth(random_points(1), "ppl", refine=True, **options)
    assert refined.at_limit is None
    assert refined.sigma > 0.4


@pytest.mark.parametrize("selector", ["diggle", "ppl"])
def test_docks_end_at_the_lower_limit_and_say_so(selector):
    docks = pk.Points(np.repeat(np.random.default_rng(0).uniform(0, 100, (30, 2)), 20, axis=0))
    with pytest.warns(pk.PykitWarning, match="lower limit"):
        chosen = pk.bandwidth(docks, selector, engine="native")
    assert chosen.at_limit == "lower"
    assert "lower limit" in repr(chosen)


@pytest.mark.parametrize("selector", IN_R)
def test_kde_takes_a_selector_or_its_result(selector):
    points = random_points(1)
    chosen = pk.bandwidth(points, selector, engine="native")
    assert pk.kde(points, sigma=selector, engine="native").sigma == chosen.sigma
    assert pk.kde(points, sigma=chosen, engine="native").sigma == chosen.sigma


@pytest.mark.parametrize("selector", ["diggle", "ppl", "cvl"])
def test_the_plot_marks_the_choice_on_the_curve(selector):
    chosen = pk.bandwidth(random_points(1), selector, engine="native")
    curve, mark = chosen.plot().lines
    np.testing.assert_array_equal(curve.get_xdata(), chosen.to_frame()["sigma"])
    assert mark.get_xdata()[0] == chosen.sigma


def test_ignored_weights_are_named():
    with pytest.warns(pk.PykitWarning, match="ignores the weights"):
        pk.bandwidth(random_points(1, weighted=True), "cvl", engine="native")


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (pk.Points([1, 1], [2, 2]), {}, "two or more places"),
        (pk.Points([1, 2], [2, 2]), {"method": "scott"}, "both x and y"),
        (random_points(1), {"method": "cvl", "isotropic": True}, "got isotropic"),
        (random_points(1), {"method": "ppl", "sigma_min": 99}, "below sigma_max"),
    ],
)
def test_every_engine_refuses_alike(points, options, message, engine):
    with pytest.raises(pk.InputError, match=message):
        pk.bandwidth(points, engine=engine, **options)


@pytest.mark.r
def test_chorleys_duplicates_are_named():
    with pytest.warns(pk.PykitWarning, match="330 of 1,036 points repeat a place"):
        chosen = pk.bandwidth(data_set("chorley"))
    assert round(1000 * chosen.sigma) == 73
    assert round(1000 * chosen.sigma_without_duplicates) == 115
    assert "without duplicates" in repr(chosen)


@pytest.mark.parametrize(
    "select",
    [
        lambda points: pk.bandwidth(points, "diggle", engine="native"),
        lambda points: pk.bandwidth(points, "ppl", engine="native"),
        lambda points: pk.ks_bandwidth(points, "plugin", engine="native"),
        lambda points: pk.relative_risk(points, random_points(2), shape=4, engine="native"),
    ],
)
def test_duplicates_are_named_only_where_they_drive_the_choice(select):
    points = random_points(1)
    few, many = np.r_[: len(points), :2], np.tile(np.arange(len(points)), 8)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "duplicates")
        select(points.with_locations(points.x[few], points.y[few]))
    with pytest.warns(pk.PykitWarning, match="duplicates drive"):
        select(points.with_locations(points.x[many], points.y[many]))


def test_rs_spelling_gets_ours_suggested():
    with pytest.raises(pk.InputError, match=r"mean .cvl"):
        pk.bandwidth(random_points(1), "CvL")


@pytest.mark.r
def test_missed_crossings_excuse_a_criterion_only_if_it_is_right():
    check = pk.crosscheck(pk.bandwidth, data_set("chorley"), correction="isotropic")
    assert check.verdict == "known-defect"
    ours, theirs = check.results["native"], check.results["r"].criterion
    for fault in ({"criterion": ours.criterion * 1.0001}, {"sigma": ours.sigmas[99]}):
        assert verdict(replace(ours, **fault), criterion=theirs, sigma=ours.sigma) == "different"
