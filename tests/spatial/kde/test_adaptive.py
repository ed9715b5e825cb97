from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

import pykit as pk
from tests.spatial.patterns import assert_close, assert_engines_agree, random_points, verdict


def test_each_point_has_a_kernel_of_its_own():
    points = random_points(1, 80, polygon=True, weighted=True)
    surface = pk.adaptive_kde(points, sigma=1.5, shape=20, engine="native")
    x, y = points.window.centres(surface.grid)
    squares, variances = (
        (x[:, None] - points.x) ** 2 + (y[:, None] - points.y) ** 2,
        surface.sigmas**2,
    )
    direct = np.exp(-squares / (2 * variances)) / (2 * np.pi * variances) @ points.weights
    assert_close(surface.values[np.isfinite(surface.values)], direct)


def test_diggle_s_correction_keeps_the_mass():
    surface = pk.adaptive_kde(random_points(2), sigma=2, groups=8, edge="diggle", engine="native")
    assert surface.mass == pytest.approx(300, rel=1e-3) and len(set(surface.sigmas)) == 8


@pytest.mark.r
@pytest.mark.parametrize("polygon", [False, True])
def test_adaptive_and_smoothed_marks_agree_with_r(polygon):
    points = random_points(3, 90, polygon=polygon)
    assert_engines_agree(pk.adaptive_kde, points, groups=3, shape=20)
    assert_engines_agree(pk.adaptive_kde, points, groups=3, edge="uniform", method="binned")
    assert_engines_agree(pk.smooth_marks, points.with_marks(points.x - 20), shape=20)


@pytest.mark.parametrize("sigma", [0.02, 1, (0.5, 1.5)])
@pytest.mark.parametrize("method", ["exact", "binned"])
def test_smoothed_marks_are_the_kernel_mean_even_far_from_the_points(method, sigma):
    random = np.random.default_rng(1)
    (x, y), (weights, marks) = random.integers(0, 9, (2, 40)) + 0.5, random.random((2, 40))
    weights[:5] = 0
    points = pk.Points(x, y, weights, (0, 0, 60, 20), marks=marks)
    means = pk.smooth_marks(points, sigma=sigma, cell=1, method=method, engine="native")
    cells, places = (np.transpose(xy) / sigma for xy in (means.grid.centres(), (x[5:], y[5:])))
    shares = softmax(np.log(weights[5:]) - cdist(cells, places, "sqeuclidean") / 2, axis=1)
    assert_close(means.values.ravel(), shares @ marks[5:])


def test_smoothed_marks_are_missing_beyond_a_compact_kernel():
    points = pk.Points([1, 2], [1, 1], marks=[5, 5], window=(0, 0, 40, 2))
    values = pk.smooth_marks(points, kernel="quartic", sigma=1, cell=2, engine="native").values[0]
    assert values[0] == 5 and np.isnan(values[-1])


@pytest.mark.r
def test_only_r_s_noise_far_from_the_points_is_excused():
    points = pk.Points(*np.random.default_rng(1).random((2, 30)), window=(0, 0, 5, 5))
    points = points.with_marks(points.x)
    ours = pk.smooth_marks(points, sigma=0.1, method="binned", engine="native")
    code = "suppressWarnings(spatstat.explore::Smooth(X, 0.1))$v"
    theirs = np.asarray(pk.r.run(code, X=points))
    assert verdict(ours, values=theirs) == "known-defect"
    assert verdict(ours, values=theirs * 1.001) == "different"
    assert verdict(replace(ours, values=ours.values + ours.far.mask), values=theirs) == "different"


@pytest.mark.r
def test_the_bandwidth_for_marks_is_r_s():
    points = random_points(2, 60).select(np.r_[:50, :4])
    marked = points.with_marks(np.sin(points.x / 3) + np.resize([0, 0.3, -0.2], len(points)))
    ours, theirs = (pk.smooth_marks(marked, shape=8, engine=name) for name in ("native", "r"))
    assert ours.settings["sigma"] == pytest.approx(theirs.settings["sigma"], rel=1e-12)
