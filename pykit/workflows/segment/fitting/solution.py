"""One set of segments: fitting every k, choosing one, and weighing the evidence for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.progress import Task
from pykit.workflows.engines import Engines
from pykit.workflows.segment.codebook.coding import (
    MAX_CODED_CELLS,
    MAX_CODED_COLUMNS,
    coded_width,
    fit_coding,
)
from pykit.workflows.segment.codebook.spec import Spec, Variable
from pykit.workflows.segment.fitting.choice import gaps, recommend
from pykit.workflows.segment.fitting.clustering import Clusterer, Sample, subsample
from pykit.workflows.segment.fitting.evidence import against_chance, stability
from pykit.workflows.segment.fitting.latent_classes import likelihoods, without_restatements
from pykit.workflows.segment.model import NOISE, Rule, place_all
from pykit.workflows.segment.options import Options

# Past these numbers of rows a step uses a random sample, and the results say so.
FIT_ROWS = {"kmeans": 100_000, "kmedoids": 30_000, "hclust": 10_000, "dbscan": 50_000}
FIT_ROWS["lca"] = 10_000
SILHOUETTE_ROWS = 30_000
BOOTSTRAP_ROWS = {
    "kmeans": 30_000,
    "kmedoids": 2_000,
    "hclust": 2_000,
    "dbscan": 2_000,
    "lca": 2_000,
}
CHANCE_ROWS = {"kmeans": 2_000, "kmedoids": 1_000, "hclust": 1_000, "dbscan": 1_000}
GAP_ROWS = 1_000
# Chance and the gap refit hundreds of times, so of a wide survey they take fewer rows still.
REFIT_CELLS, LEAST_REFIT_ROWS = 150_000, 300


class NoSegments(InputError):
    """These rows cannot be divided as asked."""


@dataclass(frozen=True, eq=False)
class Solution:
    """The segments of some rows at every k tried. Arrays have a value for each of those rows.

    Attributes
    ----------
    scores : DataFrame
        A row for each k.
    measured : (m,) int
        The rows, with any repeats, whose silhouettes are in `widths`.
    agreement : float
        The share of fitted rows that `rule` puts in their own segment.
    gap : DataFrame or None
        The gap statistic by k from 1.
    sampled : dict
        The statistics that used a sample, with its number of rows.
    """

    clusterer: Clusterer
    sample: Sample
    fitted: np.ndarray
    labellings: Mapping[int, np.ndarray]
    scores: pd.DataFrame
    k: int
    reason: str
    rule: Rule | None
    agreement: float
    stability: np.ndarray
    measured: np.ndarray
    measured_weights: np.ndarray
    widths: Mapping[int, np.ndarray]
    distance_shares: pd.Series
    sampled: Mapping[str, int]
    gap: pd.DataFrame | None = None

    @property
    def labels(self) -> np.ndarray:
        return self.labellings[self.k]

    @property
    def score(self) -> pd.Series:
        """The row of `scores` for the chosen k."""
        return self.scores.set_index("k").loc[self.k]

    @property
    def beats_chance(self) -> bool | None:
        """None where it was not tested."""
        return bool(self.score["beats_chance"]) if "beats_chance" in self.scores else None


def solve(
    spec: Spec,
    variables: list[Variable],
    answers: pd.DataFrame,
    weights: np.ndarray | None,
    options: Options,
    engines: Engines,
) -> Solution:
    """Segment `answers` by `variables`. If the spec resamples, `weights` are whole counts."""
    method, everyone = options.method, np.arange(len(answers))
    most = _most_coded_rows(variables, method, len(answers))
    # Repeating the drawn rows, as the paper does, lets R's own functions take them too.
    repeated = weights is not None and bool(spec.resample) and method != "dbscan"
    population = np.repeat(everyone, np.asarray(weights, np.int64)) if repeated else everyone
    if weights is not None and method != "dbscan":  # rows of weight 0 are placed afterwards
        population = population[weights[population] > 0]
    sampled: dict[str, int] = {}

    def at_most(rows: np.ndarray, most: int, statistic: str) -> np.ndarray:
        if len(rows) > most:
            sampled[statistic] = most
        return subsample(rows, most, options.seed)

    fitted = at_most(population, min(most, FIT_ROWS[method]), "fit")
    seen = answers.iloc[fitted]
    variables = [v for v in variables if seen[v.name].max() > seen[v.name].min()]
    if method == "lca":
        variables = without_restatements(variables)
    if not variables:
        raise NoSegments("every row gives the same answers, so there is nothing to segment")
    sample = Sample(answers[[v.name for v in variables]].to_numpy(), weights)
    plain = Sample(sample.answers, None) if repeated else sample
    coding = fit_coding(
        options.coding, spec, variables, plain.answers[fitted], plain.counts[fitted]
    )
    clusterer = Clusterer(options, coding, engines)
    comparable = clusterer.comparable(sample)
    if len(comparable) < len(sample):
        population = population[np.isin(population, comparable)]
        fitted = at_most(population, min(most, FIT_ROWS[method]), "fit")
        sampled["fit"] = len(fitted)
    clusterer = clusterer.tuned(plain.take(fitted))
    with Task("Fitting"):
        labellings, rules, agreements = _label(clusterer, plain, fitted)

    measured = at_most(population, min(most, SILHOUETTE_ROWS), "silhouette")
    found = clusterer.widths(plain.take(measured), [each[measured] for each in labellings.values()])
    widths = dict(zip(labellings, found, strict=True))
    scores = _scores(clusterer, sample, labellings)
    scores.insert(1, "silhouette", [np.average(w, weights=plain.counts[measured]) for w in found])

    # Each respondent counts once here, by weight: copies would pass for structure.
    respondents = np.unique(population[sample.counts[population] > 0])
    refitter = clusterer.natively()
    if method == "lca":
        models = clusterer.classes(plain.take(fitted), [1]) | rules
        chance = likelihoods(models, sample.answers, sample.counts).assign(chance=np.nan)
    else:
        tested = at_most(respondents, _refit_rows(clusterer, CHANCE_ROWS[method]), "chance")
        own = {k: labels[tested] for k, labels in labellings.items()}
        chance = against_chance(refitter, _normalised(sample.take(tested)), own)
    if chance is None:
        sampled.pop("chance", None)
        chance = pd.DataFrame({"chance": np.nan}, index=list(labellings))
    scores = scores.join(chance, on="k")
    k, reason = recommend(scores)
    redrawn = at_most(respondents, min(most, BOOTSTRAP_ROWS[method]), "stability")
    if not options.bootstraps:
        sampled.pop("stability", None)
    shares = coding.distance_shares(plain.answers[fitted], plain.counts[fitted], options.metric)
    return Solution(
        clusterer=clusterer,
        sample=sample,
        fitted=fitted,
        labellings=labellings,
        scores=scores,
        k=k,
        reason=reason,
        rule=rules.get(k),
        agreement=agreements.get(k, 1.0),
        stability=stability(refitter, sample.take(redrawn), labellings[k][redrawn], k),
        measured=measured,
        measured_weights=plain.counts[measured],
        widths=widths,
        distance_shares=pd.Series(shares, index=coding.names),
        sampled=sampled,
    )


def with_gap(solution: Solution) -> Solution:
    """With the gap statistic as a second opinion, where there was a choice of k."""
    clusterer, scores = solution.clusterer, solution.scores
    if len(scores) < 2 or not clusterer.options.permutations or clusterer.radii:
        return solution
    everyone = np.flatnonzero(solution.sample.counts)
    rows = subsample(everyone, _refit_rows(clusterer, GAP_ROWS), clusterer.options.seed)
    if not (found := gaps(clusterer, solution.sample.take(rows), int(scores["k"].max()))):
        return solution
    gap, words = found
    sample = f", on a sample of {len(rows):,} rows," * (len(rows) < len(everyone))
    reason = f"{solution.reason}; the gap statistic{sample} {words}"
    return replace(solution, gap=gap, scores=scores.join(gap, on="k"), reason=reason)


def _refit_rows(clusterer: Clusterer, most: int) -> int:
    return min(most, max(LEAST_REFIT_ROWS, REFIT_CELLS // sum(clusterer.coding.widths)))


def _most_coded_rows(variables: list[Variable], method: str, rows: int) -> int:
    """How many rows can be coded at once. A survey past the stated limits is refused."""
    if method == "dbscan" and rows > FIT_ROWS[method]:
        raise InputError(
            f"dbscan segments at most {FIT_ROWS[method]:,} rows, got {rows:,}; "
            f"use {option('method', 'kmeans')} or kmedoids"
        )
    if (width := sum(map(coded_width, variables))) > MAX_CODED_COLUMNS:
        raise InputError(
            f"the variables code to {width:,} columns, and the limit is {MAX_CODED_COLUMNS:,}; "
            "set cluster = false for some, or merge their levels with aliases"
        )
    return MAX_CODED_CELLS // width


def _normalised(sample: Sample) -> Sample:
    weights = sample.weights
    return sample if weights is None else Sample(sample.answers, weights / weights.mean())


def _label(
    clusterer: Clusterer, sample: Sample, fitted: np.ndarray
) -> tuple[dict[int, np.ndarray], dict[int, Rule], dict[int, float]]:
    """Every row's segment at each k, the rule for new rows, and how well it recalls the fit."""
    options, part = clusterer.options, sample.take(fitted)
    if options.method == "dbscan":
        ks = [k for k in clusterer.radii if k in options.ks] or list(clusterer.radii)
        if not (fits := clusterer.fit(part, ks[:1])):
            raise NoSegments(
                "dbscan finds no separate dense groups in these answers; try other values of "
                f"{option('eps')} and {option('min_points')}, or {option('method', 'kmeans')}"
            )
        if clusterer.engines.used["dbscan"] == "native":
            fits |= {k: clusterer.tried[k] for k in ks[1:] if k < len(part)}
        else:
            fits |= clusterer.fit(part, ks[1:])
        labellings = {k: np.full(len(sample), NOISE) for k in fits}
        for k, fit in fits.items():
            labellings[k][fitted] = fit.labels
        return labellings, {}, {}
    if not (fits := clusterer.fit(part, options.ks)):
        distinct = len(pd.DataFrame(part.answers).drop_duplicates())
        if options.method == "lca" and options.ks[0] < distinct:
            raise NoSegments(f"some of {options.ks[0]} latent classes stay empty; try a lower k")
        raise NoSegments(
            f"k must be below the number of rows, {len(part):,}, and at most the number of "
            f"distinct ones, {distinct:,}; got {options.ks[0]}"
        )
    rules = {k: fit.rule or clusterer.centres_of(part, fit.labels) for k, fit in fits.items()}
    labellings = dict(zip(rules, place_all(list(rules.values()), sample.answers), strict=True))
    agreements = {}
    for k, fit in fits.items():
        if fit.rule is None:
            agreements[k] = float(np.mean(labellings[k][fitted] == fit.labels))
            labellings[k][fitted] = fit.labels
    return labellings, rules, agreements


def _scores(
    clusterer: Clusterer, sample: Sample, labellings: Mapping[int, np.ndarray]
) -> pd.DataFrame:
    squares, _ = clusterer.sums_of_squares(sample, list(labellings.values()))
    rows = []
    for (k, labels), sse in zip(labellings.items(), squares, strict=True):
        noise, *shares = np.bincount(labels - NOISE, sample.counts, k + 1) / sample.counts.sum()
        row = {"k": k, "sse": sse, "smallest_share": min(shares)}
        rows.append(
            row | {"eps": clusterer.radii[k], "noise_share": noise} if clusterer.radii else row
        )
    return pd.DataFrame(rows)
