import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.quantiles import weighted_quantile


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 4)), min_size=1), st.integers(0, 16))
def test_a_whole_weight_counts_as_that_many_copies(pairs, sixteenths):
    values, weights = np.array([*pairs, (0, 1)]).T
    copies = np.quantile(np.repeat(values, weights), sixteenths / 16, method="inverted_cdf")
    assert weighted_quantile(values, sixteenths / 16, weights) == copies
