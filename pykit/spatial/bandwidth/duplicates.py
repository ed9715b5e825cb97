"""Telling when points in the same place decide a selector's result."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pykit.core.errors import InputError
from pykit.core.notices import warn

_NOTABLE_RATIO = 1.25


def without_duplicates(
    name: str, sigma: float, x: np.ndarray, y: np.ndarray, select: Callable[[np.ndarray], float]
) -> float | None:
    """What ``select(rows)`` gives for one point a place, if that is far from `sigma`; it warns."""
    if np.diff(np.sort(x)).all():  # many times quicker than looking at both axes
        return None
    rows = np.sort(np.unique(x + 1j * y, return_index=True)[1])
    try:
        other = select(rows) if len(rows) < len(x) else sigma
    except InputError:  # too few places are left to select from
        return None
    if max(sigma / other, other / sigma) < _NOTABLE_RATIO:
        return None
    warn(
        f"duplicates drive {name}: {len(x) - len(rows):,} of {len(x):,} points repeat a place, and "
        f"sigma is {sigma:.3g} with them but {other:.3g} without. Choose the bandwidth yourself"
    )
    return other
