"""The native engines of `agnes` and `diana`. Each gives R's merge matrix, order and banner."""

from __future__ import annotations

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.hclust import banner_kernels as kernels
from pykit.cluster.hclust.native import leaf_order, steps_between
from pykit.core.errors import InputError

# In the order of the kernels' codes.
LINKAGES = ("average", "single", "complete", "ward", "weighted", "flexible", "gaverage")


def nested(space: Space, method: str, terms: np.ndarray) -> dict[str, np.ndarray]:
    pairs, heights = np.full((len(space) - 1, 2), -1), np.empty(len(space) - 1)
    kernels.nest(space.condensed(), LINKAGES.index(method), terms, pairs, heights)
    if pairs.min() < 0 or not np.isfinite(heights).all():
        raise InputError(f"the coefficients {terms.tolist()} make the dissimilarities overflow")
    names, merge = [-row for row in range(1, len(space) + 1)], []
    for step, (kept, gone) in enumerate(pairs.tolist(), 1):
        merge.append((names[kept], names[gone]))
        names[kept] = step
    order = leaf_order(merge)
    banner = heights[steps_between(np.array(merge), order)]
    return {"merge": np.array(merge), "order": order, "banner": banner}


def divided(space: Space) -> dict[str, np.ndarray]:
    order, banner = np.arange(len(space)), np.empty(len(space) - 1)
    kernels.divide(space.condensed(), order, banner)
    return _with_merges(order, banner)


def _with_merges(order: np.ndarray, banner: np.ndarray) -> dict[str, np.ndarray]:
    """Neighbours in `order` are joined from the lowest bar up, the last of equal ones first."""
    # Both ends of each stretch hold its name and the place of its other end.
    names, ends = (-order - 1).tolist(), list(range(len(order)))
    merge = []
    for step, gap in enumerate(np.lexsort((-np.arange(len(banner)), banner)).tolist(), 1):
        first, last = ends[gap], ends[gap + 1]
        merge.append((names[gap], names[gap + 1]))
        names[first] = names[last] = step
        ends[first], ends[last] = last, first
    return {"merge": np.array(merge), "order": order, "banner": banner}
