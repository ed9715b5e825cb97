"""k-medoids, hierarchical clustering and DBSCAN, on synthetic data."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree
from benchmarks.survey_data import table1_matrix
from pykit.bridge.worker.client import RScript
from pykit.cluster.distance.metrics import MAX_CONDENSED_ROWS, prepare


def cases(scale: float) -> Iterator[Case]:
    yield from _medoid_cases(scale)
    yield from _tree_cases(scale)
    yield from _density_cases(scale)


def _survey(rows: int, duplicates: bool) -> np.ndarray:
    X = table1_matrix(rows=rows, seed=1)
    return X if duplicates else X + np.random.default_rng(1).normal(scale=0.1, size=X.shape)


def _job(name: str, X: np.ndarray, duplicates: bool) -> str:
    return f"{name}, {len(X):,} x {X.shape[1]}, {'with' if duplicates else 'no'} duplicates"


def _engine(native: partial, engine: str, target: float | None = None) -> Peer:
    return Peer(partial(native, engine=engine), results_agree, target)


def _fasterpam(X: np.ndarray, k: int) -> float:
    import kmedoids
    from sklearn.metrics import pairwise_distances

    return kmedoids.fasterpam(pairwise_distances(X), k, random_state=1).loss / len(X)


def _medoid_cases(scale: float) -> Iterator[Case]:
    for usual, duplicates, target in [(5_000, True, 2), (5_000, False, 2), (25_010, True, 5)]:
        X = _survey(round(usual * scale), duplicates)
        native, peers = partial(pk.kmedoids, X, 4, engine="native"), {}
        if len(X) <= 26_000:
            # FasterPAM starts at random, so it may end at another local optimum.
            peers["kmedoids.fasterpam"] = Peer(
                partial(_fasterpam, X, 4),
                lambda ours, theirs: close(ours.objective, theirs, 0.02),
                target,
            )
        if len(X) <= 5_000:
            peers |= {engine: _engine(native, engine) for engine in ("r", "sklearn-extra")}
        yield Case(_job("PAM, k = 4", X, duplicates), native, peers)

    X = _survey(round(5_000 * scale), False)
    native = partial(pk.kmedoids, X, 4, method="alternate", engine="native")
    peers = {"sklearn-extra": _engine(native, "sklearn-extra")} if len(X) <= 5_000 else {}
    yield Case(_job("alternating k-medoids, k = 4", X, False), native, peers)

    X = _survey(round(100_000 * scale), True)
    native = partial(pk.kmedoids, X, 4, method="clara", samples=50, engine="native")
    yield Case(_job("CLARA, k = 4, 50 samples", X, True), native, {"r": _engine(native, "r")})


def _fastcluster(X: np.ndarray, method: str) -> np.ndarray:
    import fastcluster

    link = fastcluster.linkage_vector if method in ("single", "ward.D2") else fastcluster.linkage
    return link(X, method.removesuffix(".D2"))[:, 2]


def _tree_cases(scale: float) -> Iterator[Case]:
    for method, duplicates, usual, target in [
        ("ward.D2", False, 10_000, 2),
        ("ward.D2", True, 10_000, 1),
        ("ward.D2", True, 30_000, 1),
        ("average", False, 10_000, 1),
        ("complete", True, 10_000, 1),
        ("single", False, 10_000, 1),
        ("single", True, 10_000, 1),
    ]:
        if usual == MAX_CONDENSED_ROWS and scale != 1:
            continue
        rows = min(round(usual * scale), MAX_CONDENSED_ROWS)
        X = _survey(rows, duplicates)
        native, peers = partial(pk.hclust, X, method=method, engine="native"), {}
        # fastcluster breaks ties otherwise, which changes every height but single linkage's.
        tolerance = 0.25 if duplicates and method != "single" else 1e-9
        peers["fastcluster"] = Peer(
            partial(_fastcluster, X, method),
            lambda ours, theirs, tolerance=tolerance: close(ours.heights, theirs, tolerance),
            target,
        )
        if rows <= 10_000:
            peers["r"] = _engine(native, "r", 1)
        limit = 1000 if method == "ward.D2" else None
        yield Case(_job(f"hclust, {method}", X, duplicates), native, peers, most_megabytes=limit)


def _plane(rows: int, duplicates: bool) -> np.ndarray:
    """Forty hot spots over an even background, with the same density at every size."""
    rng = np.random.default_rng(1)
    spots = rng.uniform(0, 1, (40, 2))[rng.integers(0, 40, rows // 2)]
    X = np.vstack([spots + rng.normal(scale=0.02, size=spots.shape), rng.random(spots.shape)])
    X = rng.permutation(X) * rows**0.5
    return X.round() if duplicates else X


def _sklearn_dbscan(X: np.ndarray, eps: float) -> np.ndarray:
    from sklearn.cluster import DBSCAN

    return DBSCAN(eps, n_jobs=-1).fit(X).labels_


def _dbscan_case(X: np.ndarray, eps: float, duplicates: bool, most: int, target: float) -> Case:
    def same_labels(ours: pk.Dbscan, theirs: np.ndarray) -> bool:
        return np.array_equal(ours.labels, theirs)

    # One call, where the R engine makes a second to find the core rows.
    def in_r() -> np.ndarray:
        given = {"space": prepare(X).for_r(), "kd_tree": True, "eps": eps, "min_points": 5}
        return RScript("cluster/distance", "cluster/dbscan").call("dbscan_labels", **given) - 1

    peers = {
        "r": Peer(in_r, same_labels, target),
        "scikit-learn": Peer(partial(_sklearn_dbscan, X, eps), same_labels),
    }
    native = partial(pk.dbscan, X, eps, engine="native")
    return Case(_job("DBSCAN", X, duplicates), native, peers if len(X) <= most else {})


def _density_cases(scale: float) -> Iterator[Case]:
    for duplicates in (False, True):
        X = _plane(round(1_000_000 * scale), duplicates)
        yield _dbscan_case(X, 1.1, duplicates, most=1_000_000, target=3)
    for duplicates in (False, True):
        X = _survey(round(25_010 * scale), duplicates)
        yield _dbscan_case(X, 1.5, duplicates, most=26_000, target=2)

    X = _plane(round(1_000_000 * scale), False)
    native = partial(pk.k_distances, X, engine="native")
    peers = {"r": _engine(native, "r")} if scale <= 1 else {}
    yield Case(_job("k_distances", X, False), native, peers)
