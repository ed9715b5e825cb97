"""The same rows through the other methods, and through the other engines."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.cluster.distance.distance import distance
from pykit.cluster.validation.silhouette import silhouette
from pykit.workflows.checks import Checks
from pykit.workflows.segment.fitting.clustering import Sample, subsample
from pykit.workflows.segment.fitting.solution import Solution
from pykit.workflows.segment.model import NOISE
from pykit.workflows.segment.options import BY_DISTANCE, default_metric

COMPARED_ROWS = 3_000
# R holds all the distances for everything but k-means.
CHECKED_ROWS = 2_000


def compare_methods(solution: Solution) -> pd.DataFrame:
    """Each method at the chosen k on the same rows, scored in the main method's distance."""
    from sklearn.metrics import adjusted_rand_score

    main, k = solution.clusterer, solution.k
    rows = np.unique(solution.fitted)
    rows = subsample(rows[solution.sample.counts[rows] > 0], COMPARED_ROWS, main.options.seed)
    under_gower = replace(main, options=replace(main.options, metric="gower"))
    rows = rows[under_gower.comparable(solution.sample.take(rows))]
    sample, table = solution.sample.take(rows), []
    for method in dict.fromkeys([*BY_DISTANCE, main.options.method]):
        clusterer, labels = main, solution.labels[rows]
        if method != main.options.method:
            metric = default_metric(method, main.options.coding)
            options = replace(main.options, method=method, metric=metric)
            clusterer = replace(main, options=options, radii={}).natively().tuned(sample)
            nearest = sorted(clusterer.radii, key=lambda found: abs(found - k))[:1]
            fits = clusterer.fit(sample, nearest if method == "dbscan" else [k])
            labels = next((fit.labels for fit in fits.values()), np.full(len(rows), NOISE))
        noise, *sizes = np.bincount(labels - NOISE, sample.counts) / sample.counts.sum()
        table.append(
            {
                "method": method,
                "distance": clusterer.options.metric,
                "rows": len(rows),
                "segments": len(sizes),
                "silhouette": main.natively().scores(sample, [labels])[0] if sizes else np.nan,
                "smallest_share": min(sizes, default=np.nan),
                "noise_share": noise,
                "agreement": adjusted_rand_score(solution.labels[rows], labels),
            }
        )
    return pd.DataFrame(table)


def check_engines(solution: Solution, checks: Checks) -> None:
    """Crosscheck each method behind the segments, under a title that says on which rows.

    R's k-means, PAM and silhouette take no weights, so the rows go unweighted.
    """
    clusterer, k, seed = solution.clusterer, solution.k, solution.clusterer.options.seed
    few = subsample(solution.fitted, CHECKED_ROWS, seed)
    rows = solution.fitted if clusterer.options.method == "kmeans" else few

    def title(name: str, used: np.ndarray) -> str:
        sampled = "a sample of " if len(used) < len(solution.fitted) else ""
        weighted = "" if solution.sample.weights is None else ", unweighted"
        return f"{name} on {sampled}{len(used):,} rows{weighted}"

    if clusterer.options.method == "lca":
        checks.skip("the latent classes", "they have only the native engine")
    else:
        sample = Sample(solution.sample.answers[rows], None)
        function, keywords = clusterer.call(sample, k)
        X, measure = clusterer.inputs(sample)
        checks.run(title(function.__name__, rows), function, X, **keywords, **measure)
    X, measure = clusterer.inputs(Sample(solution.sample.answers[few], None))
    del measure["weights"]
    checks.run(title("distance", few), distance, X, **measure)
    if len(np.unique(labels := solution.labels[few] - NOISE)) > 1:
        checks.run(title("silhouette", few), silhouette, X, labels, **measure)
    if solution.sample.weights is not None:
        checks.skip("the weighted fit and silhouettes", "R's functions take no weights")
    if len(few) < len(solution.fitted):
        checks.skip("the rows outside the samples", "R holds every distance in memory")
    if len(solution.labellings) > 1:
        checks.skip(f"the fits at any k but {k}", "only the chosen k is repeated")
    checks.skip(
        "cleaning, coding, any resampling, chance, stability, the portraits and the short form"
    )
