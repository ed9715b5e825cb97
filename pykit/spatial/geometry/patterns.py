"""Joining point patterns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.marks import joined
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window


def superimpose(*patterns: Points, **types: Points) -> Points:
    """All the points of several patterns, in the union of their windows.

    Patterns that are given by name are marked with their names, and others keep their marks.

    Examples
    --------
    >>> import pykit as pk
    >>> plot = (0, 0, 9, 9)
    >>> oak, ash = pk.Points([1, 2], [1, 2], window=plot), pk.Points([5], [5], window=plot)
    >>> list(pk.superimpose(oak=oak, ash=ash).marks)
    ['oak', 'oak', 'ash']
    """
    if bool(patterns) == bool(types):
        raise InputError("give one or more patterns, either all by name or none")
    parts = [as_points(part, "each pattern") for part in patterns or types.values()]
    first = parts[0]
    if any(part.crs != first.crs for part in parts):
        raise InputError("the patterns must lie in one plane: give them one window or projection")
    window = first.window
    if any(part.window != window for part in parts):
        union = Window.from_shapes([part.window.geometry for part in parts])
        window = replace(union, unit=window.unit)
    marks = joined([part.marks for part in parts])
    if types:
        codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        names = pd.Categorical.from_codes(codes, pd.Index(list(types)))
        if marks is not None and not isinstance(marks, pd.DataFrame):
            marks = pd.DataFrame({"origMarks": marks})
        marks = names if marks is None else marks.assign(pattern=names)
    weights = None
    if any(part.weights is not None for part in parts):
        weights = np.concatenate(
            [np.ones(len(p)) if p.weights is None else p.weights for p in parts]
        )
    x, y = (np.concatenate([getattr(part, axis) for part in parts]) for axis in "xy")
    return first.with_locations(x, y, weights, window).with_marks(marks)
