import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.result import Quantity
from pykit.parity.verdicts import compare


def verdict(ours, theirs, kind="numbers"):
    (finding,) = compare({"q": Quantity(ours, kind)}, {"q": Quantity(theirs, kind)})
    return finding.verdict


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([1.0, np.nan, np.inf], [1.0, np.nan, np.inf], "identical"),
        ([1.0, 1e-12], [1.0, 0.0], "close"),
        ([1.0, 1e-8], [1.0, 0.0], "different"),
        ([1e-20, 2e-20], [1e-20, 3e-20], "different"),
        ([1e-30], [0.0], "different"),
        ([1.0, np.nan], [1.0, 0.0], "different"),
        ([1.0, np.inf], [1.0, -np.inf], "different"),
        ([np.inf, 1.0], [np.inf, 2.0], "different"),
        ([1.0, 1.0], [1.0], "different"),
    ],
)
def test_numbers_are_judged_against_the_peak(ours, theirs, expected):
    assert verdict(ours, theirs) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([0, 1, -1], [0, 1, -1], "identical"),
        ([1, 0, -1], [0, 1, -1], "relabelled"),
        ([0, -1, 1], [0, 1, -1], "different"),
        ([0, 0, 0], [0, 0, 1], "different"),
        ([0, 0, 1], [0, 0, 0], "different"),
    ],
)
def test_labels_may_be_renumbered_but_not_merged_split_or_taken_for_noise(ours, theirs, expected):
    assert verdict(ours, theirs, "labels") == expected


@given(st.permutations(range(4)), st.lists(st.integers(0, 3), max_size=20))
def test_rows_by_cluster_follow_a_renumbering(order, more):
    labels, centres = np.array([0, 1, 2, 3, *more]), np.arange(8.0).reshape(4, 2)

    def quantities(labels, centres):
        return {"labels": Quantity(labels, "labels"), "centres": Quantity(centres, by_cluster=True)}

    ours = quantities(np.array(order)[labels], centres[np.argsort(order)])
    labelled, centred = compare(ours, quantities(labels, centres))
    assert labelled.verdict in ("identical", "relabelled")
    assert centred.verdict == "identical"


def test_a_quantity_that_one_engine_lacks_is_a_difference():
    assert compare({}, {"q": Quantity(1.0)})[0].verdict == "different"
