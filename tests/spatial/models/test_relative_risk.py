from dataclasses import replace

import numpy as np
import pytest
import shapely

import pykit as pk
from pykit.spatial.smoothing import estimate
from tests.spatial.patterns import (
    SPATSTAT,
    assert_close,
    brute_force,
    data_set,
    random_points,
    verdict,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*limit of its search")


def cases_and_controls(name):
    points, second = data_set(name), SPATSTAT.call("describe", name=name)["kinds"] == 2
    return [points.with_locations(points.x[kind], points.y[kind]) for kind in (second, ~second)]


def test_the_ratio_is_right_far_into_the_tails_and_missing_beyond():
    random = np.random.default_rng(0)
    cases, controls = (
        pk.Points(random.normal(centre, 1, (2000, 2)), window=(0, 0, 30, 30)) for centre in (10, 11)
    )
    risk = pk.relative_risk(cases, controls, sigma=1, shape=40, near=None, engine="native")
    cells = risk.to_frame()
    a, b = (
        brute_force(kind, "gaussian", np.eye(2), cells["x"], cells["y"])
        for kind in (cases, controls)
    )
    assert_close(cells["value"], a / (a + b), 1e-6)
    assert_close(risk.at(cells["x"], cells["y"]), cells["value"])
    assert np.isnan(risk.values[-1, -1])


def test_kinds_projected_apart_meet_in_one_plane():
    lon, lat = np.array([121.40, 121.41, 121.60]), np.array([31.20, 31.21, 31.30])
    cases, controls = (
        pk.Points.from_lonlat(lon[:2], lat[:2]),
        pk.Points.from_lonlat(lon[1:], lat[1:]),
    )
    risk = pk.relative_risk(cases, controls, kernel="quartic", radius=787, engine="native")
    assert risk.at_lonlat(lon, lat) == pytest.approx([1, 0.5, 0])


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        (random_points(2, polygon=True), "same window"),
        (pk.Points([], [], window=(0, 0, 26, 20)), "controls must hold a point"),
        (random_points(2, weighted=True), "give sigma"),
    ],
)
def test_bad_input_is_named(controls, message):
    with pytest.raises(pk.InputError, match=message):
        pk.relative_risk(random_points(1), controls)


@pytest.mark.r
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("amacrine", {}),
        ("urkiola", {}),
        ("chorley", {"sigma": 2}),
        ("chorley", {"sigma": 2, "relative": True}),
    ],
)
def test_spatstats_own_calls_on_its_own_data(name, options):
    ours = pk.relative_risk(
        *cases_and_controls(name),
        method="binned",
        edge="uniform",
        near=None,
        engine="native",
        **options,
    )
    assert_close(ours.values, SPATSTAT.call("on_data_set", fun="relrisk.ppp", name=name, **options))


@pytest.mark.r
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sigma": 0.4, "relative": True},
        {"kernel": "quartic", "radius": 2, "edge": "uniform"},
        {"sigma": "scott", "method": "binned", "edge": "diggle"},
    ],
)
def test_engines_agree(options):
    points = random_points(1, 500, polygon=True)
    east = points.x + np.random.default_rng(0).normal(0, 2, len(points)) > 12
    kinds = [points.with_locations(points.x[kind], points.y[kind]) for kind in (east, ~east)]
    pk.crosscheck(pk.relative_risk, *kinds, shape=40, **options).assert_agrees()


@pytest.mark.r
@pytest.mark.parametrize("relative", [False, True])
def test_relrisks_noise_is_a_known_defect_and_excuses_nothing_else(relative):
    options = {"sigma": 0.4, "relative": relative}
    ours = pk.relative_risk(
        *cases_and_controls("chorley"), method="binned", engine="native", **options
    )
    theirs = SPATSTAT.call("on_data_set", fun="relrisk.ppp", name="chorley", **options)
    assert verdict(ours, values=theirs) == "known-defect"
    assert verdict(ours, values=theirs * 1.001) == "different"
    assert verdict(ours, values=theirs, sigma=0.5) == "different"
    holed = ours.values.copy()
    holed.flat[np.nanargmax(holed < 0.5)] = np.nan
    for fault in (holed, ours.values * 1.001):
        assert verdict(replace(ours, values=fault), values=theirs) == "different"


@pytest.mark.r
def test_a_hole_in_the_native_pixels_is_no_known_defect(monkeypatch):
    sound, kinds = estimate.binned_intensity, cases_and_controls("chorley")
    monkeypatch.setattr(estimate, "binned_intensity", lambda *a: sound(*a) * (np.arange(128) != 64))
    ours = pk.relative_risk(*kinds, method="binned", sigma=2, engine="native")
    theirs = SPATSTAT.call("on_data_set", fun="relrisk.ppp", name="chorley", sigma=2)
    assert verdict(ours, values=theirs) == "different"


@pytest.mark.parametrize("method", ["exact", "binned"])
@pytest.mark.parametrize("sigma", [1, (0.5, 2)])
def test_there_is_a_risk_just_where_a_point_is_near(method, sigma):
    window = (0, 0, 30, 30)
    cases = pk.Points([5.1, 25], [5.2, 25], [500, 0], window)
    controls = pk.Points([9.3], [5.2], [500], window)
    risk = pk.relative_risk(cases, controls, sigma=sigma, shape=60, method=method, engine="native")
    (x, y), (sx, sy) = risk.grid.centres(), np.broadcast_to(sigma, 2)
    near = np.hypot((x[:, None] - [5.1, 9.3]) / sx, (y[:, None] - 5.2) / sy).min(axis=1) <= 3
    np.testing.assert_array_equal(np.isfinite(risk.values).ravel(), near)
    assert np.isnan(risk.at(25, 25))


@pytest.mark.parametrize(("relative", "values"), [(False, [0.2, 1]), (True, [0.25, np.inf])])
def test_a_districts_risk_is_that_among_its_points(relative, values):
    window = (0, 0, 30, 10)
    cases = pk.Points([2, 8, 15], [2, 8, 5], window=window)
    controls = pk.Points([5] * 8, [5] * 8, window=window)
    risk = pk.relative_risk(cases, controls, sigma=1, relative=relative, engine="native")
    found = pk.by_district(risk, [shapely.box(x, 0, x + 10, 10) for x in (0, 10, 20)]).to_frame()
    assert found[["cases", "controls"]].to_numpy().tolist() == [[2, 8], [1, 0], [0, 0]]
    np.testing.assert_array_equal(found["value"], [*values, np.nan])
