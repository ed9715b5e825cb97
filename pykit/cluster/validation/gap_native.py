"""The native engine of the gap statistic. It draws all that R draws, in R's order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.distance.metrics import prepare
from pykit.cluster.distance.standardise import column_means
from pykit.cluster.hclust.hclust import hclust
from pykit.cluster.kmeans.hartigan_kernels import EMPTY_CLUSTER
from pykit.cluster.kmeans.native import Problem
from pykit.cluster.kmedoids.kmedoids import kmedoids
from pykit.cluster.validation.gap_kernels import add_within
from pykit.core.arguments import read_only
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.core.threads import run_split

# The reference sets that are drawn ahead of their turn hold about this many values.
_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Job:
    """`nstart`, `algorithm` and `max_iter` are those of k-means."""

    values: np.ndarray
    k_max: int
    references: int
    power: int
    space: str
    method: str | Callable[[np.ndarray, int], Any]
    nstart: int
    algorithm: str
    max_iter: int
    stream: RandomStream

    @property
    def ks(self) -> range:
        return range(2, self.k_max + 1)


def gap_table(job: Job) -> np.ndarray:
    """For each k: log W, its mean over the references, the gap and its standard error."""
    observed = _log_dispersions(job.values, _labellings(job, job.values), job.power)
    draw = _box(job)
    if job.method == "kmeans" and job.algorithm == "Hartigan-Wong":
        simulated = _by_hartigan(job, draw)
    else:
        sets = (draw() for _ in range(job.references))
        simulated = [_log_dispersions(rows, _labellings(job, rows), job.power) for rows in sets]
    expected = np.mean(simulated, axis=0)
    errors = np.sqrt((1 + 1 / job.references) * np.var(simulated, axis=0, ddof=1))
    return np.column_stack([observed, expected, expected - observed, errors])


def _box(job: Job) -> Callable[[], np.ndarray]:
    """What draws a reference set: rows spread evenly over the smallest box around the data."""
    means = column_means(job.values)
    centred, axes = job.values - means, None
    if job.space == "pca":
        axes = np.linalg.svd(centred, full_matrices=False)[2]
        centred = centred @ axes.T
    low, high = centred.min(axis=0), centred.max(axis=0)
    varies = low < high  # R draws nothing for a side of no length

    def draw() -> np.ndarray:
        shares = np.zeros(centred.shape[::-1])
        shares[varies] = job.stream.runif(varies.sum() * len(centred)).reshape(-1, len(centred))
        rows = low + (high - low) * shares.T
        return read_only(np.ascontiguousarray((rows if axes is None else rows @ axes) + means))

    return draw


def _labellings(job: Job, values: np.ndarray) -> np.ndarray:
    """A row of labels from 0 for each k from 1."""
    if callable(job.method):
        found = [_coded(job.method(values, k), len(values), k) for k in job.ks]
    elif job.method == "kmeans":
        problem = Problem(values, read_only(np.ones(len(values))), job.algorithm, job.max_iter)
        starts = (
            [values[at] for at in problem.draw_starts(k, job.nstart, job.stream)] for k in job.ks
        )
        found = [problem.best_of(centres).labels for centres in starts]
    elif job.method in ("pam", "clara"):
        found = [kmedoids(values, k, method=job.method, engine="native").labels for k in job.ks]
    else:
        found = list(map(hclust(values, method=job.method, engine="native").cut, job.ks))
    return np.array([np.zeros(len(values)), *found], np.int64)


def _coded(answer: Any, rows: int, k: int) -> np.ndarray:
    labels = np.asarray(getattr(answer, "labels", answer))
    if labels.shape != (rows,):
        raise InputError(f"method must give a label for each of {rows} rows, got {labels.shape}")
    codes, found = pd.factorize(labels, use_na_sentinel=False)
    if len(found) > k:
        raise InputError(f"method was asked for {k} clusters, and gave {len(found)}")
    return codes


def _by_hartigan(job: Job, draw: Callable[[], np.ndarray]) -> list[np.ndarray]:
    """The starts depend on no fit, so they are drawn first and the sets run on several threads."""
    size = len(job.values)
    ones, sizes = read_only(np.ones(size)), np.repeat(job.ks, job.nstart)
    edges = np.cumsum([0, *job.ks]) * job.nstart

    def run(first: int, stop: int, sets: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
        labels, found = np.zeros((job.k_max, size), np.int64), []
        for values, starts in sets[first:stop]:
            problem = Problem(values, ones, job.algorithm, job.max_iter)
            for at, own in enumerate(np.split(starts, edges[1:-1]), 1):
                runs = problem.runs(values[own.reshape(job.nstart, -1)])
                best = min(runs, key=lambda r: (r.ending == EMPTY_CLUSTER, r.rough_objective))
                labels[at] = best.labels
            found.append(_log_dispersions(values, labels, job.power))
        return found

    simulated: list[np.ndarray] = []
    while waiting := job.references - len(simulated):
        count = min(waiting, _VALUES_AT_ONCE // job.values.size + 2)
        sets = [(draw(), job.stream.samples(size, sizes)) for _ in range(count)]
        for part in run_split(run, count, sets, chunks_a_thread=2):
            simulated += part
    return simulated


def _log_dispersions(values: np.ndarray, labels: np.ndarray, power: int) -> np.ndarray:
    """R's W: the powers of the distances within each cluster, summed, over twice its size."""
    count = len(labels)
    cells = (labels + count * np.arange(count)[:, None]).ravel()
    sizes = np.bincount(cells, minlength=count * count).clip(1)
    if power == 2:  # then a cluster's term is its sum of squares about its mean
        totals = np.zeros(count)
        for column in values.T:
            means = np.bincount(cells, np.tile(column, count), count * count) / sizes
            totals += np.square(column - means[cells].reshape(count, -1)).sum(axis=1)
    else:
        sums = np.zeros((count, count))
        add_within(prepare(values).rows, labels, float(power), sums)
        totals = (sums / sizes.reshape(count, count)).sum(axis=1)
    with np.errstate(divide="ignore"):
        return np.log(totals / 2)
