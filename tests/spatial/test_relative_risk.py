import numpy as np
import pytest

import pykit as pk
from pykit.core.result import Quantity
from pykit.parity.verdicts import judge
from tests.spatial.patterns import SPATSTAT, assert_close, brute_force, data_set, random_points

pytestmark = pytest.mark.filterwarnings("ignore:.*limit of its search")


def cases_and_controls(name):
    points, second = data_set(name), SPATSTAT.call("describe", name=name)["kinds"] == 2
    return [points.with_locations(points.x[kind], points.y[kind]) for kind in (second, ~second)]


def test_the_ratio_is_right_far_into_the_tails_and_missing_beyond():
    random = np.random.default_rng(0)
    cases, controls = (
        pk.Points(random.normal(centre, 1, (2000, 2)), window=(0, 0, 30, 30)) for centre in (10, 11)
    )
    risk = pk.relative_risk(cases, controls, sigma=1, shape=40, engine="native")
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
        *cases_and_controls(name), method="binned", edge="uniform", engine="native", **options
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
    for values, verdict in ((theirs, "known-defect"), (theirs * 1.001, "different")):
        assert judge(ours, "r", {"values": Quantity(values)})[0].verdict == verdict
