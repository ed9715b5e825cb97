from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.result import Excuse, Quantity, Result
from pykit.parity.verdicts import judge, judge_quantities, worst


def verdict(ours, theirs, kind="numbers"):
    (finding,) = judge_quantities({"q": Quantity(ours, kind)}, {"q": Quantity(theirs, kind)})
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
def test_a_surface_is_judged_against_its_peak(ours, theirs, expected):
    assert verdict(ours, theirs, "surface") == expected


def test_other_numbers_are_each_judged_against_themselves():
    assert verdict([1.0, 1e-12], [1.0, 2e-12]) == "different"
    assert verdict([1e-30], [0.0]) == "different"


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
    labelled, centred = judge_quantities(ours, quantities(labels, centres))
    assert labelled.verdict in ("identical", "relabelled")
    assert centred.verdict == "identical"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Excused(Result):
    """Claims a tie for its medoids, whatever the other engine gave."""

    def headline(self):
        return ""

    def to_frame(self):
        raise NotImplementedError

    def quantities(self):
        return {"medoids": Quantity([0, 2], "exact"), "labels": Quantity([0, 0, 1, 1], "labels")}

    def excuse(self, engine, theirs):
        return Excuse("tie", "equal objectives", covers=["medoids"])


def verdicts(engine="sklearn-extra", **theirs):
    ours = Excused(engine="native", versions={}, settings={})
    found = judge(ours, engine, {name: Quantity(values) for name, values in theirs.items()})
    return {finding.quantity: finding.verdict for finding in found}


def test_an_excuse_covers_only_its_own_quantities():
    assert verdicts(medoids=[1, 2], labels=[0, 0, 1, 1]) == {
        "medoids": "tie",
        "labels": "identical",
    }
    assert verdicts(medoids=[1, 2], labels=[0, 1, 0, 1])["labels"] == "different"


def test_a_tie_never_excuses_native_against_r():
    assert verdicts("r", medoids=[1, 2], labels=[0, 0, 1, 1])["medoids"] == "different"


def test_a_quantity_that_either_engine_leaves_out_is_a_difference_with_no_excuse():
    assert verdicts(labels=[0, 0, 1, 1]) == {"labels": "identical", "medoids": "different"}
    assert verdicts(medoids=[0, 2], labels=[0, 0, 1, 1], more=1)["more"] == "different"
    assert worst([]) == "different"
