"""Print-outs that number clusters and rows from 1, as the rest of a port does."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.distances import distance_matrix
from pykit.base.clusters.partitions import cluster_numbers
from pykit.base.clusters.rows import row_labels
from pykit.base.clusters.silhouettes import silhouette_matrix
from pykit.cluster.dbscan.dbscan import Dbscan
from pykit.cluster.distance.distance import Distance
from pykit.cluster.kmeans.kmeans import KMeans
from pykit.cluster.kmedoids.result import KMedoids
from pykit.cluster.validation.gap import Gap
from pykit.cluster.validation.silhouette import Silhouette


def show_clusters(result: KMeans | KMedoids | Dbscan | Silhouette | Distance) -> None:
    """Print a partition with each row's cluster, or all the values of a silhouette or distances."""
    print(result.headline())
    if isinstance(result, Distance):
        print(distance_matrix(result))
    elif isinstance(result, Silhouette):
        print(silhouette_matrix(result).astype({"cluster": int, "neighbor": int}))
    elif (table := _clusters(result)) is not None:
        print(table.to_string(index=False))
    if isinstance(result, KMeans | KMedoids):
        print("Each row's cluster:", cluster_numbers(result), sep="\n")


def show_gap(gap: Gap, rule: str, *, errors: float = 1) -> None:
    """Print the gap statistic, and the number of clusters by this rule."""
    print(gap.headline().partition("\n")[0])
    print(f"The rule {rule} gives k = {gap.best_k(rule, errors=errors)}")
    print(gap.to_frame().to_string(index=False))


def _clusters(fit: Any) -> pd.DataFrame | None:
    table = fit.to_frame() if isinstance(fit, KMeans) else fit.summary()
    if table is None:
        return None
    table.isetitem(0, np.arange(len(table)) + 1)
    if isinstance(fit, KMedoids):
        table["medoid"] = row_labels(fit.index, len(fit.labels))[fit.medoids]
        return pd.concat([table, pd.DataFrame(fit.centres, columns=fit.data.columns)], axis=1)
    return table
