"""Summary functions set up once for a window, to take a batch of simulated patterns at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pykit.core.arguments import read_only
from pykit.spatial.geometry.batch import Batch
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.neighbours.functions import distributions, f_function, g_function, j_function
from pykit.spatial.pairs.weighted_k import (
    cross_k,
    cross_l,
    inhomogeneous_k,
    inhomogeneous_l,
    intensity_at,
    root_of,
    weighted_estimator,
)
from pykit.spatial.summaries.close_pairs import k_estimator
from pykit.spatial.summaries.curves import Curves
from pykit.spatial.summaries.ripley import ripley_k, ripley_l

# From a batch, and each of its points' row in the data's marks, to a curve for each pattern.
Quick = Callable[[Batch, Any], np.ndarray]


def quick_curves(
    function: Callable[..., Curves],
    points: Points,
    options: dict[str, Any],
    observed: Curves,
    types: dict[str, np.ndarray],
) -> Quick | None:
    """What `function` gave as `observed`, for other patterns; None if it must be called on each.

    `types` flags the data of each type that the function is between.
    """
    r, window, settings = observed.r, points.window, observed.settings
    best = next(iter(observed.estimates)).replace("uncorrected", "none")
    scaled = root_of if function in (ripley_l, cross_l, inhomogeneous_l) else lambda k: k
    if r[0]:
        return None
    if function in (ripley_k, ripley_l):
        within = k_estimator(window, r, [best])
        return lambda batch, _: scaled(within(batch)[best])
    if function in (cross_k, cross_l) and len(types) == 2:
        between = weighted_estimator(window, r, [best], crossed=True)
        first, second = types.values()
        return lambda batch, rows: scaled(
            between(batch.where(first[rows]), batch.where(second[rows]))[best]
        )
    if function in (inhomogeneous_k, inhomogeneous_l):
        given = [options.get(name) for name in ("intensity", "sigma", "edge_raster")]
        among = weighted_estimator(window, r, [best], crossed=False, raster=bool(given[2]))
        return lambda batch, _: scaled(among(_weighted(batch, *given), None)[best])
    if function in (g_function, f_function, j_function):
        grid = Grid.over(window.bounds, shape=settings.get("shape"))
        job = observed.function, r, [best], grid, settings["swept"]
        return lambda batch, _: distributions(batch, *job)[best]
    return None


def _weighted(batch: Batch, *given: Any) -> Batch:
    each = [intensity_at(p, *given) if len(p) > 1 else np.ones(len(p)) for p in batch]
    return replace(batch, weights=read_only(1 / np.concatenate(each)))
