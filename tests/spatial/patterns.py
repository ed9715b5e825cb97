"""Patterns that the point-pattern tests share, and a slow kernel sum to judge by."""

import functools
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

import pykit as pk
from pykit.parity.verdicts import judge, worst
from tests.support import r_functions

SPATSTAT = r_functions(Path(__file__).with_name("spatstat_judge.R"))
DATA_SETS = ["bei", "chorley", "cells", "redwood"]
KERNELS = ["gaussian", "quartic", "epanechnikov", "disc"]
EDGES = ["none", "uniform", "diggle"]


@functools.cache
def data_set(name):
    """One of spatstat.data's patterns."""
    found = SPATSTAT.call("describe", name=name)
    rings = [shapely.Polygon(ring) for ring in found["rings"]]
    window = shapely.union_all(rings) if rings else tuple(found["frame"])
    return pk.Points(found["x"], found["y"], window=window)


def random_polygon(seed):
    """Two ragged parts, the larger with a hole, within about 26 by 20."""
    random = np.random.default_rng(seed)

    def star(x, y, radius, corners):
        angles = (np.arange(corners) + 0.8 * random.random(corners)) * 2 * np.pi / corners
        radii = radius * random.uniform(0.6, 1, corners)
        return np.column_stack([x + radii * np.cos(angles), y + radii * np.sin(angles)])

    larger = shapely.Polygon(star(10, 10, 10, 17), [star(11, 9, 3, 6)])
    return shapely.MultiPolygon([larger, shapely.Polygon(star(23.5, 14, 3, 7))])


def random_points(seed, n=300, *, polygon=False, weighted=False):
    """About `n` partly clustered points; with `polygon`, those of them in a random one."""
    random = np.random.default_rng(seed)
    xy = random.uniform((0, 0), (26, 20), (n, 2))
    xy[: n // 3] = xy[random.integers(n - 6, n, n // 3)] + random.normal(0, 0.7, (n // 3, 2))
    weights = random.uniform(0, 3, n) if weighted else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pk.PykitWarning)
        return pk.Points(*xy.T, weights, random_polygon(seed) if polygon else (0, 0, 26, 20))


AWKWARD = {
    "a stray": lambda xy: np.vstack([xy / 1000, [900, 900]]),
    "docks": lambda xy: xy[np.arange(len(xy)) % 7],
    "a column": lambda xy: xy * (0, 1),
    "a row": lambda xy: xy * (1, 0),
    "a lattice": lambda xy: np.round(xy * 16) / 16,
    "far away": lambda xy: xy + 5e6,
}


def awkward(name):
    xy = AWKWARD[name](np.random.default_rng(0).random((700, 2)))
    return pk.Points(*xy.T, planar=True)


def kernel_values(kernel, varcov, dx, dy):
    """The textbook kernel with this covariance matrix."""
    inverse = np.linalg.inv(varcov)
    squared = inverse[0, 0] * dx**2 + 2 * inverse[0, 1] * dx * dy + inverse[1, 1] * dy**2
    standard = {
        "gaussian": lambda: np.exp(-squared / 2) / (2 * np.pi),
        "quartic": lambda: 3 / (8 * np.pi) * np.maximum(1 - squared / 8, 0) ** 2,
        "epanechnikov": lambda: 2 / (6 * np.pi) * np.maximum(1 - squared / 6, 0),
        "disc": lambda: (squared <= 4) / (4 * np.pi),
    }
    return standard[kernel]() / np.sqrt(np.linalg.det(varcov))


def brute_force(points, kernel, varcov, x, y):
    weights = np.ones(len(points)) if points.weights is None else points.weights
    return np.array(
        [
            kernel_values(kernel, varcov, points.x - a, points.y - b) @ weights
            for a, b in zip(x, y, strict=True)
        ]
    )


def assert_close(ours, theirs, tolerance=1e-9):
    """Equal within `tolerance` of the peak, and missing in the same places."""
    peak = np.abs(np.asarray(theirs)[np.isfinite(theirs)]).max()
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * peak)


def assert_engines_agree(method, /, *arguments, **options):
    """Unlike a crosscheck, this takes no excuse."""
    with warnings.catch_warnings(action="ignore", category=pk.PykitWarning):
        ours, theirs = (method(*arguments, **options, engine=name) for name in ("native", "r"))
    assert worst(f.verdict for f in judge(ours, "r", theirs.quantities())) in ("identical", "close")


def verdict(ours, **theirs):
    """The verdict on an R that gives these values, and ours for the other quantities."""
    mine = ours.quantities()
    given = {name: replace(mine[name], values=values) for name, values in theirs.items()}
    return worst(finding.verdict for finding in judge(ours, "r", {**mine, **given}))
