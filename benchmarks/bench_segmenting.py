"""The gap statistic, AGNES, DIANA and the other aids to a segmentation, on synthetic data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree
from benchmarks.survey_data import table1_matrix
from pykit.workflows.segment.fitting.latent_kernels import climb

# R's agnes and diana take minutes beyond this.
_MOST_ROWS_IN_R = 5_000


def _survey(rows: float, *, duplicates: bool = False) -> np.ndarray:
    X = table1_matrix(rows=round(rows), seed=1)
    return X if duplicates else X + np.random.default_rng(1).normal(scale=0.1, size=X.shape)


def _case(name: str, X: np.ndarray, run: Callable[..., Any], target: float | None = None) -> Case:
    in_r = Peer(partial(run, engine="r"), results_agree, target)
    peers = {"r": in_r} if len(X) <= _MOST_ROWS_IN_R else {}
    return Case(f"{name}, {len(X):,} x {X.shape[1]}", partial(run, engine="native"), peers)


def cases(scale: float) -> Iterator[Case]:
    X = _survey(2_000 * scale)
    for nstart in (1, 10):
        gap = partial(pk.gap_statistic, X, 8, references=50, nstart=nstart, max_iter=10, seed=1)
        yield _case(f"gap statistic, k to 8, 50 references, {nstart} start(s)", X, gap, 20)

    for duplicates in (False, True):
        X, kind = _survey(2_000 * scale, duplicates=duplicates), "with" if duplicates else "no"
        yield _case(f"agnes, {kind} duplicates", X, partial(pk.agnes, X), 10)
        yield _case(f"diana, {kind} duplicates", X, partial(pk.diana, X), 10)

    X = _survey(2_000 * scale)
    yield _case("cophenetic", X, partial(pk.cophenetic, pk.hclust(X, method="average")))
    for metric in ("maximum", "canberra", "binary"):
        yield _case(f"{metric} distances", X, partial(pk.distance, X, metric))
    yield _case("Minkowski distances", X, partial(pk.distance, X, "minkowski", power=3))
    yield _case("cluster map", X, partial(pk.cluster_map, X, pk.kmeans(X, 4, seed=1)), 2)
    yield _latent_classes(round(25_000 * scale))


def _latent_classes(rows: int, questions: int = 8, k: int = 4) -> Case:
    """One run of the EM algorithm from the same start, on three answers to each question."""
    from stepmix.stepmix import StepMix

    random = np.random.default_rng(1)
    leanings = random.uniform(size=(k, questions))[random.integers(k, size=rows)]
    answers, counts = np.unique(random.binomial(2, leanings), axis=0, return_counts=True)
    edges, members = 3 * np.arange(questions + 1), np.random.RandomState(1).rand(len(answers), k)
    start = members / members.sum(axis=1, keepdims=True)
    job = (answers + edges[:-1]).astype(np.uint32), counts.astype(float), edges, start, 1e-8, 3000

    def theirs() -> float:
        model = StepMix(k, measurement="categorical", abs_tol=1e-8, random_state=1, progress_bar=0)
        return model.fit(answers, sample_weight=counts).lower_bound_

    peers = {"StepMix": Peer(theirs, lambda ours, mean: close(ours[0], mean), 2)}
    return Case(f"latent classes, one start, {rows:,} x {questions}", partial(climb, *job), peers)
