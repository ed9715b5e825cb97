"""The clustering methods behind one interface, on rows of answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pykit.cluster.dbscan.dbscan import dbscan, k_distances
from pykit.cluster.distance.metrics import prepare
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.hclust.hclust import hclust
from pykit.cluster.kmeans.kmeans import kmeans
from pykit.cluster.kmedoids.kmedoids import kmedoids
from pykit.cluster.kmedoids.labels import TooFewRows
from pykit.cluster.kmedoids.native import medoids_by_k
from pykit.cluster.validation.silhouette import silhouettes
from pykit.core.errors import InputError
from pykit.workflows.engines import Engines
from pykit.workflows.segment.codebook.coding import Coding
from pykit.workflows.segment.fitting.latent_classes import fit_classes
from pykit.workflows.segment.fitting.sums_kernels import add_by_group
from pykit.workflows.segment.model import NOISE, Rule, chunks
from pykit.workflows.segment.options import MAX_SEGMENTS, Options

# The bootstrap refits of latent classes take no more starts than this.
_REFIT_STARTS = 3
# By default a neighbourhood is dense if it holds this share of the sample, and this many rows.
_DENSE_SHARE, _DENSE_ROWS = 0.01, 5
# DBSCAN tries the radii that make these shares of the rows core rows.
_CORE_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True, eq=False)
class Sample:
    """(n, variables) answers, with weights unless all rows count once.

    `matrix` holds them coded, where that would otherwise be done many times.
    """

    answers: np.ndarray
    weights: np.ndarray | None
    matrix: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def counts(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def take(self, rows: np.ndarray) -> Sample:
        more = (None if a is None else a.take(rows, axis=0) for a in (self.weights, self.matrix))
        return Sample(self.answers[rows], *more)


@dataclass(frozen=True, eq=False)
class Fit:
    """`rule` is there where the method itself has centres."""

    labels: np.ndarray
    rule: Rule | None = None


@dataclass(frozen=True, eq=False)
class Clusterer:
    """A method with its settings. DBSCAN takes `radii` by k, and `density` as a share of rows.

    `tried` has the native fits at those radii, of the rows on which they were chosen.
    """

    options: Options
    coding: Coding
    engines: Engines
    radii: Mapping[int, float] = field(default_factory=dict)
    density: float = 0.0
    tried: Mapping[int, Fit] = field(default_factory=dict)
    refitting: bool = False

    def natively(self) -> Clusterer:
        """For the hundreds of refits behind the permutation test and the bootstrap."""
        return replace(self, engines=Engines("native", [self.options.method]), refitting=True)

    def coded(self, sample: Sample) -> Sample:
        euclidean = self.options.metric == "euclidean"
        return replace(sample, matrix=self._matrix(sample)) if euclidean else sample

    def _matrix(self, sample: Sample, rows: slice = slice(None)) -> np.ndarray:
        known = sample.matrix
        return self.coding.matrix(sample.answers[rows]) if known is None else known[rows]

    def inputs(self, sample: Sample) -> tuple[Any, dict[str, Any]]:
        """X and the keywords that say how to measure it."""
        if self.options.metric == "euclidean":
            return self._matrix(sample), {"weights": sample.weights}
        keywords = {"metric": "gower", "column_weights": self.coding.priorities}
        return self.coding.frame(sample.answers), {"weights": sample.weights, **keywords}

    def comparable(self, sample: Sample) -> np.ndarray:
        """Rows of which any two share an answer, as Gower's distance needs."""
        given = ~np.isnan(sample.answers)
        if self.options.metric == "gower" and not given.all(axis=0).any():
            try:
                prepare(np.where(given[distinct_rows(given).first], 0.0, np.nan), "gower")
            except InputError:
                over_half = 2 * given.sum(axis=1) > given.shape[1]
                best_answered = given[:, given.sum(axis=0).argmax()]
                return np.flatnonzero(max(over_half, best_answered, key=np.sum))
        return np.arange(len(sample))

    def call(self, sample: Sample, k: int) -> tuple[Any, dict[str, Any]]:
        """The method's function, and its keywords apart from those of `inputs`."""
        options = self.options
        if options.method == "kmeans":
            starts = {"nstart": options.nstart, "seed": options.seed}
            return kmeans, {"k": k, **starts}
        if options.method == "kmedoids":
            return kmedoids, {"k": k, "method": options.algorithm, "seed": options.seed}
        if options.method == "hclust":
            return hclust, {"method": options.linkage}
        return dbscan, {"eps": self.radii[k], "min_points": self._min_points(sample)}

    def fit(self, sample: Sample, ks: Iterable[int]) -> dict[int, Fit]:
        """A fit for each k that the distinct rows allow."""
        X, measure = self.inputs(sample)
        rows, ks = sample.answers if "metric" in measure else X, list(ks)
        most = max(ks, default=1)
        if (distinct := len(distinct_rows(rows[: 20 * most]))) < most:
            distinct = len(distinct_rows(rows))
        ks = [k for k in ks if k <= distinct and k < len(sample)]
        if self.options.method == "kmedoids":
            return self._fit_medoids(sample, ks, X, measure)
        if self.options.method == "lca":
            rules = self.classes(sample, ks)
            found = {k: Fit(rule.place(sample.answers), rule) for k, rule in rules.items()}
            return {k: fit for k, fit in found.items() if len(np.unique(fit.labels)) == k}
        fits, result = {}, None
        for k in ks:
            function, keywords = self.call(sample, k)
            if result is None or function is not hclust:
                result = self.engines.run(function, X, **keywords, **measure)
            labels = result.cut(k) if function is hclust else result.labels
            fits[k] = Fit(
                labels, self._rule(result.centres, range(k)) if function is kmeans else None
            )
        return fits

    def classes(self, sample: Sample, ks: list[int]) -> dict[int, Rule]:
        exact, seed = not self.refitting, self.options.seed
        starts = self.options.nstart if exact else min(self.options.nstart, _REFIT_STARTS)
        return fit_classes(
            self.coding, sample.answers, sample.counts, ks, starts, seed, exact=exact
        )

    def _fit_medoids(
        self, sample: Sample, ks: list[int], X: Any, measure: dict[str, Any]
    ) -> dict[int, Fit]:
        algorithm, metric = self.options.algorithm, self.options.metric
        found: dict[int, list[int]] = {}
        rows, fits = sample.answers if metric == "gower" else X, {}
        for at, k in enumerate(ks):
            # The first fit shows the engine. The native one finds the other k in one search.
            native = self.engines.used.get("kmedoids") == "native"
            if native and not found and ks[at + 1 :] and algorithm != "clara":
                space = prepare(X, metric, column_weights=measure.get("column_weights"))
                found = medoids_by_k(space, sample.counts, ks[at:], algorithm)
            keywords = self.call(sample, k)[1] | measure
            if k in found:
                keywords |= {"medoids": found[k], "swap": False}
            try:
                result = self.engines.run(kmedoids, X, **keywords)
            except TooFewRows:  # rows that differ only in a gap, or beyond a cap, count as one
                continue
            precedence = np.argsort(result.medoids).tolist()
            fits[k] = Fit(result.labels, self._rule(rows[result.medoids], precedence))
        return fits

    def centres_of(self, sample: Sample, labels: np.ndarray) -> Rule:
        """The means or medoids of segments that a method without centres made."""
        centres = []
        for segment in range(labels.max() + 1):
            members = sample.take(np.flatnonzero(labels == segment))
            if self.options.metric == "euclidean":
                X = self.coding.matrix(members.answers)
                centres.append(np.average(X, axis=0, weights=members.weights))
            else:
                # Two weightless rows give the segment the ranges of the whole sample.
                padded = Sample(
                    np.vstack([members.answers, self.coding.ends]), np.r_[members.counts, 0, 0]
                )
                X, measure = self.inputs(padded)
                centres.append(
                    padded.answers[kmedoids(X, 1, engine="native", **measure).medoids[0]]
                )
        return self._rule(np.array(centres), range(len(centres)))

    def widths(self, sample: Sample, labellings: list[np.ndarray]) -> list[np.ndarray]:
        """Each row's silhouette under each labelling. Noise, and a lone cluster, score 0."""
        found = [np.zeros(len(sample)) for _ in labellings]
        # Labellings without noise share their rows, and so one pass over the distances.
        passes: dict[bytes, list[int]] = {}
        for at, labels in enumerate(labellings):
            kept = (labels != NOISE) & (sample.counts > 0)
            if 1 < len(np.unique(labels[kept])) < kept.sum():
                passes.setdefault(kept.tobytes(), []).append(at)
        for flags, members in passes.items():
            rows = np.flatnonzero(np.frombuffer(flags, bool))
            X, measure = self.inputs(sample.take(rows))
            chosen = [labellings[at][rows] for at in members]
            results = self.engines.run(silhouettes, X, chosen, name="silhouette", **measure)
            for at, result in zip(members, results, strict=True):
                found[at][rows] = result.widths
        return found

    def scores(self, sample: Sample, labellings: list[np.ndarray]) -> list[float]:
        widths = self.widths(sample, labellings)
        return [float(np.average(each, weights=sample.weights)) for each in widths]

    def sums_of_squares(
        self, sample: Sample, labellings: list[np.ndarray]
    ) -> tuple[np.ndarray, float]:
        """In the coded matrix: within each labelling's segments, noise being one, and in all."""
        weights, groupings = sample.counts, [*labellings, np.zeros(len(sample), np.int64)]
        sizes = [np.bincount(labels - NOISE, weights) for labels in groupings]
        sums = [np.zeros((len(size), sum(self.coding.widths))) for size in sizes]
        origin, squares = self.coding.matrix(np.full((1, len(self.coding.parts)), np.nan)), 0.0
        for chunk in chunks(len(sample), self.coding):
            matrix = self._matrix(sample, chunk) - origin
            squares += ((matrix**2).sum(axis=1) * weights[chunk]).sum()
            given = np.ascontiguousarray(matrix), weights[chunk].astype(np.float64)
            for labels, total in zip(groupings, sums, strict=True):
                add_by_group(*given, labels[chunk].astype(np.int64) - NOISE, total)
        *within, whole = (
            max(squares - ((total[size > 0] ** 2).sum(axis=1) / size[size > 0]).sum(), 0.0)
            for total, size in zip(sums, sizes, strict=True)
        )
        return np.array(within), whole

    def tuned(self, sample: Sample) -> Clusterer:
        """For DBSCAN, with the best radius for each number of clusters that some radius gives."""
        if self.options.method != "dbscan":
            return self
        total = sample.counts.sum()
        min_points = self.options.min_points or max(
            1, round(total * max(_DENSE_SHARE, _DENSE_ROWS / len(sample)))
        )
        tuned = replace(self, density=min_points / total)
        X, measure = self.inputs(sample)
        if self.options.eps is not None:
            radii = [self.options.eps]
        elif min_points <= total:
            reach = k_distances(X, max(min_points - 1, 1), engine="native", **measure).distances
            radii = np.unique(np.quantile(reach, _CORE_SHARES, method="lower")).tolist()
            # A hair wider, so that a distance equal to the radius is inside in any arithmetic.
            radii = [float(f"{radius * 1.0001:.5g}") for radius in radii]
        else:
            radii = []
        found = {
            eps: dbscan(X, eps, min_points=min_points, engine="native", **measure).labels
            for eps in radii
        }
        found = {eps: labels for eps, labels in found.items() if 0 < labels.max() < MAX_SEGMENTS}
        ranked = sorted(
            zip(self.natively().scores(sample, list(found.values())), found, strict=True)
        )
        best = {int(found[eps].max()) + 1: eps for _, eps in ranked}
        tried = {k: Fit(found[eps]) for k, eps in best.items()}
        return replace(tuned, radii=dict(sorted(best.items())), tried=tried)

    def _min_points(self, sample: Sample) -> int:
        return max(1, round(self.density * sample.counts.sum()))

    def _rule(self, centres: np.ndarray, precedence: Iterable[int]) -> Rule:
        return Rule(self.coding, self.options.metric, np.array(centres), tuple(precedence))


def subsample(rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """At most `most` of `rows`, at random and in their order."""
    if len(rows) <= most:
        return rows
    random = np.random.default_rng([abs(seed), most])
    return rows[np.sort(random.choice(len(rows), most, replace=False))]
