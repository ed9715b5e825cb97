"""The distance to the nearest place in strips."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.core.threads import kernel, lanes
from pykit.core.threads.lanes import LANES
from pykit.spatial.summaries.strip_kernels import Strips, in_strips, stretch, strip_of

_SPACINGS_A_STRIP = 1.5
_STRIPS_SEARCHED = 8


@kernel
def strips_to_search(x: np.ndarray, y: np.ndarray, area: float) -> tuple[Strips, np.ndarray]:
    return in_strips(x, y, x[:0], _SPACINGS_A_STRIP * math.sqrt(area / len(x)))


@kernel(forceinline=True, refcounts=False)
def _squares(x: np.ndarray, y: np.ndarray, at: int, px: float, py: float, own: int) -> Any:
    dx, dy = lanes.load(x, at) - px, lanes.load(y, at) - py
    return lanes.where(lanes.counting(0) == own - at, np.inf, dx * dx + dy * dy)


@kernel(refcounts=False)
def nearest_places(
    start: int, stop: int, queries: np.ndarray, strips: Strips, same: bool, out: np.ndarray
) -> None:
    """From each query to the nearest place, or NaN if it is far. With `same`, to another one."""
    places, _, layout = strips
    x, y, height = places[0], places[1], layout[4]
    for i in range(start, stop):  # those beside it in its strip bound the search
        own = i if same else -1
        beside = _squares(x, y, max(own - LANES // 2, 0), queries[0, i], queries[1, i], own)
        out[i] = 0.0 if same and places[2, i] > 1 else math.sqrt(lanes.least(beside))
    for i in range(start, stop):
        px, py, best, own = queries[0, i], queries[1, i], out[i], i if same else -1
        reach = min(0.999 * height, best * (1 + 1e-9))
        while best:
            nearest, lowest = lanes.spread(np.inf), strip_of(py - reach, layout)
            # Three strips and eight places are searched even if fewer would do: no branch to miss.
            for step in range(max(3, strip_of(py + reach, layout) + 1 - lowest)):
                at, hi = stretch(strips, min(lowest + step, layout[5] - 1), px - reach, px + reach)
                nearest = lanes.lesser(_squares(x, y, at, px, py, own), nearest)
                for more in range(at + LANES, hi, LANES):
                    nearest = lanes.lesser(_squares(x, y, more, px, py, own), nearest)
            best = min(best, math.sqrt(lanes.least(nearest)))
            if best <= reach:
                break
            reach = min(2 * reach, best * (1 + 1e-9))
            if reach > _STRIPS_SEARCHED * height:
                best = np.nan
                break
        out[i] = best


@kernel
def nearest_in_each(x: np.ndarray, y: np.ndarray, ends: np.ndarray, area: float) -> np.ndarray:
    """As `nearest_places`, from each point to another of its pattern."""
    found = np.full(len(x), np.inf)
    for start, stop in zip(ends[:-1], ends[1:]):  # noqa: B905, RUF007 (numba has neither)
        if stop > start:
            strips, place = strips_to_search(x[start:stop], y[start:stop], area)
            own, theirs = np.empty(strips[1][-1]), found[start:stop]
            nearest_places(0, len(own), strips[0], strips, True, own)
            for i in range(len(place)):
                theirs[i] = own[place[i]]
    return found
