import numpy as np
import pytest

import pykit as pk
from tests.spatial.patterns import assert_engines_agree, random_points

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
def test_points_from_a_surface_are_r_s_own():
    surface = pk.kde(random_points(1, polygon=True), sigma=2, shape=12, engine="native")
    theirs = pk.r.run("set.seed(1); spatstat.random::rpoint(40, surface)$y", surface=surface)
    np.testing.assert_allclose(pk.random_points(40, density=surface, seed=1).y, theirs, rtol=1e-12)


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
