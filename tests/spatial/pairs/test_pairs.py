import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pykit as pk
from tests.spatial.patterns import assert_close, assert_engines_agree, data_set, random_points


def patterns():
    pines = data_set("swedishpines")
    return [random_points(1, 120), random_points(2, polygon=True), pines.select(np.r_[:71, :5])]


@pytest.mark.r
def test_inhomogeneous_and_cross_k_agree_with_r():
    for points in patterns():
        every = None if points.window.is_rectangle else ["isotropic", "translation", "border"]
        assert_engines_agree(pk.inhomogeneous_k, points, correction=every)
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
