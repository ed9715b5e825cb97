"""Silhouettes as R lays them out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.rows import row_labels
from pykit.base.frames.summaries import summary
from pykit.cluster.distance.distance import distance
from pykit.cluster.kmedoids.result import KMedoids
from pykit.cluster.validation.silhouette import Silhouette, silhouette


def medoid_silhouette(fit: KMedoids, *, full: bool = False) -> Silhouette:
    """The silhouette of a fit, sorted by cluster and width. CLARA's covers only its best sample.

    With `full` it covers all rows in their own order, by Euclidean distance as in R.
    """
    if full:
        return silhouette(distance(fit.data), fit.labels + 1)
    rows = np.arange(len(fit.labels)) if fit.sample is None else fit.sample
    found = silhouette(fit.distances_among(rows), fit.labels[rows] + 1)
    return sorted_silhouette(replace(found, index=row_labels(fit.index, len(fit.labels))[rows]))


def sorted_silhouette(found: Silhouette) -> Silhouette:
    """The rows by cluster and by falling width, each with its name or its first number."""
    order = np.lexsort((-found.widths, found.labels))
    moved: dict[str, Any] = {
        n: getattr(found, n)[order] for n in ("widths", "labels", "neighbours")
    }
    return replace(found, **moved, index=row_labels(found.index, len(order))[order])


def silhouette_matrix(found: Silhouette) -> pd.DataFrame:
    """A row's cluster, its nearest other cluster and its width."""
    columns = {"cluster": found.labels, "neighbor": found.neighbours, "sil_width": found.widths}
    return pd.DataFrame(columns, found.index, dtype=float)


def silhouette_summary(found: Silhouette) -> dict[str, Any]:
    """The spread of the widths, each cluster's mean width and size, and the mean of all."""
    clusters = pd.Index(found.clusters.astype(str))
    return {
        "si.summary": summary(found.widths),
        "clus.avg.widths": pd.Series(found.cluster_means, clusters),
        "clus.sizes": pd.Series(found.sizes, clusters.rename("cl")),
        "avg.width": found.mean,
    }
