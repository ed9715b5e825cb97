import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import pykit as pk
from pykit.report.figures import to_png
from tests.cluster.medoids_support import JUDGE, KINDS, mixed_frame, synthetic

METHODS = [
    *((method, None) for method in ("average", "single", "complete", "ward", "weighted")),
    ("flexible", 0.625),
    ("flexible", [0.5, 0.6, -0.1, 0.2]),
    ("gaverage", None),
    ("gaverage", [1.2, 1.1, -0.15]),
]


def assert_is_rs(tree, theirs):
    assert (tree.merge == theirs["merge"]).all()
    assert (tree.order + 1 == theirs["order"]).all()
    assert (tree.banner == theirs["height"]).all()
    assert tree.coefficient == pytest.approx(theirs["coefficient"][0], rel=1e-12)


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("method", "terms"), METHODS)
def test_agnes_is_rs_to_the_bit(kind, method, terms):
    for seed in range(20):
        X, _, metric = synthetic(kind, seed, rows=2 + seed if seed < 4 else None)
        tree = pk.agnes(X, method=method, metric=metric, coefficients=terms)
        terms = None if terms is None else np.ravel(terms)
        assert_is_rs(tree, JUDGE.call("banner", x=X, metric=metric, method=method, terms=terms))


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_diana_is_rs_to_the_bit(kind):
    for seed in range(100):
        X, _, metric = synthetic(kind, seed, rows={0: 700, 1: 2, 2: 3}.get(seed))
        assert_is_rs(pk.diana(X, metric=metric), JUDGE.call("banner", x=X, metric=metric))


@pytest.mark.r
@pytest.mark.parametrize("grow", [pk.agnes, pk.diana])
def test_the_engines_agree_on_mixed_types(grow):
    pk.crosscheck(grow, mixed_frame(1), metric="gower").assert_agrees()


@pytest.mark.r
def test_cophenetic_distances_are_rs():
    X = synthetic("likert", 3)[0]
    for tree in (pk.hclust(X, method="centroid"), pk.agnes(X), pk.diana(X), pk.hclust(X[:2])):
        assert pk.crosscheck(pk.cophenetic, tree).verdict == "identical"


def test_cophenetic_distances_are_scipys_and_keep_the_names():
    X = pd.DataFrame(synthetic("continuous", 1, rows=1100)[0]).rename("row {}".format)
    tree = pk.hclust(X, method="average")
    found = pk.cophenetic(tree)
    assert (found.values == hierarchy.cophenet(tree.to_linkage())).all()
    assert found.index.equals(X.index)


@pytest.mark.parametrize(("ours", "hclusts"), [("ward", "ward.D2"), ("weighted", "mcquitty")])
def test_without_ties_agnes_grows_hclusts_tree(ours, hclusts):
    X = synthetic("continuous", 5)[0]
    tree, other = pk.agnes(X, method=ours), pk.hclust(X, method=hclusts)
    assert tree.heights == pytest.approx(other.heights)
    assert (tree.cut(6) == other.cut(6)).all()


def test_each_split_of_diana_is_at_its_clusters_diameter():
    X = synthetic("continuous", 2)[0]
    tree, square = pk.diana(X), pk.distance(X).square()
    for k in range(1, 9):
        groups = tree.cut(k)
        assert tree.heights[-k] == square[groups == groups[:, None]].max()


@pytest.mark.parametrize("grow", [pk.agnes, pk.diana])
def test_identical_rows_have_no_coefficient(grow):
    tree = grow(np.ones((5, 2)))
    assert not tree.heights.any()
    assert np.isnan(tree.coefficient)
    assert to_png(tree.plot_banner().figure)


def test_it_prints_and_plots():
    tree = pk.diana(pd.Series([1, 2, 10, 12, 30], list("abcde")))
    assert "by division" in repr(tree)
    assert "Divisive coefficient 0.7586" in repr(tree)
    assert [text.get_text() for text in tree.plot(2).get_xticklabels()] == list("abcde")
    assert (tree.plot_banner().patches[0].get_data().values == [1, 11, 2, 29]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: pk.agnes(X, method="flexible"), "needs coefficients"),
        (lambda X: pk.agnes(X, coefficients=0.5), "coefficients need method"),
        (lambda X: pk.agnes(X, method="flexible", coefficients=[1, 2]), "1, 3 or 4 numbers"),
        (lambda X: pk.agnes(X, method="flexible", coefficients=[1e200] * 3), "overflow"),
        (lambda X: pk.diana(X[:1]), "2 rows or more"),
        (pk.cophenetic, "must come from hclust"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(pk.InputError, match=message):
        call(synthetic("continuous", 1)[0])
