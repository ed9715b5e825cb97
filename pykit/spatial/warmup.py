"""Compiling the spatial kernels ahead of their first use."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import thread_count
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import kde
from pykit.spatial.kde.marks import smooth_marks
from pykit.spatial.ks.kde import ks_kde
from pykit.spatial.maps.levels.grade import grade
from pykit.spatial.neighbours.distances import distance_map
from pykit.spatial.neighbours.functions import f_function, g_function
from pykit.spatial.pairs.correlation import pair_correlation
from pykit.spatial.simulation.envelope import envelope
from pykit.spatial.summaries.ripley import ripley_k


def warm() -> None:
    xy = np.random.default_rng(0).normal(size=(200, 2))
    points = Points.from_lonlat(*(xy / 100).T)
    kde(points, kernel="quartic", radius=500, cell=500, edge="uniform", engine="native").at(0, 0)
    kde(points, engine="native")
    wide = kde(points, sigma=2000, engine="native")  # wide enough to be summed on a lattice
    wide.at(*np.repeat(xy / 100, 25, axis=0).T)
    kde(points, method="binned", shape=8, engine="native")
    smooth_marks(points.with_marks(points.x), sigma=100, shape=8, engine="native")
    for function in (ripley_k, g_function):
        envelope(points, function, simulations=4 * thread_count(), engine="native")
    pair_correlation(points, engine="native")
    distance_map(points, shape=8, swept=True, engine="native")
    f_function(points, shape=8, swept=True, engine="native")
    Window.from_rings([[(0, 0), (2, 0), (0, 2)]]).to_edge(np.ones(1), np.ones(1))
    grade([1.0, 2, 3, 5, 8, 13], classes=3, style="fisher", engine="native")
    ks_kde(xy, support=3.7, engine="native")
    ks_kde(xy, binned=True, engine="native")
