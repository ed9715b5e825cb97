"""Point-pattern inference beside spatstat, on the synthetic city."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import pykit as pk
from benchmarks.bench_spatstat import beside_r, city
from benchmarks.harness import Case


def cases(scale: float) -> Iterator[Case]:
    for size in (1_000, 100_000):
        points = city(max(size * scale, 50))
        typed = points.with_marks(np.resize(["a", "b"], len(points)))
        # At most 30 neighbours a point, beyond which spatstat cannot hold the pairs.
        near = {"rmax": (30 * points.window.area / np.pi / len(points)) ** 0.5}
        draws = {"simulations": 19, "seed": 1, **near}
        pixels = {"sigma": 1500, "method": "binned"}
        relief = pk.Surface.of(lambda x, y: x + np.sqrt(y), points.window)
        jobs = [
            (pk.pooled_quadrat_test, typed.split(), None, {}),
            (pk.band_test, points, 10, {"covariate": relief}),
            (pk.covariate_effect, points, 10, {"covariate": relief, "binned": True}),
            (pk.nearest_neighbours, points, 10, {}),
            (pk.distance_map, points, 10, {"swept": True}),
            (pk.g_function, points, 10, {}),
            (pk.f_function, points, 10, {"swept": True}),
            (pk.j_function, points, 10, {"swept": True}),
            (pk.clark_evans, points, 10, {}),
            (pk.pair_correlation, points, 10, {"binned": True, **near}),
            (pk.inhomogeneous_k, points, 10, {"correction": "isotropic", **near}),
            (pk.cross_k, typed, 10, near),
            (pk.envelope, points, 30, draws),
            (pk.deviation_test, points, 30, draws),
            (pk.adaptive_kde, points, 10, {"groups": "auto", "edge": "uniform", **pixels}),
            (pk.smooth_marks, points.with_marks(points.x), None, {**pixels, "sigma": 15_000}),
            (pk.poisson_model, points, 3, {"covariates": ["x", "y"]}),
            (pk.ks_kde_1d, points.x, None, {}),
        ]
        risk = pk.relative_risk(*typed.split().values(), **pixels, engine="native")
        jobs.append((pk.risk_test, risk, None, {"simulations": 19, "seed": 1}))
        for method, data, target, options in jobs:
            job = f"{method.__name__}, {len(points):,} points"
            yield beside_r(job, method, data, target=target, **options)
