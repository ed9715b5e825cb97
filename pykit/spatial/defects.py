"""Proving that a difference comes from a known defect of spatstat.

Where a circle meets the boundary exactly at a vertex or due east of its centre, as happens with
rounded coordinates, ``edge.Ripley`` misses that crossing.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import shapely

from pykit.engines.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.points import Points
from pykit.spatial.window import Window

_NUDGE = 1e-6  # of the window's longer side


@dataclass(frozen=True, eq=False)
class Rerun:
    """A method with its arguments, to be called as ``run(points, engine=...)``."""

    run: Callable[..., Result]
    points: Points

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
        after = largest_gap(
            *(self.run(nudged, engine=engine).quantities() for engine in ("native", "r"))
        )
        if after > DEFAULT_TOLERANCE:
            return None
        return Excuse(
            "known-defect",
            "spatstat misses where a circle meets the polygon exactly at a vertex or due east",
            {
                "error": largest_gap(ours.quantities(), theirs),
                "in a window a millionth wider": after,
            },
        )


def largest_gap(ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity]) -> float:
    """The largest difference in any of their quantities, as a share of its peak."""
    worst = 0.0
    for name, quantity in theirs.items():
        if name not in ours:
            return np.inf
        a, b = (np.atleast_1d(np.asarray(q.values, float)) for q in (ours[name], quantity))
        if not np.array_equal(np.isnan(a), np.isnan(b)):
            return np.inf
        if peak := np.nanmax(np.abs(b), initial=0):
            worst = max(worst, np.nanmax(np.abs(a - b)) / peak)
    return worst
