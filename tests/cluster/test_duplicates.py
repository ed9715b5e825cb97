import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pykit.cluster.duplicates import distinct_rows

VALUES = st.sampled_from([0.0, -0.0, 1.0, -1.0, np.nan, -np.nan, 1 + 2**-52])


@given(arrays(float, st.tuples(st.integers(0, 60), st.integers(1, 3)), elements=VALUES))
def test_rows_are_grouped_in_order_of_first_appearance(values):
    groups = {}
    for number, row in enumerate(values):
        groups.setdefault(repr((row + 0.0).tolist()), []).append(number)
    found = distinct_rows(values)
    members = [np.flatnonzero(found.inverse == group).tolist() for group in range(len(found))]
    assert members == list(groups.values())
    assert found.first.tolist() == [rows[0] for rows in members]
    assert found.last.tolist() == [rows[-1] for rows in members]
    assert found.counts.tolist() == found.totals(None).tolist() == list(map(len, members))
