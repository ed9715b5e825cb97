"""Proving that a difference in an isotropic K or g is a known defect of spatstat.

Its ``edge.Ripley`` misses where a circle meets a polygon at a vertex, to within a hair, or due
east of its centre. Rounded coordinates and millions of pairs both cause this.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.reference.gaps import largest_gap, relative_error

_NUDGES = (1e-6, 1e-5, 1e-4)  # of the window's longer side


@dataclass(frozen=True, eq=False)
class Rerun:
    """A method with its arguments, to be called as ``run(points, engine=...)``.

    With `power`, its isotropic estimate raised to that is a running sum over pairs.
    """

    run: Callable[..., Result]
    points: Points
    power: int | None = None

    def excuse(
        self, ours: Result, theirs: Mapping[str, Quantity], exact: Mapping[str, Any]
    ) -> Excuse | None:
        """Covers `exact` if that is ours, and R gives `theirs` but agrees in a wider window."""
        points, window, mine = self.points, self.points.window, ours.quantities()
        error = max(relative_error(mine[name].values, values) for name, values in exact.items())
        if not error <= DEFAULT_TOLERANCE:
            return None
        if largest_gap(self.run(points, engine="r").quantities(), theirs) > DEFAULT_TOLERANCE:
            return None
        is_summed = self.power and "isotropic" in theirs
        steps = self._step_gaps(mine, theirs) if is_summed else None
        for nudge in _NUDGES:
            wider = shapely.buffer(window.geometry, nudge * max(window.sides), join_style="mitre")
            nudged = points.with_locations(points.x, points.y, window=Window.from_shapes(wider))
            nudged = nudged.with_marks(points.marks)
            native, r = (self.run(nudged, engine=each).quantities() for each in ("native", "r"))
            after = largest_gap(native, r)
            if after > DEFAULT_TOLERANCE and steps is not None:
                # Other circles now touch a vertex, so each step must agree in some window.
                steps = np.minimum(steps, self._step_gaps(native, r))
                after = steps.sum()
            if after <= DEFAULT_TOLERANCE:
                break
        if not after <= DEFAULT_TOLERANCE:
            return None
        return Excuse(
            "known-defect",
            "spatstat misses where a circle meets the polygon at a vertex or due east",
            {"native against measured arcs": error, "R in a slightly wider window": after},
            covers=tuple(exact),
        )

    def _step_gaps(self, *both: Mapping[str, Quantity]) -> np.ndarray:
        ours, theirs = (np.nan_to_num(side["isotropic"].values) ** self.power for side in both)
        return np.abs(np.diff(ours - theirs, prepend=0)) / theirs.max()


def k_from_arcs(points: Points, r: np.ndarray, others: Points | None = None) -> np.ndarray:
    """The isotropic K on a polygon, from `circles`.

    With `others` it is the cross-type K, and with weights the inhomogeneous one.
    """
    totals = np.zeros(len(r))
    for radii, weights in circles(points, r[-1], others):
        np.add.at(totals, np.searchsorted(r[:-1], radii, "right"), weights)
    if points.weights is not None:
        return totals.cumsum() / points.total
    partners = len(points) - 1 if others is None else len(others)
    return totals.cumsum() * points.window.area / (len(points) * partners)


def circles(
    points: Points, reach: float, others: Points | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """About each point, the distances to its neighbours and the isotropic weight at each.

    It measures the arcs slowly, and with no code of the native engine's.
    """
    to = points if others is None else others
    weights = np.ones(len(to)) if to.weights is None else to.weights
    polygon = shapely.from_wkb(points.window.geometry.wkb)
    shapely.prepare(polygon)
    sides = shapely.linestrings(points.window.edges.reshape(-1, 2, 2))
    for row, (x, y) in enumerate(zip(points.x, points.y, strict=True)):
        squares = (to.x - x) ** 2 + (to.y - y) ** 2
        near = squares <= reach**2
        if others is None:
            near[row] = False
        radii, ring = np.unique(np.sqrt(squares[near]), return_inverse=True)
        copies = np.bincount(ring, weights[near]) * (weights[row] if others is None else 1)
        x0, y0, x1, y1 = (points.window.edges - (x, y, x, y)).T
        nearest = shapely.distance(shapely.Point(x, y), sides) * (1 - 1e-9)
        farthest = np.maximum(np.hypot(x0, y0), np.hypot(x1, y1)) * (1 + 1e-9)
        # Cut each circle where it meets an edge's line, and keep the arcs whose middle is inside.
        circle, edge = np.nonzero((radii[:, None] > nearest) & (radii[:, None] <= farthest))
        normal = np.arctan2(x0 - x1, y1 - y0)[edge]
        height = ((x0 * y1 - x1 * y0) / np.hypot(x1 - x0, y1 - y0))[edge]
        half = np.arccos(np.clip(height / radii[circle], -1, 1))
        each = np.arange(len(radii))
        cuts = np.concatenate([normal - half, normal + half]) % (2 * np.pi)
        cuts = np.concatenate([cuts, np.repeat([0, 2 * np.pi], len(radii))])
        circle = np.concatenate([circle, circle, each, each])
        order = np.lexsort((cuts, circle))
        cuts, circle = cuts[order], circle[order][:-1]
        arcs = np.diff(cuts).clip(0)
        middle = radii[circle] * np.exp(1j * (cuts[:-1] + arcs * 0.5))
        inside = shapely.intersects_xy(polygon, x + middle.real, y + middle.imag)
        share = np.bincount(circle, arcs * inside, len(radii)) / (2 * np.pi)
        yield radii, copies / share.clip(0.01)
