import numpy as np
import pytest
from scipy.stats import norm

import pykit as pk
from tests.spatial.patterns import assert_engines_agree, verdict


@pytest.mark.r
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_r(seed):
    random = np.random.default_rng(seed)
    values = random.standard_t(3, 200) if seed % 2 else random.uniform(size=90)
    assert_engines_agree(pk.ks_kde_1d, values)
    assert pk.crosscheck(pk.ks_kde_1d, values, 0.2 + seed / 100, binned=True).ok


def test_only_a_shift_by_one_node_is_excused():
    density = pk.ks_kde_1d([0, 1, 5], 0.5, binned=True, engine="native")
    assert verdict(density, values=np.roll(density.values, 1)) == "known-defect"
    assert verdict(density, values=np.roll(density.values, 2)) == "different"
    assert density.values.sum() * np.diff(density.x)[0] == pytest.approx(1, abs=1e-3)
    assert density.plot().lines


@pytest.mark.parametrize("offset", [0, 1e9])
def test_many_values_give_the_direct_sum_far_into_the_tails(offset):
    values = offset + np.append(np.random.default_rng(1).normal(size=5000), 30)
    x = offset + np.linspace(-9, 36, 200)
    direct = norm.pdf(x[:, None], values, 0.4).mean(axis=1)
    np.testing.assert_allclose(pk.ks_kde_1d(values, 0.4, engine="native").at(x), direct, rtol=1e-11)


@pytest.mark.parametrize("engine", ["auto", "native"])
def test_values_with_no_spread_need_a_bandwidth(engine):
    with pytest.raises(pk.InputError, match=r"^the values are all 3, .*give h"):
        pk.ks_kde_1d([3] * 9, engine=engine)
    with pytest.raises(pk.InputError, match="middle half of the values are all 3"):
        pk.ks_kde_1d([3] * 9 + [4], engine=engine)
    assert pk.ks_kde_1d([3] * 9, 1, engine=engine).at([3]) == pytest.approx(norm.pdf(0))
