import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

import pykit as pk

ROWS = np.random.default_rng(0).normal(size=(12, 3))
HALVES = np.arange(12) % 2
METHODS = {
    "kmeans": lambda X: pk.kmeans(X, 2, seed=1),
    "kmedoids": lambda X: pk.kmedoids(X, 2, engine="native"),
    "hclust": pk.hclust,
    "gower": lambda X: pk.hclust(X, metric="gower"),
    "dbscan": lambda X: pk.dbscan(X, 1),
    "k_distances": pk.k_distances,
    "silhouette": lambda X: pk.silhouette(X, HALVES),
    "silhouettes": lambda X: pk.silhouettes(X, [HALVES]),
}
DISTANCES = [
    *(pdist(ROWS, metric) for metric in ("euclidean", "sqeuclidean", "cosine", "correlation")),
    pdist(ROWS).tolist(),
    [1, 4, 10, 3, 9, 6],
    squareform(pdist(ROWS)),
    pd.DataFrame(squareform(pdist(ROWS))),
    np.tril(squareform(pdist(ROWS))),
    np.triu(squareform(pdist(ROWS))),
    pairwise_distances(ROWS.astype(np.float32)),
    1 - np.corrcoef(ROWS),
]


@pytest.mark.parametrize("method", METHODS)
def test_bare_distances_are_never_clustered_as_data(method):
    for X in DISTANCES:
        with pytest.raises(pk.InputError, match=r"of distances.*precomputed"):
            METHODS[method](X)


def test_each_way_that_the_message_names_works():
    vector = pdist([[0.0], [1], [4], [10]])
    for X in (vector, square := squareform(vector), np.tril(square), np.triu(square)):
        assert pk.hclust(X, metric="precomputed").heights.tolist() == [1, 4, 10]
    for column in (vector[:, None], pd.Series(vector)):
        assert pk.hclust(column, method="single").heights.tolist() == [1, 1, 2, 2, 3]
    as_data = pk.hclust(pk.distance(squareform(vector)))
    assert as_data.heights[-1] == pdist(squareform(vector)).max()


def test_data_of_the_same_shapes_are_data():
    rng = np.random.default_rng(1)
    for X in (
        rng.random((6, 6)),
        np.eye(4),
        np.zeros((3, 3)),
        rng.random(4950),
        rng.normal(size=45),
    ):
        assert len(pk.hclust(X).order) == len(X)


@pytest.mark.r
def test_kmeans_of_a_distance_is_rs_kmeans_of_dist():
    distance = pk.distance(ROWS)
    fit = pk.kmeans(distance, 3, seed=1)
    theirs = pk.r.run("set.seed(1); as.vector(kmeans(dist(x), 3)$cluster)", x=ROWS)
    assert fit.centres.shape == (3, 12) and (fit.labels + 1 == theirs).all()
    assert (fit.predict(distance) == fit.labels).all()
