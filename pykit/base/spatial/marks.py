"""What spatstat estimates from the marks of a pattern."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.spatial.geometry.points import Points
from pykit.spatial.kde.kde import kde_at_points
from pykit.spatial.kde.marks import smooth_marks
from pykit.spatial.maps.surface import Surface
from pykit.spatial.models.relative_risk import Risk, relative_risk
from pykit.spatial.neighbours.distances import nearest_neighbours


def marks_at_points(points: Points, **kernel: Any) -> np.ndarray:
    """At each point, the mean of the others' marks; beyond their reach, the nearest one's mark."""
    marks = np.asarray(points.marks, float)
    raised = (marks - marks.min()) * (1 if points.weights is None else points.weights)
    total, above = (
        kde_at_points(each, **kernel, engine="native").values
        for each in (points, points.with_weights(raised))
    )
    nearest = marks[nearest_neighbours(points, engine="native").neighbours]
    return np.where(total > 0, marks.min() + above / np.where(total > 0, total, 1), nearest)


def mark_variance(points: Points, **options: Any) -> Surface:
    """The variance of the marks about each pixel; the options are `pykit.smooth_marks`'s."""
    centred = points.marks - np.mean(points.marks)
    mean, square = (
        smooth_marks(points.with_marks(centred**power), **options, method="binned", engine="native")
        for power in (1, 2)
    )
    return square - mean**2


def risk_of_each(points: Points, **options: Any) -> dict[Any, Risk]:
    """By type, the probability that a point is of it; the options are `pykit.relative_risk`'s."""
    unmarked = points.with_marks(None)
    return {
        kind: relative_risk(part, unmarked.select(points.marks != kind), **options)
        for kind, part in points.split().items()
    }


def distances_to_types(points: Points, types: Any) -> pd.DataFrame:
    """From each point to the nearest other point of each type."""
    found = {}
    for kind, part in points.split(types := pd.Categorical(types)).items():
        found[str(kind)] = nearest_neighbours(points, part, engine="native").values.copy()
        if len(part):
            found[str(kind)][types == kind] = nearest_neighbours(part, engine="native").values
    return pd.DataFrame(found)
