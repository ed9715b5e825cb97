"""The parts of R's partitions, with clusters and rows numbered from 1."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.clusters.rows import by_row, has_names, row_labels
from pykit.base.clusters.silhouettes import medoid_silhouette, silhouette_matrix
from pykit.base.text import pasting
from pykit.cluster.kmeans.kmeans import KMeans
from pykit.cluster.kmedoids.result import KMedoids
from pykit.cluster.validation.gap import Gap, peak_by_rule


def cluster_numbers(fit: KMeans | KMedoids) -> Any:
    """Each row's cluster from 1: a Series if the rows have names."""
    return by_row(fit.labels + 1, fit.index)


def gap_table(gap: Gap) -> pd.DataFrame:
    """A row for each k from 1, under R's names."""
    columns = {"logW": gap.log_w, "E.logW": gap.expected_log_w, "gap": gap.gap, "SE.sim": gap.se}
    return pd.DataFrame(columns)


def best_k(gap: Any, se: Any, *, rule: str = "firstSEmax", errors: float = 1) -> int:
    """The place from 1 of the peak of `gap`, by one of the rules of `pykit.Gap.best_k`."""
    return peak_by_rule(gap, se, rule, errors=errors)


def _columns(names: Any) -> Any:
    return None if list(names) == list(map(str, range(len(names)))) else list(names)


def centers(fit: KMeans) -> pd.DataFrame:
    """A row for each cluster, named by its number from 1."""
    rows = row_labels(None, len(fit.centres))
    return pd.DataFrame(fit.centres, rows, _columns(fit.columns), copy=True)


def kmeans_parts(fit: KMeans) -> dict[str, Any]:
    """All that R's kmeans returns, under its names."""
    return {
        "cluster": cluster_numbers(fit),
        "centers": centers(fit),
        "totss": fit.totss,
        "withinss": fit.withinss.copy(),
        "tot.withinss": fit.tot_withinss,
        "betweenss": fit.betweenss,
        "size": fit.sizes.copy(),
        "iter": fit.iterations,
        "ifault": 0 if fit.converged else 2 if fit.iterations > fit.settings["max_iter"] else 4,
    }


def kmeans_outline(fit: KMeans) -> pd.DataFrame:
    """What R's `summary` says of a k-means: no more than the size of each of its parts."""
    parts = kmeans_parts(fit)
    sizes = pasting.format(np.array([np.size(part) for part in parts.values()]))
    return pd.DataFrame({"Length": sizes, "Class": "-none-", "Mode": "numeric"}, list(parts))


def medoids(fit: KMedoids) -> Any:
    """The medoids' rows of the data; of a fit to distances, their names or numbers."""
    if fit.settings["metric"] == "precomputed":
        if fit.index is None:
            return fit.medoids + 1
        return row_labels(fit.index, len(fit.labels)).to_numpy(object)[fit.medoids]
    rows = None if fit.index is None else fit.index[fit.medoids]
    if (columns := _columns(fit.data.columns)) is None and not has_names(rows):
        return fit.centres.copy()
    return pd.DataFrame(fit.centres, rows, columns, copy=True)


def objective(fit: KMedoids) -> Any:
    """The mean distance to the medoid: for PAM, before and after the swaps."""
    if fit.start_objective is None:
        return fit.objective
    return pd.Series({"build": fit.start_objective, "swap": fit.objective})


def _reach(fit: KMedoids) -> tuple[np.ndarray, np.ndarray]:
    """Each row's distance to the farthest row of its cluster, and to the nearest of another."""
    square, together = fit.distances_among().square(), fit.labels == fit.labels[:, None]
    return square.max(axis=1, where=together, initial=0), square.min(
        axis=1, where=~together, initial=np.inf
    )


def cluster_info(fit: KMedoids) -> pd.DataFrame:
    """Each cluster's size, its largest and mean distance to the medoid, and how far apart it is."""
    by_cluster = pd.Series(fit.distances).groupby(fit.labels)
    info = by_cluster.agg(size="size", max_diss="max", av_diss="mean").astype(float)
    if fit.sample is not None:
        between = fit.distances_among(fit.medoids).square() + np.diag(np.full(fit.k, np.inf))
        return info.assign(isolation=info["max_diss"] / between.min(axis=1))
    inside, outside = (pd.Series(reach).groupby(fit.labels) for reach in _reach(fit))
    return info.assign(diameter=inside.max(), separation=outside.min() if fit.k > 1 else 0.0)


def isolation(fit: KMedoids) -> pd.Series:
    """Whether each cluster is isolated: "L*" as a whole, "L" row by row, or "no"."""
    inside, outside = _reach(fit)
    kinds = []
    for members in fit.labels == np.arange(fit.k)[:, None]:
        apart = fit.k > 1 and members.sum() > 1 and (inside < outside)[members].all()
        whole = inside[members].max() < outside[members].min()
        kinds.append("no" if not apart else "L*" if whole else "L")
    return pd.Series(pd.Categorical(kinds, ["no", "L", "L*"]), row_labels(None, fit.k))


def silhouette_info(fit: KMedoids) -> dict[str, Any] | None:
    """The sorted widths, and their means by cluster and over all. One cluster has none."""
    if fit.k == 1:
        return None
    found = medoid_silhouette(fit)
    return {
        "widths": silhouette_matrix(found),
        "clus.avg.widths": found.cluster_means.copy(),
        "avg.width": found.mean,
    }


def medoid_summary(fit: KMedoids) -> dict[str, Any]:
    """The medoids and clusters, with `cluster_info` and `silhouette_info`."""
    return {
        "medoids": medoids(fit),
        "id.med" if fit.sample is None else "i.med": fit.medoids + 1,
        "clustering": cluster_numbers(fit),
        "objective": objective(fit),
        **({"isolation": isolation(fit)} if fit.sample is None else {}),
        "clusinfo": cluster_info(fit),
        "silinfo": silhouette_info(fit),
    }
