"""Proving that a difference comes from a known defect of R.

Where a circle meets the boundary at a vertex, to within a hair, or due east of its centre,
spatstat's ``edge.Ripley`` misses that crossing. Rounded coordinates and millions of pairs both
cause this.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

_NUDGE = 1e-6  # of the window's longer side


@dataclass(frozen=True, eq=False)
class Rerun:
    """A method with its arguments, to be called as ``run(points, engine=...)``.

    With `power`, its isotropic estimate raised to that is a running sum over pairs.
    """

    run: Callable[..., Result]
    points: Points
    power: int | None = None

    def excuse(self, ours: Result, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """Proven if R's answer is indeed `theirs` but is ours in a window a hair wider."""
        points, window = self.points, self.points.window
        if window.is_rectangle or ours.engine != "native":
            return None
        for engine, claimed in (("native", ours.quantities()), ("r", theirs)):
            if (
                largest_gap(self.run(points, engine=engine).quantities(), claimed)
                > DEFAULT_TOLERANCE
            ):
                return None
        wider = shapely.buffer(window.geometry, _NUDGE * max(window.sides), join_style="mitre")
        nudged = points.with_locations(points.x, points.y, window=Window.from_shapes(wider))
        native, r = (self.run(nudged, engine=engine).quantities() for engine in ("native", "r"))
        after = largest_gap(native, r)
        if after > DEFAULT_TOLERANCE and self.power and "isotropic" in theirs:
            # Other circles now touch a vertex, so each step of the sum must agree in one window.
            steps = self._step_gaps(ours.quantities(), theirs), self._step_gaps(native, r)
            rest = {name: quantity for name, quantity in theirs.items() if name != "isotropic"}
            after = max(np.minimum(*steps).sum(), largest_gap(ours.quantities(), rest))
        if after > DEFAULT_TOLERANCE:
            return None
        return Excuse(
            "known-defect",
            "spatstat misses where a circle meets the polygon at a vertex or due east",
            {
                "error": largest_gap(ours.quantities(), theirs),
                "in a window a millionth wider": after,
            },
        )

    def _step_gaps(self, *both: Mapping[str, Quantity]) -> np.ndarray:
        ours, theirs = (np.nan_to_num(side["isotropic"].values) ** self.power for side in both)
        return np.abs(np.diff(ours - theirs, prepend=0)) / theirs.max()


def largest_gap(ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity]) -> float:
    """The largest difference in any of their quantities, as a share of its peak."""
    worst = 0.0
    for name, quantity in theirs.items():
        if name not in ours:
            return np.inf
        a, b = (np.atleast_1d(np.asarray(q.values, float)) for q in (ours[name], quantity))
        if not np.array_equal(np.isnan(a), np.isnan(b)):
            return np.inf
        if (known := ~np.isnan(b)).any():
            worst = max(worst, relative_error(a[known], b[known]))
    return worst


def relative_error(values: Any, reference: Any) -> float:
    """The largest difference, as a share of the reference's largest magnitude."""
    if np.size(values) != np.size(reference):
        return np.inf
    gap = np.abs(np.ravel(values) - np.ravel(reference)).max()
    return float(gap and gap / np.abs(reference).max())


def reproduces(ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity]) -> bool:
    return all(
        name in ours and relative_error(ours[name].values, their.values) <= ours[name].tolerance
        for name, their in theirs.items()
    )
