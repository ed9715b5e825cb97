"""The native engine of k-means: drawing the starts, running them, and keeping the best."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pykit.cluster.duplicates import Distinct, distinct_rows
from pykit.cluster.kmeans import hartigan_kernels as hartigan
from pykit.cluster.kmeans import lloyd_kernels as kernels
from pykit.cluster.kmeans.hartigan_kernels import CONVERGED, EMPTY_CLUSTER, OUT_OF_ITERATIONS
from pykit.cluster.kmeans.lloyd_kernels import Clusters, clusters_at
from pykit.cluster.kmeans.starts_kernels import run_starts
from pykit.core.arguments import read_only
from pykit.core.random.stream import RandomStream
from pykit.core.threads import run_each, run_split

# A start whose rough objective is this far above the best cannot win, and is not added up.
_CONTENDS_WITHIN = 1e-6
_VALUES_A_THREAD = 20_000
_STARTS_AT_ONCE = 50


@dataclass(frozen=True)
class Fit:
    """The end of one run, from either engine. `ending` is R's `ifault`."""

    labels: np.ndarray
    centres: np.ndarray
    withinss: np.ndarray
    iterations: int
    ending: int

    @property
    def objective(self) -> float:
        # R adds in extended precision, which decides between starts that end alike.
        return float(np.cumsum(self.withinss, dtype=np.longdouble)[-1])


class Run(NamedTuple):
    """One start's end, before its sums are added up in R's order."""

    clusters: Clusters
    labels: np.ndarray
    iterations: int
    ending: int
    rough_objective: float


@dataclass(frozen=True, eq=False)
class Problem:
    """Read-only rows with weights above 0, and the algorithm to run on them."""

    values: np.ndarray
    weights: np.ndarray
    algorithm: str
    max_iter: int

    @cached_property
    def distinct(self) -> Distinct:
        return distinct_rows(self.values)

    def draw_starts(self, k: int, nstart: int, stream: RandomStream) -> list[np.ndarray]:
        """The rows that R starts from: a single start tries all rows before distinct ones."""
        if nstart == 1:
            rows = stream.sample(len(self.values), k)
            if len(distinct_rows(self.values[rows])) == k:
                return [rows]
        first = self.distinct.first
        return [first[stream.sample(len(first), k)] for _ in range(nstart)]

    def best_of(self, starts: list[np.ndarray]) -> Fit:
        """Run from each set of centres. The first run with the least objective wins."""
        if self.algorithm == "Lloyd":
            _ = self._merged  # once, before the threads
        lock = threading.Lock()
        best: tuple[float, int, Fit | None] = (math.inf, 0, None)

        def attempt(first: int, count: int = 1) -> None:
            nonlocal best
            runs = self.runs(np.array(starts[first : first + count]))
            for number, (clusters, labels, iterations, ending, rough) in enumerate(runs, first):
                if rough > best[0] * (1 + _CONTENDS_WITHIN):
                    continue
                fit = self._as_earlier(best[2], labels, iterations, ending)
                fit = fit or self._finish(clusters, labels, iterations, ending)
                objective = -math.inf if ending == EMPTY_CLUSTER else fit.objective
                with lock:
                    if best[2] is None or (objective, number) < best[:2]:
                        best = (objective, number, fit)

        if self.values.size < _VALUES_A_THREAD:
            for first in range(0, len(starts), _STARTS_AT_ONCE):
                attempt(first, _STARTS_AT_ONCE)
        else:
            run_each(attempt, range(len(starts)))
        assert best[2]
        return best[2]

    def _as_earlier(
        self, earlier: Fit | None, labels: np.ndarray, iterations: int, ending: int
    ) -> Fit | None:
        """A run's fit, if it only renumbers an earlier one's clusters, as many runs do."""
        if earlier is None or self.algorithm != "Hartigan-Wong":
            return None
        renumbered = np.full(len(earlier.centres), -1)
        renumbered[labels] = earlier.labels
        is_renumbering = np.array_equal(np.sort(renumbered), np.arange(len(renumbered)))
        if not (is_renumbering and np.array_equal(renumbered[labels], earlier.labels)):
            return None
        centres, withinss = earlier.centres[renumbered], earlier.withinss[renumbered]
        return Fit(labels, centres, withinss, iterations, ending)

    def _finish(self, clusters: Clusters, labels: np.ndarray, iterations: int, ending: int) -> Fit:
        if self.algorithm == "Lloyd":
            labels = labels[self.distinct.inverse]
        if self.algorithm != "MacQueen":
            kernels.average(self.values, self.weights, labels, clusters)
        withinss, by_column = np.zeros(len(clusters.centres)), self.algorithm == "Hartigan-Wong"
        kernels.within_squares(
            self.values, self.weights, labels, clusters.centres, by_column, withinss
        )
        return Fit(labels, clusters.centres.copy(), withinss, iterations, ending)

    def runs(self, starts: np.ndarray) -> Iterator[Run]:
        """A run from each (k, p) set of centres."""
        if self.algorithm != "Hartigan-Wong":
            run = self._lloyd if self.algorithm == "Lloyd" else self._macqueen
            yield from (Run(clusters, *run(clusters)) for clusters in map(clusters_at, starts))
            return
        (count, k, width), size, clusters = starts.shape, len(self.values), clusters_at(starts[0])
        state = hartigan.transfers_for(size, k, width, float(self.weights.max()))
        labels, ends = np.empty((count, size), np.uint32), np.empty((count, 3))
        starts = np.ascontiguousarray(starts)
        run_starts(self.values, self.weights, starts, self.max_iter, clusters, state, labels, ends)
        for own, (iterations, ending, rough) in zip(labels, ends.tolist(), strict=True):
            yield Run(clusters, own, int(iterations), int(ending), rough)

    def _macqueen(self, clusters: Clusters) -> tuple[np.ndarray, int, int, float]:
        labels = np.empty(len(self.values), np.uint32)
        kernels.assign(0, len(labels), self.values, clusters, labels)
        kernels.average(self.values, self.weights, labels, clusters)
        iterations = kernels.macqueen(self.values, self.weights, clusters, labels, self.max_iter)
        rough = kernels.rough_objective(self.values, self.weights, labels, clusters)
        return labels, iterations, self._ending(iterations), rough

    @cached_property
    def _merged(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The distinct rows, their weights, and a bound on their length."""
        rows = self.values
        if len(self.distinct) < len(rows):
            rows = read_only(rows.take(self.distinct.first, axis=0))
        reach = max(rows.max(), -rows.min()) * math.sqrt(rows.shape[1])
        return rows, read_only(self.distinct.totals(self.weights)), reach

    def _lloyd(self, clusters: Clusters) -> tuple[np.ndarray, int, int, float]:
        rows, shares, reach = self._merged
        running = kernels.running_for(len(rows), *clusters.centres.shape)
        iterations = kernels.lloyd(
            self.values,
            self.weights,
            self.distinct.inverse,
            rows,
            shares,
            reach,
            clusters,
            running,
            np.empty(len(self.values), np.uint32),
            self.max_iter,
        )
        labels = running.labels.view(np.uint32)
        rough = kernels.rough_objective(rows, shares, labels, clusters)
        return labels, iterations, self._ending(iterations), rough

    def _ending(self, iterations: int) -> int:
        return OUT_OF_ITERATIONS if iterations > self.max_iter else CONVERGED


def nearest_centres(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The number of the nearest centre to each row, the lowest if several are as near."""
    labels = np.empty(len(values), np.uint32)

    def assign(start: int, stop: int) -> None:
        kernels.assign(start, stop, values, clusters_at(centres), labels)

    run_split(assign, len(values), grain=_VALUES_A_THREAD)
    return labels.astype(np.int64)
