"""Whether segments are real: better than shuffled answers give, and stable under resampling."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.progress import Task
from pykit.core.threads import run_each, thread_count
from pykit.workflows.segment.fitting.adjustment import systematic_counts
from pykit.workflows.segment.fitting.clustering import Clusterer, Sample
from pykit.workflows.segment.model import NOISE

# Real segments beat every shuffle, and pass the shuffles' mean: in silhouette by this much...
LEAST_GAIN = 0.01
# ...and in the variance that they explain by these standard deviations and this share of it.
LEAST_DEVIATIONS, LEAST_RISE = 3.0, 0.02
# Hennig (2007): a mean Jaccard similarity of 0.75 is stable, and one under 0.6 is unsound.
STABLE, UNSTABLE = 0.75, 0.6
# A gap is thinner than this share of the thinner segment's middle.
_GAP_DENSITY = 0.7
# Refits are drawn for this many at a time, and run side by side if they code to few cells.
_REFITS_AT_ONCE, _CELLS_SIDE_BY_SIDE = 24, 20_000_000


def against_chance(
    clusterer: Clusterer, sample: Sample, labellings: Mapping[int, np.ndarray]
) -> pd.DataFrame | None:
    """For each k, the segments' scores on `sample` beside those of fits to shuffled copies.

    Shuffling keeps each variable's answers and breaks the links between variables. None if
    there is nothing to shuffle against.
    """
    families = [part.variable.family for part in clusterer.coding.parts]
    if len(set(families)) < 2 or not clusterer.options.permutations:
        return None
    random = np.random.default_rng([abs(clusterer.options.seed), 1])
    ks = list(labellings)

    def score(copy: Sample) -> np.ndarray:
        copy = clusterer.coded(copy.take(clusterer.comparable(copy)))
        refits = {k: fit.labels for k, fit in clusterer.fit(copy, ks).items()}
        return _scores(clusterer, copy, refits, ks)

    silhouette, explained = (pd.Series(s, ks) for s in _scores(clusterer, sample, labellings, ks))
    with Task("Comparing with chance", clusterer.options.permutations) as task:
        found = _refits(clusterer, sample, lambda: _shuffled(sample, families, random), score, task)
    by_chance, explained_by_chance = (pd.DataFrame(found[:, at], columns=ks) for at in (0, 1))
    # The best of several k often beats a few shuffles by luck. The variance explained is far
    # steadier from shuffle to shuffle, and guards against that.
    usual = explained_by_chance.mean()
    margin = np.maximum(LEAST_DEVIATIONS * explained_by_chance.std(), LEAST_RISE * usual)
    linked = (explained > explained_by_chance.max()) & (explained > usual + margin)
    apart = (silhouette > by_chance.max()) & (silhouette > by_chance.mean() + LEAST_GAIN)
    return pd.DataFrame(
        {
            "tested": silhouette,
            "chance": by_chance.mean(),
            "chance_low": by_chance.min(),
            "chance_high": by_chance.max(),
            "explained": explained,
            "chance_explained": usual,
            "linked": linked,
            "beats_chance": linked & apart,
        }
    )


def without_gap(clusterer: Clusterer, sample: Sample, labels: np.ndarray) -> list[int] | None:
    """Two segments with nearly as many rows halfway between their means as at them, if any.

    Answers that all follow one smooth trait beat the shuffles too, and this tells them apart.
    """
    matrix, counts = clusterer.coding.matrix(sample.answers), sample.counts
    members = {s: labels == s for s in np.unique(labels[(labels != NOISE) & (counts > 0)]).tolist()}
    means = {s: np.average(matrix[own], axis=0, weights=counts[own]) for s, own in members.items()}
    for a, b in itertools.combinations(members, 2):
        both, line = members[a] | members[b], means[b] - means[a]
        along = (matrix[both] - means[a]) @ line / (line @ line or 1)
        start, middle, end = (counts[both] @ (np.abs(along - at) < 0.2) for at in (0, 0.5, 1))
        if middle > _GAP_DENSITY * min(start, end):
            return [a, b]
    return None


def stability(clusterer: Clusterer, sample: Sample, labels: np.ndarray, k: int) -> np.ndarray:
    """Each segment's mean Jaccard similarity to its best match in bootstrap refits."""
    random = np.random.default_rng([abs(clusterer.options.seed), 2])
    if not clusterer.options.bootstraps:
        return np.full(k, np.nan)
    sample, size = clusterer.coded(sample), len(sample)

    def match(rows: np.ndarray) -> np.ndarray:
        refit = clusterer.fit(sample.take(rows), [k]).get(k)
        if refit is None:
            return np.full(k, np.nan)
        drawn, first = np.unique(rows, return_index=True)
        old, new = labels[drawn] - NOISE, refit.labels[first] - NOISE
        shared = np.zeros((k + 1, max(new.max(), 1) + 1))
        np.add.at(shared, (old, new), sample.counts[drawn])
        sizes = shared.sum(axis=1, keepdims=True)
        either = sizes + shared.sum(axis=0) - shared
        jaccard = np.divide(shared, either, out=np.zeros_like(shared), where=either > 0)
        return np.where(sizes[1:, 0] > 0, jaccard[1:, 1:].max(axis=1), np.nan)

    with Task("Measuring stability", clusterer.options.bootstraps) as task:
        matches = _refits(clusterer, sample, lambda: random.integers(size, size=size), match, task)
    return pd.DataFrame(matches).mean().to_numpy()


def _refits(
    clusterer: Clusterer,
    sample: Sample,
    draw: Callable[[], Any],
    score: Callable[[Any], np.ndarray],
    task: Task,
) -> np.ndarray:
    """``score(draw())`` for each step of `task`. The draws are made in order, on one thread."""
    cells = len(sample) * sum(clusterer.coding.widths) * thread_count()
    alone = cells > _CELLS_SIDE_BY_SIDE
    found: list[np.ndarray] = []

    def step(drawn: Any) -> np.ndarray:
        scores = score(drawn)
        task.done += 1
        return scores

    while waiting := int(task.total or 0) - len(found):
        found += run_each(
            step, [draw() for _ in range(1 if alone else min(waiting, _REFITS_AT_ONCE))]
        )
    return np.array(found)


def stability_word(jaccard: float) -> str:
    if np.isnan(jaccard):
        return "not measured"
    return "stable" if jaccard >= STABLE else "doubtful" if jaccard >= UNSTABLE else "unstable"


def _scores(
    clusterer: Clusterer, sample: Sample, labellings: Mapping[int, np.ndarray], ks: list[int]
) -> np.ndarray:
    """By k: the mean silhouette, and the share of the variance that lies between segments."""
    labels = list(labellings.values())
    within, whole = clusterer.sums_of_squares(sample, labels)
    scores, fitted = np.full((2, len(ks)), np.nan), [ks.index(k) for k in labellings]
    scores[:, fitted] = clusterer.scores(sample, labels), 1 - within / (whole or np.nan)
    return scores


def _shuffled(sample: Sample, families: list[str], random: np.random.Generator) -> Sample:
    """Each family's answers go to other rows, drawn by weight so that weighted shares hold."""
    answers = np.empty_like(sample.answers)
    for family in dict.fromkeys(families):
        counts = systematic_counts(sample.counts, len(sample), random.random())
        rows = random.permutation(np.repeat(np.arange(len(sample)), counts))
        columns = np.flatnonzero([name == family for name in families])
        answers[:, columns] = sample.answers[np.ix_(rows, columns)]
    return Sample(answers, sample.weights)
