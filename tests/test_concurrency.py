import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pykit as pk
from pykit.parity.verdicts import judge_quantities

XY = np.random.default_rng(0).normal(size=(6000, 2)) * [300, 500]
ROWS = np.random.default_rng(1).integers(1, 6, (2500, 6)).astype(float)

JOBS = {
    "kde": lambda: pk.kde(pk.Points(XY), kernel="quartic", radius=200, edge="diggle"),
    "kde_at_points": lambda: pk.kde_at_points(pk.Points(XY), sigma=60),
    "bandwidth": lambda: pk.bandwidth(pk.Points(XY), "cvl"),
    "ripley_k": lambda: pk.ripley_k(pk.Points(XY), correction="isotropic"),
    "ks_kde": lambda: pk.ks_kde(XY),
    "grade": lambda: pk.grade(XY[:, 0], 8, style="fisher"),
    "distance": lambda: pk.distance(ROWS, "gower"),
    "kmeans": lambda: pk.kmeans(ROWS, 5, nstart=8, seed=1),
    "kmedoids": lambda: pk.kmedoids(ROWS, 4, metric="manhattan"),
    "hclust": lambda: pk.hclust(ROWS, method="average"),
    "dbscan": lambda: pk.dbscan(XY, 25),
    "silhouette": lambda: pk.silhouette(ROWS, ROWS[:, 0]),
}


def quantities(name):
    return JOBS[name]().quantities()


@pytest.mark.filterwarnings("ignore::pykit.PykitWarning", "ignore:.*fork:DeprecationWarning")
def test_native_results_are_the_same_on_any_threads_and_after_a_fork(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")
    monkeypatch.setenv("PYKIT_THREADS", "1")
    alone = list(map(quantities, JOBS))
    monkeypatch.setenv("PYKIT_THREADS", "5")
    with ThreadPoolExecutor(4) as threads:
        threaded = list(threads.map(quantities, [*JOBS, *JOBS]))
    with multiprocessing.get_context("fork").Pool(1) as child:
        forked = child.map_async(quantities, JOBS).get(timeout=300)
    for name, found, expected in zip([*JOBS] * 3, threaded + forked, alone * 3, strict=True):
        verdicts = {finding.verdict for finding in judge_quantities(found, expected)}
        assert verdicts <= {"identical", "close"}, name
