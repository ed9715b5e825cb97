"""Compiling the clustering kernels ahead of their first use."""

from __future__ import annotations

import numpy as np

from pykit.cluster.dbscan.dbscan import dbscan, k_distances
from pykit.cluster.distance.distance import distance
from pykit.cluster.distance.standardise import KERNEL_VALUES, standardise
from pykit.cluster.hclust.banner import agnes, diana
from pykit.cluster.hclust.cophenetic import cophenetic
from pykit.cluster.hclust.hclust import hclust
from pykit.cluster.hclust.native import CENTROID_ROWS
from pykit.cluster.kmeans.kmeans import ALGORITHMS, kmeans
from pykit.cluster.kmedoids.kmedoids import kmedoids
from pykit.cluster.validation.cluster_map import cluster_map
from pykit.cluster.validation.gap import gap_statistic
from pykit.cluster.validation.silhouette import silhouette
from pykit.core.random.stream import RandomStream


def warm() -> None:
    """Run each native method on a tiny input."""
    stream = RandomStream(1)
    for size, replace in ((3, False), (3, True), (300, True)):
        stream.sample(size, replace=replace)
        stream.sample(size, replace=replace, prob=np.ones(size))

    standardise(np.arange(float(KERNEL_VALUES)), engine="native")
    X = np.arange(12.0).reshape(6, 2) ** 2
    for algorithm in ALGORITHMS:
        kmeans(X, 2, algorithm=algorithm, seed=1, engine="native").predict(X)
    silhouette(distance(X, engine="native"), [0, 0, 0, 1, 1, 1], engine="native")
    silhouette([[0], [1], [2]], [0, 1, 2], engine="native")  # a tie between neighbours
    kmedoids(X, 2, engine="native")
    hclust(X, engine="native")
    hclust(X, method="single", engine="native")
    hclust(np.arange(CENTROID_ROWS) % 99, method="ward.D2", engine="native")
    cophenetic(agnes(X, engine="native"), engine="native")
    diana(X, engine="native")
    distance(X, "maximum", engine="native")
    gap_statistic(X, 2, references=2, seed=1, engine="native")
    cluster_map(X, [0, 0, 0, 1, 1, 1], engine="native")
    dbscan(X, 30, min_points=2, engine="native")
    k_distances(X, 2)
