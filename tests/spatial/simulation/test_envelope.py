from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.core.spelling import original
from pykit.spatial.simulation.trials import Trials
from tests.spatial.patterns import assert_close, assert_engines_agree, data_set, random_points

FEW = {"simulations": 5, "seed": 1}


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_envelopes_and_tests_are_r_s_own(polygon):
    points = random_points(2, 100 + 50 * polygon, polygon=polygon)
    typed = points.with_marks(np.resize(list("abb"), len(points)))
    assert_engines_agree(pk.envelope, points, **FEW)
    assert_engines_agree(
        pk.envelope, points, pk.g_function, simultaneous=True, null="uniform", **FEW
    )
    assert_engines_agree(pk.envelope, typed, pk.cross_k, rank=2, **FEW)
    assert_engines_agree(pk.envelope, typed, pk.cross_l, null="relabel", simultaneous=True, **FEW)
    assert_engines_agree(pk.deviation_test, points, pk.g_function, interval=(0.1, 1), **FEW)
    assert_engines_agree(
        pk.deviation_test, typed, pk.cross_l, null="relabel", statistic="mad", **FEW
    )


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_envelopes_of_the_other_functions_are_r_s_own(polygon):
    points = random_points(2, 150, polygon=polygon)
    trend = pk.Surface.of(lambda x, y: 0.1 + x / 50, pk.Window((-1, -1, 28, 22)))
    assert_engines_agree(
        pk.envelope, points, pk.pair_correlation, sigma=0.3, near_zero="convolution", **FEW
    )
    assert_engines_agree(pk.envelope, points, pk.f_function, swept=True, **FEW)
    for given in ({"sigma": 4}, {"intensity": trend}):
        assert_engines_agree(
            pk.envelope, points, pk.inhomogeneous_l, edge_raster=True, **given, **FEW
        )


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_both_engines_draw_the_same_patterns_and_leave_the_same_stream(polygon):
    points = random_points(1, polygon=polygon)
    surface = pk.kde(points, sigma=2, shape=12, engine="native")

    def drawn(engine):
        given = {"seed": pk.RandomStream(1), "engine": engine}
        patterns = [
            pk.random_points(40, points, **given),
            pk.random_points(40, density=surface, **given),
            pk.poisson_points(0.2, points, **given),
            pk.poisson_points(surface, **given),
        ]
        marks = pk.relabel(points.with_marks(points.x), **given).marks
        return np.concatenate([*(each.x for each in patterns), patterns[-1].y, marks])

    np.testing.assert_allclose(drawn("native"), drawn("r"), rtol=0, atol=1e-11)


def test_the_test_rejects_at_its_level():
    stream = pk.RandomStream(1)
    options = {"simulations": 4, "null": "uniform", "seed": stream, "engine": "native"}
    patterns = (pk.random_points(15, seed=stream) for _ in range(150))
    p = np.array([pk.deviation_test(each, **options).p_value for each in patterns])
    assert (p == 0.2).mean() == pytest.approx(0.2, abs=0.09)


def test_threads_do_not_change_the_result(monkeypatch):
    def upper(threads):
        monkeypatch.setenv("PYKIT_THREADS", threads)
        return pk.envelope(random_points(3, 40), **FEW, engine="native").upper

    np.testing.assert_array_equal(upper("1"), upper("3"))


def test_an_envelope_in_degrees_prints_and_plots():
    degrees = np.random.default_rng(0).normal((121.4, 31.2), 0.01, (60, 2))
    band = pk.envelope(pk.Points.from_lonlat(*degrees.T), pk.ripley_l, **FEW, engine="native")
    assert band.r[-1] > 500 and (band.observed > band.upper).mean() > 0.5
    assert "Pointwise envelope of L" in repr(band) and band.plot().collections


def test_bad_input_is_named():
    points = random_points(3, 40)
    with pytest.raises(pk.InputError, match="rank"):
        pk.envelope(points, simulations=5, rank=3)
    with pytest.raises(pk.InputError, match="marks"):
        pk.envelope(points, null="relabel", engine="native")
    with pytest.raises(pk.InputError, match="0 or more"):
        pk.poisson_points(lambda x, y: 100 * (x - 0.5), seed=1)


@pytest.mark.r
@pytest.mark.parametrize("method", [pk.envelope, pk.deviation_test])
def test_missed_crossings_in_the_curves_are_a_known_defect_and_excuse_nothing_else(method):
    points = data_set("chorley").with_marks(np.resize(list("ab"), 1036))
    check = pk.crosscheck(method, points, pk.cross_l, null="relabel", simulations=3, seed=1, rmax=2)
    assert check.verdict == "known-defect"
    ours, theirs = check.results["native"], check.results["r"]
    name = "upper" if method is pk.envelope else "statistic"
    ours_off, theirs_off = (replace(x, **{name: getattr(x, name) * 1.001}) for x in (ours, theirs))
    assert ours_off.known_defect(theirs.quantities()) is None
    assert ours.known_defect(theirs_off.quantities()) is None


@pytest.mark.parametrize("null", ["poisson", "relabel"])
@pytest.mark.parametrize("polygon", [False, True])
@pytest.mark.parametrize(
    ("function", "corrections"),
    [
        (pk.ripley_l, "isotropic translation border none"),
        (pk.cross_l, "isotropic translation border modified_border none"),
        (pk.inhomogeneous_l, "isotropic translation border modified_border"),
        (pk.g_function, "kaplan_meier border hanisch none"),
        (pk.f_function, "kaplan_meier chiu_stoyan"),
        (pk.j_function, "border hanisch"),
    ],
)
def test_a_batch_gives_each_pattern_s_own_curve(function, corrections, polygon, null):
    drawn = random_points(2, 150, polygon=polygon)
    moved = drawn if polygon else pk.Points(drawn.x + 900, drawn.y, window=(900, 0, 926, 20))
    points = moved.select(np.arange(len(moved)) % 60).with_marks(np.resize(list("bca"), len(moved)))

    def curves(called, correction):
        return Trials(
            points, original(called), {"correction": correction}, null, 9, pk.RandomStream(1)
        )

    for correction in corrections.split():
        one_by_one = curves(lambda *given, **options: function(*given, **options), correction)
        assert_close(curves(function, correction).simulated(9), one_by_one.simulated(9), 1e-12)


@pytest.mark.r
def test_a_simulated_pattern_that_lacks_a_type_is_drawn_again():
    points = data_set("cells").with_marks(pd.Categorical(["b"] * 2 + ["a"] * 40))
    many = {"simulations": 19, "seed": 1}
    assert_engines_agree(pk.envelope, points, pk.cross_l, **many)
    assert pk.deviation_test(points, pk.cross_l, **many, engine="native").p_value == 0.15
    band = pk.envelope(points, pk.cross_l, null=pk.poisson_model(points, ["marks"]), **many)
    assert np.isfinite(band.upper).all()


@pytest.mark.r
@pytest.mark.parametrize("rank", [1, 2])
def test_curves_that_end_early_are_ranked_and_scored_as_in_r(rank):
    points, options = data_set("redwood"), {"swept": True, "simulations": 19, "seed": 1}
    assert_engines_agree(pk.envelope, points, pk.j_function, rank=rank, **options)
    statistic = ("dclf", "mad")[rank - 1]
    assert_engines_agree(pk.deviation_test, points, pk.j_function, statistic=statistic, **options)
    test = pk.deviation_test(points, pk.j_function, **options, engine="native")
    assert (round(test.statistic, 5), test.p_value) == (0.17503, 0.4)  # dclf.test's defaults


def test_a_band_that_too_few_points_leave_empty_says_why():
    points = pk.Points([0.1, 0.5, 0.6, 0.9], [0.2, 0.5, 0.6, 0.3], window=(0, 0, 1, 1))
    options = {"simulations": 19, "seed": 1, "engine": "native"}
    with pytest.warns(pk.PykitWarning, match="too few points"):
        pk.envelope(points, pk.ripley_l, **options)
    assert pk.deviation_test(points, pk.ripley_l, **options).p_value == 0.65  # as in R


def test_slips_in_a_simulation_are_named():
    points = pk.random_points(30, seed=1)
    with pytest.raises(pk.InputError, match=r"distances end at 0\.25"):
        pk.deviation_test(points, interval=(1, 2))
    with pytest.raises(pk.InputError, match="null model is of the rectangle"):
        pk.envelope(points, null=pk.poisson_model(random_points(1), engine="native"))
    with pytest.raises(TypeError, match=r"envelope\(\).*'nsim'.*'simulations'"):
        pk.envelope(points, nsim=19)
