import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import shapely

import pykit as pk
from tests.spatial.patterns import SPATSTAT, assert_engines_agree, data_set, random_points, verdict

model = partial(pk.poisson_model, engine="native")
risk_of = partial(pk.relative_risk, sigma=0.15, shape=12, engine="native")


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_poisson_model_agrees_with_r(polygon):
    points = random_points(1, polygon=polygon)
    relief = pk.Surface.of(lambda x, y: np.sin(x / 4) + y / 9, points.window, shape=30)
    assert_engines_agree(pk.poisson_model, points)
    assert_engines_agree(pk.poisson_model, points, {"relief": relief, "x": "x"})


@pytest.mark.r
@pytest.mark.parametrize("terms", [[], ["x"]])
def test_a_model_in_a_rectangle_simulates_r_s_pattern(terms):
    theirs = SPATSTAT.call("simulated_from_model", name="redwood", trend=" + ".join(["1", *terms]))
    ours = model(data_set("redwood"), terms).simulate(seed=1)
    np.testing.assert_allclose([ours.x, ours.y], theirs, rtol=0, atol=1e-12)


def test_a_step_has_the_closed_form():
    points = pk.poisson_points(lambda x, y: np.where(x > 0.5, 300, 100), seed=1)
    east, west = (points.x > 0.5).sum(), (points.x <= 0.5).sum()
    fit = model(points, {"east": lambda x, y: x > 0.5})
    np.testing.assert_allclose(fit.coefficients, np.log([2 * west, east / west]))
    assert fit.std_errors["east"] == pytest.approx(np.sqrt(1 / east + 1 / west))
    assert fit.predict().mass == pytest.approx(len(points))
    assert model(points).anova(fit)["p_value"][1] < 1e-6
    assert "east" in repr(fit) and fit.plot().images and len(fit.simulate(seed=1)) > 100


def test_projected_coordinates_lose_no_digits():
    near = random_points(2)
    far = pk.Points(near.x + 5e6, near.y, window=(5e6, 0, 5e6 + 26, 20))
    slopes = [model(points, ["x"]).coefficients["x"] for points in (near, far)]
    assert slopes[1] == pytest.approx(slopes[0], rel=1e-6)


def test_bad_models_are_refused():
    points = random_points(3)
    with pytest.raises(pk.InputError, match="no value in"):
        model(points, {"z": pk.Surface.of(lambda x, y: x, pk.Window((0, 0, 9, 20)))})
    with pytest.raises(pk.InputError, match="follows from the others"):
        model(points, {"x": "x", "twice": lambda x, y: 2 * x})
    with pytest.raises(pk.InputError, match="all of its covariates"):
        model(points, ["x"]).anova(model(points, ["y"]))


def test_standard_errors_are_the_spread_over_labellings():
    points, random = pk.random_points(1500, seed=1), np.random.default_rng(0)
    labellings = random.random((150, 1500)) < 0.3
    risks = [risk_of(points.select(case), points.select(~case)) for case in labellings]
    spread = np.std([risk.values for risk in risks], axis=0)
    assert np.mean(risks[0].standard_errors().values / spread) == pytest.approx(1, abs=0.06)


def test_a_raised_risk_is_found_where_it_is():
    controls = pk.random_points(300, seed=1)
    extra = pk.random_points(40, (0, 0, 0.2, 0.2), seed=2)
    cases = pk.superimpose(pk.random_points(100, seed=3), extra)
    test = pk.risk_test(risk_of(cases, controls), simulations=39, seed=4, engine="native")
    assert test.p_value == test.adjusted[1, 1] == 1 / 40 and test.adjusted[8:, 8:].min() > 0.05
    assert (test.adjusted >= test.values).all()
    assert "39 relabellings" in repr(test) and test.plot(engine="native").collections


@pytest.mark.r
def test_risk_test_agrees_with_r():
    risk = risk_of(pk.random_points(40, seed=1), pk.random_points(60, seed=2))
    assert_engines_agree(pk.risk_test, risk, simulations=9, seed=1)


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_bands_and_the_effect_of_a_covariate_agree_with_r(polygon):
    points = random_points(4, polygon=polygon)
    frame = pk.Window((-1, -1, 28, 22) if polygon else (0, 0, 26, 20))
    relief = pk.Surface.of(lambda x, y: np.sin(x / 4) + x * y / 200, frame, shape=40)
    assert_engines_agree(pk.band_test, points, relief, 5)
    assert_engines_agree(pk.covariate_effect, points, relief, binned=True)
    assert_engines_agree(pk.covariate_effect, points, relief, binned=True, jitter=True, seed=1)
    assert_engines_agree(pk.covariate_effect, points, "y", sigma=1.5, binned=True)


def test_bands_and_the_exact_effect_print_and_plot():
    height = pk.Surface.of(lambda x, y: x, pk.Window((0, 0, 1, 1)), shape=50)
    points = pk.poisson_points(2000 * height, seed=1)
    bands = pk.band_test(points, height, [0, 0.5, 1], engine="native")
    assert bands.counts.tolist() == [(points.x < 0.5).sum(), (points.x > 0.5).sum()]
    exact, binned = (pk.covariate_effect(points, height, binned=b, engine="native") for b in (0, 1))
    np.testing.assert_allclose(exact.values, binned.values, rtol=2e-3)
    assert all("native" in repr(each) and each.plot().has_data() for each in (bands, exact))


THIRDS = {
    name: shapely.box(left, -9, left + 10, 30)
    for name, left in zip("wme", (-1, 9, 19), strict=True)
}


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_districts_and_types_agree_with_r(polygon):
    points = random_points(5, polygon=polygon)
    assert_engines_agree(pk.district_test, points, THIRDS)
    typed = points.with_marks(np.resize(list("abbc"), len(points)))
    assert_engines_agree(
        pk.poisson_model, typed, {"marks": "marks", "y": "y", "marks:y": ("marks", "y")}
    )


def test_a_factor_gives_each_level_its_own_intensity():
    points = pk.random_points(300, seed=1).with_marks(np.resize(list("abb"), 300))
    halves = {"west": shapely.box(0, 0, 0.5, 1), "east": shapely.box(0.5, 0, 1, 1)}
    test, fit = pk.district_test(points, halves), model(points, {"side": halves})
    assert test.counts.tolist() == [(points.x < 0.5).sum(), (points.x > 0.5).sum()]
    np.testing.assert_allclose(fit.at([0.1, 0.9], 0.5), 2 * test.counts)
    assert "sideeast" in fit.coefficients and "west" in repr(test) and test.plot().has_data()
    typed = model(points, ["marks"])
    np.testing.assert_allclose(
        [typed.at(0, 0, kind)[0] for kind in ("a", "b", None)], [100, 200, 300]
    )
    assert list(typed.simulate(seed=1).marks.categories) == ["a", "b"]
    assert typed.anova(model(points, ["marks", "x", "marks:x"]))["df"][1] == 2


def test_bad_factors_are_refused():
    points = random_points(3)
    with pytest.raises(pk.InputError, match="overlap"):
        pk.district_test(points, {**THIRDS, "all": shapely.box(0, 0, 26, 20)})
    with pytest.raises(pk.InputError, match="no point lies where sidee"):
        model(points.select(points.x < 19), {"side": THIRDS})
    with pytest.raises(pk.InputError, match="no point has 'w', the first level of side"):
        model(points.select(points.x > 9), {"side": THIRDS})
    with pytest.raises(pk.InputError, match="all points lie at one extreme of east"):
        model(points.select(points.x > 9), {"east": lambda x, y: x > 9})
    with pytest.raises(pk.InputError, match="no point lies in any of the districts"):
        pk.district_test(points.select(points.x > 19), {name: THIRDS[name] for name in "wm"})
    with pytest.raises(pk.InputError, match="breaks must ascend"):
        pk.band_test(points, pk.Surface.of(lambda x, y: x, points.window), [])
    with pytest.raises(pk.InputError, match="needs a type"):
        model(points, ["marks"])
    with pytest.raises(pk.InputError, match="not measurements"):
        model(points.with_marks(points.x), ["marks"])


@pytest.mark.r
def test_standard_errors_and_adaptive_bandwidths_agree_with_r():
    points, sides = random_points(6, polygon=True), ("native", "r")
    kinds = points.split(np.arange(len(points)) % 2).values()
    for method in ("exact", "binned"):
        risks = (
            pk.relative_risk(*kinds, sigma=2, shape=20, method=method, engine=e) for e in sides
        )
        np.testing.assert_allclose(*(risk.standard_errors().values for risk in risks), rtol=1e-9)
    sigmas = (pk.abramson_sigmas(points, 2, method="binned", engine=e) for e in sides)
    np.testing.assert_allclose(*sigmas, rtol=1e-9)


def test_a_model_s_memory_is_linear_in_the_points():
    def peak(count):
        points = pk.random_points(count, seed=1)
        model(points, ["x", "y"])
        tracemalloc.start()
        model(points, ["x", "y"])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20_000) < 4.5 * peak(5_000)


@pytest.mark.r
def test_both_engines_fit_projected_coordinates():
    near = random_points(2)
    far = pk.Points(near.x + 5e6, near.y, window=(5e6, 0, 5e6 + 26, 20))
    assert_engines_agree(pk.poisson_model, far, ["x", "y"])


@pytest.mark.r
def test_only_ppm_s_rounding_of_collinear_covariates_is_excused():
    trees, height = data_set("bei"), pk.r.run("spatstat.data::bei.extra$elev")
    ours = model(trees, {"z": height, "square": height**2})
    code = "sqrt(diag(vcov(spatstat.model::ppm.ppp(X, ~ z + I(z^2), covariates = list(z = z)))))"
    errors = np.asarray(pk.r.run(code, X=trees, z=height))
    assert verdict(ours, std_errors=errors) != "different"
    errors = ours.std_errors.to_numpy() * (1 + 1e-8)  # as far off as R is with the slope added
    assert verdict(ours, std_errors=errors) == "known-defect"
    assert verdict(ours, std_errors=errors * 1.0001) == "different"
    wrong = replace(ours, covariance=ours.covariance * 1.000001)
    assert verdict(wrong, std_errors=errors) == "different"
