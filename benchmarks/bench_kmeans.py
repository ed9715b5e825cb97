"""k-means, silhouettes, distances, standardising, raking and R's random stream."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree
from benchmarks.survey_data import table1_matrix

SURVEY_ROWS = 25_010
KS = range(2, 9)
STARTS = 10


def cases(scale: float) -> Iterator[Case]:
    rows = round(SURVEY_ROWS * scale)
    for duplicates in (True, False):
        data = cache(partial(_coded_survey, rows, duplicates))
        shape = f"{rows:,} × 18, {'with' if duplicates else 'no'} duplicates"
        for algorithm in ("Hartigan-Wong", "Lloyd", "MacQueen"):
            yield _kmeans(data, shape, algorithm, with_peers=scale <= 1 or duplicates)
        yield _silhouettes(data, shape, duplicates, with_peers=scale <= 1)
    yield from _distances(round(5000 * scale**0.5))
    yield _standardise(rows)
    yield _rake(rows)
    yield Case(f"RandomStream.sample, {40 * rows:,}", lambda: pk.RandomStream(1).sample(40 * rows))


def _coded_survey(rows: int, duplicates: bool) -> np.ndarray:
    X = table1_matrix(rows)
    return X if duplicates else X + np.random.default_rng(0).uniform(-0.1, 0.1, X.shape)


def _with_r(job: str, run: Callable[..., Any], target: float | None = None, **peers: Peer) -> Case:
    r = Peer(partial(run, engine="r"), results_agree, target)
    return Case(job, partial(run, engine="native"), {"R": r, **peers})


def _kmeans(data: Callable[[], np.ndarray], shape: str, algorithm: str, with_peers: bool) -> Case:
    def run(engine: str) -> list[pk.KMeans]:
        options = {"nstart": STARTS, "algorithm": algorithm, "seed": 1, "engine": engine}
        return [pk.kmeans(data(), k, **options) for k in KS]

    def scikit_learn() -> list[float]:
        from sklearn.cluster import KMeans

        options = {"init": "random", "n_init": STARTS, "random_state": 1}
        return [KMeans(k, **options).fit(data()).inertia_ for k in KS]

    def as_good(fits: list[pk.KMeans], objectives: list[float]) -> bool:
        """Its starts are other rows, so only the objectives can be compared."""
        return np.allclose([fit.tot_withinss for fit in fits], objectives, rtol=0.05)

    def same(ours: list[pk.KMeans], theirs: list[pk.KMeans]) -> bool:
        return all(map(results_agree, ours, theirs))

    peers = {"R": Peer(partial(run, "r"), same, 4 if algorithm == "Hartigan-Wong" else None)}
    if algorithm == "Lloyd":
        peers["scikit-learn"] = Peer(scikit_learn, as_good, 2)
    job = f"kmeans ({algorithm}), k = 2 to 8, {STARTS} starts, {shape}"
    return Case(job, partial(run, "native"), peers if with_peers else {})


def _silhouettes(
    data: Callable[[], np.ndarray], shape: str, duplicates: bool, with_peers: bool
) -> Case:
    labellings = cache(lambda: [pk.kmeans(data(), k, seed=1, engine="native").labels for k in KS])

    def scikit_learn() -> list[float]:
        from sklearn.metrics import silhouette_score

        return [silhouette_score(data(), labels) for labels in labellings()]

    def run(engine: str = "native") -> np.ndarray:
        return pk.silhouettes(data(), labellings(), engine=engine).means

    peers = {"scikit-learn": Peer(scikit_learn, close, 50 if duplicates else 20)}
    return Case(f"seven silhouettes, {shape}", run, peers if with_peers else {})


def _distances(rows: int) -> Iterator[Case]:
    from scipy.spatial.distance import pdist

    data = cache(partial(_coded_survey, rows, False))

    @cache
    def mixed(missing: float) -> Any:
        """Nine numeric and nine categorical columns."""
        frame = pd.DataFrame(data())
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < missing)
        return frame.iloc[:, :9].join(frame.iloc[:, 9:].round().abs().astype("category"))

    for missing, gaps in ((0, "complete"), (0.05, "5% missing")):

        def gower(engine: str, missing: float = missing) -> pk.Distance:
            return pk.distance(mixed(missing), "gower", engine=engine)

        yield _with_r(f"distance (Gower), {rows:,} × 18, {gaps}", gower, 10)
    yield _with_r(
        f"distance (Euclidean), {rows:,} × 18",
        lambda engine: pk.distance(data(), engine=engine),
        SciPy=Peer(lambda: pdist(data()), close),
    )
    labels = np.arange(rows) % 4
    yield _with_r(
        f"silhouette, {rows:,} × 18", lambda engine: pk.silhouette(data(), labels, engine=engine)
    )


def _standardise(rows: int) -> Case:
    data = cache(partial(_coded_survey, rows, False))
    return _with_r(
        f"standardise, {rows:,} × 18",
        lambda engine: pk.standardise(data(), engine=engine),
        NumPy=Peer(lambda: (data() - data().mean(axis=0)) / data().std(axis=0, ddof=1), close, 1),
    )


def _rake(rows: int) -> Case:
    @cache
    def problem() -> tuple[Any, dict[str, Any]]:
        frame = pk.synthetic_survey(rows, seed=1).select_dtypes("category").iloc[:, :6]
        market = frame.sample(frac=2, replace=True, random_state=1)
        return frame, {name: market[name].value_counts(normalize=True) for name in frame}

    return _with_r(
        f"rake, {rows:,} rows, 6 margins", lambda engine: pk.rake(*problem(), engine=engine)
    )
