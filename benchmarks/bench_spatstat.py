"""Point patterns beside spatstat, scikit-learn and KDEpy, on a synthetic city."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import shapely

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import kde_batch

WIDTH, HEIGHT = 60_000.0, 55_000.0
PAPER = {"kernel": "quartic", "radius": 787, "cell": 550}
_ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
_RADII = 0.42 + 0.05 * np.sin(7 * _ANGLES) + 0.02 * np.sin(31 * _ANGLES)
OUTLINE = shapely.Polygon(
    (0.5 + _RADII[:, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])) * (WIDTH, HEIGHT)
)


def city(n: float, *, docks: bool = False, polygon: bool = False, seed: int = 0) -> pk.Points:
    """Half the points about 40 hubs and half spread evenly; with `docks`, five to a place."""
    n, random = int(n), np.random.default_rng(seed)
    window = Window.from_shapes(OUTLINE) if polygon else Window.rectangle((0, 0, WIDTH, HEIGHT))
    xy = random.uniform(0, (WIDTH, HEIGHT), (2 * n, 2))
    hubs = np.random.default_rng(0).uniform(0.2, 0.8, (40, 2)) * (WIDTH, HEIGHT)
    xy[::2] = hubs[random.integers(40, size=n)] + random.normal(0, 1500, (n, 2))
    xy = xy[window.contains(*xy.T)][:n]
    return pk.Points(*(xy[random.integers(n // 5, size=n)] if docks else xy).T, window=window)


def beside_r(
    job: str,
    method: Callable[..., Any],
    /,
    *arguments: Any,
    target: float | None = None,
    with_r: bool = True,
    **options: Any,
) -> Case:
    run = partial(method, *arguments, **options)
    peers = {"R": Peer(partial(run, engine="r"), results_agree, target)} if with_r else {}
    return Case(job, partial(run, engine="native"), peers)


def scikit_learn_peer(points: pk.Points) -> Peer:
    """It has no quartic; the Epanechnikov kernel of the same radius visits the same pairs."""
    exact = pk.kde(points, **{**PAPER, "kernel": "epanechnikov"}, engine="native")

    def run() -> np.ndarray:
        from sklearn.neighbors import KernelDensity

        fit = KernelDensity(kernel="epanechnikov", bandwidth=787).fit(np.c_[points.x, points.y])
        return len(points) * np.exp(fit.score_samples(np.column_stack(exact.grid.centres())))

    return Peer(run, lambda _, theirs: close(exact.values.ravel(), theirs, 1e-6), 30)


def kdepy_peer(points: pk.Points, sigma: float) -> Peer:
    """KDEpy bins linearly, so it is near spatstat's pixels and not equal to them."""

    def run() -> np.ndarray:
        from KDEpy import FFTKDE

        x, y = np.meshgrid(np.linspace(0, WIDTH, 1024), np.linspace(0, HEIGHT, 1024), indexing="ij")
        fit = FFTKDE(bw=sigma).fit(np.c_[points.x, points.y])
        return len(points) * fit.evaluate(np.c_[x.ravel(), y.ravel()]).reshape(1024, 1024).T

    def same_shape(ours: Any, theirs: np.ndarray) -> bool:
        # Its total was 8% low on this oblong grid, so only the shapes are compared.
        return close(ours.values / ours.values.sum(), theirs / theirs.sum(), 0.03)

    return Peer(run, same_shape, 2)


def surfaces(scale: float) -> Iterator[Case]:
    for size, docks in ((100_000, False), (100_000, True), (1_000_000, False)):
        points = city(size * scale, docks=docks)
        job = f"kde, exact quartic, {len(points):,} points{' at docks' * docks}"
        case = beside_r(job, pk.kde, points, target=30, with_r=len(points) <= 1e6, **PAPER)
        if len(points) <= 1e6:
            case.peers["scikit-learn (Epanechnikov)"] = scikit_learn_peer(points)
        yield case
    job = f"kde, binned 1024 × 1024, {len(points):,} points"
    case = beside_r(job, pk.kde, points, target=10, sigma=500, shape=1024, method="binned")
    case.peers["KDEpy (linear binning)"] = kdepy_peer(points, 500)
    yield case

    points = city(10_000 * scale)
    yield beside_r(f"kde, exact Gaussian, {len(points):,} points", pk.kde, points, edge="uniform")
    controls = city(10_000 * scale, seed=1)
    job = f"relative_risk, {len(points):,} of each kind"
    yield beside_r(job, pk.relative_risk, points, controls, sigma=1000)
    points = city(100_000 * scale, polygon=True)
    job = f"kde, Diggle's correction in a polygon, {len(points):,} points"
    yield beside_r(f"{job}, exact", pk.kde, points, with_r=False, edge="diggle", **PAPER)
    yield beside_r(f"{job}, binned", pk.kde, points, edge="diggle", method="binned", **PAPER)

    periods = [city(400 * scale, seed=seed) for seed in range(248)]
    at = [(period.x + 100, period.y) for period in periods]
    yield beside_r(
        f"kde_batch, 248 of {len(periods[0]):,} points", kde_batch, periods, at=at, **PAPER
    )


def at_points(scale: float) -> Iterator[Case]:
    for docks in (False, True):
        points = city(100_000 * scale, docks=docks)
        job = f"kde_at_points, Gaussian, {len(points):,} points{' at docks' * docks}"
        yield beside_r(job, pk.kde_at_points, points, target=10, with_r=scale <= 1, sigma=600)
    points = city(300_000 * scale)
    job = f"kde_at_points, quartic, {len(points):,} points"
    yield beside_r(job, pk.kde_at_points, points, with_r=scale < 1, kernel="quartic", radius=787)


def selectors(scale: float) -> Iterator[Case]:
    for docks in (False, True):
        points = city(10_000 * scale, docks=docks)
        for selector, target in (("ppl", 10), ("cvl", 10), ("diggle", 4), ("scott", None)):
            job = f"bandwidth, {selector}, {len(points):,} points{' at docks' * docks}"
            with_r = scale <= 1 or selector in ("diggle", "scott")
            yield beside_r(job, pk.bandwidth, points, selector, target=target, with_r=with_r)


def summaries(scale: float) -> Iterator[Case]:
    every = ["isotropic", "translation", "border"]
    for polygon, docks in ((False, False), (False, True), (True, False)):
        points = city(2_500 * scale, polygon=polygon, docks=docks)
        what = f"{len(points):,} points{' at docks' * docks}{' in a polygon' * polygon}"
        with_r = scale <= 1 or not polygon
        yield beside_r(f"ripley_k, {what}", pk.ripley_k, points, with_r=with_r, correction=every)
    points = city(10_000 * scale)
    yield beside_r(f"ripley_l, {len(points):,} points", pk.ripley_l, points)
    for polygon in (False, True):
        points = city(100_000 * scale, polygon=polygon)
        what = f"{len(points):,} points{' in a polygon' * polygon}"
        yield beside_r(f"quadrat_counts, {what}", pk.quadrat_counts, points, nx=10)
        yield beside_r(f"quadrat_test, {what}", pk.quadrat_test, points, nx=10)


def projecting(scale: float) -> Iterator[Case]:
    import pyproj

    lon, lat = (
        np.random.default_rng(0).uniform((121, 31), (122, 32), (int(1e6 * scale), 2)).T.copy()
    )
    transform = pyproj.Proj(pk.Points.from_lonlat(lon, lat).crs)
    peer = Peer(lambda: transform(lon, lat), lambda ours, theirs: close([ours.x, ours.y], theirs))
    job = f"Points.from_lonlat, {len(lon):,} points"
    yield Case(job, lambda: pk.Points.from_lonlat(lon, lat), {"pyproj": peer})


def cases(scale: float) -> Iterator[Case]:
    for group in (surfaces, at_points, selectors, summaries, projecting):
        yield from group(scale)
