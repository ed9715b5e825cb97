"""The three engines of `kmedoids`, and what each can take."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pykit.bridge.engines import r_engine, sklearn_extra_engine
from pykit.bridge.worker.client import RScript, fit_medoids
from pykit.cluster.distance.metrics import Space, check_condensed_size
from pykit.cluster.duplicates import Distinct
from pykit.cluster.kmedoids.clara import clara
from pykit.cluster.kmedoids.native import Search, distances_from
from pykit.core.method import Method, native_engine
from pykit.core.options import option
from pykit.core.random.stream import RandomStream

# scikit-learn-extra is sent the square matrix, which takes 0.8 GB here and is copied twice.
MAX_MATRIX_ROWS = 10_000

_R = RScript("cluster/distance", "core/random", "cluster/kmedoids")


@dataclass(frozen=True)
class Sampling:
    """CLARA's settings."""

    samples: int
    sample_size: int
    pam_like: bool
    stream: RandomStream | None


@dataclass(frozen=True, eq=False)
class Job:
    """`space` holds the rows of weight above 0, and `start` counts among them."""

    space: Space
    distinct: Distinct
    weights: np.ndarray
    weighted: bool
    k: int
    method: str
    start: np.ndarray | None
    swap: bool
    sampling: Sampling | None

    @cached_property
    def searched(self) -> dict[str, Any]:
        """The native search. "auto" looks at it for ties, and so need not run it again."""
        search = Search(self.space, self.distinct, self.weights, self.k)
        search.move_to([] if self.start is None else self.start.tolist())
        start = search.complete(self.method, self.swap) / float(self.weights.sum())
        return {"medoids": np.array(search.medoids), "start_objective": start, "tied": search.tied}

    def objective(self, medoids: np.ndarray) -> float:
        nearest = distances_from(self.space, medoids).min(axis=0)
        return float(np.average(nearest, weights=self.weights))


def _natively(job: Job) -> dict[str, Any]:
    if job.sampling:
        medoids, sample = clara(job.space, job.weights, job.k, **vars(job.sampling))
        return {"medoids": medoids, "sample": sample}
    if job.start is not None and not job.swap:
        return {"medoids": job.start, "start_objective": job.objective(job.start)}
    return job.searched


def _in_r(job: Job) -> dict[str, Any]:
    space, k = job.space, job.k
    way_out = f"use {option('engine', 'native')}, which does not hold them"
    check_condensed_size(job.sampling.sample_size if job.sampling else len(space), way_out)
    if job.sampling:
        options = dict(vars(job.sampling))
        stream = options.pop("stream")
        state = stream.for_r() if stream else None
        fit = _R.call(
            "clara_clusters", values=space.values, k=k, metric=space.metric, state=state, **options
        )
        if stream:
            stream.state = fit.pop("state")
    else:
        medoids = None if job.start is None else job.start + 1
        fit = _R.call("pam_clusters", space=space.for_r(), k=k, medoids=medoids, swap=job.swap)
    return {name: v.item() if name.endswith("objective") else v - 1 for name, v in fit.items()}


def _in_sklearn_extra(job: Job) -> dict[str, Any]:
    # Given the rows, it would compute Euclidean distances by a shortcut that loses digits.
    matrix = distances_from(job.space, np.arange(len(job.space)))
    options = {"n_clusters": job.k, "metric": "precomputed", "init": "build"}
    built = fit_medoids(matrix, **options, max_iter=0)["medoids"]
    fit = fit_medoids(
        matrix,
        **options,
        method=job.method if job.k > 1 else "alternate",  # its PAM warns if there is one medoid
        max_iter=max(300, 10 * job.k),  # PAM takes about k swaps
    )
    return {"medoids": fit["medoids"], "start_objective": job.objective(built)}


def _refusal(job: Job, faults: dict[str, bool]) -> str | None:
    both = {
        "it takes no weights": job.weighted,
        "it needs more rows than k": job.k == len(job.space),
    }
    return next((reason for reason, holds in (both | faults).items() if holds), None)


def _r_refuses(job: Job) -> str | None:
    faults = {
        "R has no alternating method": job.method == "alternate",
        "R's clara is used only on complete Euclidean or Manhattan data": (
            job.method == "clara" and not job.space.plain
        ),
    }
    return _refusal(job, faults)


def _sklearn_extra_refuses(job: Job) -> str | None:
    faults = {
        "its CLARA is another algorithm": job.method == "clara",
        "it takes no rows to start from": job.start is not None,
        "it always swaps": not job.swap,
        f"its matrix is limited to {MAX_MATRIX_ROWS:,} rows": len(job.space) > MAX_MATRIX_ROWS,
    }
    return _refusal(job, faults)


KMEDOIDS = Method(
    "kmedoids",
    sklearn_extra_engine(
        _in_sklearn_extra,
        refuses=_sklearn_extra_refuses,
        may_differ=lambda job: job.searched["tied"],
        # About k swaps, each of which tries every row in the place of every medoid.
        steps=lambda job: (max(job.k, 4) * len(job.space)) ** 2,
    ),
    r_engine(_in_r, "cluster", refuses=_r_refuses),
    native_engine(_natively),
)
