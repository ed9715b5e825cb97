"""Many starts of Hartigan-Wong with no Python in between, which would hold up other threads."""

from __future__ import annotations

import numpy as np

from pykit.cluster.kmeans.hartigan_kernels import EMPTY_CLUSTER, Transfers, hartigan_wong
from pykit.cluster.kmeans.lloyd_kernels import Clusters, rough_objective
from pykit.core.threads import kernel


@kernel(refcounts=False)
def run_starts(
    values: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    max_iter: int,
    clusters: Clusters,
    state: Transfers,
    labels: np.ndarray,
    ends: np.ndarray,
) -> None:
    """From each (k, p) start: its `labels`, and in `ends` its iterations, ending and objective."""
    for start in range(len(starts)):
        for cluster in range(starts.shape[1]):
            for c in range(values.shape[1]):
                clusters.centres[cluster, c] = starts[start, cluster, c]
            for slot in range(state.drift.shape[1]):
                state.drift[cluster, slot] = state.steps[cluster, slot] = 0
        iterations, ending = hartigan_wong(values, weights, clusters, state, max_iter)
        ends[start, 0], ends[start, 1], ends[start, 2] = iterations, ending, -np.inf
        if ending != EMPTY_CLUSTER:
            ends[start, 2] = rough_objective(values, weights, state.labels, clusters)
        for row in range(len(values)):
            labels[start, row] = state.labels[row]
