import numpy as np
import pytest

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
