"""Native class breaks.

The arithmetic is ordered as R orders it, so that a value on a break takes the same side.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from pykit.core.errors import InputError
from pykit.core.pretty import pretty
from pykit.core.resources import require_memory
from pykit.spatial.maps.levels.breaks_kernels import best_starts, least_squares_table

MAX_TABLE_CELLS = 200_000_000
_TIE_TOLERANCE = 1e-11


def class_breaks(
    values: np.ndarray, classes: int, style: str, limits: np.ndarray | None
) -> np.ndarray:
    low, high = (values.min(), values.max()) if limits is None else limits
    if classes == 1 or low == high:
        return np.array([low, high])
    if limits is None or style not in ("equal", "pretty"):
        if limits is not None:
            values = np.concatenate([limits, values[(values > low) & (values < high)]])
        if (distinct := _few_distinct(values, classes)) is not None:
            margin = (high - low) / (len(distinct) - 1) / 2
            middles = distinct[:-1] + np.diff(distinct) / 2
            return np.concatenate([[low - margin], middles, [high + margin]])
    if style == "equal":
        return np.linspace(low, high, classes + 1)
    if style == "pretty":
        return pretty(low, high, classes)
    if style == "quantile":
        return _quantiles(np.sort(values), classes)
    if style == "sd":
        mean = float(values.mean(dtype=np.longdouble))
        sd = math.sqrt(float(np.square(values - mean).sum(dtype=np.longdouble)) / (len(values) - 1))
        return pretty((low - mean) / sd, (high - mean) / sd, classes) * sd + mean
    ordered = np.sort(values)
    starts = _least_squares_starts(ordered, classes)
    below, above = ordered[starts - 1], ordered[starts]
    return np.concatenate([[low], below if style == "jenks" else (below + above) / 2, [high]])


def merge_tied_breaks(breaks: np.ndarray, closure: str) -> np.ndarray:
    """The breaks without the classes that no value can fall in."""
    possible = np.diff(breaks) > 0
    # The end class on the open side holds its break, so it needs no width.
    possible[-1 if closure == "left" else 0] = True
    return np.concatenate([breaks[:1], breaks[1:][possible]])


def class_levels(values: np.ndarray, breaks: np.ndarray, closure: str) -> np.ndarray:
    """Each value's level, 1 being the highest class."""
    inner = breaks[1:-1]
    return len(inner) + 1 - inner.searchsorted(values, "right" if closure == "left" else "left")


def _few_distinct(values: np.ndarray, classes: int) -> np.ndarray | None:
    """The distinct values, if there are no more of them than classes."""
    glimpse = values[:: max(1, len(values) // (16 * classes))]
    if len(np.unique(glimpse)) > classes:
        return None
    distinct = np.unique(values)
    return distinct if len(distinct) <= classes else None


def _quantiles(ordered: np.ndarray, classes: int) -> np.ndarray:
    position = 1 + (len(ordered) - 1) * np.minimum(np.arange(classes + 1) * (1 / classes), 1)
    below, above = (ordered[side(position).astype(int) - 1] for side in (np.floor, np.ceil))
    share = position - np.floor(position)
    return np.where(below == above, below, (1 - share) * below + share * above)


def _least_squares_starts(ordered: np.ndarray, classes: int) -> np.ndarray:
    """Where each class but the lowest starts, in Fisher's (1958) optimal partition."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    if classes * len(edges) > MAX_TABLE_CELLS:
        raise InputError(
            f"{classes} least-squares classes of {len(edges) - 1:,} distinct values pass the limit "
            f"of {MAX_TABLE_CELLS:,} table cells; use fewer classes, or sample_above=3000"
        )
    require_memory(10 * classes * len(edges), "the table of classes", "use sample_above=3000")
    distinct, repeats = ordered[edges[:-1]], np.diff(edges)
    middle = len(distinct) // 2
    centred = distinct - distinct[middle]
    centred /= np.abs(centred).max()
    total, squares = (_sums_from(middle, repeats * term) for term in (centred, centred**2))
    sums = edges.astype(float), total, squares
    table = np.empty((classes - 1, len(edges)))
    least_squares_table(*sums, table)

    @functools.cache
    def starts(cuts: int, stop: int) -> tuple[int, ...]:
        if not cuts:
            return ()
        tied = best_starts(*sums, table[cuts - 1], cuts, stop, _TIE_TOLERANCE)
        options = [(*starts(cuts - 1, start), edges[start]) for start in tied]
        if len(options) == 1:
            return options[0]
        return min(options, key=lambda option: _rounded_cost(ordered[: edges[stop]], option))

    return np.array(starts(classes - 1, len(distinct)))


def _sums_from(middle: int, terms: np.ndarray) -> np.ndarray:
    """Running sums that are 0 at `middle`, so that an outlier costs the rest no digits."""
    return np.concatenate([-terms[:middle][::-1].cumsum()[::-1], [0], terms[middle:].cumsum()])


def _rounded_cost(ordered: np.ndarray, starts: tuple[int, ...]) -> float:
    """A partition's sum of squares by the one-pass formula, whose rounding settles R's ties."""
    cost = 0.0
    for members in np.split(ordered, starts):
        total, squares = members[::-1].cumsum()[-1], (members[::-1] ** 2).cumsum()[-1]
        cost += squares - total * total / len(members)
    return cost
