import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, pdist

import pykit as pk
from pykit.report.figures import to_png
from tests.cluster.medoids_support import JUDGE, KINDS, mixed_frame, synthetic


def by_definition(X, eps, min_points, weights=None, metric="euclidean"):
    near = cdist(X, X, "cityblock" if metric == "manhattan" else metric) <= eps
    core = near @ (np.ones(len(X)) if weights is None else weights) >= min_points
    labels = np.full(len(X), -1)
    if core.any():
        labels[core] = connected_components(near[core][:, core])[1]
    for row in np.flatnonzero(~core & (near & core).any(axis=1)):
        labels[row] = labels[near[row] & core].min()
    return labels, core


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_labels_are_rs_on_200_data_sets(kind):
    with_several_clusters = 0
    for seed in range(200):
        X, k, metric = synthetic(kind, seed, rows=300 if seed % 5 == 0 else None)
        # On tied data this radius is a distance that occurs many times.
        reaches = pk.k_distances(X, k, metric=metric).distances
        eps = np.quantile(reaches, 0.4, method="lower")
        weights = np.random.default_rng(seed).integers(0, 9, len(X)) / 4 if seed % 3 == 0 else None
        border = seed % 7 > 0
        ours = pk.dbscan(
            X, eps, min_points=k + 1, metric=metric, weights=weights, border_points=border
        )
        theirs = JUDGE.call(
            "dbscan",
            x=X,
            metric=metric,
            eps=eps,
            minPts=k + 1,
            weights=weights,
            borderPoints=border,
        )
        assert (ours.labels + 1 == theirs).all(), seed
        with_several_clusters += ours.k > 1
    assert with_several_clusters > 100


@pytest.mark.parametrize("gaps", [0, 2, 4])
def test_boxes_under_gowers_distance_lose_no_neighbour(gaps):
    random = np.random.default_rng(gaps)
    X = pd.DataFrame(random.integers(6, size=(1500, 5)) * [1.0, 1.0, 1.0, 0.1, 7.0])
    X.iloc[:, :gaps] = X.iloc[:, :gaps].mask(random.random((1500, gaps)) < 0.05)
    X = X.astype({0: "category", 2: "category"})
    gower = {"metric": "gower", "column_weights": [1, 3, 0.5, 2, 1], "engine": "native"}
    distances = pk.distance(X, **gower)
    reaches = pk.k_distances(X, 5, **gower).distances
    assert (reaches == pk.k_distances(distances, 5).distances).all()
    for eps in np.quantile(reaches, [0.1, 0.5, 0.9], method="lower"):
        expected = pk.dbscan(distances, eps, min_points=6, engine="native").labels
        assert (pk.dbscan(X, eps, min_points=6, **gower).labels == expected).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("columns", "eps"), [(1, 0.002), (2, 0.07), (2, 0.9), (3, 0.3), (18, 3.6)])
def test_deep_trees_follow_the_definition_on_any_number_of_threads(
    columns, eps, metric, monkeypatch
):
    X = np.random.default_rng(columns).normal(size=(2000, columns))
    eps *= 0.8 * columns**0.5 if metric == "manhattan" else 1
    labels, core = by_definition(X, eps, 6, metric=metric)
    for threads in "135":
        monkeypatch.setenv("PYKIT_THREADS", threads)
        fit = pk.dbscan(X, eps, min_points=6, metric=metric)
        assert (fit.labels == labels).all() and (fit.core == core).all()


@given(
    arrays(np.int64, st.tuples(st.integers(1, 120), st.just(2)), elements=st.integers(0, 12)),
    st.sampled_from([0, 1, 1.5, 3, 100]),
    st.integers(1, 8),
)
def test_lattices_follow_the_definition(X, eps, min_points):
    expected = by_definition(X, eps, min_points)[0]
    assert (pk.dbscan(X, eps, min_points=min_points).labels == expected).all()


def test_precomputed_distances_give_the_same_labels():
    X = np.random.default_rng(0).normal(size=(1300, 2))
    expected = pk.dbscan(X, 0.1).labels
    assert (pk.dbscan(pdist(X), 0.1, metric="precomputed").labels == expected).all()
    assert (pk.dbscan(pk.distance(X), 0.1).labels == expected).all()


def test_a_contested_border_point_joins_the_first_cluster():
    X = [10, 10.5, 11, 11.5, 7, 2.5, 3, 3.5, 4]
    assert pk.dbscan(X, 3, min_points=4).labels.tolist() == [0] * 5 + [1] * 4
    assert pk.dbscan(X, 3, min_points=4, border_points=False).labels[4] == -1


def test_whole_weights_are_repeated_rows():
    rng = np.random.default_rng(1)
    X, counts = rng.normal(size=(200, 2)), rng.integers(1, 4, 200)
    repeated = X.repeat(counts, axis=0)
    labels = pk.dbscan(X, 0.2, weights=counts).labels
    assert (labels.repeat(counts) == pk.dbscan(repeated, 0.2).labels).all()
    reaches = pk.k_distances(X, weights=counts).distances
    assert (reaches.repeat(counts) == pk.k_distances(repeated).distances).all()


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
def test_weights_that_reach_min_points_on_paper_reach_it(engine):
    X, weights = np.arange(50), np.full(50, 0.1)
    assert pk.dbscan(X, 49, weights=weights, engine=engine).core.all()
    assert (pk.k_distances(X, weights=weights).distances == np.maximum(X, 49 - X)).all()


def test_crowds_need_no_list_of_neighbours():
    # Either input has 10^10 pairs of neighbours.
    docks = np.tile([[0.0, 0.0], [5.0, 5.0]], (100_000, 1))
    assert pk.dbscan(docks, 1).sizes.tolist() == [100_000, 100_000]
    spread = docks + np.random.default_rng(0).normal(scale=0.1, size=docks.shape)
    assert pk.dbscan(spread, 0.5).sizes.tolist() == [100_000, 100_000]


def test_projected_coordinates_lose_no_digits():
    X = np.random.default_rng(2).integers(0, 4000, (1500, 2)) / 1024
    assert (pk.dbscan(X + 5e6, 0.1).labels == pk.dbscan(X, 0.1).labels).all()


@pytest.mark.parametrize("columns", [1, 2, 6])
def test_k_distances_are_the_sorted_distances(columns):
    X = np.random.default_rng(3).normal(size=(900, columns)).round(2)
    expected = np.sort(cdist(X, X), axis=1)
    for k in (1, 4, 70, 899):
        np.testing.assert_allclose(pk.k_distances(X, k).distances, expected[:, k], rtol=1e-14)


def test_the_knee_finds_planted_clusters():
    rng = np.random.default_rng(4)
    blobs = rng.normal(size=(900, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], 300, axis=0)
    X = np.vstack([blobs, rng.uniform(-20, 40, (40, 2))])
    assert pk.dbscan(X, pk.k_distances(X).knee).k == 3


@pytest.mark.r
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower"])
def test_crosscheck(metric):
    X = mixed_frame(0, 600) if metric == "gower" else synthetic("continuous", 1)[0]
    pk.crosscheck(pk.k_distances, X, 3, metric=metric).assert_agrees()
    eps = np.median(pk.k_distances(X, metric=metric).distances)
    assert pk.crosscheck(pk.dbscan, X, eps, metric=metric).verdict == "identical"


def test_smallest_inputs():
    assert pk.dbscan([[1.0, 2.0]], 1).labels.tolist() == [-1]
    assert pk.dbscan([[1.0, 2.0]], 1, min_points=1).labels.tolist() == [0]
    assert pk.dbscan(np.ones((5, 2)), 0).labels.tolist() == [0] * 5
    assert pk.k_distances(np.ones((5, 2))).knee == 0


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"X": np.empty((0, 2))}, "X"),
        ({"X": [1, np.inf]}, "X"),
        ({"eps": -1}, "eps"),
        ({"eps": np.nan}, "eps"),
        ({"min_points": 0}, "min_points"),
        ({"weights": [1, -1]}, "weights"),
    ],
)
def test_bad_input_is_named(change, named, engine):
    with pytest.raises(pk.InputError, match=named):
        pk.dbscan(**{"X": [1, 2], "eps": 1, **change}, engine=engine)


def test_k_distances_need_enough_rows():
    with pytest.raises(pk.InputError, match="k=3"):
        pk.k_distances([1, 2, 3], 3)


def test_results_print_and_draw_whatever_happens_to_the_input():
    X = synthetic("continuous", 0)[0]
    fit = pk.dbscan(X, 1.5)
    picture = to_png(fit.plot().figure, 40)
    X[:] = 0
    assert to_png(fit.plot().figure, 40) == picture
    assert f"{fit.noise} row(s) of noise" in repr(fit) and len(fit.to_frame()) == len(X)
    assert "0 cluster(s)" in repr(pk.dbscan([1, 5], 1))
    curve = pk.k_distances([1, 2, 3, 10], 2).plot(eps=2).lines[0]
    assert curve.get_ydata().tolist() == [1, 2, 2, 8]
