"""Choosing the number of segments, and saying why."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.validation.gap import gap_statistic
from pykit.workflows.segment.fitting.adjustment import systematic_counts
from pykit.workflows.segment.fitting.clustering import Clusterer, Sample

# A k is passed over if one of its segments is a smaller share than this.
LEAST_SHARE = 0.02
# Fewer segments are preferred if their silhouette is within this share of the highest.
NEAR_TIE = 0.02
_GAP_STARTS = 3


def recommend(scores: pd.DataFrame) -> tuple[int, str]:
    """The best k among those with sizeable segments that beat chance, as far as there are any."""
    table = scores.set_index("k")
    if len(table) == 1:
        how = "that DBSCAN found" if "eps" in table else "tried"
        return int(table.index[0]), f"it is the only number {how}"
    sizeable = table["smallest_share"] >= LEAST_SHARE
    eligible = table[sizeable] if sizeable.any() else table
    among = f"k = {_listed(table.index)}"
    if "bic" in table:
        k = int(eligible["bic"].idxmin())
        reason = f"it has the lowest BIC, {table['bic'][k]:,.1f}, of {among}"
        passed_over = table["bic"].idxmin() != k
    else:
        real = eligible["beats_chance"] if "beats_chance" in table else sizeable & False
        if real.any() and not real.all():
            eligible = eligible[real]
            among = f"the k that beat chance ({_listed(eligible.index)})"
            table = table[table["beats_chance"]]
        k, reason = _by_silhouette(eligible["silhouette"], among)
        if real.sum() == 1 < len(real):
            reason = f"it alone beats chance, of k = {_listed(pd.Index(scores['k']))}"
        passed_over = table["silhouette"].idxmax() not in eligible.index
    if passed_over:
        reason += f", leaving aside any k with a segment under {LEAST_SHARE:.0%} of the sample"
    if bend := elbow(scores):
        reason += f"; the elbow {'agrees' if bend == k else f'is at {bend}'}"
    return k, reason


def elbow(scores: pd.DataFrame) -> int | None:
    """The k whose sum of squares lies furthest below the line from the first to the last."""
    if len(scores) < 3 or "eps" in scores:
        return None
    ks, sse = scores["k"].to_numpy(), scores["sse"].to_numpy()
    below = np.interp(ks, ks[[0, -1]], sse[[0, -1]]) - sse
    return int(ks[below.argmax()]) if below.max() > 0 else None


def gaps(clusterer: Clusterer, sample: Sample, most: int) -> tuple[pd.DataFrame, str] | None:
    """The gap statistic of k-means in the coded columns by k from 1, and what it points to."""
    options = clusterer.options
    counts = systematic_counts(sample.counts, len(sample), 0.5)  # it takes no weights
    matrix = clusterer.coding.matrix(np.repeat(sample.answers, counts, axis=0))
    if (most := min(most, len(distinct_rows(matrix)) - 1)) < 2:
        return None
    found = gap_statistic(
        matrix,
        most,
        references=options.permutations,
        power=2,
        nstart=_GAP_STARTS,
        seed=options.seed,
        engine="native",
    )
    best = found.best_k()
    words = {1: "finds no groups", most: f"still rises at {most}"}.get(best, f"points to {best}")
    return pd.DataFrame({"gap": found.gap, "gap_se": found.se}, range(1, most + 1)), words


def _by_silhouette(silhouettes: pd.Series, among: str) -> tuple[int, str]:
    best = int(silhouettes.idxmax())
    k = int((silhouettes >= silhouettes[best] - NEAR_TIE * abs(silhouettes[best])).idxmax())
    if k == best:
        return k, f"it has the highest mean silhouette, {silhouettes[k]:.3f}, of {among}"
    return k, (
        f"its mean silhouette, {silhouettes[k]:.3f}, all but equals the highest of {among} "
        f"({silhouettes[best]:.3f} at {best}) with fewer segments"
    )


def _listed(ks: pd.Index) -> str:
    if ks[-1] - ks[0] + 1 == len(ks) > 2:
        return f"{ks[0]} to {ks[-1]}"
    return ", ".join(map(str, ks))
