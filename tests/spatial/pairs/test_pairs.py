from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pykit as pk
from pykit.spatial.summaries.missed_crossings import k_from_arcs
from tests.spatial.patterns import (
    AWKWARD,
    assert_close,
    assert_engines_agree,
    awkward,
    data_set,
    random_points,
)


def patterns():
    pines = data_set("swedishpines")
    return [random_points(1, 120), random_points(2, polygon=True), pines.select(np.r_[:71, :5])]


@pytest.mark.r
def test_inhomogeneous_and_cross_k_agree_with_r():
    for points in patterns():
        assert_engines_agree(pk.inhomogeneous_k, points, edge_raster=True)
        assert_engines_agree(pk.cross_l, points.with_marks(np.resize(list("abb"), len(points))))


@pytest.mark.r
def test_pair_correlation_agrees_with_r():
    for points in patterns():
        assert_engines_agree(pk.pair_correlation, points)
        assert_engines_agree(pk.pair_correlation, points, binned=True, near_zero="convolution")
    assert_engines_agree(pk.pair_correlation, patterns()[0], binned=True)


def test_pair_correlation_is_the_kernel_sum():
    points = random_points(3, 200)
    g = pk.pair_correlation(points, correction="none", near_zero="none", sigma=0.2, engine="native")
    h, gaps = 0.2 * 5**0.5, pdist(np.c_[points.x, points.y])
    sums = [np.maximum(1 - ((r - gaps) / h) ** 2, 0).sum() * 1.5 / h for r in g.r[1:]]
    assert_close(g.values[1:], sums / (2 * np.pi * g.r[1:]) * 26 * 20 / (200 * 199))


def test_under_a_constant_intensity_it_is_ripley_s_k():
    points = random_points(4, polygon=True)
    plain, n = pk.ripley_k(points, engine="native"), len(points)
    weighted = pk.inhomogeneous_k(points, points.intensity, engine="native")
    assert_close(weighted.isotropic, plain.isotropic * (n - 1) / n)


def test_bad_input_is_named():
    points = random_points(5, 20)
    with pytest.raises(pk.InputError, match="above 0 at every point"):
        pk.inhomogeneous_k(points, lambda x, y: x - 10)
    with pytest.raises(pk.InputError, match="no point is of the type 'c'"):
        pk.cross_k(points.with_marks(np.resize(list("ab"), len(points))), "c")


@pytest.mark.parametrize("name", AWKWARD)
def test_every_pair_is_counted_however_the_points_lie(name):
    points, r = awkward(name), np.array([0, 1e-5, 0.0123, 0.0456, 0.21])
    n, gaps = len(points), pdist(np.c_[points.x, points.y])
    k = pk.ripley_k(points, r=r, correction="none", engine="native").values
    pairs = k * n * (n - 1) / 2 / points.window.area
    np.testing.assert_allclose(pairs[1:], [(gaps < each).sum() for each in r[1:]])


@pytest.mark.parametrize("rmax", [4.0, 11.0])
def test_the_isotropic_weights_in_a_rectangle_are_the_arcs(rmax):
    points, r = random_points(6, 150), rmax * np.linspace(0, 1, 9) ** 2
    assert_close(pk.ripley_k(points, r=r, engine="native").isotropic, k_from_arcs(points, r), 1e-12)


@pytest.mark.r
def test_missed_crossings_are_a_known_defect_of_the_weighted_functions_too():
    points = data_set("chorley").with_marks(np.resize(list("ab"), 1036))
    trend = {"intensity": points.x / 400, "correction": "isotropic"}
    for method, options in [(pk.cross_k, {}), (pk.inhomogeneous_l, trend)]:
        check = pk.crosscheck(method, points, rmax=2, **options)
        assert check.verdict == "known-defect"
        ours, theirs = check.results["native"], check.results["r"].quantities()
        assert replace(ours, isotropic=ours.isotropic * 1.001).known_defect(theirs) is None


@pytest.mark.r
@pytest.mark.parametrize("options", [{}, {"binned": True, "near_zero": "jones_foster"}])
def test_missed_crossings_are_a_known_defect_of_the_pair_correlation(options):
    check = pk.crosscheck(pk.pair_correlation, data_set("chorley"), rmax=1.5, **options)
    assert check.verdict == "known-defect"
    ours, theirs = check.results["native"], check.results["r"]
    assert replace(ours, isotropic=ours.isotropic * 1.001).known_defect(theirs.quantities()) is None
    assert (
        ours.known_defect(replace(theirs, isotropic=theirs.isotropic * 1.001).quantities()) is None
    )
