import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster import hierarchy

import pykit as pk
from pykit.cluster.distance.metrics import Space
from pykit.cluster.hclust.native import LINKAGES
from pykit.report.figures import to_png
from tests.cluster.medoids_support import JUDGE, KINDS, mixed_frame, synthetic


def assert_is_rs(tree, theirs):
    assert (tree.merge == theirs["merge"]).all()
    assert (tree.order + 1 == theirs["order"]).all()
    assert (tree.heights == theirs["height"]).all()


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", LINKAGES)
def test_trees_and_cuts_are_rs_on_200_data_sets(kind, method):
    for seed in range(200):
        X, k, metric = synthetic(kind, seed)
        members = np.random.default_rng(seed).uniform(0.5, 4, len(X)) if seed % 9 == 0 else None
        tree = pk.hclust(X, method=method, metric=metric, members=members)
        theirs = JUDGE.call("tree", x=X, method=method, metric=metric, k=k, members=members)
        assert_is_rs(tree, theirs)
        assert (tree.cut(k) + 1 == theirs["cut"]).all(), seed


@pytest.mark.r
@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("kind", ["continuous", "likert"])
def test_larger_trees_are_rs(kind, method):
    X = synthetic(kind, 3, rows=1200)[0]
    assert_is_rs(pk.hclust(X, method=method), JUDGE.call("tree", x=X, method=method))


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_wards_centroids_give_rs_tree(kind, monkeypatch):
    monkeypatch.setattr("pykit.cluster.hclust.native.CENTROID_ROWS", 2)
    for seed in range(150):
        # Few rows have few ties, which are then the easiest to miss.
        X = synthetic(kind, seed, rows=2 + seed % 30 if seed else 2500)[0] + 5e6 * (seed % 4 == 1)
        weights = np.random.default_rng(seed).integers(1, 4, len(X)) if seed % 3 == 2 else None
        check = pk.crosscheck(pk.hclust, X, method="ward.D2", weights=weights)
        assert check.ok and check.table["error"].max() < 1e-13, (seed, check)


def tied_rows(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(8, 60) if seed % 10 else 700
    answers = random.integers(0, 3, (rows, random.integers(1, 9)))
    lattice = np.array(list(itertools.product(range(9), repeat=3)))[:rows]
    X = [answers, answers / 10 + 5000, random.permutation(lattice) / 3][seed % 3]
    return np.vstack([X, X[:1]])


@pytest.mark.r
def test_ward_needs_no_matrix_to_break_ties_as_r_does(monkeypatch):
    monkeypatch.setattr("pykit.cluster.hclust.native.CENTROID_ROWS", 2)
    monkeypatch.delattr(Space, "condensed")
    for X in map(tied_rows, range(200)):
        assert_is_rs(pk.hclust(X, method="ward.D2"), JUDGE.call("tree", x=X, method="ward.D2"))


@pytest.mark.parametrize("case", ["weights", "outlier", "tiny", "light row"])
def test_wards_centroids_give_the_matrixs_tree(case, monkeypatch):
    X = tied_rows(10).astype(float)
    weights = np.random.default_rng(0).choice([0.1, 0.3], len(X))
    X[5] += 1e13 * (case == "outlier")
    X = (X - 5000) * 1e-160 if case == "tiny" else X
    weights[3] = 1e-12 if case == "light row" else 0.1
    by_matrix = pk.hclust(X, method="ward.D2", weights=weights)
    monkeypatch.setattr("pykit.cluster.hclust.native.CENTROID_ROWS", 2)
    tree = pk.hclust(X, method="ward.D2", weights=weights)
    assert (tree.merge == by_matrix.merge).all() and (tree.heights == by_matrix.heights).all()


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_single_linkage_notices_a_lone_tie(kind):
    for seed in range(150):
        X = synthetic(kind, seed, rows=2 + seed % 9 if seed else 400)[0]
        if not seed:
            X[-2:] = X[:2]
        assert_is_rs(pk.hclust(X, method="single"), JUDGE.call("tree", x=X, method="single"))


@pytest.mark.r
@pytest.mark.parametrize("kind", ["continuous", "likert"])
def test_cuts_by_height_are_cutrees(kind):
    X = synthetic(kind, 5)[0]
    tree = pk.hclust(X)
    heights = np.concatenate([[-1, 0, 1e3], tree.heights[::7], tree.heights[::9] + 0.01])
    ours = np.column_stack([tree.cut(height=height) for height in heights])
    assert (ours + 1 == JUDGE.call("cut_at", x=X, method="complete", heights=heights)).all()


@pytest.mark.parametrize(
    ("method", "scipy_name"),
    [("ward.D2", "ward"), ("mcquitty", "weighted"), ("single", "single"), ("average", "average")],
)
def test_scipy_agrees_where_nothing_ties(method, scipy_name):
    X = synthetic("continuous", 0)[0]
    ours, theirs = pk.hclust(X, method=method).to_linkage(), hierarchy.linkage(X, scipy_name)
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)


@given(
    arrays(np.int64, st.tuples(st.integers(2, 25), st.just(2)), elements=st.integers(0, 2)),
    st.sampled_from(LINKAGES),
)
def test_duplicate_rows_still_give_exactly_k_nested_groups(X, method):
    tree = pk.hclust(X, method=method)
    coarser = np.zeros(len(X))
    for k in range(1, len(X) + 1):
        groups = tree.cut(k)
        assert pd.unique(groups).tolist() == list(range(k))
        assert len(set(zip(groups, coarser, strict=True))) == k
        assert np.count_nonzero(np.diff(groups[tree.order])) == k - 1
        coarser = groups


@pytest.mark.parametrize("method", LINKAGES[:6])
def test_whole_weights_are_repeated_rows(method):
    X = synthetic("continuous", 1)[0]
    counts = np.random.default_rng(1).integers(1, 4, len(X))
    tree = pk.hclust(X, method=method, weights=counts)
    repeated = pk.hclust(X.repeat(counts, axis=0), method=method)
    np.testing.assert_allclose(tree.heights, repeated.heights[1 - len(X) :], rtol=1e-10)
    assert (tree.cut(5).repeat(counts) == repeated.cut(5)).all()


@pytest.mark.r
@pytest.mark.parametrize("method", ["ward.D", "ward.D2", "average", "single"])
def test_crosscheck_with_gower_weights_and_a_distance(method):
    frame = mixed_frame(1)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(frame))
    check = pk.crosscheck(pk.hclust, frame, method=method, metric="gower", weights=weights)
    assert check.verdict == "identical"
    distance = pk.distance(frame, metric="gower")
    assert pk.crosscheck(pk.hclust, distance, method=method).verdict == "identical"
    assert pk.crosscheck(pk.hclust, [1, 2], method=method).verdict == "identical"


def test_given_distances_are_left_as_they_were():
    distances = np.array([1.0, 4.0, 2.0])
    assert pk.hclust(distances, metric="precomputed").heights.tolist() == [1, 4]
    assert distances.tolist() == [1, 4, 2]


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"X": [1]}, "2 rows"),
        ({"X": [1, np.inf]}, "X"),
        ({"X": np.arange(30_001)}, "limit is 30,000 rows; pass the distinct rows"),
        ({"method": "ward"}, "ward.D2"),
        ({"weights": [1, 0]}, "weights must be above 0"),
        ({"members": [1, -1]}, "members"),
        ({"members": [1, 1], "weights": [1, 1]}, "not both"),
    ],
)
def test_bad_input_is_named(change, named, engine):
    with pytest.raises(pk.InputError, match=named):
        pk.hclust(**{"X": [1, 2], **change}, engine=engine)


def test_bad_cuts_are_named():
    tree = pk.hclust([[0, 0], [1, 0], [0.5, 0.9]], method="centroid")
    for arguments, named in [
        ({}, "either"),
        ({"k": 2, "height": 1}, "either"),
        ({"k": 4}, "from 1 to 3"),
        ({"height": 1}, "cut it by k"),
    ]:
        with pytest.raises(pk.InputError, match=named):
            tree.cut(**arguments)


def leaf_labels(ax):
    to_png(ax.figure, 40)
    return [label.get_text() for label in ax.get_xticklabels()]


def test_a_small_dendrogram_names_its_rows():
    frame = pd.DataFrame({"x": [1, 2, 10]}, index=["$x$", "<b>", r"$\oops$"])
    assert leaf_labels(pk.hclust(frame).plot(2)) == [r"$\oops$", "$x$", "<b>"]


def test_a_large_dendrogram_shows_its_top_branches():
    tree = pk.hclust(synthetic("continuous", 2, rows=2000)[0], method="ward.D2")
    groups = tree.cut(30)
    sizes = np.bincount(groups)[pd.unique(groups[tree.order])]
    assert leaf_labels(tree.plot(4, leaves=30)) == [f"({size})" for size in sizes]
    assert "2,000 rows by ward.D2" in repr(tree)
