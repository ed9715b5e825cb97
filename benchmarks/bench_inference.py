"""Point-pattern inference beside spatstat and pointpats, on the synthetic city."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pykit as pk
from benchmarks.bench_spatstat import beside_r, city
from benchmarks.harness import Case, Peer, close


def beside_spatstat(points: pk.Points, few: bool) -> Iterator[Case]:
    typed = points.with_marks(np.resize(["a", "b"], len(points)))
    # Among many points 30 neighbours each, beyond which spatstat cannot hold the pairs.
    near = {} if few else {"rmax": (30 * points.window.area / np.pi / len(points)) ** 0.5}
    draws = {"simulations": 99 if few else 19, "seed": 1, **near}
    pixels: dict[str, Any] = {"sigma": 1500, "method": "binned"}
    relief = pk.Surface.of(lambda x, y: x + np.sqrt(y), points.window)
    trend = {"intensity": lambda x, y: points.intensity * (0.5 + x / x.max())}
    jobs: list[tuple[Any, Any, float | None, dict[str, Any]]] = [
        (pk.pooled_quadrat_test, typed.split(), None, {}),
        (pk.band_test, points, None, {"covariate": relief}),
        (pk.covariate_effect, points, 10, {"covariate": relief, "binned": True}),
        (pk.nearest_neighbours, points, 10, {}),
        (pk.distance_map, points, 10, {"swept": True}),
        (pk.g_function, points, 10, {}),
        (pk.f_function, points, 10, {"swept": True}),
        (pk.j_function, points, 10, {"swept": True}),
        (pk.clark_evans, points, 10, {}),
        (pk.pair_correlation, points, 10, {"binned": True, **near}),
        (pk.inhomogeneous_k, points, 10, {"correction": "isotropic", **trend, **near}),
        (pk.cross_k, typed, 10, near),
        (pk.envelope, points, 30, draws),
        (pk.adaptive_kde, points, 10, {"groups": "auto", "edge": "uniform", **pixels}),
        (pk.smooth_marks, points.with_marks(points.x), None, {**pixels, "sigma": 15_000}),
        (pk.poisson_model, points, 3, {"covariates": ["x", "y"]}),
        (pk.ks_kde_1d, points.x, None, {}),
    ]
    if few:
        risk = pk.relative_risk(*typed.split().values(), **pixels, engine="native")
        jobs.append((pk.deviation_test, points, 30, draws))
        own: dict[Any, dict[str, Any]] = {pk.g_function: {}, pk.cross_l: {}}
        own |= {pk.f_function: {"swept": True}, pk.j_function: {"swept": True}}
        own |= {pk.pair_correlation: {"binned": True}, pk.inhomogeneous_k: {"sigma": 5000}}
        for function, options in own.items():
            options |= {**draws, "simulations": 19, "function": function}
            jobs.append((pk.envelope, typed, 30, options))
        jobs.append(
            (
                pk.envelope,
                city(len(points), polygon=True),
                30,
                {**draws, "simulations": 3, "correction": "translation"},
            )
        )
        jobs.append((pk.risk_test, risk, None, {"simulations": 19, "seed": 1}))
    for method, data, target, options in jobs:
        of = f" of {options['function'].__name__}" if "function" in options else ""
        where = "" if getattr(data, "window", points.window).is_rectangle else " in a polygon"
        job = f"{method.__name__}{of}, {len(points):,} points{where}"
        yield beside_r(job, method, data, target=target, **options)


def beside_pointpats(city_points: pk.Points, few: bool) -> Iterator[Case]:
    """It has no edge corrections, and takes the bounding box as the window."""
    import pointpats

    points = pk.Points(city_points.x, city_points.y)
    n, xy = len(points), np.column_stack([points.x, points.y])
    r = np.linspace(0, 4 * (points.window.area / n) ** 0.5, 50)
    plain = {"r": r, "correction": "none"}

    def case(method: Any, theirs: Any, agrees: Any, data: Any = points, **options: Any) -> Case:
        job = f"{method.__name__} as in pointpats, {n:,} points"
        ours = partial(method, data, **options, engine="native")
        return Case(job, ours, {"pointpats": Peer(theirs, agrees, 2)})

    def same_curve(tolerance: float, count: int = len(r), scale: float = 1) -> Any:
        return lambda ours, theirs: close(scale * ours.values[:count], theirs[1][:count], tolerance)

    yield case(
        pk.nearest_neighbours,
        lambda: pointpats.PointPattern(xy).nnd.ravel(),
        lambda ours, theirs: close(ours.values, theirs),
    )
    yield case(pk.g_function, partial(pointpats.g, xy, r), same_curve(1e-3), **plain)
    # Its F, and so its J, come from 1,000 random places.
    rough = {**plain, "shape": 32}
    yield case(pk.f_function, partial(pointpats.f, xy, r), same_curve(0.1), **rough)
    yield case(
        pk.j_function, partial(pointpats.j, xy, r, truncate=False), same_curve(0.2, 6), **rough
    )
    yield case(
        pk.quadrat_test,
        lambda: pointpats.QStatistic(xy, nx=5, ny=5).chi2,
        lambda ours, theirs: close(ours.statistic, theirs),
    )
    if not few:  # its K holds every pair, once for each distance
        return
    yield case(pk.ripley_k, partial(pointpats.k, xy, r), same_curve(1e-9, scale=1 - 1 / n), **plain)
    yield case(
        pk.ripley_l,
        partial(pointpats.l, xy, r),
        same_curve(1e-9, scale=(1 - 1 / n) ** 0.5),
        **plain,
    )
    yield case(
        pk.envelope,
        partial(pointpats.k_test, xy, r, n_simulations=19, n_jobs=1),
        lambda ours, theirs: close((1 - 1 / n) * ours.observed, theirs.statistic),
        simulations=19,
        **plain,
    )


def cases(scale: float) -> Iterator[Case]:
    for size in (1_000, 100_000):
        points = city(max(size * scale, 50))
        for group in (beside_spatstat, beside_pointpats):
            yield from group(points, size == 1_000)
